"""Independent draws of lattice points, with no walk."""

import numpy as np

from exact.counting.region import STEP_LIMIT
from exact.errors import InputError
from exact.numbers import integer
from numeric.walks.lattices.compositions import Compositions
from numeric.walks.lattices.hypergeometric import LARGEST_TOTAL, dealt_tables, random_tables
from numeric.walks.lattices.sets import PointSet
from numeric.walks.laws import Draw, FiniteLaw, Independent, integers_below
from numeric.walks.streams import new_streams

LISTED = 10**7
"""Up to so many numbers, a uniform target is listed once, and a draw is a look-up."""


def exact_draws(target: PointSet, limit: int | None = None) -> Independent:
    """The exact method. `limit` bounds the work of counting, or the number of points that are weighed."""
    limit = None if limit is None else integer(limit, "limit", 0)
    if target.hypergeometric and has_random_tables(target):
        return hypergeometric_tables(target)
    if target.weighted:
        rows = target.points.array(10**6 if limit is None else limit)
        if not any(weights := [target.weighted.weight(row) for row in rows]):
            raise InputError("every weight is zero")
        law = FiniteLaw(weights)
        return _walk(target, lambda size, rng: rows[law.draw(size, rng)], 50)
    limit = STEP_LIMIT if limit is None else limit
    if walk := uniform_tables(target, 3e5):
        return walk
    count = target.points.count(limit)
    if count * len(target.point) <= LISTED:
        rows = target.points.array()
        return _walk(target, lambda size, rng: rows.take(rng.integers(count, size=size), axis=0), 10)
    walk = _walk(target, lambda size, rng: target.points.unrank(integers_below(count, size, rng), limit), 100)
    walk.threaded = False
    return walk


def uniform_tables(target: PointSet, most_cost: float) -> Independent | None:
    """Uniform two-way tables by rejection, if one takes no more than so many nanoseconds."""
    if target.weighted or target.table is None or not has_random_tables(target):
        return None
    sampler = Compositions(target.table.row_sums, target.table.column_sums, most_cost)
    return _walk(target, sampler.draw, sampler.cost) if sampler.cost <= most_cost else None


def has_random_tables(target: PointSet) -> bool:
    """Whether the points are two-way tables with a total that the table samplers can hold."""
    return target.table is not None and 0 < sum(target.table.row_sums) <= LARGEST_TOTAL


def hypergeometric_tables(target: PointSet) -> Independent:
    """Two-way tables under the hypergeometric law: an observation at a time if they are few, or else a cell."""
    assert target.table is not None
    row_sums, column_sums = np.array(target.table.row_sums), np.array(target.table.column_sums)

    def draw(size: int, rng: np.random.Generator) -> np.ndarray:
        shape, stream = (len(row_sums), len(column_sums)), new_streams(1, rng)[0]
        if row_sums.sum() < 15 * (len(row_sums) - 1) * (len(column_sums) - 1):
            deck = np.repeat(np.arange(len(column_sums), dtype=np.uint32), column_sums)
            dealt_tables(stream, row_sums, deck, out := np.zeros((size, *shape), np.int64))
            return out.reshape(size, *target.shape)
        random_tables(stream, row_sums, column_sums, out := np.empty((*shape, size), np.int64))
        return out.reshape(*target.shape, size).T.copy()

    return _walk(target, draw, 30 * len(target.point))


def _walk(target: PointSet, draw: Draw, cost: float) -> Independent:
    return Independent(draw, target.dtype, target.shape, cost + len(target.point), target.checked)
