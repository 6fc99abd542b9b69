"""Arithmetic modulo word-sized primes, and the way back to integers.

Kernels multiply by Montgomery's method: `mont_mul(a, b)` is a·b/R with R = 2^64. So the product of two residues in
Montgomery form, x·R, is in that form too, and the product of one such with a plain residue is plain.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import fmpz

from exact.jit import helper, mul_high, mul_low


class Modulus(NamedTuple):
    """An odd modulus below 2^62, with what Montgomery's method needs."""

    p: int
    inverse: int  # of p modulo R, as a signed word
    one: int  # R modulo p: 1 in Montgomery form
    r_squared: int


def modulus(p: int) -> Modulus:
    """Prepare an odd number below 2^62."""
    return Modulus(p, mul_low(pow(p, -1, 2**64), 1), 2**64 % p, 2**128 % p)


@functools.cache
def prime_below(n: int, step: int = 1) -> int:
    """The largest prime among n - step, n - 2·step, …."""
    return next(k for k in range(n - step, 1, -step) if fmpz(k).is_prime())


def primes(bits: int = 62) -> Iterator[int]:
    """The primes below 2^bits, largest first."""
    p = 1 << bits
    while p > 3:
        yield (p := prime_below(p))


def primes_past(bound: int, bits: int = 62) -> list[int]:
    """Enough of `primes(bits)` that their product exceeds `bound`."""
    return list(itertools.islice(primes(bits), bound.bit_length() // (bits - 1) + 1))


def chinese_remainder(residues: Sequence[Sequence[Any]], moduli: Sequence[int]) -> list[int]:
    """The integer vector of least absolute values that is `residues[k]` modulo `moduli[k]`, for coprime moduli."""
    values, product = _combine(residues, moduli)
    return [int(x - product if 2 * x > product else x) for x in values]


@helper
def mont_mul(a: int, b: int, m: Modulus) -> int:
    """a·b/R in [0, p), for any word a and |b| < p."""
    return mont_reduce(mul_high(a, b), mul_low(a, b), m)


@helper
def mont_reduce(high: int, low: int, m: Modulus) -> int:
    """The two-word number divided by R, in [0, p), for |high| < p/2."""
    return mod_sub(high, mul_high(mul_low(low, m.inverse), m.p), m)


@helper
def to_mont(a: int, m: Modulus) -> int:
    """Any signed word in Montgomery form."""
    return mont_mul(a, m.r_squared, m)


@helper
def from_mont(a: int, m: Modulus) -> int:
    """The plain residue that `a` stands for."""
    return mont_mul(a, 1, m)


@helper
def mod_add(a: int, b: int, m: Modulus) -> int:
    """The sum of two residues, in either form."""
    return mod_sub(a, m.p - b, m)


@helper
def mod_sub(a: int, b: int, m: Modulus) -> int:
    """The difference of two residues, in either form."""
    difference = a - b
    return difference + (m.p & (difference >> 63))


@helper
def mont_pow(a: int, exponent: int, m: Modulus) -> int:
    """A power of a residue, both in Montgomery form."""
    result = m.one
    while exponent:
        if exponent & 1:
            result = mont_mul(result, a, m)
        a, exponent = mont_mul(a, a, m), exponent >> 1
    return result


@helper
def mont_inverse(a: int, m: Modulus) -> int:
    """The inverse of a non-zero residue modulo a prime, both in Montgomery form."""
    return mont_pow(a, m.p - 2, m)


def _combine(residues: Sequence[Sequence[Any]], moduli: Sequence[int]) -> tuple[list[fmpz], fmpz]:
    if len(moduli) == 1:
        return [fmpz(int(x)) % moduli[0] for x in residues[0]], fmpz(moduli[0])
    half = len(moduli) // 2
    (low, p), (high, q) = _combine(residues[:half], moduli[:half]), _combine(residues[half:], moduli[half:])
    inverse = pow(p, -1, q)
    return [x + p * ((y - x) * inverse % q) for x, y in zip(low, high)], p * q
