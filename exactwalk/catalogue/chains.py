"""Laws, spectra, and hitting and cover times of small chains."""

from fractions import Fraction
from typing import Any

import networkx as nx
import sympy

from exact import MarkovChain, models, verify
from exactwalk.catalogue.claims import Found, claim
from exactwalk.catalogue.examples import four_states, regular_graphs, symmetric_four_states, walk_on, weighted_lazy_walk


def _law(chain: Any) -> list[Any]:
    return list(chain.stationary().values())


@claim("stanley-ex-1.1.3-stationary", "Example 1.1.3", [["6/29", "15/58", "11/58", "10/29"], "1/6", True])
def four_state_law() -> Found:
    """For the chain on A, B, C, D: its stationary law, the chance of A → B in two steps, and that it is ergodic."""
    chain = four_states()
    ergodic = chain.is_irreducible() and chain.is_aperiodic()
    return Found([_law(chain), chain.distribution(2, "A")["B"], ergodic], mixing_time=chain.mixing_time())


@claim("stanley-ex-1.1.3-eigenvalues", "Example 1.1.3", {"r": "0.2628422", "a": "-0.3814211", "b": "0.5265428"})
def four_state_eigenvalues() -> Found:
    """Besides 1, the chain on A, B, C, D has a real eigenvalue r and a complex pair a ± bi."""
    chain = four_states()
    [r] = (value for value in chain.eigenvalues() if value.is_real and value != 1)
    a = (sum(chain.probability(x, x) for x in chain.states) - 1 - r) / 2
    values = {"r": r, "a": a, "b": sympy.sqrt(chain.slem() ** 2 - a**2)}
    return Found(values, polynomial=chain.characteristic_polynomial().as_expr())


@claim("stanley-ex-1.1.3-moduli", "Example 1.1.3", "0.403055")
def four_state_modulus() -> Found:
    """The modulus of the complex eigenvalues of the chain on A, B, C, D.

    Correction: The complex pair has modulus 0.650176, as its printed real and imaginary parts confirm.
    """
    return Found(four_states().slem())


_LAWS = [
    ["0.16667", 0, "0.5", "0.33333"],
    ["0.19444", "0.16667", "0.08333", "0.55556"],
    ["0.31019", "0.33333", "0.15278", "0.20370"],
    ["0.15355", "0.21296", "0.26620", "0.36728"],
    ["0.20923", "0.25463", "0.14776", "0.38837"],
]
_DISTANCES = ["0.40614", "0.25362", "0.19372", "0.10628", "0.06063"]


@claim("stanley-ex-1.2.1-table", "Example 1.2.1", {"distances": _DISTANCES, "laws": _LAWS})
def four_state_convergence() -> Found:
    """The laws 1 to 5 steps after A in the chain on A, B, C, D, and their Euclidean distances from π.

    Correction: After five steps the distance is 0.06060. The other entries are rounded correctly.
    """
    chain = four_states()
    laws = [list(chain.distribution(t, "A").values()) for t in range(1, 6)]
    distances = [sympy.sqrt(sum((p - q) ** 2 for p, q in zip(law, _law(chain)))) for law in laws]
    return Found({"distances": distances, "laws": laws})


@claim("stanley-ex-1.1.3-irreversible-witness", "Section 1.2", "π(A) P(A, B) ≠ π(B) P(B, A)")
def irreversible_pair() -> Found:
    """A and B witness that the chain on A, B, C, D is not reversible.

    Correction: Nothing flows between A and B either way. A and C are a witness, with flows 3/29 and 0.
    """
    chain = four_states()
    flows = {y: [chain.stationary()[u] * chain.probability(u, v) for u, v in (("A", y), (y, "A"))] for y in "BC"}
    return Found(len(set(flows["B"])) > 1, flows_with_B=flows["B"], flows_with_C=flows["C"])


@claim("stanley-ex-1.1.8-period", "Example 1.1.8", 2)
def square_period() -> Found:
    """The period of the walk on a cycle of four vertices."""
    return Found(models.cycle_walk(4).period())


