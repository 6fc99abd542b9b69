"""Lattice points by dynamic programming, one coordinate at a time.

Once some coordinates are fixed, what can follow depends only on the slacks of the rows that have begun and not yet
ended. Prefixes with the same slacks are one state. There are few states when the rows are short or their numbers small,
as for tables with small margins and 0/1 knapsacks, whose points and vertices are both too many to visit.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exact.linalg.dense import height, independent_columns, to_fmpz_mat
from exact.numbers import integer_array, object_array
from exact.progress import progress

_MOST_MOVES = 3 * 10**7
"""The moves out of one layer, which must fit in memory at once. All layers may have ten times as many."""
_STEPS_PER_MOVE = 40


class Layer(NamedTuple):
    """Moves `starts[s]` to `starts[s + 1]` leave state s. The first sets the coordinate to `lows[s]`, and so on up."""

    lows: np.ndarray
    starts: np.ndarray
    targets: np.ndarray

    def values(self) -> np.ndarray:
        """The coordinate that each move sets."""
        return np.arange(len(self.targets)) + (self.lows - self.starts[:-1]).repeat(np.diff(self.starts))

    def by_state(self, amounts: np.ndarray) -> np.ndarray:
        """Amounts, one for each move, added up by the state that they leave."""
        running = _running(amounts)[self.starts]
        return running[1:] - running[:-1]


class Layers:
    """The states of the integer system A z ≤ b, whose solutions lie in the box from `low` to `high`."""

    def __init__(self, A: np.ndarray, b: np.ndarray, low: list[int], high: list[int]) -> None:
        self._A, self._b, self._low, self._high = A, b, low, high
        self._keys: list[tuple[np.ndarray, np.ndarray]] = []

    @cached_property
    def steps(self) -> float:
        """An estimate of the work in nanoseconds, from a bound on the states. It is infinite if they might not fit."""
        A, d = self._A, len(self._low)
        if height(A) * max(map(abs, [1, *self._low, *self._high])) * d + height(self._b) >= 2**60:
            return math.inf
        ends = A * self._low, A * self._high
        least, most = _running(np.minimum(*ends).T), _running(np.maximum(*ends).T)
        self._least_rest, self._keys = least[-1] - least, []
        sizes = (self._b - least - np.maximum(self._least_rest, self._b - most) + 1).clip(1)
        states, total = 1, 0
        for k in range(1, d + 1):
            moves = states * max(self._high[k - 1] - self._low[k - 1] + 1, 1)
            rows = np.flatnonzero(A[:, :k].any(axis=1) & A[:, k:].any(axis=1))
            rows = rows[np.argsort(sizes[k, rows], kind="stable")]
            rows = rows[independent_columns(to_fmpz_mat(A[rows, :k].T))]  # these slacks fix the others
            keys, total = math.prod(sizes[k, rows].tolist()), total + moves
            if moves > _MOST_MOVES or total > 10 * _MOST_MOVES or keys >= 2**62:
                return math.inf
            self._keys.append((rows, np.cumprod(sizes[k, rows]) // sizes[k, rows]))
            states = min(moves, keys)
        return _STEPS_PER_MOVE * total + 2e5 * d

    def power_sums(self, degree: int) -> np.ndarray:
        """The sum of (1, z)ᵀ(1, z): for degree 1 its top row, and for degree 0 its corner, the count."""
        d, ways = len(self._low), self._completions
        sums = np.zeros((d + 1, d + 1) if degree else (1, 1), object)
        sums[0, 0] = int(ways[0][0])
        prefixes = np.ones((1, 1), object)  # for each state, its prefixes' number and, for degree 2, their sum
        for k, layer in enumerate(self._layers if degree else ()):
            before, values = prefixes.repeat(np.diff(layer.starts), axis=0), layer.values()
            weighted = ways[k + 1][layer.targets].astype(object) * values
            row = layer.by_state(weighted) @ prefixes
            if degree == 2:
                before = np.column_stack([before, before[:, 0] * values])
                row = np.append(row, object_array([weighted @ before[:, -1]]))
            sums[k + 1, : len(row)] = sums[: len(row), k + 1] = row
            prefixes = np.zeros((len(ways[k + 1]), before.shape[1]), object)
            np.add.at(prefixes, layer.targets, before)
        return sums

    def unrank(self, ranks: np.ndarray) -> np.ndarray:
        """The points at these positions of the lexicographic order."""
        states, columns = np.zeros(len(ranks), np.int64), []
        for layer, ways in zip(self._layers, self._completions[1:]):
            running, first = _running(ways[layer.targets]), layer.starts[states]
            positions = running[first] + ranks
            moves = np.searchsorted(running, positions, side="right") - 1
            columns.append(layer.lows[states] + moves - first)
            states, ranks = layer.targets[moves], positions - running[moves]
        return np.column_stack(columns)

    @cached_property
    def _layers(self) -> list[Layer]:
        assert self.steps < math.inf
        A, layers = self._A, []
        rows, slacks = np.zeros(0, np.int64), np.zeros((0, 1), np.int64)  # a column for each state
        with progress("Merging partial points", A.shape[1]) as advance:
            for k, (key_rows, radices) in enumerate(self._keys):
                column, states = A[:, k], slacks.shape[1]
                begun = np.setdiff1d(np.flatnonzero(column), rows)
                rows, slacks = np.append(rows, begun), np.vstack([slacks, self._b[begun, None].repeat(states, axis=1)])
                lows, highs = np.full(states, self._low[k]), np.full(states, self._high[k])
                for i in np.flatnonzero(column[rows]):
                    a = column[rows[i]]
                    room = (slacks[i] - self._least_rest[k + 1, rows[i]]) // abs(a)
                    lows, highs = (lows, np.minimum(highs, room)) if a > 0 else (np.maximum(lows, -room), highs)
                widths = (highs - lows + 1).clip(0)
                sources = np.arange(states).repeat(widths)
                layer = Layer(lows, _running(widths), sources)
                values, weights = layer.values(), np.zeros(len(A), np.int64)
                weights[key_rows] = radices  # keys may wrap, but they lie within 2^62 of each other and so stay apart
                keys = (weights[rows] @ slacks)[sources] - values * (weights @ column)
                _, chosen, targets = np.unique(keys, return_index=True, return_inverse=True)
                layers.append(layer._replace(targets=targets.astype(np.int32)))
                goes_on = A[rows, k + 1 :].any(axis=1)
                rows = rows[goes_on]
                slacks = slacks[goes_on][:, sources[chosen]] - column[rows, None] * values[chosen]
                advance()
        return layers

    @cached_property
    def _completions(self) -> list[np.ndarray]:
        """For each state of each layer, the ways to go on from it."""
        ways = [np.ones(1, np.int64)]
        for layer in reversed(self._layers):
            ways.append(integer_array(layer.by_state(ways[-1][layer.targets])))
        return ways[::-1]


def _running(amounts: np.ndarray) -> np.ndarray:
    """Sums of the first 0, 1, 2, ... rows, which cannot wrap."""
    if amounts.dtype != object and height(amounts) * len(amounts) >= 2**62:
        amounts = amounts.astype(object)
    return np.cumsum(np.insert(amounts, 0, 0, axis=0), axis=0)
