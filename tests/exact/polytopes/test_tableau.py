import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exact import Polytope
from exact.polytopes.tableau import Encoding, eliminate, minor


@given(st.integers(1, 200), st.integers(0, 2), st.randoms(use_true_random=False))
def test_a_step_is_exact_or_refused(bits, spare_digits, rng):
    matrix = np.array([[rng.randint(-(2**bits), 2**bits) for _ in range(5)] for _ in range(5)], dtype=object)
    matrix[:, -1], matrix[0, 0] = [0, 0, 0, 0, 1], -abs(matrix[0, 0]) - 1
    matrix[:, 3] = 3 * matrix[:, 2]  # exact ties between large numbers
    table = np.outer(matrix[:, 0], matrix[0]) - matrix * matrix[0, 0]
    expected = (np.outer(table[:, 2], table[1]) - table * table[1, 2]) // table[-1, -1]
    encoding = Encoding.holding(table, spare_digits)
    while encoding.base:
        old, new = encoding.encode(table), encoding.empty(1, 5, 5)[0]
        assert (encoding.decode(old) == table).all()
        try:
            eliminate(old, new, 1, 2, encoding.base)
        except OverflowError:
            encoding = encoding.wider(table)
            continue
        assert (encoding.decode(new) == expected).all()
        for j, i in np.ndindex(5, 5):
            assert np.sign(minor(old, 1, j, 2, i, encoding.empty(2, 2, 3), encoding.base)) == np.sign(expected[j, i])
        break


def test_a_divisor_that_is_a_multiple_of_the_base_is_refused():
    encoding = Encoding.holding(np.array([2**50]))
    table = encoding.encode(np.array([[1, 0], [2, encoding.base]]))
    with pytest.raises(OverflowError):
        eliminate(table, np.empty_like(table), 0, 0, encoding.base)


@pytest.mark.parametrize("height", [2**24 - 3, 2**39, 2**70 - 1, 10**300])
def test_an_overflow_at_the_first_step_only_widens(both_ways, height):
    corners = [(0, 0), (height, 1), (1, height)]
    P = Polytope.from_points(corners)
    assert Polytope(*P.facets()).vertices() == sorted(corners)
    assert 2 * P.volume() == height**2 - 1
