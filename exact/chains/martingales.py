"""The drift of a function along a chain, which is zero for a martingale."""

from collections.abc import Callable
from typing import Any

from exact.chains.table import Table, shown
from exact.numbers import rational


def drifts(table: Table, values: list[Any], less: Any = 0) -> list[Any]:
    """Pf - f - `less` at each state: fractions, or simplified SymPy expressions if anything is symbolic."""
    symbolic = table.is_symbolic or any(getattr(x, "is_Number", True) is False for x in [less, *values])
    read: Callable[[Any, str], Any] = rational
    if symbolic:
        from exact.chains.symbolic import exact_expression

        read = exact_expression
    f, rate = [read(x, f"f at {shown(state)}") for state, x in zip(table.states, values)], read(less, "rate")
    changes = [sum(p * f[j] for j, p in table.step(i).items()) - f[i] - rate for i in range(table.size)]
    return [change.simplify() for change in changes] if symbolic else changes
