import numpy as np
import pytest

from exact.linalg.dense import product
from exact.linalg.smith.inverse import BATCH, unimodular_inverse
from exact.numbers import integer_array


@pytest.mark.parametrize("size, scale", [(3, 1), (12, 1), (15, 2**20), (15, 2**28), (16, 10**30), (BATCH + 5, 1)])
def test_inverse_of_a_product_of_unit_triangles(size, scale):
    entries = np.random.default_rng(size).integers(-2, 3, (size, size)).astype(object) * scale
    identity = np.eye(size, dtype=object)
    matrix = integer_array((np.tril(entries, -1) + identity) @ (np.triu(entries, 1) - identity))
    assert (product(matrix, unimodular_inverse(matrix)) == identity).all()
