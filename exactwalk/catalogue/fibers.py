"""Contingency tables, the graphs of moves on fibers, and their walks."""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations, permutations, product
from typing import Any

import networkx as nx
import numpy as np

import exact
from exact import Fiber, Polytope, models, verify
from exactwalk.catalogue.claims import Found, claim
from exactwalk.catalogue.inequalities import true_of_slem

_TABLE = np.array([[12, 11, 6, 7], [10, 8, 10, 9], [6, 13, 5, 11], [3, 5, 2, 2]])
_MATRIX = [[1, 3, 1, 4, 5], [2, -1, 1, 0, 3]]
_MOVES = [(2, 1, 0, 0, -1), (0, 1, 1, -1, 0), (2, 3, 2, -2, -1)]


def _with_slacks(points: Iterable[Any], moves: Any) -> tuple[Fiber, np.ndarray]:
    """The lattice points in the hull of these non-negative ones as a fiber, and the moves, with slacks appended."""
    hull = Polytope.from_points(list(points))
    (A, b), (E, f) = hull.facets(), hull.affine_hull()
    rows, sides = np.array([*A, *E, *-np.array(E)]), [*b, *f, *-np.array(f)]
    return Fiber(np.hstack([rows, np.eye(len(rows), dtype=int)]), sides), np.hstack([moves, -(moves @ rows.T)])


def _longest_rays(fiber: Fiber, moves: Any) -> list[int]:
    return [max(map(len, nx.connected_components(fiber.graph([move])))) for move in moves]


def _apart(x: Any, y: Any) -> int:
    return sum(abs(a - b) for a, b in zip(x, y))


@claim("stanley-ex-3.1.1-count", "Example 3.1.1", "9.35e9")
def table_count() -> Found:
    """The number of 4×4 tables with margins (36, 37, 35, 12) and (31, 37, 23, 29)."""
    return Found(exact.tables(_TABLE.sum(axis=1), _TABLE.sum(axis=0)).count())


_EXPECTED = [
    ["9.3", "11.1", "6.9", "8.7"],
    ["9.56", "11.41", "7.09", "8.94"],
    ["9.04", "10.79", "6.71", "8.46"],
    ["3.1", "3.7", "2.3", "2.9"],
]


@claim("stanley-table-3.2-expected", "Table 3.2", _EXPECTED)
def expected_counts() -> Found:
    """The counts expected under independence, for the margins of Table 3.1."""
    return Found((np.outer(_TABLE.sum(axis=1), _TABLE.sum(axis=0)) * Fraction(1, int(_TABLE.sum()))).tolist())


@claim("stanley-table-3.1-volume-test", "Table 3.1", None)
def volume_test() -> Found:
    """The share of the tables with the observed margins whose χ² is at least that of the observed table."""
    result = exact.volume_test(_TABLE)
    return Found(result.pvalue, statistic=result.statistic)


@claim("stanley-ex-3.2.3", "Example 3.2.3", [True, False])
def grid_connection() -> Found:
    """Whether the unit moves connect a 4×3 grid, and whether (1, 1) alone does."""
    grids = [_with_slacks(product(range(4), range(3)), moves) for moves in ([(1, 0), (0, 1)], [(1, 1)])]
    components = [nx.number_connected_components(grid.graph(moves)) for grid, moves in grids]
    return Found([grid.is_connected(moves) for grid, moves in grids], components=components)


_POINTS = [(1, k, k, 3 - k, 1) for k in range(4)] + [(3, k + 1, k, 3 - k, 0) for k in range(4)]


@claim("stanley-ex-3.2.7-fiber", "Example 3.2.7", {"points": _POINTS, "connected": True})
def eight_points() -> Found:
    """The fiber of (18, 5) under the rows (1, 3, 1, 4, 5) and (2, -1, 1, 0, 3), and whether three moves connect it."""
    fiber = Fiber(_MATRIX, [18, 5])
    return Found(
        {"points": sorted(fiber), "connected": fiber.is_connected(_MOVES)},
        markov_moves=len(exact.markov_basis(_MATRIX)),
        graver_moves=len(exact.graver_basis(_MATRIX)),
        connects_the_fiber_of_7_7=Fiber(_MATRIX, [7, 7]).is_connected(_MOVES),
    )


