"""The methods for lattice points, with their options, and the choice among them."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from exact.errors import LimitError
from numeric.walks.arguments import build
from numeric.walks.lattices.connection import refuse_disconnected
from numeric.walks.lattices.hypergeometric import LARGEST_TOTAL
from numeric.walks.lattices.independent import LISTED, exact_draws, has_random_tables, uniform_tables
from numeric.walks.lattices.moves import MoveWalk, markov_moves, read_moves
from numeric.walks.lattices.sets import PointSet
from numeric.walks.lattices.weights import WeighedWalk
from numeric.walks.pilots import Pilot
from numeric.walks.walk import Walk

QUICK_COUNT = 3 * 10**7
"""The work, in about nanoseconds, that "auto" spends to learn whether the points are few."""

SLOW_COUNT = 10**10
MOST_COORDINATES = 400
"""When no walk will do, it spends this much on counting and then tries rounding, unless the points are longer."""


def lattice_walk(target: Any, method: str = "auto", **options: Any) -> Walk:
    """The walk that `method` names, on lattice points that are uniform or weighted."""
    methods: dict[str, Callable[..., Walk]] = {
        "auto": _auto,
        "simple": functools.partial(_by_moves, "simple"),
        "heat-bath": functools.partial(_by_moves, "heat-bath"),
        "round": _round,
        "exact": exact_draws,
    }
    return build(methods, method, "lattice points", PointSet(target), **options)


def _auto(target: PointSet, moves: Any = None, check_moves: bool = True) -> Walk:
    """The first method that is within its limits. Each has exactly the target's law, and can reach every point."""
    method = "jump" if _weighed_in_python(target) else "heat-bath"
    if moves is not None:
        return _by_moves(method, target, moves, check_moves)
    if target.hypergeometric and has_random_tables(target):
        return exact_draws(target)
    if by_rejection := uniform_tables(target, 300 * len(target.point)):
        return by_rejection
    with contextlib.suppress(LimitError):
        return _few(target)
    if target.table is None and not target.weighted:
        with contextlib.suppress(LimitError):
            return _round(target, max_trials=200)
    walk = None
    try:
        walk = _move_walk(method, target, markov_moves(target, limit=5000), check_moves, by_margins=True)
        walk.schedule()
        return walk
    except LimitError as error:
        obstacle = error
    if len(target.point) <= MOST_COORDINATES:
        with contextlib.suppress(LimitError):
            target.points.count(SLOW_COUNT)
            return exact_draws(target)
        if not target.weighted:
            with contextlib.suppress(LimitError):
                return _round(target)
    if walk:
        return walk  # it can still run on a schedule that the user gives
    raise LimitError(f"no method is within its default limits on this target; for a walk by moves, {obstacle}")


def _few(target: PointSet) -> Walk:
    """Exact draws, if the points are quick to count and to list. Weights in Python cost too much to walk by."""
    slow = _weighed_in_python(target)
    if not slow and (len(target.point) > 25 if target.table is not None else target.chart.dimension > 10):
        raise LimitError("a set of this dimension is sooner walked than counted")
    most = 10**6 if slow else 10**4 if target.weighted else LISTED // 10 // max(1, len(target.point))
    if target.points.count(QUICK_COUNT * (100 if slow else 1)) > most:
        raise LimitError("the points are too many to list")
    return exact_draws(target)


def _weighed_in_python(target: PointSet) -> bool:
    return bool(target.weighted) and not (target.hypergeometric and sum(target.point) <= LARGEST_TOTAL)


def _round(target: PointSet, **options: Any) -> Walk:
    from numeric.walks.lattices.rounding import rounding_walk

    return rounding_walk(target, **options)


def _by_moves(method: str, target: PointSet, moves: Any = None, check_moves: bool = True) -> Walk:
    if moves is None:
        return _move_walk(method, target, markov_moves(target), check_moves)
    moves = read_moves(target, moves)
    if check_moves and target.chart.dimension:
        refuse_disconnected(target, moves, lambda: Pilot(_auto(PointSet(target.points))).run(16, 20)[0])
    return _move_walk(method, target, moves, check_moves)


def _move_walk(
    method: str, target: PointSet, moves: np.ndarray | None, check_moves: bool, by_margins: bool = False
) -> Walk:
    """The walk, or a constant if the target is one point: no move leaves it, and the moves connect the target."""
    if moves is None:
        assert target.table is not None
        alone = min(sum(map(bool, sums)) for sums in (target.table.row_sums, target.table.column_sums)) < 2
    else:
        alone = not any(
            tuple(target.point + sign * move) in target.points for move in moves.astype(object) for sign in (1, -1)
        )
        alone = alone and (not len(moves) or target.points.count() == 1)
    if alone:
        return exact_draws(target) if _weighed_in_python(target) else target.constant()
    if _weighed_in_python(target):
        return WeighedWalk(target, method, moves, check_moves)
    return MoveWalk(target, method, moves, by_margins)
