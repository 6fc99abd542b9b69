"""Draws beside the exact law."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

import exact
from exact.branching import label
from exact.display import brief
from exact.errors import InputError
from exact.numbers import integer, rational
from numeric.plots.canvas import EXACT, SIMULATED, canvas, state_name
from numeric.plots.geometry import outline

MOST_BARS = 40
_BINS, _MOST_DOTS = 20, 4000
_PIECES, _STEPS = 10**6, 10**9  # for each bin, so that a picture never takes long


def draws(points: Any, target: Any, coordinate: int | None = None, *, ax: Any = None) -> Any:
    """Shares of states, dots in a polygon, or a histogram of one coordinate, each with what the target gives."""
    if isinstance(target, exact.Chain | Mapping):
        return _bars(_states(points, target), target if isinstance(target, Mapping) else target.stationary(), ax)
    lattice = getattr(target, "points", target)
    body = getattr(lattice, "polytope", target)
    if not isinstance(body, exact.Polytope):
        raise InputError(f"the target must be a chain, a Polytope, lattice points or a dict, not {brief(target)}")
    rows = np.asarray(points)
    if not rows.size or rows.shape[-1] != body.ambient_dimension:
        raise InputError(f"the draws have the shape {rows.shape}, but a point has {body.ambient_dimension} coordinates")
    rows = rows.reshape(-1, body.ambient_dimension)
    if coordinate is None and target is body and body.ambient_dimension == body.dimension == 2:
        return _dots(rows.astype(float), body, ax)
    if coordinate is None and target is not body and lattice.count() <= MOST_BARS:
        return _bars(
            list(map(tuple, rows.tolist())), dict.fromkeys(target, 1) if target is lattice else target.law(), ax
        )
    j = int(np.argmax(np.ptp(rows, axis=0) > 0)) if coordinate is None else integer(coordinate, "coordinate", 0)
    if j >= body.ambient_dimension:
        raise InputError(f"coordinate must be under {body.ambient_dimension}, not {j}")
    return _histogram(rows[:, j].astype(float), *_marginal(target, lattice, body, j), f"x[{j}]", ax)


def _states(points: Any, target: Any) -> list[Any]:
    """The labels in an array (chains, draws) or (draws,), where a tuple may be a row of numbers."""
    found: Any = label(points)
    return list(found) if not found or found[0] in target else [x for chain in found for x in chain]


def _bars(states: list[Any], weights: Mapping[Any, Any], ax: Any) -> Any:
    law = {state: rational(weight, "a weight") for state, weight in weights.items()}
    kept = set(sorted(law, key=law.__getitem__, reverse=True)[:MOST_BARS])
    shown, counts, total = [state for state in law if state in kept], Counter(states), sum(law.values())
    names, ax = list(map(state_name, shown)), canvas(ax)
    shares = [counts[state] / max(len(states), 1) for state in shown]
    ax.bar(range(len(shown)), shares, color=SIMULATED, label=f"{len(states):,} draws")
    lefts = np.arange(len(shown)) - 0.4
    ax.hlines([float(law[state] / total) for state in shown], lefts, lefts + 0.8, EXACT, linewidth=2, label="exact")
    crowded = sum(map(len, names)) > 50
    ax.set_xticks(range(len(shown)), names, rotation=90 * crowded, fontsize=7 if crowded else 10, parse_math=False)
    ax.set(ylabel="probability", xlabel=f"the {len(shown)} likeliest of {len(law):,} states" * (len(law) > len(shown)))
    return _with_legend(ax)


def _dots(rows: np.ndarray, body: "exact.Polytope", ax: Any) -> Any:
    ax = canvas(ax)
    ax.plot(*rows[:: len(rows) // _MOST_DOTS + 1].T, ".", color=SIMULATED, markersize=2, zorder=1)
    ax.plot(*outline(body).T, color=EXACT)
    ax.plot(*map(float, body.mean()), "+", color=EXACT, markersize=14, markeredgewidth=2, label="exact mean")
    ax.plot(*rows.mean(axis=0), "x", color="#8a4a00", markersize=9, label=f"mean of {len(rows):,} draws")
    ax.set(xlabel="x[0]", ylabel="x[1]")
    return _with_legend(ax)


def _histogram(values: np.ndarray, edges: list[Fraction], masses: list[Fraction], name: str, ax: Any) -> Any:
    ax, bins = canvas(ax), np.array(edges, float)
    shares = np.histogram(values, bins)[0] / len(values)
    ax.stairs(shares, bins, fill=True, color=SIMULATED, label=f"{len(values):,} draws")
    ax.stairs(np.array(masses, float), bins, color=EXACT, linewidth=2, label="exact")
    ax.set(xlabel=name, ylabel="probability of each bin")
    return _with_legend(ax)


def _marginal(target: Any, lattice: Any, body: "exact.Polytope", j: int) -> tuple[list[Fraction], list[Fraction]]:
    """The edges of bins along coordinate j, and the exact probability of each."""
    axis = [int(k == j) for k in range(body.ambient_dimension)]
    low, high = body.minimize(axis).value, body.maximize(axis).value
    if target is body and low < high:
        edges = [low + (high - low) * k / _BINS for k in range(_BINS + 1)]
    else:  # whole numbers lie inside the bins, the same number in each
        first, width = low // 1 - Fraction(1, 2), (high - low) // (2 * _BINS) + 1
        edges = [first + width * k for k in range((high - first) // width + 2)]

    def mass_below(edge: Fraction) -> Any:
        if target is body:
            part = exact.Polytope([*body.A, axis], [*body.b, edge], body.equations)
            return part.volume("lattice", limit=_PIECES) if part.dimension == body.dimension else 0
        chart = lattice.chart
        return exact.Polytope([*chart.A, chart.basis[:, j]], [*chart.b, edge - chart.origin[j]]).count(limit=_STEPS)

    if target is lattice:
        below = list(map(mass_below, edges))
    else:
        law = target.law()
        below = [sum(p for x, p in law.items() if x[j] < edge) for edge in edges]
    return edges, [Fraction(b - a, below[-1]) for a, b in pairwise(below)]


def _with_legend(ax: Any) -> Any:
    ax.legend(frameon=False, fontsize="small", ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax
