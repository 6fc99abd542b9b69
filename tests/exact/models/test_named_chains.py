import itertools
import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy

import exact
import numeric
from exact import InputError, LimitError, MarkovChain, models

HOUSE, VEE = nx.house_graph(), nx.DiGraph([("a", "b"), ("a", "c"), ("d", "c")])
TRIANGLE = models.simplex(2, 3)
SMALL = {
    "hypercube": lambda: models.hypercube_walk(3),
    "lazy hypercube": lambda: models.hypercube_walk(3).lazy("1/3"),
    "torus": lambda: models.torus_walk(3),
    "move to top": lambda: models.move_to_top(3),
    "top to random": lambda: models.top_to_random(3),
    "transpositions": lambda: models.random_transpositions(3),
    "riffle": lambda: models.riffle(3),
    "glauber colourings": lambda: models.colourings(nx.path_graph(3), 3),
    "metropolis colourings": lambda: models.colourings(nx.path_graph(3), 3, "metropolis"),
    "glauber ising": lambda: models.ising(nx.path_graph(3), 2, "2/3"),
    "metropolis ising": lambda: models.ising(nx.path_graph(3), 2, "2/3", "metropolis"),
    "independent sets": lambda: models.independent_sets(HOUSE, 2),
    "spanning trees": lambda: models.spanning_trees(HOUSE),
    "adjacent swaps": lambda: models.linear_extensions(VEE),
    "any swaps": lambda: models.linear_extensions(VEE, "any"),
    "grid": lambda: models.grid_walk(TRIANGLE),
    "flat grid": lambda: models.grid_walk(models.transportation_polytope([2, 2], [1, 1, 2])),
}
ON_INTEGERS = {
    "ruin": lambda: models.gamblers_ruin(4, "1/3"),
    "reflecting": lambda: models.reflecting_walk(4, "1/3"),
    "streak": lambda: models.winning_streak(4, "1/3"),
    "ehrenfest": lambda: models.ehrenfest(4),
    "birth and death": lambda: models.birth_death(4, lambda x: Fraction(1, x + 2), "1/4"),
    "cycle": lambda: models.cycle_walk(4),
    "complete": lambda: models.complete_walk(4),
    "star": lambda: models.star_walk(3),
    "barbell": lambda: models.barbell_walk(3),
    "lollipop": lambda: models.lollipop_walk(3, 2),
}
GRID = nx.grid_2d_graph(12, 12)
HUGE = {
    "ruin": lambda: models.gamblers_ruin(10**30),
    "reflecting": lambda: models.reflecting_walk(10**30, "1/3"),
    "complete": lambda: models.complete_walk(10**30),
    "barbell": lambda: models.barbell_walk(10**9),
    "hypercube": lambda: models.hypercube_walk(500).lazy(),
    "move to top": lambda: models.move_to_top(52),
    "transpositions": lambda: models.random_transpositions(52),
    "riffle": lambda: models.riffle(52),
    "colourings": lambda: models.colourings(GRID, 3),
    "ising": lambda: models.ising(GRID, 1.5),
    "independent sets": lambda: models.independent_sets(GRID),
    "spanning trees": lambda: models.spanning_trees(GRID),
    "extensions": lambda: models.linear_extensions(nx.grid_2d_graph(12, 12).edges),
    "grid": lambda: models.grid_walk(models.simplex(12), "1/200"),
    "coarse grid": lambda: models.grid_walk(models.simplex(30), "1/8"),
    "tight colourings": lambda: models.colourings(nx.cycle_graph(30), 3),
    "dense independent sets": lambda: models.independent_sets(nx.random_regular_graph(10, 80, seed=0)),
    "few spanning trees": lambda: models.spanning_trees(nx.grid_2d_graph(5, 5)),
    "narrow extensions": lambda: models.linear_extensions(nx.grid_2d_graph(2, 18).edges),
}


def normalized(weights):
    total = sum(weights.values())
    return {x: Fraction(weight) / total for x, weight in weights.items()}


