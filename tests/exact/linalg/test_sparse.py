from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact.linalg.modular import primes
from exact.linalg.reconstruction import lowest_terms
from exact.linalg.sparse import SparseMatrix, solve


def dominant(rng, n, density, bits):
    """A random diagonally dominant matrix, so that no principal minor is zero."""
    dense = rng.integers(-9, 10, (n, n)).astype(object) * (rng.random((n, n)) < density)
    dense *= 2 ** rng.integers(0, bits, (n, n)).astype(object) + 1
    dense[range(n), range(n)] = np.abs(dense).sum(axis=1) + 1
    return dense


def sparse(dense):
    rows, columns = np.nonzero(dense)
    return SparseMatrix.from_entries(len(dense), rows, columns, dense[rows, columns])


def assert_solves(dense, targets):
    for target, (numerators, denominator) in zip(targets, solve(sparse(dense), targets), strict=True):
        assert denominator > 0
        assert (sparse(dense) @ np.array([*map(int, numerators)], object) == int(denominator) * target).all()


@pytest.mark.parametrize(
    ("n", "density", "bits"), [(5, 0.5, 300), (200, 0.001, 2), (200, 0.015, 2), (150, 1, 2), (70, 0.1, 300)]
)
def test_the_residual_is_zero(n, density, bits):
    rng = np.random.default_rng(n)
    targets = [rng.integers(-9, 9, n).astype(object) * scale for scale in (0, 1, 3**200)]
    assert_solves(dominant(rng, n, density, bits), targets)


def test_a_pivot_that_the_first_primes_divide():
    dense = np.diag(np.arange(1, 201).astype(object))
    for bits in range(50, 62):
        dense[0, 0] *= next(primes(bits))
    assert_solves(dense, [np.ones(200, object)])


def test_work_past_the_limit_is_refused():
    matrix = sparse(dominant(np.random.default_rng(0), 200, 0.03, 2))
    with pytest.raises(exact.LimitError, match="larger `limit`"):
        solve(matrix, [np.ones(200, object)], limit=10**5)


@given(st.lists(st.integers(-(10**6), 10**6), max_size=150), st.integers(1, 10**6))
def test_lowest_terms(numerators, denominator):
    assert lowest_terms(numerators, denominator) == [Fraction(x, denominator) for x in numerators]
