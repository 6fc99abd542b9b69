"""The sparsest cut of a weighted graph: a chain's conductance, and a graph's edge expansion.

The search puts one vertex after another inside or outside the set, and drops a branch whose edges already cost too
much. The last few vertices are tried in all ways at once. Nothing is subtracted, so floats keep their relative
accuracy: they find every set within a rounding of the best, and exact arithmetic chooses among those.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from exact.chains import building
from exact.chains.table import State, Table
from exact.errors import InputError, LimitError, refuse_past
from exact.jit import helper, kernel, poll
from exact.numbers import common_denominator, primitive, rational
from exact.progress import progress

CUT_LIMIT = 2**36
"""The default `limit` on the sets that are examined, which covers any 37 states."""

MOST_VERTICES = 500
_BLOCK = 8
_NEAR_TIES = 2**16
_EXACT_IN_FLOATS = 2**52
_DONE, _TOO_LONG, _TOO_MANY_TIES = range(3)


@dataclass(frozen=True)
class Cut:
    """The least ratio of boundary to size, and a set that attains it. The set is the lighter side."""

    value: Fraction
    states: list[State]


def conductance(table: Table, law: list[Fraction], limit: int) -> Cut:
    """The least Q(A, Aᶜ)/π(A) over π(A) ≤ 1/2. As much flows out of a set as in, so the flows can be symmetrised."""
    members = table.structure.closed_classes[0]
    weights, totals = table.weights.principal(members), table.totals[members]
    scales = np.array(primitive(law[i] / total for i, total in zip(members, totals)), object)
    flows = np.zeros((len(members), len(members)), object)
    flows[weights.rows, weights.columns] = scales[weights.rows] * weights.values
    return _sparsest(flows + flows.T, 2 * scales * totals, [table.states[i] for i in members], limit)


def edge_expansion(G: Any, *, weight: str | None = "weight", limit: int = CUT_LIMIT) -> Cut:
    """The least e(S, Sᶜ)/|S| over sets of at most half the nodes of an undirected NetworkX graph.

    >>> import networkx
    >>> edge_expansion(networkx.cycle_graph(6)).value
    Fraction(2, 3)
    """
    rows = building.edge_weights(G, weight)
    if G.is_directed():
        raise InputError("edge expansion needs an undirected graph")
    check_size(len(rows))
    n = len(rows)
    edges, unit = common_denominator(rational(row.get(j, 0), "a weight") for row in rows for j in range(n))
    return _sparsest(np.array(edges, object).reshape(n, n), np.full(n, unit, object), list(G), limit)


def check_size(size: int) -> None:
    """Refuse a graph that has no cut, or far too many."""
    if size < 2:
        raise InputError("a cut needs at least two states that the chain returns to")
    refuse_past(MOST_VERTICES, size, "the cuts are wanted of {} states", "bound them by the spectral gap")


def _sparsest(edges: np.ndarray, masses: np.ndarray, labels: list[State], limit: int) -> Cut:
    """The best cut for a symmetric matrix of integer weights, and integer masses."""
    np.fill_diagonal(edges, 0)
    order = _search_order(edges)
    weights, sizes = edges[np.ix_(order, order)], masses[order]

    def ratio(side: np.ndarray) -> Fraction:
        return Fraction(weights[side][:, ~side].sum(), min(sizes[side].sum(), sizes[~side].sum()))

    with progress("Searching cuts"):
        best = min(_best_sets(weights // (math.gcd(*weights.flat) or 1), sizes // math.gcd(*sizes), limit), key=ratio)
    inside = np.array(order)[best if 2 * sizes[best].sum() <= sizes.sum() else ~best]
    return Cut(ratio(best), [labels[i] for i in sorted(inside)])


def _search_order(edges: np.ndarray) -> list[int]:
    """Neighbours close together, so that a bad choice soon shows."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    return reverse_cuthill_mckee(csr_array(np.array(edges, bool)), symmetric_mode=True)[::-1].tolist()


