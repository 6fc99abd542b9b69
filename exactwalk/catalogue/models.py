"""Shuffles, gambling, spins, colourings and linear extensions."""

import math
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise, product
from typing import Any

import networkx as nx
import sympy

from exact import Chain, Polytope, models, verify
from exactwalk.catalogue.claims import Found, claim
from exactwalk.catalogue.inequalities import at_most

_p = sympy.Symbol("p")


@claim("stanley-ex-1.1.17-riffle", "Example 1.1.17", "about 7")
def riffle_shuffles() -> Found:
    """The riffles that mix 52 cards, allowing one more or fewer. The distances are those after 5 to 10 shuffles."""
    deck = models.riffle(52)
    times = [deck.mixing_time(eps) for eps in ("1/2", "1/4")]
    distances = [deck.distance(t) for t in range(5, 11)]
    return Found(all(abs(t - 7) <= 1 for t in times), to_a_half_and_a_quarter=times, distances=distances)


@claim("cheeger-notes-linear-extensions", "Section 1.3", "their number is n! vol(order polytope)")
def extensions_by_volume() -> Found:
    """The linear extensions of a partial order on n ≤ 5 elements."""

    def agrees(poset: nx.DiGraph) -> bool:
        return (
            models.linear_extensions(poset).size == math.factorial(len(poset)) * models.order_polytope(poset).volume()
        )

    return Found(verify(agrees, models.posets(5)))


@claim("cheeger-notes-extension-expansion", "Section 1.3", "Φ ≥ n^(-7/2)")
def extension_conductance() -> Found:
    """The walk by transpositions on the 2 to 12 linear extensions of a partial order on n ≤ 5 elements."""
    walks = [(len(poset), models.linear_extensions(poset, swaps="any")) for poset in models.posets(5)]
    ratios = [walk.conductance().value * sympy.sqrt(n) ** 7 for n, walk in walks if 2 <= walk.size <= 12]
    return Found(verify(lambda ratio: at_most(1, ratio), ratios), least_ratio=min(ratios))


@claim("cheeger-notes-shared-facet-area", "Section 1.3", [1, "1/2", "1/6", "1/24"])
def shared_facet() -> Found:
    """The area 1/(n - 1)! of the facet x₁ = x₂ of the simplex 0 ≤ x₁ ≤ … ≤ xₙ ≤ 1, at n = 2 to 5.

    Correction: The area is √2/(n - 1)!, and only a swap of neighbours gives a shared facet. The bound on the
    expansion changes by a constant.
    """
    simplices = {n: models.order_polytope(list(pairwise(range(n)))) for n in range(2, 6)}
    facets = [Polytope(P.A, P.b, equations=([[1, -1] + [0] * (n - 2)], [0])) for n, P in simplices.items()]
    return Found([facet.volume("euclidean") for facet in facets])


@claim("cheeger-notes-ising-metropolis", "Section 1", "the Gibbs law is stationary")
def ising_law() -> Found:
    """Metropolis flips of single spins on a cycle of four, with exp(1/kT) = 2."""
    cycle = nx.cycle_graph(4)
    law = models.ising(cycle, 2, dynamics="metropolis").stationary()
    weights = {x: Fraction(2) ** sum(x[u] * x[v] for u, v in cycle.edges) for x in product((1, -1), repeat=4)}
    total = sum(weights.values())
    return Found(law == {x: w / total for x, w in weights.items()}, partition_function=total, all_up=law[1, 1, 1, 1])


def _collector(n: int) -> Chain:
    """How many of n coupons have been seen, or of n bins filled."""
    return models.birth_death(n, lambda k: Fraction(n - k, n), 0)


@claim("walk-notes-coupon-couplings", "couplings", "TV is at most the chance that a coupon is still missing")
def coupon_bounds() -> Found:
    """Moving a random card of 4 to the top, and the lazy walk on the 4-cube, for t < 20 steps."""
    walks = [models.move_to_top(4), models.hypercube_walk(4).lazy()]
    search = verify(lambda t: max(w.distance(t) for w in walks) <= 1 - _collector(4).distribution(t, 0)[4], range(20))
    return Found(search, mixing_times=[walk.mixing_time() for walk in walks])


