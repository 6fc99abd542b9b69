"""The weight of the network's paths that cost less than a threshold, by meeting in the middle.

A *front* grows from each end. It keeps for each node the partial paths that reach it, sorted by cost, with those of
equal value merged. A path is dropped once no completion is cheap enough. Once every completion is, its cost
becomes `SURE`, so that all such paths merge too. The last front, which is the largest, is never held whole: each
part of it is joined to the opposite front as soon as it is made.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from exact.fibers.independence.budget import Budget
from exact.fibers.independence.network import CELL, FORCED_CELL, NO_CELL, SOURCE, TARGET, Layer, layers
from exact.fibers.independence.path_kernels import FAR, accumulate, extend, extremes, group, join
from exact.fibers.independence.scores import Score
from exact.parallel import parallel_map, thread_count
from exact.progress import progress

_CHUNK = 1 << 20  # words of paths that one call of a kernel handles


class Front(NamedTuple):
    """Node v has the paths from `offsets[v]` up to `offsets[v + 1]`. Weights and values have a column per prime."""

    offsets: np.ndarray
    costs: np.ndarray
    weights: np.ndarray
    values: np.ndarray

    @property
    def nbytes(self) -> int:
        """The memory that it takes."""
        return sum(array.nbytes for array in self)

    def cut(self, size: int) -> "Front":
        """Without the room beyond the first `size` paths."""
        return Front(self.offsets, *(array[:size] for array in self[1:]))


class Crossing(NamedTuple):
    """A front beyond a layer, not yet made. `part(start, stop)` makes it for a range of nodes.

    `arriving[v]` counts the paths that arrive at the nodes before v, and `held` the bytes that are in use meanwhile.
    """

    part: Callable[[int, int], Front]
    arriving: np.ndarray
    held: int


def weight_below(score: Score, budget: Budget) -> int:
    """The weight of the tables that are less extreme than the observed one."""
    height, width = score.free.shape
    with progress("Summing over tables", 2 * (height - 1) * width) as advance:
        network: list[Layer] = []
        for layer in layers(score.cells, score.threshold + score.slack, budget, kept=True):
            network.append(layer)
            advance()
        search = _Search(score, network, budget)
        fronts = {SOURCE: search.origin(), TARGET: search.origin()}  # by the end of an edge that each touches
        steps = {SOURCE: 0, TARGET: len(network) - 1}
        while True:
            loads = {end: np.diff(fronts[end].offsets)[network[steps[end]].edges[:, end]] for end in fronts}
            end = min(loads, key=lambda end: loads[end].sum())
            other = SOURCE + TARGET - end
            stored = steps[TARGET] - steps[SOURCE] - 1  # the fronts still to be held whole
            budget.spend(int(loads[end].sum()) * (50 + 8 * len(score.primes)), (stored + 1) // 2)
            held = search.held + fronts[SOURCE].nbytes + fronts[TARGET].nbytes
            crossing = search.crossing(steps[end], end, fronts[end], loads[end], held)
            if not stored:
                return search.joined(crossing, steps[other], other, fronts[other], loads[other])
            fronts[end] = search.gathered(crossing, stored)
            steps[end] += 1 if end == SOURCE else -1
            advance()


class _Search:
    """The network with what the fronts need of it: exact values of its cells, and bounds on the costs at its nodes."""

    def __init__(self, score: Score, network: list[Layer], budget: Budget) -> None:
        self.score, self.network, self.budget = score, network, budget
        self.edge_count = sum(len(layer.edges) for layer in network)
        self.words = 2 * len(score.primes) + 1
        self.window = (score.threshold - score.slack, score.threshold + score.slack)
        self.widths = [1] + [layer.targets for layer in network]
        self.held = sum(layer.edges.nbytes + 32 * layer.targets for layer in network)
        self.rows, self.values = self._cell_values()
        self.cells = (score.cells.costs, self.rows, self.values, score.multiplies, score.moduli)
        self.future = self._extremes(TARGET)
        self.past = self._extremes(SOURCE)

    def origin(self) -> Front:
        """The empty path."""
        one = self.score.moduli[None, :, 2].copy()
        return Front(np.array([0, 1]), np.zeros(1, dtype=np.int64), one, one * self.score.multiplies)

    def crossing(self, step: int, end: int, front: Front, loads: np.ndarray, held: int) -> Crossing:
        """The front after it crosses a layer from the given end. `loads` counts the paths that enter each edge."""
        edges = self.network[step].edges
        far, (least, most) = (TARGET, self.future[step + 1]) if end == SOURCE else (SOURCE, self.past[step])
        first, order, arriving = self._grouped(edges, far, len(least), loads)
        run = extend.sized(self._size(loads))
        held += 40 * len(edges)

        def part(start: int, stop: int) -> Front:
            room = int(arriving[stop] - arriving[start]) + 1
            self.budget.hold(held + 8 * self.words * room)
            new = self._room(stop - start, room)
            size = run(start, stop, first, order, edges, end, least, most, *self.window, *self.cells, *front, *new)
            return new.cut(size)

        return Crossing(part, arriving, held)

    def gathered(self, crossing: Crossing, stored: int) -> Front:
        """The whole front, which is the first of so many more to be held. Its first parts foretell its size."""
        load, chunks, size = int(crossing.arriving[-1]), self._chunks(crossing.arriving), 0
        whole = self._room(len(crossing.arriving) - 1, min(load, self.budget.memory // (8 * self.words)))
        for k in range(0, len(chunks), thread_count()):
            wave = chunks[k : k + thread_count()]
            for (start, stop), new in zip(wave, parallel_map(lambda nodes: crossing.part(*nodes), wave)):
                count, done = len(new.costs), max(1, int(crossing.arriving[stop]))
                foretold = (size + count) * load // done * min(stored, 4) if 20 * done > load else 0
                self.budget.hold(crossing.held + 8 * self.words * max(size + count, 3 * foretold // 4))
                whole.offsets[start + 1 : stop + 1] = size + new.offsets[1:]
                for array, addition in zip(whole[1:], new[1:]):
                    array[size : size + count] = addition
                size += count
        return whole.cut(size)

    def joined(self, crossing: Crossing, step: int, end: int, near: Front, loads: np.ndarray) -> int:
        """The weight of the less extreme paths that `near` makes with the crossing, through the layer between them."""
        score, edges, primes = self.score, self.network[step].edges, self.score.primes
        middle = SOURCE + TARGET - end
        self.budget.spend(int(loads.sum() + len(edges)) * (15 + 3 * len(primes)))
        self.budget.hold(crossing.held + 40 * len(edges))
        first, order, arriving = self._grouped(edges, middle, len(crossing.arriving) - 1, loads)
        size = self._size(loads)
        observed = self._observed_value()
        tie = np.array(observed, dtype=np.int64)

        def part(nodes: tuple[int, int]) -> list[np.ndarray]:
            far, through = crossing.part(*nodes), edges[order[first[nodes[0]] : first[nodes[1]]]]
            through[:, middle] -= nodes[0]
            totals, run = accumulate.sized(size)(far.weights, score.moduli), join.sized(size)
            n, doubts = 0, np.empty(0)
            while n >= len(doubts):  # the last place is the kernel's scratch space
                weight, doubts = np.zeros_like(tie), np.empty((n + 16, 2, len(primes)), dtype=np.int64)
                n = run(through, end, *self.window, tie, *self.cells, *near, *far, totals, weight, doubts)
            return [weight, *(w for w, value in doubts[:n] if score.is_below(value.tolist(), observed))]

        parts = parallel_map(part, self._chunks(crossing.arriving + (arriving + first) // 2))
        return score.weight(np.array([*itertools.chain(*parts)], dtype=object).sum(axis=0).tolist(), observed)

    def _grouped(self, edges: np.ndarray, end: int, nodes: int, loads: np.ndarray) -> tuple[np.ndarray, ...]:
        """The edges as `group` gives them, and the load on those of the nodes before each."""
        first, order = group.sized(self.edge_count)(edges, end, nodes)
        return first, order, np.concatenate([[0], np.cumsum(loads[order])])[first]

    def _room(self, nodes: int, paths: int) -> Front:
        """Space for a front. Pages that are never touched take no memory."""
        weights, values = np.empty((2, paths, len(self.score.primes)), dtype=np.int64)
        return Front(np.zeros(nodes + 1, dtype=np.int64), np.empty(paths, dtype=np.int64), weights, values)

    def _cell_values(self) -> tuple[np.ndarray, np.ndarray]:
        """The values of the cells and counts that the network uses, and the row that each has in that array."""
        used = np.zeros(len(self.score.cells.costs), dtype=bool)
        for layer in self.network:
            used[layer.edges[:, CELL]] = used[layer.edges[:, FORCED_CELL]] = True
        rows, values, length = np.zeros(len(used), dtype=np.int64), [self.origin().values], NO_CELL + 1
        for (i, j), block in self.score.cells.blocks.items():
            present = np.flatnonzero(used[block.start : block.stop])
            counts = range(int(present[0]), int(present[-1]) + 1)
            rows[block.start + counts.start : block.start + counts.stop] = range(length, length := length + len(counts))
            self.held += 8 * self.words * len(counts)
            self.budget.hold(self.held)
            values.append(self.score.values(i, j, counts, self.budget))
        return rows, np.concatenate(values)

    def _observed_value(self) -> list[int]:
        result = []
        for p, residues in zip(self.score.primes, self.values[self.rows[self.score.observed]].T.tolist()):
            value, unit = residues[0], pow(2**64, -1, p)
            for residue in residues[1:]:
                value = (value * residue * unit if self.score.multiplies else value + residue) % p
            result.append(value)
        return result

    def _extremes(self, end: int) -> list[np.ndarray]:
        """The least and greatest cost from each node of each level to the network's start (`SOURCE`) or finish."""
        levels = [np.zeros((2, 1), dtype=np.int64)]
        for step in range(len(self.network))[:: 1 if end == SOURCE else -1]:
            levels.append(np.repeat([[FAR], [-FAR]], self.widths[step + (end == SOURCE)], axis=1))
            extremes.sized(self.edge_count)(self.network[step].edges, end, self.score.cells.costs, *levels[-2:])
        return levels if end == SOURCE else levels[::-1]

    def _size(self, loads: np.ndarray) -> int:
        """The whole job in interpreted steps, judged by one layer."""
        return (int(loads.sum()) + self.edge_count) * 5 * self.words

    def _chunks(self, cumulative: np.ndarray) -> list[tuple[int, int]]:
        """Ranges of about equal load, from the load before each index."""
        cuts = np.searchsorted(cumulative, np.arange(1, cumulative[-1], max(1, _CHUNK // self.words))[1:])
        return list(itertools.pairwise(sorted({0, *cuts.tolist(), len(cumulative) - 1})))
