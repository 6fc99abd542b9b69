"""Every method against brute force, and so against the others, on small polytopes."""

import gc
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq_mat
from hypothesis import assume, given
from hypothesis import strategies as st

from exact import Polytope
from exact.linalg.dense import to_fmpq_mat
from exact.numbers import fraction, integer_array
from exact.polytopes import conversion, decompositions, description, simplex
from exact.polytopes.decompositions import Cones, Pyramids, Simplices
from exact.polytopes.descent import descend
from exact.polytopes.description import extreme_rays
from exact.polytopes.listing import sorted_points
from exact.polytopes.moments import Series
from exact.polytopes.pivoting import Section, feasible_bases
from exact.polytopes.race import race

LIMIT = 10**6
SCALES = [1, 1, 1, 2**16, 2**31, 2**62, 2**63, 2**64, 10**45, 10**200]


def dot(a, x):
    return sum(p * q for p, q in zip(a, x))


def rank(points):
    """The dimension of the affine hull."""
    return to_fmpq_mat([[1, *x] for x in points]).rank() - 1 if points else -1


def brute_vertices(A, b):
    found = set()
    for rows in itertools.combinations(range(len(A)), len(A[0])):
        square = to_fmpq_mat([A[i] for i in rows])
        if square.det():
            x = tuple(map(fraction, square.solve(fmpq_mat([[b[i]] for i in rows])).entries()))
            if all(dot(a, x) <= side for a, side in zip(A, b)):
                found.add(x)
    return sorted(found)


def faces_of(points, A, b):
    faces = {tuple(x for x in points if dot(a, x) == side) for a, side in zip(A, b)}
    return [face for face in faces if rank(face) == rank(points) - 1]


def brute_simplices(points, A, b):
    if len(points) == 1:
        return [points]
    bases = [face for face in faces_of(points, A, b) if points[-1] not in face]
    return [(points[-1], *rest) for face in bases for rest in brute_simplices(face, A, b)]


def brute_integrals(vertices, A, b):
    """Of 1, each x_i and each x_i x_j, by the textbook formulas for a simplex."""
    d = len(A[0])
    totals = {}
    for corners in brute_simplices(vertices, A, b):
        volume = abs(fraction(to_fmpq_mat([[1, *x] for x in corners]).det())) / math.factorial(d)
        sums = [sum(column) for column in zip(*corners)]
        means = {(): 1} | {(i,): sums[i] / (d + 1) for i in range(d)}
        for i, j in itertools.combinations_with_replacement(range(d), 2):
            means[i, j] = (sums[i] * sums[j] + sum(x[i] * x[j] for x in corners)) / ((d + 1) * (d + 2))
        for key, mean in means.items():
            powers = tuple(map(key.count, range(d)))
            totals[powers] = totals.get(powers, 0) + volume * mean
    return totals


@st.composite
def systems(draw):
    """A box cut by a few rows: degenerate, as the entries are tiny, and then perhaps sheared or nudged at a scale."""
    d, scale = draw(st.integers(1, 4)), draw(st.sampled_from(SCALES))
    rng = draw(st.randoms(use_true_random=False))
    rows = [[sign * (i == j) for j in range(d)] + [rng.randint(1, 2)] for i in range(d) for sign in (1, -1)]
    rows += [
        [rng.randint(-1, 1) for _ in range(d)] + [rng.choice([-1, 0, 1, 1, 2, 2])] for _ in range(rng.randint(0, 4))
    ]
    match rng.choice(["shear", "nudge", "shift"]):
        case "shear":
            factors = [rng.randint(1, scale) for _ in range(2 * d)]
            rows = [[*(a[j] * factors[j] + a[0] * factors[d + j] for j in range(d)), a[d]] for a in rows]
        case "nudge":
            rows[2 * d :] = [[x * scale + rng.randint(-1, 1) for x in row] for row in rows[2 * d :]]
        case "shift":
            rows = [[*a[:d], a[d] + a[0] * scale] for a in rows]
    rng.shuffle(rows)
    return [row[:d] for row in rows], [row[d] for row in rows]


@given(systems())
def test_public_answers_match_brute_force(both_ways, system):
    A, b = system
    P, vertices = Polytope(A, b), brute_vertices(A, b)
    assert P.vertices() == vertices
    assert P.dimension == rank(vertices)
    assume(vertices)
    hull = Polytope.from_points([*vertices, P.interior_point(), P.mean(), vertices[0]])
    assert hull.vertices() == vertices
    assert hull.facets() == P.facets() and hull.affine_hull() == P.affine_hull()
    assert len(P.facet_rows()) == (len(faces_of(vertices, A, b)) if P.dimension else 0)
    assert hull.volume("lattice") == P.volume("lattice") == sum(P.triangulation().volumes) > 0
    assert hull.covariance() == P.covariance()
    objective = [(-2) ** j for j in range(len(A[0]))]
    for Q in (P, Polytope.from_points(vertices)):
        value, best = Q.maximize(objective)
        assert value == max(dot(objective, x) for x in vertices) and best in vertices
        assert best in Q and Q.interior_point() in Q
        assert (best[0] + Fraction(1, 10**300), *best[1:]) not in Q
    tight = [all(dot(a, x) == side for x in vertices) for a, side in zip(A, b)]
    assert [dot(a, P.interior_point()) == side for a, side in zip(A, b)] == tight


