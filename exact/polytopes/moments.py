"""Sums over simplices that give the integrals of monomials, taken modulo primes.

Over a d-simplex with vertices v and determinant Δ, the integral of x^α is α!/(d + |α|)! times the coefficient of η^α
in Δ / Π (1 - η·v). These coefficients, added over a decomposition, are its "sums". Their denominators and sizes have
known bounds, so enough primes determine them. All residues here are in Montgomery form.
"""

import functools
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np
from flint import fmpq, fmpz

from exact.jit import helper, kernel, poll
from exact.linalg.modular import (
    Modulus,
    chinese_remainder,
    mod_add,
    modulus,
    mont_inverse,
    mont_mul,
    mont_pow,
    primes,
    to_mont,
)
from exact.numbers import fraction
from exact.parallel import parallel_map

Monomial = tuple[int, ...]
Part = TypeVar("Part")

SLOW = 10
"""The interpreted steps in one multiplication modulo a prime."""


class Series:
    """The monomials wanted and all their divisors, by rising degree, with the steps that divide by 1 - η·v."""

    def __init__(self, wanted: Iterable[Monomial]) -> None:
        found = set(wanted)
        layer = found
        while layer := {lower for monomial in layer for _, lower in _lowered(monomial)} - found:
            found = found | layer
        self.monomials = sorted(found, key=lambda monomial: (sum(monomial), monomial))
        self.degree = sum(self.monomials[-1])
        index = {monomial: k for k, monomial in enumerate(self.monomials)}
        steps = [(k, index[lower], i) for monomial, k in index.items() for i, lower in _lowered(monomial)]
        self.steps = np.array(steps, dtype=np.int64).reshape(-1, 3)

    def __len__(self) -> int:
        return len(self.monomials)


def denominator_bound(denominators: Counter[int], dimension: int, degree: int) -> int:
    """A multiple of the denominators of the sums, for a polytope with so many vertices of each denominator."""
    powers = [fmpz(t) ** min(count * (1 + degree), dimension + degree) for t, count in denominators.items()]
    common = fold(fmpz.lcm, list(map(fmpz, denominators)))
    return int(fold(fmpz.__mul__, powers).gcd(common ** (dimension + degree)))


def reconstruct(
    parts: Callable[[], Iterable[Part]], residues: Callable[[Part, Modulus], np.ndarray], denominator: int, size: int
) -> list[Fraction]:
    """Add up the parts' residues and find the rational totals, given a common denominator and a bound on their size."""

    def add(part: Part, p: int) -> None:
        try:
            totals[p] = totals[p] + residues(part, modulus(p)).astype(object)
        except ZeroDivisionError:  # the prime divides some term's denominator
            del totals[p]

    found: dict[int, list[int]] = {}
    supply, needed = primes(), (denominator * size).bit_length() // 61 + 1
    while len(found) < needed:
        totals: dict[int, Any] = {next(supply): 0 for _ in range(needed - len(found))}
        for part in parts():
            list((parallel_map if needed > 8 else map)(functools.partial(add, part), list(totals)))
        found |= {p: (total * (denominator % p * pow(2**64, -1, p)) % p).tolist() for p, total in totals.items()}
    return [fraction(fmpq(x, denominator)) for x in chinese_remainder(list(found.values()), list(found))]


def exact_sum(tops: Iterable[int], bottoms: Iterable[int]) -> Fraction:
    """The sum of these fractions."""
    return fraction(fold(fmpq.__add__, list(map(fmpq, tops, bottoms))))


