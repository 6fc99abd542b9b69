"""Checks on independent points: given draws, and the ends of many runs from one start."""

import dataclasses
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.numbers import integer, rational
from numeric.checks.regions import Draws, Misfit, Space
from numeric.checks.replicates import advance, read_seed
from numeric.checks.report import Report, Status, read_alpha
from numeric.checks.spaces import space_of
from numeric.checks.tails import BLIND, at_least, detectable, least_pvalue, probabilities, two_sided, worst
from numeric.walks.sampling import Step
from numeric.walks.streams import Seed

REPLICATES = 4_000, 20_000
STEP_BUDGET = 4_000_000
"""By default `check_mixing` takes about this many steps in all, in between these numbers of runs."""


def check_draws(draws: Any, target: Any, alpha: Any = 1e-6, *, rounding: Any = None) -> Report:
    """Test that independent draws follow the target's law. Right draws fail with probability at most `alpha`.

    `draws` has the shape (draws[, dimension]) or (chains, draws[, dimension]). `rounding` is how far each
    coordinate of a point in a polytope may have been rounded; by default its digits tell.

    >>> rolls = np.random.default_rng(0).integers(1, 7, 6000)
    >>> check_draws(rolls, dict.fromkeys(range(1, 7), 1)).status, check_draws(rolls, dict.fromkeys(range(7), 1)).status
    ('passed', 'failed')
    """
    alpha, rounding, space = read_alpha(alpha), read_rounding(rounding), space_of(target)
    try:
        given = space.read(draws, rounding)
    except Misfit as misfit:
        return misfit.report("check_draws", alpha)
    report = _judge("check_draws", space, given, alpha)
    if report.status == "failed" and looks_correlated(space, given.points[0]):
        advice = "neighbouring draws are alike; if they come from a Markov chain, use check_trace"
        return dataclasses.replace(report, notes=(*report.notes, advice))
    return report


def check_mixing(
    step: Step,
    target: Any,
    start: Any,
    steps: int,
    tolerance: Any = 0.01,
    alpha: Any = 1e-6,
    rng: Seed = None,
    *,
    replicates: int | None = None,
) -> Report:
    """Test that `steps` steps from `start` bring a kernel within `tolerance` of the target, in total variation.

    `step(states, k, rng)` moves many independent chains at once. If the claim is true, the check fails with
    probability at most `alpha`. Unlike `check_invariance`, it exposes a kernel that is stuck, reducible or slow.
    """
    alpha, steps, seed = read_alpha(alpha), integer(steps, "steps", 0), read_seed(rng)
    if not 0 <= (allowed := float(rational(tolerance, "tolerance"))) < 1:
        raise InputError(f"tolerance must be at least 0 and less than 1, not {brief(tolerance)}")
    usual = int(np.clip(STEP_BUDGET // max(steps, 1), *REPLICATES))
    count, space = usual if replicates is None else integer(replicates, "replicates", 1), space_of(target)
    try:
        starts = space.repeat(start, count)
    except Misfit as misfit:
        raise InputError(f"start is not a point of the target: {misfit.summary}") from None
    try:
        ends = advance(step, space, starts, steps, np.random.default_rng(seed))
    except Misfit as misfit:
        return misfit.report("check_mixing", alpha, seed)
    origin = space.read(starts[:1]).flat[0:1]
    stayed = int((ends.flat == origin).reshape(count, -1).all(axis=1).sum())
    report = _judge("check_mixing", space, ends, alpha, allowed, (stayed, space.mass(origin[0])))
    claim = f"within {allowed:g} of the target after {steps:,} step{'s' * (steps != 1)}"
    summary = {
        "passed": f"{count:,} chains agree with being {claim}",
        "failed": f"the chain is not {claim}" + ", and it never moved" * (stayed == count),
        "inconclusive": f"{count:,} chains are too few to tell whether the chain is {claim}",
    }
    return dataclasses.replace(report, summary=summary[report.status], seed=seed)


def read_rounding(rounding: Any) -> float | None:
    """The bound on rounding that a user gave, if any."""
    if rounding is not None and rational(rounding, "rounding") < 0:
        raise InputError(f"rounding must be at least 0, not {brief(rounding)}")
    return None if rounding is None else float(rational(rounding))


def _judge(
    check: str, space: Space, draws: Draws, alpha: float, tolerance: float = 0, stayed: tuple[int, float] | None = None
) -> Report:
    """Test every region, allowing its probability to be off by `tolerance`. `stayed` is a count and its most chance."""
    points = draws.flat
    size, known = len(points), probabilities(space, len(points), alpha)
    if not size:
        return Report(check, "inconclusive", "there are no draws", 1.0, alpha)
    surely, possibly = space.count(points, draws.blur)
    names = [f"share with {region.name}" for region in space.regions]
    observed, expected = list((surely + possibly) / (2 * size)), list(known.middle)
    pvalues = list(two_sided(surely, possibly, size, known.least - tolerance, known.most + tolerance))
    excesses = [("share still at the start", stayed[0], size, stayed[1])] if stayed else []
    if space.law is not None and size > 1:
        # Half the draws pick the states that look too likely, and the other half test them.
        chosen = np.bincount(points[::2], minlength=len(space.law)) > space.law * len(points[::2])
        name = f"share in the {chosen.sum():,} states that the other half of the draws favours"
        excesses.append((name, chosen[points[1::2]].sum(), size // 2, space.law[chosen].sum()))
    for name, count, trials, chance in excesses:
        names.append(name)
        observed.append(count / trials)
        expected.append(chance)
        pvalues.append(at_least(count, trials, chance + tolerance))
    findings = worst(names, observed, expected, np.array(pvalues), known.risk)
    unsure = np.median((possibly - surely) / size + known.most - known.least) if space.regions else 0
    reach = detectable(size, alpha, len(space.regions)) + float(unsure)
    status, summary = verdict(least_pvalue(findings), alpha, reach, size)
    notes = draws.notes + (space.explain(draws) if status == "failed" else ())
    visible = reach + tolerance if reach < BLIND else None
    return Report(check, status, summary, least_pvalue(findings), alpha, findings, visible, samples=size, notes=notes)


def verdict(pvalue: float, alpha: float, reach: float, size: int) -> tuple[Status, str]:
    """The status of a test of draws that could see a bias of `reach`, and its reason."""
    if pvalue <= alpha:
        return "failed", "the draws do not follow the target"
    if reach >= BLIND:
        return "inconclusive", f"the {size:,} draws are too few or too coarse to show even a gross bias"
    return "passed", f"{size:,} draws agree with the target"


def looks_correlated(space: Space, points: np.ndarray) -> bool:
    """Whether neighbours in a long row of points are far more alike than independent points would be."""
    rows = space.coordinates(points[:5000])
    return rows.shape[1] > 100 and bool((np.diff(rows).var(axis=1) < 1.4 * rows.var(axis=1)).any())
