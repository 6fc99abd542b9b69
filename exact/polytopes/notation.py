"""A polytope's own description as mathematics, for notebooks. Nothing is computed, and long lists are shortened."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np

from exact import latex
from exact.polytopes.arguments import Rows
from exact.polytopes.listing import points


def system_latex(n: int, A: Rows, b: Sequence[Fraction], E: Rows, f: Sequence[Fraction]) -> str:
    """The set of x in n coordinates with A x <= b and E x = f."""
    space, lines = rf"\mathbb{{R}}^{{{n}}}", [*_relations(A, r"\le", b), *_relations(E, "=", f)]
    body = r"\begin{array}{rcl} " + r" \\ ".join(lines) + r" \end{array}"
    return latex.display(rf"\left\{{ x \in {space} \;\middle|\; {body} \right\}}" if lines else space)


def hull_latex(generators: np.ndarray) -> str:
    """The hull of the rows (t, t·x)."""
    shown = (", ".join(_first(map(latex.number, x), r"\ldots")) for x in points(generators[: latex.SHOWN + 1]))
    listed = r",\ ".join(_first((rf"\left({x}\right)" for x in shown), r"\ldots"))
    return latex.display(rf"\operatorname{{conv}}\left\{{ {listed} \right\}}")


def _relations(rows: Rows, relation: str, sides: Sequence[Fraction]) -> list[str]:
    return _first(
        (f"{_form(row)} & {relation} & {latex.number(side)}" for row, side in zip(rows, sides)), r"& \vdots &"
    )


def _form(row: Sequence[int | Fraction]) -> str:
    terms = (
        f"{'-' if a < 0 else '+'} {'' if abs(a) == 1 else latex.number(abs(a))}x_{{{j}}}"
        for j, a in enumerate(row, 1)
        if a
    )
    return " ".join(_first(terms, r"+ \cdots")).removeprefix("+ ") or "0"


def _first(items: Iterable[str], dots: str) -> list[str]:
    shown = list(islice(items, latex.SHOWN + 1))
    return shown[: latex.SHOWN] + [dots] * (len(shown) > latex.SHOWN)