@claim("stanley-ex-3.4.4-rays", "Example 3.4.4", "the rays along m₂ and m₃ have at most 2 points")
def ray_lengths() -> Found:
    """The longest rays along the three moves in the fiber of eight points.

    Correction: The short rays are along m₁ and m₃. Those along m₂ have 4 points.
    """
    longest = _longest_rays(Fiber(_MATRIX, [18, 5]), _MOVES)
    return Found(max(longest[1:]) <= 2, longest=longest)


@claim("stanley-ex-3.2.13-graver", "Example 3.2.13", "the Graver moves are the cycles with alternating signs")
def table_graver_bases() -> Found:
    """The Graver moves for row and column sums, against the cycles of a complete bipartite graph. A case is a shape."""
    bases = {shape: exact.graver_basis(exact.configuration(shape)) for shape in ((2, 3), (3, 3), (3, 4), (4, 4))}

    def are_cycles(shape: tuple[int, int]) -> bool:
        m, n = shape
        cycles = (nx.utils.pairwise(c, cyclic=True) for c in nx.simple_cycles(nx.complete_bipartite_graph(m, n)))
        cells = [sorted(min(edge) * n + max(edge) - m for edge in cycle) for cycle in cycles]
        supports = [np.flatnonzero(move).tolist() for move in bases[shape]]
        return abs(bases[shape]).max() == 1 and sorted(supports) == sorted(cells)

    return Found(verify(are_cycles, bases), sizes=list(map(len, bases.values())))


@claim("stanley-prop-3.3.9", "Proposition 3.3.9", "some Graver move takes x closer to y in the 1-norm")
def graver_reduces() -> Found:
    """Each pair x, y of the fiber of eight points."""
    graph = Fiber(_MATRIX, [18, 5]).graph(exact.graver_basis(_MATRIX))
    return Found(verify(lambda p: any(_apart(z, p[1]) < _apart(*p) for z in graph[p[0]]), permutations(graph, 2)))


@claim("stanley-ex-3.3.7", "Example 3.3.7", [2 * i for i in range(1, 8)])
def long_detour() -> Found:
    """The diameter 2i of [2]×[i]×{0} with (2, i, 1), under (0, 1, 0), (0, 0, 1) and (1, 0, 1), at i = 1 to 7."""
    moves = [(0, 1, 0), (0, 0, 1), (1, 0, 1)]
    sets = [_with_slacks([*product((1, 2), (1, i), [0]), (2, i, 1)], moves) for i in range(1, 8)]
    return Found([fiber.diameter(lifted) for fiber, lifted in sets])


@claim("stanley-ex-3.3.8", "Example 3.3.8", "the graph distance is at most twice the distance in the 1-norm")
def norm_like_moves() -> Found:
    """The points x, y ≥ 0 with x + y ≤ 2i, under the moves (1, -1) and (0, 1). A case is i."""

    def stretch(i: int) -> Fraction:
        steps = dict(nx.shortest_path_length(Fiber([[1, 1, 1]], [2 * i]).graph([(1, -1, 0), (0, 1, -1)])))
        return max(Fraction(steps[x][y], _apart(x[:2], y[:2])) for x, y in combinations(steps, 2))

    ratios = {i: stretch(i) for i in range(1, 6)}
    return Found(verify(lambda i: ratios[i] <= 2, ratios), largest_ratios=list(ratios.values()))


@claim("stanley-prop-3.3.11-degenerate", "Proposition 3.3.11", "the diameter at ib is at least C·i, for some C > 0")
def linear_diameter() -> Found:
    """The fibers of 2x + 3y = ib under the move (3, -2). A case is (b, i), and it fails if the diameter is 0.

    Correction: The fiber of b must have at least two points. For b = 2 the diameters at i = 1 and 2 are 0.
    """
    fibers = {(b, i): Fiber([[2, 3]], [i * b]) for b in range(2, 11) for i in range(1, 10)}
    diameters = {case: fiber.diameter([(3, -2)]) for case, fiber in fibers.items()}
    return Found(
        verify(lambda case: diameters[case] > 0, fibers),
        corrected=verify(lambda case: diameters[case] >= case[1], [c for c in fibers if fibers[c[0], 1].count() > 1]),
        diameters_at_2=[diameters[2, i] for i in range(1, 10)],
    )


