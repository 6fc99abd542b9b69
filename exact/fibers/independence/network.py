"""The tables with given margins, as the paths through a layered network (after Mehta and Patel's algorithm).

The table is filled cell by cell, down each column. A node says what each row still lacks, up to the order of rows
of one kind. A layer of edges fills one cell, and the last layer of a column also the cell that this forces.
"""

import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from exact.fibers.independence.budget import Budget
from exact.jit import helper, kernel, mul_low, poll

SOURCE, TARGET, CELL, FORCED_CELL = range(4)
"""The columns of an array of edges. A cell is given, with its count, as an index of `Cells.costs`."""

NO_CELL = 0


def arranged(rows: list[int], columns: list[int]) -> tuple[list[int], list[int], bool]:
    """Orders of rows and columns that keep the network small, and whether to transpose first.

    Rows are few and ascending. Large columns are at the ends, where nodes are few.
    """
    transposed = (len(rows), -max(rows)) > (len(columns), -max(columns))
    if transposed:
        rows, columns = columns, rows
    ascending = sorted(range(len(columns)), key=columns.__getitem__)
    return sorted(range(len(rows)), key=rows.__getitem__), ascending[-2::-2] + ascending[::-2][::-1], transposed


def forced_counts(rows: list[int], columns: list[int]) -> np.ndarray:
    """The least count that each cell can have. Taking these off makes a vast row beside small ones small too."""
    return np.array([[max(0, r + c - sum(rows)) for c in columns] for r in rows], dtype=object)


class Cells:
    """The cost of each count in each cell. Rows of one kind are adjacent, and share their costs.

    A count t in cell (i, j) costs `costs[start[i, j] + t]`. Putting m into row i from column j on costs at least
    `floors[floor_start[i, j] + m]`.
    """

    def __init__(self, rows: list[int], columns: list[int], kinds: Sequence[Hashable], budget: Budget) -> None:
        self.rows, self.columns = rows, columns
        self.first = np.array([kinds.index(kind) for kind in kinds])  # the first row of each row's kind
        self._largest = {int(first): max(itertools.compress(rows, self.first == first)) for first in self.first}
        budget.hold(100 * len(columns) * sum(self._largest.values()))
        self.sizes = np.array([[min(self._largest[first], c) for c in columns] for first in self.first])
        self.start = np.zeros_like(self.sizes)
        self.blocks: dict[tuple[int, int], range] = {}
        length = NO_CELL + 1
        for i, j in itertools.product(self._largest, range(len(columns))):
            self.start[self.first == i, j] = length
            self.blocks[i, j] = range(length, length := length + int(self.sizes[i, j]) + 1)
        self.costs = np.zeros(length, dtype=np.int64)
        self.floors = np.zeros(max(rows) + 1, dtype=np.int64)
        self.floor_start = np.zeros((len(rows), len(columns) + 1), dtype=np.int64)

    def set_costs(self, costs: list[int]) -> None:
        """Take the costs, block by block. Any m units of a row cost at least its m smallest increments."""
        self.costs[NO_CELL + 1 :] = costs
        floors, length = [self.floors[:1]], 1
        for i, largest in self._largest.items():
            increments, base = self.costs[:0], 0
            for j in reversed(range(len(self.columns))):
                block = self.costs[self.blocks[i, j].start : self.blocks[i, j].stop]
                increments, base = np.sort(np.concatenate([increments, np.diff(block)]))[:largest], base + block[0]
                floors.append(np.cumsum(np.concatenate([[base], increments])))
                self.floor_start[self.first == i, j] = length
                length += len(floors[-1])
        self.floors = np.concatenate(floors)


class Layer(NamedTuple):
    """Edges in order of source, and the number of nodes that they reach."""

    edges: np.ndarray
    targets: int