@pytest.mark.parametrize("build", [*SMALL.values(), *ON_INTEGERS.values()], ids=[*SMALL, *ON_INTEGERS])
def test_the_sampler_has_exactly_the_law_of_step(build, monkeypatch):
    monkeypatch.setattr("exact.models.lines.LISTED_TRANSITIONS", 0)
    chain = build()
    drawn = MarkovChain.from_sampler(chain.draw, chain.start)
    assert set(drawn.states) == set(chain.states)
    assert all(drawn.step(x) == chain.step(x) for x in chain.states)


@pytest.mark.parametrize("name", ["glauber ising", "lazy hypercube", "riffle", "spanning trees"])
def test_long_runs_pass_the_trace_check(name):
    chain = SMALL[name]()
    assert numeric.check_trace(numeric.sample(chain, 3000, rng=1), chain).passed
    squared = MarkovChain({x: chain.distribution(2, x) for x in chain.states})
    assert numeric.check_trace(numeric.sample(chain, 3000, rng=2, thin=2), squared).passed


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_model_is_sampled_and_refuses_exact_questions_unlisted(name):
    chain = HUGE[name]()
    draws = numeric.sample(chain, 30, chains=2, thin=5, rng=0)
    assert draws.shape == (2, 30) and len(set(draws.flat)) > 2
    assert all(x in chain for x in draws.flat)
    assert None not in chain and (0.5,) not in chain and -1 not in chain
    chain._listing = None
    with pytest.raises(LimitError, match="states, past the limit"):
        chain.stationary()


@pytest.mark.parametrize("name", SMALL)
def test_the_limit_is_sharp(name):
    size = SMALL[name]().size
    chain = SMALL[name]()
    assert all(bound <= size for bound in chain._at_least())
    chain.limit = size - 1
    with pytest.raises(LimitError):
        chain.stationary()


@pytest.mark.parametrize("n", [3, 4, 5])
def test_graph_walks_are_those_on_networkx_graphs(n):
    for chain, graph in [
        (models.path_walk(n), nx.path_graph(n)),
        (models.cycle_walk(n), nx.cycle_graph(n)),
        (models.complete_walk(n), nx.complete_graph(n)),
        (models.star_walk(n), nx.star_graph(n)),
        (models.barbell_walk(n), nx.barbell_graph(n, 0)),
        (models.lollipop_walk(n, n - 2), nx.lollipop_graph(n, n - 2)),
        (models.hypercube_walk(n), nx.hypercube_graph(n)),
        (models.torus_walk(n), nx.grid_2d_graph(n, n, periodic=True)),
    ]:
        expected = MarkovChain.from_graph(graph)
        assert {x: chain.step(x) for x in chain.states} == {x: expected.step(x) for x in graph}


def test_one_crowded_state_does_not_make_a_chain_too_large():
    assert models.star_walk(16_000).explicit().size == 16_001


def test_symbolic_two_state_chain():
    p, q = sympy.symbols("p q")
    assert models.two_state(p, q).stationary() == {0: q / (p + q), 1: p / (p + q)}


def test_symbolic_gamblers_ruin():
    p, n = sympy.Symbol("p"), 7
    chain, odds = models.gamblers_ruin(n, p), (1 - p) / p
    wins, times = chain.hitting_probabilities([n]), chain.absorption_times()
    for k in range(n + 1):
        win = (1 - odds**k) / (1 - odds**n)
        assert sympy.cancel(wins[k] - win) == 0
        assert sympy.cancel(times[k] - (k - n * win) / (1 - 2 * p)) == 0


def test_laws_on_integers():
    assert models.gamblers_ruin(3, "1/3").hitting_probabilities([3])[1] == Fraction(1, 7)
    assert models.reflecting_walk(3, "1/3").stationary() == normalized({0: 4, 1: 6, 2: 3, 3: 1})
    assert models.winning_streak(3).stationary() == normalized({0: 4, 1: 2, 2: 1, 3: 1})
    assert models.ehrenfest(5).stationary() == normalized({k: math.comb(5, k) for k in range(6)})
    assert models.birth_death(2, "1/2", "1/4").stationary() == normalized({0: 1, 1: 2, 2: 4})
    assert models.gamblers_ruin(2, 1).matrix() == [[1, 0, 0], [0, 0, 1], [0, 0, 1]]


