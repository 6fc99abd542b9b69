"""Does a kernel keep the target's law?

Each replicate starts at an exact draw and takes k steps. If the law is kept, it is as likely to leave a region as to
enter it, so the exits among a region's crossings are Binomial(1/2). That needs no volume and no reversibility.
"""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from exact.errors import InputError, LimitError
from exact.numbers import integer
from exact.progress import progress
from numeric.checks.regions import Draws, Misfit, Space, row_counts
from numeric.checks.replicates import advance, read_seed
from numeric.checks.report import Finding, Report, Status, read_alpha
from numeric.checks.spaces import space_of
from numeric.checks.tails import BLIND, KEPT, at_least, detectable, least_pvalue, worst
from numeric.walks.sampling import Step
from numeric.walks.streams import Seed

STAGES = (20_000, 1), (5_000, 10), (2_000, 100)
"""Replicates and steps. One step shows a wrong move most sharply, and a hundred show what builds up."""

ROUNDS, SUSPECT, GROWTH = 3, 0.1, 4
"""A stage whose p-value is at most SUSPECT is run again with GROWTH times the replicates, in up to ROUNDS rounds."""

Draw = Callable[[int, np.random.Generator], Any]


def check_invariance(
    step: Step,
    target: Any,
    alpha: Any = 1e-6,
    rng: Seed = None,
    *,
    stages: Sequence[tuple[int, int]] = STAGES,
    draw: Draw | None = None,
) -> Report:
    """Test that a kernel keeps the target's law. One that does fails with probability at most `alpha`.

    `step(states, k, rng)` moves many independent chains at once. `stages` lists the runs as (replicates, k).
    `draw(count, rng)` gives exact independent starts, for a target past the reach of `method="exact"`.

    >>> turn = lambda states, k, rng: (states + k * rng.integers(2, size=len(states))) % 3
    >>> check_invariance(turn, {0: 1, 1: 1, 2: 1}, rng=0).status, check_invariance(turn, {0: 1, 1: 1, 2: 2}).status
    ('passed', 'failed')
    """
    alpha, seed = read_alpha(alpha), read_seed(rng)
    stages = [(integer(size, "a stage's replicates", 1), integer(k, "a stage's steps", 1)) for size, k in stages]
    if not stages:
        raise InputError("stages must list at least one (replicates, steps)")
    try:
        with progress("Checking invariance"):
            findings, samples, busiest, space = _run(step, target, draw, stages, alpha, np.random.default_rng(seed))
    except Misfit as misfit:
        return misfit.report("check_invariance", alpha, seed)
    pvalue = least_pvalue(findings)
    reach = detectable(busiest, alpha / (ROUNDS * len(stages)), len(space.regions))
    status: Status = "failed" if pvalue <= alpha else "passed" if reach < BLIND else "inconclusive"
    summary = {
        "passed": f"the kernel kept the target's law in {samples:,} replicates",
        "failed": "the kernel does not keep the target's law",
        "inconclusive": f"beyond rounding, the kernel {'hardly' if busiest else 'never'} moved: nothing can be judged",
    }
    visible, sense = reach if reach < BLIND else None, "in the share of exits among the busiest region's crossings"
    return Report("check_invariance", status, summary[status], pvalue, alpha, findings, visible, sense, samples, seed)


def _run(
    step: Step, target: Any, draw: Draw | None, stages: list[tuple[int, int]], alpha: float, rng: np.random.Generator
) -> tuple[tuple[Finding, ...], int, int, Space]:
    """The findings of all stages up to the first that fails, the replicates run, and the most crossings of a region.

    A right kernel reaches round r with probability at most SUSPECT^r, so that round's p-value counts that much more.
    """
    with _exact_starts():
        space = space_of(target, for_crossings=True, draw=draw)
    findings: tuple[Finding, ...] = ()
    samples = busiest = 0
    for size, steps in stages:
        for repeat in range(ROUNDS):
            with _exact_starts():
                starts = np.asarray((draw or space.draw)(size * GROWTH**repeat, rng))
                before = space.read(starts)
            found, crossings = _compare(space, before, advance(step, space, starts, steps, rng), steps)
            samples, busiest = samples + len(starts), max(busiest, crossings)
            weight = len(stages) * ROUNDS * SUSPECT**repeat
            weighed = [dataclasses.replace(f, pvalue=min(1.0, weight * least_pvalue((f,)))) for f in found]
            if repeat == 0 or least_pvalue(found) <= SUSPECT:
                findings = tuple(sorted([*findings, *weighed], key=lambda f: least_pvalue((f,)))[:KEPT])
            if least_pvalue(findings) <= alpha:
                return findings, samples, busiest, space
            if least_pvalue(found) > SUSPECT:
                break
    return findings, samples, busiest, space


def _compare(space: Space, starts: Draws, ends: Draws, steps: int) -> tuple[tuple[Finding, ...], int]:
    """The regions whose exits and entries balance worst, and the most crossings of one that is not a blur.

    An excess of sure exits is judged against all that rounding lets be entries, and the other way round.
    """
    names, before, after = [f"[{region.name}]" for region in space.regions], starts.flat, ends.flat
    counts = np.zeros((4, len(names)), dtype=np.int64)
    for (was, maybe_was), (now, maybe_now) in zip(space.members(before, starts.blur), space.members(after, ends.blur)):
        sure = [row_counts(was > maybe_now), row_counts(now > maybe_was)]
        is_sharp = was is maybe_was and now is maybe_now
        counts += sure + (sure if is_sharp else [row_counts(maybe_was > now), row_counts(maybe_now > was)])
    if space.law is not None:
        # Half the replicates pick the states that seem to lose mass, and the other half test them.
        losing = np.subtract(*(np.bincount(x[::2], minlength=len(space.law)) for x in (before, after))) > 0
        was, now = losing[before[1::2]], losing[after[1::2]]
        names.append(f"the {losing.sum():,} states that lose mass in the other half of the replicates")
        counts = np.column_stack([counts, [(was > now).sum(), (was < now).sum()] * 2])
    exits, entries, most_exits, most_entries = counts
    pvalues = 2 * np.minimum(at_least(exits, exits + most_entries, 0.5), at_least(entries, entries + most_exits, 0.5))
    crossings, span = exits + entries, f"{steps:,} step{'s' * (steps != 1)}"
    names = [f"share of exits among {count:,} crossings of {name} in {span}" for name, count in zip(names, crossings)]
    halves = np.full(len(names), 0.5)
    shares = np.divide(exits, crossings, out=halves.copy(), where=crossings > 0)
    telling = crossings * (crossings / np.maximum(most_exits + most_entries, 1) > 1 - BLIND)
    return worst(names, shares, halves, pvalues), int(telling.max(initial=0))


@contextlib.contextmanager
def _exact_starts() -> Iterator[None]:
    """Tell trouble with the starts from a fault of the kernel."""
    try:
        yield
    except Misfit as misfit:
        raise InputError(f"the exact starts are not points of the target: {misfit.summary}") from None
    except LimitError as error:
        cause = str(error.__context__ or error).partition(";")[0]
        raise LimitError(
            "check_invariance starts from exact draws, and this target is too large for them: pass your own as "
            f"`draw`, or use check_mixing or check_trace ({cause})"
        ) from None
