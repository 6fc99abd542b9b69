import itertools
import math
import subprocess
import sys
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

from exact import InputError, LimitError, Polytope, UnboundedError

PENTAGON = [[1, 2], [-7, -2], [-2, -3], [-1, -1], [9, 1]], [21, -15, -10, -5, 70]


def cube(d, extra=(), sides=(), equations=None):
    unit = np.eye(d, dtype=int)
    return Polytope([*unit, *-unit, *extra], [1] * d + [0] * d + list(sides), equations)


def tables(rows, columns):
    m, n = len(rows), len(columns)
    margins = [*np.kron(np.eye(m), np.ones(n)), *np.kron(np.ones(m), np.eye(n))]
    return Polytope(-np.eye(m * n), [0] * (m * n), (margins, [*rows, *columns]))


def test_stanley_example_4_3_10():
    P = Polytope(*PENTAGON)
    assert P.volume() == F(109, 2)
    assert Polytope(PENTAGON[0], [21, -15, -10, -5, 76]).volume() == F(51461, 850)
    pyramid = P.pyramid(4, (1, 4))
    assert pyramid.vertices() == [(1, 4), (7, 7), (8, -2)] and pyramid.volume() == F(57, 2)
    assert pyramid.image([["21/19", 0], [0, "21/19"]]).volume() == F(1323, 38)


def test_stanley_section_4_7_3():
    P = Polytope([[1 / 3, 0], [-4 / 3, 5 / 3], [-2 / 9, -5 / 9]], [1, 1, 1])
    assert P.mean() == (F(4, 3), F(-1, 3))
    assert P.covariance() == [[F(25, 18), F(5, 18)], [F(5, 18), F(14, 9)]]


def test_stanley_example_4_7_1():
    P = Polytope([*np.eye(3), *-np.eye(3), [1, -1, 0], [-1, 1, 0]], [10] * 7 + [2])
    assert P.count() == 4515
    assert P.lattice_points().mean() == (F(356, 215), F(-356, 215), 0)
    assert cube(2).ehrhart().coefficients == [1, 2, 1]


def test_the_order_of_points_changes_nothing():
    points = [[0, 0, 0], [0, 3, 0], [2, 0, 0], [2, 3, 0], [1, 1, 4], [2, 0, 0], [1, 1, 1]]
    for order in itertools.islice(itertools.permutations(points), 0, None, 211):
        P = Polytope.from_points(order)
        assert P.volume() == 8
        assert P.vertices() == [(0, 0, 0), (0, 3, 0), (1, 1, 4), (2, 0, 0), (2, 3, 0)]


def test_redundant_repeated_and_reordered_rows_change_nothing():
    P, (A, b) = Polytope(*PENTAGON), PENTAGON
    Q = Polytope([[0, 0], [1, 0], [2, 4], *A[::-1], [1, 1]], [0, 8, 42, *b[::-1], 99])
    for question in "vertices", "facets", "volume", "mean", "covariance":
        assert getattr(Q, question)() == getattr(P, question)()
    assert Q.facet_rows() == [2, 3, 4, 5, 6]
    assert Q.irredundant().A == P.irredundant().A
    assert Q.A[2] == [2, 4] and Q.b[2] == 42


@pytest.mark.parametrize("question", ["volume", "vertices", "mean", "covariance", "count", "triangulation"])
def test_a_line_is_reported(question):
    P = Polytope([[1, 2, 0], [-1, -2, 0], [0, 1, -1], [0, -1, 1]], [3, 0, 1, 1])
    with pytest.raises(UnboundedError) as caught:
        getattr(P, question)()
    assert caught.value.direction in [(2, -1, -1), (-2, 1, 1)]


