"""Lattice points in lexicographic order, by depth-first search with a linear program at each node.

The search gives runs. A run is a row (z_0, ..., z_(d-2), first, last), for the points that differ only in z_(d-1).
"""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from exact.counting.bounds import Bases, Rows, float_rows, fresh_bases, setup_steps, upper_bound
from exact.jit import helper, kernel, poll
from exact.linalg.dense import height, product
from exact.numbers import integer_array, object_array
from exact.parallel import parallel_map, thread_count
from exact.progress import progress

WIDEST = 2**40
"""The search needs every coordinate to stay below this."""
BLOCK_STEPS = 2**25
"""About the nanoseconds that a full block of runs takes, at most."""
_POPULATION = 24
_LARGEST_BLOCK = 2**16


class Scanner:
    """The search over the integer system A z ≤ b, whose solutions lie in the box from `low` to `high`."""

    def __init__(self, A: np.ndarray, b: np.ndarray, low: list[int], high: list[int]) -> None:
        self._A, self._b, self._low, self._high = A, b, low, high
        self._rows = rows = float_rows(A, b, low, high)
        # Where a row's floats are good to a quarter, adding a half lets in no other integer point.
        self._is_sharp = bool((4 * rows.error < rows.scales).all())
        self._margins = rows.scales / 2 if self._is_sharp else rows.error

    @cached_property
    def steps(self) -> float:
        """An estimate of the whole search, in nanoseconds."""
        d, m = self._rows.columns.shape
        nodes = np.cumprod([1.0] + [min(y - x + 1.0, 1e300 ** (1 / d)) for x, y in zip(self._low[:-1], self._high)])
        if nodes[-1] > 20 * _POPULATION:
            nodes = _estimate_nodes.sized(setup_steps(self._rows))(self._rows, fresh_bases(self._rows))
        costs = [2 * (40 + free * (m + 4 * free)) for free in range(d, 1, -1)]
        return sum(float(n) * cost for n, cost in zip(nodes, [*costs, (10 + m) * (1 if self._is_sharp else 30)]))

    def runs(self, first: int | None = None, last: int | None = None) -> Iterator[np.ndarray]:
        """Blocks of runs, small ones first, with z_0 between `first` and `last` if those are given.

        A block comes at least every few hundredths of a second, and so may be empty.
        """
        rows = self._rows
        d, m = rows.columns.shape
        sides, bases = np.tile(rows.sides, (d, 1)), fresh_bases(rows)
        if first is not None and last is not None:
            sides[0, m - 2 * d], sides[0, m - d] = last, -first
        point, ends, level, size = np.zeros(d, np.int64), np.zeros(d, np.int64), 0, 64
        while level >= 0:
            block = np.empty((size, d + 1), np.int64)
            search = _search.sized(self.steps / 2) if d <= 8 else _search
            level, found = search(rows, self._margins, bases, sides, point, ends, level, block)
            yield block[:found] if self._is_sharp else self._trimmed(block[:found])
            size = min(4 * size, _LARGEST_BLOCK, 2 * BLOCK_STEPS // (m * d * (1 + d * d // 100)) + 1)

    def power_sums(self, degree: int) -> np.ndarray:
        """The sum of (1, z)ᵀ(1, z) over the points. For degree 0 it is cut down to its corner, the count."""
        low, width = self._low[0], self._high[0] - self._low[0] + 1
        parts = min(width, 4 * thread_count()) if self.steps > 1e8 and thread_count() > 1 else 1
        searches = [self.runs(low + width * k // parts, low + width * (k + 1) // parts - 1) for k in range(parts)]
        total = _power_sums(np.empty((0, len(self._low) + 1), np.int64), degree)
        with progress("Listing lattice points") as advance:
            while searches:
                blocks = parallel_map(lambda search: next(search, None), searches)
                searches = [search for search, block in zip(searches, blocks) if block is not None]
                sums = sum(_power_sums(block, degree) for block in blocks if block is not None) + 0 * total
                total += sums
                advance(sums[0, 0])
        return total

    def unrank(self, ranks: np.ndarray) -> np.ndarray:
        """The points at these increasing positions."""
        found, passed, ranks = [], 0, integer_array(ranks)
        with progress("Listing lattice points", int(ranks[-1])) as advance:
            for runs in self.runs():
                size = int(lengths(runs).sum())
                start, end = np.searchsorted(ranks, [passed, passed + size])
                found.append(points_at(runs, ranks[start:end] - passed))
                passed += size
                advance(size)
                if end == len(ranks):
                    break
        return np.concatenate(found)

    def _trimmed(self, runs: np.ndarray) -> np.ndarray:
        """Runs that floats may have made too long, cut to their exact ends."""
        slacks, last = object_array(self._b) - product(runs[:, :-2], self._A[:, :-1].T), self._A[:, -1]
        first, final = (
            -(slacks[:, last < 0] // -last[last < 0]).min(axis=1),
            (slacks[:, last > 0] // last[last > 0]).min(axis=1),
        )
        kept = (first <= final) & (slacks[:, last == 0] >= 0).all(axis=1)
        return np.column_stack([runs[kept, :-2], first[kept], final[kept]]).astype(np.int64)


def lengths(runs: np.ndarray) -> np.ndarray:
    """The number of points in each run."""
    return runs[:, -1] - runs[:, -2] + 1


def points_at(runs: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The points at these positions, counted from the start of the first run."""
    ends = np.cumsum(lengths(runs))
    which = np.searchsorted(ends, positions, side="right")
    points = runs[which, :-1]
    points[:, -1] = runs[which, -1] + 1 + positions - ends[which]
    return points


def _power_sums(runs: np.ndarray, degree: int) -> np.ndarray:
    if degree == 0:
        return np.array([[int(lengths(runs).sum())]], dtype=object)
    if height(runs) > 2**13:
        runs = object_array(runs)
    n, starts = lengths(runs), np.column_stack([np.ones(len(runs), runs.dtype), runs[:, :-1]])
    total, across = object_array(product(starts.T, starts * n[:, None])), (n * (n - 1) // 2) @ starts
    total[-1] += across
    total[:, -1] += across
    total[-1, -1] += int((n * (n - 1) * (2 * n - 1) // 6).sum())
    return total


@helper(_nrt=False)
def _range(rows: Rows, sides: np.ndarray, level: int, bases: Bases) -> tuple[int, int]:
    high = math.floor(upper_bound(rows, sides, level, 2 * level, bases))
    return -math.floor(upper_bound(rows, sides, level, 2 * level + 1, bases)), high


@kernel(error_model="numpy")
def _search(
    rows: Rows,
    margins: np.ndarray,
    bases: Bases,
    sides: np.ndarray,
    point: np.ndarray,
    ends: np.ndarray,
    level: int,
    block: np.ndarray,
) -> tuple[int, int]:
    """Visit as many nodes as the block has rows. Return the level to go on from, or -1, and the runs found."""
    columns, found = rows.columns, 0
    d, m = columns.shape
    # A row that is free of the last coordinate acts as a very steep one.
    inverses = np.empty(m)
    for i in range(m):
        inverses[i] = 1 / columns[d - 1, i] if abs(columns[d - 1, i]) > 1e-100 else 1e100
    for _ in range(len(block)):
        if level < d - 1:
            point[level], ends[level] = _range(rows, sides[level], level, bases)
            point[level] -= 1
        else:
            low, high = -2.0 * WIDEST, 2.0 * WIDEST
            for i in range(m):
                crossing = (sides[level, i] + margins[i]) * inverses[i]
                if inverses[i] > 0:
                    high = min(high, crossing)
                else:
                    low = max(low, crossing)
            if low <= high and math.ceil(low) <= math.floor(high):
                for j in range(d - 1):
                    block[found, j] = point[j]
                block[found, d - 1], block[found, d] = math.ceil(low), math.floor(high)
                found += 1
            level -= 1
        while level >= 0 and point[level] >= ends[level]:
            level -= 1
        if level < 0:
            break
        point[level] += 1
        x = float(point[level])
        for i in range(m):
            sides[level + 1, i] = sides[level, i] - x * columns[level, i]
        level += 1
    return level, found


@kernel(error_model="numpy")
def _estimate_nodes(rows: Rows, bases: Bases) -> np.ndarray:
    """The nodes on each level of the search, from a small, evenly spread sample of them that is carried down."""
    d, m = rows.columns.shape
    nodes, sides = np.zeros(d), np.empty((2, _POPULATION, m))
    starts, widths = np.empty(_POPULATION), np.empty(_POPULATION)
    nodes[0], size = 1.0, 1
    for i in range(m):
        sides[0, 0, i] = rows.sides[i]
    for level in range(d - 1):
        total = 0.0
        for k in range(size):
            low, high = _range(rows, sides[level & 1, k], level, bases)
            starts[k], widths[k] = low, max(high - low + 1, 0)
            total += widths[k]
        poll()
        nodes[level + 1] = min(nodes[level] * max(total, 0.5) / size, 1e200)
        if total == 0:
            break
        size, parent, passed = int(min(total, _POPULATION)), 0, 0.0
        for k in range(size):
            position = math.floor((k + (0.5 + 0.618034 * (k + level)) % 1 * 0.999) * total / size)
            while passed + widths[parent] <= position:
                passed, parent = passed + widths[parent], parent + 1
            x = starts[parent] + position - passed
            for i in range(m):
                sides[~level & 1, k, i] = sides[level & 1, parent, i] - x * rows.columns[level, i]
    return nodes
