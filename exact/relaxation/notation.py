"""Laws and derivations as plain text and as LaTeX."""

import contextlib
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy

from exact.display import text
from exact.errors import LimitError
from exact.latex import aligned, approximately, cases, in_full
from exact.printers import as_text
from exact.relaxation.forms import expression
from exact.relaxation.pushes import Push
from exact.relaxation.uniform_sum import SHOWN_PIECES, Piece, UniformSum

if TYPE_CHECKING:
    from exact.relaxation.enlargement import Relaxation

T = sympy.Symbol("t")

SHOWN_TERMS = 8
"""The most terms of a sum, and the highest degree of a polynomial, that a display writes out."""

SHOWN_ROWS = 40
"""The most groups of rows that a derivation shows."""


def shown_pieces(law: UniformSum, most: int = SHOWN_PIECES) -> list[Piece] | None:
    """The law's pieces, unless they are too many to show."""
    with contextlib.suppress(LimitError):
        return law.pieces(most)
    return None


def linear_form(coefficients: Sequence[Fraction], letter: str, as_latex: bool = False) -> str:
    """Σ aⱼ·letterⱼ, in the order of j, with its middle left out if it is long."""
    terms = []
    for j, a in enumerate(coefficients, 1):
        size = "" if abs(a) == 1 else f"{in_full(abs(a))} " if as_latex else f"{text(abs(a))}*"
        terms += [f"{'-' if a < 0 else '+'} {size}{letter}{f'_{{{j}}}' if as_latex else j}"] * (a != 0)
    if len(terms) > SHOWN_TERMS:
        terms[SHOWN_TERMS - 2 : -1] = [r"+ \cdots" if as_latex else "+ …"]
    written = " ".join(terms) or "0"
    return "-" + written[2:] if written[0] == "-" else written.removeprefix("+ ")


def cdf_cases(law: UniformSum, pieces: Sequence[Piece], as_latex: bool = False) -> list[tuple[str, str]]:
    """Each formula of the distribution function, with the range of t where it holds."""
    show, at_most = _style(as_latex)
    inner = [(show(expression(p.polynomial, T)), f"{show(p.low)} {at_most} t < {show(p.high)}") for p in pieces]
    return [("0", f"t < {show(law.support[0])}"), *inner, ("1", f"{show(law.support[1])} {at_most} t")]


def cdf_latex(law: UniformSum, pieces: Sequence[Piece]) -> str:
    """The distribution function as an equation with cases."""
    return f"{_probability(law)} = {cases(cdf_cases(law, pieces, as_latex=True))}"


def law_latex(law: UniformSum) -> str:
    """The distribution function if it is short, and otherwise the definition of the sum."""
    if (pieces := shown_pieces(law)) is not None:
        return cdf_latex(law, pieces)
    return rf"{_sum(law)}, \quad z_j \sim U(-\tfrac12, \tfrac12)"


def delta_cases(push: Push) -> list[tuple[Any, Any]]:
    """The closed forms of a symbolic δ with their conditions, but for those that need ε/m′ ≥ 1/2."""
    if not isinstance(push.exact, sympy.Piecewise):
        return [(push.exact, sympy.true)]
    forms = [tuple(case) for case in push.exact.args]
    return forms[: (len(forms) + 1) // 2]


def delta_text(push: Push, readable: bool) -> str:
    """δ exactly: in words and symbols if `readable`, and otherwise as SymPy reads it back."""
    if readable and push.is_symbolic:
        return "; ".join(f"{as_text(value)} ({_range(holds, False)})" for value, holds in delta_cases(push))
    if readable and isinstance(push.exact, sympy.CRootOf):
        return f"a root of {as_text(push.exact.poly.as_expr(T))}"
    return as_text(push.exact)


def delta_latex(push: Push) -> str:
    """What follows the letter δ: its exact form where that is short, and its decimal value."""
    if push.is_symbolic:
        return "= " + cases([(in_full(value), _range(holds, True)) for value, holds in delta_cases(push)])
    approximation = approximately(push.rounded, 10)
    if push.level != 1 and len(push.law.weights) > SHOWN_TERMS:
        return approximation
    if isinstance(push.exact, Fraction):
        return f"= {in_full(push.exact)}"
    if isinstance(push.exact, sympy.CRootOf):
        return rf"{approximation}, \text{{ a root of }} {in_full(push.exact.poly.as_expr(T))}"
    return f"= {in_full(push.exact)} {approximation}"


def derivation_latex(push: Push, name: str) -> list[str]:
    """Lines of an `aligned` block: the distribution function if δ needs it, then δ."""
    lines = []
    if len(push.law.weights) > 1 and (pieces := shown_pieces(push.law)) is not None:
        lines.append(cdf_latex(push.law, pieces).replace(" = ", " &= ", 1))
    return [*lines, f"{name} &{delta_latex(push)}"]


def relaxation_latex(relaxation: "Relaxation") -> str:
    """ε and m′, then the derivation for each group of rows that share a law."""
    lines = [] if isinstance(relaxation.eps, sympy.Symbol) else [rf"\varepsilon &= {in_full(relaxation.eps)}"]
    if relaxation.eps != 0:
        lines.append(f"m' &= {relaxation.m_prime}" + r" \text{ (a bound)}" * (not relaxation.m_prime_is_exact))
    groups = list(rows_by_push(relaxation).items())
    for push, rows in groups[:SHOWN_ROWS]:
        names = [rf"\delta_{{{i}}}" for i in rows]
        lines += derivation_latex(push, ", ".join(names if len(names) <= 6 else [*names[:4], r"\dots", names[-1]]))
    return aligned(lines + [r"&\vdots"] * (len(groups) > SHOWN_ROWS))


def rows_by_push(relaxation: "Relaxation") -> dict[Push, list[int]]:
    """The rows, numbered from 1, that share each law."""
    rows: dict[Push, list[int]] = {}
    for i, push in enumerate(relaxation.pushes, 1):
        rows.setdefault(push, []).append(i)
    return rows


def _sum(law: UniformSum) -> str:
    shift = f" {'+' if law.shift > 0 else '-'} {in_full(abs(law.shift))}" if law.shift else ""
    return linear_form(law.weights, "z", as_latex=True) + shift


def _probability(law: UniformSum) -> str:
    return rf"\Pr\left({_sum(law)} \le t\right)"


def _range(condition: Any, as_latex: bool) -> str:
    """Bounds on one expression as a chain of inequalities."""
    show, at_most = _style(as_latex)
    if condition == sympy.true:
        return "always" * (not as_latex)
    bounds = sorted(sympy.And.make_args(condition), key=lambda bound: not bound.lts.is_number)
    return f" {at_most} ".join(map(show, dict.fromkeys(side for b in bounds for side in (b.lts, b.gts))))


def _style(as_latex: bool) -> tuple[Callable[[Any], str], str]:
    return (in_full, r"\le") if as_latex else (as_text, "≤")
