"""Algebraic numbers as SymPy values. Only symbolic answers load this module."""

from fractions import Fraction

import sympy
from flint import fmpq_poly

from exact.relaxation.algebraic import _X, number, real_root

__all__ = ["all_roots", "number", "real_root", "square_root"]


def all_roots(irreducible: fmpq_poly) -> list[sympy.Expr]:
    """Every complex root: a rational or a square root up to degree 2, and otherwise isolated."""
    c, b, a = map(number, (irreducible[0], irreducible[1], irreducible[2]))
    if irreducible.degree() == 1:
        return [-c / b]
    if irreducible.degree() == 2:
        return [(-b + sign * sympy.sqrt(b * b - 4 * a * c)) / (2 * a) for sign in (1, -1)]
    polynomial = sympy.PurePoly([int(c) for c in reversed(irreducible.numer().coeffs())], _X)
    return [sympy.CRootOf._new(polynomial, index) for index in range(irreducible.degree())]


def square_root(value: Fraction) -> sympy.Expr:
    """The root of a rational. Square factors are looked for only in a short one, since that takes factoring."""
    short = value.numerator.bit_length() + value.denominator.bit_length() < 2000
    return sympy.Pow(number(value), sympy.S.Half, evaluate=short)
