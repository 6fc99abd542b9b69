"""SymPy values as text and as LaTeX, with integers of any length."""

from fractions import Fraction
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from exact import latex
from exact.display import text


class _Plain(StrPrinter):
    def _print_Rational(self, value: Any) -> str:
        return text(Fraction(value.p, value.q))

    _print_Integer = _print_Rational


class _Latex(LatexPrinter):
    def _print_Rational(self, value: Any) -> str:
        return latex.in_full(Fraction(value.p, value.q))


def as_text(value: Any) -> str:
    """A rational or SymPy value as text that SymPy reads back."""
    return text(value) if isinstance(value, int | Fraction) else _Plain(_settings(value)).doprint(value)


def as_latex(value: Any) -> str:
    """A SymPy value in LaTeX."""
    return _Latex(_settings(value)).doprint(value)


def _settings(value: Any) -> dict[str, str]:
    """SymPy orders terms by their `str`, which refuses very long integers; those keep the order they have."""
    long = any(max(abs(x.p), x.q).bit_length() > 2000 for x in value.atoms(sympy.Rational))
    return {"order": "none"} if long else {}
