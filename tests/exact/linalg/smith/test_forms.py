import dataclasses
import itertools
import math
import random

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from flint import fmpz_mat
from hypothesis import given, settings
from hypothesis import strategies as st

from exact import InputError, LimitError, invariant_factors, smith_form
from exact.linalg.dense import height, to_fmpz_mat
from exact.linalg.modular import primes
from exact.linalg.smith import cokernel, kernel_basis
from exact.linalg.smith.frame import PRIME_BITS
from exact.linalg.smith.matrices import minor_bits

FIRST_PRIME = next(primes(PRIME_BITS))
MANY = settings(max_examples=5 * settings().max_examples)


def check(matrix, diagonal):
    """Hold every answer about the matrix against the definitions, by FLINT alone."""
    dense = np.array(matrix.toarray() if scipy.sparse.issparse(matrix) else matrix, dtype=object)
    form = smith_form(matrix)
    assert invariant_factors(matrix) == form.diagonal == diagonal
    assert form.left.dtype == form.right.dtype == object
    assert all(type(x) is int for x in [*form.left.flat, *form.right.flat, *form.diagonal])
    left, right, expected = to_fmpz_mat(form.left), to_fmpz_mat(form.right), fmpz_mat(*dense.shape)
    for i, s in enumerate(diagonal):
        expected[i, i] = s
    assert left * to_fmpz_mat(dense) * right == expected
    assert abs(left.det()) == abs(right.det()) == 1
    assert max(height(form.left), height(form.right)).bit_length() <= 3 * minor_bits(dense) + 8
    if dense.shape == (form.rank, form.rank):
        check_cokernel(matrix, dense, [s for s in diagonal if s > 1])
    return form


def check_cokernel(matrix, dense, invariants):
    group, moduli = cokernel(matrix), np.array(invariants, dtype=object).reshape(-1, 1)
    assert group.invariants == invariants
    assert (group.coordinates % moduli == group.coordinates).all()
    assert not (group.coordinates @ dense % moduli).any()
    assert (group.coordinates @ group.generators % moduli == np.eye(len(moduli))).all()


def scrambled(diagonal, shape, moves, seed):
    rng, matrix = random.Random(seed), np.zeros(shape, dtype=object)
    matrix[np.diag_indices(len(diagonal))] = np.array(diagonal, dtype=object)
    for lines in [matrix, matrix.T] * moves:
        if len(lines) > 1:
            i, j = rng.sample(range(len(lines)), 2)
            lines[i] += rng.randint(-2, 2) * lines[j]
    return matrix


def minors(matrix, size):
    choices = (itertools.combinations(range(n), size) for n in matrix.shape)
    return [abs(int(to_fmpz_mat(matrix[np.ix_(*choice)]).det())) for choice in itertools.product(*choices)]


def laplacian(graph):
    return nx.laplacian_matrix(graph)[1:, 1:]


@st.composite
def planted(draw):
    shape = draw(st.integers(0, 14)), draw(st.integers(0, 14))
    shape = (shape[0], shape[0]) if draw(st.booleans()) else shape
    ratios = st.sampled_from([1] * 8 + [2, 2, 3, 5, 30, 0, FIRST_PRIME, 10**20 + 39])
    diagonal = list(itertools.accumulate((draw(ratios) for _ in range(min(shape))), int.__mul__))
    return scrambled(diagonal, shape, draw(st.integers(0, 80)), draw(st.integers(0, 999))), diagonal


@st.composite
def small_matrices(draw):
    shape, top = (
        (draw(st.integers(1, 4)), draw(st.integers(1, 5))),
        draw(st.sampled_from([3, 30, 2**31, 2**63, 10**40])),
    )
    entries = st.sampled_from([0, 0, 1, -1, top, -top]) | st.integers(-top, top)
    return np.array([draw(entries) for _ in range(math.prod(shape))], dtype=object).reshape(shape)


@MANY
@given(planted())
def test_planted_diagonal_is_recovered(case):
    assert check(*case).verify()


