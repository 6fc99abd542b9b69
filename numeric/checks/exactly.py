"""A proof, with no statistics, that a discrete sampler converges to its target.

The target π is stationary if as much mass π(x) P(x, y) flows into each state as out of it. The chain then converges
to π from every start if it is also irreducible and aperiodic.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any

import exact
from exact.branching import BRANCH_LIMIT, Chance, labelled, step_chances
from exact.branching.chance import measured
from exact.branching.explore import Step
from exact.display import brief, decimal
from exact.errors import InputError
from exact.numbers import integer, rational
from exact.progress import progress
from numeric.checks.report import Finding, Report
from numeric.checks.spaces import read_weights

ROUNDING = 1e-13
"""The relative error allowed in each float threshold and weight: some hundreds of roundings."""

Rows = dict[Hashable, dict[Hashable, Chance]]


def check_exactly(
    step: Step, weights: Any, *, rounding: Any = ROUNDING, example: Any = None, limit: int = BRANCH_LIMIT
) -> Report:
    """Prove or refute that `step(x, rng)` converges from every state to the law proportional to `weights`.

    `weights` is {state: weight}, a list for the states 0, 1, 2, …, a chain or lattice points. Where floats enter, as
    thresholds or as weights, each may be off by the relative error `rounding`. If `example` is an array, list or set,
    the step is handed its states in that form. `limit` bounds the branches from one state.

    >>> def step(x, rng):  # Metropolis on a path, without the ratio of the degrees
    ...     return rng.choice([y for y in (x - 1, x + 1) if 0 <= y <= 2]) if rng.random() < 0.5 else x
    >>> check_exactly(step, [1, 2, 1]).passed
    True
    >>> check_exactly(step, [1, 1, 1])
    check_exactly failed: the target is not stationary: state 1 gains 0.167 of mass in a step
      probability of 1 after one step from the target: observed 1/2, expected 1/3
      flow from 0 to 1, against the flow back: observed 1/6, expected 1/12
    """
    law, allowed, limit = _read_law(weights), rational(rounding, "rounding"), integer(limit, "limit", 1)
    if not 0 <= allowed < 1:
        raise InputError(f"rounding must be at least 0 and less than 1, not {brief(rounding)}")
    step, rows = labelled(step, example), {}
    with progress("Following every branch", len(law)) as advance:
        for state in law:
            rows[state] = step_chances(step, state, limit)
            advance()
    flows = _Flows(law, rows, allowed)
    for summary, witness, findings in _faults(law, rows, flows):
        return Report("check_exactly", "failed", summary, 0.0, 0.0, findings, samples=len(law), witness=witness)
    proved = f"the target is stationary, and the chain on its {len(law):,} states is irreducible and aperiodic"
    notes = ["detailed balance holds too"] * flows.is_reversible()
    if any(flows.gains.values()):
        notes.append(f"balance holds if each float threshold and weight may be off by a relative {float(allowed):g}")
    return Report("check_exactly", "passed", proved, 1.0, 0.0, samples=len(law), notes=tuple(notes))


class _Flows:
    """The mass that moves between states in one step from the target, and the most that rounding could change it."""

    def __init__(self, law: dict[Hashable, Chance], rows: Rows, rounding: Fraction) -> None:
        self.moved: dict[tuple[Hashable, Hashable], Fraction] = {}
        self.slack: dict[tuple[Hashable, Hashable], Fraction] = {}
        self.gains: dict[Hashable, Fraction] = defaultdict(Fraction)
        self.allowed: dict[Hashable, Fraction] = defaultdict(Fraction)
        for x, row in rows.items():
            for y in (y for y in row if y != x):
                flow = law[x] * row[y]
                self.moved[x, y] = flow.value
                self.slack[x, y] = slack = _rounded(flow.value * Fraction(flow.doubt) * rounding)
                self.gains[x] -= flow.value
                self.gains[y] += flow.value
                self.allowed[x] += slack
                self.allowed[y] += slack

    def surplus(self, x: Hashable, y: Hashable) -> Fraction:
        """How far the flow from x to y differs from the flow back, beyond what rounding explains."""
        if (y, x) not in self.moved:
            return self.moved[x, y] - self.slack[x, y]
        return abs(self.moved[x, y] - self.moved[y, x]) - self.slack[x, y] - self.slack[y, x]

    def is_reversible(self) -> bool:
        return all(self.surplus(x, y) <= 0 for x, y in self.moved)

    def unbalanced(self) -> Iterator[set[Hashable]]:
        """Sets of states that gain or lose more mass than rounding explains.

        Rounding in heavy flows could hide a bias in the faint ones that join two modes. So after the single states
        come the clusters that the heavy flows form, at each scale.
        """
        excess = {x: abs(gain) - self.allowed[x] for x, gain in self.gains.items()}
        if any(amount > 0 for amount in excess.values()):
            yield {max(excess, key=lambda x: excess[x])}
        if not any(self.gains.values()) or self.is_reversible():
            return
        from networkx.utils import UnionFind

        clusters, scales = UnionFind(self.gains), defaultdict(list)
        for pair, slack in self.slack.items():
            if slack:
                scales[(slack.numerator.bit_length() - slack.denominator.bit_length()) // 8].append(pair)
        crossing = list(self.moved)
        for scale in sorted(scales, reverse=True):
            for pair in scales[scale]:
                clusters.union(*pair)
            crossing = [(x, y) for x, y in crossing if clusters[x] != clusters[y]]
            gains: dict[Hashable, Fraction] = defaultdict(Fraction)
            allowed: dict[Hashable, Fraction] = defaultdict(Fraction)
            for pair in crossing:
                for state, sign in zip(pair, (-1, 1)):
                    gains[clusters[state]] += sign * self.moved[pair]
                    allowed[clusters[state]] += self.slack[pair]
            for root in [root for root, gain in gains.items() if abs(gain) > allowed[root]]:
                yield {x for x in self.gains if clusters[x] == root}


def _faults(
    law: dict[Hashable, Chance], rows: Rows, flows: _Flows
) -> Iterator[tuple[str, tuple[Hashable, ...], tuple[Finding, ...]]]:
    """What is wrong, where, and the evidence. Only the first is meaningful."""
    for x, row in rows.items():
        for y in (y for y in row if y not in law):
            finding = Finding(f"probability of a step from {brief(x)} to {brief(y)}", row[y].value, Fraction(0))
            yield f"the chain leaves the target: it steps from {brief(x)} to {brief(y)}", (x, y), (finding,)
    for states in flows.unbalanced():
        yield _imbalance(states, law, flows)
    chain = exact.MarkovChain({x: {y: chance.value for y, chance in row.items()} for x, row in rows.items()})
    first = next(iter(law))
    if len(closed := set(chain.recurrent_classes()[0])) < len(law):
        x, y = next(x for x in law if x in closed), next(y for y in law if y not in closed)
        yield f"the chain is reducible: it cannot get from {brief(x)} to {brief(y)}", (x, y), ()
    if (period := chain.period()) > 1:
        yield f"the chain is periodic: it returns to {brief(first)} only at multiples of {period} steps", (first,), ()


def _imbalance(
    states: set[Hashable], law: dict[Hashable, Chance], flows: _Flows
) -> tuple[str, tuple[Hashable, ...], tuple[Finding, ...]]:
    total = Fraction(sum(weight.value for weight in law.values()))
    mass, gain = sum(law[x].value for x in states) / total, sum(flows.gains[x] for x in states) / total
    crossing = [(x, y) for x, y in flows.moved if (x in states) != (y in states)]
    x, y = max(crossing, key=lambda pair: (flows.surplus(*pair), flows.moved[pair]))
    state = x if x in states else y
    name = brief(state) + f" and {len(states) - 1:,} more" * (len(states) > 1)
    there, back = flows.moved[x, y] / total, flows.moved.get((y, x), 0) / total
    findings = (
        Finding(f"probability of {name} after one step from the target", mass + gain, mass),
        Finding(f"flow from {brief(x)} to {brief(y)}, against the flow back", there, back),
    )
    change = f"{'gains' if gain > 0 else 'loses'} {decimal(abs(gain), 3)} of mass in a step"
    return f"the target is not stationary: state {name} {change}", (state,), findings


def _rounded(value: Fraction) -> Fraction:
    """A bound rounded up to a few bits, so that sums of many stay short."""
    unit = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() - 8)
    return math.ceil(value / unit) * unit if value else value


def _read_law(weights: Any) -> dict[Hashable, Chance]:
    """The states of positive weight, not normalised: the sum of many floats is a long fraction."""
    read = {x: Chance(*measured(weight, "a weight")) for x, weight in read_weights(weights).items()}
    return {x: weight for x, weight in read.items() if weight.value}
