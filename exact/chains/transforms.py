"""Chains made from a chain. Each is given as a law for every state, by number."""

from fractions import Fraction
from typing import Any

from exact.chains.table import Table

Rows = list[dict[int, Any]]


def lazy(table: Table, hold: Fraction) -> Rows:
    """Stay with probability `hold`, and otherwise step."""
    return [_staying_otherwise(i, {j: (1 - hold) * p for j, p in table.step(i).items()}) for i in range(table.size)]


def time_reversed(table: Table, law: list[Any]) -> Rows:
    """P*(j, i) = π(i) P(i, j) / π(j), for a positive stationary π."""
    rows: Rows = [{} for _ in law]
    for i, mass in enumerate(law):
        for j, p in table.step(i).items():
            rows[j][i] = mass * p / law[j]
    return rows


def metropolis(table: Table, weights: list[Fraction]) -> Rows:
    """Propose a step, and accept it with Hastings's probability. A state of weight 0 accepts every proposal."""
    proposals = [table.step(i) for i in range(table.size)]
    return [
        _staying_otherwise(
            i, {j: min(p, weights[j] * proposals[j].get(i, 0) / weight) if weight else p for j, p in row.items()}
        )
        for i, (row, weight) in enumerate(zip(proposals, weights))
    ]


def _staying_otherwise(i: int, law: dict[int, Any]) -> dict[int, Any]:
    return law | {i: 1 - sum(p for j, p in law.items() if j != i)}
