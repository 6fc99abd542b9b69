import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import exact


def matrices(shapes, low, high):
    entries = st.integers(low, high)
    return st.sampled_from(shapes).flatmap(lambda shape: arrays(np.int64, shape, elements=entries, fill=st.nothing()))


def joins(moves, move, ceiling=math.inf):
    """Whether the moves lead from one end of `move` to the other, through points with no entry past the ceiling."""
    start, end = (tuple(np.maximum(side, 0).tolist()) for side in (move, -move))
    steps, seen, queue = np.vstack([moves, -moves]), {start}, [start]
    for point in queue:
        if end in seen:
            break
        near = point + steps
        new = set(map(tuple, near[((near >= 0) & (near <= ceiling)).all(axis=1)].tolist())) - seen
        seen |= new
        queue += new
    return end in seen


def assert_minimal_markov(matrix, ceiling=math.inf):
    """Moves connect every fiber just if they join the two ends of each Graver move."""
    basis = exact.markov_basis(matrix)
    assert not (matrix @ basis.T).any()
    assert all(joins(basis, move, ceiling) for move in exact.graver_basis(matrix))
    assert not any(joins(np.delete(basis, i, axis=0), move, ceiling) for i, move in enumerate(basis))


@given(matrix=matrices([(1, 3), (1, 4), (2, 4), (2, 5), (3, 6)], 0, 5))
def test_it_connects_finite_fibers_and_needs_every_move(both_ways, matrix):
    matrix[0] += ~matrix.any(axis=0)
    assert_minimal_markov(matrix)


@given(matrix=matrices([(1, 3), (1, 4), (2, 4), (2, 5), (3, 5)], -2, 2))
def test_it_connects_any_fibers_and_needs_every_move(both_ways, matrix):
    largest = abs(np.vstack([exact.graver_basis(matrix), exact.markov_basis(matrix)])).max()
    assume(largest <= 6)
    assert_minimal_markov(matrix, ceiling=3 * largest + 2)


@given(matrices([(1, 5), (1, 6)], 20, 200))
def test_one_row_has_one_move_for_each_extra_component_of_a_fiber(matrix):
    """In the fiber of b, columns i and j are linked if b - a_i - a_j is a sum of columns."""
    row = matrix[0].tolist()
    sums, expected = {0}, Counter()
    for b in range(1, max(row) * (min(row) + 2)):
        components = []
        for i in (i for i, a in enumerate(row) if b - a in sums):
            linked = [part for part in components if any(b - row[i] - row[j] in sums for j in part)]
            components = [part for part in components if part not in linked] + [{i}.union(*linked)]
        sums |= {b} if components else set()
        expected[b] = max(len(components) - 1, 0)
    assert Counter((np.maximum(exact.markov_basis(matrix), 0) @ row).tolist()) == expected


@pytest.mark.parametrize(
    ("matrix", "size"),
    [
        ([[1, -1]], 1),
        ([[2, 3, -5, -7]], 3),
        ([[1, 1, 1, 1, 0], [0, 1, 2, 3, 0]], 4),
        ([[1, 1, 1, 1, 0, 0], [0, 1, 2, 3, 0, 0], [1, 0, 0, 2, 2, -3]], 4),
    ],
)
def test_infinite_fibers(matrix, size):
    assert len(exact.markov_basis(matrix)) == size
    assert_minimal_markov(np.array(matrix), ceiling=20)


def test_stanleys_example_3_2_7_needs_a_move_that_his_three_do_not_give():
    matrix = np.array([[1, 3, 1, 4, 5], [2, -1, 1, 0, 3]])
    his = np.array([[2, 1, 0, 0, -1], [0, 1, 1, -1, 0], [2, 3, 2, -2, -1]])
    basis = exact.markov_basis(matrix)
    assert len(basis) == 3 and basis[:2].tolist() == his[[1, 0]].tolist()
    assert not joins(his, basis[2])
    assert_minimal_markov(matrix)


@pytest.mark.parametrize(
    ("shape", "margins", "norms"),  # from 4ti2 1.6.15's `markov`
    [
        ((7, 8), [(0,), (1,)], {4: 588}),
        ((3, 3, 3), [(0, 1), (0, 2), (1, 2)], {8: 27, 12: 54}),
        ((3, 3, 4), [(0, 1), (0, 2), (1, 2)], {8: 54, 12: 180, 16: 216}),
        ((2, 2, 2, 2), list(itertools.combinations(range(4), 2)), {8: 20, 12: 40}),
    ],
)
def test_models_of_tables_in_any_order_of_cells(shape, margins, norms):
    matrix = np.random.default_rng(0).permutation(exact.configuration(shape, margins), axis=1)
    assert Counter(abs(exact.markov_basis(matrix)).sum(axis=1).tolist()) == norms


def test_the_rational_normal_curve_has_its_quadrics():
    assert len(exact.markov_basis([[1] * 40, range(40)])) == math.comb(39, 2)


@pytest.mark.parametrize("n", [10**3, 2**31, 2**61, 2**63, 10**30])
def test_entries_near_and_past_64_bits(both_ways, n):
    assert exact.markov_basis([[n, n + 1, n + 2]]).tolist() == [[1, -2, 1], [n // 2 + 1, 0, -n // 2]]
    assert len(exact.markov_basis([[1, 1, 1, 1, 0], [0, 1, 2, 3, 0], [n, 0, 0, 0, 1]])) == len(
        exact.markov_basis([[1, 1, 1, 1, 0], [0, 1, 2, 3, 0], [10, 0, 0, 0, 1]])
    )


@pytest.mark.parametrize("crowd", [1, 20])
@given(matrix=matrices([(1, 5), (2, 6), (3, 7)], 0, 6))
def test_putting_off_pairs_changes_no_degree(crowd, matrix):
    matrix[0] += ~matrix.any(axis=0)
    expected = exact.markov_basis(matrix)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("exact.moves.groebner._CROWD", crowd)
        found = exact.markov_basis(matrix)
    assert sorted(abs(found) @ matrix.sum(axis=0)) == sorted(abs(expected) @ matrix.sum(axis=0))
