"""Bounds on distances and mixing times, from eigenvalues and cuts. λ* is the second-largest modulus."""

from fractions import Fraction
from itertools import product
from typing import Any

import networkx as nx
from sympy import log, sqrt

import exact
from exact import Chain, models, verify
from exactwalk.catalogue.claims import Found, claim
from exactwalk.catalogue.examples import regular_graphs, symmetric_four_states, walk_on, weighted_lazy_walk
from exactwalk.catalogue.inequalities import at_most, true_of_slem


def _small_chains(kind: str) -> list[Chain]:
    """Those of two states with denominators up to 6, then those of three states with denominator 2."""
    return [*models.rational_chains(2, 6, kind), *(c for c in models.rational_chains(3, 2, kind) if c.size == 3)]


def _lazy_walks(max_vertices: int) -> list[Chain]:
    return [walk_on(graph).lazy() for graph in models.connected_graphs(max_vertices)]


@claim("stanley-thm-1.2.21-direction", "Theorem 1.2.21", "t_mix ≤ 1/(4Φ)")
def conductance_bound() -> Found:
    """The mixing time of a small ergodic chain against its conductance Φ.

    Correction: t_mix ≥ 1/(4Φ). Two states that swap with probability 1/100 have t_mix = 35 and 1/(4Φ) = 25.
    """

    def sides(chain: Chain) -> list[Any]:
        return [chain.mixing_time(), 1 / (4 * chain.conductance().value)]

    chains = _small_chains("ergodic")
    return Found(
        verify(lambda chain: chain.mixing_time() <= 1 / (4 * chain.conductance().value), chains),
        corrected=verify(lambda chain: chain.mixing_time() >= 1 / (4 * chain.conductance().value), chains),
        sides_for_two_states=sides(models.two_state("1/100", "1/100")),
        sides_for_four_states=sides(symmetric_four_states()),
    )


@claim("stanley-thm-1.2.16", "Theorem 1.2.16", "t_mix ≥ (1/(1 - λ*) - 1) ln(1/2ε)")
def relaxation_bound() -> Found:
    """The mixing time of a small ergodic chain against its relaxation time, at ε = 1/4."""

    def bounded(chain: Chain) -> bool:
        return true_of_slem(chain, lambda slem: at_most((1 / (1 - slem) - 1) * log(2), chain.mixing_time()))

    return Found(verify(bounded, _small_chains("ergodic")))


@claim("stanley-lem-1.2.13", "Lemmas 1.2.11 and 1.2.13", "4 TV² ≤ χ² = P^(2t)(x, x)/π(x) - 1")
def chi_square_bound() -> Found:
    """The distances from π of a small reversible chain, 1, 2 and 5 steps after each state x."""

    def bounded(chain: Chain, x: Any, t: int) -> bool:
        returning = chain.distribution(2 * t, x)[x] / chain.stationary()[x]
        return 4 * chain.distance(t, x) ** 2 <= chain.chi_square_distance(t, x) == returning - 1

    chains = _small_chains("reversible")
    return Found(verify(lambda c: all(bounded(c, x, t) for x, t in product(c.states, (1, 2, 5))), chains))


@claim("stanley-def-1.2.15-remark", "after Definition 1.2.15", "the smaller λ* has the larger relaxation time")
def relaxation_remark() -> Found:
    """Two chains of two states, with λ* = 1/10 and λ* = 9/10.

    Correction: It is a small gap 1 - λ*, not a small λ*, that makes the relaxation time large.
    """
    quick, slow = (models.two_state(p, p).relaxation_time() for p in ("9/20", "1/20"))
    return Found(quick > slow, relaxation_times=[quick, slow])


@claim("stanley-lem-1.2.20", "Lemma 1.2.20", "Φ = h/d, and the diameter is at most 2 log V / log(1 + Φ)")
def diameter_bound() -> Found:
    """The conductance Φ of a connected d-regular graph with V vertices and edge expansion h."""

    def bounded(graph: nx.Graph) -> bool:
        phi, expansion = walk_on(graph).conductance().value, exact.edge_expansion(graph).value
        return phi == expansion / graph.degree[0] and (1 + phi) ** nx.diameter(graph) <= len(graph) ** 2

    return Found(verify(bounded, regular_graphs()))


@claim("stanley-sec-3.4-barbell", "Section 3.4", ["1/9", "1/16", "1/25"])
def barbell_conductance() -> Found:
    """The conductance 1/n² of two complete graphs of n vertices with one edge between them, at n = 3, 4, 5.

    Correction: The conductance is 1/(n² - n + 1), so 1/n² gives only its order.
    """
    return Found([models.barbell_walk(n).conductance().value for n in (3, 4, 5)])


@claim("cheeger-notes-cheeger", "Section 1.2", "Φ ≤ √(2(1 - λ₂))")
def cheeger_inequality() -> Found:
    """Cheeger's inequality for a regular graph, with its easy side (1 - λ₂)/2 ≤ Φ. That is the lazy walk's gap."""

    def bounded(graph: nx.Graph) -> bool:
        phi, lazy = walk_on(graph).conductance().value, walk_on(graph).lazy()
        return true_of_slem(lazy, lambda x: phi**2 <= 4 * (1 - x)) and true_of_slem(lazy, lambda x: 1 - x <= phi)

    return Found(verify(bounded, regular_graphs()))


def _errors(chain: Chain, t: int) -> list[Fraction]:
    """The law t steps after the state 0, less the uniform law."""
    return [p - Fraction(1, chain.size) for p in chain.distribution(t, 0).values()]


