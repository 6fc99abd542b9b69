import itertools
import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import exact
from exact.linalg.lattices import integer_kernel
from exact.moves import conformal, sieve
from exact.moves.planes import plane_graver_size

STANLEY_3_2_7 = [[1, 3, 1, 4, 5], [2, -1, 1, 0, 3]]
small_matrices = st.sampled_from([(1, 3), (1, 4), (2, 4), (2, 5), (3, 5)]).flatmap(
    lambda shape: arrays(np.int64, shape, elements=st.integers(-3, 3), fill=st.nothing())
)


def as_set(moves):
    return {max(tuple(move), tuple(-x for x in move)) for move in np.asarray(moves).tolist()}


def minimal_among(moves):
    kept = moves[:0]
    for move in moves[np.argsort(abs(moves).sum(axis=1))]:
        if move.any() and not ((kept * move >= 0) & (abs(kept) <= abs(move))).all(axis=1).any():
            kept = np.vstack([kept, move])
    return kept


def box(radius, dimension):
    return np.indices([2 * radius + 1] * dimension).reshape(dimension, -1).T - radius


def two_way(m, n):
    return np.vstack([np.kron(np.eye(m, dtype=int), np.ones(n, int)), np.tile(np.eye(n, dtype=int), m)])


@given(matrix=small_matrices)
def test_it_has_the_minimal_moves_of_a_box(both_ways, matrix):
    points = box({3: 12, 4: 8, 5: 5}[matrix.shape[1]], matrix.shape[1])
    basis = exact.graver_basis(matrix)
    assert not (matrix @ basis.T).any()
    assert as_set(minimal_among(np.vstack([basis, -basis]))) == as_set(basis) and len(as_set(basis)) == len(basis)
    inside = basis[abs(basis).max(axis=1, initial=0) <= points.max()]
    assert as_set(inside) == as_set(minimal_among(points[~(points @ matrix.T).any(axis=1)]))


@given(st.lists(st.integers(1, 300), min_size=3, max_size=3))
def test_entries_large_enough_to_share_grades(row):
    pairs = box(max(row), 2)  # no entry of a Graver move of one row is larger than the row's largest
    last, remainder = np.divmod(-pairs @ row[:2], row[2])
    moves = np.column_stack([pairs, last])[(remainder == 0) & (abs(last) <= max(row))]
    assume(len(moves) < 5000)
    assert as_set(exact.graver_basis([row])) == as_set(minimal_among(moves))


@pytest.mark.parametrize(("m", "n", "size"), [(2, 3, 3), (3, 3, 15), (3, 4, 42), (4, 4, 204)])
def test_two_way_tables_have_the_loops_of_stanleys_example_3_2_13(m, n, size):
    loops = []
    for k in range(2, m + 1):
        for rows, columns in itertools.product(
            itertools.permutations(range(m), k), itertools.permutations(range(n), k)
        ):
            loop = np.zeros((m, n), int)
            loop[rows, columns], loop[rows, np.roll(columns, 1)] = 1, -1
            loops.append(loop.ravel())
    basis = exact.graver_basis(two_way(m, n))
    assert len(basis) == size and as_set(basis) == as_set(loops)


@pytest.mark.parametrize(
    ("matrix", "size"),  # from 4ti2 1.6.15's `graver`
    [(STANLEY_3_2_7, 49), ([range(1, 13)], 9285), ([[27, 82, 18, 42, 25, 73, 67]], 9514), ([[1, 2, 4001]], 2004)],
)
def test_known_sizes(matrix, size):
    assert len(exact.graver_basis(matrix)) == size


