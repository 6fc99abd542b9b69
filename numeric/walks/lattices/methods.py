"""The methods for lattice points, with their options, and the choice among them."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from exact.errors import LimitError
from numeric.walks.arguments import build
from numeric.walks.lattices.connection import refuse_disconnected
from numeric.walks.lattices.independent import LISTED, exact_draws, has_random_tables, uniform_tables
from numeric.walks.lattices.moves import MoveWalk, markov_moves, read_moves
from numeric.walks.lattices.sets import PointSet
from numeric.walks.laws import Independent
from numeric.walks.pilots import Pilot
from numeric.walks.walk import Walk

QUICK_COUNT = 3 * 10**7
"""The work, in about nanoseconds, that "auto" spends to learn whether the points are few."""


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


def _auto(target: PointSet, moves: Any = None) -> Walk:
    """The first method that is within its limits. Each has exactly the target's law, and can reach every point."""
    if moves is not None:
        return _by_moves("heat-bath", target, moves)
    if target.hypergeometric and has_random_tables(target):
        return exact_draws(target)
    if walk := uniform_tables(target, 300 * len(target.point)):
        return walk
    choices: list[Callable[[], Walk]] = [lambda: _listed(target)]
    if target.table is None and not target.weighted:
        choices.append(lambda: _round(target, max_trials=200))
    choices.append(lambda: _mixing(_move_walk("heat-bath", target, markov_moves(target, limit=5000))))
    choices.append(lambda: exact_draws(target))
    if not target.weighted:
        choices.append(lambda: _round(target))
    for choice in choices:
        with contextlib.suppress(LimitError):
            return choice()
    raise LimitError(
        "no method is within its default limits on this target; "
        "name one and lift its limit, or pass `moves`, `thin` and `burn_in`"
    )


def _listed(target: PointSet) -> Walk:
    """Exact draws, if the points are quick to count and to list. Weights in Python cost too much to walk by."""
    slow = target.weighted and not target.hypergeometric
    if not slow and (len(target.point) > 25 if target.table is not None else target.chart.dimension > 10):
        raise LimitError("a set of this dimension is sooner walked than counted")
    most = 10**6 if slow else 10**4 if target.weighted else LISTED // 10 // max(1, len(target.point))
    if target.points.count(QUICK_COUNT * (100 if slow else 1)) > most:
        raise LimitError("the points are too many to list")
    return exact_draws(target)


def _mixing(walk: Walk) -> Walk:
    walk.schedule()
    return walk


def _round(target: PointSet, **options: Any) -> Walk:
    from numeric.walks.lattices.rounding import rounding_walk

    return rounding_walk(target, **options)


def _by_moves(method: str, target: PointSet, moves: Any = None, check_moves: bool = True) -> Walk:
    if moves is None:
        return _move_walk(method, target, markov_moves(target))
    moves = read_moves(target, moves)
    if check_moves and target.chart.dimension:
        refuse_disconnected(target, moves, lambda: Pilot(_auto(PointSet(target.points))).run(16, 20)[0])
    return _move_walk(method, target, moves)


def _move_walk(method: str, target: PointSet, moves: np.ndarray | None) -> Walk:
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
        return Independent.constant(np.array(target.point, target.dtype), target.checked)
    return MoveWalk(target, method, moves)
