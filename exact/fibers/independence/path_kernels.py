"""The loops of `paths`. Costs stay within 2^57, so that sums of a few of them, `FAR` and `SURE` cannot overflow.

`end` is the end of each edge, `SOURCE` or `TARGET`, at which the known paths arrive. A cost from `low` to `high` is
too near the threshold to judge. `cell_values[rows[cell]]` is a cell's value.
"""

import numpy as np
from numpy import ndarray as Array

from exact.fibers.independence.network import CELL, FORCED_CELL, SOURCE, TARGET
from exact.fibers.independence.scores import modulus_at
from exact.jit import helper, kernel
from exact.linalg.modular import Modulus, mod_add, mod_sub, mont_mul

FAR = 2**60
"""The least cost from a node that leads nowhere."""

SURE = -(2**61)
"""The cost of a partial path whose every completion is cheap enough."""


@kernel
def extremes(edges: Array, end: int, cell_costs: Array, known: Array, found: Array) -> None:
    """Carry the least and greatest costs at the nodes across a layer."""
    for e in range(len(edges)):
        near, far = edges[e, end], edges[e, SOURCE + TARGET - end]
        if known[0, near] < FAR:
            cost = _cost(edges, e, cell_costs)
            found[0, far] = min(found[0, far], known[0, near] + cost)
            found[1, far] = max(found[1, far], known[1, near] + cost)


@kernel
def group(edges: Array, end: int, nodes: int) -> tuple[Array, Array]:
    """(first, order): the edges that have node v at this end are `order[first[v] : first[v + 1]]`."""
    first, order = np.zeros(nodes + 1, dtype=np.int64), np.empty(len(edges), dtype=np.int32)
    for e in range(len(edges)):
        first[edges[e, end]] += 1
    for v in range(nodes):
        first[v + 1] += first[v]
    for e in range(len(edges)):
        first[edges[e, end]] -= 1
        order[first[edges[e, end]]] = e
    return first, order