@claim("walk-notes-empty-bins", "balls in bins", "about n/e")
def empty_bins() -> Found:
    """The mean number of empty bins after n balls fall into n bins, allowing an error of 1/2. A case is n."""
    means = {n: sum((n - k) * p for k, p in enumerate(_collector(n).distribution(n, 0).values())) for n in range(1, 21)}
    return Found(verify(lambda n: at_most(4 * (means[n] - n / sympy.E) ** 2, 1), means), at_4=means[4])


_REFLECTING = [
    (1 - 2 * _p) / (2 - 2 * _p),
    *((1 - 2 * _p) / (2 * (1 - _p) ** 2) * (_p / (1 - _p)) ** j for j in range(3)),
]


@claim("walk-notes-reflecting-walk", "reversibility", _REFLECTING)
def reflecting_law() -> Found:
    """π(0) to π(3) for the walk on 0, 1, 2, … that rises with chance p < 1/2, and always from 0."""
    law = models.reflecting_walk(6, _p).stationary()
    total = law[0] + law[1] / (1 - law[2] / law[1])  # with no upper wall, the ratio continues for ever
    masses = [sympy.factor(law[j] / total) for j in range(4)]
    return Found(masses, at_a_third=[mass.subs(_p, Fraction(1, 3)) for mass in masses])


@claim("walk-notes-fair-ruin", "martingales", "it reaches n with chance l/n, and lasts l(n - l) steps on average")
def fair_ruin() -> Found:
    """A fair game on 0, …, n from each start l. A case is n."""

    def as_stated(n: int) -> bool:
        game = models.gamblers_ruin(n)
        wins, steps = game.hitting_probabilities([n]), game.absorption_times()
        return all(wins[k] == Fraction(k, n) and steps[k] == k * (n - k) for k in range(n + 1))

    return Found(verify(as_stated, range(2, 12)))


@claim("walk-notes-biased-ruin", "martingales", "it reaches B with chance (2^l - 1)/(2^B - 1)")
def biased_ruin() -> Found:
    """A game on 0, …, B that rises with chance 1/3, as the notes' equations have it, from each start l. A case is B."""

    def wins(top: int, p: str = "1/3") -> dict[Any, Fraction]:
        return models.gamblers_ruin(top, p).hitting_probabilities([top])

    search = verify(lambda B: wins(B) == {k: Fraction(2**k - 1, 2**B - 1) for k in range(B + 1)}, range(2, 12))
    return Found(search, from_1_to_3=wins(3)[1], if_it_rose_with_two_thirds=wins(3, "2/3")[1])


def _binomial_tail(n: int, deviation: Any) -> Fraction:
    """The chance that the heads in n fair tosses differ from n/2 by at least so much."""
    law, least = models.birth_death(n, "1/2", 0).distribution(n, 0), int(sympy.ceiling(2 * deviation))
    return sum((p for heads, p in enumerate(law.values()) if abs(2 * heads - n) >= least), Fraction(0))


@claim("walk-notes-azuma-betting", "Azuma's inequality", "P(|Sₙ| ≥ √(4n ln 2)) ≤ 1/n")
def betting_tail() -> Found:
    """The sum Sₙ of n = 100 fair bets of 1.

    Correction: The threshold is √(4n ln n). With ln 2, the chance at n = 100 is 0.0886.
    """
    tail, with_ln_n = (_binomial_tail(100, sympy.sqrt(100 * sympy.log(k))) for k in (2, 100))
    return Found(tail <= Fraction(1, 100), tail=tail, with_ln_n=with_ln_n)


