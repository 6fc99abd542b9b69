"""Single-site dynamics on a NetworkX graph. A state has one entry for each node, in the graph's order.

A step picks a uniform node. Glauber dynamics draws its value afresh from the law given all others, and Metropolis
dynamics proposes a value and accepts it with probability min(1, ratio of the weights).
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from numbers import Integral
from typing import Any

from exact.chains import Chain
from exact.chains.building import STATE_LIMIT
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.models.arguments import read_graph, read_option, read_positive
from exact.models.model import STAY, Model, Proposal, listed_if_symbolic, local_chain, partial_counts
from exact.numbers import integer, integer_vector

DYNAMICS = ("glauber", "metropolis")
_SATURATION_NODES = 2000  # colouring by saturation is quadratic


def ising(G: Any, exp_beta: Any, exp_field: Any = 1, dynamics: str = "glauber", *, limit: int = STATE_LIMIT) -> Chain:
    """Spins ±1, with the law ∝ exp_beta^(Σ σ_u σ_v over edges) · exp_field^(Σ σ_v). It starts from all +1.

    >>> import networkx
    >>> ising(networkx.cycle_graph(4), 2).stationary()[1, 1, 1, 1]
    Fraction(128, 353)
    """
    _, neighbours = read_graph(G)
    bond, field = read_positive(exp_beta, "exp_beta", True), read_positive(exp_field, "exp_field", True)
    dynamics, n = read_option(dynamics, "dynamics", DYNAMICS), len(neighbours)

    def propose(x: Sequence[int], v: int) -> Proposal:
        around = 0
        for u in neighbours[v]:
            around += x[u]
        return ((v, -x[v]),), (x[v], around)

    model = local_chain(
        propose,
        n,
        (1,) * n,
        chance=lambda key: _acceptance((bond ** key[1] * field) ** (-2 * key[0]), dynamics),
        contains=lambda x: set(x) <= {1, -1},
        listing=lambda: itertools.product((1, -1), repeat=n),
        size=2**n,
        limit=limit,
    )
    return listed_if_symbolic(model, bond, field)


def independent_sets(G: Any, fugacity: Any = 1, dynamics: str = "glauber", *, limit: int = STATE_LIMIT) -> Chain:
    """The hard-core model: 0/1 with no two neighbours at 1, and the law ∝ fugacity^size. It starts from all 0."""
    edges, neighbours = read_graph(G)
    weight, dynamics = read_positive(fugacity, "fugacity", True), read_option(dynamics, "dynamics", DYNAMICS)

    def propose(x: Sequence[int], v: int) -> Proposal:
        for u in neighbours[v]:
            if x[u]:
                return STAY
        return ((v, 1 - x[v]),), x[v]

    def blocked(nodes: frozenset[int], v: int) -> list[frozenset[int]]:
        """The later nodes that must stay empty, once v is decided."""
        return [nodes - {v}] if v in nodes else [nodes, nodes.union(u for u in neighbours[v] if u > v)]

    model = local_chain(
        propose,
        len(neighbours),
        (0,) * len(neighbours),
        chance=lambda occupied: _acceptance(1 / weight if occupied else weight, dynamics),
        contains=lambda x: set(x) <= {0, 1} and not any(x[u] and x[v] for u, v in edges),
        at_least=lambda: partial_counts(frozenset(), range(len(neighbours)), blocked),
        limit=limit,
    )
    return listed_if_symbolic(model, weight)


def colourings(G: Any, q: int, dynamics: str = "glauber", start: Any = None, *, limit: int = STATE_LIMIT) -> Model:
    """Proper colourings by 0, …, q - 1. With few colours the chain may be reducible.

    Metropolis dynamics proposes any of the q colours. `start` is a sequence or {node: colour}, by default greedy.

    >>> import networkx
    >>> [len(colourings(networkx.complete_graph(3), q).recurrent_classes()) for q in (3, 4)]
    [6, 1]
    """
    edges, neighbours = read_graph(G)
    q, dynamics = integer(q, "q", least=1), read_option(dynamics, "dynamics", DYNAMICS)
    first, n = _first_colouring(G, q) if start is None else _read_colouring(G, start), len(neighbours)
    refuse_past(max(limit, STATE_LIMIT), q, "there are {} colours")

    def glauber(x: Sequence[int], v: int) -> Proposal:
        taken = [x[u] for u in neighbours[v]]
        return [(v, colour) for colour in range(q) if colour not in taken], None

    def metropolis(x: Sequence[int], k: int) -> Proposal:
        v, colour = divmod(k, q)
        for u in neighbours[v]:
            if x[u] == colour:
                return STAY
        return ((v, colour),), None

    def is_proper(x: Sequence[Any]) -> bool:
        return all(isinstance(c, Integral) and 0 <= int(c) < q for c in set(x)) and all(x[u] != x[v] for u, v in edges)

    def banned(pairs: frozenset[tuple[int, int]], v: int) -> list[frozenset[tuple[int, int]]]:
        """The (later node, colour) that are ruled out, once v is coloured."""
        rest = pairs.difference((v, c) for c in range(q))
        return [rest.union((u, c) for u in neighbours[v] if u > v) for c in range(q) if (v, c) not in pairs]

    def at_least() -> Iterator[int]:
        yield math.perm(q, len(set(first)))
        yield math.prod(q - len({first[u] for u in neighbours[v]}) for v in _scattered(neighbours))
        yield list(partial_counts(frozenset(), range(n), banned))[-1]  # not every partial colouring can be finished

    return local_chain(
        glauber if dynamics == "glauber" else metropolis,
        n if dynamics == "glauber" else n * q,
        first,
        contains=is_proper,
        listing=lambda: _proper_colourings(neighbours, q, limit),
        at_least=at_least,
        limit=limit,
    )


def _acceptance(ratio: Any, dynamics: str) -> Any:
    """The chance of a change that multiplies the weight by `ratio`, where there is only one to make."""
    if dynamics == "glauber":
        return ratio / (1 + ratio)
    if not isinstance(ratio, Fraction):
        raise InputError("Metropolis dynamics compares weights, so it needs rational ones; Glauber takes symbols")
    return min(ratio, 1)


def _scattered(neighbours: list[list[int]]) -> list[int]:
    """An independent set, found greedily. Its nodes can change without regard to each other."""
    chosen: set[int] = set()
    for v in sorted(range(len(neighbours)), key=lambda v: len(neighbours[v])):
        if chosen.isdisjoint(neighbours[v]):
            chosen.add(v)
    return list(chosen)


def _first_colouring(G: Any, q: int) -> tuple[int, ...]:
    import networkx

    strategies = ["largest_first", "connected_sequential_bfs", "smallest_last"]
    for strategy in strategies + ["saturation_largest_first"] * (len(G) <= _SATURATION_NODES):
        colours = networkx.greedy_color(networkx.Graph(G) if G.is_multigraph() else G, strategy)
        if max(colours.values()) < q:
            return tuple(colours[node] for node in G)
    raise InputError(f"no proper colouring with {q} colours was found greedily; if there is one, pass it as `start`")


def _read_colouring(G: Any, start: Any) -> tuple[int, ...]:
    if isinstance(start, Mapping):
        if missing := [node for node in G if node not in start]:
            raise InputError(f"start has no colour for node {brief(missing[0])}")
        start = [start[node] for node in G]
    if len(colours := integer_vector(start, "start")) != len(G):
        raise InputError(f"start has {len(colours):,} colours for {len(G):,} nodes")
    return tuple(colours)


def _proper_colourings(neighbours: list[list[int]], q: int, limit: int) -> Iterator[tuple[int, ...]]:
    """By backtracking, in breadth-first order so that dead ends show early."""
    import networkx

    graph = networkx.Graph(dict(enumerate(neighbours)))
    order = list(networkx.coloring.strategy_connected_sequential_bfs(graph, {}))
    x, depth, tried = [-1] * len(order), 0, 0
    while depth >= 0:
        v, tried = order[depth], tried + 1
        refuse_past(10 * max(limit, STATE_LIMIT), tried, "listing the colourings takes at least {} tries")
        taken = [x[u] for u in neighbours[v]]
        x[v] = next((colour for colour in range(x[v] + 1, q) if colour not in taken), -1)
        if x[v] < 0:
            depth -= 1
        elif depth + 1 < len(order):
            depth += 1
        else:
            yield tuple(x)
