"""Families of small cases for `exact.verify`. Each is exhaustive within its bounds, and comes smallest first."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from operator import mul
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, ParamSpec, TypeVar

import numpy as np

from exact.chains import MarkovChain
from exact.errors import refuse_past
from exact.models.arguments import read_option
from exact.numbers import integer
from exact.polytopes import Polytope

if TYPE_CHECKING:
    import networkx

Case = TypeVar("Case")
Bounds = ParamSpec("Bounds")

_ATLAS_VERTICES = 7
_CHAIN_KINDS: dict[str, Callable[[MarkovChain], bool]] = {
    "all": lambda chain: True,
    "irreducible": MarkovChain.is_irreducible,
    "ergodic": lambda chain: chain.is_irreducible() and chain.is_aperiodic(),
    "reversible": lambda chain: chain.is_irreducible() and chain.is_reversible(),
}


class Family(Generic[Case]):
    """Cases that are made as they are needed, and afresh for each search. A spent generator would verify anything."""

    def __init__(self, name: str, cases: Callable[[], Iterator[Case]]) -> None:
        self._name, self._cases = name, cases

    def __iter__(self) -> Iterator[Case]:
        return self._cases()

    def where(self, hypothesis: Callable[[Case], Any]) -> "Family[Case]":
        """The cases that meet a hypothesis."""
        return Family(self._name, lambda: filter(hypothesis, self))

    def __repr__(self) -> str:
        return f"<Family of {self._name}>"


def _family(cases: Callable[Bounds, Iterator[Case]]) -> Callable[Bounds, Family[Case]]:
    @functools.wraps(cases)
    def family(*args: Bounds.args, **kwargs: Bounds.kwargs) -> Family[Case]:
        next(cases(*args, **kwargs), None)  # bad bounds are refused here, and not in the middle of a search
        return Family(cases.__name__.replace("_", " "), lambda: cases(*args, **kwargs))

    return family


class Recurrence(NamedTuple):
    """The arguments of `exact.recurrence_walk`: G_k = c_1 G_(k-1) + c_2 G_(k-2) + …, up to G_n."""

    coefficients: tuple[int, ...]
    initial: tuple[int, ...]
    n: int

    @property
    def terms(self) -> list[int]:
        """G_1, …, G_n."""
        terms = list(self.initial)
        while len(terms) < self.n:
            terms.append(sum(map(mul, self.coefficients, reversed(terms))))
        return terms[: self.n]


@_family
def connected_graphs(max_vertices: int = 7, min_vertices: int = 2) -> Iterator["networkx.Graph"]:
    """Every connected simple graph, once up to isomorphism, by vertices and then by edges.

    >>> len(list(connected_graphs(5)))
    30
    """
    import networkx

    most, least = integer(max_vertices, "max_vertices", least=1), integer(min_vertices, "min_vertices", least=1)
    refuse_past(_ATLAS_VERTICES, most, "graphs of {} vertices are wanted", "pass `verify` a list of your own")
    graphs = (graph for graph in _atlas() if least <= len(graph) <= most and networkx.is_connected(graph))
    for graph in sorted(graphs, key=lambda graph: (len(graph), graph.size())):
        yield graph.copy()


@_family
def posets(max_elements: int = 5) -> Iterator["networkx.DiGraph"]:
    """Every partial order, once up to isomorphism, by elements and then by relations. An edge a → b means a < b."""
    import networkx

    level = [networkx.DiGraph()]
    for n in range(integer(max_elements, "max_elements", least=1)):
        alike: dict[Any, list[networkx.DiGraph]] = {}
        for order, below in itertools.product(level, _subsets(range(n))):
            if all(below.issuperset(order.pred[a]) for a in below):
                grown = order.copy()
                grown.add_node(n)
                grown.add_edges_from((a, n) for a in below)
                others = alike.setdefault(tuple(sorted((len(grown.pred[a]), len(grown[a])) for a in grown)), [])
                if not any(networkx.is_isomorphic(grown, other) for other in others):
                    others.append(grown)
        level = sorted(itertools.chain(*alike.values()), key=networkx.DiGraph.size)
        yield from (order.copy() for order in level)


@_family
def rational_chains(max_states: int = 3, max_denominator: int = 4, kind: str = "all") -> Iterator[MarkovChain]:
    """Every chain of two states or more, by states and then by the common denominator of its probabilities.

    `kind` keeps "all", or the "irreducible", or of those the "ergodic" (aperiodic) or the "reversible".
    """
    wanted = _CHAIN_KINDS[read_option(kind, "kind", _CHAIN_KINDS)]
    most = integer(max_denominator, "max_denominator", least=1)
    for n in range(2, integer(max_states, "max_states", least=2) + 1):
        for denominator in range(1, most + 1):
            units = itertools.combinations_with_replacement(range(n), denominator)
            laws = [{j: targets.count(j) for j in targets} for targets in units]
            for rows in itertools.product(laws, repeat=n):
                is_new = math.gcd(*(weight for row in rows for weight in row.values())) == 1
                if is_new and wanted(chain := MarkovChain.from_rows(rows, range(n))):
                    yield chain


@_family
def recurrences(
    max_order: int = 2, max_coefficient: int = 3, max_initial: int = 4, max_modulus: int = 100, min_coefficient: int = 0
) -> Iterator[Recurrence]:
    """Every recurrence with 1 = G_1 < G_2 < … < G_n and n at least 2 and the order, by G_n and then by n."""
    values = range(integer(min_coefficient, "min_coefficient"), integer(max_coefficient, "max_coefficient") + 1)
    later = range(2, integer(max_initial, "max_initial", least=1) + 1)
    most, found = integer(max_modulus, "max_modulus", least=2), []
    for order in range(1, integer(max_order, "max_order", least=1) + 1):
        for coefficients in (c for c in itertools.product(values, repeat=order) if c[-1]):
            for rest in itertools.combinations(later, order - 1):
                terms = Recurrence(coefficients, (1, *rest), max(order, 2)).terms
                while terms[-2] < terms[-1] <= most:
                    found.append((terms[-1], len(terms), order, Recurrence(coefficients, (1, *rest), len(terms))))
                    terms.append(sum(map(mul, coefficients, reversed(terms))))
    yield from (case for *_, case in sorted(found))


@_family
def integer_matrices(
    max_rows: int = 2, max_columns: int = 2, max_entry: int = 2, min_entry: int | None = None
) -> Iterator[np.ndarray]:
    """Every matrix with entries from `min_entry`, by default -`max_entry`, by cells and then by largest modulus."""
    high = integer(max_entry, "max_entry", least=0 if min_entry is None else integer(min_entry, "min_entry"))
    low = -high if min_entry is None else integer(min_entry)
    heights = range(1, integer(max_rows, "max_rows", least=1) + 1)
    widths = range(1, integer(max_columns, "max_columns", least=1) + 1)
    for shape in sorted(itertools.product(heights, widths), key=math.prod):
        for largest in range(max(low, -high, 0), max(high, -low) + 1):
            values = sorted(range(max(low, -largest), min(high, largest) + 1), key=lambda x: (abs(x), -x))
            for entries in itertools.product(values, repeat=math.prod(shape)):
                if largest in entries or -largest in entries:
                    yield np.array(entries).reshape(shape)


@_family
def lattice_polytopes(dimension: int = 2, max_side: int = 2) -> Iterator[Polytope]:
    """Every full-dimensional lattice polytope that fits in a cube, once up to translation, by side and vertices."""
    d = integer(dimension, "dimension", least=1)
    for side in range(1, integer(max_side, "max_side", least=1) + 1):
        refuse_past(10**6, (side + 1) ** min(d, 64), "the cube has at least {} points", "pass a smaller `dimension`")
        for vertices in _in_convex_position(list(itertools.product(range(side + 1), repeat=d)), d + 1):
            placed = not any(map(min, zip(*vertices))) and max(map(max, vertices)) == side
            if placed and (polytope := Polytope.from_points(vertices)).dimension == d:
                yield polytope


def _in_convex_position(points: list[tuple[int, ...]], least: int) -> Iterator[tuple[tuple[int, ...], ...]]:
    """The sets of so many points or more that are all vertices of their hull. Each extends a smaller such set."""
    candidates: Iterable[tuple[tuple[int, ...], ...]] = itertools.combinations(points, least)
    while True:
        kept = []
        for subset in candidates:
            if len(Polytope.from_points(subset).vertices()) == len(subset):
                kept.append(subset)
                yield subset
        if not kept:
            return
        known = set(kept)
        grown = [(*subset, point) for subset in kept for point in points if point > subset[-1]]
        candidates = [subset for subset in grown if known.issuperset(itertools.combinations(subset, len(subset) - 1))]


def _subsets(items: range) -> list[set[int]]:
    return [set(subset) for size in range(len(items) + 1) for subset in itertools.combinations(items, size)]


@functools.cache
def _atlas() -> list["networkx.Graph"]:
    import networkx

    return networkx.graph_atlas_g()
