"""Prime fields that hold many roots of unity, and the tables that a cone's series reads from them."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz

from exact.jit import helper, kernel
from exact.linalg.modular import Modulus, mod_add, mod_sub, modulus, mont_inverse, mont_mul, mont_pow, prime_below

RICH_ORDER = math.lcm(*range(1, 32))
"""Over 4,000 primes of 62 bits are 1 modulo this. Answers that need more go on with `POOR_ORDER`."""
POOR_ORDER = math.lcm(*range(1, 17))

POWER, VALUE, SLOPES = 0, 1, 2
"""The columns of `Field.roots`."""


class Field(NamedTuple):
    """Tables modulo a prime, in Montgomery form.

    Row `starts[D] + k` of `roots` describes f(x) = 1/(1 - ζ·exp x) for ζ = exp(2πi·k/D): it holds ζ, f(0) and the
    series of f'/f. For k = 0, where f has a pole, it holds 1, 1/D and that series for -x·f(x). `starts[D]` is -1
    where there is no such table.
    """

    modulus: Modulus
    reciprocals: np.ndarray
    starts: np.ndarray
    roots: np.ndarray


def primes_past(bound: int) -> list[int]:
    """Primes with many roots of unity, whose product exceeds `bound`."""
    return list(itertools.islice(_primes(), bound.bit_length() // 61 + 1))


@functools.lru_cache(maxsize=8)
def field(p: int, terms: int, largest_order: int) -> Field:
    """Tables for series of so many terms, with the roots of unity that exist up to this order."""
    m = modulus(p)
    group = RICH_ORDER if (p - 1) % RICH_ORDER == 0 else POOR_ORDER
    orders = np.array([n for n in range(1, largest_order + 1) if group % n == 0])
    starts = np.full(largest_order + 1, -1)
    starts[orders] = np.cumsum(orders) - orders
    reciprocals = np.array([0] + [pow(n, -1, p) * m.one % p for n in range(1, terms + 1)])
    roots = np.empty((orders.sum(), SLOPES + terms), np.int64)
    todd = (-fmpq.bernoulli(n) * (-1) ** n / math.factorial(n) for n in range(1, terms + 1))
    roots[starts[orders]] = [m.one, m.one] + [int(x.p) * pow(int(x.q), -1, p) * m.one % p for x in todd]
    tables = Field(m, reciprocals, starts, roots)
    if len(orders) > 1:
        _tabulate.sized(4 * roots.size * terms)(tables, _root_of_unity(p, group) * m.one % p, group)
    return tables


def _primes() -> Iterator[int]:
    for order in (RICH_ORDER, POOR_ORDER):
        p = 2**62 // order * order + 1
        while (p := prime_below(p, order)) > 2**61:
            if order == RICH_ORDER or (p - 1) % RICH_ORDER:
                yield p


def _root_of_unity(p: int, order: int) -> int:
    factors = [int(q) for q, _ in fmpz(order).factor()]
    candidates = (pow(g, (p - 1) // order, p) for g in itertools.count(2))
    return next(root for root in candidates if all(pow(root, order // q, p) != 1 for q in factors))


@helper
def invert_all(values: np.ndarray, inverses: np.ndarray, m: Modulus) -> int:
    """Fill in the inverse of each value, for the price of one. Return the inverse of their product, or 0."""
    product = m.one
    for i in range(len(values)):
        inverses[i] = product
        product = mont_mul(product, values[i], m)
    whole = rest = mont_inverse(product, m)
    for i in range(len(values) - 1, -1, -1):
        inverses[i] = mont_mul(inverses[i], rest, m)
        rest = mont_mul(rest, values[i], m)
    return whole


@kernel
def _tabulate(tables: Field, generator: int, group: int) -> None:
    m, reciprocals, starts, roots = tables
    for order in range(2, len(starts)):
        start = starts[order]
        if start < 0:
            continue
        root, gaps, values = (
            mont_pow(generator, group // order, m),
            np.empty(order - 1, np.int64),
            np.empty(order - 1, np.int64),
        )
        for k in range(1, order):
            roots[start + k, POWER] = mont_mul(roots[start + k - 1, POWER], root, m)
            gaps[k - 1] = mod_sub(m.one, roots[start + k, POWER], m)
        roots[start, VALUE] = invert_all(gaps, values, m)  # the gaps multiply to the order
        for k in range(1, order):
            row = roots[start + k]
            row[VALUE] = values[k - 1]
            row[SLOPES] = mod_sub(row[VALUE], m.one, m)
            for n in range(len(row) - SLOPES - 1):  # w = f'/f solves w' = w + w²
                total = row[SLOPES + n]
                for j in range(n + 1):
                    total = mod_add(total, mont_mul(row[SLOPES + j], row[SLOPES + n - j], m), m)
                row[SLOPES + n + 1] = mont_mul(total, reciprocals[n + 1], m)
