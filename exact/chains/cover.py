"""Cover times, by inclusion and exclusion over the sets that the chain may not yet have left.

The cover time is the largest of the hitting times of the single states, so its mean is the alternating sum of the
mean hitting times of all sets T. That of T is the time to leave C, the states reached from the start while avoiding
T. The sets T with one C cancel in pairs unless every state outside C is one step from it, and then only T = Cᶜ is left.
"""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpz_mat

from exact.chains.hitting import prospects
from exact.chains.table import Table
from exact.errors import refuse_past
from exact.numbers import balanced_sum, fraction
from exact.progress import progress

COVER_LIMIT = 2**17
"""The default `limit` on the sets that are solved for, which covers any 18 states."""

MOST_STATES = 300


def cover_time(table: Table, start: int, limit: int) -> Fraction | float:
    """The expected steps until every state has been visited."""
    table.require_numbers()
    n = table.size
    if not _surely_covers(table, start):
        return math.inf
    successors = [sum(1 << j for j in table.weights.row(i)) for i in range(n)]
    allowed = limit * 32**2 // max(n, 32) ** 2  # a larger chain has dearer sets
    sets = list(itertools.islice(_dominating_sets(successors, start), allowed + 1))
    refuse_past(allowed, len(sets), "the cover time needs the exit times of at least {} sets")
    laplacian, terms = np.array(table.laplacian.dense().tolist(), object), [fmpq(0)]
    with progress("Cover time", len(sets)) as advance:
        for members in sets:
            inside = [i for i in range(n) if members >> i & 1]
            if len(inside) < n:
                system = fmpz_mat(laplacian[np.ix_(inside, inside)].tolist())
                times = system.solve(fmpz_mat(len(inside), 1, table.totals[inside].tolist()))
                terms.append((-1) ** (n - len(inside) + 1) * times[inside.index(start), 0])
            advance()
    return fraction(balanced_sum(terms))


def _surely_covers(table: Table, start: int) -> bool:
    structure, everyone = table.structure, np.arange(table.size)
    leaders = (members[0] for members in structure.classes)
    transient = np.flatnonzero(~structure.is_recurrent)
    return all(prospects(table, everyone == i)[1][start] for i in {*leaders, *transient})


def _dominating_sets(successors: list[int], start: int) -> Iterator[int]:
    """As bit masks, the sets that are connected from the start and one step from every other state."""
    everything = (1 << len(successors)) - 1
    stack = [(1 << start, successors[start] | 1 << start, 0)]
    while stack:
        members, touched, refused = stack.pop()
        if not (frontier := touched & ~members & ~refused):
            yield members
            continue
        choice = frontier & -frontier
        if _can_touch(successors, members, touched, refused | choice) == everything:
            stack.append((members, touched, refused | choice))
        stack.append((members | choice, touched | successors[choice.bit_length() - 1], refused))


def _can_touch(successors: list[int], members: int, touched: int, refused: int) -> int:
    """All that would be touched if the set took in every state that it may."""
    everything = (1 << len(successors)) - 1
    while touched != everything and (frontier := touched & ~members & ~refused):
        members |= (choice := frontier & -frontier)
        touched |= successors[choice.bit_length() - 1]
    return touched