@kernel
def extend(
    start: int, stop: int, first: Array, order: Array, edges: Array, end: int,
    least: Array, most: Array, low: int, high: int,
    cell_costs: Array, rows: Array, cell_values: Array, multiplies: bool, moduli: Array,
    offsets: Array, costs: Array, weights: Array, values: Array,
    new_offsets: Array, new_costs: Array, new_weights: Array, new_values: Array,
) -> int:  # fmt: skip
    """Merge the sorted paths that arrive at each node from `start` to `stop`. Gives the number that remain."""
    degree = 0
    for node in range(start, stop):
        degree = max(degree, first[node + 1] - first[node])
    heap = np.empty((degree, 3), dtype=np.int64)  # each edge's next path: its cost, the edge's place, the path
    through, ends = np.empty((degree, len(moduli)), dtype=np.int64), np.empty(degree, dtype=np.int64)
    n = 0
    for node in range(start, stop):
        size, begun = 0, n
        for e in order[first[node] : first[node + 1]]:
            path = offsets[edges[e, end]]
            if path < offsets[edges[e, end] + 1] and least[node] < FAR:
                heap[size, 0], heap[size, 1], heap[size, 2] = costs[path] + _cost(edges, e, cell_costs), size, path
                ends[size] = offsets[edges[e, end] + 1]
                _edge_value(edges, e, rows, cell_values, multiplies, moduli, through[size])
                size += 1
        for place in range(size // 2 - 1, -1, -1):
            _sink(heap, size, place)
        while size and heap[0, 0] + least[node] <= high:
            cost, e, path = heap[0, 0], heap[0, 1], heap[0, 2]
            cost = SURE if cost + most[node] < low else cost
            merges = n > begun and cost - new_costs[n - 1] <= high - low
            for k in range(len(moduli)):
                m, value = modulus_at(moduli, k), through[e, k]
                new_weights[n, k] = mont_mul(weights[path, k], value, m) if multiplies else weights[path, k]
                new_values[n, k] = 0 if cost == SURE else _combine(values[path, k], value, multiplies, m)
                merges = merges and new_values[n, k] == new_values[n - 1, k]
            if merges:
                for k in range(len(moduli)):
                    new_weights[n - 1, k] = mod_add(new_weights[n - 1, k], new_weights[n, k], modulus_at(moduli, k))
            else:
                new_costs[n] = cost
                n += 1
            if path + 1 < ends[e]:
                heap[0, 0], heap[0, 2] = heap[0, 0] + (costs[path + 1] - costs[path]), path + 1
            else:
                size -= 1
                heap[0, 0], heap[0, 1], heap[0, 2] = heap[size, 0], heap[size, 1], heap[size, 2]
            _sink(heap, size, 0)
        new_offsets[node - start + 1] = n
    return n


@kernel
def accumulate(weights: Array, moduli: Array) -> Array:
    """The sums of the first 0, 1, 2, … weights."""
    totals = np.zeros((len(weights) + 1, len(moduli)), dtype=np.int64)
    for path in range(len(weights)):
        for k in range(len(moduli)):
            totals[path + 1, k] = mod_add(totals[path, k], weights[path, k], modulus_at(moduli, k))
    return totals


@kernel
def join(
    edges: Array, end: int, low: int, high: int, tie: Array,
    cell_costs: Array, rows: Array, cell_values: Array, multiplies: bool, moduli: Array,
    offsets: Array, costs: Array, weights: Array, values: Array,
    far_offsets: Array, far_costs: Array, far_weights: Array, far_values: Array, far_totals: Array,
    total: Array, doubts: Array,
) -> int:  # fmt: skip
    """Add to `total` the weight of the whole paths through these edges that cost less than `low`.

    A path too near to judge, unless its value is `tie`, goes into `doubts` as (weight, value). Gives their number,
    which may be more than there was room for.
    """
    doubted = 0
    through, below = np.empty(len(moduli), dtype=np.int64), np.zeros(len(moduli), dtype=np.int64)
    for e in range(len(edges)):
        near, far = edges[e, end], edges[e, SOURCE + TARGET - end]
        begin, cut, edge_cost = far_offsets[far], far_offsets[far + 1], _cost(edges, e, cell_costs)
        _edge_value(edges, e, rows, cell_values, multiplies, moduli, through)
        for path in range(offsets[near], offsets[near + 1]):
            cost = costs[path] + edge_cost
            cut = _first_from(far_costs, low - cost, begin, cut)
            if cut > begin:
                for k in range(len(moduli)):
                    m = modulus_at(moduli, k)
                    weight = mont_mul(weights[path, k], mod_sub(far_totals[cut, k], far_totals[begin, k], m), m)
                    below[k] = mod_add(below[k], weight, m)
            other = cut
            while other < far_offsets[far + 1] and cost + far_costs[other] <= high:
                slot, is_tie = min(doubted, len(doubts) - 1), True
                for k in range(len(moduli)):
                    m = modulus_at(moduli, k)
                    weight = mont_mul(weights[path, k], far_weights[other, k], m)
                    value = _combine(values[path, k], far_values[other, k], multiplies, m)
                    doubts[slot, 0, k] = mont_mul(weight, through[k], m) if multiplies else weight
                    doubts[slot, 1, k] = _combine(value, through[k], multiplies, m)
                    is_tie = is_tie and doubts[slot, 1, k] == tie[k]
                doubted += not is_tie
                other += 1
        for k in range(len(moduli)):
            m = modulus_at(moduli, k)
            total[k] = mod_add(total[k], mont_mul(below[k], through[k], m) if multiplies else below[k], m)
            below[k] = 0
    return doubted


@helper
def _first_from(costs: Array, least: int, begin: int, stop: int) -> int:
    """Where the sorted costs from `begin` to `stop` reach `least`. It gallops down from `stop`."""
    stride = 1
    while stop - stride >= begin and costs[stop - stride] >= least:
        stop, stride = stop - stride, 2 * stride
    while stride > 1:
        stride //= 2
        if stop - stride >= begin and costs[stop - stride] >= least:
            stop -= stride
    return stop


@helper
def _edge_value(
    edges: Array, e: int, rows: Array, cell_values: Array, multiplies: bool, moduli: Array, value: Array
) -> None:
    cell, forced = rows[edges[e, CELL]], rows[edges[e, FORCED_CELL]]
    for k in range(len(moduli)):
        value[k] = _combine(cell_values[cell, k], cell_values[forced, k], multiplies, modulus_at(moduli, k))


@helper
def _cost(edges: Array, e: int, cell_costs: Array) -> int:
    return cell_costs[edges[e, CELL]] + cell_costs[edges[e, FORCED_CELL]]


@helper
def _combine(a: int, b: int, multiplies: bool, m: Modulus) -> int:
    return mont_mul(a, b, m) if multiplies else mod_add(a, b, m)


@helper
def _sink(heap: Array, size: int, place: int) -> None:
    cost, e, path = heap[place, 0], heap[place, 1], heap[place, 2]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and heap[child + 1, 0] < heap[child, 0]:
            child += 1
        if heap[child, 0] >= cost:
            break
        heap[place, 0], heap[place, 1], heap[place, 2] = heap[child, 0], heap[child, 1], heap[child, 2]
        place = child
    heap[place, 0], heap[place, 1], heap[place, 2] = cost, e, path
