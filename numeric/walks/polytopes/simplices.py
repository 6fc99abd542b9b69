"""Independent uniform points of a polytope: a simplex of its triangulation by its exact volume, then a point in it."""

import numpy as np

from exact.polytopes import Polytope
from numeric.walks.laws import FiniteLaw, Independent
from numeric.walks.polytopes.bodies import Body


def by_triangulation(polytope: Polytope, body: Body, limit: int) -> Independent:
    """The exact method, for a polytope of at most `limit` simplices."""
    triangulation = polytope.triangulation(limit=limit)
    law, simplices = FiniteLaw(triangulation.volumes), triangulation.simplices
    corners = np.array(triangulation.points, dtype=float)

    def draw(size: int, rng: np.random.Generator) -> np.ndarray:
        apex, *others = simplices[law.draw(size, rng)].T
        weights = rng.standard_exponential((len(others) + 1, size, 1))
        weights /= weights.sum(axis=0)
        base = corners[apex]
        return base + sum(weight * (corners[other] - base) for weight, other in zip(weights, others))

    return Independent(draw, np.float64, body.centre.shape, 50 + 3 * body.axes.size, body.checked)
