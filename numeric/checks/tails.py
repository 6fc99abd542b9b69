"""Counts in regions held against their probabilities, by exact binomial tails and Bonferroni's correction."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from numeric.checks.regions import OWN_SEED, Space
from numeric.checks.report import Finding

KEPT = 10
"""How many findings a report keeps."""

BLIND = 0.5
"""A run that could not see a bias this large is inconclusive."""

REFERENCE = 20_000, 200_000
"""The least and the most exact draws that stand in for a law too large to list."""


@dataclass(frozen=True)
class Probabilities:
    """For each region, bounds on its probability. They all hold, but for a chance of `risk`."""

    least: np.ndarray
    most: np.ndarray
    risk: float = 0.0

    @property
    def middle(self) -> np.ndarray:
        return (self.least + self.most) / 2


def probabilities(space: Space, draws: int, alpha: float) -> Probabilities:
    """The regions' exact probabilities, or else Clopper and Pearson's intervals from exact draws."""
    known = np.array([region.probability for region in space.regions], dtype=float)
    if not np.isnan(known).any():
        return Probabilities(known, known)
    size, risk = int(np.clip(5 * draws, *REFERENCE)), alpha / 10
    counts = space.count(space.read(space.draw(size, np.random.default_rng(OWN_SEED + 1))).flat)[0]

    def least(k: np.ndarray) -> np.ndarray:
        return np.where(k > 0, special.betaincinv(np.maximum(k, 1), size - k + 1, risk / (2 * len(counts))), 0)

    return Probabilities(least(counts), 1 - least(size - counts), risk)


def at_least(count: Any, trials: Any, chance: Any) -> np.ndarray:
    """P(Binomial(trials, chance) ≥ count), continued smoothly to counts that are not whole."""
    tail = special.betainc(np.maximum(count, 1e-9), np.maximum(trials - count, 0) + 1, np.clip(chance, 0, 1))
    return np.where(count > 0, tail, 1.0)


def two_sided(surely: Any, possibly: Any, trials: Any, least: Any, most: Any) -> np.ndarray:
    """The p-value of a count between `surely` and `possibly`, for a chance between `least` and `most`."""
    return 2 * np.minimum(at_least(surely, trials, most), at_least(trials - possibly, trials, 1 - least))


def worst(names: list[str], observed: Any, expected: Any, pvalues: np.ndarray, risk: float = 0) -> tuple[Finding, ...]:
    """The comparisons that are furthest off, each with its p-value corrected for their number."""
    corrected = np.minimum(pvalues * len(pvalues) + risk, 1)
    order = np.lexsort((-np.abs(np.subtract(observed, expected)), pvalues))[:KEPT]
    return tuple(Finding(names[k], float(observed[k]), float(expected[k]), float(corrected[k])) for k in order)


def least_pvalue(findings: tuple[Finding, ...]) -> float:
    """The p-value of a whole check."""
    return min((finding.pvalue or 0.0 for finding in findings), default=1.0)


def detectable(trials: float, alpha: float, comparisons: int) -> float:
    """About the least shift in a chance near 1/2 that so many trials expose nine times in ten."""
    if not comparisons:
        return 0.0 if trials else math.inf
    deviations = -special.ndtri(alpha / (2 * comparisons)) + special.ndtri(0.9)
    return float(deviations / (2 * math.sqrt(trials))) if trials else math.inf
