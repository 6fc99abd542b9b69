"""Polygons with their lattice cubes, and the distribution functions behind δ."""

from fractions import Fraction
from typing import Any

import numpy as np

import exact
from exact.display import brief, decimal
from exact.errors import InputError, LimitError
from numeric.plots.canvas import EXACT, FAINT, SIMULATED, UPPER, canvas

MOST_CUBES = 3000
_POINTS, _MOST_BREAKS = 120, 40


def polygon(target: "exact.Polytope | exact.Relaxation", *, ax: Any = None) -> Any:
    """A polygon with its lattice points. For a relaxation, also their cubes and the enlarged polygon."""
    relaxation = target if isinstance(target, exact.Relaxation) else None
    inner = target.original if isinstance(target, exact.Relaxation) else target
    if inner.ambient_dimension != 2:
        raise InputError(f"a polygon has 2 coordinates, but this polytope has {inner.ambient_dimension}")
    corners, lattice = outline(inner), inner.lattice_points()
    points = lattice.array().astype(float) if lattice.count() <= MOST_CUBES else np.empty((0, 2))
    ax = canvas(ax)
    if relaxation:
        from matplotlib.collections import PolyCollection

        cubes = points[:, None] + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
        ax.add_collection(PolyCollection(list(cubes), facecolor="#fbe3c6", edgecolor=SIMULATED, linewidth=0.5))
        ax.plot(*outline(relaxation.polytope).T, "--", color=UPPER, label=f"enlarged, for ε = {brief(relaxation.eps)}")
    ax.plot(*corners.T, color=EXACT, label="polygon")
    size = 3.5 if len(points) < 400 else 1
    ax.plot(*points.T, "o", color=EXACT, markersize=size, label=f"{brief(lattice.count())} lattice points")
    width, height = np.ptp(corners, axis=0) + 1
    ax.set(xlabel="x₁", ylabel="x₂", aspect="equal" if 1 / 3 < width / height < 3 else "auto")
    ax.locator_params(integer=True)
    ax.legend(frameon=False, fontsize="small")
    return ax


def cdf(law: "exact.UniformSum", p: Any = None, *, ax: Any = None) -> Any:
    """The distribution function of a sum of uniforms, with its breakpoints. δ, its quantile at p, is marked."""
    low, high = law.support
    try:
        breaks = [low, *(piece.high for piece in law.pieces(_MOST_BREAKS))]
    except LimitError:
        breaks = []
    if breaks:
        margin = (high - low) / 20 or Fraction(1)
        ts = sorted({*breaks, *(low - margin + (high - low + 2 * margin) * k / _POINTS for k in range(_POINTS + 1))})
        curve = [(t, law.cdf(t)) for t in ts]
    else:  # the pieces are too many to write down, but quantiles can still be had
        tails = [Fraction(1, 2) ** k for k in range(6, 14)]
        levels = sorted({*tails, *(1 - x for x in tails), *(Fraction(k, 40) for k in range(1, 40))})
        curve = [(law.quantile_bounds(level, 4)[0], level) for level in levels]
    ax = canvas(ax)
    ax.plot(*np.array(curve, float).T, color=EXACT)
    ax.plot(np.array(breaks, float), [float(law.cdf(t)) for t in breaks], "o", color=EXACT, markersize=4)
    if p is not None:
        level, delta = exact.rational(p, "p"), law.quantile_bounds(p, 8)[1]
        ax.plot(np.array([curve[0][0], delta, delta], float), np.array([level, level, 0], float), color=FAINT)
        name = f"δ ≈ {decimal(delta)}, at p = {brief(level)}"
        ax.plot(float(delta), float(level), "*", color=SIMULATED, markersize=15, label=name)
        ax.legend(frameon=False, fontsize="small", loc="lower center", bbox_to_anchor=(0.5, 1))
    ax.set(xlabel="t", ylabel="P(sum ≤ t)")
    return ax


def outline(shape: "exact.Polytope") -> np.ndarray:
    """A polygon's vertices in order, with the first again at the end."""
    if shape.is_empty:
        raise InputError("the polygon is empty, so there is nothing to draw")
    shape.require_bounded()
    corners = np.array(shape.vertices(), float)
    order = np.argsort(np.arctan2(*(corners - corners.mean(axis=0)).T))
    return corners[[*order, order[0]]]