def test_fifty_two_cards():
    deck = models.riffle(52)
    published = [0.924, 0.614, 0.334, 0.167, 0.085, 0.043]
    assert [round(float(deck.distance(t)), 3) for t in range(5, 11)] == published
    assert [deck.mixing_time(eps) for eps in ("1/4", "1/2", 1, 0)] == [8, 7, 0, math.inf]
    assert deck.mixing_time(deck.distance(7)) == 7
    assert deck.relaxation_time() == 2


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_the_riffle_closed_forms_agree_with_its_matrix(n):
    deck = models.riffle(n)
    listed = deck.explicit()
    assert [deck.distance(t) for t in range(6)] == [listed.distance(t) for t in range(6)]
    assert deck.mixing_time("1/50") == listed.mixing_time("1/50")
    assert (deck.eigenvalues(), deck.slem()) == (listed.eigenvalues(), listed.slem())
    assert deck.distance(1, listed.stationary()) == 0


def test_shuffles_move_the_right_cards():
    deck = (2, 0, 1)
    assert set(models.move_to_top(3).step(deck)) == {deck, (0, 2, 1), (1, 2, 0)}
    assert set(models.top_to_random(3).step(deck)) == {deck, (0, 2, 1), (0, 1, 2)}
    assert models.random_transpositions(3).step(deck) == normalized({deck: 3, (0, 2, 1): 2, (1, 0, 2): 2, (2, 1, 0): 2})
    assert (1, 0, 2) in models.riffle(3).step((0, 1, 2)) and (2, 1, 0) not in models.riffle(3).step((0, 1, 2))


@pytest.mark.parametrize("dynamics", ["glauber", "metropolis"])
def test_graph_models_keep_their_gibbs_laws(dynamics):
    for G in [*models.connected_graphs(4, 1), nx.empty_graph(2), nx.MultiGraph([(0, 1), (0, 1), (1, 2)])]:
        n, edges = len(G), list(G.edges())
        gibbs = {
            x: Fraction(3, 2) ** sum(x[u] * x[v] for u, v in edges) * Fraction(1, 2) ** sum(x)
            for x in itertools.product((1, -1), repeat=n)
        }
        assert models.ising(G, "3/2", "1/2", dynamics).stationary() == normalized(gibbs)
        hard = {x: 3 ** sum(x) for x in itertools.product((0, 1), repeat=n) if not any(x[u] * x[v] for u, v in edges)}
        assert models.independent_sets(G, 3, dynamics).stationary() == normalized(hard)
        chain = models.colourings(G, 4, dynamics)
        assert chain.states == [x for x in itertools.product(range(4), repeat=n) if all(x[u] != x[v] for u, v in edges)]
        assert all(p == chain.probability(y, x) for x in chain.states[:9] for y, p in chain.step(x).items())


def test_symbolic_spin_systems():
    w = sympy.Symbol("w", positive=True)
    assert sympy.cancel(models.ising(nx.path_graph(2), w).stationary()[1, 1] - w**2 / (2 * w**2 + 2)) == 0
    assert (
        sympy.cancel(models.independent_sets(nx.path_graph(3), w).stationary()[0, 0, 0] - 1 / (w**2 + 3 * w + 1)) == 0
    )


def test_spanning_trees_are_uniform_and_as_many_as_kirchhoff_says():
    for G in [*models.connected_graphs(4, 1), HOUSE, nx.MultiGraph([(0, 1), (0, 1), (1, 2), (2, 0)])]:
        count = round(nx.number_of_spanning_trees(G))
        assert list(models.spanning_trees(G).stationary().values()) == [Fraction(1, count)] * count


@pytest.mark.parametrize("swaps", ["adjacent", "any"])
def test_linear_extensions_are_uniform_and_fill_the_order_polytope(swaps):
    for poset in [*models.posets(4), nx.path_graph(4, nx.DiGraph)]:
        orders = dict.fromkeys(map(tuple, nx.all_topological_sorts(poset)), 1)
        assert models.linear_extensions(poset, swaps).stationary() == normalized(orders)
        assert models.order_polytope(poset).volume() * math.factorial(len(poset)) == len(orders)


