"""The ball and Dikin walks: their ellipsoids, and the numbers of steps that the theorems demand from the centre."""

import math
from fractions import Fraction
from typing import Any

import sympy

import numeric
from exact import Polytope, models, relax
from exactwalk.catalogue.claims import Found, claim
from exactwalk.catalogue.examples import dikin_triangle, table_block, truncated_cube


def _scaled_rows(polytope: Polytope, x: Any) -> sympy.Matrix:
    """Each row over its slack at x. The barrier's gradient is their sum, and its Hessian their Gram matrix."""
    A = sympy.Matrix(polytope.A)
    return sympy.diag(*(sympy.Matrix(polytope.b) - A * sympy.Matrix(x))).inv() * A


def _hessian() -> sympy.Matrix:
    rows = _scaled_rows(dikin_triangle(), (2, 1))
    return rows.T * rows


@claim("stanley-ex-4.5.2-ellipsoid", "Example 4.5.2", [["673/81", "-680/81"], ["-680/81", "1000/81"]])
def dikin_ellipsoid() -> Found:
    """The matrix of the Dikin ellipsoid at (2, 1) in the triangle x ≤ 3, 5y - 4x ≤ 3, 2x + 5y ≥ -9.

    Correction: With u = x - 2 and v = y - 1 the ellipsoid is 236u² - 170uv + 125v² ≤ 162. The slacks are
    (1/3, 2, 2), and the printed form inverts only the first.
    """
    return Found(_hessian().tolist())


@claim("stanley-lem-4.5.3", "Lemma 4.5.3", "the ellipsoid of radius 1 lies inside the polytope")
def ellipsoid_inside() -> Found:
    """The Dikin ellipsoid of Example 4.5.2. Each share is (reach towards a facet / slack)²."""
    rows = _scaled_rows(dikin_triangle(), (2, 1))
    shares = list((rows * _hessian().inv() * rows.T).diagonal())
    return Found(max(shares) <= 1, shares=shares)


@claim("stanley-app-B-ellipsoid-map", "Appendix B", "if H = RᵀE²R, then (ER)⁻¹ maps the unit ball onto zᵀHz ≤ 1")
def ellipsoid_from_ball() -> Found:
    """The map that draws from the ellipsoid of Example 4.5.2, with R orthogonal and E diagonal."""
    pairs = _hessian().eigenvects()
    stretch = sympy.Matrix.hstack(*(axis / sympy.sqrt(square * axis.dot(axis)) for square, _, [axis] in pairs))
    errors = stretch.T * _hessian() * stretch - sympy.eye(2)
    return Found(all(sympy.minimal_polynomial(error).is_Symbol for error in errors))


@claim("stanley-ex-4.5.8-centre", "Example 4.5.8", ["4/3", "-1/30"])
def triangle_centre() -> Found:
    """The analytic centre of the triangle of Example 4.5.2. Floats find it, and a gradient of exactly 0 confirms it.

    Correction: The analytic centre is (4/3, -1/3).
    """
    centre = [Fraction(x).limit_denominator(1000) for x in numeric.analytic_centre(dikin_triangle())]
    return Found(centre, gradient=list(sympy.ones(1, 3) * _scaled_rows(dikin_triangle(), centre)))


@claim("stanley-sec-4.7.3-dikin-steps", "Section 4.7.3", "5.939e10")
def triangle_steps() -> Found:
    """The Dikin steps that Theorem 4.5.6 demands for the triangle. No ε is printed, and 1/9 is the ball walk's."""
    steps = [numeric.required_steps(dikin_triangle(), "dikin", eps).steps for eps in ("1/9", "1/4")]
    return Found(steps[0], at_a_quarter=steps[1])


def _dikin_steps(n: int, m: int, s: float, eps: float) -> int:
    """Theorem 4.5.6 for m rows in dimension n, at a ratio s that no start need have."""
    return math.ceil(7e8 * m * n * (n * math.log(20 * s * math.sqrt(m)) + math.log(32 / eps)))


@claim("stanley-ex-4.7.1-dikin-steps", "Example 4.7.1", "2.387e11")
def truncated_cube_steps() -> Found:
    """The Dikin steps demanded for the truncated cube enlarged to whole cubes. No ε is printed, and we take 1/4.

    Correction: At ε = 1/4 the theorem demands 3.007·10¹¹ steps, and no s ≥ 1 and ε ≤ 1 give under 2.616·10¹¹.
    """
    demand = numeric.required_steps(relax(truncated_cube()).polytope, "dikin", "1/4")
    return Found(demand.steps, s=demand.ratio, least_possible=_dikin_steps(3, 8, s=1, eps=1))


@claim("stanley-ex-4.7.2-dikin-steps", "Example 4.7.2", "2.519e13")
def table_steps() -> Found:
    """The Dikin steps demanded for the 3×4 tables enlarged as in Equation 4.7. No ε is printed, and we take 1/4.

    Correction: At ε = 1/4 the theorem demands 1.826·10¹² steps, and even s = 12 and ε = 10⁻⁶ give only 2.9·10¹².
    """
    demand = numeric.required_steps(relax(table_block(), "1/4", m_prime=6).polytope, "dikin", "1/4")
    return Found(demand.steps, s=demand.ratio, generous=_dikin_steps(6, 12, s=12, eps=1e-6))


@claim("stanley-r-unif-ball", "Example 4.4.1", "the program draws uniformly from a ball")
def ball_draw() -> Found:
    """The program scales a Gaussian vector to a random length twice, which is harmless if the result is the same."""
    length, u = sympy.Symbol("r", positive=True), sympy.Matrix(sympy.symbols("u:3", real=True))
    once = length * u / u.norm()
    return Found(sympy.simplify(length * once / once.norm() - once) == sympy.zeros(3, 1))


@claim("stanley-alg-4.4.11-output", "Algorithm 4.4.11", "the output x is nearly uniform, so it can be anywhere in P")
def ball_walk_output() -> Found:
    """The last step outputs x if 2n/(2n - 1)·x is in P. The shares of P that such x fill are those for n = 1, 2, 3.

    Correction: The output is the scaled point 2n/(2n - 1)·x. The unscaled points miss over a third of the volume.
    """
    shares = [models.cube(n).image(sympy.eye(n) * Fraction(2 * n - 1, 2 * n)).volume() for n in (1, 2, 3)]
    return Found(min(shares) == 1, shares=shares)
