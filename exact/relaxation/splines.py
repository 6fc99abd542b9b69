"""The exact distribution function G of Y = Σ wᵢ·U(0, 1), for n positive integer weights.

By inclusion and exclusion, n!·Πwᵢ·G(x) = Σ ±(x − s)ⁿ over the subset sums s ≤ x. So G is a polynomial on each
cell [x, x + 1] between integers. Work is counted in steps, each about a microsecond.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from exact.errors import refuse_past
from exact.numbers import fraction, to_fmpq
from exact.progress import progress

Sums = dict[int, int]
"""Subset sums, each with its signed count."""

Group = tuple[int, int]
"""A weight, and how often it occurs."""


class Cell(NamedTuple):
    """G is `polynomial` on [start, end]."""

    start: int
    end: int
    polynomial: fmpq_poly


class Spline:
    """G for these weights."""

    def __init__(self, weights: Sequence[int]) -> None:
        self.degree = len(weights)
        self.width = sum(weights)
        self.groups: list[Group] = sorted(Counter(weights).items(), reverse=True)
        self.denominator = fmpz.fac_ui(self.degree) * math.prod(fmpz(w) ** times for w, times in self.groups)
        self._power_steps = 2 + self.degree**2 * self.width.bit_length() // 8000
        self._shift_steps = self._power_steps * (2 + self.degree // 10)

    def knots(self, limit: int, steps_each: int) -> Sums:
        """Every subset sum whose terms do not cancel. `steps_each` is what the caller will spend on one."""
        sums = {0: 1}
        for group in self.groups:
            sums = _extended(sums, group, self.width, steps_each, limit)
        return sums

    def cells(self, limit: int, steps_each: int) -> Iterator[Cell]:
        """Every piece in order."""
        sums, total = self.knots(limit, self._shift_steps + steps_each), fmpz_poly()
        for start, end in itertools.pairwise(sorted(sums)):
            total += sums[start] * self._power(start)
            yield Cell(start, end, fmpq_poly(total, self.denominator))

    def outermost(self) -> Cell:
        """The first piece."""
        return Cell(0, self.groups[-1][0], fmpq_poly(self._power(0), self.denominator))

    def value(self, x: Fraction, derivative: int, limit: int) -> Fraction:
        """G or its first derivative at a point of [0, width)."""
        floor = math.floor(x)
        if min(floor + 1, math.prod(times + 1 for _, times in self.groups)) > 20 * self.degree:
            polynomial = self.cell(floor, limit).polynomial
            return fraction((polynomial.derivative() if derivative else polynomial)(to_fmpq(x)))
        sums, exponent = {0: 1}, self.degree - derivative  # so few terms that adding them beats finding the piece
        for group in self.groups:
            sums = _extended(sums, group, floor, 1 + exponent * x.numerator.bit_length() // 500, limit)
        total = sum(count * fmpz(x.numerator - s * x.denominator) ** exponent for s, count in sums.items())
        return fraction(fmpq(total * self.degree**derivative, self.denominator * fmpz(x.denominator) ** exponent))

    def cell(self, x: int, limit: int) -> Cell:
        """The polynomial on [x, x + 1], and an interval around that where it holds.

        Meets in the middle: the sums of the small weights are listed once and accumulated in order, and each sum a
        of the large weights takes, shifted by a, the accumulation up to x − a.
        """
        large, small, settled, start, end = self._split(x, limit)
        total = fmpz_poly()
        with progress("Adding the subset sums", len(large)) as advance:
            knots, used, partial = sorted(small), 0, fmpz_poly()
            for a in sorted(large, reverse=True):
                while used < len(knots) and a + knots[used] <= x:
                    partial += small[knots[used]] * self._power(knots[used])
                    used += 1
                total += large[a] * _shifted(partial, a)
                start = max(start, a + knots[used - 1])
                end = min(end, a + knots[used]) if used < len(knots) else end
                advance()
        if any(settled):
            whole = self._power(0)  # becomes the term of all subsets of ever more weights, the smallest first
            for index, (weight, times) in reversed(list(enumerate(self.groups))):
                if index < len(settled):
                    total += sum((count * _shifted(whole, a) for a, count in settled[index].items()), fmpz_poly())
                for _ in range(times):
                    whole -= _shifted(whole, weight)
        return Cell(start, end, fmpq_poly(total, self.denominator))

    def _split(self, x: int, limit: int) -> tuple[Sums, Sums, list[Sums], int, int]:
        """Sums of the large and the small weights, with bounds on the piece that holds x.

        A sum of large weights that stays below x whatever is added is settled: no smaller weight need be listed
        for it. So a few dominant weights cost little. The settled sums come by the last group they could use.
        """
        large, small, settled = {0: 1}, {0: 1}, []
        first, last, rest, start, end, steps = 0, len(self.groups), self.width, 0, self.width, 0
        while first < last and large:
            if len(small) * self._power_steps <= len(large) * self._shift_steps:
                last -= 1
                small = _extended(small, self.groups[last], 2 * x + 1, self._power_steps, limit)
            else:
                weight, times = self.groups[first]
                first, rest = first + 1, rest - weight * times
                sums = _extended(large, (weight, times), self.width, self._shift_steps // 2, limit)
                large = {a: count for a, count in sums.items() if a <= x < a + rest}
                settled.append({a: count for a, count in sums.items() if a + rest <= x})
                start = max(start, max(settled[-1], default=-rest) + rest)
                end = min(end, min((a for a in sums if a > x), default=end))
                steps += len(settled[-1]) * self._shift_steps
            listed = len(small) * self._power_steps + len(large) * self._shift_steps
            refuse_past(limit, steps + listed, "the exact piece takes over {} steps")
        return large, small, settled, start, min(end, 2 * x + 2)

    def _power(self, s: int) -> fmpz_poly:
        return fmpz_poly([-s, 1]) ** self.degree


def _shifted(polynomial: fmpz_poly, by: int) -> fmpz_poly:
    return polynomial(fmpz_poly([-by, 1]))


def _extended(sums: Sums, group: Group, top: int, steps_each: int, limit: int) -> Sums:
    """The sums up to `top` once the group's weights may be added too, if they can be paid for."""
    weight, times = group
    result, binomial = dict(sums), 1
    for k in range(1, min(times, top // weight) + 1):
        binomial, added = -binomial * (times - k + 1) // k, k * weight
        for s, count in sums.items():
            if s + added <= top:
                result[s + added] = result.get(s + added, 0) + binomial * count
        refuse_past(limit, len(result) * steps_each, "the weights' subset sums take over {} steps")
    return {s: count for s, count in result.items() if count}
