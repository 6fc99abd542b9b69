"""Printed and computed values, as short text and as plain data."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import networkx as nx
import sympy

import exact
from exact.display import decimal, text
from exact.models.families import Recurrence
from exact.search import Verdict

_LONGEST_EXACT = 24
"""A number whose exact form takes more characters is shown as a decimal only."""


def in_words(value: Any) -> str:
    """One line of text.

    >>> in_words({"law": [Fraction(1, 3), Fraction(2, 3)], "modulus": sympy.sqrt(2) / 2, "reversible": True})
    'law: (1/3, 2/3); modulus: sqrt(2)/2 ≈ 0.7071068; reversible: yes'
    """
    match value:
        case None:
            return "nothing"
        case bool() | sympy.logic.boolalg.BooleanAtom():
            return "yes" if value else "no"
        case Verdict(refuted=True):
            return f"counterexample {in_words(value.counterexample)}"
        case Mapping():
            return "; ".join(f"{name}: {in_words(item)}" for name, item in value.items())
        case Recurrence():
            return f"G = {in_words(value.terms)} with coefficients {in_words(value.coefficients)}"
        case list() | tuple():
            return f"({', '.join(map(in_words, value))})"
        case exact.Chain():
            return f"P = {in_words(value.matrix())}"
        case nx.Graph():
            return "with edges " + " ".join(f"{u}-{v}" for u, v in value.edges)
        case Fraction() | sympy.Expr(is_number=True):
            return _number(value)
        case float():
            return f"≈ {decimal(value, 7)}"
    return text(value)


def as_data(value: Any) -> Any:
    """What `--json` gives: every number in full, and a search by its outcome."""
    match value:
        case sympy.logic.boolalg.BooleanAtom():
            return bool(value)
        case Verdict():
            counterexample = in_words(value.counterexample) if value.refuted else None
            return {"checked": value.checked, "counterexample": counterexample, "undecided": value.reasons}
        case Mapping():
            return {name: as_data(item) for name, item in value.items()}
        case list() | tuple():
            return list(map(as_data, value))
    return value


def _number(value: Any) -> str:
    full = text(value)
    if sympy.S(value).is_Rational and value.denominator < 100:
        return full
    rounded = f"≈ {decimal(float(value), 7)}"
    return f"{full} {rounded}" if len(full) <= _LONGEST_EXACT else rounded
