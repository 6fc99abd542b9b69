"""Products and inverses of the matrices that transforms are made of."""

import numpy as np

from exact.linalg.dense import product, to_array, to_fmpz_mat
from exact.numbers import integer_array, object_array


def multiply(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The product as Python integers. It is quick when `a` is sparse apart from a few rows and columns."""
    present = a != 0
    if present.sum() * 8 > a.size:
        return object_array(product(integer_array(a), integer_array(b)))
    a, b, result = a.astype(object), b.astype(object), np.zeros((len(a), b.shape[1]), dtype=object)
    for i, row in enumerate(present):
        if len(support := np.flatnonzero(row)):
            result[i] = a[i, support] @ b[support]
    return result


def unimodular_inverse(matrix: np.ndarray) -> np.ndarray:
    """The inverse of a matrix of determinant ±1, as Python integers."""
    return object_array(to_array(to_fmpz_mat(matrix).inv().numer_denom()[0])) if matrix.size else object_array(matrix)
