"""Results as mathematics, for notebooks. Long numbers and large tables are shortened, and labels stay text."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exact.display import brief, decimal, text

SHOWN = 12
"""The most rows, columns or terms that are written out."""

_LOOK_ALIKES = {ord(c): ord(c) + 0xFEE0 for c in "\\{}$%&#^_~<>`*"}  # their full-width forms, which TeX leaves alone


def display(formula: str) -> str:
    """What `_repr_latex_` returns."""
    return rf"$\displaystyle {formula}$"


def number(value: Any) -> str:
    """A rational, an infinity or a SymPy value."""
    if hasattr(value, "free_symbols"):
        import sympy

        return sympy.latex(value)
    if isinstance(value, float):
        return r"\infty" if value == math.inf else scientific(decimal(value))
    if brief(value := Fraction(value), 60).startswith("≈"):
        return r"\approx " + scientific(decimal(value, 12))
    top = text(abs(value.numerator))
    return "-" * (value < 0) + (top if value.denominator == 1 else rf"\frac{{{top}}}{{{text(value.denominator)}}}")


def scientific(digits: str) -> str:
    """1e-07 as a product with a power of ten."""
    mantissa, _, exponent = digits.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def label(value: Any) -> str:
    """A user's label, which can never act as TeX or HTML."""
    return rf"\text{{{' '.join(brief(text(value)).split()).translate(_LOOK_ALIKES)}}}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Cells with a rule under the header and after the first column."""
    header, *body = _shortened([header, *rows], SHOWN + 1)
    lines = r" \\[4pt] ".join(map(" & ".join, body))
    return rf"\begin{{array}}{{c|{'c' * (len(header) - 1)}}} {' & '.join(header)} \\ \hline {lines} \end{{array}}"


def _shortened(rows: Sequence[Sequence[str]], most: int) -> list[Sequence[str]]:
    cut = [[*row[:most], *[r"\cdots"] * (len(row) > most)] for row in rows[:most]]
    return [*cut, *[[r"\vdots"] * len(cut[0])] * (len(rows) > most)]
