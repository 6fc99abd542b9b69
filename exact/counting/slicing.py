"""The lattice point at a given rank, found by counting the points on one side of a cut, one coordinate at a time.

The polytope is pushed out by a half, so that no lattice point is on its boundary, and made simple. Each cut
z_0 = s + ε then misses its vertices. The vertices of a slice are the edges that cross the cut, so the vertices of
every slice follow from those of the whole with no linear programming. All ranks go down together.
"""

from functools import cached_property

import numpy as np

from exact.counting.barvinok import ConeSum
from exact.counting.barvinok.splitting import coordinates
from exact.errors import LimitError
from exact.linalg.dense import times
from exact.numbers import integer_array, object_array
from exact.polytopes.pivoting import feasible_bases
from exact.progress import progress

_BATCH_ENTRIES = 2**24
"""About as many row numbers are held at once, in the edges of all slices."""


class Slices:
    """The polytopes A z ≤ sides[k], each with the bases that it owns. `owners` is sorted."""

    @staticmethod
    def whole(A: np.ndarray, b: np.ndarray) -> "Slices | None":
        """The one polytope A z ≤ b, which has an integer point. None if it has too many vertices to hold."""
        doubled = integer_array(2 * object_array(A)), integer_array(2 * object_array(b) + 1)
        try:
            bases = feasible_bases(*doubled, 4 * _BATCH_ENTRIES // A.shape[1] ** 2)
        except LimitError:
            return None
        return Slices(A, b[None], bases, np.zeros(len(bases), np.int64))

    def __init__(self, A: np.ndarray, sides: np.ndarray, bases: np.ndarray, owners: np.ndarray) -> None:
        self._A, self._sides, self._bases, self._owners = A, sides, bases, owners
        (n, d), chunk = bases.shape, 2**20 // bases.shape[1] ** 2 + 1
        self.dimension = d
        parts = [self._heights(slice(start, start + chunk)) for start in range(0, n, chunk)]
        self._levels = integer_array(np.concatenate(parts))
        starts = np.searchsorted(owners, np.arange(len(sides)))
        self.lowest, self.highest = np.minimum.reduceat(self._levels, starts), np.maximum.reduceat(self._levels, starts)
        # An edge is a basis less one row, and sorting brings its two ends together.
        others = np.array([[j for j in range(d) if j != i] for i in range(d)], np.int64)
        edges, ends = np.sort(bases, axis=1)[:, others].reshape(n * d, d - 1), np.arange(n).repeat(d)
        order = np.lexsort([*_packed(edges, len(A)), owners[ends]])
        first, second = self._levels[ends[order[::2]]], self._levels[ends[order[1::2]]]
        steep = first != second
        self._edges, self._edge_owners = edges[order[::2][steep]], owners[ends[order[::2][steep]]]
        self._bottoms, self._tops = np.minimum(first, second)[steep], np.maximum(first, second)[steep]

    @cached_property
    def steps(self) -> float:
        """An estimate of one count up to a cut, in nanoseconds."""
        middle = (int(self.lowest[0]) + int(self.highest[0]) - 1) // 2
        return self.up_to(np.zeros(1, np.int64), integer_array([middle])).steps if middle >= self.lowest[0] else 0

    def unrank(self, ranks: np.ndarray, count: int) -> np.ndarray:
        """The points at these increasing ranks in the lexicographic order, for a single polytope with `count`."""
        size, found = _BATCH_ENTRIES // (self._bases.size * self.dimension) + 1, []
        with progress("Finding points by rank", len(ranks)) as advance:
            for start in range(0, len(ranks), size):
                found.append(_descend(self, count, object_array(ranks[start : start + size])))
                advance(len(found[-1]))
        return integer_array(np.concatenate(found))

    def up_to(self, which: np.ndarray, cuts: np.ndarray) -> ConeSum:
        """The cones of the part z_0 ≤ cuts[k] of slice which[k], for each k."""
        cut, vertex = _members(self._owners, which)
        below = self._levels[vertex] <= cuts[cut]
        crossed, edges = self._crossing(which, cuts)
        bases = np.vstack([self._bases[vertex[below]], np.insert(edges, 0, len(self._A), axis=1)])
        A = np.vstack([self._A, np.eye(1, self.dimension, dtype=np.int64)])
        sides = np.column_stack([self._sides[which], cuts])
        return ConeSum.of_bases(A, sides, bases, np.concatenate([cut[below], crossed]))

    def at(self, which: np.ndarray, cuts: np.ndarray) -> "Slices":
        """The slices z_0 = cuts[k] of slice which[k]."""
        owners, bases = self._crossing(which, cuts)
        sides = integer_array(self._sides[which] - object_array(cuts)[:, None] * self._A[:, 0])
        return Slices(self._A[:, 1:], sides, bases, owners)

    def _crossing(self, which: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cut, edge = _members(self._edge_owners, which)
        crosses = (self._bottoms[edge] <= cuts[cut]) & (cuts[cut] < self._tops[edge])
        return cut[crosses], self._edges[edge[crosses]]

    def _heights(self, part: slice) -> np.ndarray:
        """The ceiling of z_0 at some vertices."""
        bases = self._bases[part]
        rows, indices, lattices = coordinates.exactly(self._A, bases, steps=20 * bases.size * self.dimension**2)
        sides = self._sides[self._owners[part, None], rows]
        doubled = 2 * times(lattices[:, 0], sides).sum(axis=1) + times(lattices[:, 0], np.ones(1, np.int64)).sum(axis=1)
        return -(-doubled // indices // 2)


def _descend(slices: Slices, count: int, ranks: np.ndarray) -> np.ndarray:
    which, sizes, columns = np.zeros(len(ranks), np.int64), np.full(len(ranks), count, object), []
    while slices.dimension > 1:
        values, before, through = _search(slices, which, ranks, sizes)
        is_new = _changes(which, values)
        slices = slices.at(which[is_new], integer_array(values[is_new]))
        which, ranks, sizes = np.cumsum(is_new) - 1, ranks - before, through - before
        columns.append(values)
    return np.column_stack([*columns, slices.lowest[which] + ranks])


def _search(
    slices: Slices, which: np.ndarray, ranks: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each rank's z_0, and the counts up to z_0 - 1 and up to z_0. Ranks that share a bracket share its next cut."""
    low, high = object_array(slices.lowest[which]) - 1, object_array(slices.highest[which])
    before, through = 0 * ranks, sizes.copy()
    earlier = previous = 2 * (high - low)
    while (open_ := np.flatnonzero(high - low > 1)).size:
        is_new = _changes(which[open_], low[open_])
        starts, bracket = np.flatnonzero(is_new), np.cumsum(is_new) - 1
        k = open_[(starts + np.append(starts[1:], len(open_))) // 2]
        width = high[k] - low[k]
        guess = ((2 * (ranks[k] - before[k]) + 1) * width // (through[k] - before[k]) + 1) // 2
        # Going a little past the interpolated place moves the far end too. A bracket that has stalled is halved.
        near = np.minimum(guess, width - guess)
        step = np.where(2 * width > earlier[k], width // 2, np.where(8 * near < width, near + near // 2, near)).clip(1)
        cuts = np.where(near == guess, low[k] + step, high[k] - step)
        earlier, previous = previous, high - low
        counts = np.array(slices.up_to(which[k], integer_array(cuts)).counts(sizes[k].max()), object)[bracket]
        past = ranks[open_] >= counts
        low[open_[past]], before[open_[past]] = cuts[bracket[past]], counts[past]
        high[open_[~past]], through[open_[~past]] = cuts[bracket[~past]], counts[~past]
    return high, before, through


def _changes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Where a pair differs from the one before it."""
    return np.append(True, (first[1:] != first[:-1]) | (second[1:] != second[:-1]))


def _members(owners: np.ndarray, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All pairs (k, i) with owners[i] == which[k]."""
    starts, ends = np.searchsorted(owners, which), np.searchsorted(owners, which, side="right")
    k = np.arange(len(which)).repeat(ends - starts)
    return k, np.arange(len(k)) + (ends - np.cumsum(ends - starts))[k]


def _packed(rows: np.ndarray, base: int) -> list[np.ndarray]:
    """Rows of numbers below `base` as a few columns of words, which sort sooner."""
    bits = base.bit_length()
    pieces = (rows[:, start : start + 62 // bits] for start in range(0, rows.shape[1], 62 // bits))
    return [piece @ (1 << bits * np.arange(piece.shape[1])) for piece in pieces]
