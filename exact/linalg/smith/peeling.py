"""Removing the unit pivots of a sparse matrix, without fill.

Rows and columns are sought that form a triangle T with ±1 on its diagonal. With the matrix as [[T, B], [C, D]],
what is left is the core D − C·T⁻¹·B. It has the same invariants apart from ones, and its minors are minors of the
matrix. The Laplacian of an n×n grid leaves a core of size n.
"""

import heapq
import math
from typing import Any, NamedTuple

import numpy as np

from exact.linalg.dense import height
from exact.linalg.smith.frame import hadamard_bits
from exact.numbers import integer_array

Line = dict[int, int]
Pivot = tuple[int, int]


class Sparse(NamedTuple):
    """An integer matrix, by the non-zero entries of its rows and of its columns."""

    rows: list[Line]
    columns: list[Line]

    @classmethod
    def from_entries(cls, shape: tuple[int, ...], rows: Any, columns: Any, values: Any) -> "Sparse":
        """From three lists, with each position at most once."""
        matrix = cls([{} for _ in range(shape[0])], [{} for _ in range(shape[1])])
        for i, j, value in zip(rows, columns, values):
            if value:
                matrix.rows[i][j] = matrix.columns[j][i] = value
        return matrix

    @classmethod
    def from_array(cls, array: np.ndarray) -> "Sparse":
        """From a dense matrix."""
        rows, columns = np.nonzero(array)
        return cls.from_entries(array.shape, rows.tolist(), columns.tolist(), array[rows, columns].tolist())

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return len(self.rows), len(self.columns)

    def minor_bits(self) -> float:
        """Hadamard's bound on the base-2 logarithm of every minor."""
        return hadamard_bits(
            *(np.array([math.log2(sum(x * x for x in line.values()) or 1) / 2 for line in lines]) for lines in self)
        )


class Peeling:
    """A unit triangle in a sparse matrix, and the way from the core's transforms to those of the matrix."""

    def __init__(self, matrix: Sparse) -> None:
        self.matrix, self.pivots = matrix, _triangle(matrix)
        self.core_rows = sorted(set(range(matrix.shape[0])) - {i for i, _ in self.pivots})
        self.core_columns = sorted(set(range(matrix.shape[1])) - {j for _, j in self.pivots})

    def core(self) -> np.ndarray:
        """The matrix that is left."""
        vectors = self.extend_columns(np.eye(len(self.core_columns), dtype=np.int64))
        rows = [vectors.combination(self.matrix.rows[i])[0] for i in self.core_rows]
        return integer_array(np.array(rows).reshape(len(self.core_rows), len(self.core_columns)))

    def extend_columns(self, columns: np.ndarray, pivots_too: bool = False) -> "Vectors":
        """Vectors that have these entries at the core's columns, and that the triangle's rows send to 0.

        With `pivots_too` they follow one vector for each pivot, which those rows send to a unit vector.
        """
        first = len(self.pivots) * pivots_too
        vectors = Vectors(self.matrix.shape[1], self.core_columns, columns, first)
        for k, (i, j) in enumerate(self.pivots):
            vectors.solve_for(j, self.matrix.rows[i], k if pivots_too else None)
        return vectors

    def extend_rows(self, rows: np.ndarray) -> np.ndarray:
        """Rows that have these entries at the core's rows, and that send the triangle's columns to 0."""
        vectors = Vectors(self.matrix.shape[0], self.core_rows, rows.T)
        for i, j in reversed(self.pivots):
            vectors.solve_for(i, self.matrix.columns[j])
        return vectors.array.T

    def transforms(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The matrix's transforms, from the core's."""
        selection = np.zeros((len(self.pivots), self.matrix.shape[0]), dtype=np.int64)
        selection[range(len(self.pivots)), [i for i, _ in self.pivots]] = 1
        return np.vstack([selection, self.extend_rows(left)]), self.extend_columns(right, pivots_too=True).array


class Vectors:
    """The columns of `array`, filled a row at a time. They are int64 until a bound says that they may not fit."""

    def __init__(self, size: int, known: list[int], values: np.ndarray, first: int = 0) -> None:
        values = integer_array(values)
        self.array = np.zeros((size, first + values.shape[1]), dtype=values.dtype)
        self.array[known, first:] = values
        self._height = height(values)

    def combination(self, line: Line) -> tuple[np.ndarray, bool]:
        """The sum of rows with these weights, and whether it is still int64."""
        if not self.array.dtype.hasobject and (self._height + 1) * sum(map(abs, line.values())) >= 2**62:
            self.array = self.array.astype(object)
        if not self.array.dtype.hasobject:
            return np.array(list(line.values()), dtype=np.int64) @ self.array[list(line)], True
        total = np.zeros(self.array.shape[1], dtype=object)
        for j, weight in line.items():
            row = self.array[j]
            total = total + row if weight == 1 else total - row if weight == -1 else total + weight * row
        return total, False

    def solve_for(self, index: int, line: Line, unit: int | None = None) -> None:
        """Fill the row at `index`, whose weight is ±1, so that the combination is 0 or that unit vector."""
        row, narrow = self.combination({j: -line[index] * x for j, x in line.items() if j != index})
        if unit is not None:
            row[unit] += line[index]
        self.array[index] = row
        if narrow:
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
