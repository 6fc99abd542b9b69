"""`check_trace` for a chain: were the steps out of each state taken with the right probabilities?"""

import dataclasses
import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

from exact.chains import Chain, LazyChain, MarkovChain
from exact.chains.table import shown
from numeric.checks.martingales import Counts, choice_cost, weigh
from numeric.checks.regions import Misfit, require
from numeric.checks.report import SHOWN, Finding, Report, Status
from numeric.checks.states import read_labels

Step = tuple[Hashable, Hashable]


def check_transitions(draws: Any, chain: Chain, alpha: float) -> Report:
    """The report on a trace of consecutive states."""
    try:
        tallies = _tallies(_read(draws, chain), chain)
        steps, counts = _counts(tallies, chain)
    except Misfit as misfit:
        return misfit.report("check_trace", alpha)
    total = sum(tally.total() for tally in tallies.values())

    def report(status: Status, summary: str, pvalue: float = 1.0, **details: Any) -> Report:
        return Report("check_trace", status, summary, pvalue, alpha, samples=total, **details)

    if not steps:
        if total and isinstance(chain, MarkovChain) and len(chain.table.given.values) == chain.size:
            return report("passed", f"the chain leaves nothing to chance, and all {total:,} steps follow it")
        return report("inconclusive", "the trace has no step that was left to chance")
    evidence, visits = weigh(counts), counts.by_row(counts.taken)
    pvalue, needed = _pvalue(evidence.total), -math.log(alpha)
    findings = tuple(
        Finding(
            f"share of the {visits[counts.rows[k]]:,.0f} steps from {shown(steps[k][0])} to {shown(steps[k][1])}",
            float(counts.taken[k] / visits[counts.rows[k]]),
            float(counts.chances[k]),
            _pvalue(evidence.steps[k]),
        )
        for k in np.argsort(-_scores(counts, visits), kind="stable")[:SHOWN]
    )
    if pvalue <= alpha:
        return report("failed", "the steps do not follow the chain's probabilities", pvalue, findings=findings)
    if weigh(_always_likeliest(counts, visits)).total < needed:
        summary = "the trace is too short to judge: it would not show a sampler that always takes the likeliest step"
        return report("inconclusive", summary, pvalue, findings=findings)
    # The martingale of one step gains 2δ² a visit, less the costs of the mixtures. 0.64 is for nine runs in ten.
    costs = math.log(4) + choice_cost(len(steps)) + math.log(visits.max() * math.pi / 2) / 2
    detectable = (math.sqrt((needed + costs) / 2) + 0.64) / math.sqrt(visits.max())
    return report(
        "passed",
        f"{total:,} steps out of {len(tallies):,} state{'s' * (len(tallies) > 1)} agree with the chain",
        pvalue,
        findings=findings,
        detectable=detectable if detectable < 1 else None,
        sensitivity="in a probability of the most visited state",
    )


def _read(draws: Any, chain: Chain) -> np.ndarray:
    example = chain.start if isinstance(chain, LazyChain) else chain.states[0]
    return read_labels(draws, {example} if isinstance(chain, LazyChain) else chain, example)


def _tallies(labels: np.ndarray, chain: Chain) -> dict[Hashable, Counter[Hashable]]:
    """For each state, how often the trace went from it to each other."""
    if labels.dtype == object:
        index: dict[Hashable, int] = {}
        codes = np.array([index.setdefault(x, len(index)) for x in labels.flat], np.int64).reshape(labels.shape)
        states = list(index)
    else:
        distinct = np.unique(labels)
        states, codes = distinct.tolist(), np.searchsorted(distinct, labels)
    require(np.array([x in chain for x in states], bool)[codes], labels, "is not a state of the chain")
    pairs, repeats = np.unique(codes[:, :-1] * len(states) + codes[:, 1:], return_counts=True)
    tallies: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for pair, count in zip(pairs.tolist(), repeats.tolist()):
        x, y = chain.canonical_transition(states[pair // len(states)], states[pair % len(states)])
        tallies[x][y] += count
    return tallies


def _counts(tallies: dict[Hashable, Counter[Hashable]], chain: Chain) -> tuple[list[Step], Counts]:
    steps: list[Step] = []
    chances: list[float] = []
    sizes, taken = [], []
    for x, tally in tallies.items():
        law = _float_step(chain, x)
        for y in tally.keys() - law.keys():
            raise Misfit(f"the trace steps from {shown(x)} to {shown(y)}, which the chain cannot do", x, y)
        if len(law) > 1:
            sizes.append(len(law))
            steps += [(x, y) for y in law]
            chances += law.values()
            taken += [tally.get(y, 0) for y in law]
    rows, stays = np.repeat(np.arange(len(sizes)), sizes), np.array([x == y for x, y in steps])
    return steps, Counts(rows, np.maximum(chances, 1e-300), np.array(taken), stays)


def _float_step(chain: Chain, state: Hashable) -> dict[Hashable, float]:
    if not isinstance(chain, MarkovChain):
        return {y: float(p) for y, p in chain.step(state).items()}
    table, i = chain.table, chain.table.index[state]
    span = slice(*table.given.starts[i : i + 2])
    return {table.states[j]: p for j, p in zip(table.given.columns[span].tolist(), table.floats[span].tolist())}


def _scores(counts: Counts, visits: np.ndarray) -> np.ndarray:
    """How many standard deviations each step's count is off. This only orders the findings."""
    expected = visits[counts.rows] * counts.chances
    return np.abs(counts.taken - expected) / np.sqrt(expected * (1 - counts.chances) + 1)


def _always_likeliest(counts: Counts, visits: np.ndarray) -> Counts:
    order = np.lexsort((-counts.chances, counts.rows))
    taken = np.zeros_like(counts.taken)
    taken[order[np.searchsorted(counts.rows, np.arange(len(visits)))]] = visits
    return dataclasses.replace(counts, taken=taken)


def _pvalue(log_ratio: float) -> float:
    return math.exp(-max(log_ratio, 0))