def fold(combine: Callable[..., fmpz | fmpq], values: list) -> fmpz | fmpq:
    """Combine in a balanced tree, so that few of the operands are large."""
    while len(values) > 1:
        values = [*map(combine, values[::2], values[1::2]), *values[len(values) // 2 * 2 :]]
    return values[0]


def words(values: np.ndarray, m: Modulus) -> np.ndarray:
    """Machine words congruent to these integers."""
    return np.ascontiguousarray(values % m.p if values.dtype == object else values, dtype=np.int64)


def ratios(tops: np.ndarray, bottoms: np.ndarray, m: Modulus) -> np.ndarray:
    """The residues of each row of `tops` over its entry of `bottoms`."""
    return _ratios.sized(SLOW * (tops.size + 4 * len(tops) + 100))(words(tops, m), words(bottoms, m), m)


def _lowered(monomial: Monomial) -> list[tuple[int, Monomial]]:
    return [(i, (*monomial[:i], k - 1, *monomial[i + 1 :])) for i, k in enumerate(monomial) if k]


@kernel
def _ratios(tops: np.ndarray, bottoms: np.ndarray, m: Modulus) -> np.ndarray:
    """All the inverses come from that of one running product."""
    result, before = np.empty(tops.shape, np.int64), np.empty(len(tops), np.int64)
    running = m.one
    for i in range(len(tops)):
        before[i], running = running, mont_mul(running, to_mont(bottoms[i], m), m)
    if running == 0:
        raise ZeroDivisionError
    running = mont_inverse(running, m)
    for i in range(len(tops) - 1, -1, -1):
        inverse = to_mont(mont_mul(running, before[i], m), m)
        running = mont_mul(running, to_mont(bottoms[i], m), m)
        for j in range(tops.shape[1]):
            result[i, j] = mont_mul(tops[i, j], inverse, m)
    return result


@helper
def _divide(series: np.ndarray, point: np.ndarray, steps: np.ndarray, m: Modulus) -> None:
    """Divide the series by 1 - η·point."""
    for k in range(len(steps)):
        term = mont_mul(series[steps[k, 1]], point[steps[k, 2]], m)
        series[steps[k, 0]] = mod_add(series[steps[k, 0]], term, m)


@kernel
def simplex_sums(
    points: np.ndarray, simplices: np.ndarray, weights: np.ndarray, steps: np.ndarray, size: int, m: Modulus
) -> np.ndarray:
    """The sums over simplices with these determinants."""
    total, series = np.zeros(size, np.int64), np.empty(size, np.int64)
    for i in range(len(simplices)):
        if i % 256 == 0:
            poll()
        for k in range(size):
            series[k] = weights[i] * (k == 0)
        for vertex in simplices[i]:
            _divide(series, points[vertex], steps, m)
        for k in range(size):
            total[k] = mod_add(total[k], series[k], m)
    return total


@kernel
def pyramid_sums(
    points: np.ndarray,
    faces: np.ndarray,
    apexes: np.ndarray,
    starts: np.ndarray,
    bases: np.ndarray,
    heights: np.ndarray,
    steps: np.ndarray,
    size: int,
    m: Modulus,
) -> np.ndarray:
    """The sums over a face graph, whose `faces` are listed from the vertices up."""
    series = np.zeros((len(faces), size), np.int64)
    for f in faces:
        if f % 256 == 0:
            poll()
        series[f, 0] = m.one * (starts[f] == starts[f + 1])
        for e in range(starts[f], starts[f + 1]):
            for k in range(size):
                series[f, k] = mod_add(series[f, k], mont_mul(series[bases[e], k], heights[e], m), m)
        _divide(series[f], points[apexes[f]], steps, m)
    return series[0]


@kernel
def cone_simplices(slopes: np.ndarray, inverses: np.ndarray, m: Modulus) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and signed determinants of the simplices that the plane `objective = 0` cuts from vertex cones.

    `slopes` is as in `Bases`, with the objective first. `inverses` holds those of its slopes and of the determinant.
    """
    count, n, d = len(slopes), slopes.shape[1] - 1, slopes.shape[2] - 1
    points, weights = np.empty((count, d + 1, n), np.int64), np.empty(count, np.int64)
    for i in range(count):
        shrink = to_mont(inverses[i, d], m)
        weights[i] = inverses[i, d]
        for k in range(n):
            points[i, d, k] = mont_mul(slopes[i, k + 1, d], shrink, m)
        for j in range(d):
            length = mont_mul(-slopes[i, 0, d], to_mont(inverses[i, j], m), m)
            weights[i] = mont_mul(weights[i], length, m)
            length = mont_mul(length, shrink, m)
            for k in range(n):
                points[i, j, k] = mod_add(points[i, d, k], mont_mul(slopes[i, k + 1, j], length, m), m)
    return points, weights


@kernel
def lawrence_sum(determinants: np.ndarray, slopes: np.ndarray, m: Modulus) -> int:
    """The sum of the signed determinants of `cone_simplices`, kept as one fraction so as to invert only once."""
    d = slopes.shape[1] - 1
    top, bottom = 0, m.one
    for i in range(len(slopes)):
        below = to_mont(determinants[i], m)
        for j in range(d):
            below = mont_mul(slopes[i, j], below, m)
        above = mont_pow(mont_mul(-slopes[i, d], m.one, m), d, m)  # d plain factors, as below: their R's cancel
        top, bottom = mod_add(mont_mul(top, below, m), mont_mul(above, bottom, m), m), mont_mul(bottom, below, m)
    if bottom == 0:
        raise ZeroDivisionError
    return mont_mul(top, mont_inverse(bottom, m), m)
