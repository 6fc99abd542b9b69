"""`LatticePoints`: the points of a lattice that lie in a polytope."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from exact.counting.chart import LatticeChart, affine_image, read_basis
from exact.counting.region import STEP_LIMIT, Region
from exact.counting.weighted import WeightedPoints
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.numbers import integer, integer_array, integer_vector, rational_vector
from exact.polytopes import Polytope

_LISTED_ENTRIES = 10**8


class LatticePoints:
    """The points of Zⁿ in a bounded polytope, or those of the lattice that the columns of `basis` generate.

    Nothing is listed until it is asked for. Iteration, `array` and `unrank` share one fixed order.

    >>> points = LatticePoints(Polytope([[-1, 0], [0, -1], [1, 1]], [0, 0, 10**9]))
    >>> points.count(), points.mean()[0]
    (500000001500000001, Fraction(1000000000, 3))
    >>> next(iter(points)), (5, 7) in points
    ((0, 0), True)
    """

    def __init__(self, polytope: Polytope | Callable[[], Polytope], basis: Any = None) -> None:
        if not (isinstance(polytope, Polytope) or callable(polytope)):
            raise InputError(f"polytope must be a Polytope, not {brief(polytope)}")
        self._polytope = polytope
        self._vectors = None if basis is None else read_basis(basis, self.polytope.ambient_dimension)
        self._sums: dict[int, np.ndarray] = {}

    def __repr__(self) -> str:
        lattice = f"Z^{self.polytope.ambient_dimension}" if self._vectors is None else "a given lattice"
        return f"<{type(self).__name__}: the points of {lattice} in a polytope>"

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return (tuple(row) for block in self.blocks() for row in block.tolist())

    def __contains__(self, point: Any) -> bool:
        x = rational_vector(point, "point")
        if x not in self.polytope:
            return False
        if self._vectors is None:
            return all(t.denominator == 1 for t in x)
        return self.chart is not None and self.chart.coordinates(x) is not None

    def __bool__(self) -> bool:
        return self.some_point() is not None

    @cached_property
    def polytope(self) -> Polytope:
        """The polytope. If a function was given in its place, this is when that is called."""
        return self._polytope if isinstance(self._polytope, Polytope) else self._polytope()

    @cached_property
    def chart(self) -> LatticeChart | None:
        """Integer coordinates on the lattice points of the affine hull, or None if it has none."""
        return LatticeChart.of(self.polytope, self._vectors)

    def count(self, limit: int = STEP_LIMIT) -> int:
        """The number of points. `limit` bounds the estimated work, in steps of about a nanosecond."""
        limit = integer(limit, "limit", least=0)
        return self._region.count(limit) if self._has_chart else 0

    def mean(self, limit: int = STEP_LIMIT) -> tuple[Fraction, ...]:
        """The average of the points."""
        sums = self._power_sums(1, limit)
        return tuple((sums[0] @ self._rows * Fraction(1, sums[0, 0])).tolist())

    def covariance(self, limit: int = STEP_LIMIT) -> list[list[Fraction]]:
        """The covariance of a uniformly chosen point: its divisor is the count, not one less."""
        sums, basis = self._power_sums(2, limit), self._rows[1:]
        centred = sums[0, 0] * sums[1:, 1:] - np.outer(sums[0, 1:], sums[0, 1:])
        return (basis.T @ centred @ basis * Fraction(1, sums[0, 0] ** 2)).tolist()

    def some_point(self, limit: int = STEP_LIMIT) -> tuple[int, ...] | None:
        """One of the points, or None if there are none. It seldom needs a count."""
        row = self._region.some_point(integer(limit, "limit", least=0)) if self._has_chart else None
        return None if row is None else tuple(self._lift(row)[0].tolist())

    def blocks(self, limit: int = STEP_LIMIT) -> Iterator[np.ndarray]:
        """The points as arrays of rows, lazily."""
        return map(self._lift, self._region.blocks(integer(limit, "limit", least=0))) if self._has_chart else iter(())

    def array(self, limit: int | None = None) -> np.ndarray:
        """The points as rows. More than `limit` are refused: by default 10⁷, or fewer if they hold 10⁸ numbers."""
        n = self.polytope.ambient_dimension
        limit = min(10**7, _LISTED_ENTRIES // max(n, 1)) if limit is None else integer(limit, "limit", least=0)
        refuse_past(limit, self.count(), "the listing has {} points")
        result, filled = np.empty((self.count(), n), np.int64), 0
        for block in self.blocks() if len(result) else ():
            result = result.astype(np.result_type(result, block), copy=False)
            result[filled : filled + len(block)] = block
            if (filled := filled + len(block)) == len(result):
                break
        return result

    def unrank(self, ranks: Any, limit: int = STEP_LIMIT) -> np.ndarray:
        """The points at these positions, counted from 0, as rows. Uniform ranks give exactly uniform points."""
        wanted, back = np.unique(integer_array(integer_vector(ranks, "ranks")), return_inverse=True)
        count = self.count(limit)
        if not len(wanted):
            return np.empty((0, self.polytope.ambient_dimension), np.int64)
        for rank in map(int, wanted[[0, -1]]):
            if not 0 <= rank < count:
                raise InputError(f"there is no rank {brief(rank)} among {brief(count)} points counted from 0")
        return self._lift(self._region.unrank(wanted, integer(limit)))[back]

    def weighted(self, weight: Callable[[tuple[int, ...]], Any] | str) -> WeightedPoints:
        """The law proportional to a function of the point, or to 1/∏xᵢ! for "hypergeometric"."""
        return WeightedPoints(self, weight)

    @property
    def _has_chart(self) -> bool:
        self.polytope.require_bounded()
        return self.chart is not None

    @cached_property
    def _framed(self) -> tuple[Region, np.ndarray]:
        assert self.chart is not None
        return Region.of(self.chart.inner)

    @property
    def _region(self) -> Region:
        return self._framed[0]

    def _lift(self, rows: np.ndarray) -> np.ndarray:
        assert self.chart is not None
        return self.chart.points(affine_image(rows, self._framed[1]))

    @cached_property
    def _rows(self) -> np.ndarray:
        """The origin and the basis of the region's frame, in the polytope's own coordinates."""
        d = self._region.dimension
        rows = self._lift(np.eye(d + 1, d, -1, dtype=np.int64)).astype(object)
        return np.vstack([rows[:1], rows[1:] - rows[0]])

    def _power_sums(self, degree: int, limit: int) -> np.ndarray:
        if self.count(limit) == 0:
            raise InputError("the polytope has no lattice points, so they have no mean or covariance")
        if max(self._sums, default=0) < degree:
            self._sums[degree] = self._region.power_sums(degree, integer(limit))
        return self._sums[max(self._sums)]
