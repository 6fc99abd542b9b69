"""Correlated output, as a sampler writes it.

Each chain is cut into batches, and the first is dropped as burn-in. The spread of the batch means gives τ, the number
of draws that are worth one independent draw. The largest τ of any region or coordinate, doubled, serves for all of
them, and the counts scaled down by it go into binomial tails. That is asymptotic, and built to err towards silence.
"""

import math
from typing import Any

import numpy as np

from exact.progress import progress
from numeric.checks.independent import looks_correlated, read_rounding, verdict
from numeric.checks.regions import BLOCK, Draws, Misfit, Space
from numeric.checks.report import Report, read_alpha
from numeric.checks.spaces import space_of
from numeric.checks.tails import BLIND, detectable, least_pvalue, probabilities, two_sided, worst

BATCHES, BATCHES_IN_A_CHAIN = 48, 6
"""The least number of batches in all, and in each chain."""

BATCH_LENGTH = 4
"""A batch must be this many τ long, or τ itself is in doubt."""

CAUTION = 2
RAREST = 0.01
"""Rarer regions are left out: a right walk may visit them seldom and stay long, which a trace cannot tell from bias."""


def check_trace(draws: Any, target: Any, alpha: Any = 1e-6, *, rounding: Any = None) -> Report:
    """Test consecutive output, of shape (chains, draws[, dimension]) or (draws[, dimension]).

    For a chain the transitions are tested, and `alpha` is a guarantee. For other targets the long-run shares of
    regions are, and `alpha` is asymptotic and conservative. A trace too short for that is inconclusive.
    """
    from exact.chains import Chain

    alpha, rounding = read_alpha(alpha), read_rounding(rounding)
    if isinstance(target, Chain):
        from numeric.checks.transitions import check_transitions

        return check_transitions(draws, target, alpha)
    space = space_of(target)
    try:
        with progress("Checking the trace"):
            return _judge(space, space.read(draws, rounding), alpha)
    except Misfit as misfit:
        return misfit.report("check_trace", alpha)


def _judge(space: Space, draws: Draws, alpha: float) -> Report:
    chains, total = draws.points.shape[:2]
    per_chain = max(BATCHES_IN_A_CHAIN, math.ceil(BATCHES / max(chains, 1)))
    length = total // (per_chain + 1)

    def inconclusive(reason: str) -> Report:
        return Report("check_trace", "inconclusive", reason, 1.0, alpha, samples=chains * total, notes=draws.notes)

    if length < BATCH_LENGTH or not chains:
        return inconclusive(f"the trace is too short to judge: each chain has only {total:,} draws")
    if chains > total and looks_correlated(space, draws.points[:, -1]):
        return inconclusive(f"the {chains:,} chains are not independent; if the first axis is time, swap the first two")
    batches = [chain[end - length : end] for chain in draws.points for end in range(total, 0, -length)[:per_chain]]
    size = length * len(batches)
    known = probabilities(space, size, alpha)
    used = np.flatnonzero((known.middle >= RAREST) & (known.middle <= 1 - RAREST))
    if space.regions and not len(used):
        return inconclusive("the target has no region of moderate probability for a trace to be judged on")
    shares = np.array([space.count(batch, draws.blur)[:, used] for batch in batches]) / length
    surely, possibly = shares.mean(axis=0)
    observed, expected = (surely + possibly) / 2, known.middle[used]
    variances = np.maximum(observed * (1 - observed), expected * (1 - expected))
    slowness = _slowness(space, batches) if space.regions else 0.0
    if slowness is None:
        return inconclusive("the trace never moves, so there is nothing to judge")
    tau = max(1.0, length * (shares.var(axis=0, ddof=1) / variances).max(initial=slowness))
    if length < BATCH_LENGTH * tau:
        return inconclusive(
            f"the trace is too short to judge, or its chains disagree: {tau:.3g} draws or more are worth one "
            f"independent draw, so each chain needs over {math.ceil(BATCH_LENGTH * tau * (per_chain + 1)):,}"
        )
    worth = size / (CAUTION * tau)
    pvalues = two_sided(surely * worth, possibly * worth, worth, known.least[used], known.most[used])
    findings = worst([f"share with {space.regions[k].name}" for k in used], observed, expected, pvalues, known.risk)
    unsure = np.median(possibly - surely + (known.most - known.least)[used]) if len(used) else 0
    pvalue, reach = least_pvalue(findings), detectable(worth, alpha, len(used)) + float(unsure)
    status, summary = verdict(pvalue, alpha, reach, chains * total)
    notes = (*draws.notes, f"they were counted as {worth:,.0f} independent draws")
    notes += space.explain(draws) if status == "failed" else ()
    visible = reach if reach < BLIND else None
    return Report("check_trace", status, summary, pvalue, alpha, findings, visible, samples=chains * total, notes=notes)


def _slowness(space: Space, batches: list[np.ndarray]) -> float | None:
    """The largest part of a coordinate's variance that lies between batches, or None if no coordinate varies.

    It shows a walk that creeps along without crossing into any other region.
    """
    origin, length = space.coordinates(batches[0][:1]), len(batches[0])
    sums, squares = np.zeros((len(batches), len(origin))), np.zeros(len(origin))
    for row, batch in zip(sums, batches):
        for first in range(0, length, BLOCK):
            values = space.coordinates(batch[first : first + BLOCK]) - origin
            row += values.sum(axis=1)
            squares += (values**2).sum(axis=1)
    variances = squares / (length * len(batches)) - (sums.mean(axis=0) / length) ** 2
    varying = variances > 1e-24
    return float(((sums / length).var(axis=0, ddof=1)[varying] / variances[varying]).max()) if varying.any() else None