@claim("gharan-mcdiarmid", "the proof of Lemma 7.2", "P(|f - Ef| ≥ ε) ≤ exp(-ε²/n)")
def mcdiarmid() -> Found:
    """McDiarmid's inequality, for f the number of heads in n fair tosses. A case is (n, ε).

    Correction: The bound is 2 exp(-2ε²/n). One toss always deviates by 1/2, where the printed bound is 0.779.
    """
    tails = {(n, eps): _binomial_tail(n, eps) for n in range(1, 9) for eps in (Fraction(k, 2) for k in range(1, n + 1))}
    return Found(
        verify(lambda c: at_most(tails[c], sympy.exp(-(c[1] ** 2) / c[0])), tails),
        corrected=verify(lambda c: at_most(tails[c], 2 * sympy.exp(-2 * c[1] ** 2 / c[0])), tails),
        tails_at_a_half_for_1_and_3=[tails[n, Fraction(1, 2)] for n in (1, 3)],
    )


@claim("gharan-alpha", "Theorem 7.1", "1.763")
def colouring_threshold() -> Found:
    """The α with α = exp(1/α), whose reciprocal w has w·exp(w) = 1."""
    return Found(1 / sympy.LambertW(1))


@claim("gharan-lem-7.2-amgm", "the proof of Lemma 7.2", "the mean number of free colours is at most its geometric form")
def free_colours() -> Found:
    """Four colours, at a vertex whose two neighbours each take one of the same two colours at random.

    Correction: The mean is at least the geometric form, and that is what the lemma needs. Here they are 5/2 and 2.
    """
    free = [Fraction(sum(colour not in pair for pair in product((0, 1), repeat=2)), 4) for colour in range(4)]
    mean, geometric = sum(free), 4 * sympy.root(math.prod(free), 4)
    return Found(mean <= geometric, sides=[mean, geometric])


Colouring = tuple[int, ...]


def _free(graph: nx.Graph, q: int, x: Colouring, v: int) -> set[int]:
    return set(range(q)) - {x[u] for u in graph[v]}


def _recolour_alike(graph: nx.Graph, q: int, x: Colouring, y: Colouring) -> dict[Any, Fraction]:
    """Both copies redraw one vertex, and agree there as often as they can."""
    joint: dict[Any, Fraction] = defaultdict(Fraction)
    for v in graph:
        first, second = _free(graph, q, x, v), _free(graph, q, y, v)
        shared = first & second
        # Each copy reads its colour off one list of tickets, on which the shared colours come first and in step.
        common = [c for c in shared for _ in range(min(len(first), len(second)))]
        tickets = [
            common + [c for c in own for _ in range(len(other) - common.count(c))]
            for own, other in ((first, second), (second, first))
        ]
        for a, b in zip(*tickets):
            joint[(*x[:v], a, *x[v + 1 :]), (*y[:v], b, *y[v + 1 :])] += Fraction(1, len(graph) * len(tickets[0]))
    return joint


def _contractions(graph: nx.Graph, q: int) -> Iterator[tuple[Fraction, Fraction]]:
    """The mean distance after a step and its bound, for each X ≠ Y with β > 0, up to renaming colours."""
    chain: Any = models.colourings(graph, q)
    coupling, degree = chain.coupling(partial(_recolour_alike, graph, q)), max(d for _, d in graph.degree)
    for x in chain.states:
        beta = 1 - Fraction(degree, min(len(_free(graph, q, x, v)) for v in graph))
        for y in chain.states if beta > 0 else ():
            if y != x and list(dict.fromkeys(x + y)) == list(range(len(set(x + y)))):
                yield coupling.expected_distance(x, y, _hamming), (1 - beta / len(graph)) * _hamming(x, y)


def _hamming(x: Colouring, y: Colouring) -> int:
    return sum(a != b for a, b in zip(x, y))


@claim("gharan-lem-7.3", "Lemma 7.3", "a coupled step contracts the Hamming distance from X by 1 - β/n")
def colouring_contraction() -> Found:
    """The heat bath on 3 to 6 colours of five small graphs, where each vertex of X has Δ/(1 - β) free colours."""
    graphs = [nx.path_graph(2), nx.path_graph(3), nx.cycle_graph(3), nx.cycle_graph(4), nx.star_graph(3)]
    pairs = [sides for graph, q in product(graphs, range(3, 7)) for sides in _contractions(graph, q)]
    return Found(verify(lambda sides: sides[0] <= sides[1], pairs), tight=sum(mean == bound for mean, bound in pairs))