def test_the_grid_walk_has_every_grid_point_even_when_they_are_not_connected():
    assert models.grid_walk(TRIANGLE).step((0, 0)) == normalized({(0, 0): 2, (1, 0): 1, (0, 1): 1})
    sliver = models.alcoved_polytope([2, 2], {(0, 1): ("-1/2", "1/2")})
    assert models.grid_walk(sliver).recurrent_classes() == [[(0, 0)], [(1, 1)], [(2, 2)]]
    assert models.grid_walk(sliver, "1/2").is_irreducible()
    assert models.grid_walk(exact.Polytope.from_points([[1, 2]]), "1/2").stationary() == {(2, 4): 1}


def test_named_polytopes():
    assert models.cube(3, "1/2").volume() == Fraction(1, 8)
    assert models.simplex(4, 2).volume() == Fraction(16, 24)
    assert models.cross_polytope(4, "1/2").volume() == Fraction(1, 24)
    assert models.alcoved_polytope([3, 1], {(0, 1): (1, None)}).vertices() == [(1, 0), (2, 1), (3, 0), (3, 1)]
    assert models.transportation_polytope([1, 2], [1, 1, 1]).vertices()[0] == (0, 0, 1, 1, 1, 0)
    assert models.birkhoff_polytope(3).ehrhart()(2) == 21


def test_a_cross_polytope_is_sampled_without_its_facets():
    norms = abs(numeric.sample(models.cross_polytope(50, 2), 1000, start=[0] * 50, rng=0)).sum(axis=2)
    assert norms.max() <= 2 and np.mean((norms / 2) ** 50) == pytest.approx(0.5, abs=0.02)
    with pytest.raises(InputError, match="outside the polytope"):
        numeric.sample(models.cross_polytope(50), 1, start=[0.1] * 50)
    P = models.cross_polytope(3, "3/2")
    assert numeric.check_draws(numeric.sample(P, 4000, 1, rng=0)[0], exact.Polytope(P.A, P.b)).passed
    assert (1, "-1/2", 0) in P and (1, "-1/2", "1/9") not in P
    assert P.holds(np.array([[1, -0.5, 0], [1, -0.5, 0.1]])).tolist() == [True, False]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: models.gamblers_ruin(5, 2), "p must lie between 0 and 1"),
        (lambda: models.gamblers_ruin(0), "n must be at least 1"),
        (lambda: models.birth_death(3, "2/3", "2/3"), "sum to 4/3"),
        (lambda: models.ising([(0, 1)], 2), "undirected NetworkX graph"),
        (lambda: models.ising(HOUSE, 0), "exp_beta must be positive"),
        (lambda: models.ising(HOUSE, sympy.Symbol("w"), dynamics="metropolis"), "needs rational"),
        (lambda: models.colourings(HOUSE, 3, "gibs"), "dynamics must be one of"),
        (lambda: models.colourings(HOUSE, 2), "no proper colouring"),
        (lambda: models.colourings(HOUSE, 3, start=[0] * 5), "is not a state"),
        (lambda: models.colourings(nx.Graph([(0, 0)]), 3), "loop at node 0"),
        (lambda: models.spanning_trees(nx.empty_graph(2)), "not connected"),
        (lambda: models.linear_extensions([(1, 2), (2, 1)]), "have the cycle"),
        (lambda: models.grid_walk(exact.Polytope([[3], [-3]], [2, -1])), "no point of the grid"),
        (lambda: models.grid_walk(TRIANGLE, start=(3, 3)), "is not a state"),
        (lambda: models.alcoved_polytope([1, 1], {(0, 2): (0, 1)}), "two coordinates from 0 to 1"),
        (lambda: models.transportation_polytope([1], [2]), "the rows sum to 1"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(InputError, match=message):
        build()


@pytest.mark.parametrize(
    "work",
    [
        lambda: models.hypercube_walk(10**12),
        lambda: models.cube(10**6),
        lambda: models.cross_polytope(50).facets(),
        lambda: models.ising(GRID, sympy.Symbol("w")),
        lambda: models.birkhoff_polytope(10**12),
        lambda: models.riffle(52).step(tuple(range(52))),
        lambda: models.riffle(52).distance(10**12),
        lambda: models.complete_walk(10**12).step(0),
        lambda: models.complete_walk(10**4).stationary(),
    ],
)
def test_huge_work_is_refused(work):
    with pytest.raises(LimitError):
        work()
