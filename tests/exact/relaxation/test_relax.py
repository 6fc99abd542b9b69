import itertools
import math
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exact import InputError, LimitError, Polytope, UnboundedError, relax
from exact.relaxation import cubes

HALF = F(1, 2)
TRIANGLE = Polytope([[0, -1], [1, 0], [-11, 1]], [1, 1, 10])
WEDGE = Polytope([[-1, 0, 0], [0, -1, 0], [0, 0, -1], [10, 0, 1], [0, 10, 1]], [0, 0, 0, 10, 10])
KNAPSACK = [12223, 12224, 36674, 61119, 85569]


def boxed(rows, bounds, radius):
    eye = np.eye(len(rows[0]), dtype=int)
    return Polytope([*eye.tolist(), *(-eye).tolist(), *rows], [radius] * 2 * len(eye) + list(bounds))


def corner_tables(rows, columns):
    """Tables with these margins, in the coordinates of their upper-left block."""
    r, c = len(rows) - 1, len(columns) - 1
    sums = [np.kron(np.eye(r), np.ones(c)), np.kron(np.ones(r), np.eye(c)), -np.ones((1, r * c))]
    return Polytope(
        np.vstack([-np.eye(r * c), *sums]), [0] * (r * c) + rows[:-1] + columns[:-1] + [rows[-1] - sum(columns[:-1])]
    )


def nonnegative(E, f):
    return Polytope(-np.eye(len(E[0]), dtype=int), [0] * len(E[0]), (E, f))


def within_cube(P, centre):
    eye = np.eye(len(centre), dtype=int)
    sides = [x + HALF for x in centre] + [HALF - x for x in centre]
    return Polytope([*P.A, *eye.tolist(), *(-eye).tolist()], [*P.b, *sides])


def slacks(P, x):
    return [b - sum(c * y for c, y in zip(a, x)) for a, b in zip(P.A, P.b)]


def grid(radius, dimension):
    return itertools.product(range(-radius, radius + 1), repeat=dimension)


def crossings(P, x):
    return sum(np.count_nonzero(a) > 1 and 2 * s < sum(map(abs, a)) for a, s in zip(P.A, slacks(P, x)))


@st.composite
def polytopes(draw, dimensions=(2, 3), radius=F(3, 2), rows=3):
    row = st.tuples(*[st.integers(-4, 4) | st.sampled_from([0, F(1, 3)])] * draw(st.sampled_from(dimensions)))
    A = draw(st.lists(row, min_size=1, max_size=rows))
    return boxed(A, [draw(st.fractions(F(1, 3), 4 * radius, max_denominator=3)) for _ in A], radius)


def test_example_4_2_4():
    R = relax(TRIANGLE, "1/4")
    assert R.delta == (HALF, HALF, F(11, 4))
    assert (R.m_prime, R.m_prime_is_exact, R.polytope.volume()) == (1, True, F(15129, 352))
    assert (R.least_cube_volume(), R.acceptance_rate()) == (F(3, 4), F(4082, 5043))


def test_example_4_2_5():
    whole, quarter = relax(WEDGE), relax(WEDGE, "1/4")
    assert whole.delta == (HALF, HALF, HALF, F(11, 2), F(11, 2))
    assert (whole.acceptance_rate(), whole.least_cube_volume(), whole.bias()) == (F(200, 441), 1, 0)
    assert (quarter.m_prime, quarter.delta[3:]) == (2, (F(15, 4), F(15, 4)))
    assert (quarter.acceptance_rate(), quarter.least_cube_volume()) == (F(2099, 3773), F(3679, 4800))


def test_example_4_7_1():
    R = relax(boxed([[1, -1, 0], [-1, 1, 0]], [10, 2], 10), "1/4")
    assert R.delta == (HALF,) * 6 + (1 - sympy.sqrt(2) / 2,) * 2
    assert 0 < R.rounded_delta[6] - R.delta[6] < 1e-12
    assert F(3, 4) < R.least_cube_volume() < F(3, 4) + F(1, 10**12)
    assert R.is_neat()


def test_example_4_7_2():
    P = corner_tables([33, 27, 21], [22, 18, 19, 22])
    assert relax(P).acceptance_rate() == F(2903960160, 4500659681)
    assert relax(P, "1/4").m_prime_bounds == (5, 5)
    R = relax(P, "1/4", m_prime=6)
    assert not R.m_prime_is_exact
    assert [round(float(x), 4) for x in R.rounded_delta[6:]] == [0.87, 0.87, 0.7113, 0.7113, 0.7113, 1.2247]


