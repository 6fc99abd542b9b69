"""Fraction-free elimination on integers of many sizes, at the speed of floats.

A tableau is an array [plane, column, row] whose last entry is the divisor D of the next step. Plane 0 holds each
integer as a float. Planes 1 to K hold its lowest K digits, balanced, in a prime base near 2^24. A step computes the
new digits exactly, by Hensel division, and the float estimate then leaves only one choice for the rest of the number.
With K = 0 the floats are simply exact. A step that cannot prove its result raises `OverflowError`, and the caller
moves to a wider `Encoding`. The widest is a single plane of Python integers, which only the interpreter runs.

Error bound: a float is within (8K + 8)·2^-53 of its integer, relatively, and exact if K = 0. So the estimate of
(x + y)/D, for products x and y, is off by less than a quarter of `_tolerance(K)`·(|x| + |y|)/|D|.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from exact.jit import Kernel, helper
from exact.linalg.dense import height
from exact.linalg.modular import primes
from exact.numbers import integer_array

_MOST_DIGITS = 18
"""Beyond this, products of entries would pass the range of floats."""


class Encoding(NamedTuple):
    """How integers are stored: with so many digits in this base, or as Python integers if the base is 0."""

    digits: int
    base: int

    @staticmethod
    def holding(values: np.ndarray, digits: int = 0, attempt: int = 0) -> "Encoding":
        """The narrowest encoding of these integers with at least so many digits. Each attempt has its own base."""
        digits = max(digits, math.ceil((height(values).bit_length() - 40) / 24))
        if digits > _MOST_DIGITS:
            return PYTHON_INTEGERS
        return Encoding(digits, next(itertools.islice(primes(24), attempt, None)))

    @staticmethod
    def choose(values: np.ndarray, kernel: Kernel[Any], steps: float) -> "Encoding":
        """The encoding in which to start a job of so many steps."""
        return Encoding.holding(values) if kernel.sized(steps) is kernel else PYTHON_INTEGERS

    def wider(self, values: np.ndarray) -> "Encoding":
        """The encoding to try when a step on these integers has failed."""
        assert self.base, "Python's integers cannot overflow"
        return Encoding.holding(values, self.digits + 1, attempt=self.digits + 1)

    def runner(self, kernel: Kernel[Any]) -> Callable[..., Any]:
        """The form of the kernel that works on this encoding."""
        return kernel if self.base else kernel.interpreted

    def empty(self, count: int, *shape: int) -> np.ndarray:
        """Room for so many arrays of this shape, each with its planes."""
        return np.empty((count, self.digits + 1, *shape), dtype=float if self.base else object)

    def encode(self, values: np.ndarray) -> np.ndarray:
        """The planes of an integer array."""
        planes = self.empty(1, *values.shape)[0]
        planes[0] = values
        for k in range(1, self.digits + 1):
            digit = (values % self.base + self.base // 2) % self.base - self.base // 2
            planes[k], values = digit, values // self.base + (digit < 0)
        return planes

    def decode(self, planes: np.ndarray) -> np.ndarray:
        """The integer array with these planes."""
        if not self.base:
            return integer_array(planes[0])
        if not self.digits:
            return planes[0].astype(np.int64)
        low = np.zeros(planes.shape[1:])
        for digit in planes[:0:-1]:
            low = low * self.base + digit
        values = np.rint((planes[0] - low) / float(self.base**self.digits)).astype(np.int64)
        if np.abs(planes[0]).max(initial=0) >= 2.0**62:
            values = values.astype(object)
        if self.digits % 2:
            values = values * self.base + planes[-1].astype(np.int64)
        for k in range(self.digits // 2 * 2, 0, -2):
            values = values * self.base**2 + (planes[k] * self.base + planes[k - 1]).astype(np.int64)
        return values


PYTHON_INTEGERS = Encoding(0, 0)


@helper(error_model="numpy")
def eliminate(old: np.ndarray, new: np.ndarray, s: int, r: int, base: int) -> None:
    """Set new[j, i] = (old[s, i]·old[j, r] - old[j, i]·old[s, r]) / D, which clears column s and row r."""
    planes, columns, rows = old.shape
    pivot, divisor = old[0, s, r], old[0, columns - 1, rows - 1]
    if not isinstance(divisor, float):
        for j in range(columns):
            for i in range(rows):
                new[0, j, i] = (old[0, s, i] * old[0, j, r] - old[0, j, i] * pivot) // divisor
        return
    if planes > 1:
        _divide_digits(old, new, s, r, float(base))
    modulus = float(base) ** (planes - 1)
    capacity, shrink, unproved = modulus * abs(divisor) / _tolerance(planes - 1), 1 / divisor, False
    for j in range(columns):
        factor = old[0, j, r]
        if planes == 1:
            for i in range(rows):
                x, y = old[0, s, i] * factor, old[0, j, i] * pivot
                unproved |= abs(x) + abs(y) > capacity
                new[0, j, i] = np.rint((x - y) * shrink)
            continue
        for i in range(rows):
            new[0, j, i] = new[planes - 1, j, i]
        for k in range(2, planes):
            for i in range(rows):
                new[0, j, i] = new[0, j, i] * base + new[planes - k, j, i]
        for i in range(rows):
            x, y = old[0, s, i] * factor, old[0, j, i] * pivot
            unproved |= abs(x) + abs(y) > capacity
            new[0, j, i] += np.rint(((x - y) * shrink - new[0, j, i]) / modulus) * modulus
    if unproved:
        raise OverflowError


@helper(forceinline=True)
def minor(table: np.ndarray, s: int, j: int, r: int, i: int, spare: np.ndarray, base: int) -> Any:
    """A number with the sign of table[s, i]·table[j, r] - table[j, i]·table[s, r], given that D > 0."""
    x, y = table[0, s, i] * table[0, j, r], table[0, j, i] * table[0, s, r]
    if isinstance(x, float):
        doubt = (abs(x) + abs(y)) * _tolerance(len(table) - 1)
        if doubt >= 0.25 and abs(x - y) <= doubt:
            return _exact_minor(table, s, j, r, i, spare, base)
    return x - y


@helper
def _exact_minor(table: np.ndarray, s: int, j: int, r: int, i: int, spare: np.ndarray, base: int) -> float:
    """One step on just these four entries. `spare` has room for two tableaux of 2 columns and 3 rows."""
    for k in range(len(table)):
        small = spare[0, k]
        small[0, 0], small[0, 1], small[0, 2] = table[k, s, r], table[k, s, i], 0
        small[1, 0], small[1, 1], small[1, 2] = table[k, j, r], table[k, j, i], table[k, -1, -1]
    eliminate(spare[0], spare[1], 0, 0, base)
    return spare[1, 0, 1, 1]


@helper(forceinline=True)
def _tolerance(digits: int) -> float:
    return (1 + 16 * digits) * 2.0**-49


@helper(error_model="numpy")
def _divide_digits(old: np.ndarray, new: np.ndarray, s: int, r: int, base: float) -> None:
    """The digit planes of `eliminate`, lowest first, with the carries in plane 0. Every sum stays below 2^53."""
    planes, columns, rows = old.shape
    lowest = old[1, columns - 1, rows - 1]
    inverse, shrink = _inverse(lowest, base), 1 / base
    for j in range(columns):
        carry = new[0, j]
        for i in range(rows):
            carry[i] = 0
        for k in range(1, planes):
            digit = new[k, j]
            for i in range(rows):
                digit[i] = 0
            for t in range(1, k + 1):
                u = k + 1 - t
                factor, pivot, divisor = old[u, j, r], old[u, s, r], old[u, columns - 1, rows - 1]
                across, here, known = old[t, s], old[t, j], new[t, j]
                for i in range(rows):
                    carry[i] += across[i] * factor - here[i] * pivot - known[i] * divisor
            for i in range(rows):
                multiple = (carry[i] - base * np.rint(carry[i] * shrink)) * inverse
                digit[i] = multiple - base * np.rint(multiple * shrink)
                carry[i] = np.rint((carry[i] - digit[i] * lowest) * shrink)


@helper(error_model="numpy")
def _inverse(value: float, base: float) -> float:
    """The inverse modulo the base, by Euclid's algorithm with nearest quotients."""
    a, b, x, y = base, value, 0.0, 1.0
    while b != 0:
        quotient = np.rint(a / b)
        a, b, x, y = b, a - quotient * b, y, x - quotient * y
    if abs(a) != 1:
        raise OverflowError
    return a * x
