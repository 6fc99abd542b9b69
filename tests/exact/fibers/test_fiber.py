import itertools
import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact.fibers.graphs import MoveGraph, _greatest_distance
from exact.linalg.dense import to_fmpq_mat

MOVES_3_2_7 = [(2, 1, 0, 0, -1), (0, 1, 1, -1, 0), (2, 3, 2, -2, -1)]


@pytest.fixture
def example():
    return exact.Fiber([[1, 3, 1, 4, 5], [2, -1, 1, 0, 3]], [18, 5])


@st.composite
def fibers_with_moves(draw):
    """The points of a weighted simplex, by search, with some of their differences as moves."""
    row = draw(st.lists(st.integers(1, 3), min_size=3, max_size=4))
    total = draw(st.integers(3, 6))
    points = [x for x in itertools.product(range(total + 1), repeat=len(row)) if np.dot(row, x) == total]
    differences = sorted(
        {tuple(np.subtract(x, y).tolist()) for x, y in itertools.combinations(points, 2)}, key=lambda m: np.abs(m).sum()
    )
    moves = draw(st.lists(st.sampled_from(differences[:7]), min_size=1, max_size=5, unique=True)) if differences else []
    return exact.Fiber([row], [total]), points, moves


def ray(points, x, move):
    return [y for k in range(-6, 7) if (y := tuple(a + k * b for a, b in zip(x, move))) in points]


def augmentation_by_search(points, moves):
    worst = 0
    for x in points:
        level, reached, depth = {(x, frozenset())}, {x}, 0
        while len(reached) < len(points):
            level = {(z, used | {m}) for y, used in level for m in set(moves) - used for z in ray(points, y, m)}
            if not level:
                return math.inf
            reached, depth = reached | {y for y, _ in level}, depth + 1
        worst = max(worst, depth)
    return worst


@given(fibers_with_moves())
def test_graphs_and_distances_follow_their_definitions(both_ways, case):
    fiber, points, moves = case
    for compressed in (False, True) if points else ():
        expected = nx.empty_graph(points)
        for x, move in itertools.product(points, moves):
            line = ray(points, x, move)
            expected.add_edges_from(itertools.combinations(line, 2) if compressed else itertools.pairwise(line))
        graph = fiber.graph(moves, compressed)
        assert set(graph) == set(points)
        assert set(map(frozenset, graph.edges)) == set(map(frozenset, expected.edges))
        assert fiber.is_connected(moves) == nx.is_connected(expected)
        assert fiber.diameter(moves, compressed) == (nx.diameter(expected) if nx.is_connected(expected) else math.inf)
    if points:
        assert fiber.augmentation_length(moves) == augmentation_by_search(points, moves)


@given(fibers_with_moves())
def test_walks_follow_their_definitions(case):
    fiber, points, moves = case
    if not moves:
        return

    def weight(x):
        return Fraction(1 + x[0], 2 + x[1])

    law = range(1, len(moves) + 1)
    simple, bath = fiber.simple_walk(moves), fiber.heat_bath_walk(moves, weight, law)
    for x, y in itertools.permutations(points, 2):
        joined = tuple(np.subtract(x, y)) in moves or tuple(np.subtract(y, x)) in moves
        assert simple.probability(x, y) == Fraction(joined, 2 * len(moves))
        rays = [ray(points, x, move) for move in moves]
        chance = sum(f * weight(y) / sum(map(weight, line)) for f, line in zip(law, rays) if y in line)
        assert bath.probability(x, y) == Fraction(chance, sum(law))


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("margins", [([1] * 5, [1] * 5), ([4, 5, 6], [3, 5, 7])])
def test_diameters_where_few_points_are_settled_by_bounds(margins, compressed):
    fiber = exact.tables(*margins)
    graph = MoveGraph(fiber.array(), exact.markov_basis(fiber.matrix))
    expected = nx.diameter(fiber.graph(compressed=compressed))
    assert fiber.diameter(compressed=compressed) == expected
    assert _greatest_distance(graph.neighbours, np.arange(fiber.count()), compressed) == expected


def test_example_3_2_7_of_stanley(example):
    assert set(example) == {(3, 4 - k, 3 - k, k, 0) for k in range(4)} | {(1, 3 - k, 3 - k, k, 1) for k in range(4)}
    assert example.is_connected(MOVES_3_2_7)
    assert not example.is_connected(MOVES_3_2_7[:1])
    assert example.graph(MOVES_3_2_7).number_of_edges() == 12
    assert example.graph(MOVES_3_2_7, compressed=True).number_of_edges() == 18
    assert example.augmentation_length(MOVES_3_2_7) == 2


@pytest.mark.parametrize(("shape", "size"), [((2, 3), 3), ((3, 3), 15), ((3, 4), 42)])
def test_example_3_2_13_of_stanley_the_graver_basis_is_the_loops(shape, size):
    loops = set()
    for k in range(2, min(shape) + 1):
        for rows, columns in itertools.product(*(itertools.permutations(range(n), k) for n in shape)):
            loop = np.zeros(shape, dtype=int)
            loop[rows, columns], loop[rows, columns[1:] + columns[:1]] = 1, -1
            loops.add(tuple(loop.flat))
    basis = exact.graver_basis(exact.configuration(shape))
    assert len(basis) == size
    assert set(map(tuple, np.vstack([basis, -basis]))) == loops


