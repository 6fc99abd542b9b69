"""The numbers of steps that Theorems 4.4.6 and 4.5.6 of Stanley (2019) demand. They are reported, and never run."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.numbers import rational_vector
from exact.polytopes import Polytope
from numeric.walks.arguments import proportion
from numeric.walks.polytopes.shaping import analytic_centre


@dataclass(frozen=True)
class RequiredSteps:
    """So many `steps` of this `radius` meet the theorem at `eps`. `ratio` is its measure of shape, d or s."""

    steps: int
    radius: float
    eps: float
    ratio: float


def required_steps(polytope: Polytope, method: str, eps: Any = None, start: Any = None) -> RequiredSteps:
    """What the theorem for "ball" or "dikin" demands from `start`, by default the analytic centre.

    For "dikin", `eps` is the distance from uniform, by default 1/4. For "ball" it must be under 1/(4m), with
    m = ⌈n·log d⌉, and is by default 1/(4m + 1). There m and the radius use logarithms to base 10, as the thesis's
    program does, and the radius is in the polytope's own units.

    >>> triangle = Polytope.from_points([(-2, -1), (3, -3), (3, 3)])
    >>> f"{required_steps(triangle, 'dikin', eps='1/9').steps:.3e}"
    '5.939e+10'
    """
    if method not in ("ball", "dikin"):
        raise InputError(f"the theorems are about the methods 'ball' and 'dikin', not {brief(method)!r}")
    centre, chart = analytic_centre(polytope), polytope.chart
    if not chart.dimension:
        raise InputError("the polytope is a single point")
    x = list(map(Fraction, centre.tolist())) if start is None else rational_vector(start, "start")
    if start is not None and x not in polytope:
        raise InputError(f"the start {brief(x, 100)} is outside the polytope")
    y = np.array(chart.coordinates(x), dtype=object)
    slacks = chart.b - chart.A @ y
    if min(slacks) <= 0:
        raise InputError("the start must not be on the boundary")
    eps = None if eps is None else proportion(eps, "eps")
    return _dikin(polytope, slacks, eps or 0.25) if method == "dikin" else _ball(polytope, y, slacks, eps)


def _dikin(polytope: Polytope, slacks: np.ndarray, eps: float) -> RequiredSteps:
    """The most lopsided chord runs from a facet to the point farthest from it, so s takes one programme a row."""
    A, b = polytope.chart.A, polytope.chart.b
    (m, n), inner = A.shape, Polytope(A, b)
    s = float(max((int(side) - inner.minimize(row).value) / slack - 1 for row, side, slack in zip(A, b, slacks)))
    steps = 7e8 * m * n * (n * math.log(20 * s * math.sqrt(m)) + math.log(32 / eps))
    return RequiredSteps(math.floor(steps) + 1, 1 / 40, eps, s)


def _ball(polytope: Polytope, y: np.ndarray, slacks: np.ndarray, eps: float | None) -> RequiredSteps:
    """d is the ratio of the smallest ball about the start that holds the polytope to the largest inside it."""
    chart, n = polytope.chart, polytope.dimension
    normals = (chart.A / slacks[:, None]).astype(float) @ np.linalg.pinv(chart.basis.astype(float)).T
    inner = 1 / float(np.linalg.norm(normals, axis=1).max())
    offsets = np.array(polytope.vertices(), dtype=object) - chart.lift(y.tolist())
    d = float(np.linalg.norm(offsets.astype(float), axis=1).max()) / inner
    m = max(1, math.ceil(n * math.log10(d)))
    if (eps := eps or 1 / (4 * m + 1)) >= 1 / (4 * m):
        raise InputError(f"the theorem needs eps under 1/{4 * m} for this polytope, not {eps:g}")
    radius = 1 / (10 * math.sqrt(n * math.log10(m / eps)))
    return RequiredSteps(math.ceil(801 * n * math.log(5 / eps) * (d / radius) ** 2), radius * inner, eps, d)
