"""Exactly uniform tables by rejection, with no counting.

Every row but the largest is drawn as a uniform composition of its sum. Each table with these row sums is then equally
likely, and it is kept if the last row can make up the column sums.
"""

import math
from collections.abc import Sequence

import numpy as np

from exact.jit import kernel
from numeric.walks.streams import below, new_streams
from numeric.walks.walk import CHUNK


class Compositions:
    """The sampler for these margins, whose total must be under 2^61.

    `cost` is the nanoseconds that a table takes, by a trial run, which gives up once that is well past `most_cost`.
    """

    def __init__(self, row_sums: Sequence[int], column_sums: Sequence[int], most_cost: float = 1e6) -> None:
        self._transposed = _log_trials(column_sums, len(row_sums)) < _log_trials(row_sums, len(column_sums))
        rows, self._columns = map(np.array, (column_sums, row_sums) if self._transposed else (row_sums, column_sums))
        self._order = np.argsort(rows, kind="stable")
        self._rows = rows[self._order]
        trial_cost = len(rows) * len(self._columns) * (5 + len(self._columns) / 4)
        found, tried = self._fill(np.zeros(1, np.int64), self._empty(16), math.ceil(16 * most_cost / trial_cost))
        self.cost = trial_cost * tried / found if found > 3 else math.inf
        self._trials = math.ceil(CHUNK / trial_cost)

    def draw(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """So many tables, each flattened."""
        tables, stream, found = self._empty(size), new_streams(1, rng)[0], 0
        while found < size:
            found += self._fill(stream, tables[found:], self._trials)[0]
        tables = tables[:, np.argsort(self._order)]
        return (tables.swapaxes(1, 2) if self._transposed else tables).reshape(size, -1)

    def _empty(self, size: int) -> np.ndarray:
        return np.empty((size, len(self._rows), len(self._columns)), np.int64)

    def _fill(self, stream: np.ndarray, tables: np.ndarray, trials: int) -> tuple[int, int]:
        return _try_tables(stream, self._rows, self._columns, tables, trials)


def _log_trials(sums: Sequence[int], parts: int) -> float:
    """The logarithm of the number of tables that a trial can give."""
    return sum(math.log((total + k) / k) for total in sorted(sums)[:-1] for k in range(1, parts))


@kernel(_nrt=False)
def _try_tables(
    stream: np.ndarray, row_sums: np.ndarray, column_sums: np.ndarray, out: np.ndarray, trials: int
) -> tuple[int, int]:
    """Fill `out` in at most so many trials. Gives the tables found and the trials made."""
    parts, found, tried = len(column_sums), 0, 0
    while found < len(out) and tried < trials:
        tried, last, fits = tried + 1, out[found, -1], True
        for j in range(parts):
            last[j] = column_sums[j]
        for i in range(len(row_sums) - 1):
            row = out[found, i]
            for j in range(parts - 1):  # the bars between the stars: a sorted uniform subset
                bar, place = below(stream, row_sums[i] + parts - 1 - j), 0
                while place < j and row[place] <= bar:
                    bar, place = bar + 1, place + 1
                for k in range(place, j + 1):
                    row[k], bar = bar, row[k]
            row[-1], before = row_sums[i] + parts - 1, -1
            for j in range(parts):
                row[j], before = row[j] - before - 1, row[j]
                last[j] -= row[j]
                fits &= last[j] >= 0
            if not fits:
                break
        found += fits
    return found, tried
