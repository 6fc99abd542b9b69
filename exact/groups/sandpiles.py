"""The sandpile group of a graph: the quotient by its reduced Laplacian, whose column j topples vertex j."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from flint import fmpz_mat

from exact.chains.arguments import reads_limit
from exact.chains.table import shown
from exact.display import brief
from exact.errors import InputError
from exact.groups.group import Element
from exact.groups.quotients import LatticeQuotient
from exact.linalg import sparse
from exact.linalg.smith.forms import MAX_ENTRIES
from exact.numbers import integer, integer_array, object_array


@reads_limit
def sandpile_group(
    G: Any, sink: Hashable = None, *, weight: str | None = "weight", limit: int = MAX_ENTRIES
) -> "SandpileGroup":
    """The sandpile group of a NetworkX graph. Its order is the number of spanning trees.

    The sink is by default the first node. A weight counts as so many parallel edges, and loops are ignored. In a
    directed graph sand moves along the edges.

    >>> import networkx
    >>> sandpile_group(networkx.complete_graph(5))
    <SandpileGroup: (Z/5)^3, of order 125>
    """
    return SandpileGroup(G, sink, weight, limit)


class SandpileGroup(LatticeQuotient):
    """A lattice quotient whose vectors count the grains on `vertices`, which are all nodes but the `sink`."""

    def __init__(self, G: Any, sink: Hashable, weight: str | None, limit: int) -> None:
        if not hasattr(G, "is_directed"):
            raise InputError(f"expected a NetworkX graph, not {brief(G)}")
        if not len(G):
            raise InputError("the graph has no nodes")
        self.sink = next(iter(G)) if sink is None else sink
        if self.sink not in G:
            raise InputError(f"the sink {shown(sink)} is not a node of the graph")
        self.vertices = [node for node in G if node != self.sink]
        self._index = {node: i for i, node in enumerate(self.vertices)}
        arcs = _arcs(G, weight)
        _require_way_out(self.vertices, arcs, self.sink)
        self._laplacian = _reduced_laplacian(self._index, arcs)
        super().__init__(_for_smith(self._laplacian), limit)

    def element(self, vector: Any) -> Element:
        """The class of a configuration: {vertex: grains}, or a sequence in the order of `vertices`."""
        if isinstance(vector, Mapping):
            if strangers := [node for node in vector if node not in self._index and node != self.sink]:
                raise InputError(f"{shown(strangers[0])} is not a node of the graph")
            vector = [vector.get(node, 0) for node in self.vertices]
        return super().element(vector)

    def configuration(self, element: Any) -> dict[Hashable, int]:
        """The one recurrent configuration in this class."""
        grains = np.array(self.representative(element), self._matrix.dtype)
        heap = 2 * self._matrix.diagonal() + abs(grains)
        # What a heap loses as it settles lies in the lattice. Adding it overfills every vertex, and keeps the class.
        return dict(zip(self.vertices, self._settled(grains + heap - self._settled(heap)).tolist()))

    def _settled(self, grains: np.ndarray) -> np.ndarray:
        degrees = self._matrix.diagonal()
        while (topplings := grains // degrees).any():
            grains = grains - self._matrix @ topplings
        return grains

    def _remainders(self, vectors: fmpz_mat) -> np.ndarray:
        """A Laplacian needs no pivoting, so the sparse solver serves a few vectors on a large graph."""
        if vectors.ncols() > 1:
            return super()._remainders(vectors)
        vector = object_array(vectors.entries())
        [(numerators, denominator)] = sparse.solve(self._laplacian, [vector])
        return (vector - self._laplacian @ object_array([x // denominator for x in numerators]))[:, None]


def _arcs(graph: Any, weight: str | None) -> Counter[tuple[Hashable, Hashable]]:
    arcs: Counter[tuple[Hashable, Hashable]] = Counter()
    for x, y, data in graph.edges(data=True):
        count = data.get(weight, 1)
        if type(count) is not int or count < 0:
            count = integer(count, f"the weight of the edge from {shown(x)} to {shown(y)}", least=0)
        if count and x != y:
            arcs.update(dict.fromkeys([(x, y)] if graph.is_directed() else [(x, y), (y, x)], count))
    return arcs


def _require_way_out(vertices: list[Hashable], arcs: Counter[tuple[Hashable, Hashable]], sink: Hashable) -> None:
    import networkx

    graph = networkx.DiGraph()
    graph.add_node(sink)
    graph.add_edges_from(arcs)
    draining = networkx.ancestors(graph, sink)
    for node in vertices:
        if node not in draining:
            raise InputError(f"the graph is not connected: no path leads from {shown(node)} to the sink {shown(sink)}")


def _reduced_laplacian(index: dict[Hashable, int], arcs: Counter[tuple[Hashable, Hashable]]) -> sparse.SparseMatrix:
    entries: Counter[tuple[int, int]] = Counter()
    for (x, y), count in arcs.items():
        if x in index:
            entries[index[x], index[x]] += count
            if y in index:
                entries[index[y], index[x]] -= count
    rows, columns = np.array(list(entries), np.int64).reshape(-1, 2).T
    return sparse.SparseMatrix.from_entries(len(index), rows, columns, object_array(list(entries.values())))


def _for_smith(laplacian: sparse.SparseMatrix) -> Any:
    """SciPy's sparse form, if no heap of sand could overflow it."""
    from scipy.sparse import csr_array

    shape = (laplacian.size, laplacian.size)
    if laplacian.size and abs(laplacian.values).sum() < 2**58:
        return csr_array((integer_array(laplacian.values), (laplacian.rows, laplacian.columns)), shape)
    return object_array(laplacian.dense().entries()).reshape(shape)
