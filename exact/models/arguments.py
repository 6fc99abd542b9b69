"""The parameters of models, as users pass them."""

from collections.abc import Collection, Iterable
from typing import Any

from exact.chains.arguments import read_probability
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.numbers import integer, is_symbolic, rational

MAX_WIDTH = 10**6


def read_chance(value: Any, name: str) -> Any:
    """A probability, or a SymPy expression that stands for one."""
    if not is_symbolic(value):
        return read_probability(value, name)
    if value.is_negative or (1 - value).is_negative:
        raise InputError(f"{name} must lie between 0 and 1, not {brief(value)}")
    return value


def read_positive(value: Any, name: str, symbolic: bool = False) -> Any:
    """A positive number, or if allowed a SymPy expression that stands for one."""
    number: Any = value if symbolic and is_symbolic(value) else rational(value, name)
    if number.is_positive is False if is_symbolic(number) else number <= 0:
        raise InputError(f"{name} must be positive, not {brief(value)}")
    return number


def read_width(value: Any, name: str) -> int:
    """The length of a state."""
    width = integer(value, name, least=1)
    refuse_past(MAX_WIDTH, width, "one state has {} entries", f"pass a smaller `{name}`")
    return width


def read_option(value: Any, name: str, options: Collection[str]) -> str:
    """One of a few words."""
    if not isinstance(value, str) or value.lower() not in options:
        raise InputError(f"{name} must be one of {', '.join(map(repr, options))}, not {brief(value)!r}")
    return value.lower()


def read_graph(G: Any) -> tuple[list[tuple[int, int]], list[list[int]]]:
    """The edges and each node's neighbours, by the numbers of the nodes. Parallel edges are repeated."""
    if not hasattr(G, "is_directed") or G.is_directed() or not len(G):
        raise InputError(f"G must be an undirected NetworkX graph with at least one node, not {brief(G)}")
    index, edges = {node: i for i, node in enumerate(G)}, []
    neighbours: list[list[int]] = [[] for _ in index]
    for a, b in G.edges():
        if a == b:
            raise InputError(f"G has a loop at node {brief(a)}")
        edges.append((index[a], index[b]))
        neighbours[index[a]].append(index[b])
        neighbours[index[b]].append(index[a])
    return edges, neighbours


def read_poset(poset: Any) -> Any:
    """A directed graph or pairs (a, b), each meaning a < b, as an acyclic `DiGraph`."""
    import networkx

    if not hasattr(poset, "is_directed") and isinstance(poset, Iterable):
        pairs = list(poset)
        if all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            poset = networkx.DiGraph(map(tuple, pairs))
    if not isinstance(poset, networkx.DiGraph) or not len(poset):
        raise InputError(f"a poset is a NetworkX DiGraph or pairs (a, b) with a < b, not empty, but got {brief(poset)}")
    if not networkx.is_directed_acyclic_graph(poset):
        cycle = [edge[0] for edge in networkx.find_cycle(poset)]
        raise InputError(f"the relations are no partial order: they have the cycle {brief(cycle)}")
    return networkx.DiGraph(poset)
