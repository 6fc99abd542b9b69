"""Whether rounding ever leaves a polytope (Stanley, 2019, Definition 4.3.1)."""

import itertools
import math
from collections.abc import Iterator, Sequence

from exact.counting import LatticePoints
from exact.errors import refuse_past
from exact.polytopes import Polytope
from exact.progress import progress
from exact.relaxation.rows import Row, cube, region

TRIAL_STEPS = 1_000
"""The steps charged for trying one point."""

_BATCH = 64


def is_neat(rows: Sequence[Row], polytope: Polytope, limit: int) -> bool:
    """Whether no lattice point outside the polytope has a cube that reaches into its interior.

    Such a point breaks a facet's inequality, and breaks none by the radius of a cube or more. So those are tried.
    """
    dimension = polytope.dimension
    rows = [row for row in rows if row.radius]
    farthest = [math.ceil(row.bound + row.radius) - 1 for row in rows]
    if all(far == row.top for row, far in zip(rows, farthest)):
        return True
    halo = [(row.normal, far) for row, far in zip(rows, farthest)]
    inside = [(row.normal, row.bound) for row in rows]
    facets = (Row.of(polytope.A[i], polytope.b[i]) for i in polytope.facet_rows())
    beyond = [region([*halo, row.at_least(row.top + 1)], dimension).lattice_points() for row in facets]
    with progress("Trying the points outside") as advance:
        for tried, point in enumerate(_scattered(beyond, 1000 * limit)):
            refuse_past(limit, tried * TRIAL_STEPS, "deciding whether the polytope is neat takes over {} steps")
            if region(inside + cube(point), dimension).dimension == dimension:
                return False
            advance()
    return True


def _scattered(regions: Sequence[LatticePoints], limit: int) -> Iterator[Sequence[int]]:
    """Every point of the regions: one of each, which needs no count, and then all in an order that jumps about."""
    for points in regions:
        if (point := points.some_point(limit)) is not None:
            yield point
    counts = [points.count(limit) for points in regions]
    for start in range(0, max(counts), _BATCH):
        for points, count in zip(regions, counts):
            if start < count:
                stride = next(s for s in itertools.count(count * 618 // 1000) if math.gcd(s, count) == 1)
                ranks = [k * stride % count for k in range(start, min(start + _BATCH, count))]
                yield from points.unrank(ranks, limit).tolist()
