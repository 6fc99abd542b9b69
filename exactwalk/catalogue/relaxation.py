"""Sampling lattice points by rounding: how far facets are pushed, and what that costs. Each z is uniform on ±1/2."""

import math
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
import sympy

from exact import Polytope, Relaxation, UniformSum, models, relax, verify
from exactwalk.catalogue.claims import Found, claim
from exactwalk.catalogue.examples import pushed, table_block, thin_triangle, truncated_cube
from exactwalk.catalogue.inequalities import at_most

_HALF = Fraction(1, 2)


@claim("stanley-prop-4.2.3", "Proposition 4.2.3", "each lattice point's cube keeps a volume of at least 1 - ε")
def cube_guarantee() -> Found:
    """Triangles x, y ≥ 0, ax + by ≤ c + 1/2, with slanted rows pushed to the 1 - ε/m′ quantile, cut by x - y ≤ 1."""

    def keeps_cubes(a: int, b: int, c: int, eps: Fraction) -> bool:
        polygon = Polytope([[-1, 0], [0, -1], [a, b], [1, -1]], [0, 0, c + _HALF, 1])
        return relax(polygon, eps).least_cube_volume() >= 1 - eps

    cases = product((1, 2, 5), (1, 3), (2, 5, 9), (Fraction(1, 4), Fraction(1, 10)))
    return Found(verify(lambda case: keeps_cubes(*case), cases))


@claim("stanley-ex-4.2.4-delta", "Example 4.2.4", {"δ": "2.75", "cubes keep 3/4": True})
def thin_triangle_push() -> Found:
    """The push of y - 11x ≤ 10 in the thin triangle, at ε = 1/4."""
    R = relax(thin_triangle(), "1/4")
    values = {"δ": R.delta[2], "cubes keep 3/4": R.least_cube_volume() >= Fraction(3, 4)}
    return Found(values, m_prime=R.m_prime, area=R.polytope.volume(), acceptance=R.acceptance_rate())


def _spike(eps: Any = 0) -> Relaxation:
    return relax(Polytope([[-1, 0, 0], [0, -1, 0], [0, 0, -1], [10, 0, 1], [0, 10, 1]], [0, 0, 0, 10, 10]), eps)


@claim("stanley-ex-4.2.5-delta0", "Example 4.2.5", "10/2")
def spike_push() -> Found:
    """The push that keeps every cube whole, for the slanted rows of x, y, z ≥ 0, 10x + z ≤ 10, 10y + z ≤ 10.

    Correction: δ = 11/2, which is the value that the volumes printed after it belong to.
    """
    R = _spike()
    return Found(R.delta[3], volume_with_printed=pushed(R.original, [_HALF] * 3 + [5, 5]).volume())


@claim("stanley-ex-4.2.5-volume", "Example 4.2.5", {"P": "10/3", "P̃": "30.87", "ratio": "9.261", "wasted": "16.87"})
def spike_volumes() -> Found:
    """The volumes of the pyramid P and of its enlargement at ε = 0."""
    R = _spike()
    small, large = R.original.volume(), R.polytope.volume()
    return Found({"P": small, "P̃": large, "ratio": large / small, "wasted": large - R.original.count()})


@claim("stanley-ex-4.2.5-acceptance", "Example 4.2.5", "0.4535")
def spike_acceptance() -> Found:
    """The chance that a point of the enlarged pyramid rounds into the pyramid, at ε = 0."""
    return Found(_spike().acceptance_rate())


@claim("stanley-ex-4.2.5-quarter", "Example 4.2.5", {"δ": "3.75", "ratio": "7.1333"})
def spike_at_a_quarter() -> Found:
    """The pyramid's push and growth in volume at ε = 1/4."""
    R = _spike("1/4")
    values = {"δ": R.delta[3], "ratio": R.polytope.volume() / R.original.volume()}
    return Found(values, m_prime=R.m_prime, least_cube=R.least_cube_volume(), acceptance=R.acceptance_rate())


@claim("stanley-cor-4.3.11", "Corollary 4.3.11", "the mean number of trials is at most Π (1 + δᵢ/hᵢ)ⁿ")
def trials_by_widths() -> Found:
    """The neat triangle 0 ≤ y ≤ x ≤ 1, with Euclidean widths hᵢ. A case is a number that divides all its rows.

    Correction: hᵢ is the largest slack bᵢ - aᵢ·x over P, not divided by ‖aᵢ‖. The printed form is safe for rows of norm
    at least 1. With rows divided by 100 it gives 1.049, where the mean is 3/2.
    """

    def sides(k: int) -> list[Any]:
        A, b = np.array([[1, 0], [0, -1], [-1, 1]]) * Fraction(1, k), [Fraction(1, k), 0, 0]
        R = relax(P := Polytope(A, b))
        widths = [(side - P.minimize(a).value) / sympy.sqrt(a @ a) for a, side in zip(A, P.b)]
        return [R.expected_trials(), math.prod(1 + d / h for d, h in zip(R.delta, widths)) ** 2, R.product_bound()]

    cases = {k: sides(k) for k in (1, 2, 5, 10, 20, 50, 100)}
    return Found(
        verify(lambda k: at_most(cases[k][0], cases[k][1]), cases),
        corrected=verify(lambda k: cases[k][0] <= cases[k][2], cases),
        trials_and_both_bounds_at_100=cases[100],
    )