@claim("cheeger-notes-eq-2-lazy", "Equation 2", "d₂ ≤ ((1 + λ₂)/2)^k")
def lazy_convergence() -> Found:
    """The squared Euclidean distance d₂ from uniform after k < 8 steps of the lazy walk on a regular graph."""

    def bounded(chain: Chain, k: int) -> bool:
        return true_of_slem(chain, lambda slem: sum(e**2 for e in _errors(chain, k)) <= slem**k)

    walks = [walk_on(graph).lazy() for graph in regular_graphs()]
    return Found(verify(lambda case: bounded(*case), product(walks, range(8))))


@claim("cheeger-notes-cauchy-schwarz", "Section 1.1", "√N d₂² ≥ d₁²")
def cauchy_schwarz() -> Found:
    """The ℓ₁ distance d₁ and the squared ℓ₂ distance d₂ of a point mass from the uniform law on N points.

    Correction: N d₂ ≥ d₁². At N = 4 the printed left side is 9/8, and d₁² = 9/4.
    """
    errors = {n: _errors(models.complete_walk(n), 0) for n in range(2, 12)}
    d1, d2 = ({n: sum(abs(e) ** power for e in errors[n]) for n in errors} for power in (1, 2))
    return Found(
        verify(lambda n: at_most(d1[n] ** 2, sqrt(n) * d2[n] ** 2), errors),
        corrected=verify(lambda n: n * d2[n] >= d1[n] ** 2, errors),
        sides_at_4=[sqrt(4) * d2[4] ** 2, d1[4] ** 2],
    )


@claim("walk-notes-weighted-spectrum", "the weighted graph", "|W^t(a, b) - π(b)| ≤ √(d(b)/d(a)) λ₂^t")
def weighted_convergence() -> Found:
    """Each entry of the powers t < 30 of the lazy walk on the weighted graph of five vertices."""
    chain = weighted_lazy_walk()
    law = chain.stationary()

    def bounded(t: int) -> bool:
        worst = max((p - law[b]) ** 2 * law[a] / law[b] for a in law for b, p in chain.distribution(t, a).items())
        return true_of_slem(chain, lambda slem: worst <= slem ** (2 * t))

    return Found(verify(bounded, range(30)), law=list(law.values()), slem=chain.slem(), mixing_time=chain.mixing_time())


@claim("walk-notes-tv-sqrt-n", "the spectral bound", "TV ≤ √n λ₂^t")
def root_n_bound() -> Found:
    """The lazy walk on a path of n vertices whose edges weigh 1, 100, 100², …, from its light end. A case is (n, t).

    Correction: TV ≤ λ₂^t / (2√π(a)) from the start a. The printed form is safe for regular graphs. On this path at
    n = 4 and t = 2 the distance is 0.7474, and the printed bound 0.6039.
    """
    walks = {n: walk_on(nx.Graph((k, k + 1, {"weight": 100**k}) for k in range(n - 1))).lazy() for n in range(2, 7)}

    def within(case: tuple[int, int], squared_factor: Any) -> bool:
        n, t = case
        return true_of_slem(walks[n], lambda slem: walks[n].distance(t, 0) ** 2 <= squared_factor * slem ** (2 * t))

    cases = list(product(walks, range(1, 9)))
    return Found(
        verify(lambda case: within(case, case[0]), cases),
        corrected=verify(lambda case: within(case, 1 / (4 * walks[case[0]].stationary()[0])), cases),
        sides_at_4_2=[walks[4].distance(2), 2 * walks[4].slem() ** 2],
    )


@claim("walk-notes-clique", "couplings", "t_mix = 1")
def clique_mixing() -> Found:
    """The walk on a complete graph of n = 4 to 12 vertices. The distances after a step are those for n = 3 to 6."""
    return Found(
        verify(lambda n: models.complete_walk(n).mixing_time() == 1, range(4, 13)),
        distances=[models.complete_walk(n).distance(1) for n in range(3, 7)],
        triangle_mixing_time=models.complete_walk(3).mixing_time(),
    )


@claim("gharan-thm-7.6-norm", "Theorem 7.6", "‖K^t(x, ·)/π - 1‖₂ ≤ λ*^(2t)/π(x)")
def norm_bound() -> Found:
    """The L²(π) distance of a small reversible chain, from its first state. A case is a chain and a time.

    Correction: The bound is on the square of the norm. One step of two states that swap with probability 3/8 leaves
    the norm 1/4, against a bound of 1/8.
    """

    def bounded(chain: Chain, t: int, distance: Any) -> bool:
        return true_of_slem(chain, lambda slem: at_most(distance(t, 0), slem ** (2 * t) / chain.stationary()[0]))

    cases, example = list(product(_small_chains("reversible"), (1, 2, 3))), models.two_state("3/8", "3/8")
    return Found(
        verify(lambda case: bounded(case[0], case[1], case[0].l2_distance), cases),
        corrected=verify(lambda case: bounded(case[0], case[1], case[0].chi_square_distance), cases),
        sides_for_two_states=[example.l2_distance(1, 0), example.slem() ** 2 / example.stationary()[0]],
    )


@claim("gharan-thm-7.6-mixing", "Theorem 7.6", "τₓ(ε) ≤ ln(1/(ε π(x))) / (1 - λ*)")
def spectral_bound() -> Found:
    """The lazy walk on a connected graph of up to 5 vertices, from each start x, at ε = 1/4 and 1/10."""

    def bounded(chain: Chain, x: Any, eps: Fraction) -> bool:
        time, budget = chain.mixing_time(eps, x), log(1 / (eps * chain.stationary()[x]))
        return true_of_slem(chain, lambda slem: at_most(time * (1 - slem), budget))

    cases = [(chain, x, Fraction(1, k)) for chain in _lazy_walks(5) for x in chain.states for k in (4, 10)]
    return Found(verify(lambda case: bounded(*case), cases))
