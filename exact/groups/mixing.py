"""The proved mixing time of an irreducible aperiodic walk on a group.

The distance never grows, so it is enough to decide, for some times t, whether the walk is still far. Three methods
can, and each leaves to the next what its proved error does not settle:

1. steps in floats, which suit a walk that mixes soon;
2. the leading characters, which are few if the walk is slow or eps is tiny;
3. integers, rounded down to more and more bits, and at last exact.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import ctx

from exact.chains.powers import WORK_PER_BYTE
from exact.groups.characters import character_sums, rounded, sum_error
from exact.groups.counts import best_plan, counts_after
from exact.groups.measure import Measure
from exact.groups.spectrum import BALL_COST, Spectrum
from exact.groups.stepping import Stepper, step_cost, table_bytes
from exact.numbers import to_fmpq
from exact.progress import progress

_FIRST_STEPS = 100
_MANY_MOVES = 20_000  # from here a product of polynomials costs less than one step
_CHUNK = 2**17
_SUM_ROUNDINGS = 24  # in `_sum` of a chunk or a block
_ACCURACIES = [(10, np.cdouble), (25, np.cdouble), (50, np.cdouble), (62, np.clongdouble)]


@dataclass(frozen=True)
class Goal:
    """The walk is far while the mean of (`level` - density)⁺ exceeds `slack`.

    At level 1 that mean is the distance. A walk of period p is studied on one of its cosets, at level 1/p.
    """

    level: Fraction
    slack: Fraction


def least_time(far: Callable[[int], bool], low: int = -1, guess: int = 0, high: int | None = None) -> int:
    """The least t that is not `far`, given that `low` is and `high` is not. It gallops from a guess, then bisects."""
    t, stride = guess, 1 + (guess - low) // 8
    while high is None or high - low > 1:
        if high is not None and not low < t < high:
            t, stride = (low + high) // 2, 0
        if far(t):
            low, t = t, t + stride
        else:
            high, t = t, t - stride
        stride *= 2
    return high


def counting_bound(moves: int, needed: Fraction) -> int:
    """The least t at which the sums of t out of two or more moves could number `needed`."""
    return least_time(lambda t: math.comb(t + moves - 1, t) < needed)


def mixing_time(steps: Measure, start: Measure, goal: Goal, spectrum: Callable[[], Spectrum], limit: int) -> int:
    """The least t at which the walk is not far. There must be one."""
    if steps.size == 1:
        return 0
    with progress("Mixing time") as advance:
        return _Search(steps, start, goal, spectrum, limit, advance).run()


@dataclass
class _Search:
    steps: Measure
    start: Measure
    goal: Goal
    spectrum: Callable[[], Spectrum]
    limit: int
    advance: Callable[[], None]
    low: int = -1
    high: int | None = None
    accuracy: int = 0

    def run(self) -> int:
        moves, support = len(self.steps.points), (self.goal.level - self.goal.slack) / self.goal.level
        self.low = counting_bound(moves, support * self.steps.size / len(self.start.points)) - 1
        if moves > _MANY_MOVES:
            return least_time(self._far_by_integers, self.low, self.low + 1)
        self._take_steps(np.float32, _FIRST_STEPS)
        guess = self.high if self.high is not None else self._guess()
        if guess > self.low + 1 or self.high is None:
            stepping = guess * int(step_cost(self.steps))
            if self.high is not None or stepping < 5 * self._cost(self._head(guess, 25)):
                self._take_steps(np.float64, 2 * guess)
        return least_time(self._far, self.low, guess, self.high)

    def _guess(self) -> int:
        """About where the Upper Bound Lemma puts the mixing time."""
        spectrum, unit = self.spectrum(), 4 * self._unit**2 * (1 - self.goal.level or 1)
        return least_time(lambda t: spectrum.power_sum(2 * t, unit)[0] > 1, self.low, self.low + 1)

    def _far(self, t: int) -> bool:
        self.advance()
        integers = best_plan(self.steps, self.start, t, self.limit, self._bits(t))
        affordable = min(WORK_PER_BYTE * self.limit, integers.work if integers.memory <= self.limit else math.inf)
        for accuracy in range(self.accuracy, len(_ACCURACIES)):
            bits, dtype = _ACCURACIES[accuracy]
            count = self._head(t, bits)
            if count is None or self._cost(count) > affordable:
                break
            if (far := self._far_by_characters(t, count, bits, dtype)) is not None:
                self.accuracy = min(accuracy, 2)
                return far
        return self._far_by_integers(t)

    # Steps

    def _take_steps(self, dtype: Any, most: int) -> None:
        """Narrow `low` and `high`. No term is negative, so a step adds a relative error of a rounding for each."""
        steps, goal, rounding = self.steps, self.goal, float(np.finfo(dtype).eps)  # twice the unit, for higher orders
        most = min(most, WORK_PER_BYTE * self.limit // int(step_cost(steps)))
        if most <= self.low or 2 * steps.size * np.dtype(dtype).itemsize + table_bytes(steps) > self.limit:
            return
        step, density = Stepper(steps, steps.floats.astype(dtype)), self.start.spread(self.start.floats.astype(dtype))
        density[self.start.positions(self.start.points)] *= steps.size
        spare = np.empty_like(density)
        for t in range(most + 1):
            if (error := (t * (len(steps.points) + 2) + _SUM_ROUNDINGS) * rounding) > 0.1:
                return
            if t > self.low:
                chunks = (density[i : i + _CHUNK] for i in range(0, steps.size, _CHUNK))
                far = self._judge(chunks, goal.level, goal.slack, Fraction(error))
                if far:
                    self.low = t
                elif far is not None:
                    self.high = t
                    return
                elif goal.level == 1 and error > goal.slack:
                    return
            step(density, spare)
            density, spare = spare, density
            self.advance()

    # Characters

    @property
    def _unit(self) -> Fraction:
        """What the density's deviation from 1 is measured in, so that floats can hold it."""
        return self.goal.slack if self.goal.level == 1 else Fraction(1)

    def _head(self, t: int, bits: int) -> int | None:
        """How many characters give the density to within 2^-bits units: in the mean at level 1, else everywhere."""
        order = 2 if self.goal.level == 1 else 1
        return self.spectrum().head(order * t, (self._unit / 2**bits) ** order)

    def _cost(self, count: int | None) -> float:
        if count is None:
            return math.inf
        size = self.steps.size
        return size + count * (size / 8 + 100 * math.sqrt(size) + BALL_COST * (10 + len(self.steps.points) / 10))

    def _far_by_characters(self, t: int, count: int, bits: int, dtype: Any) -> bool | None:
        """Fourier inversion. Powers of eigenvalues are taken as balls, which floats could not do for large t."""
        spectrum, unit, count = self.spectrum(), self._unit, max(count, 1)
        positions, repeats = (array[:count] for array in spectrum.leading)
        with ctx.workprec(256 * (2 + (3 * t.bit_length() + unit.denominator.bit_length()) // 256)):
            pairs = zip(spectrum.balls(self.steps, count), spectrum.balls(self.start, count))
            balls = [value**t * share / to_fmpq(unit) for value, share in pairs]
            if self.goal.level == 1 and any(abs(ball) > 2 for ball in balls):  # no character's mean exceeds 2·distance
                return True
            coefficients = repeats * rounded(balls, dtype)
            radius = 4 * sum(float(ball.rad()) for ball in balls)
        if not (radius < 1 and np.isfinite(coefficients).all()):
            return None
        error = 2.0**-bits + radius + sum_error(count + _SUM_ROUNDINGS // 3, dtype) * float(abs(coefficients).sum())
        sums = character_sums(self.steps, self.steps.at(positions), coefficients, real=True)
        level = (self.goal.level - 1) / unit
        error += _SUM_ROUNDINGS * float(np.finfo(dtype).eps) * -level
        return self._judge((block.ravel() for _, block in sums), level, self.goal.slack / unit, Fraction(error))

    # Integers

    def _bits(self, t: int) -> int:
        return 40 + 2 * t.bit_length() + 2 * self.steps.size.bit_length() + self.goal.slack.denominator.bit_length()

    def _far_by_integers(self, t: int) -> bool:
        bits = self._bits(t)
        while True:
            counts = counts_after(self.steps, self.start, t, self.limit, bits)
            excess = counts.shortfall(self.goal.level) - self.goal.slack
            if not 0 < excess <= Fraction(counts.lost, counts.scale):
                return excess > 0
            bits *= 2

    def _judge(self, blocks: Iterable[np.ndarray], level: Fraction, slack: Fraction, error: Fraction) -> bool | None:
        """Whether the mean of (level - value)⁺ exceeds `slack`, or None if `error` leaves that open.

        On a coset the mean comes to be exactly 0, which only the least value can show.
        """
        size, total, least = self.steps.size, Fraction(0), math.inf
        for block in blocks:
            cap = block.dtype.type(level)
            total += _sum(np.minimum(block, cap))
            if self.goal.level < 1:
                least = min(least, block.min())
        error += abs(_exactly(cap) - level)
        low, high = level - total / size - error, level - total / size + error
        if self.goal.level < 1:
            worst = level - _exactly(least)
            low, high = max(low, (worst - error) / size), min(high, worst + error)
        return True if low > slack else False if high <= slack else None


def _sum(values: np.ndarray) -> Fraction:
    """Add by folding in half, so that no value is rounded more than log₂ times. The array is used up."""
    while len(values) > 1:
        half = (len(values) + 1) // 2
        values[: len(values) - half] += values[half:]
        values = values[:half]
    return _exactly(values[0])


def _exactly(value: Any) -> Fraction:
    return Fraction(*value.as_integer_ratio())
