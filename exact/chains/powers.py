"""Exact t-step laws and their distances from the stationary law, in integers over `denominator`^t."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from exact.chains.table import Table
from exact.errors import refuse_past
from exact.linalg.sparse import SparseMatrix
from exact.numbers import balanced_sum, common_denominator, fraction, to_fmpq
from exact.progress import progress

if TYPE_CHECKING:
    from exact.chains.symbolic import SymbolicTable

Start = dict[int, Fraction]
"""A starting law, by state number, without its zeros."""

WORK_PER_BYTE = 100
"""A `limit` of so many bytes also allows this many times as many nanoseconds of estimated work."""


def laws_after(table: Table, starts: Sequence[Start], t: int, limit: int) -> Iterator[tuple[list[fmpz], fmpz]]:
    """For each start, the law after t steps as numerators and a denominator."""
    if table.is_symbolic:
        yield from (cast("SymbolicTable", table).law_after(start, t, limit) for start in starts)
        return
    cleared = [common_denominator(start.values()) for start in starts]
    vectors = [dict(zip(start, weights)) for start, (weights, _) in zip(starts, cleared)]
    for numerators, (_, scale) in zip(_apply_power(table, vectors, t, limit, transposed=True), cleared):
        yield numerators, scale * fmpz(table.denominator) ** t


def total_variations(
    table: Table, law: list[Fraction], starts: Sequence[Start], t: int, limit: int, excess: np.ndarray | None = None
) -> list[Fraction]:
    """For each start, the total-variation distance from `law` after t steps.

    Row k of `excess`, if given, marks exactly where start k's law is above `law`. The distance is then the
    surplus on that set, and the starts that share a set share the work.
    """
    weights, total = common_denominator(law)
    if excess is not None:
        sets, set_of = np.unique(excess, axis=0, return_inverse=True)
        if len(sets) < len(starts):
            indicators = [dict.fromkeys(np.flatnonzero(marks).tolist(), 1) for marks in sets]
            chances = list(_apply_power(table, indicators, t, limit, transposed=False))
            masses = [Fraction(sum(weights[j] for j in indicator), total) for indicator in indicators]
            scale = fmpz(table.denominator) ** t
            return [
                sum(p * fraction(fmpq(chances[k][i], scale)) for i, p in start.items()) - masses[k]
                for start, k in zip(starts, set_of.ravel())
            ]
    return [
        fraction(fmpq(sum(abs(x * total - scale * w) for x, w in zip(numerators, weights)), 2 * scale * total))
        for numerators, scale in laws_after(table, starts, t, limit)
    ]


def relative_distance(table: Table, law: list[Fraction], starts: Sequence[Start], t: int, norm: str, limit: int) -> Any:
    """The "mean square" under `law`, or the "largest", of the errors law_t/law - 1, from the worst start."""
    masses, worst = list(map(to_fmpq, law)), fmpq(0)
    for numerators, scale in laws_after(table, starts, t, limit):
        if any(x and not mass for x, mass in zip(numerators, masses)):
            return math.inf
        if norm == "largest":
            ratios = [x / mass for x, mass in zip(numerators, masses) if mass]
            worst = max(worst, max(ratios) / scale - 1, 1 - min(ratios) / scale)
        else:
            worst = max(worst, balanced_sum([x * x / mass for x, mass in zip(numerators, masses) if x]) / scale**2 - 1)
    return fraction(worst)


def every_start(table: Table, start: Start | None) -> list[Start]:
    """The one start that was given, or else states among which is a worst one."""
    one = Fraction(1)
    return [{i: one} for i in table.representatives] if start is None else [start]


def _apply_power(
    table: Table, vectors: Sequence[dict[int, int]], t: int, limit: int, transposed: bool
) -> Iterator[list[fmpz]]:
    """W^t v for each sparse vector, where W is `numerators` or its transpose: by t steps or by squaring."""
    n, entries, count = table.size, len(table.given.values), len(vectors)
    step_words = (table.denominator - 1).bit_length() / 64
    words = math.ceil(t * Fraction(step_words)) + 1
    weight_words = int(max(table.totals)).bit_length() // 32 + 1
    refuse_past(limit, 8 * words * (n + min(entries, 16 * n)), "the exact law needs about {} bytes")
    stepping = count * t * (5000 + entries * (60 + words * weight_words) + n * words * math.ceil(2 * step_words))
    squaring = (t.bit_length() * 5 + int(5 * words**1.3)) * n**3 + 100 * n * n * (1 + count * words // n)
    if 24 * n * n * words > limit:
        squaring = stepping
    refuse_past(WORK_PER_BYTE * limit, min(stepping, squaring), "the exact law takes about {} operations")
    power, scales = None, table.denominator // table.totals  # W is `weights`, which are small, with its rows scaled
    if squaring < stepping:
        power = _power(table.numerators.transpose if transposed else table.numerators, t)
    with progress("Exact powers", count * t) as advance:
        for entries_of in vectors:
            vector = np.zeros(n, object)
            vector[list(entries_of)] = list(entries_of.values())
            if power is not None:
                yield (power * fmpz_mat(n, 1, vector.tolist())).entries()
                continue
            for _ in range(t):
                vector = (
                    table.weights.transpose @ (scales * vector) if transposed else scales * (table.weights @ vector)
                )
                advance()
            yield list(map(fmpz, vector))


def _power(matrix: SparseMatrix, t: int) -> fmpz_mat:
    """One product at a time, so that Ctrl-C has its turn and t may be of any size."""
    base = matrix.dense()
    power = base**0
    for bit in f"{t:b}":
        power = power * power * base if bit == "1" else power * power
    return power