@given(systems())
def test_each_method_matches_brute_force(both_ways, system):
    A, b = system
    P, vertices, d = Polytope(A, b), brute_vertices(A, b), len(A[0])
    assume(P.dimension == d)
    section = Section.of_system(P.chart.A, P.chart.b, P.chart.interior)
    whole = np.eye(d + 1, dtype=np.int64)
    rays = race("", extreme_rays(section.rows, LIMIT))
    assert sorted_points(rays) == vertices
    assert sorted_points(np.concatenate([run.values for run in section.bases(whole, distinct=True)])) == vertices
    by_programs = race("", conversion._by_programs(section))
    assert by_programs == race("", conversion._by_incidence(section, LIMIT))
    assert len(by_programs) == len(faces_of(vertices, A, b))

    expected = brute_integrals(vertices, A, b)
    series = Series(expected)
    pyramids = Pyramids(race("", descend(section.rows, rays, LIMIT)))
    cones = race("", Cones.of_section(section, whole[:, 1:], LIMIT))
    for pieces in (
        cones,
        pyramids,
        pyramids.simplices(LIMIT),
        race("", Simplices.of_points(Section.polar_to(rays), LIMIT)),
        race("", Simplices.of_polar(Section.polar_to(rays), LIMIT)),
    ):
        for powers, total in zip(series.monomials, pieces.sums(series, whole[:, 1:]), strict=True):
            assert total * math.prod(map(math.factorial, powers)) == expected[powers] * math.factorial(d + sum(powers))
        assert pieces.sums(Series([(0,) * d]), whole[:, 1:]) == [expected[(0,) * d] * math.factorial(d)]


@given(systems())
def test_runs_of_rows_give_the_same_vertices(both_ways, system):
    A, b = system
    vertices = brute_vertices(A, b)
    assume(vertices)
    rows = integer_array([[side, *(-x for x in a)] for a, side in zip(A, b)] * 4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(description, "_MANY_ROWS", 0)
        assert sorted_points(race("", extreme_rays(rows, LIMIT))) == vertices


@pytest.mark.parametrize("stretch", [1, 3**10, 3**50])
def test_a_cross_polytope_by_its_many_facets(stretch):
    d = 8
    A = [[signs[0] * stretch, *signs[1:]] for signs in itertools.product((-1, 1), repeat=d)]
    P = Polytope([*A, [0, 1, 1, 1, 1, 1, 1, 1]], [1] * (2**d + 1))
    assert len(P.vertices()) == 2 * d
    assert P.volume() == sum(P.triangulation().volumes) == Fraction(2**d, stretch * math.factorial(d))


def test_a_common_factor_of_the_minors_changes_no_vertex():
    curve = np.vander(np.arange(12), 6, increasing=True)[:, 1:]
    A, b = 12 * curve - curve.sum(axis=0), np.full(12, 12)
    section, whole = Section.of_system(A, b, [0] * 5), np.eye(6, dtype=np.int64)
    coarse, functions = section.coarsened(whole)
    runs = list(coarse.bases(functions.T))
    assert sorted_points(np.concatenate([run.values for run in runs])) == brute_vertices(A.tolist(), b.tolist())
    assert math.gcd(*(x for run in runs for x in run.determinants.tolist())) < 100


@pytest.mark.parametrize("columns", [range(10), [0, 5, 1, 2, 3, 4, 6, 7, 9, 8]])
def test_the_vertices_of_a_product_are_sorted(columns):
    triangle = [(0, 0), (0, Fraction(1, 2)), (1, 0)]
    A = np.kron(np.eye(5, dtype=int), [[-1, 0], [0, -1], [1, 2], [1, 1]])[:, columns]
    joined = (sum(corners, ()) for corners in itertools.product(triangle, repeat=5))
    assert Polytope(A, [0, 0, 1, 5] * 5).vertices() == sorted(tuple(x[j] for j in columns) for x in joined)


@given(systems())
def test_the_exact_simplex_method_needs_no_good_guess(system):
    A, b = system
    vertices = brute_vertices(A, b)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simplex, "_guess_basis", lambda table: list(range(table.shape[1] - 1)))
        P = Polytope(A, b)
        assert P.dimension == rank(vertices)
        assert not vertices or P.minimize([1] * len(A[0])).value == min(map(sum, vertices))


