import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from exact.linalg.lattices import integer_kernel, integer_solution

matrices = arrays(np.int64, st.tuples(st.integers(0, 3), st.integers(1, 4)), elements=st.integers(-3, 3))


@given(matrices)
def test_kernel_spans_every_small_solution(matrix):
    basis = integer_kernel(matrix)
    assert not (matrix @ basis.T).any()
    for x in itertools.product(range(-2, 3), repeat=matrix.shape[1]):
        if not (matrix @ x).any():
            assert integer_solution(basis.T, list(x)) is not None


@given(matrices)
def test_planted_target_is_solved_and_an_odd_one_is_not(matrix):
    target = (matrix @ np.arange(matrix.shape[1])).tolist()
    assert (matrix @ integer_solution(matrix, target)).tolist() == target
    assert not target or integer_solution(2 * matrix, [2 * x + 1 for x in target]) is None


def test_wide_kernel_of_two_way_margins_is_made_of_short_moves():
    ones, identity = np.ones((1, 10), dtype=int), np.eye(10, dtype=int)
    matrix = np.vstack([np.kron(identity, ones), np.kron(ones, identity)])
    basis = integer_kernel(matrix)
    assert basis.shape == (81, 100) and abs(basis).max() == 1 and not (matrix @ basis.T).any()
    assert integer_solution(basis.T, np.outer([1, -1] * 5, [1] * 9 + [-9]).ravel().tolist()) is not None
