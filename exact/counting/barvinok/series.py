"""The Laurent series in τ of the sum of exp(τ λ·y) over the lattice points y of a cone of small index.

The cone is x ≥ `corner` in its own coordinates, and λ·y is `offset` + `rates`·x. Entry n of `laurent` belongs to
τ^(n - d). All residues are in Montgomery form.
"""

from typing import NamedTuple

import numpy as np

from exact.counting.barvinok.fields import POWER, SLOPES, VALUE, Field, invert_all
from exact.jit import helper
from exact.linalg.modular import mod_add, mod_sub, mont_mul, to_mont


class Scratch(NamedTuple):
    """Room for one cone's series."""

    group: np.ndarray  # a column for each element of the cone's finite group
    powers: np.ndarray  # row n has the rates to the power n + 1
    inverses: np.ndarray  # of the rates
    slopes: np.ndarray
    series: np.ndarray
    sums: np.ndarray
    first: np.ndarray  # two numbers for each element
    second: np.ndarray


@helper
def scratch(d: int, terms: int, largest_index: int) -> Scratch:
    """Allocate for cones of dimension d."""
    lines, pair = np.empty((3, terms), np.int64), np.empty((2, largest_index), np.int64)
    group, powers = np.empty((d, largest_index), np.int64), np.empty((terms, d), np.int64)
    return Scratch(group, powers, np.empty(d, np.int64), lines[0], lines[1], lines[2], pair[0], pair[1])


@helper(_nrt=False, error_model="numpy")
def add_primal(
    laurent: np.ndarray,
    sign: int,
    index: int,
    corner: np.ndarray,
    rates: np.ndarray,
    offset: int,
    field: Field,
    s: Scratch,
) -> bool:
    """Add the sum over the cone's parallelepiped, divided by 1 - exp(τ λ·edge) for each edge. False if λ·edge = 0."""
    m, d, terms = field.modulus, len(rates), len(laurent)
    high, low, scale = s.first[:index], s.second[:index], to_mont(index, m)
    for e in range(index):
        high[e] = low[e] = 0
    for i in range(d):  # small x times half a word cannot overflow, so the reduction waits for the whole sum
        offset = mod_add(offset, mont_mul(to_mont(corner[i], m), rates[i], m), m)
        shift, top, bottom, coordinates = corner[i] % index, rates[i] >> 31, rates[i] & 0x7FFFFFFF, s.group[i]
        for e in range(index):
            x = coordinates[e] - shift
            x = (x + index if x < 0 else x) & 0x7FFFFFFF
            high[e] += x * (top & 0x7FFFFFFF)
            low[e] += x * bottom
        rates[i] = mont_mul(rates[i], scale, m)
    half_word, exponents, powers = to_mont(1 << 31, m), high, low
    for e in range(index):
        exponents[e], powers[e] = mod_add(mont_mul(high[e], half_word, m), low[e], m), m.one
    s.sums[0], factor = scale, m.one
    for n in range(1, terms):
        total = 0
        for e in range(index):
            powers[e] = mont_mul(powers[e], exponents[e], m)
            total = mod_add(total, powers[e], m)
        factor = mont_mul(factor, field.reciprocals[n], m)
        s.sums[n] = mont_mul(total, factor, m)
    weight = mont_mul(_todd(rates, offset, field, s), to_mont(sign, m), m)
    for n in range(terms):
        total = 0
        for k in range(n + 1):
            total = mod_add(total, mont_mul(s.sums[k], s.series[n - k], m), m)
        laurent[n] = mod_add(laurent[n], mont_mul(total, weight, m), m)
    return weight != 0


@helper(_nrt=False, error_model="numpy")
def add_dual(
    laurent: np.ndarray,
    sign: int,
    index: int,
    corner: np.ndarray,
    rates: np.ndarray,
    offset: int,
    field: Field,
    s: Scratch,
) -> bool:
    """Add the series of the whole orthant, averaged over the characters that pick out the lattice."""
    m, roots, start, d = field.modulus, field.roots, field.starts[index], len(rates)
    for i in range(d):
        offset = mod_add(offset, mont_mul(to_mont(corner[i], m), rates[i], m), m)
    share = mont_mul(to_mont(sign, m), roots[start, VALUE], m)
    weight = mont_mul(_todd(rates, offset, field, s), share, m)  # the trivial character
    for n in range(len(laurent)):
        laurent[n] = mod_add(laurent[n], mont_mul(weight, s.series[n], m), m)
    if index == 1 or weight == 0:
        return weight != 0
    for i in range(d):
        s.powers[0, i] = rates[i]
    for n in range(1, len(laurent) - 1):
        for i in range(d):
            s.powers[n, i] = mont_mul(s.powers[n - 1, i], rates[i], m)
    phases, weights = s.first[:index], s.second[:index]
    for e in range(index):
        phases[e], weights[e] = 0, share
    for i in range(d):
        shift, residue, characters = corner[i] % index, m.p - s.inverses[i], s.group[i]
        for e in range(index):
            k = characters[e]
            phases[e] += k * shift
            weights[e] = mont_mul(weights[e], roots[start + k, VALUE] if k else residue, m)
    for e in range(1, index):
        weight, first = mont_mul(weights[e], roots[start + phases[e] % index, POWER], m), d
        for i in range(d):
            first -= s.group[i, e] == 0  # each trivial factor is a pole
        if len(laurent) - first == 1:
            laurent[first] = mod_add(laurent[first], weight, m)
            continue
        for n in range(len(laurent) - first - 1):
            slope = offset if n == 0 else 0
            for i in range(d):
                slope = mod_add(slope, mont_mul(roots[start + s.group[i, e], SLOPES + n], s.powers[n, i], m), m)
            s.slopes[n] = slope
        _exponential(s.slopes, s.series[: len(laurent) - first], field)
        for n in range(first, len(laurent)):
            laurent[n] = mod_add(laurent[n], mont_mul(weight, s.series[n - first], m), m)
    return True


@helper(_nrt=False)
def _todd(rates: np.ndarray, offset: int, field: Field, s: Scratch) -> int:
    """Expand exp(τ·offset)/∏(1 - exp(τ·rate)) as c·τ^-d·`s.series`, and return c, or 0 if a rate is zero."""
    m, todd, d = field.modulus, field.roots[0, SLOPES:], len(rates)
    squares, powers, total = s.powers[0], s.powers[1], 0
    for i in range(d):
        squares[i], powers[i], total = mont_mul(rates[i], rates[i], m), m.one, mod_add(total, rates[i], m)
    s.slopes[0] = mod_add(offset, mont_mul(todd[0], total, m), m)
    for n in range(1, len(s.series) - 1):
        total = 0
        for i in range(d if n % 2 else 0):  # the other Bernoulli numbers vanish
            powers[i] = mont_mul(powers[i], squares[i], m)
            total = mod_add(total, powers[i], m)
        s.slopes[n] = mont_mul(todd[n], total, m)
    _exponential(s.slopes, s.series, field)
    inverse = invert_all(rates, s.inverses, m)
    return mod_sub(0, inverse, m) if d % 2 else inverse


@helper(_nrt=False)
def _exponential(slopes: np.ndarray, series: np.ndarray, field: Field) -> None:
    """The series f with f(0) = 1 and f'/f = `slopes`."""
    m, series[0] = field.modulus, field.modulus.one
    for n in range(len(series) - 1):
        total = 0
        for k in range(n, -1, -1):
            if slopes[k]:
                total = mod_add(total, mont_mul(slopes[k], series[n - k], m), m)
        series[n + 1] = mont_mul(total, field.reciprocals[n + 1], m)
