"""How many tables have given margins."""

import contextlib
import math
from collections import Counter

import numpy as np

from exact.errors import LimitError
from exact.fibers.independence.budget import LIMIT, Budget
from exact.fibers.independence.network import SOURCE, TARGET, Cells, arranged, forced_counts, layers
from exact.fibers.statistics import margins

_FEW_CELLS, _QUICK_STEPS = 9, 10**9
"""With so few free cells any polytope is soon counted, so the network gets only as long as that takes to load."""


def count_tables(rows: list[int], columns: list[int], limit: int) -> int:
    """The number of tables with these positive margins, of equal totals.

    Their network merges all orders of the rows, which counting them as a polytope's points cannot. That is tried next.
    """
    steps = _QUICK_STEPS if (len(rows) - 1) * (len(columns) - 1) <= _FEW_CELLS else LIMIT
    with contextlib.suppress(LimitError):
        return _count_directly(rows, columns, Budget(min(limit, steps), "counting the tables"))
    from exact.fibers.configurations import configuration
    from exact.fibers.fiber import Fiber

    return Fiber(configuration((len(rows), len(columns))), rows + columns).count(limit)


def _count_directly(rows: list[int], columns: list[int], budget: Budget) -> int:
    if min(len(rows), len(columns)) < 2:
        return 1
    if arranged(rows, columns)[2]:
        rows, columns = columns, rows
    if len(rows) == 2:
        return _count_two_rows(min(rows), columns, budget)
    taken = margins(forced_counts(rows, columns))
    rows, columns = ([s - t for s, t in zip(*pair)] for pair in zip((rows, columns), taken))
    return _count_paths(sorted(rows), [columns[j] for j in arranged(rows, columns)[1]], budget)


def _count_two_rows(row: int, columns: list[int], budget: Budget) -> int:
    """The coefficient of x^row in Π (1 − x^(c + 1)) / (1 − x), over the column sums c."""
    numerator = Counter({0: 1})
    for c in columns:
        budget.spend(500 * len(numerator))
        budget.hold(400 * len(numerator))
        numerator.subtract({power + c + 1: a for power, a in numerator.items() if power + c < row})
    return sum(a * math.comb(row - power + len(columns) - 1, len(columns) - 1) for power, a in numerator.items())


def _count_paths(rows: list[int], columns: list[int], budget: Budget) -> int:
    paths = np.ones(1, dtype=np.int64)
    for edges, targets in layers(Cells(rows, columns, [0] * len(rows), budget), 0, budget):
        if paths.dtype != object and int(paths.max()) * len(edges) >= 2**63:
            paths = paths.astype(object)
        arriving = np.zeros(targets, dtype=paths.dtype)
        np.add.at(arriving, edges[:, TARGET], paths[edges[:, SOURCE]])
        paths = arriving
    return int(paths[0])
