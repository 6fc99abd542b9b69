"""How many tables have given margins."""

import contextlib
import math
from collections import Counter

import numpy as np

from exact.errors import LimitError
from exact.fibers.independence.budget import Budget
from exact.fibers.independence.network import SOURCE, TARGET, Cells, arranged, forced_counts, layers
from exact.fibers.statistics import margins

_CONE_STEPS = 1000

_FEW_CELLS, _QUICK_STEPS = 9, 10**9
"""With so few free cells any polytope is soon counted, so the network gets only as long as that takes to load."""


def count_tables(rows: list[int], columns: list[int], budget: Budget, limit: int) -> int:
    """The number of tables with these positive margins, of equal totals.

    Their network, within `budget`, merges all orders of the rows. Past that they are counted as a polytope's points,
    unless its cones, about one for each spanning tree of the cells, are too many for `limit`.
    """
    m, n = len(rows), len(columns)
    if min(m, n) < 2:
        return 1
    if _CONE_STEPS * m ** (n - 1) * n ** (m - 1) > limit:
        return _count_directly(rows, columns, budget)
    with contextlib.suppress(LimitError):
        few = (m - 1) * (n - 1) <= _FEW_CELLS
        return _count_directly(rows, columns, Budget(_QUICK_STEPS, "counting the tables") if few else budget)
    from exact.fibers.configurations import configuration
    from exact.fibers.fiber import Fiber

    return Fiber(configuration((m, n)), rows + columns).count(limit)


def _count_directly(rows: list[int], columns: list[int], budget: Budget) -> int:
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
