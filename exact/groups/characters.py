"""Sums of characters, at every element at once, with proved errors.

The character y is x → exp(2πi Σ xⱼyⱼ/mⱼ). The formula is symmetric, so one routine gives both the eigenvalues of a
walk, Σₓ p(x) χ_y(x), and its law from a few of them.
"""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import acb, ctx, fmpq

from exact.groups.measure import Measure

_BLOCK = 2**16


def phases(moduli: tuple[int, ...], xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """Entry (i, j) is the power of exp(2πi / lcm of the moduli) that character `ys[j]` gives to `xs[i]`."""
    exponent = math.lcm(*moduli)
    return (xs * (exponent // np.array(moduli))) @ ys.T % exponent


def transform(measure: Measure, characters: np.ndarray) -> list[acb]:
    """The mean of each character under the measure, as a ball at the working precision."""
    exponent, table = math.lcm(*measure.moduli), phases(measure.moduli, characters, measure.points)
    roots = {j: _root(j, exponent) for j in np.unique(table).tolist()}
    return [sum(w * roots[j] for w, j in zip(measure.weights, row)) / measure.total for row in table.tolist()]


def character_sums(
    on: Measure, characters: np.ndarray, coefficients: np.ndarray, real: bool = False
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Σ c_y χ_y, or its real part, on the measure's whole group, in the precision of the complex coefficients.

    It comes in blocks, each with the positions at which its rows begin. A position is a row's start plus a column,
    and a character of a sum is a product, so a block is one product of matrices.
    """
    for starts, length in _rectangles(on.moduli, max(1, min(math.isqrt(on.size), 2**22 // len(characters)))):
        columns = _roots(on, np.arange(length), characters, coefficients.dtype)
        right = np.ascontiguousarray(columns.conj().view(columns.real.dtype).T if real else columns.T)
        height = max(16, _BLOCK // max(length, len(characters)))
        for first in range(0, len(starts), height):
            rows = starts[first : first + height]
            left = _roots(on, rows, characters, coefficients.dtype) * coefficients
            yield rows, (left.view(right.dtype) if real else left) @ right


def sum_error(terms: int, dtype: Any = np.float64) -> float:
    """A bound on the error of `character_sums`, and of their moduli, if the |c_y| sum to 1.

    In roundings: a root of unity is within 12, being two products of three rounded balls. A term has two roots, a
    rounded coefficient and a product, and the sum, in any order, adds under 3 for each term.
    """
    return (3 * terms + 40) * float(np.finfo(dtype).eps) / 2


def rounded(balls: list[acb], dtype: Any) -> np.ndarray:
    """The midpoints within two roundings of the complex `dtype`, which may be wider than a double."""
    leading = np.array([complex(ball.mid()) for ball in balls])
    if leading.dtype == dtype:
        return leading
    return leading.astype(dtype) + [complex(ball.mid() - x) for ball, x in zip(balls, leading.tolist())]


def _roots(on: Measure, positions: np.ndarray, characters: np.ndarray, dtype: np.dtype) -> np.ndarray:
    powers = phases(on.moduli, on.at(positions), characters)
    bits, (low, middle, high) = _root_tables(math.lcm(*on.moduli), dtype)
    mask = (1 << bits) - 1
    return low[powers & mask] * middle[powers >> bits & mask] * high[powers >> 2 * bits]


@functools.lru_cache(8)
def _root_tables(order: int, dtype: np.dtype) -> tuple[int, list[np.ndarray]]:
    """A root for each value of a power's three digits. Unlike the system's sines, balls have a proved error."""
    bits = math.ceil(order.bit_length() / 3)
    with ctx.workprec(160):
        return bits, [rounded([_root(d << i * bits, order) for d in range(1 << bits)], dtype) for i in range(3)]


def _root(power: int, order: int) -> acb:
    return acb(fmpq(2 * power, order)).exp_pi_i()


def _rectangles(moduli: tuple[int, ...], length: int) -> Iterator[tuple[np.ndarray, int]]:
    """Cover the positions with rows of up to `length`, such that adding a column to a row's start carries no digit."""
    axis = next(i for i in range(len(moduli)) if math.prod(moduli[i + 1 :]) <= length)
    inner, span = math.prod(moduli[axis + 1 :]), math.prod(moduli[axis:])
    length = min(length // inner * inner, span)
    sheets, whole = np.arange(0, math.prod(moduli), span), span - span % length
    yield (sheets[:, None] + np.arange(0, whole, length)).ravel(), length
    if whole < span:
        yield sheets + whole, span - whole