def test_an_unbounded_set_still_has_facets_and_optima():
    P = Polytope([[-1, 0, 0], [0, -1, 0], [-1, -1, 0]], [0, 0, 5], ([[1, 1, -2]], [1]))
    assert (P.dimension, P.is_bounded, P.facet_rows()) == (2, False, [0, 1])
    assert P.minimize([0, 0, 1]) == (F(-1, 2), (0, 0, F(-1, 2)))
    with pytest.raises(UnboundedError, match="objective") as caught:
        P.maximize([1, -1, 0])
    assert caught.value.direction == (2, 0, 1)
    with pytest.raises(UnboundedError):
        P.volume()
    same = Polytope.from_points([[0, 0, "-1/2"]], rays=[[2, 0, 1], [0, 2, 1]])
    assert same.facets() == P.facets()


def test_a_small_volume_is_exact():
    assert Polytope([*-np.eye(3), [2, 3, 5], [1, -1, 0]], [0, 0, 0, "1/10", "1/70"]).volume() == F(67, 15435000)


@pytest.mark.parametrize(
    ("b", "dimension", "vertices", "count"),
    [([1, -4, 3], 0, [(4, -3)], 1), ([1, "-1/2", "-1/2"], 0, [(F(1, 2), F(1, 2))], 0), ([0, -1, 0], -1, [], 0)],
)
def test_a_point_or_nothing(b, dimension, vertices, count):
    for P in Polytope([[1, 1], [-1, 0], [0, -1]], b), Polytope.from_points(vertices or np.zeros((0, 2))):
        assert (P.dimension, P.vertices(), P.count(), P.volume()) == (dimension, vertices, count, 0)
        assert P.is_flat and P.is_bounded and P.is_point != P.is_empty
        assert P.volume("lattice") == P.volume("euclidean") == len(vertices) == len(P.triangulation().volumes)
        assert P.irredundant().vertices() == P.image(np.eye(2)).vertices() == vertices
        assert (0, 0) not in P
        if vertices:
            assert P.mean() == vertices[0] and P.covariance() == [[0, 0], [0, 0]]
        else:
            with pytest.raises(InputError, match="empty"):
                P.mean()


def test_the_three_measures():
    P = Polytope.from_points([[4, 0, 0], [0, 2, 0], [0, 0, 2]])
    for Q in P, P.irredundant():
        assert (Q.dimension, Q.volume(), Q.volume("euclidean"), Q.volume("lattice")) == (2, 0, 6, 2)
    assert P.affine_hull() == ([[1, 2, 2]], [4])
    assert Polytope.from_points([["1/2", 0], [0, "1/2"]]).volume("euclidean") == sympy.sqrt(2) / 2


def test_birkhoff_polytopes():
    assert tables([1] * 4, [1] * 4).volume("lattice") == F(11, 11340)
    B = tables([1] * 5, [1] * 5)
    assert B.volume("lattice") == F(188723, 836911595520)
    permutations = sorted(
        tuple(np.eye(6, dtype=int)[list(p)].ravel().tolist()) for p in itertools.permutations(range(6))
    )
    assert tables([1] * 6, [1] * 6).vertices() == permutations


def test_a_cross_polytope_from_either_side():
    d = 7
    P, Q = (
        Polytope(list(itertools.product((1, -1), repeat=d)), [1] * 2**d),
        Polytope.from_points([*np.eye(d), *-np.eye(d)]),
    )
    assert P.volume() == Q.volume() == F(2**d, math.factorial(d))
    assert P.vertices() == Q.vertices() and P.facets() == Q.facets()
    assert P.covariance()[0] == [F(2, (d + 1) * (d + 2))] + [0] * (d - 1)


def test_an_order_polytope_counts_linear_extensions():
    d, unit = 14, np.eye(14, dtype=int)
    zigzag = cube(d, [(-1) ** i * (unit[i] - unit[i + 1]) for i in range(d - 1)], [0] * (d - 1))
    assert zigzag.volume() * math.factorial(d) == 199360981  # Euler's number of alternating permutations


