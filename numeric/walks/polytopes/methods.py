"""The methods for a polytope, with their options, and the choice among them."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.models.polytopes import CrossPolytope, simplex
from exact.numbers import rational
from exact.polytopes import Polytope
from numeric.walks.arguments import build, float_points, refuse_outside
from numeric.walks.filters import Filtered
from numeric.walks.laws import Independent
from numeric.walks.pilots import Pilot
from numeric.walks.polytopes.axes import sparse_axes
from numeric.walks.polytopes.bodies import Body, centred
from numeric.walks.polytopes.shaping import nearly_isotropic
from numeric.walks.polytopes.simplices import exact_draws
from numeric.walks.polytopes.walks import Ball, Billiard, Coordinate, Dikin, HitAndRun, SparseCoordinate
from numeric.walks.walk import Walk


def polytope_walk(polytope: Polytope, method: str = "auto", **options: Any) -> Walk:
    """The walk that `method` names, for the uniform law on the polytope."""
    methods: dict[str, Callable[..., Walk]] = {
        "auto": _auto,
        "ball": _ball,
        "dikin": _dikin,
        "hit-and-run": _hit_and_run,
        "coordinate": _coordinate,
        "billiard": _billiard,
        "exact": functools.partial(exact_draws, polytope),
    }
    if isinstance(polytope, CrossPolytope) and method in ("auto", "exact") and not options:
        return _cross_draws(polytope)
    body = centred(polytope)
    if not body.dimension and method in methods:
        return Independent.constant(body.centre, body.checked)
    return build(methods, method, "a polytope", body, **options)


def _cross_draws(polytope: CrossPolytope) -> Walk:
    """Its facets are too many to walk by, and it needs none to draw a point or to test one."""
    d = polytope.ambient_dimension
    centred(simplex(1, polytope.radius))  # refuses a radius that floats cannot hold

    def checked(points: Any) -> np.ndarray:
        points = float_points(points, d)
        refuse_outside(points, polytope.holds(points), "the polytope")
        return points

    return Independent(polytope.draw, np.float64, (d,), 30 * d, checked)


def _auto(body: Body) -> Walk:
    """Sweeps along sparse axes if a pilot shows that they forget sooner than a billiard would."""
    return _sparse_walk(body, Billiard.cost_on(body)) or _billiard(body)


def _coordinate(body: Body, rounded: bool = True) -> Walk:
    sparse = rounded and _sparse_walk(body, 10 * Billiard.cost_on(body))
    return sparse or Coordinate(*_framed(body, rounded))


def _sparse_walk(body: Body, most_cost: float) -> Walk | None:
    """The walk along sparse axes, if there are some, and a nearly independent draw costs no more than this."""
    if not (axes := sparse_axes(body)):
        return None
    walk = SparseCoordinate(body, axes)
    walk.thin = Pilot(walk).decorrelation(walk.features, max(1, most_cost / walk.cost)) or 0
    return walk if walk.thin else None


def _billiard(body: Body) -> Walk:
    return Billiard(nearly_isotropic(body))


def _hit_and_run(body: Body, rounded: bool = True) -> Walk:
    return HitAndRun(*_framed(body, rounded))


def _dikin(body: Body, radius: Any = None, lazy: bool = False) -> Walk:
    return Dikin(nearly_isotropic(body), _radius(radius), bool(lazy))


def _ball(
    body: Body,
    radius: Any = None,
    lazy: bool = False,
    speedy: bool = False,
    rescale: bool = False,
    rounded: bool = True,
) -> Walk:
    if rescale and not speedy:
        raise InputError("`rescale` corrects the speedy walk's law, so it needs `speedy` too")
    walk = Ball(*_framed(body, rounded), _radius(radius), bool(lazy))
    if speedy:
        walk.become_speedy()
    return _Rescaled(walk, body) if rescale else walk


class _Rescaled(Filtered):
    """Algorithm 4.4.11 of Stanley (2019): stretch a speedy walk's draws by 2d/(2d - 1), and keep those still inside.

    That drops the rim, where the speedy law is thin. The stretch is about the analytic centre.
    """

    def __init__(self, walk: Walk, body: Body) -> None:
        self.method, self.dtype, self.shape, self.body = walk.method, walk.dtype, walk.shape, body
        self.stretch = 2 * body.dimension / (2 * body.dimension - 1)
        super().__init__(walk)

    def accepts(self, trials: np.ndarray) -> np.ndarray:
        return self.body.slacks(self.points(trials)).min(axis=1) >= 0

    def points(self, trials: np.ndarray) -> np.ndarray:
        return self.body.centre + (trials - self.body.centre) * self.stretch

    def trials(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        return self.body.centre + (self.body.checked(points) - self.body.centre) / self.stretch


def _framed(body: Body, rounded: bool) -> tuple[Body, np.ndarray | None]:
    """The body near isotropic position, and unless `rounded` the metric of the polytope's own coordinates."""
    body = nearly_isotropic(body)
    if rounded:
        return body, None
    is_flat = body.dimension < len(body.centre)
    return body, np.linalg.qr(body.axes.T)[0].T @ body.inverse if is_flat else body.inverse


def _radius(radius: Any) -> float | None:
    if radius is not None and not 1e-100 < rational(radius, "radius") < 1e100:
        raise InputError(f"radius must be a positive number between 1e-100 and 1e100, not {brief(radius)}")
    return None if radius is None else float(rational(radius))
