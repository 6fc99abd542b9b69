import itertools
import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

import exact
from exact import MarkovChain


def bottleneck(chain, members):
    law = chain.stationary()
    flow = sum(law[x] * p for x in members for y, p in chain.step(x).items() if y not in members)
    return flow / sum(law[x] for x in members)


def subsets(states):
    return (set(s) for k in range(1, len(states)) for s in itertools.combinations(states, k))


@given(st.data())
def test_conductance_against_all_sets(plain, data):
    chain = MarkovChain(data.draw(plain.matrices()))
    assume(chain.is_irreducible() and chain.size > 1)
    law, cut = chain.stationary(), chain.conductance()
    light = [s for s in subsets(chain.states) if 2 * sum(law[x] for x in s) <= 1]
    assert set(cut.states) in light
    assert cut.value == bottleneck(chain, cut.states) == min(bottleneck(chain, s) for s in light)


@pytest.mark.parametrize("scale", [1, 10**30 + 1, 10**200 + 1])
def test_the_compiled_search_against_all_sets(scale):
    graph = nx.gnp_random_graph(13, 0.4, seed=3)
    nx.set_edge_attributes(graph, {edge: scale ** (k % 2) + k % 3 for k, edge in enumerate(graph.edges)}, "weight")
    ratios = (Fraction(nx.cut_size(graph, s, weight="weight"), len(s)) for s in subsets(graph) if len(s) <= 6)
    assert exact.edge_expansion(graph).value == min(ratios)


def test_cuts_of_larger_graphs():
    assert exact.edge_expansion(nx.hypercube_graph(5)).value == 1
    assert exact.edge_expansion(nx.complete_graph(22)).value == 11
    assert exact.edge_expansion(nx.empty_graph(30)).value == 0
    assert MarkovChain.from_graph(nx.cycle_graph(100)).conductance().value == Fraction(1, 50)
    with pytest.raises(exact.LimitError, match="larger `limit`"):
        exact.edge_expansion(nx.complete_graph(40), limit=10**6)


@given(st.data())
def test_cover_time_against_the_chain_that_remembers_its_visits(plain, data):
    chain = MarkovChain(data.draw(plain.matrices(4)))
    start = (0, frozenset([0]))
    visits = MarkovChain.from_kernel(lambda s: {(y, s[1] | {y}): p for y, p in chain.step(s[0]).items()}, start)
    assert chain.cover_time(0) == visits.hitting_times([s for s in visits.states if len(s[1]) == chain.size])[start]


def test_known_cover_and_commute_times():
    cycle = MarkovChain.from_graph(nx.cycle_graph(30))
    assert (cycle.cover_time(0), cycle.commute_time(0, 10), cycle.diameter()) == (435, 400, 15)
    assert MarkovChain.from_graph(nx.complete_graph(8)).cover_time(0) == sum(Fraction(7, k) for k in range(1, 8))


def test_relative_distances(example):
    law, after = (np.array(list(d.values())) for d in (example.stationary(), example.distribution(3, "A")))
    assert example.l2_distance(3, "A") ** 2 == example.chi_square_distance(3, "A") == sum(after**2 / law) - 1
    assert example.linf_distance(3, "A") == max(abs(after / law - 1)) <= example.linf_distance(3)
    assert MarkovChain([["1/2", "1/2"], [0, 1]]).l2_distance(5) == math.inf


def test_martingales_of_the_fair_game():
    game = MarkovChain.from_kernel(lambda k: {k - 1: "1/2", k + 1: "1/2"} if 0 < k < 6 else {k: 1}, 3)
    assert game.is_martingale(lambda k: k)
    assert game.is_martingale(lambda k: sympy.Symbol("a") * k)
    assert not game.is_martingale(lambda k: k * k, rate=1)
    assert game.is_martingale(lambda k: k * k, rate=1, until=[0, 6])


def test_the_coupon_collector_coupling_of_the_cube():
    n, moves = 3, list(itertools.product(range(3), (0, 1)))

    def together(x, y):
        pairs = [tuple((*z[:i], bit, *z[i + 1 :]) for z in (x, y)) for i, bit in moves]
        return {pair: Fraction(pairs.count(pair), 2 * n) for pair in pairs}

    cube = MarkovChain.from_graph(nx.hypercube_graph(n)).lazy()
    coupling, corners = cube.coupling(together), ((0, 0, 0), (1, 1, 1))
    assert coupling.contraction(lambda x, y: sum(a != b for a, b in zip(x, y))).value == Fraction(2, 3)
    assert coupling.coalescence_time() == coupling.coalescence_time(*corners) == Fraction(11, 2)
    assert coupling.apart_after(3, *corners) == Fraction(7, 9)
    with pytest.raises(exact.InputError, match="with probability 1, not 1/2"):
        cube.coupling(lambda x, y: {(x, y): 1}).coalescence_time()
    assert MarkovChain([[0, 1], [1, 0]]).coupling().coalescence_time(0, 1) == math.inf


@given(st.data(), st.sampled_from(["1/4", "1/100", "0.49", "0.9"]), st.booleans())
def test_bounds_enclose_the_mixing_time(plain, data, eps, reversible):
    chain = MarkovChain(data.draw(plain.matrices()))
    table = (chain.metropolis(lambda k: k + 1).lazy() if reversible else chain).bounds(eps)
    for row in table:
        assert (row.value is None) == bool(row.reason)
        if row.value is not None:
            assert row.value <= table.mixing_time if row.side == "lower" else row.value >= table.mixing_time


def test_bounds_of_a_bottleneck(example):
    table = MarkovChain([["0.99", "0.01"], ["0.01", "0.99"]]).bounds()
    assert (table.mixing_time, [row.value for row in table]) == (35, [34, 25, 1, 104, 41589])
    assert example.bounds()["spectral"].reason == "the chain is not reversible"