def test_a_hypersimplex_has_an_eulerian_volume():
    P = cube(9, equations=([[1] * 9], [4]))
    assert P.volume("lattice") * math.factorial(8) == 15619
    assert len(P.vertices()) == 126 and P.mean() == (F(4, 9),) * 9
    triangulation = P.triangulation()
    assert triangulation.simplices.shape == (15619, 9) and set(triangulation.volumes) == {F(1, math.factorial(8))}


def test_a_cyclic_polytope_has_the_most_facets():
    P = Polytope.from_points([[t**k for k in range(1, 7)] for t in range(-14, 14, 2)])
    assert len(P.facets()[0]) == 14 * math.comb(11, 3) // 11
    assert P.volume() == sum(P.irredundant().triangulation().volumes)


def test_a_product_is_measured_by_its_factors():
    P = cube(60, [[1, 1] + [0] * 58], [1])
    assert P.volume() == F(1, 2) and P.mean()[1:3] == (F(1, 3), F(1, 2))
    with pytest.raises(LimitError, match=f"{3 * 2**58:,} vertices.*`limit`"):
        P.vertices()


def test_limits_name_the_size():
    P = cube(6, [[2] * 6], [7])
    for question in P.vertices, P.volume, P.triangulation, P.facets, Polytope.from_points(P.vertices()).facets:
        with pytest.raises(LimitError, match=r"\d.*past the limit of 5; pass a larger `limit`"):
            question(limit=5)
    with pytest.raises(LimitError):
        P.integrate("x1^1000000000")


def test_rows_of_floats_have_thousands_of_bits_and_still_take_few_exact_steps(monkeypatch):
    monkeypatch.delattr("exact.polytopes.simplex._first_blocking")
    rng = np.random.default_rng(0)
    A = rng.normal(size=(60, 12))
    P = Polytope(A, rng.uniform(1, 2, 60) + A @ rng.normal(size=12))
    assert P.dimension == 12 and P.is_bounded and P.interior_point() in P


def test_large_tableaux_count_for_more_against_a_limit():
    rng = np.random.default_rng(0)
    P = Polytope(rng.integers(-99, 100, (100, 30)), rng.integers(200, 400, 100))
    with pytest.raises(LimitError, match="for their size count as"):
        P.vertices(limit=100_000)


def test_reprs_take_any_number_of_digits():
    P = Polytope([[1], [-1]], [10**5000, 0])
    assert repr(P.maximize([1])).count("0") == 10_000
    assert repr(P.triangulation(limit=math.inf)) == "<Triangulation: 1 simplices on 2 points>"


def test_polynomials():
    P, (x, y) = Polytope([[-1, 0], [0, -1], [1, 1]], [0, 0, 1]), sympy.symbols("x y")
    expected = F(3 * 6 * 120, math.factorial(10)) - F(1, 12) + F(1, 2)  # Dirichlet's integral
    assert P.integrate({(3, 5): 3, (0, 1): "-1/2", (0, 0): 1}) == expected
    assert P.integrate(3 * x**3 * y**5 - y / 2 + 1, [x, y]) == expected
    assert P.integrate(sympy.Poly(3 * x**3 * y**5 - y / 2 + 1, x, y)) == expected
    for text in "3*x1^3*x2^5 - x2/2 + 1", "3 x1**3 x2**5 - 0.5*x2 + 1", "1 - 1/2 * x2 + 3*x2*x1^3*x2^4":
        assert P.expectation(text) == 2 * expected
    assert P.integrate(4) == 2 and P.integrate({}) == 0
    segment = Polytope.from_points([[0, 0], [3, 4]])
    assert (segment.integrate("x1*x2"), segment.integrate("x1*x2", measure="euclidean")) == (0, 20)


@pytest.mark.parametrize("polynomial", ["", "x3", "x1 2", "x1^-1", "y", "x1*", "(x1+x2)^2", "x1/0", {(1,): 1}, [1]])
def test_bad_polynomials(polynomial):
    with pytest.raises(InputError):
        cube(2).integrate(polynomial)


