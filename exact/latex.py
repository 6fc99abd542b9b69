"""Results as mathematics, in LaTeX. Long numbers and large tables are shortened, and labels stay text."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from exact.display import brief, decimal, text

SHOWN = 12
"""The most rows, columns or terms that are written out."""

_LOOK_ALIKES = {ord(c): ord(c) + 0xFEE0 for c in "\\{}$%&#^_~<>`*"}  # their full-width forms, which TeX leaves alone


def display(formula: str) -> str:
    """What `_repr_latex_` returns."""
    return rf"$\displaystyle {formula}$"


def in_full(value: Any) -> str:
    """A rational or SymPy value, with every digit."""
    if hasattr(value, "free_symbols"):
        from exact.printers import as_latex

        return as_latex(value)
    top = text(abs(value.numerator))
    return "-" * (value < 0) + (top if value.denominator == 1 else rf"\frac{{{top}}}{{{text(value.denominator)}}}")


def number(value: Any) -> str:
    """A rational, rounded if it is long, an infinity or a SymPy value."""
    if hasattr(value, "free_symbols"):
        return in_full(value)
    if isinstance(value, float):
        return r"\infty" if value == math.inf else scientific(decimal(value))
    return approximately(value) if _is_long(value := Fraction(value)) else in_full(value)


def approximately(value: Fraction, digits: int = 12) -> str:
    """The sign ≈ and the value in decimals."""
    return rf"\approx {scientific(decimal(value, digits))}"


def scientific(digits: str) -> str:
    """1e-07 as a product with a power of ten."""
    mantissa, _, exponent = digits.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def label(value: Any) -> str:
    """A user's label, which can never act as TeX or HTML."""
    return rf"\text{{{' '.join(brief(text(value)).split()).translate(_LOOK_ALIKES)}}}"


def cases(rows: Sequence[tuple[str, str]]) -> str:
    """Formulas, each with the condition under which it holds."""
    return r"\begin{cases} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{cases}"


def aligned(lines: Sequence[str]) -> str:
    """An `aligned` block."""
    return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"


def facts(results: Mapping[str, bool | int | Fraction | float]) -> str:
    """Results under our own names, one to a line. A fraction comes in decimals too, and a long one only so."""

    def stated(value: bool | int | Fraction | float) -> str:
        if isinstance(value, bool):
            return rf"\colon \text{{{'yes' if value else 'no'}}}"
        if isinstance(value, float) or (value.denominator == 1 and not _is_long(value)):
            return f"= {number(value)}"
        return f"= {in_full(value)} " * (not _is_long(value)) + approximately(Fraction(value), 10)

    return aligned([rf"\text{{{name}}} &{stated(value)}" for name, value in results.items()])


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Cells with a rule under the header and after the first column."""
    header, *body = _shortened([header, *rows], SHOWN + 1)
    lines = r" \\[4pt] ".join(map(" & ".join, body))
    return rf"\begin{{array}}{{c|{'c' * (len(header) - 1)}}} {' & '.join(header)} \\ \hline {lines} \end{{array}}"


def _is_long(value: int | Fraction) -> bool:
    return brief(value, 60).startswith("≈")


def _shortened(rows: Sequence[Sequence[str]], most: int) -> list[Sequence[str]]:
    cut = [[*row[:most], *[r"\cdots"] * (len(row) > most)] for row in rows[:most]]
    return [*cut, *[[r"\vdots"] * len(cut[0])] * (len(rows) > most)]