def _best_sets(weights: np.ndarray, sizes: np.ndarray, limit: int) -> np.ndarray:
    """Masks of sets, among which is a best one."""
    n, all_weight, all_size = len(sizes), weights.sum() or 1, sizes.sum()
    found = np.zeros((_NEAR_TIES, n), bool)
    too_wide = max(all_weight // weights[weights > 0].min(initial=all_weight), all_size // sizes.min()) > 10**140
    if n <= 12 or too_wide:
        status, count = _search.interpreted(weights, sizes, 1, limit >> 10 if too_wide else limit, found)
    elif all_weight * all_size < _EXACT_IN_FLOATS:
        status, count = _search(weights.astype(float), sizes.astype(float), 1.0, limit, found)
    else:
        scaled = (weights / all_weight).astype(float), (sizes / all_size).astype(float)
        status, count = _search(*scaled, 1 + (n + 4) ** 2 * 2.0**-50, limit, found)
    if status == _TOO_LONG:
        raise LimitError(f"the search over 2^{n - 1} cuts passed the limit of {limit:,} sets; pass a larger `limit`")
    if status == _TOO_MANY_TIES:
        raise LimitError(f"over {_NEAR_TIES:,} cuts are too nearly equal for floats to tell; give simpler weights")
    return found[:count]


@kernel
def _search(weights: np.ndarray, sizes: np.ndarray, slack: Any, limit: int, found: np.ndarray) -> tuple[int, int]:
    """Write to `found` each set whose ratio was under `slack` times the best so far. Gives a status and their count.

    At depth d, `pull[d, s, v]` is the weight between v and the earlier vertices on side s, and vertex 0 is on side 0.
    """
    n = len(sizes)
    head = max(1, n - _BLOCK)
    inner, tail_sizes = _tail_tables(weights, sizes, head)
    pull, cut, mass = (
        np.zeros((head + 1, 2, n), weights.dtype),
        np.zeros(head + 1, weights.dtype),
        np.zeros((head + 1, 2), weights.dtype),
    )
    across, side = np.zeros(len(inner), weights.dtype), np.zeros(head, np.int64)
    best_cut, best_size, total = weights[0].sum() + weights[1].sum() + sizes[0], sizes[0] * 0, sizes.sum()
    depth = count = work = nodes = 0
    side[0] = -1
    while depth >= 0:
        side[depth] += 1
        s = side[depth]
        if s > min(depth, 1):
            depth -= 1
            continue
        cut[depth + 1] = floor = cut[depth] + pull[depth, 1 - s, depth]
        mass[depth + 1, s], mass[depth + 1, 1 - s], rest = mass[depth, s] + sizes[depth], mass[depth, 1 - s], total * 0
        for v in range(depth + 1, n):
            pull[depth + 1, s, v], pull[depth + 1, 1 - s, v] = (
                pull[depth, s, v] + weights[depth, v],
                pull[depth, 1 - s, v],
            )
            floor += min(pull[depth + 1, 0, v], pull[depth + 1, 1, v])
            rest += sizes[v]
        nodes, work = nodes + 1, work + (n - depth) // 2
        if nodes % 4096 == 0:
            poll()
        if work > limit + limit // 8:
            return _TOO_LONG, count
        outside, inside = mass[depth + 1, 0], mass[depth + 1, 1]
        if 2 * floor * best_size >= best_cut * min(2 * (min(inside, outside) + rest), total) * slack:
            continue
        if depth + 1 < head:
            depth += 1
            side[depth] = -1
            continue
        work += len(inner)
        _fill_across(across, cut[head], pull[head, 0, head:], pull[head, 1, head:])
        if not _any_better(across, inner, tail_sizes, inside, outside, best_cut * slack, best_size):
            continue
        for k in range(len(inner)):
            boundary, size = across[k] + inner[k], min(inside + tail_sizes[0, k], outside + tail_sizes[1, k])
            if boundary * best_size < best_cut * slack * size:
                if boundary * best_size * slack * slack < best_cut * size:
                    count = 0
                if boundary * best_size < best_cut * size:
                    best_cut, best_size = boundary, size
                if count == len(found):
                    return _TOO_MANY_TIES, count
                for v in range(n):
                    found[count, v] = side[v] if v < head else k >> (v - head) & 1
                count += 1
    return _DONE, count


@helper
def _tail_tables(weights: np.ndarray, sizes: np.ndarray, head: int) -> tuple[np.ndarray, np.ndarray]:
    """For each subset of the last vertices, its cut among them, and the sizes inside and outside it."""
    tail = len(sizes) - head
    inner, tail_sizes = np.zeros(1 << tail, weights.dtype), np.zeros((2, 1 << tail), weights.dtype)
    for k in range(1 << tail):
        for u in range(tail):
            tail_sizes[1 - (k >> u & 1), k] += sizes[head + u]
            for v in range(u):
                if (k >> u ^ k >> v) & 1:
                    inner[k] += weights[head + u, head + v]
    return inner, tail_sizes


@helper(_nrt=False)
def _fill_across(across: np.ndarray, cut: Any, to_outside: np.ndarray, to_inside: np.ndarray) -> None:
    """For each subset of the last vertices, the cut but for the edges among them."""
    across[0] = cut
    for v in range(len(to_inside)):
        without, within = across[: 1 << v], across[1 << v : 2 << v]
        for k in range(len(without)):
            within[k] = without[k] + to_outside[v]
        for k in range(len(without)):
            without[k] += to_inside[v]


@helper(_nrt=False)
def _any_better(
    across: np.ndarray, inner: np.ndarray, tail_sizes: np.ndarray, inside: Any, outside: Any, cut: Any, size: Any
) -> bool:
    """Whether any subset beats cut/size. It has no branch, so it runs in vector registers."""
    better = 0
    for k in range(len(inner)):
        scaled = (across[k] + inner[k]) * size
        better += (scaled < cut * (inside + tail_sizes[0, k])) & (scaled < cut * (outside + tail_sizes[1, k]))
    return better > 0
