"""Short vectors of a lattice, which is given by the rows of a basis."""

import numpy as np

from exact.linalg.dense import height, product, to_fmpz_mat
from exact.linalg.lattices import reduced
from exact.numbers import integer_array, object_array


def reduced_with(basis: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A basis that is reduced once its columns are multiplied by `scale`, an array of Python integers."""
    return integer_array(reduced(basis * scale) // scale)


def split(basis: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bases of the vectors that are zero in the marked columns, and of a complement."""
    if columns.all():
        return basis[:0], basis
    rank, penalty = to_fmpz_mat(basis[:, columns]).rank(), 2
    while np.count_nonzero(changing := (basis[:, columns] != 0).any(axis=1)) > rank:
        penalty *= penalty
        basis = reduced_with(basis, np.where(columns, object_array([penalty]), 1))
    return basis[~changing], basis[changing]


def rounded(basis: np.ndarray, direction: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A short vector near a direction in the lattice's space, which like it is positive in the marked columns."""
    rows = to_fmpz_mat(basis)
    coefficients = (rows * rows.transpose()).solve(rows * to_fmpz_mat(direction[:, None])) / height(direction)
    while True:
        vector = product(integer_array([[x.round() for x in coefficients.entries()]]), basis)[0]
        if (vector[columns] > 0).all():
            return vector
        coefficients *= 2
