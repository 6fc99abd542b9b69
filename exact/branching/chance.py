"""Exact probabilities that remember how much of them rests on the sampler's floats."""

import functools
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from exact.numbers import rational

EPSILON = 2.0**-52
NEAR = 8 * EPSILON
"""A few operations on floats stay within this relative distance of the value that was meant."""


@dataclass(slots=True)
class Chance:
    """A positive rational. If every float behind it is off by a relative r, it is off by a relative `doubt` × r.

    That holds to first order in r. Chances are never subtracted, so doubts only add or average.
    """

    value: Fraction
    doubt: float = 0.0

    def __add__(self, other: "Chance") -> "Chance":
        total = self.value + other.value
        if self.doubt == other.doubt:
            return Chance(total, self.doubt)
        return Chance(total, self.doubt * float(self.value / total) + other.doubt * float(other.value / total))

    def __mul__(self, other: "Chance") -> "Chance":
        return Chance(self.value * other.value, self.doubt + other.doubt)

    def __truediv__(self, other: "Chance") -> "Chance":
        return Chance(self.value / other.value, self.doubt + other.doubt)


def measured(number: Any, where: str) -> tuple[Fraction, float]:
    """A number that a sampler computed, and its doubt: 0 if it is exact, 1 for a double, more for a shorter float.

    A float within a few roundings of a simple fraction is that fraction.

    >>> measured(1 - 1 / 3, "p"), measured(Fraction(1, 3), "p")
    ((Fraction(2, 3), 1.0), (Fraction(1, 3), 0.0))
    """
    if isinstance(number, float | np.floating) and np.isfinite(number):
        return _measured_float(number)
    return rational(number, where), 0.0


@functools.lru_cache(maxsize=1 << 14, typed=True)
def _measured_float(number: float) -> tuple[Fraction, float]:
    value = rational(number)
    simple = value.limit_denominator(10**6)
    if abs(simple - value) <= abs(value) * Fraction(NEAR):
        value = simple
    return value, max(1.0, float(np.finfo(type(number)).eps) / EPSILON)
