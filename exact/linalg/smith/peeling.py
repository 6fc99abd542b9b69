"""Removing the unit pivots of a sparse matrix, without fill.

Rows and columns are sought that form a triangle T with ±1 on its diagonal. With the matrix as [[T, B], [C, D]],
what is left is the core D − C·T⁻¹·B. It has the same invariants apart from ones, and its minors are minors of the
matrix. The Laplacian of an n×n grid leaves a core of size n.
"""

import heapq
import math

import numpy as np

from exact.errors import refuse_past
from exact.linalg.dense import height
from exact.linalg.smith.matrices import Line, Matrix, Sparse, minor_bits
from exact.numbers import integer_array

Pivot = tuple[int, int]


class Peeling:
    """A unit triangle in a sparse matrix, and the way from the core's transforms to those of the matrix."""

    def __init__(self, matrix: Sparse) -> None:
        self.matrix, self.pivots = matrix, _triangle(matrix)
        self.core_rows = sorted(set(range(matrix.shape[0])) - {i for i, _ in self.pivots})
        self.core_columns = sorted(set(range(matrix.shape[1])) - {j for _, j in self.pivots})

    def core(self, limit: int) -> np.ndarray:
        """The matrix that is left, computed from the side that needs fewer entries on the way."""
        shape = len(self.core_rows), len(self.core_columns)
        by_rows, by_columns = (size * left for size, left in zip(self.matrix.shape, shape))
        refuse_past(limit, min(by_rows, by_columns), "removing the unit pivots takes a dense matrix of {} entries")
        if by_columns <= by_rows:
            vectors = self._columns(np.eye(shape[1], dtype=np.int64))
            lines = [vectors.combination(self.matrix.rows[i]) for i in self.core_rows]
            return integer_array(np.array(lines).reshape(shape))
        vectors = self._rows(np.eye(shape[0], dtype=np.int64))
        lines = [vectors.combination(self.matrix.columns[j]) for j in self.core_columns]
        return integer_array(np.array(lines).reshape(shape[::-1]).T)

    def extend_columns(self, columns: np.ndarray) -> np.ndarray:
        """Columns that have these entries at the core's columns, and that the triangle's rows send to 0."""
        return self._columns(columns).array

    def extend_rows(self, rows: np.ndarray) -> np.ndarray:
        """Rows that have these entries at the core's rows, and that send the triangle's columns to 0."""
        return self._rows(rows).array.T

    def transforms(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The matrix's transforms, from the core's."""
        selection = np.zeros((len(self.pivots), self.matrix.shape[0]), dtype=np.int64)
        selection[range(len(self.pivots)), [i for i, _ in self.pivots]] = 1
        return np.vstack([selection, self.extend_rows(left)]), self._columns(right, pivots_too=True).array

    def _columns(self, columns: np.ndarray, pivots_too: bool = False) -> "Vectors":
        """With `pivots_too`, first comes a column for each pivot, which the triangle's rows send to a unit vector."""
        vectors = Vectors(self.matrix.shape[1], self.core_columns, columns, len(self.pivots) * pivots_too)
        for k, (i, j) in enumerate(self.pivots):
            vectors.solve_for(j, self.matrix.rows[i], k if pivots_too else None)
        return vectors

    def _rows(self, rows: np.ndarray) -> "Vectors":
        vectors = Vectors(self.matrix.shape[0], self.core_rows, rows.T)
        for i, j in reversed(self.pivots):
            vectors.solve_for(i, self.matrix.columns[j])
        return vectors


def peel(matrix: Matrix, limit: int) -> tuple[list[Peeling], Matrix, float]:
    """Peel for as long as that shrinks the matrix well. Gives the rounds, the core, and a bound on its minors' bits."""
    rounds: list[Peeling] = []
    bits = math.inf
    while isinstance(matrix, Sparse) or 0 < 4 * np.count_nonzero(matrix) <= matrix.size:
        peeling = Peeling(matrix if isinstance(matrix, Sparse) else Sparse.from_array(matrix))
        if 4 * len(peeling.pivots) < max(1, min(matrix.shape)):
            return rounds, peeling.matrix, bits
        rounds.append(peeling)
        matrix, bits = peeling.core(limit), min(bits, minor_bits(peeling.matrix))
    return rounds, matrix, bits


class Vectors:
    """The columns of `array`, filled a row at a time. They are int64 until a bound says that they may not fit."""

    def __init__(self, size: int, known: list[int], values: np.ndarray, first: int = 0) -> None:
        values = integer_array(values)
        self.array = np.zeros((size, first + values.shape[1]), dtype=values.dtype)
        self.array[known, first:] = values
        self._height = height(values)

    def combination(self, line: Line) -> np.ndarray:
        """The sum of rows with these weights."""
        if not self.array.dtype.hasobject and (self._height + 1) * sum(map(abs, line.values())) >= 2**62:
            self.array = self.array.astype(object)
        if not self.array.dtype.hasobject:
            return np.array(list(line.values()), dtype=np.int64) @ self.array[list(line)]
        total = np.zeros(self.array.shape[1], dtype=object)
        for j, weight in line.items():
            row = self.array[j]
            total = total + row if weight == 1 else total - row if weight == -1 else total + weight * row
        return total

    def solve_for(self, index: int, line: Line, unit: int | None = None) -> None:
        """Fill the row at `index`, whose weight is ±1, so that the combination is 0 or that unit vector."""
        row = self.combination({j: -line[index] * x for j, x in line.items() if j != index})
        if unit is not None:
            row[unit] += line[index]
        self.array[index] = row
        if not row.dtype.hasobject:
            self._height = max(self._height, int(np.abs(row).max(initial=0)))


def _triangle(matrix: Sparse) -> list[Pivot]:
    """Pivots ±1 such that no pivot's row meets the column of a later one.

    Each comes from a row with the fewest open columns, and closes them all: the others go to the core.
    """
    open_count = [len(row) for row in matrix.rows]
    is_open = [True] * len(matrix.columns)
    queue = sorted((count, i) for i, count in enumerate(open_count))
    pivots = []
    while queue:
        count, i = heapq.heappop(queue)
        if count != open_count[i]:
            continue
        remaining = [j for j in matrix.rows[i] if is_open[j]]
        if units := [j for j in remaining if abs(matrix.rows[i][j]) == 1]:
            pivots.append((i, units[-1]))
            for j in remaining:
                is_open[j] = False
                for other in matrix.columns[j]:
                    open_count[other] -= 1
                    heapq.heappush(queue, (open_count[other], other))
    return pivots
