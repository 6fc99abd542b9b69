"""The integer points of a bounded, full-dimensional system, and the choice of method for each question about them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from exact.counting.barvinok import ConeSum
from exact.counting.bounds import extents
from exact.counting.chart import rounded_down
from exact.counting.frames import choose_frame
from exact.counting.layers import Layers
from exact.counting.planning import STEP_LIMIT, ConeSearch, Source
from exact.counting.scanning import BLOCK_STEPS, WIDEST, Scanner, lengths, points_at
from exact.counting.simplices import Simplices
from exact.counting.slicing import Slices
from exact.display import brief
from exact.errors import LimitError
from exact.jit.kernel import SMALL_JOB
from exact.linalg.dense import product
from exact.numbers import integer_array, object_array
from exact.polytopes import Polytope
from exact.polytopes.charts import right_inverse
from exact.polytopes.halfspaces import independent_blocks
from exact.polytopes.simplex import maximize

_QUICK = 4e6
"""Work so small that looking for a better method would cost more."""
_BLOCK = 2**13
_PATIENCE = 1000
"""A search that is too long to finish may spend one part in so many of its limit between two points."""


class Region:
    """The integer z with A z ≤ b. No row is zero, and `inside`, a point near the origin, meets every row strictly."""

    def __init__(self, A: np.ndarray, b: np.ndarray, inside: Sequence[Fraction], source: Source | None = None) -> None:
        self.A, self.b, self.inside, self.dimension = A, b, inside, len(inside)
        self._search = ConeSearch(A, b, inside, source)
        self._count: int | None = None

    @staticmethod
    def of(polytope: Polytope) -> tuple["Region", np.ndarray]:
        """A polytope in a good frame, and that frame's rows: the chart's y is rows[0] + z @ rows[1:]."""
        chart = polytope.chart
        if chart.dimension == 0:
            return Region(chart.A, chart.b, []), np.zeros((1, 0), np.int64)
        frame, inside = choose_frame(chart)
        images = product(chart.A, frame.T)
        A, b = integer_array(images[:, 1:]), integer_array(object_array(chart.b) - images[:, 0])
        to_frame = right_inverse(np.insert(frame, 0, np.eye(1, len(frame), dtype=np.int64), axis=1))
        return Region(A, b, inside, (polytope, lambda rows: product(chart.lower_rows(rows), to_frame))), frame

    def count(self, limit: int) -> int:
        """The number of points."""
        if self._count is None:
            self._count = int(self.power_sums(0, limit)[0, 0])
        return self._count

    def power_sums(self, degree: int, limit: int) -> np.ndarray:
        """A matrix that holds, up to this degree, the entries of the sum of (1, z)ᵀ(1, z)."""
        d = self.dimension
        if d == 0 or len(self._factors) > 1:
            return self._sums_of_factors(degree, limit)
        low, high = self._box
        if d == 1:
            n, twice = high[0] - low[0] + 1, high[0] + low[0]
            return np.array([[n, n * twice // 2], [n * twice // 2, n * (3 * twice**2 + n * n - 1) // 12]], object)
        if any(x > y for x, y in zip(low, high)):
            return np.zeros((1, 1), object)
        bound = (self._count or self._most_points(1)) * max(1, *high, *(-x for x in low)) ** degree
        passes = math.comb(d + degree, d) * (bound.bit_length() // 61 + 1)
        direct = self._direct_steps * (1, 4, 4 + d / 2)[degree]
        # In a few dimensions cones are so soon found that they can spare a small job the loading of the compiler.
        if direct > min(_QUICK if d > 3 else SMALL_JOB, limit):
            budget = min(direct, limit, 1e300) / passes
            if degree == 0 and (counter := self._search.counter(budget, limit)):
                return np.array([counter.dilation_counts(range(1, 2), bound)], object)
            if cones := self._search.cones(budget, limit):
                return cones.power_sums(degree, bound)
        if direct > limit:
            raise _too_much(limit, direct, self._search.least_limit(passes))
        return self._direct.power_sums(degree)

    def denominator(self, limit: int) -> int:
        """The least t for which t times every vertex is an integer point."""
        return math.lcm(*(factor._counter(limit, 1).denominator for factor in self._factors))

    def dilation_counts(self, dilations: range, limit: int) -> list[int]:
        """The number of points in each multiple of the region. The step must be a multiple of the denominator."""
        counts = [1] * len(dilations)
        for factor in self._factors:
            bound = factor._most_points(dilations[-1])
            found = factor._counter(limit, bound.bit_length() // 61 + 1).dilation_counts(dilations, bound)
            counts = [x * y for x, y in zip(counts, found)]
        return counts

    def blocks(self, limit: int) -> Iterator[np.ndarray]:
        """All points in lexicographic order, as arrays: small ones first, and none empty."""
        sizes, done = (min(16 << 2 * min(k, 8), _BLOCK) for k in itertools.count()), 0
        if self._is_narrow:
            idle = 0
            for number, runs in enumerate(self._scanner.runs()):
                start, total = 0, int(lengths(runs).sum())
                while start < total:
                    yield points_at(runs, np.arange(start, start := min(start + next(sizes), total)))
                done, idle = done + total, 0 if total else idle + BLOCK_STEPS
                # A search that finds little may be lost in an empty part. Now and then, counting gets as much time.
                is_lost = number >= 8 and number.bit_count() == 1 and done < 100 * number
                if is_lost and self._can_unrank(min(number * BLOCK_STEPS, limit)):
                    break
                if number >= 8 and idle * (_PATIENCE if self._scanner.steps > limit else 1) > limit:
                    break  # counting takes over, or refuses
            else:
                return
        while done < (total := self.count(limit)):
            yield self.unrank(integer_array(range(done, done := min(done + next(sizes), total))), limit)

    def unrank(self, ranks: np.ndarray, limit: int) -> np.ndarray:
        """The points at these increasing positions of the lexicographic order."""
        if self.dimension == 0 or len(self._factors) > 1:
            columns = [np.empty((len(ranks), 0), np.int64)]
            for factor in reversed(self._factors):
                size = integer_array([factor.count(limit)])
                digits, back = np.unique(ranks % size, return_inverse=True)
                columns.insert(0, factor.unrank(integer_array(digits), limit)[back])
                ranks = ranks // size
            return integer_array(np.hstack(columns))
        if self.dimension == 1:
            return integer_array(object_array(ranks) + self._box[0][0])[:, None]
        count = self.count(limit)
        bits, direct = count.bit_length(), self._direct_steps / 4
        passes = (len(ranks) + 10) * (bits // 61 + 1) * min(1 + bits / self.dimension, 10)
        budget, steps = min(direct, limit, 1e300) / passes, math.inf
        if direct > min(_QUICK, limit) and self._search.cones(budget, limit) and self._slices:
            if self._slices.steps <= budget:
                return self._slices.unrank(ranks, count)
            steps = self._slices.steps * passes
        if direct > limit:
            raise _too_much(limit, direct, steps)
        return self._direct.unrank(ranks)

    def some_point(self, limit: int) -> np.ndarray | None:
        """One point as a row, or None if there is none."""
        if (self.b >= 0).all():
            return np.zeros((1, self.dimension), np.int64)
        return next((block[:1] for block in self.blocks(limit)), None)

    def _can_unrank(self, limit: int) -> bool:
        try:
            if count := self.count(limit):
                self.unrank(integer_array([count - 1]), limit)
        except LimitError:
            return False
        return True

    @cached_property
    def _factors(self) -> list["Region"]:
        """The regions whose product this is. The frame has put the coordinates of each side by side."""
        groups = sorted(independent_blocks(self.A))
        if len(groups) == 1:
            return [self]
        rows = [self.A[:, group].any(axis=1) for group in groups]
        return [
            Region(self.A[r][:, group], self.b[r], [self.inside[j] for j in group]) for r, group in zip(rows, groups)
        ]

    def _sums_of_factors(self, degree: int, limit: int) -> np.ndarray:
        counts = [factor.count(limit) for factor in self._factors]
        total = math.prod(counts)
        if degree == 0 or total == 0 or not counts:
            return np.full((1, 1) if degree == 0 else (self.dimension + 1,) * 2, total, object)
        parts = [factor.power_sums(degree, limit) * (total // n) for factor, n in zip(self._factors, counts)]
        top = np.concatenate([np.array([total], object), *(part[0, 1:] for part in parts)])
        sums, start = np.outer(top, top) // total, 1
        for part in parts if degree == 2 else ():
            end = start + len(part) - 1
            sums[start:end, start:end], start = part[1:, 1:], end
        return sums

    @cached_property
    def _extents(self) -> list[Fraction]:
        """Upper bounds on z_0, -z_0, z_1, -z_1, ... over the real polytope, exact in dimension 1."""
        d = self.dimension
        if d > 1 and (found := extents(self.A, self.b, WIDEST)) is not None:
            return [Fraction(x) for x in found]
        objectives = ((j, sign, [sign * (k == j) for k in range(d)]) for j in range(d) for sign in (1, -1))
        return [sign * maximize(self.A, self.b, c, self.inside).point[j] for j, sign, c in objectives]

    @cached_property
    def _box(self) -> tuple[list[int], list[int]]:
        return [-math.floor(x) for x in self._extents[1::2]], [math.floor(x) for x in self._extents[::2]]

    def _most_points(self, dilation: int) -> int:
        return math.prod(math.floor(dilation * (x + y)) + 1 for x, y in zip(self._extents[::2], self._extents[1::2]))

    @cached_property
    def _system(self) -> tuple[np.ndarray, np.ndarray]:
        return rounded_down(self.A, self.b)

    @property
    def _is_narrow(self) -> bool:
        return self.dimension > 0 and max(self._extents) < WIDEST

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(*self._system, *self._box)

    @cached_property
    def _direct(self) -> Scanner | Layers:
        """The cheaper of the two methods that go through the coordinates' values."""
        layers, estimating = Layers(*self._system, *self._box), 100 * self.dimension * self.A.size
        if estimating > _QUICK and layers.steps < estimating:
            return layers
        return layers if self._scanner.steps > _QUICK and layers.steps < self._scanner.steps else self._scanner

    @property
    def _direct_steps(self) -> float:
        return self._direct.steps if self._is_narrow else math.inf

    @cached_property
    def _slices(self) -> Slices | None:
        return Slices.whole(*self._system)

    def _counter(self, limit: int, passes: int) -> ConeSum | Simplices:
        if counter := self._search.counter(min(limit, 1e300) / passes, limit):
            return counter
        raise _too_much(limit, self._search.least_limit(passes))


def _too_much(limit: int, *estimates: float) -> LimitError:
    steps = min((x for x in estimates if x > limit), default=math.inf)
    size = f"an estimated {steps:.1e} steps or more," if steps < math.inf else "work or memory"
    remedy = "pass a larger `limit`" + ", or draw points with `numeric.sample`" * (steps > 10 * STEP_LIMIT)
    return LimitError(f"the lattice points need {size} past the limit of {brief(limit)}; {remedy}")
