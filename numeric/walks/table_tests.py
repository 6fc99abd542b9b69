"""The tests of a two-way table with sampled p-values, for tables past the limits of the exact ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from exact.display import decimal
from exact.errors import refuse_past
from exact.fibers import tables
from exact.fibers.statistics import chi_square, counts, extremeness, margins
from exact.numbers import integer
from numeric.walks.arguments import proportion
from numeric.walks.diagnostics import effective_sample_size
from numeric.walks.lattices.hypergeometric import LARGEST_TOTAL, log_factorial_ratios
from numeric.walks.sampling import walk_on
from numeric.walks.streams import Seed, generator
from numeric.walks.walk import drive

_CHAINS = 4
_BATCH = 2**20  # numbers held at once


@dataclass(frozen=True)
class SampledTest:
    """`extreme` of `draws` tables were at least as extreme as the given one, and `interval` bounds their share.

    `statistic` is χ² for the volume test, and the table's probability for Fisher's. `pvalue` counts the given table
    among the draws, so it is never 0.
    """

    statistic: Fraction | float
    pvalue: float
    interval: tuple[float, float]
    confidence: float
    draws: int
    extreme: int
    method: str

    def __repr__(self) -> str:
        low, high = map(decimal, self.interval)
        return f"<p ≈ {decimal(self.pvalue)}, in [{low}, {high}] with confidence {self.confidence}>"


def sampled_volume_test(table: Any, draws: int = 100_000, confidence: Any = 0.99, rng: Seed = None) -> SampledTest:
    """Estimate the share of tables with these margins whose χ² is at least this table's."""
    table = _checked(table)
    rows, columns = (np.array(sums, float) for sums in margins(table))
    expected, cells = np.outer(rows, columns).ravel() / max(1, table.sum()), table.ravel()

    def excess(drawn: np.ndarray) -> np.ndarray:
        return (drawn - cells) * ((drawn + cells) / expected)

    return _test(table, "volume", chi_square(table) if table.size else Fraction(0), excess, draws, confidence, rng)


def sampled_fisher_test(table: Any, draws: int = 100_000, confidence: Any = 0.99, rng: Seed = None) -> SampledTest:
    """Estimate the hypergeometric probability of the tables with these margins that are no likelier than this one."""
    table = _checked(table)
    rows, columns = margins(table)
    above, below = (math.fsum(math.lgamma(n + 1) for n in ns) for ns in (rows + columns, [sum(rows), *table.flat]))

    def excess(drawn: np.ndarray) -> np.ndarray:
        log_factorial_ratios(drawn, table.ravel(), terms := np.empty(drawn.shape))
        return terms

    return _test(table, "fisher", math.exp(min(0, above - below)), excess, draws, confidence, rng)


def _checked(table: Any) -> np.ndarray:
    table = counts(table)
    refuse_past(LARGEST_TOTAL, sum(margins(table)[0]), "the table's total is {}", "use an asymptotic test")
    return table


def _test(
    table: np.ndarray,
    test: Literal["volume", "fisher"],
    statistic: Fraction | float,
    excess: Callable[[np.ndarray], np.ndarray],
    draws: int,
    confidence: Any,
    rng: Seed,
) -> SampledTest:
    """`excess` gives each cell's part in how much more extreme a draw is than the table."""
    from scipy.special import betaincinv

    draws, confidence, rng = integer(draws, "draws", 1), proportion(confidence, "confidence"), generator(rng)
    refuse_past(10**9, draws, "the test has {} draws", "pool the counts of several runs")
    if min(table.shape) < 2:
        return SampledTest(statistic, 1.0, (1.0, 1.0), confidence, draws, draws, "exact")
    fiber = tables(*margins(table))
    walk = walk_on(fiber if test == "volume" else fiber.weighted("hypergeometric"))
    (burn_in, thin), states = walk.schedule(), walk.initial(_CHAINS, rng)
    flags, judge = np.empty((_CHAINS, -(-draws // _CHAINS)), bool), _Judge(table, test, excess)
    for first in range(0, flags.shape[1], size := max(1, _BATCH // (_CHAINS * table.size))):
        batch = flags[:, first : first + size]
        drawn, _ = drive(walk, states, batch.shape[1], thin if first else burn_in, thin, rng)
        batch[...] = judge(drawn.reshape(-1, table.size)).reshape(batch.shape)
    extreme = int(flags.ravel()[:draws].sum())
    worth = 1.0 if walk.method == "exact" else _worth(flags)
    hits, misses, tail = extreme * worth, (draws - extreme) * worth, (1 - confidence) / 2
    low = float(betaincinv(hits, misses + 1, tail)) if hits else 0.0  # Clopper and Pearson's interval
    high = float(betaincinv(hits + 1, misses, 1 - tail)) if misses else 1.0
    pvalue = (extreme + 1) / (draws + 1)
    return SampledTest(statistic, pvalue, (low, high), confidence, draws, extreme, walk.method)


def _worth(flags: np.ndarray) -> float:
    """A correlated draw's worth in independent ones. It is taken to be at most a half, as rare events hide it."""
    flags = flags[:, :100_000]
    return 0.5 if flags.shape[1] < 4 else float(np.fmin(0.5, effective_sample_size(flags, ranks=False) / flags.size))


class _Judge:
    """Which draws are at least as extreme as the table. Floats decide, and exact numbers settle what they cannot."""

    def __init__(
        self, table: np.ndarray, test: Literal["volume", "fisher"], excess: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self.table, self.test, self.excess = table, test, excess
        rows, columns = (np.array(sums, object) for sums in margins(table))
        # Cells of one kind enter the statistic alike, so most ties are rearrangements within kinds.
        kinds = np.unique(np.outer(rows, columns).ravel(), return_inverse=True)[1] * (test == "volume")
        self.kinds = [np.flatnonzero(kinds == kind) for kind in range(kinds.max() + 1)]
        self.settled = {self._sorted(table.reshape(1, -1)).tobytes(): True}

    def __call__(self, drawn: np.ndarray) -> np.ndarray:
        terms = self.excess(drawn)
        total = terms.sum(axis=1)
        flags, close = total > 0, np.flatnonzero(abs(total) <= 1e-13 * abs(terms).sum(axis=1) + 1e-10 * drawn.shape[1])
        for k, row in zip(close, self._sorted(drawn[close])):
            if (key := row.tobytes()) not in self.settled:
                value = extremeness(drawn[k].reshape(self.table.shape), self.test)
                self.settled[key] = value >= extremeness(self.table, self.test)
            flags[k] = self.settled[key]
        return flags

    def _sorted(self, drawn: np.ndarray) -> np.ndarray:
        return np.hstack([np.sort(drawn[:, cells], axis=1) for cells in self.kinds])