def test_images():
    sheared = cube(40).image(np.triu(np.ones((40, 40))), range(40))
    assert sheared.maximize([1] + [0] * 39).value == 40
    lifted = cube(2).image([[1, 0], [0, 1], [1, "1/2"]], [0, 0, 7])
    assert lifted.affine_hull() == ([[2, 1, -2]], [-14]) and lifted.volume("euclidean") == F(3, 2)
    shadow = cube(3).image([[1, 0, 1], [0, 1, 1]])
    assert len(shadow.vertices()) == 6 and shadow.volume() == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Polytope([[1, 0], [0, 1]], [1]), "b has 1 entries, but A has 2 rows"),
        (lambda: Polytope([[1, 0], [0]], [1, 1]), "row 1 of A has 1 entries"),
        (lambda: Polytope([[1, 0]], [1], ([[1]], [1])), "rows of E have 1 entries, but those of A have 2"),
        (lambda: Polytope([[1, 0]], [1], ([[1, 1]], [])), "f has 0 entries, but E has 1 rows"),
        (lambda: Polytope([[1, 0]], [1], [[1, 1]]), r"pair \(E, f\)"),
        (lambda: Polytope([[1, math.nan]], [1]), r"A\[0\]\[1\] is not a finite"),
        (lambda: Polytope([], []), "number of coordinates is unknown"),
        (lambda: Polytope.from_points([[1, 2], [3]]), "row 1 of points"),
        (lambda: (1, 2, 3) in cube(2), "the point has 3 entries, but the polytope has 2"),
        (lambda: cube(2).maximize([1]), "the objective has 1 entries"),
        (lambda: cube(2).image([[1, 2, 3]]), "3 columns"),
        (lambda: cube(2).volume("normalized"), "'ambient', 'euclidean' or 'lattice'"),
        (lambda: cube(2).vertices(limit="many"), "limit is not a number"),
        (lambda: cube(2).pyramid(4, (0, 0)), "no row 4"),
        (lambda: cube(2, [[1, 1]], [2]).pyramid(4, (0, 0)), "gives no facet"),
    ],
)
def test_bad_input_names_itself(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_small_questions_load_no_heavy_library():
    code = f"""
import sys, exact
P = exact.Polytope(*{PENTAGON})
P.vertices(), P.facets(), P.volume(), P.covariance(), P.triangulation(), P.pyramid(4, (1, 4)).volume()
assert not {{"numba", "sympy", "scipy"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_notebooks_show_the_description_given():
    shown = Polytope([[1, "-1/2"], [0, 0]], [3, 1], ([[-1, 0]], [0]))._repr_latex_()
    assert r"x_{1} - \frac{1}{2}x_{2} & \le & 3 \\ 0 & \le & 1 \\ - x_{1} & = & 0" in shown
    assert (
        r"\left(0, \frac{1}{3}\right),\ \left(1, 2\right)" in Polytope.from_points([[1, 2], [0, "1/3"]])._repr_latex_()
    )
    for large in (Polytope(np.ones((99, 99)), [10**5000] * 99), Polytope.from_points(np.eye(99))):
        assert "dots" in large._repr_latex_() and len(large._repr_latex_()) < 3000


def test_an_unbounded_set_has_images_under_any_map():
    strip, quadrant = Polytope([[-1, 0], [1, 0]], [0, 3]), Polytope([[-1, 0], [0, -1]], [-1, 0])
    assert strip.image([[2, 0]], [1]).vertices() == [(1,), (7,)]
    assert strip.image([[1, 1]]).facets() == ([], [])
    assert quadrant.image([[1, 1]]).facets() == ([[-1]], [-1])
    assert quadrant.image([[0, 0]], [5]).vertices() == [(5,)]


def test_a_limit_bounds_the_bases_that_repeat_a_vertex():
    sums = np.vstack([np.kron(np.eye(12), np.ones(12)), np.kron(np.ones(12), np.eye(12))])
    with pytest.raises(LimitError, match="past the limit of 200"):
        Polytope(-np.eye(144), [0] * 144, (sums, [1] * 24)).triangulation(200)