def test_threads_find_the_same_basis(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    alone = exact.graver_basis(two_way(5, 5))
    monkeypatch.setenv("NUMBA_NUM_THREADS", "3")
    monkeypatch.setattr(conformal, "_HEAVY", 5000)
    assert np.array_equal(exact.graver_basis(two_way(5, 5)), alone)
    assert len(alone) == sum(math.perm(5, k) ** 2 // (2 * k) for k in range(2, 6))


def test_the_order_is_fixed_by_the_kernel():
    basis = exact.graver_basis(STANLEY_3_2_7).tolist()
    assert basis == sorted(basis, key=lambda move: (sum(map(abs, move)), [-x for x in move]))
    assert all(next(filter(None, move)) > 0 for move in basis)
    assert exact.graver_basis(np.array([[2, 1], [7, 3], [0, 0]]) @ STANLEY_3_2_7).tolist() == basis


def test_entries_past_32_bits():
    matrix = [[100003, -70001, 0], [0, 90001, -80021]]
    assert exact.graver_basis(matrix).tolist() == [[5601550021, 8002340063, 9000370003]]


@pytest.mark.parametrize("scale", [2**31, 2**60, 2**61, 2**62, 2**63 - 1, 2**63, 10**30])
def test_entries_near_and_past_64_bits(both_ways, scale):
    """A further column that is a multiple of the first changes no sign, so it leaves the moves as they were."""
    plain = exact.graver_basis([[1, 2, 3, 5]]).tolist()
    basis = exact.graver_basis([[1, 2, 3, 5, 0], [scale, 0, 0, 0, -1]])
    assert as_set(basis) == as_set(np.array([[*move, scale * move[0]] for move in plain], object))
    assert (basis.dtype == object) == (5 * scale >= 2**63)


def test_grades_never_fall():
    grades = [sieve.grade(x) for x in [*range(5000), 2**17, 2**40, 10**30]]
    assert grades == sorted(grades) and grades[:33] == list(range(33)) and grades[-1] == sieve.GRADES - 1


@pytest.mark.parametrize("find", [exact.graver_basis, exact.markov_basis])
class TestBothBases:
    def test_edge_shapes(self, find):
        assert find([[1, 2, 0], [0, 1, 3], [4, 0, 1]]).shape == (0, 3)
        assert find([[0, 0]]).tolist() == find(np.zeros((0, 2), int)).tolist() == [[1, 0], [0, 1]]
        assert find([[1, 0, 1], [0, 1, 0]]).tolist() == [[1, 0, -1]]
        assert find([[]]).shape == find([]).shape == (0, 0)

    def test_bad_input(self, find):
        with pytest.raises(exact.InputError, match=r"A\[0\]\[1\] is not an integer"):
            find([[1, 0.5]])
        with pytest.raises(exact.InputError, match="limit must be at least 0"):
            find([[1, 1]], limit=-1)

    def test_the_limit(self, find):
        assert len(find(two_way(2, 6), limit=15)) == 15
        with pytest.raises(exact.LimitError, match=r"more than 14 moves.*`limit`"):
            find(two_way(2, 6), limit=14)

    def test_a_huge_basis_stops_at_the_limit(self, find):
        with pytest.raises(exact.LimitError):
            find(two_way(12, 12), limit=1000)
        with pytest.raises(exact.LimitError):
            find(np.ones((1, 100_000), int))


@given(small_matrices, st.data())
def test_a_decomposition_is_conformal_and_made_of_graver_moves(matrix, data):
    basis = exact.graver_basis(matrix)
    move = data.draw(arrays(np.int64, len(basis), elements=st.integers(-3, 3))) @ basis
    terms = exact.conformal_decomposition(matrix, move)
    parts = np.array([np.multiply(*term) for term in terms], int).reshape(-1, len(move))
    assert np.array_equal(parts.sum(axis=0), move) and np.array_equal(abs(parts).sum(axis=0), abs(move))
    assert all(multiple > 0 for multiple, _ in terms) and as_set([part for _, part in terms]) <= as_set(basis)


def test_decompositions():
    assert exact.conformal_decomposition([[1, 1]], [-(10**40), 10**40]) == [(10**40, (-1, 1))]
    assert exact.conformal_decomposition([[1, 1]], [0, 0]) == []
    with pytest.raises(exact.InputError, match="not in the kernel of A: row 0 gives 3"):
        exact.conformal_decomposition([[1, 1]], [1, 2])
    with pytest.raises(exact.InputError, match="has 3 entries, but A has 2 columns"):
        exact.conformal_decomposition([[1, 1]], [1, 2, 3])


def test_a_small_move_of_a_large_table_is_decomposed():
    move = np.zeros((20, 20), int)
    move[:3, :3] = [[2, -1, -1], [-1, 1, 0], [-1, 0, 1]]
    assert len(exact.conformal_decomposition(two_way(20, 20), move.ravel())) == 2


@given(st.integers(1, 3).flatmap(lambda m: arrays(np.int64, (m, m + 2), elements=st.integers(-9, 9))))
def test_continued_fractions_give_the_size_of_a_plane_basis(matrix):
    basis = integer_kernel(matrix)
    assume(len(basis) == 2)
    assert plane_graver_size(basis) == len(exact.graver_basis(matrix))


@pytest.mark.parametrize("row", [[1, 2, 10**9 + 1], [10**30, 3, 0, 5, 7], [10**9, 10**9 + 1, 10**9 + 2]])
def test_a_thin_huge_basis_is_refused_before_it_is_built(row, monkeypatch):
    monkeypatch.setattr("exact.moves.graver.lifted", None)
    with pytest.raises(exact.LimitError, match="more than 300,000 moves"):
        exact.graver_basis([row])