@given(systems())
def test_feasible_bases_are_the_vertices_of_a_loosened_system(both_ways, system):
    A, b = system
    bases = feasible_bases(integer_array(A), integer_array(b))
    points = [brute_vertices([A[i] for i in rows], [b[i] for i in rows])[0] for rows in bases]
    assert sorted(set(points)) == brute_vertices(A, b)
    # The cones tile the space of directions, so a generic one is in exactly one of them.
    generic = fmpq_mat([[10 ** (1000 * j)] for j in range(len(A[0]))])
    holders = [min(to_fmpq_mat([A[i] for i in rows]).transpose().solve(generic).entries()) > 0 for rows in bases]
    assert sum(holders) == bool(points)


def test_cones_that_are_too_many_to_store_are_searched_again(monkeypatch):
    monkeypatch.setattr(decompositions, "_KEPT_NUMBERS", 10)
    d = 9
    P = Polytope([*np.eye(d), *-np.eye(d), [2] * d], [1] * d + [0] * d + [d])
    assert P.volume() == Fraction(1, 2)


def test_a_plane_parallel_to_an_edge_is_replaced(monkeypatch):
    draws = iter([5, 5])
    monkeypatch.setattr("random.Random.randrange", lambda _, low, high: next(draws, None) or low + next(spread))
    spread = itertools.count()
    assert Polytope([[-1, 0], [0, -1], [1, 1]], [0, 0, 3]).volume() == Fraction(9, 2)


def test_a_prime_that_divides_a_denominator_is_skipped():
    p = 2**62 - 57
    assert Polytope([[-1, 0], [0, -1], [p, 1]], [0, 0, 1]).mean() == (Fraction(1, 3 * p), Fraction(1, 3))


def test_long_listings_are_sorted_exactly():
    big = 2**60
    rows = np.array([[big + i % 7, big - i % 11, i] for i in range(8000)])
    assert sorted_points(rows) == sorted((Fraction(x, t), Fraction(y, t)) for t, x, y in rows.tolist())


@pytest.mark.parametrize(("width", "size"), [(1, 9), (7, 1), (5, 50), (5, 999)])
def test_long_listings_of_repeated_coordinates(width, size):
    rows = np.random.default_rng(0).integers(-size, size + 1, (9000, width + 1))
    rows[:, 0] = rows[:, 0] % 2 + 1
    assert sorted_points(rows) == sorted(tuple(Fraction(x, t) for x in tops) for t, *tops in rows.tolist())


def test_long_listings_of_unlike_fractions_are_in_lowest_terms():
    rng = np.random.default_rng(0)
    rows = rng.integers(-(2**55), 2**55, (6000, 4)) * rng.integers(1, 99, (6000, 4))
    rows[:, 0], rows[::50, 1], rows[1::50, 2] = abs(rows[:, 0]), 0, rows[1::50, 0]
    for same in (rows, rows.astype(object) * 6**20):
        assert sorted_points(same) == sorted(tuple(Fraction(x, t) for x in tops) for t, *tops in rows.tolist())


@pytest.mark.parametrize("enabled", [False, True])
def test_a_listing_leaves_the_collector_as_it_was(enabled):
    frozen = gc.get_freeze_count()
    (gc.enable if enabled else gc.disable)()
    try:
        sorted_points(np.ones((10_000, 3), np.int64))
        assert gc.isenabled() == enabled
        assert gc.get_freeze_count() == frozen
    finally:
        gc.enable()


@pytest.mark.parametrize("threads", ["1", "2"])
def test_many_degenerate_rays_are_those_of_reverse_search(monkeypatch, threads):
    monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
    d = 14
    A = np.array([*np.eye(d), *-np.eye(d), [1] * d, *np.random.default_rng(0).integers(-1, 2, (40, d))], np.int64)
    section = Section.of_system(A, np.array([1] * d + [0] * d + [6] + [4] * 40), [Fraction(1, 99)] * d)
    found = np.concatenate([run.values for run in section.bases(np.eye(d + 1, dtype=np.int64), distinct=True)])
    assert sorted_points(race("", extreme_rays(section.rows, LIMIT))) == sorted_points(found)


@given(st.integers(1, 6), st.sampled_from([1, 2, 50, 10**4]), st.integers(0, 999))
def test_placing_agrees_with_reverse_search(both_ways, d, size, seed):
    points = np.random.default_rng(seed).integers(0, size + 1, (2 * d + 2, d))
    polar = Section.polar_to(np.unique(np.insert(points, 0, 1, axis=1), axis=0))
    assume(rank(polar.rows[:, 1:].tolist()) == d)
    placed = race("", Simplices.of_points(polar, LIMIT))
    assert sum(placed.tops.tolist()) == sum(race("", Simplices.of_polar(polar, LIMIT)).tops.tolist())
    assert [abs(to_fmpq_mat(polar.rows[row].tolist()).det()) for row in placed.indices] == placed.tops.tolist()
