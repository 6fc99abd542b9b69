"""SymPy forms of pieces and their roots. Only symbolic answers load this module."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy
from flint import fmpq_poly

from exact.algebraic import centred_form, number
from exact.display import brief
from exact.errors import InputError
from exact.numbers import to_fmpq

if TYPE_CHECKING:
    from exact.relaxation.uniform_sum import Piece


def expression(polynomial: fmpq_poly, t: Any) -> sympy.Expr:
    """The polynomial at t: as c + a·(t − h)ⁿ if it has that form, and otherwise expanded."""
    centre, centred = centred_form(polynomial)
    degree = polynomial.degree()
    if degree > 1 and _is_pure(centred) and (centred[0] in (0, 1) or degree > 2):
        return number(centred[0]) + number(centred[degree]) * (t - number(centre)) ** degree
    return sympy.Add(*(number(c) * t**k for k, c in enumerate(polynomial.coeffs())))


def value_at(polynomial: fmpq_poly, t: sympy.Expr) -> sympy.Expr:
    """The polynomial at an irrational number, reduced by that number's own polynomial if it has one."""
    if isinstance(t, sympy.CRootOf):
        polynomial %= fmpq_poly([int(c) for c in reversed(t.poly.all_coeffs())])
    return expression(polynomial, t).expand()


def piecewise(pieces: Sequence["Piece"], t: Any, before: int, after: int, low: Fraction) -> sympy.Expr:
    """The function that is `before` left of `low`, then the pieces, then `after`."""
    cases = [(expression(piece.polynomial, t), sympy.Lt(t, number(piece.high), evaluate=False)) for piece in pieces]
    return sympy.Piecewise((before, t < number(low)), *cases, (after, True), evaluate=False)


def inverse(pieces: Sequence["Piece"], p: Any) -> sympy.Expr:
    """The quantile at a symbolic p, on those pieces that are a power up to shifts, from the top one down."""
    tail = 1 - p
    cases = []
    for piece in reversed(pieces):
        centre, centred = centred_form(piece.polynomial)
        if not _is_pure(centred):
            continue
        degree, side = centred.degree(), 1 if to_fmpq(piece.low) >= centre else -1
        if degree == 1:
            value = (p - number(piece.polynomial[0])) / number(piece.polynomial[1])
        else:
            scale = number(centred[degree] * side**degree)
            excess = p - number(centred[0]) if scale > 0 else number(centred[0]) - p
            value = number(centre) + side * sympy.root(excess / abs(scale), degree)
        low, high = (number(piece.polynomial(to_fmpq(end))) for end in (piece.low, piece.high))
        if sympy.count_ops(tail) < sympy.count_ops(p):
            cases.append((value, (tail >= 1 - high) & (tail <= 1 - low)))
        else:
            cases.append((value, (p >= low) & (p <= high)))
    if p.free_symbols:
        return sympy.Piecewise(*cases, evaluate=False)
    for value, holds in cases:
        if holds:
            return value
    raise InputError(f"the quantile has no closed form at the irrational p = {brief(p)}; give a rational p")


def _is_pure(polynomial: fmpq_poly) -> bool:
    return not any(polynomial.coeffs()[1:-1])
