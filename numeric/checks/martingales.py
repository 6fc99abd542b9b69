"""Evidence against a chain's transition probabilities, by likelihood ratios.

Each statistic is the logarithm of the trace's likelihood under a mixture of other chains, over its likelihood under
this one. As the trace grows, that ratio is a martingale with mean 1, and so is an average of such ratios, with weights
that are fixed beforehand. By Ville's inequality it ever reaches 1/α with probability at most α: at any length, from
any start, with any correlation.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, gammaln, logsumexp

CONCENTRATIONS = 10.0 ** np.arange(8)
"""Of the Dirichlet mixtures, which are centred on the true row: each looks for a bias near 1/√concentration."""

TILTS = np.outer([-1, 1], 4.0 ** np.arange(-5, 2)).ravel()


@dataclass(frozen=True)
class Counts:
    """Every possible step out of the states that were visited: its row, its probability, and how often it was taken.

    Rows ascend, and each has two steps or more. `stays` marks the steps from a state to itself.
    """

    rows: np.ndarray
    chances: np.ndarray
    taken: np.ndarray
    stays: np.ndarray

    def by_row(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.rows, values)


@dataclass(frozen=True)
class Evidence:
    """The logarithm of the whole likelihood ratio, and of each step's own share of it."""

    total: float
    steps: np.ndarray


def weigh(counts: Counts) -> Evidence:
    """Look for one step that is off, one row, a little in every row, and a leaning that all rows share."""
    visits = counts.by_row(counts.taken)
    steps, rows = _step_ratios(counts, visits[counts.rows]), _row_ratios(counts, visits)
    step_cost, row_cost = choice_cost(len(steps)), choice_cost(len(visits)) + np.log(len(CONCENTRATIONS))
    parts = [
        logsumexp(steps) - step_cost,
        logsumexp(rows) - row_cost,
        _log_mean(rows.sum(axis=1)),
        _log_mean(_leaning_ratios(counts, visits)),
    ]
    return Evidence(_log_mean(np.array(parts)), steps - step_cost - np.log(len(parts)))


def choice_cost(count: int) -> float:
    """Minus the logarithm of a weight that each of the first `count` things that a trace meets can be given.

    1/count will not do, since the trace decides the count. These weights fall, and sum to 1 over all counts. So the
    k-th thing met can have the k-th weight before anything is known of it, and none has less than the last.
    """
    return float(-np.log(1 / np.log2(count + 1) - 1 / np.log2(count + 2)))


def _step_ratios(counts: Counts, visits: np.ndarray) -> np.ndarray:
    """Each step against all the others of its row, under Jeffreys's prior."""
    taken, others = counts.taken, counts.by_row(counts.chances)[counts.rows] - counts.chances + 1e-15
    null = taken * np.log(counts.chances) + (visits - taken) * np.log(others)
    return betaln(taken + 0.5, visits - taken + 0.5) - betaln(0.5, 0.5) - null


def _row_ratios(counts: Counts, visits: np.ndarray) -> np.ndarray:
    seen = counts.taken > 0
    rows, chances, taken = counts.rows[seen], counts.chances[seen], counts.taken[seen]
    ratios = np.empty((len(CONCENTRATIONS), len(visits)))
    for ratio, total in zip(ratios, CONCENTRATIONS):
        terms = gammaln(total * chances + taken) - gammaln(total * chances) - taken * np.log(chances)
        ratio[:] = np.bincount(rows, terms, len(visits)) + gammaln(total) - gammaln(total + visits)
    return ratios


def _leaning_ratios(counts: Counts, visits: np.ndarray) -> np.ndarray:
    """Exponential tilts towards staying, towards likely steps, and towards the later steps of a row.

    These gather evidence across states, so they see something even if no state is visited twice.
    """
    before = np.cumsum(counts.chances) - counts.chances / 2 - counts.rows
    ratios = []
    for feature in (counts.stays.astype(float), np.log(counts.chances).clip(-20), before):
        observed = counts.taken @ feature
        ratios += [t * observed - visits @ np.log(counts.by_row(counts.chances * np.exp(t * feature))) for t in TILTS]
    return np.array(ratios)


def _log_mean(logarithms: np.ndarray) -> float:
    return float(logsumexp(logarithms) - np.log(logarithms.size))