@claim("stanley-ex-1.1.16-graph", "Example 1.1.16", {"edges": 11, "de is a bridge": True, "π ∝ degree": True})
def multigraph_walk() -> Found:
    """The multigraph on a, …, h and the law of its walk."""
    graph = nx.MultiGraph(map(tuple, ["ab", "ac", "ac", "bc", "bd", "cd", "de", "ef", "eg", "fh", "gh"]))
    chain, edges = walk_on(graph), graph.number_of_edges()
    by_degree = chain.stationary() == {v: Fraction(degree, 2 * edges) for v, degree in graph.degree}
    values = {"edges": edges, "de is a bridge": ("d", "e") in nx.bridges(graph), "π ∝ degree": by_degree}
    return Found(values, law=_law(chain), conductance=chain.conductance().value, mixing_time=chain.mixing_time())


@claim("stanley-ex-1.2.10", "Example 1.2.10", {"law": ["1/4"] * 4, "reversible": True})
def symmetric_chain() -> Found:
    """The chain of four states whose matrix is symmetric, with entries 0 and 1/3."""
    chain = symmetric_four_states()
    return Found({"law": _law(chain), "reversible": chain.is_reversible()}, eigenvalues=chain.eigenvalues())


@claim("stanley-eq-1.3-metropolis", "Equation 1.3", "the target is stationary")
def metropolis_law() -> Found:
    """The Metropolis filter on a graph's walk, with target weights 1, 2, 3, …, for graphs of up to 6 vertices."""

    def keeps_target(graph: nx.Graph) -> bool:
        weights = range(1, len(graph) + 1)
        return _law(walk_on(graph).metropolis(weights)) == [Fraction(w, sum(weights)) for w in weights]

    return Found(verify(keeps_target, models.connected_graphs(6)))


@claim("walk-notes-geometric-stationary", "the infinite chain", [1, "1/2", "1/4", "1/8"])
def geometric_law() -> Found:
    """π(j) = 1/2^j at j = 0 to 3, if j leads to 0 or j + 1 by a fair coin. Capping j leaves lower states' mass alone.

    Correction: π(j) = 1/2^(j + 1). The printed law has total mass 2.
    """
    return Found(_law(models.winning_streak(10, "1/2"))[:4])


def _return_times(chain: MarkovChain) -> list[Fraction]:
    """From hitting times, since `return_times` itself rests on the formula under test."""
    return [1 + chain.drift(chain.hitting_times([x]))[x] for x in chain.states]


@claim("walk-notes-return-times", "undirected graphs", "π(v) = d(v)/2E, and the mean return time is 2E/d(v)")
def graph_return_times() -> Found:
    """The walk on a connected graph with E edges, of up to 7 vertices. The example is a triangle with a tail."""

    def by_degree(graph: nx.Graph) -> bool:
        chain, law = walk_on(graph), [Fraction(degree, 2 * graph.size()) for _, degree in graph.degree]
        return _law(chain) == law and _return_times(chain) == [1 / p for p in law]

    example = walk_on(nx.Graph([(0, 1), (0, 2), (0, 3), (1, 2)]))
    return Found(verify(by_degree, models.connected_graphs(7)), law=_law(example), returns=_return_times(example))


def _times_along_edges(graph: nx.Graph) -> list[list[Fraction]]:
    """For each vertex, the hitting times from its neighbours."""
    chain = walk_on(graph)
    return [[times[u] for u in graph[v]] for v in graph for times in [chain.hitting_times([v])]]


@claim("walk-notes-edge-hitting", "the hitting lemma", "H(u, v) < 2E")
def edge_hitting() -> Found:
    """The hitting time along an edge uv of a connected graph with E edges, of up to 7 vertices."""
    return Found(verify(lambda G: max(map(max, _times_along_edges(G))) < 2 * G.size(), models.connected_graphs(7)))


@claim("walk-notes-regular-hitting", "the hitting lemma", "H(u, v) < 2E/d")
def regular_hitting() -> Found:
    """The hitting time along an edge of a d-regular graph, in which 2E/d is the number of vertices.

    Correction: The mean of H(u, v) over the neighbours u of v is 2E/d - 1, but one of them may be larger. Join two
    copies of K₄ less an edge into a cubic graph: a joining edge has H = 9, and 2E/d = 8.
    """
    joined = nx.disjoint_union(nx.diamond_graph(), nx.diamond_graph())
    joined.add_edges_from([(0, 4), (3, 7)])
    graphs = sorted([joined, *regular_graphs()], key=len)
    return Found(
        verify(lambda G: max(map(max, _times_along_edges(G))) < len(G), graphs),
        corrected=verify(lambda G: all(sum(h) == (len(G) - 1) * len(h) for h in _times_along_edges(G)), graphs),
        joining_edge=walk_on(joined).hitting_times([7])[3],
    )


