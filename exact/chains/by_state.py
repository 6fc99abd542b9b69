"""The dict that a chain's answers come in."""

from fractions import Fraction
from itertools import islice
from typing import Any

from exact import latex
from exact.display import text


class ByState(dict[Any, Any]):
    """A plain dict, but that it prints any number of digits and shows as a table in a notebook."""

    def __repr__(self) -> str:
        return f"{{{', '.join(f'{_repr(state)}: {_repr(value)}' for state, value in self.items())}}}"

    def _repr_latex_(self) -> str:
        shown = list(islice(self.items(), latex.SHOWN + 1))
        header = [r"\text{state}", *(latex.label(state) for state, _ in shown)]
        return latex.display(latex.table(header, [["", *(latex.number(value) for _, value in shown)]]))


def _repr(value: Any) -> str:
    if isinstance(value, Fraction):
        return f"Fraction({text(value.numerator)}, {text(value.denominator)})"
    return text(value) if type(value) is int else repr(value)