@MANY
@given(small_matrices())
def test_factors_are_ratios_of_minor_gcds_and_transforms_are_as_short_as_minors(matrix):
    by_size = [minors(matrix, size) for size in range(1, min(matrix.shape) + 1)]
    divisors = [1] + [math.gcd(*values) for values in by_size]
    form = check(matrix, [b and b // a for a, b in itertools.pairwise(divisors)])
    assert max(height(form.left), height(form.right)).bit_length() <= 3 * max(map(max, by_size)).bit_length() + 8


@given(planted())
def test_kernel_basis_is_primitive_and_has_full_size(case):
    matrix, diagonal = case
    basis = kernel_basis(matrix).astype(object)
    assert not (matrix @ basis.T).any()
    assert invariant_factors(basis) == [1] * (matrix.shape[1] - np.count_nonzero(diagonal))


@pytest.mark.parametrize(
    "diagonal, shape",
    [
        ([1] * 49 + [10**30 + 57], (50, 50)),
        ([2 ** (i // 10) * 3 ** (i // 25) for i in range(52)], (52, 52)),
        ([1] * 46 + [6, 6 * 1009, math.factorial(30) * 1009, math.factorial(40) * 1009**2], (50, 50)),
        ([1] * 40 + [6] * 9 + [12 * (10**20 + 39)] + [0] * 2, (52, 56)),
        ([1] * 45 + [4] * 5, (55, 50)),
    ],
)
def test_large_planted_diagonals(diagonal, shape):
    check(scrambled(diagonal, shape, 200, seed=1), diagonal)


@pytest.mark.parametrize("shape, moves", [((60, 60), 400), ((63, 62), 400), ((60, 60), 0)])
def test_a_few_long_factors(shape, moves):
    """Well mixed, they are read from a Schur complement. Unmixed, no leading block is invertible for that."""
    long = 10**20 + 39
    diagonal = [2] * 57 + [2 * long, 6 * long, 6 * long**2] + [0] * (min(shape) - 60)
    check(scrambled(diagonal, shape, moves, seed=2), diagonal)


def test_transforms_stay_short_where_plain_elimination_reaches_185_digits():
    rows = [
        [0, 1, 4, -4, 3, -1, -4, -2, -3, 1, 3, -1],
        [2, 4, -3, -1, -4, -1, 2, 0, -2, 2, -2, -3],
        [-2, 3, -2, -2, -4, -4, -1, -1, -2, -2, 0, 1],
        [-1, 4, -1, -2, -1, 2, 0, -4, 1, 2, -2, -2],
        [0, -3, 1, 0, -4, 1, -3, 0, 1, 0, 3, 1],
        [-2, 3, 3, -2, -4, 0, -4, 1, 2, -4, 4, 2],
        [1, 2, -4, 3, -4, -2, -1, -3, -1, 3, 1, 4],
        [1, 4, 0, 3, -3, 1, 0, -4, 2, -3, -1, 1],
        [4, 1, -2, 1, 0, 4, -3, 0, 1, 0, -2, -3],
        [-2, 0, 3, -2, -4, -3, 4, 2, -4, -1, 1, 0],
        [3, 2, -2, -4, -4, 3, 1, -1, -2, -2, 2, -3],
        [-2, 2, 1, -2, -4, 2, 0, -2, 3, -2, 4, 3],
    ]
    form = check(6 * np.array(rows), [6] * 11 + [852386808])
    assert max(height(form.left), height(form.right)) < 10**18


@pytest.mark.parametrize(
    "matrix, diagonal",
    [
        ([[0, 6], [9, 0]], [3, 18]),
        ([[0, 0, 4], [0, 14, 0]], [2, 28]),
        ([[0, 0], [0, 0], [0, -3]], [3, 0]),
        (np.zeros((0, 3), dtype=int), []),
        (np.zeros((2, 0), dtype=int), []),
        (np.zeros((2, 3), dtype=int), [0, 0]),
        (np.array([[-(2**63)]]), [2**63]),
        ([[FIRST_PRIME, 0], [0, 0]], [FIRST_PRIME, 0]),
        ([[1, 1], [1, 1 + FIRST_PRIME]], [1, FIRST_PRIME]),
        ([[3, 1], [1, 2]], [1, 5]),  # Stanley (2019), Example 2.2.1
    ],
)
def test_edge_shapes_and_values(matrix, diagonal):
    assert check(matrix, diagonal).verify()


def test_tridiagonal_quotients_are_cyclic():
    """Stanley (2019), Example 2.2.7. At 60 the peeled vectors outgrow int64."""
    orders = [1, 3]
    while len(orders) <= 60:
        orders.append(3 * orders[-1] - orders[-2])
    assert orders[2:8] == [8, 21, 55, 144, 377, 987]
    for n in [*range(1, 8), 20, 60]:
        matrix = 3 * np.eye(n, dtype=int) - np.eye(n, k=1, dtype=int) - np.eye(n, k=-1, dtype=int)
        check(matrix, [1] * (n - 1) + [orders[n]])


def test_sandpile_group_of_a_complete_bipartite_graph():
    form = check(laplacian(nx.complete_bipartite_graph(11, 13)), [1] * 11 + [11] * 2 + [143] * 10)
    assert math.prod(form.diagonal) == 432659002790862279847129


def test_sandpile_group_of_a_complete_graph():
    check(laplacian(nx.complete_graph(50)), [1] + [50] * 48)


@pytest.mark.parametrize(
    "graph", [nx.grid_2d_graph(7, 8), nx.grid_2d_graph(6, 6, periodic=True), nx.hypercube_graph(5)]
)
def test_sparse_laplacians_count_spanning_trees(graph):
    matrix = laplacian(graph)
    diagonal = invariant_factors(matrix.toarray())
    assert math.prod(diagonal) == to_fmpz_mat(matrix.toarray()).det()
    check(matrix, diagonal)
    check(nx.laplacian_matrix(graph), [*diagonal, 0])


def test_homology_of_the_matching_complex_on_seven_points_has_three_torsion():
    pairs = list(itertools.combinations(range(7), 2))
    edges, triangles = (
        [face for face in itertools.combinations(pairs, k) if len(set().union(*face)) == 2 * k] for k in (2, 3)
    )
    boundary = np.zeros((len(edges), len(triangles)), dtype=int)
    for (j, face), i in itertools.product(enumerate(triangles), range(3)):
        boundary[edges.index(face[:i] + face[i + 1 :]), j] = (-1) ** i
    check(boundary, [1] * 84 + [3] + [0] * 20)
    check(boundary.T, [1] * 84 + [3] + [0] * 20)


def test_entries_past_pythons_printing_limit():
    big = 10**5000
    assert "e+5000" in repr(check([[big, big], [big, 3 * big], [0, 0]], [big, 2 * big]))


def test_repeated_sparse_entries_add_up_without_wrapping():
    values = np.array([100, 100, 5, -5], dtype=np.int8)
    assert invariant_factors(scipy.sparse.coo_array((values, ([0, 0, 1, 1], [0, 0, 1, 1])))) == [200, 0]


@pytest.mark.parametrize(
    "matrix, wrong",
    [
        ([[2, 0], [0, 3]], {"diagonal": [2, 3]}),
        ([[1, 0], [0, -1]], {"diagonal": [1, -1]}),
        ([[1, 0], [0, 2]], {"diagonal": [1, 4]}),
        ([[1, 0], [0, 2]], {"diagonal": [1]}),
        ([[1, 0], [0, 1]], {"diagonal": [1, 2], "left": np.diag([1, 2])}),
        ([[1, 0], [0, 0]], {"diagonal": [1, 0], "left": np.diag([1, 2])}),
        ([[1, 0], [0, 0]], {"diagonal": [1, 0], "right": np.diag([1, 0])}),
    ],
)
def test_verify_rejects_each_kind_of_wrong_form(matrix, wrong):
    identity = np.eye(2, dtype=object)
    assert not dataclasses.replace(smith_form(matrix), **({"left": identity, "right": identity} | wrong)).verify()


@pytest.mark.parametrize(
    "function, matrix, message",
    [
        (smith_form, [[1, 0.5]], r"A\[0\]\[1\] is not an integer"),
        (invariant_factors, scipy.sparse.csr_array([[1, 0.5]]), r"A\[0\]\[1\] is not an integer"),
        (invariant_factors, scipy.sparse.coo_array([1, 2]), "two dimensions"),
        (invariant_factors, [[1, 2], [3]], "row 1"),
        (cokernel, [[1, 2]], "square, not 1 by 2"),
        (cokernel, [[1, 2], [2, 4]], r"singular \(rank 1 of 2\)"),
    ],
)
def test_bad_input_is_named(function, matrix, message):
    with pytest.raises(InputError, match=message):
        function(matrix)


def test_a_sparse_matrix_without_units_stays_sparse():
    size = 10**4
    assert invariant_factors(2 * scipy.sparse.eye_array(size, dtype=int)) == [2] * size
    band = scipy.sparse.diags_array([2, 5, 3], offsets=[-1, 0, 1], shape=(1000, 1000), dtype=int)
    assert invariant_factors(band, limit=10**4) == [1] * 999 + [(3**1001 - 2**1001) // (3 - 2)]


@pytest.mark.parametrize("seed", range(60))
def test_bands_and_blocks_agree_with_the_dense_method(seed):
    rng = np.random.default_rng(seed)
    values = [[2, 4, 6, -12, 3], [2, 4, -8], [6, 10, 15, 2**70], range(2, 30)][seed % 4]
    matrix = rng.choice(np.array(values, dtype=object), size=rng.integers(16, 26, 2))
    matrix = np.triu(np.tril(matrix, seed % 3), -(seed % 2)) * (rng.random(matrix.shape) < 0.9)
    matrix[-1] = 2 * matrix[0] if seed % 5 == 0 else matrix[-1]
    assert invariant_factors(rng.permutation(matrix)) == smith_form(matrix).diagonal


def test_a_wide_matrix_whose_last_columns_matter():
    matrix = np.hstack([6 * np.ones((12, 40), dtype=int), 6 * np.eye(12, dtype=int), np.diag([2, 3] * 6)])
    form = smith_form(matrix)
    assert form.diagonal == [1] * 6 + [6] * 6
    assert form.verify()
    assert form._repr_latex_().count(r"\underbrace") == 2


def test_limits_refuse_before_allocating():
    with pytest.raises(LimitError, match="limit"):
        invariant_factors(scipy.sparse.coo_array((10**12, 2)))
    with pytest.raises(LimitError, match="dense part"):
        cokernel(2 * scipy.sparse.eye_array(10**4, dtype=int))
    with pytest.raises(LimitError, match="transform would have 100 entries"):
        smith_form([[1] * 10], limit=99)
    assert invariant_factors(scipy.sparse.eye_array(10**4, dtype=int)) == [1] * 10**4