def test_example_4_6_2():
    R = relax(Polytope([[-1, 0], [0, -1], [2, 4]], [0, 0, 18]), basis=[[3, 1], [0, 1]])
    assert (R.original.A, R.delta) == ([[-3, -1], [0, -1], [6, 6]], (2, HALF, 6))
    assert (R.acceptance_rate(), R.basis.tolist()) == (F(16, 25), [[3, 1], [0, 1]])
    assert (R.to_points([[1, 2]]).tolist(), R.to_coordinates([5, 2])) == ([[5, 2]], (1, 2))


def test_example_4_6_3_and_what_a_reduced_basis_gains():
    P = Polytope([*(-np.eye(4, dtype=int)), KNAPSACK[1:]], [0, 0, 0, 0, 89643482])
    R = relax(P, basis=[[12223, 12218, 12219, 12215], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    assert R.delta == (F(48875, 2), HALF, HALF, HALF, 298815681)
    assert R.expected_trials() == F(71302378065731825717790721567, 219804001706159244)
    fitted = relax(nonnegative([KNAPSACK], [89643482]))
    assert fitted.to_points([fitted.point]).tolist() == [[7334, 0, 0, 0, 0]]
    assert fitted.expected_trials() < R.expected_trials()


def test_the_corrected_product_bound_ignores_the_scale_of_rows():
    R = relax(Polytope(np.array([[1, 0], [0, -1], [-1, 1]]) * F(1, 100), ["1/100", 0, 0]))
    assert R.delta == (F(1, 200), F(1, 200), F(1, 100))
    assert (R.is_neat(), R.expected_trials(), R.product_bound()) == (True, F(3, 2), F(81, 4))


@given(polytopes(), st.sampled_from([0, F(1, 100), F(1, 4), F(49, 100)]))
def test_the_guarantee_by_exact_cube_volumes(P, eps):
    R = relax(P, eps, digits=3)
    points = [x for x in grid(1, P.dimension) if x in P]
    volumes = [within_cube(R.polytope, x).volume() for x in points]
    assert R.least_cube_volume() == min(volumes) >= 1 - eps
    assert R.acceptance_rate() == sum(volumes) / R.polytope.volume()
    assert R.bias() == sum(abs(v / sum(volumes) - F(1, len(points))) for v in volumes) / 2
    assert R.expected_trials() <= R.trials_bound()
    assert R.polytope.volume() / P.volume() <= R.product_bound()
    assert R.accepts(list(grid(1, P.dimension))).tolist() == [x in P for x in grid(1, P.dimension)]


@given(polytopes(dimensions=(2,), radius=F(2)))
def test_neatness_by_trying_every_point_outside(P):
    assert relax(P).is_neat() == all(x in P or within_cube(P, x).dimension < 2 for x in grid(3, 2))


@given(polytopes(radius=F(3), rows=7))
def test_m_prime_is_the_maximum_over_all_points(both_ways, P):
    most = max(crossings(P, x) for x in grid(3, P.dimension) if min(slacks(P, x)) >= 0)
    assert relax(P, "1/4").m_prime_bounds == (most, most)
    low, high = relax(P, "1/4", limit=1).m_prime_bounds
    assert low <= most <= high


def test_m_prime_of_polytopes_too_large_to_list():
    # Of the 8 cells in the last row and column two must be large, as the corner alone cannot fill the row.
    assert relax(corner_tables([10**6] * 4, [8 * 10**5] * 5), "1/4").m_prime_bounds == (6, 6)
    assert relax(boxed([[1, 2], [2, 1], [-3, 1]], [10**30] * 3, 10**30), "1/4").m_prime_bounds == (2, 2)


def test_counting_by_layers_agrees_with_listing(monkeypatch):
    P = boxed([[1, 1, 1], [2, -1, 0], [0, 3, 1]], [3, "7/2", 5], 3)
    listed = relax(P, "1/3").cube_volumes()
    monkeypatch.setattr(cubes, "MOST_LISTED", 5)
    assert relax(P, "1/3").cube_volumes() == listed


def test_cube_volumes_of_a_huge_triangle():
    n = 10**20
    R = relax(Polytope([[-1, 0], [0, -1], [1, 1]], [0, 0, n]), "1/8")
    assert R.cube_volumes() == {F(7, 8): n + 1, 1: n * (n + 1) // 2}


def test_no_hyperplane_crosses_a_cube():
    R = relax(boxed([[1, 1], [3, 0]], [5, 4], 1), "1/4")
    assert (R.m_prime, R.delta[4:], R.least_cube_volume(), R.bias()) == (0, (0, F(3, 2)), 1, 0)


def test_symbolic_eps():
    eps = sympy.Symbol("epsilon", positive=True)
    R = relax(WEDGE, eps)
    for value in (F(1, 4), F(1, 50)):
        assert sympy.simplify(R.delta[3].subs(eps, value) - R.at(value).delta[3]) == 0
    assert R.delta[0] == HALF
    assert r"\epsilon" in R._repr_latex_()
    with pytest.raises(InputError, match="choose a number"):
        R.acceptance_rate()


@pytest.mark.parametrize(
    "P",
    [
        nonnegative([[3, 5, 7]], [41]),
        Polytope([[-1, 0, 0], [0, -1, 0], [0, 0, -1], [1, 2, 3], [-1, -2, -3]], [0, 0, 0, 6, -6]),
        nonnegative([[1, 1], [1, -1]], [4, 2]),
    ],
)
def test_flat_polytopes(P):
    R = relax(P, "1/5")
    inside = [y for y in grid(9, R.dimension) if y in R.original]
    assert sorted(map(tuple, R.to_points(inside).tolist())) == sorted(P.lattice_points())
    assert R.least_cube_volume() >= F(4, 5)
    assert 1 <= R.expected_trials() <= R.trials_bound()
    assert R.product_bound() >= 1
    assert relax(P.lattice_points(), "1/5", basis=R.basis if R.dimension else None).delta == R.delta


def test_a_basis_of_the_hulls_directions():
    P = nonnegative([[1, 1, 1]], [5])
    R = relax(P, basis=[[1, 0], [0, 1], [-1, -1]])
    assert (R.delta, R.acceptance_rate()) == ((HALF, HALF, 1), F(6, 7))
    with pytest.raises(InputError, match="do not generate"):
        relax(P, basis=[[2, 0], [0, 1], [-2, -1]])


def test_a_lattice_of_fractions():
    R = relax(boxed([[1, 1]], [1], 1), "1/8", basis=[[HALF, 0], [0, HALF]])
    assert R.delta == (F(1, 4),) * 5
    assert (R.to_points([[1, 0]]).tolist(), R.to_coordinates([HALF, 0])) == ([[HALF, 0]], (1, 0))


def test_a_reduced_basis_undoes_a_shear():
    A = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)]) @ [[1, 900, 17], [0, 1, 5000], [0, 0, 1]]
    P = Polytope(A, [2, 30, 1000] * 2)
    assert relax(P).basis.tolist() == np.eye(3).tolist()
    assert relax(P).trials_bound() == math.inf
    assert relax(P, basis="reduced").trials_bound() == 1