@pytest.mark.parametrize("n", [2, 3, 6])
def test_example_3_4_6_of_stanley(n):
    fiber = exact.tables([n - 1, 1], [1] * n)
    moves = [np.subtract(x, y) for x, y in itertools.permutations(fiber, 2)]
    for walk in (fiber.simple_walk(moves), fiber.heat_bath_walk(moves)):
        matrix = to_fmpq_mat([[walk.probability(x, y) for y in walk.states] for x in walk.states])
        assert sorted(matrix.charpoly().roots()) == [(1 - fmpq(1, n - 1), n - 1), (1, 1)]


def test_a_move_may_not_be_used_twice_in_an_augmenting_path():
    fiber, moves = exact.Fiber([[1, 0, 1, 0], [0, 1, 0, 1]], [1, 1]), [(0, 1, 0, -1), (1, 1, -1, -1)]
    assert fiber.augmentation_length(moves) == augmentation_by_search(list(fiber), moves) == math.inf
    assert fiber.diameter(moves, compressed=True) == 3


def test_the_laws_on_small_tables():
    fiber = exact.tables([3, 2], [2, 2, 1])
    listed = [(0, 2, 1, 2, 0, 0), (1, 1, 1, 1, 1, 0), (1, 2, 0, 1, 0, 1), (2, 0, 1, 0, 2, 0), (2, 1, 0, 0, 1, 1)]
    hypergeometric = {x: Fraction(k, 10) for x, k in zip(listed, [1, 4, 2, 1, 2])}
    assert sorted(fiber) == listed
    assert fiber.weighted("hypergeometric").law() == hypergeometric
    for target in ("hypergeometric", fiber.weighted("hypergeometric"), hypergeometric):
        assert fiber.heat_bath_walk(target=target).stationary() == hypergeometric
    assert fiber.simple_walk().stationary() == dict.fromkeys(listed, Fraction(1, 5))
    assert fiber.mean()[2] == Fraction(3, 5)
    assert fiber.covariance()[2][5] == Fraction(-6, 25)


def test_points_of_no_weight_are_left_out():
    walk = exact.Fiber([[1, 1]], [4]).heat_bath_walk(target=lambda x: x[0] % 2)
    assert walk.stationary() == {(1, 3): Fraction(1, 2), (3, 1): Fraction(1, 2)}


def test_a_trivial_kernel():
    fiber = exact.Fiber([[1, 2, 0], [0, 1, 3], [4, 0, 1]], [5, 11, 7])
    assert list(fiber) == [(1, 2, 3)]
    assert fiber.diameter() == fiber.augmentation_length([]) == 0
    assert fiber.simple_walk().stationary() == fiber.heat_bath_walk().stationary() == {(1, 2, 3): 1}


@pytest.mark.parametrize("scale", [1, 10**20])
def test_wide_moves(scale):
    move = [5601550021 * scale, 8002340063 * scale, 9000370003 * scale, -1]
    fiber = exact.Fiber([[100003, -70001, 0, 0], [0, 90001, -80021, 0], [1, 0, 0, move[0]]], [0, 0, 2 * move[0]])
    assert fiber.diameter([move]) == 2


@pytest.mark.parametrize(
    ("rows", "columns", "count"),
    [
        ([1] * 25, [1] * 25, math.factorial(25)),
        ([2] * 5, [2] * 5, 6210),
        ([10**9] * 3, [10**9] * 3, math.comb(10**9 + 2, 4) + math.comb(10**9 + 3, 4) + math.comb(10**9 + 4, 4)),
        ([10**9, 10**9], [10**9, 0, 10**9], 10**9 + 1),
        ([0, 0], [0], 1),
    ],
)
def test_counting_tables(rows, columns, count):
    assert exact.tables(rows, columns).count() == count


def test_large_tables_need_no_polytope():
    fiber = exact.tables([1] * 200, [100, 100] + [0] * 98)
    assert fiber.count() == math.comb(200, 100)
    assert "polytope" not in vars(fiber)


def test_clear_errors(example):
    for call, cause in [
        (lambda: exact.tables([1, 2], [2, 2]), "row sums total 3, but the column sums 4"),
        (lambda: exact.tables([-1, 2], [1]), r"row_sums\[0\] is a negative count"),
        (lambda: exact.tables([1], [0.5, 0.5]), r"column_sums\[0\] is not an integer"),
        (lambda: exact.Fiber([[1, 1]], [1, 2]), "A has 1 rows, but b has 2"),
        (lambda: example.graph([MOVES_3_2_7[0], (1, 0, 0, 0, 0)]), r"moves\[1\] is outside the kernel"),
        (lambda: example.simple_walk([(0,) * 5]), r"moves\[0\] is zero"),
        (lambda: example.diameter([(1, -1)]), "2 entries each"),
        (lambda: example.heat_bath_walk(MOVES_3_2_7, move_law=[1]), "1 weights, but there are 3 moves"),
        (lambda: example.heat_bath_walk(MOVES_3_2_7, move_law=[1, -1, 1]), "non-negative"),
        (lambda: example.heat_bath_walk(MOVES_3_2_7, {(0,): 1}), "not in the fiber"),
        (lambda: exact.Fiber([[2, 4]], [3]).simple_walk(), "the fiber is empty"),
    ]:
        with pytest.raises(exact.InputError, match=cause):
            call()


def test_an_infinite_fiber():
    for question in ("count", "graph", "simple_walk"):
        with pytest.raises(exact.UnboundedError):
            getattr(exact.Fiber([[1, -1]], [0]), question)()


def test_a_vast_graph_is_refused():
    with pytest.raises(exact.LimitError, match=r"1,000,000,001 points.*`limit`"):
        exact.Fiber([[1, 1]], [10**9]).simple_walk()
