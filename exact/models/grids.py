"""The walk on the points of a grid that lie in a polytope."""

import math
from collections.abc import Iterator, Sequence
from numbers import Integral
from operator import add, mul
from typing import Any

from exact.chains.building import STATE_LIMIT
from exact.display import brief
from exact.errors import InputError
from exact.models.arguments import read_positive
from exact.models.model import STAY, Model, Proposal, local_chain
from exact.numbers import integer_vector, primitive
from exact.polytopes import Polytope

_SWEEPS = 100
_COUNTING_STEPS = 1000  # for each state that may be listed


def grid_walk(P: Polytope, spacing: Any = 1, start: Any = None, *, limit: int = STATE_LIMIT) -> Model:
    """Step to one of the 2d nearest grid points, or stay if it is outside P. A thin P may make this reducible.

    A state x is a tuple of integers, and stands for the point spacing · x. In a flat P, the steps are a reduced
    basis of the grid in its affine hull.

    >>> from exact.models import simplex
    >>> grid_walk(simplex(2), spacing="1/4").size
    15
    """
    if not isinstance(P, Polytope):
        raise InputError(f"P must be a Polytope, not {brief(P)}")
    P.require_bounded()
    if (h := read_positive(spacing, "spacing")) != 1:
        P = Polytope(P.A, [b / h for b in P.b], (P.equations[0], [f / h for f in P.equations[1]]))
    points = P.lattice_points()
    centre = None if P.is_empty else tuple(map(round, P.interior_point()))
    first: Any = centre if start is None else tuple(integer_vector(start, "start"))
    if start is None and centre and centre not in P:
        first = points.some_point()
    if centre is None or first is None or points.chart is None:
        raise InputError("P holds no point of the grid; try a smaller `spacing`")
    if len(first) != P.ambient_dimension:
        raise InputError(f"start has {len(first)} coordinates, but P has {P.ambient_dimension}")
    steps = [[sign * c for c in vector] for vector in points.chart.basis.tolist() for sign in (1, -1)]
    rows = [(row[:-1], row[-1]) for row in (primitive([*a, b]) for a, b in zip(P.A, P.b))]
    rises = [{i: rise for i, (a, _) in enumerate(rows) if (rise := sum(map(mul, a, step))) > 0} for step in steps]
    walls = [[(rows[i][0], rows[i][1] - rise) for i, rise in ahead.items()] for ahead in rises]
    if start is None:
        first = _towards(centre, first, steps, walls)

    def propose(x: Sequence[int], k: int) -> Proposal:
        for a, b in walls[k]:
            if sum(map(mul, a, x)) > b:
                return STAY
        return [(slice(None), list(map(add, x, steps[k])))], None

    def at_least() -> Iterator[int]:
        yield _points_in_a_box([b - sum(map(mul, a, first)) for a, b in rows], rises)
        yield points.count(_COUNTING_STEPS * max(limit, STATE_LIMIT))

    return local_chain(
        propose,
        len(steps),
        first,
        contains=lambda x: all(isinstance(c, Integral) for c in x) and x in points,
        listing=lambda: points,
        at_least=at_least,
        limit=limit,
    )


def _towards(
    centre: Sequence[int], x: tuple[int, ...], steps: list[list[int]], walls: list[list[tuple[list[int], int]]]
) -> tuple[int, ...]:
    """A grid point near the centre, reached from x by whole runs of steps that stay inside."""
    for _ in range(_SWEEPS):
        before = x
        for step, ahead in zip(steps, walls):
            run = sum(s * (c - y) for s, c, y in zip(step, centre, x)) // sum(map(mul, step, step))
            if run > 0:
                run = min(run, *(1 + (b - sum(map(mul, a, x))) // sum(map(mul, a, step)) for a, b in ahead))
                x = tuple(y + run * s for y, s in zip(x, step))
        if x == before:
            break
    return x


def _points_in_a_box(slacks: list[int], rises: list[dict[int, int]]) -> int:
    """The points of a box that is grown around the start, on all sides in turn, for as long as it stays inside."""
    reach, stride, growing = [0] * len(rises), 1, True
    while growing:
        growing = False
        for k, ahead in enumerate(rises):
            if (room := min(stride, *(slacks[i] // rise for i, rise in ahead.items()))) > 0:
                reach[k], growing = reach[k] + room, True
                for i, rise in ahead.items():
                    slacks[i] -= room * rise
        stride *= 2
    return math.prod(forward + 1 + back for forward, back in zip(reach[::2], reach[1::2]))
