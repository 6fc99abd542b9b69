"""First passages. The graph decides which probabilities are 0 or 1 and which times are infinite; a solve, the rest."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exact.chains.table import Table


def hitting_probabilities(table: Table, targets: np.ndarray, limit: int) -> list[Any]:
    """For each start, the probability of ever being in the mask `targets`."""
    possible, certain = prospects(table, targets)
    return _entrance_probabilities(table, possible & ~certain, [certain], limit)[0]


def absorption_probabilities(table: Table, limit: int) -> list[list[Any]]:
    """For each closed class and each start, the probability of ending in that class."""
    structure = table.structure
    if len(structure.closed_classes) == 1:
        return [[Fraction(1)] * table.size]
    classes = [structure.class_of == structure.class_of[members[0]] for members in structure.closed_classes]
    return _entrance_probabilities(table, ~structure.is_recurrent, classes, limit)


def hitting_times(table: Table, targets: np.ndarray, limit: int) -> list[Any]:
    """For each start, the expected steps until the chain is in the mask `targets`."""
    unknown = np.flatnonzero(prospects(table, targets)[1] & ~targets)
    [solution] = table.solve(table.laplacian.principal(unknown), [table.totals[unknown]], limit)
    return _filled([Fraction(0) if hit else math.inf for hit in targets], unknown, table.quotients(*solution))


def prospects(table: Table, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The masks of states from which the targets may be hit, and surely are."""
    possible = table.structure.reaching(targets)
    return possible, ~table.structure.reaching(~possible, avoiding=targets)


def _entrance_probabilities(table: Table, inside: np.ndarray, exits: list[np.ndarray], limit: int) -> list[list[Any]]:
    """For each mask of `exits`, the probability that it holds the first state outside the mask `inside`."""
    unknown, weights = np.flatnonzero(inside), table.weights
    flows = [weights.row_sums(np.where(mask[weights.columns], weights.values, 0))[unknown] for mask in exits]
    solutions = table.solve(table.laplacian.principal(unknown), flows, limit)
    known = np.array([Fraction(0), Fraction(1)])
    return [
        _filled(known[mask.astype(int)].tolist(), unknown, table.quotients(*solution))
        for mask, solution in zip(exits, solutions)
    ]


def _filled(values: list[Any], places: np.ndarray, found: Sequence[Any]) -> list[Any]:
    for i, value in zip(places.tolist(), found):
        values[i] = value
    return values