_eps, _n = sympy.symbols("epsilon n", positive=True)


@claim("stanley-ex-4.3.12-delta", "Example 4.3.12", 1 - sympy.sqrt(4 * _eps / (_n**2 - _n)))
def alcove_push() -> Found:
    """The 1 - ε/(n² - n) quantile of z₁ + z₂.

    Correction: δ = 1 - √(2ε/(n² - n)). The printed value belongs to half as many hyperplanes.
    """
    law, example = UniformSum([1, 1]), {_n: 3, _eps: Fraction(3, 32)}
    delta = law.quantile(1 - _eps / (_n**2 - _n)).args[0].expr
    printed = alcove_push.printed.subs(example)
    return Found(delta, example=delta.subs(example), cdf_at_printed_example=law.cdf(printed))


@claim("stanley-ex-4.3.12-bound", "Example 4.3.12", "the mean number of trials is at most Π (1 + √2 δ/(c - b))^(2n)")
def alcove_trials() -> Found:
    """The unit square cut by b = 0 ≤ x - y ≤ c, at ε = 1/8, where δ = 1/2. A case is c.

    Correction: (c - b)/√2 is the width only if both bounds on the difference are attained, and otherwise the true
    slacks are needed. At c = 100 the bound is 1.029 and the mean 23/22. The closing condition is O(1/n), not Ω(1/n).
    """
    cases = {c: relax(models.alcoved_polytope([1, 1], {(0, 1): (0, c)}), "1/8") for c in (1, 2, 5, 10, 20, 50, 100)}
    bounds = {c: (1 + sympy.sqrt(2) / (2 * c)) ** 4 for c in cases}
    return Found(
        verify(lambda c: at_most(cases[c].expected_trials(), bounds[c]), cases),
        corrected=verify(lambda R: R.expected_trials() <= R.product_bound(), cases.values()),
        sides_at_100=[cases[100].expected_trials(), bounds[100]],
    )


def _coarse_triangle() -> Relaxation:
    return relax(Polytope([[-1, 0], [0, -1], [2, 4]], [0, 0, 18]), basis=[[3, 1], [0, 1]])


@claim("stanley-ex-4.6.1-rounding", "Example 4.6.1", {"coordinates": ["0.54", "0.76"], "rounded": (4, 1)})
def rounding_in_a_basis() -> Found:
    """The point (2.38, 0.76) in the basis (3, 0), (1, 1), and the lattice point that its rounded coordinates give."""
    R = _coarse_triangle()
    y = list(sympy.Matrix(R.basis).solve(sympy.Matrix([Fraction("2.38"), Fraction("0.76")])))
    return Found({"coordinates": y, "rounded": R.to_points([[round(c) for c in y]])[0].tolist()})


@claim("stanley-ex-4.6.2", "Example 4.6.2", {"A": [[-3, -1], [0, -1], [6, 6]], "δ": [2, "1/2", 6], "point": (5, 2)})
def triangle_in_a_basis() -> Found:
    """The triangle x, y ≥ 0, 2x + 4y ≤ 18 in the basis (3, 0), (1, 1), and the point with coordinates (1, 2)."""
    R = _coarse_triangle()
    values = {"A": R.original.A, "δ": R.delta, "point": R.to_points([[1, 2]])[0].tolist()}
    return Found(values, points=R.original.count(), acceptance=R.acceptance_rate())


