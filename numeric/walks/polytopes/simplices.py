"""Independent uniform points of a polytope, from simplices: normalised exponentials are uniform weights in each."""

import numpy as np
from flint import fmpq_mat

from exact.linalg.dense import independent_columns, to_fmpz_mat, to_fractions
from exact.numbers import integer
from exact.polytopes import Polytope
from exact.polytopes.charts import Chart
from numeric.walks.laws import Draw, FiniteLaw, Independent
from numeric.walks.polytopes.bodies import Body


def exact_draws(polytope: Polytope, body: Body, limit: int = 10**6) -> Independent:
    """The exact method, for a product of simplices or a polytope that `limit` simplices make up."""
    draw = _by_factors(polytope.chart) or _by_triangulation(polytope, integer(limit, "limit", 1))
    return Independent(draw, np.float64, body.centre.shape, 50 + 2 * body.axes.size, body.checked)


def _by_triangulation(polytope: Polytope, limit: int) -> Draw:
    """A simplex is chosen by its exact volume, and then a point in it."""
    triangulation = polytope.triangulation(limit=limit)
    law, simplices = FiniteLaw(triangulation.volumes), triangulation.simplices
    corners = np.array(triangulation.points, dtype=float)

    def draw(size: int, rng: np.random.Generator) -> np.ndarray:
        apex, *others = simplices[law.draw(size, rng)].T
        weights = rng.standard_exponential((len(others) + 1, size, 1))
        weights /= weights.sum(axis=0)
        base = corners[apex]
        return base + sum(weight * (corners[other] - base) for weight, other in zip(weights, others))

    return draw


def _by_factors(chart: Chart) -> Draw | None:
    """Draws from an affine image of a product of simplices, such as a box, or None if the polytope is not one.

    It is one if each edge from a vertex changes just one slack beyond those of the vertex's own facets. Edges that
    change the same slack span a factor.
    """
    m, d = chart.A.shape
    if m > 2 * d:
        return None
    tight = independent_columns(to_fmpz_mat(chart.A.T))
    others = np.setdiff1d(np.arange(m), tight)
    edges = -to_fmpz_mat(chart.A[tight].T).inv()
    rates = np.array(to_fractions(edges * to_fmpz_mat(chart.A[others].T)), dtype=object)
    if ((rates != 0).sum(axis=1) != 1).any():
        return None
    factor = (rates != 0).argmax(axis=1)
    vertex = to_fractions(-fmpq_mat(to_fmpz_mat(chart.b[None, tight])) * edges)[0]
    lengths = (chart.b - chart.A @ np.array(vertex, dtype=object))[others[factor]] / rates[np.arange(d), factor]
    spans = (lengths[:, None] * np.array(to_fractions(edges * to_fmpz_mat(chart.basis)), dtype=object)).astype(float)
    corner, members = np.array(chart.lift(vertex), dtype=float), np.eye(m - d)[factor]

    def draw(size: int, rng: np.random.Generator) -> np.ndarray:
        weights = rng.standard_exponential((size, d))
        totals = weights @ members + rng.standard_exponential((size, m - d))
        return corner + weights / totals[:, factor] @ spans

    return draw
