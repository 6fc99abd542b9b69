"""Eigenvalues as exact sums of roots of unity, and their SymPy forms. Only symbolic answers load this module."""

import functools
import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
import sympy
from flint import ctx, fmpz

from exact.chains.powers import WORK_PER_BYTE
from exact.errors import refuse_past
from exact.groups.characters import phases, transform
from exact.groups.measure import MOST_STATES, Measure
from exact.progress import progress

Terms = frozenset[tuple[int, int]]
"""Σ weight · ζ^power, as pairs (power, weight), for one primitive root of unity ζ."""

_TERM_COST = 200_000  # nanoseconds that SymPy takes for a term
_TERM_BYTES = 2000


def eigenvalues(steps: Measure, limit: int) -> dict[sympy.Expr, int]:
    """The distinct eigenvalues, with their multiplicities."""
    _require_room(steps.size * len(steps.points), limit, "the exact eigenvalues have", "use `eigenvalue_moduli`")
    order, forms, counts = math.lcm(*steps.moduli), {}, Counter[Terms]()
    table = phases(steps.moduli, steps.at(np.arange(steps.size)), steps.points)
    with progress("Exact eigenvalues", steps.size) as advance:
        for terms, count in Counter(_collected(zip(row, steps.weights)) for row in table.tolist()).items():
            if (key := _canonical(terms, order)) not in forms:
                forms[key] = root_sum(terms, order, steps.total)
            counts[key] += count
            advance(count)
    return {forms[key]: count for key, count in counts.items()}


def largest_modulus(steps: Measure, characters: np.ndarray, limit: int) -> sympy.Expr:
    """The largest modulus among these characters' eigenvalues, which are not all 0."""
    order, precision, weights = math.lcm(*steps.moduli), 128, steps.weights
    while True:
        with ctx.workprec(precision):
            moduli = list(map(abs, values := transform(steps, characters)))
            floor = max(modulus.lower() for modulus in moduli)
            kept = [i for i, modulus in enumerate(moduli) if not modulus < floor]
        characters, value, precision = characters[kept], values[kept[0]], 2 * precision
        _require_room(len(kept) * len(weights) ** 2 // 10, limit, "the exact modulus takes", "use `slem_bounds`")
        sums = [_collected(zip(row, weights)) for row in phases(steps.moduli, characters, steps.points).tolist()]
        squares = [_collected(((i - j) % order, v * w) for i, v in terms for j, w in terms) for terms in sums]
        if floor > 0 and (len(kept) == 1 or len({_canonical(square, order) for square in squares}) == 1):
            break
    if _is_real(sums[0], order):
        return root_sum(sums[0], order, steps.total if value.real > 0 else -steps.total)
    return sympy.sqrt(root_sum(squares[0], order, steps.total**2))


def root_sum(terms: Iterable[tuple[int, int]], order: int, denominator: int) -> sympy.Expr:
    """Σ weight · exp(2πi · power / order) / denominator in cosines and sines, or as a rational if it is one."""
    terms = _collected(terms)
    if order <= MOST_STATES and len(plain := _canonical(terms, order)) < len(terms):
        terms = plain
    cosines = _collected((min(j, order - j), w) for j, w in terms)
    sines = _collected((min(j, order - j), w if 2 * j < order else -w) for j, w in terms)
    if order <= MOST_STATES and _is_real(terms, order):
        sines = frozenset()
    parts = [sympy.Rational(w, denominator) * _circle(j, order)[0] for j, w in cosines]
    parts += [sympy.Rational(w, denominator) * _circle(j, order)[1] for j, w in sines]
    return sympy.Add(*parts)


def _require_room(terms: int, limit: int, what: str, other_way: str) -> None:
    most = min(limit // _TERM_BYTES, WORK_PER_BYTE * limit // _TERM_COST)
    refuse_past(most, terms, what + " {} terms", f"{other_way}, or pass a larger `limit`")


def _collected(pairs: Iterable[tuple[int, int]]) -> Terms:
    sums: dict[int, int] = {}
    for power, weight in pairs:
        sums[power] = sums.get(power, 0) + weight
    return frozenset(pair for pair in sums.items() if pair[1])


def _is_real(terms: Terms, order: int) -> bool:
    return not _canonical(_collected([*terms, *((-j % order, -w) for j, w in terms)]), order)


def _canonical(terms: Terms, order: int) -> Terms:
    """The same number in a basis of the field, so that equal sums have equal terms.

    For each prime p, the p roots ζ^(j + i·order/p) sum to 0. They differ in the leading base-p digit of their power
    modulo p's part of the order, and the one whose digit is p // 2 is written as minus the others.
    """
    for p, part in _prime_parts(order):
        if spare := {(j, w) for j, w in terms if j % part * p // part == p // 2}:
            others = (((j + i * order // p) % order, -w) for j, w in spare for i in range(1, p))
            terms = _collected([*(terms - spare), *others])
    return terms


@functools.lru_cache(16)
def _prime_parts(order: int) -> list[tuple[int, int]]:
    return [(int(p), int(p) ** k) for p, k in fmpz(order).factor()]


@functools.lru_cache(2**16)
def _circle(power: int, order: int) -> tuple[sympy.Expr, sympy.Expr]:
    angle = sympy.pi * sympy.Rational(2 * power, order)
    return sympy.cos(angle), sympy.I * sympy.sin(angle)