def _walks_on_two_rows(n: int) -> tuple[exact.Chain, exact.Chain]:
    fiber = exact.tables([n - 1, 1], [1] * n)
    moves = [np.subtract(x, y) for x, y in combinations(fiber, 2)]
    return fiber.simple_walk(moves), fiber.heat_bath_walk(moves)


@claim("stanley-ex-3.4.6-slem", "Example 3.4.6", {"λ*": [0, "1/2", "2/3", "3/4", "4/5"], "walks agree": True})
def two_row_walks() -> Found:
    """The 2×n tables with margins (n - 1, 1) and all 1, every difference a move: λ* = 1 - 1/(n - 1), at n = 2 to 6."""
    pairs = list(map(_walks_on_two_rows, range(2, 7)))
    agree = all(simple.matrix() == heat_bath.matrix() for simple, heat_bath in pairs)
    return Found({"λ*": [simple.slem() for simple, _ in pairs], "walks agree": agree})


@claim("stanley-ex-3.4.6-polynomial", "Example 3.4.6", "no polynomial in the number of tables bounds 1/(1 - λ*)")
def two_row_relaxation() -> Found:
    """The walks on 2×n tables have n states. We try the polynomial n itself, at n = 2 to 6.

    Correction: The polynomial is in the logarithm of the number of tables, as in Definition 1.2.17. The relaxation
    time is n - 1, so the walks are still not rapidly mixing.
    """
    times = {n: _walks_on_two_rows(n)[0].relaxation_time() for n in range(2, 7)}
    return Found(any(time > n for n, time in times.items()), relaxation_times=list(times.values()))


def _cross_sum(n: int, top: int) -> int:
    return sum(math.comb(top, k) * math.comb(n, k) * 2**k for k in range(n + 1))


_CROSSES = [(1, 1), (2, 1), (2, 2), (3, 2), (4, 3)]


@claim("stanley-ex-3.4.11-count", "Example 3.4.11", [_cross_sum(n, r + 1) for n, r in _CROSSES])
def cross_polytope_count() -> Found:
    """Σ C(r + 1, k) C(n, k) 2^k points of Zⁿ have 1-norm at most r, at (n, r) = (1, 1), (2, 1), (2, 2), (3, 2), (4, 3).

    Correction: The count is Σ C(r, k) C(n, k) 2^k. The printed sum is the count for the radius r + 1.
    """
    counts = {(n, r): models.cross_polytope(n, r).count() for n, r in product(range(1, 5), repeat=2)}
    return Found([counts[c] for c in _CROSSES], corrected=verify(lambda c: counts[c] == _cross_sum(*c), counts))


@claim("stanley-prop-3.4.10", "Proposition 3.4.10", "λ* ≤ 1 - |F| min f / (A·A!·3^(A - 1)·2^|M|·r₁⋯r_A)")
def heat_bath_bound() -> Found:
    """The heat bath on a cross-polytope's points, by unit moves with augmentation length A. A case is (n, radius)."""

    def walk_and_bound(n: int, radius: int) -> tuple[exact.Chain, Fraction]:
        fiber, moves = _with_slacks(
            np.array(models.cross_polytope(n, radius).vertices()) + radius, np.eye(n, dtype=int)
        )
        length, rays = int(fiber.augmentation_length(moves)), sorted(_longest_rays(fiber, moves), reverse=True)
        paths = length * math.factorial(length) * 3 ** (length - 1) * 2**n * math.prod(rays[:length])
        return fiber.heat_bath_walk(moves), 1 - Fraction(fiber.count(), n * paths)

    cases = {case: walk_and_bound(*case) for case in ((2, 1), (2, 2), (2, 4), (2, 6), (3, 1), (3, 2), (3, 3))}
    return Found(
        verify(lambda case: true_of_slem(cases[case][0], lambda slem: slem <= cases[case][1]), cases),
        slems=[float(walk.slem_bounds(8)[0]) for walk, _ in cases.values()],
        bounds=[bound for _, bound in cases.values()],
    )
