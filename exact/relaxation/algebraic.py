"""SymPy forms of pieces and their roots. Only symbolic answers load this module."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy
from flint import arb, ctx, fmpq, fmpq_poly
from sympy.polys import rootoftools
from sympy.polys.rootisolation import RealInterval

from exact.display import brief
from exact.errors import InputError
from exact.numbers import to_fmpq
from exact.relaxation.quantiles import dyadic

if TYPE_CHECKING:
    from exact.relaxation.uniform_sum import Piece

_X = sympy.Symbol("x")

_FACTORED_BITS = 256
"""SymPy simplifies a radical by trying to factor it, so one of longer numbers is left as it is."""


def number(value: int | Fraction | fmpq) -> sympy.Rational:
    """A rational as SymPy's."""
    return sympy.Rational(int(value.numerator), int(value.denominator))


def expression(polynomial: fmpq_poly, t: Any) -> sympy.Expr:
    """The polynomial at t: as c + a·(t − h)ⁿ if it has that form, and otherwise expanded."""
    centre, centred = _centred(polynomial)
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


def real_root(polynomial: fmpq_poly, enclosure: Callable[[int], tuple[Fraction, Fraction]]) -> sympy.Expr:
    """The root that `enclosure(digits)` closes in on: a rational, real radicals, or an isolated root."""
    factors = [factor for factor, _ in polynomial.factor()[1]]
    digits = 20
    while True:
        low, high = map(to_fmpq, enclosure(digits))
        with ctx.workprec(4 * digits):
            window = arb(low).union(arb(high))
            found = [
                (factor, index)
                for factor in factors
                for index, root in enumerate(_real_roots(factor))
                if root.overlaps(window)
            ]
        if len(found) == 1:
            break
        digits *= 2
    minimal, index = found[0]
    if (radicals := _radicals(minimal)) is not None:
        return radicals[index]
    return _isolated_root(minimal, index)


def inverse(pieces: Sequence["Piece"], p: Any) -> sympy.Expr:
    """The quantile at a symbolic p, on those pieces that are a power up to shifts, from the top one down."""
    tail = 1 - p
    cases = []
    for piece in reversed(pieces):
        centre, centred = _centred(piece.polynomial)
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


def _centred(polynomial: fmpq_poly) -> tuple[fmpq, fmpq_poly]:
    """The mean h of the roots, and the polynomial in t − h."""
    degree = polynomial.degree()
    centre = -polynomial[degree - 1] / (degree * polynomial[degree]) if degree > 0 else fmpq(0)
    return centre, polynomial(fmpq_poly([centre, 1]))


def _is_pure(polynomial: fmpq_poly) -> bool:
    return not any(polynomial.coeffs()[1:-1])


def _real_roots(irreducible: fmpq_poly) -> list[arb]:
    """Disjoint balls around the real roots, in increasing order."""
    roots = [root.real for root, _ in irreducible.complex_roots() if root.imag.is_zero()]
    return sorted(roots, key=arb.mid)


def _isolated_root(irreducible: fmpq_poly, index: int) -> sympy.CRootOf:
    """A `CRootOf` that is given FLINT's isolating intervals.

    SymPy's own constructor searches the coefficients' divisors, and its isolation walks up to a large root in small
    steps. Either can take hours for weights of nine digits, so this goes through its internals.
    """
    polynomial = sympy.PurePoly([int(c) for c in reversed(irreducible.numer().coeffs())], _X)
    intervals = []
    for ball in _real_roots(irreducible):
        ends = (dyadic(ball.mid()) + sign * dyadic(ball.rad()) for sign in (-1, 1))
        data = tuple(sympy.QQ(int(end.p), int(end.q)) for end in ends)
        intervals.append(RealInterval(data, polynomial.rep.to_list(), polynomial.rep.dom))
    rootoftools._reals_cache[polynomial] = intervals
    return sympy.CRootOf._new(polynomial, index)


def _radicals(irreducible: fmpq_poly) -> list[sympy.Expr] | None:
    """All real roots in increasing order, if real radicals give them.

    They do for a line, for a cubic with one real root, and for such a polynomial in a power of t − h.
    """
    centre, centred = _centred(irreducible / irreducible.leading_coefficient())
    degree = centred.degree()
    power = math.gcd(*(k for k, c in enumerate(centred.coeffs()) if c))
    simplify = all(c.height_bits() <= _FACTORED_BITS for c in centred.coeffs())
    if degree == 1:
        return [number(centre)]
    if power > 1:
        if (powers := _radicals(fmpq_poly(centred.coeffs()[::power]))) is None:
            return None
        roots = [_real_radical(y, power, simplify) for y in powers if power % 2 or y.is_positive]
        roots = roots if power % 2 else [-root for root in reversed(roots)] + roots
    elif degree == 3 and (discriminant := centred[0] ** 2 / 4 + centred[1] ** 3 / 27) > 0:
        root = _real_radical(number(discriminant), 2, simplify)
        terms = (sympy.Add(number(-centred[0] / 2), r, evaluate=simplify) for r in (root, -root))
        roots = [sympy.Add(*(_real_radical(term, 3, simplify) for term in terms), evaluate=simplify)]
    else:
        return None
    return [sympy.Add(number(centre), root, evaluate=simplify) if centre else root for root in roots]


def _real_radical(value: sympy.Expr, degree: int, simplify: bool) -> sympy.Expr:
    if value.is_positive:
        return sympy.Pow(value, sympy.Rational(1, degree), evaluate=simplify)
    return -_real_radical(sympy.Mul(-1, value, evaluate=simplify or value.is_Rational), degree, simplify)
