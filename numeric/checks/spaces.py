"""Choosing how to see a target, from its kind and its size."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

import exact
from exact.branching import label
from exact.display import brief
from exact.errors import InputError, LimitError
from exact.numbers import common_denominator, rational
from numeric.checks.polytopes import PolytopeSpace
from numeric.checks.regions import Space
from numeric.checks.states import ListedSpace, SampledSpace, Vectors

LISTED = 30_000
"""The most lattice points whose law is worked out point by point."""

LISTED_FREEDOM = 50
"""Tables with more degrees of freedom are taken to be too many to list or to count, without a look."""


def space_of(target: Any, for_crossings: bool = False, draw: Callable[..., Any] | None = None) -> Space:
    """The regions for this target. Those `for_crossings` need no probabilities, and `draw` may supply their pilot."""
    if isinstance(target, exact.Polytope):
        return PolytopeSpace(target)
    if isinstance(target, Mapping | list | tuple | np.ndarray):
        return ListedSpace(target, _normalised(read_weights(target)))
    from exact.chains import Chain

    if isinstance(target, Chain):
        try:
            return ListedSpace(target, target.stationary())
        except LimitError:
            return _sampled(target, None, draw)
    return _lattice_space(target, for_crossings, draw)


def read_weights(target: Any) -> dict[Hashable, Any]:
    """The weight of each state of a discrete target, as it was given. A list weighs the states 0, 1, 2, …."""
    if isinstance(target, exact.Chain):
        target = target.stationary()
    elif not isinstance(target, Mapping | list | tuple | np.ndarray):
        from exact.counting import LatticePoints, WeightedPoints

        if not isinstance(target, LatticePoints | WeightedPoints):
            raise InputError(f"weights must be a dict, a list, a chain or lattice points, not {brief(target)}")
        if not (listed := _few(target.points if isinstance(target, WeightedPoints) else target)):
            raise LimitError(f"the target has over {LISTED:,} points; pass it as a dict of states and weights")
        target = target.law() if isinstance(target, WeightedPoints) else dict.fromkeys(listed, 1)
    weights = {label(x): w for x, w in (target.items() if isinstance(target, Mapping) else enumerate(target))}
    values = [_number(weight, state) for state, weight in weights.items()]
    if min(values, default=0) < 0 or not any(values):
        raise InputError("the weights must be non-negative, and not all zero")
    return weights


def _lattice_space(target: Any, for_crossings: bool, draw: Callable[..., Any] | None) -> Space:
    from exact.counting import LatticePoints, WeightedPoints
    from exact.fibers import Tables
    from numeric.checks.lattices import Lattice, LineSpace, Margins

    if not isinstance(target, LatticePoints | WeightedPoints):
        kinds = "a chain, a Polytope, lattice points or a dict of weights"
        raise InputError(f"the target must be {kinds}, not {brief(target)}")
    points = target.points if isinstance(target, WeightedPoints) else target
    if isinstance(points, Tables):
        freedom = math.prod(max(sum(map(bool, sums)) - 1, 0) for sums in (points.row_sums, points.column_sums))
        if target is points and for_crossings and not draw and freedom > LISTED_FREEDOM:
            raise LimitError(f"uniform tables with {freedom:,} degrees of freedom may take hours to count")
        listed = None if freedom > LISTED_FREEDOM else _few(points)
        vectors: Lattice | Margins = Margins(points)
    else:
        listed = _few(points)
        vectors = Lattice(points)
    if listed:
        law = target.law() if isinstance(target, WeightedPoints) else dict.fromkeys(listed, Fraction(1, len(listed)))
        return ListedSpace(target, law, vectors)
    if target is points and not for_crossings:
        return LineSpace(points, vectors)
    return _sampled(target, vectors, draw)


def _sampled(target: Any, vectors: Vectors | None, draw: Callable[..., Any] | None) -> Space:
    try:
        return SampledSpace(target, vectors, draw)
    except LimitError as error:
        cause = str(error).partition(";")[0]
        advice = "check_invariance with your own `draw`" + ("" if vectors else ", or check_trace on consecutive states")
        raise LimitError(f"the target can be neither listed nor drawn exactly ({cause}); use {advice}") from None


def _few(points: Iterable[Any]) -> list[Any] | None:
    """The points, if they are few enough to list. That takes no count, which could cost far more."""
    listed = list(itertools.islice(points, LISTED + 1))
    if not listed:
        raise InputError("the target has no points")
    return listed if len(listed) <= LISTED else None


def _normalised(weights: dict[Hashable, Any]) -> dict[Hashable, Fraction]:
    numerators, _ = common_denominator(_number(weight, state) for state, weight in weights.items())
    total = sum(numerators)
    return {state: Fraction(weight, total) for state, weight in zip(weights, numerators)}


def _number(weight: Any, state: Hashable) -> Fraction:
    """A float at its binary value, since the simplest fractions of many floats have a huge common denominator."""
    if isinstance(weight, float | np.floating) and math.isfinite(weight):
        return Fraction(float(weight))
    return rational(weight, f"the weight of {brief(state)}")
