"""m′: the most slanted hyperplanes that pass through one lattice point's cube.

A search over boxes finds crowded points and, given time, proves that none is more crowded. Where it runs out,
linear programs lower the bound from above.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from exact.jit import helper, kernel
from exact.jit.kernel import SMALL_JOB
from exact.jit.words import poll
from exact.linalg.dense import height
from exact.numbers import integer_array, object_array
from exact.polytopes import Polytope
from exact.relaxation.rows import Row, normals, region, tightened

FEW_PROGRAMS, MOST_PROGRAMS = 20, 300
"""The linear programs spent on lowering the upper bound by one, before the long search and after it."""

SWEEPS = 4
"""How often the rows may shrink one box; after that, halving it gains more."""


def crowding(rows: Sequence[Row], polytope: Polytope, point: Sequence[int], limit: int) -> tuple[int, int]:
    """Lower and upper bounds on m′, equal if `limit` steps suffice. `point` is a lattice point of the polytope."""
    bounds = _Bounds(rows, polytope, point)
    budget = min(100 * limit, 2**62)  # the kernel's own steps are single multiplications
    programs = limit // (100 * len(point) ** 2 + 1000)
    bounds.search(min(SMALL_JOB, budget))  # brief, so that a small case needs no compiler
    bounds.exclude(min(FEW_PROGRAMS, programs))
    bounds.search(budget)
    bounds.exclude(min(MOST_PROGRAMS, programs))
    return bounds.best, bounds.most


class _Bounds:
    """m′ lies from `best`, which some point attains, to `most`."""

    def __init__(self, rows: Sequence[Row], polytope: Polytope, point: Sequence[int]) -> None:
        self._rows, self._polytope, self._dimension = rows, polytope, len(point)
        self._slanted = [row for row in rows if row.is_slanted and row.first_cut() <= row.top]
        self.best, self.most = self._crossings(point), len(self._slanted) - _exclusive_pairs(self._slanted)

    def search(self, steps: int) -> None:
        """Search the bounding box for so many steps."""
        if self.best == self.most:
            return
        A, tops = normals([row.normal for row in self._rows], self._dimension), [row.top for row in self._rows]
        cuts = [row.first_cut() if row.is_slanted else row.top + 1 for row in self._rows]
        depth = sum((high - low).bit_length() for low, high in self._box.T.tolist()) + 2
        arrays = [A, integer_array(tops), integer_array(cuts), np.repeat(self._box[None], depth, axis=0)]
        if self._dimension * height(A) * (height(self._box) + 1) + max(map(abs, tops + cuts)) < 2**60:
            best, finished = _most_crossed.sized(steps)(*arrays, self.best, self.most, steps)
        else:
            steps = min(steps, 100 * SMALL_JOB)
            best, finished = _most_crossed.interpreted(*map(object_array, arrays), self.best, self.most, steps)
        self.best, self.most = int(best), int(best) if finished else self.most

    def exclude(self, programs: int) -> None:
        """Lower `most` while no real point is near that many rows, and there are few sets of rows to try."""
        while self.best < self.most and math.comb(len(self._slanted), self.most) <= programs:
            possible = False
            for subset in itertools.combinations(self._slanted, self.most):
                near = [row.at_least(row.first_cut()) for row in subset]
                if not (corner := region(tightened(self._rows) + near, self._dimension)).is_empty:
                    possible = True
                    vertex = corner.maximize(range(1, self._dimension + 1)).point
                    for point in ([round(y) for y in x] for x in (vertex, corner.interior_point())):
                        self.best = max(self.best, self._crossings(point) if point in self._polytope else 0)
                    if self.best == self.most:
                        break
            if possible:
                return
            self.most -= 1

    @cached_property
    def _box(self) -> np.ndarray:
        axes = np.eye(self._dimension, dtype=np.int64).tolist()
        low = [math.ceil(self._polytope.minimize(axis).value) for axis in axes]
        return integer_array([low, [math.floor(self._polytope.maximize(axis).value) for axis in axes]])

    def _crossings(self, point: Sequence[int]) -> int:
        return sum(sum(a * y for a, y in zip(row.normal, point)) >= row.first_cut() for row in self._slanted)


def _exclusive_pairs(slanted: Sequence[Row]) -> int:
    """How many disjoint pairs of opposite rows are too far apart to cross one cube."""
    first_cuts = {row.normal: row.first_cut() for row in slanted}
    opposites = ((cut, first_cuts.get(tuple(-x for x in normal))) for normal, cut in first_cuts.items())
    return sum(other is not None and cut + other > 0 for cut, other in opposites) // 2


@kernel
def _most_crossed(
    A: np.ndarray, tops: np.ndarray, cuts: np.ndarray, stack: np.ndarray, best: int, most: int, steps: int
) -> tuple[int, bool]:
    """The most rows with A·y ≥ cuts at an integer y with A·y ≤ tops, if over `best`; and whether the search ended.

    `stack` holds boxes as (low, high), and starts with the bounding box. Halves are searched depth first.
    """
    size, nodes = 1, 0
    while size > 0 and best < most:
        if steps < 0:
            return best, False
        nodes += 1
        if nodes % 1024 == 0:
            poll()
        low, high = stack[size - 1, 0], stack[size - 1, 1]
        reachable, sweeps = _narrow(A, tops, cuts, low, high, best)
        steps -= 4 * sweeps * A.size
        if reachable <= best:
            size -= 1
            continue
        axis = _widest(low, high)
        if low[axis] == high[axis]:
            best, size = reachable, size - 1
            continue
        for j in range(len(low)):
            stack[size, 0, j], stack[size, 1, j] = low[j], high[j]
        middle = (low[axis] + high[axis]) // 2
        if nodes % 2:  # either half may come first, so that no one corner takes all the time
            low[axis], stack[size, 1, axis] = middle + 1, middle
        else:
            high[axis], stack[size, 0, axis] = middle, middle + 1
        size += 1
    return best, True


@helper
def _narrow(
    A: np.ndarray, tops: np.ndarray, cuts: np.ndarray, low: np.ndarray, high: np.ndarray, best: int
) -> tuple[int, int]:
    """Shrink the box, keeping every point that beats `best`. Gives how many rows it can reach, and the sweeps made."""
    reachable, sweeps = len(A), 0
    while True:
        needed = reachable == best + 1  # then every row still within reach must be reached
        before, reachable, sweeps, changed = reachable, 0, sweeps + 1, False
        for i in range(len(A)):
            least = greatest = 0
            for j in range(len(low)):
                least += A[i, j] * (low[j] if A[i, j] > 0 else high[j])
                greatest += A[i, j] * (high[j] if A[i, j] > 0 else low[j])
            if least > tops[i]:
                return 0, sweeps
            within = min(greatest, tops[i]) >= cuts[i]
            reachable += within
            if sweeps > SWEEPS:
                continue
            if greatest > tops[i]:
                changed |= _clip(A[i], 1, tops[i] - least, low, high)
            if within and needed and least < cuts[i]:
                changed |= _clip(A[i], -1, greatest - cuts[i], low, high)
        if reachable <= best or not (changed or (reachable == best + 1 < before)):
            return reachable, sweeps


@helper
def _clip(a: np.ndarray, sign: int, room: int, low: np.ndarray, high: np.ndarray) -> bool:
    """Drop the values that alone raise sign·a·y over its least by more than `room`. Tells whether any went."""
    changed = False
    for j in range(len(a)):
        if abs(a[j]) * (high[j] - low[j]) > room:
            changed = True
            if sign * a[j] > 0:
                high[j] = low[j] + room // abs(a[j])
            else:
                low[j] = high[j] - room // abs(a[j])
    return changed


@helper
def _widest(low: np.ndarray, high: np.ndarray) -> int:
    """The axis along which the box is longest."""
    axis = 0
    for j in range(len(low)):
        if high[j] - low[j] > high[axis] - low[axis]:
            axis = j
    return axis