@claim("walk-notes-cover", "cover time", "the mean cover time is at most 4EV")
def cover_bound() -> Found:
    """The walk from the worst start, on a connected graph with E edges and V ≤ 6 vertices."""

    def cover_time(graph: nx.Graph) -> Any:
        return max(map(walk_on(graph).cover_time, graph))

    named = {"K5": nx.complete_graph(5), "C6": nx.cycle_graph(6), "lollipop": nx.lollipop_graph(4, 2)}
    search = verify(lambda G: cover_time(G) <= 4 * G.size() * len(G), models.connected_graphs(6))
    return Found(search, **{name: cover_time(graph) for name, graph in named.items()})


_LAZY_MATRIX = [
    ["1/2", 0, 0, 0, 0],
    [0, "1/2", 0, 0, 0],
    [0, 0, "1/2", "1/6", "1/6"],
    [0, 0, "1/6", "1/2", 0],
    [0, 0, "1/6", 0, "1/2"],
]


@claim("walk-notes-lazy-matrix", "the weighted graph", _LAZY_MATRIX)
def lazy_matrix() -> Found:
    """The matrix W = (I + D⁻¹A)/2 of the lazy walk on the weighted graph of five vertices.

    Correction: The rows of 60W are (30, 12, 18, 0, 0), (20, 30, 10, 0, 0), (15, 5, 30, 5, 5), (0, 0, 10, 30, 20) and
    (0, 0, 10, 20, 30). The printed rows do not sum to 1, perhaps through transcription.
    """
    return Found(weighted_lazy_walk().matrix())


def _zhang_chain() -> MarkovChain:
    return MarkovChain([["1/2", "3/8", "1/8"], ["1/3", 0, "2/3"], ["1/4", "3/4", 0]])


@claim("zhang-three-state", "Section 2.1", [1, 1, 1])
def three_states() -> Found:
    """The row sums of the matrix of three states."""
    chain = _zhang_chain()
    return Found(list(map(sum, chain.matrix())), law=_law(chain), slem=chain.slem(), mixing_time=chain.mixing_time())


_p, _q = sympy.symbols("p q")


@claim("zhang-two-state", "Section 2.2", {"law": [_q / (_p + _q), _p / (_p + _q)], "factor": 1 - _p - _q})
def two_states() -> Found:
    """The law of the chain that leaves its two states with chances p and q, and the factor on its error each step."""
    chain = models.two_state(_p, _q)
    [factor] = chain.eigenvalues().keys() - {1}
    return Found({"law": _law(chain), "factor": factor})


@claim("zhang-eq-1-doeblin", "Theorem 7", "P^(2k) = (1 - θ^k) Π + θ^k Q^k")
def doeblin_powers() -> Found:
    """Split the square of the matrix of three states as (1 - θ) Π + θ Q, where Π has rows π. Then take k = 1 to 5."""
    chain = _zhang_chain()

    def power(t: int) -> sympy.Matrix:
        return sympy.Matrix([list(chain.distribution(t, x).values()) for x in chain.states])

    limit = sympy.Matrix([_law(chain)] * 3)
    theta = 1 - min(p / q for p, q in zip(power(2), limit))
    rest = (power(2) - (1 - theta) * limit) / theta
    return Found(verify(lambda k: power(2 * k) == (1 - theta**k) * limit + theta**k * rest**k, range(1, 6)))


@claim("zhang-thm-10-12-spectral", "Theorems 10 to 12", "P has real eigenvalues, among them -1 just if it is bipartite")
def reversible_spectra() -> Found:
    """The spectrum of the walk on a connected graph of up to 7 vertices."""

    def as_stated(graph: nx.Graph) -> bool:
        polynomial = walk_on(graph).characteristic_polynomial().sqf_part()
        return polynomial.count_roots() == polynomial.degree() and (polynomial(-1) == 0) == nx.is_bipartite(graph)

    return Found(verify(as_stated, models.connected_graphs(7)))


@claim("gharan-operator-index", "Section 7.3", [1, 1, 1])
def operator_on_constants() -> Found:
    """Kf(x) = Σ K(y, x) f(y) at the constant f = 1, for the walk on a path of three vertices.

    Correction: Kf(x) = Σ K(x, y) f(y). With the indices as printed, K does not fix the constants.
    """
    matrix = models.path_walk(3).matrix()
    return Found(list(map(sum, zip(*matrix))), with_indices_swapped=list(map(sum, matrix)))
