"""Integer solutions of linear equations. A lattice is given by the rows of its basis."""

import numpy as np
from flint import fmpz_mat

from exact.linalg.dense import to_array, to_fmpz_mat
from exact.linalg.smith import kernel_basis

WIDE = 100
"""The number of columns from which peeling and modular elimination beat FLINT's Hermite transform."""


def reduced(basis: np.ndarray) -> np.ndarray:
    """An LLL-reduced basis of the lattice that these independent rows span."""
    return to_array(to_fmpz_mat(basis).lll()) if basis.size else basis


def integer_kernel(matrix: np.ndarray) -> np.ndarray:
    """A reduced basis of all integer x with `matrix @ x == 0`.

    >>> abs(integer_kernel(np.array([[2, 4]]))).tolist()
    [[2, 1]]
    """
    if matrix.shape[1] >= WIDE:
        return reduced(kernel_basis(matrix))
    _, transform, rank = _column_echelon(matrix)
    return reduced(to_array(transform)[rank:])


def integer_solution(matrix: np.ndarray, target: list[int]) -> list[int] | None:
    """One integer x with `matrix @ x == target`, or None if there is none."""
    echelon, transform, rank = _column_echelon(matrix)
    rest, coefficients = list(target), [0] * matrix.shape[1]
    for i, row in enumerate(echelon.tolist()[:rank]):
        pivot = next(j for j, x in enumerate(row) if x)
        coefficients[i] = rest[pivot] // row[pivot]
        rest = [x - coefficients[i] * y for x, y in zip(rest, row)]
    if any(rest):
        return None
    return [int(x) for x in (fmpz_mat(1, len(coefficients), coefficients) * transform).entries()]


def _column_echelon(matrix: np.ndarray) -> tuple[fmpz_mat, fmpz_mat, int]:
    """The Hermite form H of the transpose, a unimodular U with U·transpose = H, and the rank."""
    transpose = to_fmpz_mat(matrix.T)
    if not matrix.size:
        return transpose, to_fmpz_mat(np.eye(matrix.shape[1], dtype=np.int64)), 0
    echelon, transform = transpose.hnf(transform=True)
    return echelon, transform, echelon.rank()
