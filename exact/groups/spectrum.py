"""The moduli of a walk's eigenvalues: all of them in floats, and the leading ones as balls."""

import functools
import math
from fractions import Fraction
from weakref import WeakKeyDictionary

import numpy as np
from flint import acb, arb, ctx

from exact.chains.powers import WORK_PER_BYTE
from exact.errors import refuse_past
from exact.groups.characters import character_sums, phases, sum_error, transform
from exact.groups.measure import Measure
from exact.progress import progress

BALL_COST = 2000
"""Roughly the nanoseconds that one term of an eigenvalue takes as a ball."""

_LEADING = 2**17
_CHUNK = 2**16


class Spectrum:
    """`moduli[y]` is within `error` of the modulus of character y's eigenvalue. The trivial one is marked -1."""

    def __init__(self, steps: Measure, limit: int) -> None:
        terms = len(steps.points)
        refuse_past(limit, 17 * steps.size, "the eigenvalues need {} bytes")
        refuse_past(WORK_PER_BYTE * limit, steps.size * terms // 3, "the eigenvalues take about {} operations")
        self.steps, self.moduli, self.error = steps, np.empty(steps.size), sum_error(terms)
        with progress("Eigenvalues", steps.size) as advance:
            for starts, block in character_sums(steps, steps.points, steps.floats.astype(complex)):
                for start, row in zip(starts.tolist(), np.abs(block)):
                    self.moduli[start : start + len(row)] = row
                advance(block.size)
        self.moduli[0] = -1
        self._balls: WeakKeyDictionary[Measure, dict[int, list[acb]]] = WeakKeyDictionary()

    # The largest modulus

    def contenders(self, limit: int) -> np.ndarray:
        """Characters, one of which has the largest modulus. Of those with the same terms only one is given."""
        steps = self.steps
        close = np.flatnonzero(self.moduli >= self.moduli.max() - 2 * self.error)
        characters = steps.at(self._one_of_each_pair(close)[0])
        refuse_past(limit, 50 * len(characters) * len(steps.points), "comparing near-equal eigenvalues needs {} bytes")
        kinds = {weight: i for i, weight in enumerate(set(steps.weights))}
        terms = phases(steps.moduli, characters, steps.points) * len(kinds) + [kinds[w] for w in steps.weights]
        return characters[list({row.tobytes(): i for i, row in enumerate(np.sort(terms))}.values())]

    def largest(self, limit: int) -> arb:
        """The second-largest modulus, as a ball at the working precision."""
        characters = self.contenders(limit)
        work = len(characters) * len(self.steps.points) * BALL_COST * (1 + ctx.prec // 1000)
        refuse_past(WORK_PER_BYTE * limit, work, "comparing near-equal eigenvalues takes about {} operations")
        return functools.reduce(arb.max, map(abs, transform(self.steps, characters)))

    # Sums of powers, in which only the leading eigenvalues need be known well

    @functools.cached_property
    def leading(self) -> tuple[np.ndarray, np.ndarray]:
        """Positions of the characters of largest modulus, in order. Each stands for 1, or with its conjugate 2."""
        rest = max(1, len(self.moduli) - _LEADING)
        top = np.argpartition(self.moduli, rest - 1)[rest:]
        return self._one_of_each_pair(top[np.argsort(-self.moduli[top], kind="stable")])

    def head(self, power: int, allowed: Fraction) -> int | None:
        """How many of `leading` to take, so that the sum of |λ|^power over all others is at most `allowed`."""
        positions, repeats = self.leading
        terms = _powers(self.moduli[positions] + self.error, power, allowed)
        tails = np.append(np.cumsum((repeats * terms)[::-1])[::-1], 0) + self._unlisted * terms[-1]
        return int(np.argmax(tails <= 0.99)) if tails[-1] <= 0.99 else None

    def balls(self, measure: Measure, count: int) -> list[acb]:
        """The means of the first few `leading` characters under a measure, at the working precision."""
        known = self._balls.setdefault(measure, {}).setdefault(ctx.prec, [])
        known += transform(measure, measure.at(self.leading[0][len(known) : count]))
        return known[:count]

    def power_sum(self, power: int, unit: Fraction) -> tuple[float, float]:
        """Bounds on the sum of |λ|^power over the non-trivial characters, as multiples of `unit`."""
        positions, repeats = self.leading
        low, high = (_powers(self.moduli[positions] + sign * self.error, power, unit) for sign in (-1, 1))
        sums = [float(repeats @ low), float(repeats @ high + self._unlisted * high[-1])]
        if sums[0] <= 1 < sums[1] and self._unlisted * high[-1] > 1e-9:
            chunks = [self.moduli[i : i + _CHUNK] for i in range(1, len(self.moduli), _CHUNK)]
            sums = [sum(_powers(chunk + sign * self.error, power, unit).sum() for chunk in chunks) for sign in (-1, 1)]
        slack = 1e-10 + 1e-15 * unit.denominator.bit_length()  # for the logarithms and the additions
        return sums[0] * (1 - slack), sums[1] * (1 + slack)

    @functools.cached_property
    def _unlisted(self) -> int:
        return len(self.moduli) - 1 - int(self.leading[1].sum())

    def _one_of_each_pair(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        conjugates = self.steps.positions(-self.steps.at(positions))
        first = np.sort(np.unique(np.minimum(positions, conjugates), return_index=True)[1])
        return positions[first], np.where(positions == conjugates, 1, 2)[first]


def _powers(moduli: np.ndarray, power: int, unit: Fraction) -> np.ndarray:
    """modulus^power / unit, through logarithms, since either may be too small for a float. It saturates at e^±600."""
    logs = np.where(moduli > 0, np.log(moduli.clip(1e-300, 1)) * float(min(power, 10**300)), -np.inf)
    return np.exp((logs + math.log(unit.denominator) - math.log(unit.numerator)).clip(-600, 600))
