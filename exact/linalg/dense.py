"""Dense matrices: between NumPy and FLINT, and the questions that an echelon form answers."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq_mat, fmpz_mat

from exact.numbers import fraction, integer_array, to_fmpq


def to_fmpz_mat(array: np.ndarray) -> fmpz_mat:
    """An integer array as a FLINT matrix, of the same shape even when empty."""
    return fmpz_mat(*array.shape, array.ravel().tolist())


def to_array(matrix: fmpz_mat) -> np.ndarray:
    """A FLINT matrix as an int64 array, or an object array if its entries need one."""
    return integer_array(list(map(int, matrix.entries()))).reshape(matrix.nrows(), matrix.ncols())


def to_fmpq_mat(rows: Sequence[Sequence[Any]], width: int | None = None) -> fmpq_mat:
    """Rows of `int` and `Fraction` as a FLINT matrix. `width` is needed only where there may be no rows."""
    return fmpq_mat(len(rows), len(rows[0]) if width is None else width, [to_fmpq(x) for row in rows for x in row])


def to_fractions(matrix: fmpq_mat) -> list[list[Fraction]]:
    """A FLINT matrix as rows of `Fraction`."""
    return [[fraction(x) for x in row] for row in matrix.tolist()]


def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The product of two integer matrices, which cannot wrap."""
    if a.dtype == b.dtype == np.int64:
        bound = height(a) * height(b) * len(b)
        if bound < 2**53 and a.size * b.size > 10**6:  # floats hold every partial sum, and have BLAS
            return (a.astype(float) @ b.astype(float)).astype(np.int64)
        if bound < 2**63:
            return a @ b
    return to_array(to_fmpz_mat(a) * to_fmpz_mat(b))


def times(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The entrywise product, wide enough that sums along an axis cannot wrap either."""
    narrow = a.dtype == b.dtype == np.int64 and height(a) * height(b) * max(a.shape[1:], default=1) < 2**62
    return a * b if narrow else a.astype(object) * b.astype(object)


def height(array: np.ndarray) -> int:
    """The largest absolute value in an integer array."""
    return max(int(array.max(initial=0)), -int(array.min(initial=0)))


def independent_columns(matrix: fmpz_mat | fmpq_mat) -> list[int]:
    """The first columns that form a basis of the column space."""
    echelon, *_, rank = matrix.rref()
    pivots: list[int] = []
    for column in range(matrix.ncols()):
        if len(pivots) < rank and echelon[len(pivots), column]:
            pivots.append(column)
    return pivots
