"""Algebraic numbers as SymPy values. Only symbolic answers load this module."""

import math
from collections.abc import Callable
from fractions import Fraction

import sympy
from flint import arb, ctx, fmpq, fmpq_poly
from sympy.polys import rootoftools
from sympy.polys.rootisolation import RealInterval

from exact.balls import ball, ends
from exact.numbers import fraction, to_fmpq

_X = sympy.Symbol("x")

_FACTORED_BITS = 256
"""SymPy simplifies a radical by trying to factor it, so one of longer numbers is left as it is."""


def number(value: int | Fraction | fmpq) -> sympy.Rational:
    """A rational as SymPy's."""
    return sympy.Rational(int(value.numerator), int(value.denominator))


def square_root(value: Fraction) -> sympy.Expr:
    """The root of a non-negative rational."""
    return sympy.Pow(number(value), sympy.S.Half, evaluate=to_fmpq(value).height_bits() <= _FACTORED_BITS)


def all_roots(irreducible: fmpq_poly) -> list[sympy.Expr]:
    """Every complex root: a rational or a square root up to degree 2, and otherwise isolated."""
    centre, centred = centred_form(irreducible / irreducible.leading_coefficient())
    if irreducible.degree() == 1:
        return [number(centre)]
    if irreducible.degree() == 2:
        offset = square_root(fraction(abs(centred[0]))) * (sympy.I if centred[0] > 0 else 1)
        return [number(centre) + offset, number(centre) - offset]
    return _isolated_roots(irreducible)


def real_root(polynomial: fmpq_poly, enclosure: Callable[[int], tuple[Fraction, Fraction]]) -> sympy.Expr:
    """The root that `enclosure(digits)` closes in on: a rational, real radicals, or an isolated root."""
    factors = [factor for factor, _ in polynomial.factor()[1]]
    digits = 20
    while True:
        low, high = enclosure(digits)
        with ctx.workprec(4 * digits):
            window = ball(low, high)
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
    return _isolated_roots(minimal)[index]


def centred_form(polynomial: fmpq_poly) -> tuple[fmpq, fmpq_poly]:
    """The mean h of the roots, and the polynomial in t − h."""
    degree = polynomial.degree()
    centre = -polynomial[degree - 1] / (degree * polynomial[degree]) if degree > 0 else fmpq(0)
    return centre, polynomial(fmpq_poly([centre, 1]))


def _real_roots(irreducible: fmpq_poly) -> list[arb]:
    """Disjoint balls around the real roots, in increasing order."""
    roots = [root.real for root, _ in irreducible.complex_roots() if root.imag.is_zero()]
    return sorted(roots, key=arb.mid)


def _isolated_roots(irreducible: fmpq_poly) -> list[sympy.CRootOf]:
    """Every root as a `CRootOf`. The real ones come first, and are given FLINT's isolating intervals.

    SymPy's own constructor searches the coefficients' divisors, and its isolation walks up to a large root in small
    steps. Either can take hours for weights of nine digits, so this goes through its internals.
    """
    polynomial = sympy.PurePoly([int(c) for c in reversed(irreducible.numer().coeffs())], _X)
    intervals = []
    for root in _real_roots(irreducible):
        data = tuple(sympy.QQ(end.numerator, end.denominator) for end in ends(root))
        intervals.append(RealInterval(data, polynomial.rep.to_list(), polynomial.rep.dom))
    rootoftools._reals_cache[polynomial] = intervals
    return [sympy.CRootOf._new(polynomial, index) for index in range(irreducible.degree())]


def _radicals(irreducible: fmpq_poly) -> list[sympy.Expr] | None:
    """All real roots in increasing order, if real radicals give them.

    They do for a line, for a cubic with one real root, and for such a polynomial in a power of t − h.
    """
    centre, centred = centred_form(irreducible / irreducible.leading_coefficient())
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
