"""Integer matrices, dense or sparse: reading them, multiplying them, and bounding their minors."""

import math
from typing import Any, NamedTuple

import numpy as np

from exact.errors import InputError, refuse_past
from exact.linalg.dense import product
from exact.numbers import integer, integer_array, integer_matrix

Line = dict[int, int]


class Sparse(NamedTuple):
    """An integer matrix, by the non-zero entries of its rows and of its columns."""

    rows: list[Line]
    columns: list[Line]

    @classmethod
    def from_entries(cls, shape: tuple[int, ...], rows: list[int], columns: list[int], values: list[int]) -> "Sparse":
        """From three lists. The values at one position add up."""
        matrix = cls([{} for _ in range(shape[0])], [{} for _ in range(shape[1])])
        for i, j, value in zip(rows, columns, values):
            if total := matrix.rows[i].pop(j, 0) + value:
                matrix.rows[i][j] = total
        for i, row in enumerate(matrix.rows):
            for j, value in row.items():
                matrix.columns[j][i] = value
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


Matrix = np.ndarray | Sparse


def read(A: Any, limit: int) -> Matrix:
    """A user's matrix. One of SciPy's sparse kinds stays sparse."""
    matrix = A.tocoo() if hasattr(A, "tocoo") else integer_matrix(A, "A")
    if matrix.ndim != 2:
        raise InputError("A must have two dimensions")
    refuse_past(limit, max(matrix.shape), "the matrix has a side of {}")
    if isinstance(matrix, np.ndarray):
        return matrix
    rows, columns, values = matrix.row.tolist(), matrix.col.tolist(), matrix.data.tolist()
    values = [x if type(x) is int else integer(x, f"A[{i}][{j}]") for i, j, x in zip(rows, columns, values)]
    return Sparse.from_entries(matrix.shape, rows, columns, values)


def to_dense(matrix: Matrix) -> np.ndarray:
    """The matrix as an array."""
    if isinstance(matrix, np.ndarray):
        return matrix
    values = integer_array([x for row in matrix.rows for x in row.values()])
    array = np.zeros(matrix.shape, dtype=values.dtype)
    array[[i for i, row in enumerate(matrix.rows) for _ in row], [j for row in matrix.rows for j in row]] = values
    return array


def multiply(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The product as Python integers. It is quick when `a` is sparse apart from a few rows and columns."""
    present = a != 0
    if present.sum() * 8 > a.size:
        return product(integer_array(a), integer_array(b)).astype(object, copy=False)
    b, result = b.astype(object, copy=False), np.zeros((len(a), b.shape[1]), dtype=object)
    for i in np.flatnonzero(present.any(axis=1)):
        support = np.flatnonzero(present[i])
        result[i] = a[i, support].astype(object) @ b[support]
    return result


def minor_bits(matrix: Matrix) -> float:
    """Hadamard's bound on the base-2 logarithm of every minor. Its margin far exceeds the rounding errors."""
    return min(np.sort(bits)[::-1][: min(matrix.shape)].sum() for bits in _length_bits(matrix)) * (1 + 1e-6) + 1


def _length_bits(matrix: Matrix) -> list[Any]:
    """For the rows and for the columns, bounds on the base-2 logarithms of their lengths, none below 0."""
    if isinstance(matrix, Sparse):
        return [[math.log2(sum(x * x for x in line.values()) or 1) / 2 for line in lines] for lines in matrix]
    if matrix.dtype.hasobject:
        squares = 2 * np.array(np.frompyfunc(int.bit_length, 1, 1)(matrix), dtype=float)
        return [np.logaddexp2.reduce(squares, axis, initial=0) / 2 for axis in (0, 1)]
    return [np.log2(np.maximum(1, np.square(matrix, dtype=float).sum(axis))) / 2 for axis in (0, 1)]
