"""Walks that exchange two things at a time, and keep the uniform law: on spanning trees and on linear extensions."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpz_mat

from exact.chains.building import STATE_LIMIT
from exact.errors import InputError
from exact.models.arguments import read_graph, read_option, read_poset
from exact.models.model import STAY, Model, Proposal, exchange, local_chain, partial_counts

Incidence = list[list[tuple[int, int]]]

_COUNTED_NODES = 500


def spanning_trees(G: Any, *, limit: int = STATE_LIMIT) -> Model:
    """Add a uniform edge, and drop a uniform edge of the cycle that it closes. A state is 0/1 along `G.edges`.

    >>> import networkx
    >>> spanning_trees(networkx.complete_graph(5)).size
    125
    """
    edges, neighbours = read_graph(G)
    incident: Incidence = [[] for _ in neighbours]
    for e, (u, v) in enumerate(edges):
        incident[u].append((e, v))
        incident[v].append((e, u))
    first = _search(incident, [1] * len(edges), 0)
    if len(first) < len(incident):
        raise InputError("G is not connected, so it has no spanning tree")

    def propose(x: Sequence[int], e: int) -> Proposal:
        if x[e]:
            return STAY
        u, v = edges[e]
        entered_by, edits = _search(incident, x, u, v), [(e, 0)]
        while v != u:
            edits.append(exchange(e, entered_by[v], 1, 0))
            v = sum(edges[entered_by[v]]) - v
        return edits, None

    def is_tree(x: Sequence[Any]) -> bool:
        return set(x) <= {0, 1} and sum(x) + 1 == len(incident) == len(_search(incident, x, 0))

    def at_least() -> Iterator[int]:
        """Each node may hang from any that was found before it. Kirchhoff's determinant then gives the very number."""
        rank = {v: i for i, v in enumerate(first)}
        yield math.prod(sum(rank[u] < rank[v] for u in neighbours[v]) for v in first if v)
        if (n := len(neighbours)) <= _COUNTED_NODES:
            laplacian = [
                [len(near) * (u == v) - near.count(u) for u in range(1, n)] for v, near in enumerate(neighbours)
            ]
            yield int(fmpz_mat(laplacian[1:]).det())

    chosen = set(first.values())
    start = tuple(int(e in chosen) for e in range(len(edges)))
    return local_chain(propose, len(edges), start, contains=is_tree, at_least=at_least, limit=limit)


def linear_extensions(poset: Any, swaps: str = "adjacent", *, limit: int = STATE_LIMIT) -> Model:
    """Pick two places, "adjacent" or "any", and swap their elements if the order allows. A state lists them upwards.

    >>> linear_extensions([("a", "b"), ("a", "c")]).states
    [('a', 'b', 'c'), ('a', 'c', 'b')]
    """
    import networkx

    order, adjacent = read_poset(poset), read_option(swaps, "swaps", ("adjacent", "any")) == "adjacent"
    above, below = ({a: set(related[a]) for a in order} for related in (order.succ, order.pred))
    levels, n = list(networkx.topological_generations(order)), len(order)

    def propose(x: Sequence[Any], k: int) -> Proposal:
        i, j = (k, k) if adjacent else divmod(k, n - 1)
        i, j = (i, j + 1) if j >= i else (j, i)
        if above[x[i]].isdisjoint(x[i + 1 : j + 1]) and below[x[j]].isdisjoint(x[i:j]):
            return [exchange(i, j, x[j], x[i])], None
        return STAY

    def is_extension(x: Sequence[Any]) -> bool:
        place = {a: i for i, a in enumerate(x)}
        return place.keys() == above.keys() and all(place[a] < place[b] for a, b in order.edges)

    def placing_one(placed: frozenset[Any], _: int) -> list[frozenset[Any]]:
        return [placed | {a} for a in order if a not in placed and below[a] <= placed]

    def at_least() -> Iterator[int]:
        yield math.prod(math.factorial(len(level)) for level in levels)
        if n <= _COUNTED_NODES:
            yield from partial_counts(frozenset(), range(n), placing_one)

    return local_chain(
        propose,
        n - 1 if adjacent else n * (n - 1),
        tuple(a for level in levels for a in level),
        contains=is_extension,
        at_least=at_least,
        limit=limit,
    )


def _search(incident: Incidence, present: Sequence[int], source: int, target: int = -1) -> dict[int, int]:
    """The edge by which a breadth-first search along the present edges enters each node, until it finds `target`."""
    entered_by, queue = {source: -1}, [source]
    for u in queue:
        for e, v in incident[u]:
            if present[e] and v not in entered_by:
                entered_by[v] = e
                if v == target:
                    return entered_by
                queue.append(v)
    return entered_by