def test_forty_unequal_coefficients():
    R = relax(boxed([[10**8 + 7919 * k**3 for k in range(40)]], [10], 1), "1/4")
    low, _ = R.pushes[-1].law.quantile_bounds("3/4", 30)
    assert low < R.polytope.b[-1] - 10 < low * (1 + F(1, 10**12))


def test_a_hopeless_census_is_refused_after_few_counts(monkeypatch):
    counted, count = [], cubes.Census._count
    monkeypatch.setattr(cubes.Census, "_count", lambda *arguments: counted.append(1) or count(*arguments))
    normals = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [301, 207, -403], [299, -411, 205]]
    P = Polytope([*normals, *(-np.array(normals))], [10**6] * 3 + [10**8] * 2 + [10**6] * 3 + [10**8] * 2)
    with pytest.raises(LimitError, match="cut cube"):
        relax(P, "1/4").bias()
    assert len(counted) < 20


def test_latex():
    shown = relax(TRIANGLE, "1/4")._repr_latex_()
    assert r"\delta_{1}, \delta_{2} &= \frac{1}{2}" in shown
    assert r"\delta_{3} &= \frac{11}{4}" in shown


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: relax(TRIANGLE, "1/2"), InputError, r"eps must lie in \[0, 1/2\), not 1/2"),
        (lambda: relax(TRIANGLE, -0.1), InputError, "eps must lie in"),
        (lambda: relax(WEDGE, "1/4", m_prime=1), InputError, "crossed by 2 hyperplanes"),
        (lambda: relax(WEDGE, basis="short"), InputError, "a matrix or"),
        (lambda: relax([[1]]), InputError, "needs a Polytope"),
        (lambda: relax(Polytope([[1], [-1]], ["2/3", "-1/3"])), InputError, "no lattice point"),
        (lambda: relax(Polytope([[1], [-1]], [0, -1])), InputError, "no lattice point"),
        (lambda: relax(nonnegative([[2, 4]], [7])), InputError, "no lattice point"),
        (lambda: relax(nonnegative([[3, 5]], [7])), InputError, "no lattice point"),
        (lambda: relax(Polytope([[1, 1]], [1])), UnboundedError, "unbounded"),
        (lambda: relax(boxed([[10**6, 999]], [1], 10**9), "1/4").bias(), LimitError, "`limit`"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()