def _knapsack() -> Relaxation:
    """The solutions of (12223, 12224, 36674, 61119, 85569)·X = 89643482, without their first coordinate."""
    P = Polytope([*-np.eye(4, dtype=int), [12224, 36674, 61119, 85569]], [0, 0, 0, 0, 89643482])
    return relax(P, basis=[[12223, 12218, 12219, 12215], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


_KNAPSACK_ROWS = {
    "first": [-12223, -12218, -12219, 12215],
    "last": [149413952, 149389506, 149426175, 149401729],
    "modulus": 89643482,
}


@claim("stanley-ex-4.6.3-system", "Example 4.6.3", _KNAPSACK_ROWS)
def knapsack_rows() -> Found:
    """The first and last rows of the knapsack in its lattice's basis, and the modulus of that lattice's congruence.

    Correction: The first row ends in -12215, and the congruence is modulo 12223, not modulo the right-hand side.
    """
    A = _knapsack().original.A
    return Found({"first": A[0], "last": A[-1], "modulus": math.gcd(*map(int, A[-1]))})


@claim(
    "stanley-ex-4.6.3-ratio", "Example 4.6.3", {"δ": ["24437.5", "0.5", "0.5", "0.5", 298815681], "ratio": "3454.99"}
)
def knapsack_growth() -> Found:
    """The knapsack's pushes and growth in volume at ε = 0."""
    R = _knapsack()
    return Found({"δ": R.delta, "ratio": R.polytope.volume() / R.original.volume()})


@claim("stanley-ex-4.6.3-trials", "Example 4.6.3", "3454.99")
def knapsack_trials() -> Found:
    """The mean number of trials for a solution of the knapsack, which is estimated by the growth in volume.

    Correction: The mean is about 3.24·10¹¹. The knapsack has one solution and is not neat, so its volume misleads.
    """
    R = _knapsack()
    return Found(R.expected_trials(), solutions=R.original.count())


@claim("stanley-ex-4.7.1-delta", "Example 4.7.1", "0.293")
def truncated_cube_push() -> Found:
    """The push of the truncated cube's slanted rows at ε = 1/4."""
    R = relax(truncated_cube(), "1/4")
    return Found(R.delta[-1], m_prime=R.m_prime)


def _against_runs(polytope: Polytope, m_prime: int, *estimates: tuple[str, str]) -> Found:
    """Whether the rates seen in runs of 500 accepted points are within three standard errors, at ε = 0 and 1/4."""
    rates = [relax(polytope, eps, m_prime=m_prime, digits=6).acceptance_rate() for eps in (0, "1/4")]
    near = (500 * (Fraction(x) - p) ** 2 <= 9 * p**2 * (1 - p) for p, seen in zip(rates, estimates) for x in seen)
    return Found(all(near), rates=rates)


@claim("stanley-table-4.5-acceptance", "Table 4.5", "0.9311 and 0.93633 at ε = 0; 0.99602 and 0.99206 at ε = 1/4")
def truncated_cube_acceptance() -> Found:
    """The acceptance rates in the longest runs on the truncated cube, allowing three standard errors."""
    return _against_runs(truncated_cube(), 1, ("0.9311", "0.93633"), ("0.99602", "0.99206"))


@claim("stanley-table-4.8-acceptance", "Table 4.8", "0.6596306 and 0.615 at ε = 0; 0.8104 and 0.821 at ε = 1/4")
def table_acceptance() -> Found:
    """The acceptance rates in the longest runs on the 3×4 tables, with m′ = 6, allowing three standard errors."""
    return _against_runs(table_block(), 6, ("0.6596306", "0.615"), ("0.8104", "0.821"))


@claim("stanley-ex-4.7.2-quantiles-2-3", "Equation 4.7", ["0.7113", "0.87"])
def short_row_quantiles() -> Found:
    """The 23/24 quantiles of z₁ + z₂ and z₁ + z₂ + z₃, for the 3×4 tables with m′ taken as 6."""
    quantiles = [UniformSum([1] * n).quantile("23/24") for n in (2, 3)]
    return Found(quantiles, m_prime_bounds=relax(table_block(), "1/4").m_prime_bounds)


@claim("stanley-ex-4.7.2-quantile-6", "Equation 4.7", "1.2447")
def long_row_quantile() -> Found:
    """The 23/24 quantile of z₁ + … + z₆.

    Correction: The quantile is 1.2247, as in the vector δ that is printed next.
    """
    law = UniformSum([1] * 6)
    return Found(law.quantile("23/24"), cdf_at_printed=law.cdf("1.2447"))


@claim("stanley-lem-A.0.1", "Lemma A.0.1", "P(z₁ + … + zₙ ≤ t) = Σ (-1)^k C(n, k) (t + n/2 - k)₊ⁿ / n!")
def irwin_hall() -> Found:
    """The Irwin-Hall formula, against the volume of a cut cube and against `UniformSum`. A case is (n, t)."""

    def agrees(n: int, t: Fraction) -> bool:
        level, cube = t + n * _HALF, models.cube(n)
        formula = sum((-1) ** k * math.comb(n, k) * (level - k) ** n for k in range(n + 1) if k < level)
        cut = Polytope([*cube.A, [1] * n], [*cube.b, level])
        return Fraction(formula, math.factorial(n)) == cut.volume() == UniformSum([1] * n).cdf(t)

    return Found(verify(lambda case: agrees(*case), product(range(1, 5), [Fraction(k, 3) for k in (-4, -1, 0, 1, 2)])))
