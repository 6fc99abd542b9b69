"""The law after t steps in integers: by stepping on machine words, or by powers in the group ring."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz, fmpz_poly

from exact.chains.powers import WORK_PER_BYTE
from exact.errors import refuse_past
from exact.groups.measure import Measure
from exact.groups.stepping import Stepper, step_cost, table_bytes
from exact.numbers import fraction, object_array
from exact.progress import progress

_HALF_WORD = 31


@dataclass(frozen=True, eq=False)
class Counts:
    """An integer for each element, over `scale`. `limbs[i]` holds their digits of weight 2^(i·`width`).

    The last limb is unbounded if it is an object array. Counts that were rounded down fall `lost` short of `scale`.
    """

    limbs: list[np.ndarray]
    width: int
    scale: int
    lost: int = 0

    def values(self) -> np.ndarray:
        """The counts as Python integers."""
        values = self.limbs[-1].astype(object)
        for limb in self.limbs[-2::-1]:
            values = (values << self.width) + limb.astype(object)
        return values

    def shortfall(self, level: Fraction) -> Fraction:
        """The sum of (`level` / order - probability)⁺. At level 1 it is the distance from the uniform law."""
        order = len(self.limbs[0])
        below = self._below(math.ceil(level * self.scale / order))
        held = sum(_sum(limb[below]) << i * self.width for i, limb in enumerate(self.limbs))
        return level * Fraction(int(below.sum()), order) - fraction(fmpq(held, self.scale))

    def chi_square(self) -> Fraction:
        """The squared ℓ² distance from the uniform law."""
        values = self.values()
        return fraction(fmpq(len(values) * (values @ values), fmpz(self.scale) ** 2)) - 1

    def _below(self, bound: int) -> np.ndarray:
        below = np.zeros(len(self.limbs[0]), bool)
        for limb in self.limbs[:-1]:
            bound, digit = divmod(bound, 1 << self.width)
            below = (limb < digit) | (below & (limb == digit))
        return (self.limbs[-1] < bound) | (below & (self.limbs[-1] == bound))


class Plan(NamedTuple):
    """A way to some counts, with its estimated nanoseconds and bytes."""

    work: int
    memory: int
    run: Callable[[], Counts]


def counts_after(steps: Measure, start: Measure, t: int, limit: int, bits: int | None = None) -> Counts:
    """The law after t steps. It is exact, unless `bits` is given and rounding down to so many saves work."""
    plan = best_plan(steps, start, t, limit, bits)
    refuse_past(limit, plan.memory, "the exact law needs about {} bytes")
    refuse_past(WORK_PER_BYTE * limit, plan.work, "the exact law takes about {} operations")
    return plan.run()


def best_plan(steps: Measure, start: Measure, t: int, limit: int, bits: int | None) -> Plan:
    """The quickest way to `counts_after` that fits in memory, if one does."""
    exact_bits = t * (steps.total - 1).bit_length() + start.total.bit_length()
    if bits is not None and exact_bits <= 2 * bits:
        bits = None
    padded = math.prod(2 * m - 1 for m in steps.moduli)
    words = (exact_bits if bits is None else 2 * bits) // 64 + 1
    products = 1 + (min(t.bit_length(), 2) if bits is None else t.bit_length())
    work = products * padded * (500 + 15 * words * (padded * words).bit_length())
    plans = [Plan(work, padded * (200 + 60 * words), lambda: _powered(steps, start, t, bits))]
    if (width := 62 - steps.total.bit_length()) >= _HALF_WORD:
        limbs = exact_bits // width + 1
        work = t * (limbs + 1) // 2 * int(step_cost(steps) + 2 * steps.size)
        memory = steps.size * (8 * limbs + 20) + table_bytes(steps)
        plans.append(Plan(work, memory, lambda: _stepped(steps, start, t, width)))
    return min(plans, key=lambda plan: (plan.memory > limit, plan.work))


def _stepped(steps: Measure, start: Measure, t: int, width: int) -> Counts:
    """A step is linear, so it acts on each limb alone. The limbs are narrow enough to hold it until the carry."""
    step, mask, weights = Stepper(steps, np.array(steps.weights)), (1 << width) - 1, object_array(start.weights)
    limbs = [start.spread((weights >> i & mask).astype(np.int64)) for i in range(0, start.total.bit_length(), width)]
    spare = np.empty_like(limbs[0])
    with progress("Exact law", t) as advance:
        for _ in range(t):
            for i, limb in enumerate(limbs):
                step(limb, spare)
                limbs[i], spare = spare, limb
            for low, high in pairwise(limbs):
                high += np.right_shift(low, width, out=spare)
                low &= mask
            if limbs[-1].max() > mask:
                limbs.append(limbs[-1] >> width)
                limbs[-2] &= mask
            advance()
    return Counts(limbs, width, start.total * steps.total**t)


def _powered(steps: Measure, start: Measure, t: int, bits: int | None) -> Counts:
    """Square and multiply. With `bits`, every product is rounded down to a multiple of 2^-bits."""

    def listed(measure: Measure) -> np.ndarray:
        weights = object_array(measure.weights)
        return measure.spread(weights if bits is None else (weights << bits) // measure.total).reshape(steps.moduli)

    def times(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _convolution(a, b) >> (bits or 0)

    law = listed(start)
    if t:
        power = base = listed(steps)
        with progress("Powers of the step law", t.bit_length() - 1) as advance:
            for bit in f"{t:b}"[1:]:
                power = times(power, power) if bit == "0" else times(times(power, power), base)
                advance()
        law = times(power, law)
    values = object_array(law.ravel())
    scale = start.total * int(fmpz(steps.total) ** t if steps.total > 1 else 1) if bits is None else 1 << bits
    return Counts([values], 0, scale, scale - values.sum())


def _convolution(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Kronecker's substitution: one product of polynomials, with room on each axis for what then wraps around."""
    padded = [2 * m - 1 for m in a.shape]

    def polynomial(array: np.ndarray) -> fmpz_poly:
        roomy = np.zeros([len(array), *padded[1:]], object)
        roomy[tuple(map(slice, array.shape))] = array
        return fmpz_poly(roomy.ravel().tolist())

    left = polynomial(a)
    coefficients = (left * (left if a is b else polynomial(b))).coeffs()
    product = np.zeros(math.prod(padded), object)
    product[: len(coefficients)] = np.fromiter(coefficients, object, len(coefficients))
    product = product.reshape(padded)
    for m in a.shape:
        product[: m - 1] += product[m:]
        product = np.moveaxis(product[:m], 0, -1)
    return product


def _sum(values: np.ndarray) -> int:
    if values.dtype == object:
        return values.sum()
    return (int((values >> _HALF_WORD).sum()) << _HALF_WORD) + int((values & (1 << _HALF_WORD) - 1).sum())