def layers(cells: Cells, ceiling: int, budget: Budget, kept: bool = False) -> Iterator[Layer]:
    """The network's layers, without the edges that lie only on paths dearer than `ceiling`.

    If the caller has them all `kept`, the budget must have room for that.
    """
    height, width = cells.start.shape
    nodes, cheapest = np.array([cells.rows], dtype=np.int32), np.zeros(1, dtype=np.int64)
    depth, held = (height - 1) * width, 0
    for step, (j, i) in enumerate(itertools.product(range(width), range(height - 1))):
        scanned = len(nodes) * (height + int(cells.sizes[i, j]))
        ahead = max(0, (height - 1) * (width - 1) - 2 * step) // 2  # the network widens towards its middle
        budget.spend(2 * scanned, ahead)
        branch = _branch.sized(scanned * depth)
        place = (i, j, sum(cells.columns[j + 1 :]), cells.first, cells.start, cells.costs)
        bounds = (cells.floor_start, cells.floors, ceiling, nodes, cheapest)
        count, _ = branch(*place, *bounds, *_room(0, height))
        budget.spend(count * (150 + 5 * height), ahead)
        budget.hold(held + count * 50 * (1 + kept * max(1, ahead)))
        edges, nodes, cheapest, slots = _room(count, height)
        _, reached = branch(*place, *bounds, edges, nodes, cheapest, slots)
        nodes, cheapest = nodes[:reached].copy(), cheapest[:reached].copy()
        held += kept * (edges.nbytes + 32 * reached)
        yield Layer(edges, reached)


def _room(edges: int, height: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Space for so many edges and their targets. Pages that are never touched take no memory."""
    return (
        np.empty((edges, 4), dtype=np.int32),
        np.empty((edges + 1, height), dtype=np.int32),
        np.empty(edges, dtype=np.int64),
        np.zeros(1 << (3 * edges // 2).bit_length(), dtype=np.int32),
    )


@kernel
def _branch(
    i: int,
    j: int,
    later: int,
    first: np.ndarray,
    start: np.ndarray,
    costs: np.ndarray,
    floor_start: np.ndarray,
    floors: np.ndarray,
    ceiling: int,
    nodes: np.ndarray,
    cheapest: np.ndarray,
    edges: np.ndarray,
    targets: np.ndarray,
    targets_cheapest: np.ndarray,
    slots: np.ndarray,
) -> tuple[int, int]:
    """Fill cell (i, j) in every way from every node, where the columns after j hold `later` in all.

    Gives the numbers of edges and targets. With no room in `edges`, it only counts the edges.
    """
    height = nodes.shape[1]
    closes = i == height - 2
    count = reached = 0
    for source in range(len(nodes)):
        if source % 256 == 0:
            poll()
        lacking, below, others = -later, 0, cheapest[source]
        for k in range(height):
            lacking += int(nodes[source, k])
            below += int(nodes[source, k]) if k > i else 0
            if k < i or (k > i and not closes):
                others += floors[floor_start[k, j + (k < i)] + nodes[source, k]]
        for t in range(max(0, lacking - below), min(int(nodes[source, i]), lacking) + 1):
            cell, forced = start[i, j] + t, NO_CELL
            rest = floors[floor_start[i, j + 1] + nodes[source, i] - t]
            if closes:
                forced = start[i + 1, j] + lacking - t
                rest += floors[floor_start[i + 1, j + 1] + below - (lacking - t)]
            cost = costs[cell] + costs[forced]
            if others + cost + rest > ceiling:
                continue
            count += 1
            if len(edges) == 0:
                continue
            for k in range(height):
                targets[reached, k] = nodes[source, k]
            _take(targets, reached, i, t, first[i])
            if closes:
                _take(targets, reached, i + 1, lacking - t, first[i + 1])
            target = _find(targets, reached, slots)
            if target == reached or cheapest[source] + cost < targets_cheapest[target]:
                targets_cheapest[target] = cheapest[source] + cost
            reached += target == reached
            edges[count - 1, SOURCE], edges[count - 1, TARGET] = source, target
            edges[count - 1, CELL], edges[count - 1, FORCED_CELL] = cell, forced
    return count, reached


@helper
def _take(nodes: np.ndarray, node: int, row: int, amount: int, first: int) -> None:
    """Take `amount` from a row, and sort it in among the rows of its kind above it."""
    left, place = nodes[node, row] - amount, row
    while place > first and nodes[node, place - 1] > left:
        nodes[node, place] = nodes[node, place - 1]
        place -= 1
    nodes[node, place] = left


@helper
def _find(nodes: np.ndarray, new: int, slots: np.ndarray) -> int:
    """The first node equal to node `new`, by a hash table that holds each node's number plus one."""
    code = 0
    for k in range(nodes.shape[1]):
        code = mul_low(code ^ int(nodes[new, k]), 0x5851F42D4C957F2D)
    slot = (code >> 32) & (len(slots) - 1)
    while slots[slot]:
        old, k = int(slots[slot]) - 1, 0
        while k < nodes.shape[1] and nodes[old, k] == nodes[new, k]:
            k += 1
        if k == nodes.shape[1]:
            return old
        slot = (slot + 1) & (len(slots) - 1)
    slots[slot] = new + 1
    return new
