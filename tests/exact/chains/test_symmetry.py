"""One start stands for its orbit, and floats choose among the rest."""

import math
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import exact


def lazy_walk(graph):
    return exact.MarkovChain.from_graph(graph).lazy()


def cycle(n, forward=1):
    return exact.MarkovChain.from_rows([{(i - 1) % n: 1, i: 2, (i + 1) % n: forward} for i in range(n)], range(n))


@pytest.mark.parametrize(
    ("graph", "orbits"),
    [
        (nx.hypercube_graph(7), 1),
        (nx.cycle_graph(101), 1),
        (nx.complete_graph(40), 1),
        (nx.star_graph(60), 2),
        (nx.path_graph(41), 21),
        (nx.grid_2d_graph(6, 6), 6),
        (nx.random_regular_graph(3, 60, seed=1), 60),
    ],
)
def test_orbits(graph, orbits):
    assert len(lazy_walk(graph).table.representatives) == orbits


def test_a_difference_that_floats_cannot_see_breaks_a_symmetry():
    big = 10**30
    rows = [{i: big + (i == 7), (i + 1) % 40: big} for i in range(40)]
    assert exact.MarkovChain.from_rows(rows, range(40)).table.representatives == list(range(40))


@pytest.mark.parametrize("seed", range(6))
def test_the_worst_start_is_the_worst_of_all_starts(seed):
    """Copies of a random block around a ring, in a shuffled order."""
    rng, side, copies = random.Random(seed), 12, 3
    n, block = side * copies, [{1: 1, rng.randrange(36): rng.randint(1, 3), 0: 2} for _ in range(side)]
    rows = {i: {(i + d) % n: w for d, w in block[i % side].items()} for i in rng.sample(range(n), n)}
    chain = exact.MarkovChain(rows, normalize=True)
    assert len(chain.table.representatives) <= side
    for question in (chain.distance, chain.linf_distance, chain.chi_square_distance):
        assert question(5) == max(question(5, x) for x in chain.states)
    assert chain.mixing_time("1/10") == max(chain.mixing_time("1/10", x) for x in chain.states)
    assert chain.diameter() == nx.diameter(chain.graph())


def test_a_tie_on_a_large_hypercube():
    d, t = 13, 25
    rows = [{i: d} | {i ^ 1 << k: 1 for k in range(d)} for i in range(2**d)]
    cube = exact.MarkovChain.from_rows(rows, range(2**d))
    squared = sum(math.comb(d, k) * Fraction(d - k, d) ** (2 * t) for k in range(1, d + 1))
    assert cube.chi_square_distance(t) == squared
    assert cube.mixing_time(cube.distance(t)) == t


def test_strides_do_not_step_over_the_mixing_time():
    chain = cycle(60, forward=3)
    by_steps = chain.mixing_time("1/10", limit=400_000)
    assert chain.distance(by_steps) <= Fraction(1, 10) < chain.distance(by_steps - 1)


def test_a_hopeless_search_is_refused_before_it_begins():
    with pytest.raises(exact.LimitError, match="mixes too slowly"):
        cycle(20_000).mixing_time()


def test_a_small_trap_far_away_is_no_reason_to_refuse():
    graph = nx.complete_graph(40)
    graph.add_weighted_edges_from([(0, 40, Fraction(1, 10**15)), (40, 40, 50)])
    assert exact.MarkovChain.from_graph(graph).mixing_time(start=1, limit=100_000) == 1


def test_hubs_in_the_solver():
    rng, n = random.Random(0), 400
    rows = [dict.fromkeys(range(n), 1) if i % 150 == 9 else {9: 1, 159: 2, rng.randrange(n): 5} for i in range(n)]
    chain = exact.MarkovChain.from_rows(rows, range(n))
    times, law = chain.hitting_times([0]), np.array(list(chain.stationary().values()))
    assert all(drift == -1 for x, drift in chain.drift(times).items() if x)
    assert (law @ np.array(chain.matrix()) == law).all()


def test_alike_unknowns_are_merged():
    d = 12
    cube = exact.MarkovChain.from_rows([{i ^ 1 << k: 1 for k in range(d)} for i in range(2**d)], range(2**d))
    assert cube.hitting_times([0], limit=10**5)[1] == 2**d - 1
    shuffle = exact.MarkovChain.from_kernel(
        lambda x: {(x[i], *x[:i], *x[i + 1 :]): "1/6" for i in range(6)}, tuple(range(6))
    )
    assert set(shuffle.stationary(limit=10**3).values()) == {Fraction(1, 720)}
    assert len(shuffle.table.representatives) == 1


@pytest.mark.parametrize("flaw", [0, 1, 2**64])
def test_merging_against_the_equations(flaw):
    """Copies of a block around a ring. A flaw of 2^64 is one that the hashes miss."""
    rng, n = random.Random(1), 240
    block = [{1: 1, rng.randrange(2, n): rng.randint(1, 3), 0: 2} for _ in range(8)]
    rows = [{(i + d) % n: w + flaw * (i == 5) for d, w in block[i % 8].items()} for i in range(n)]
    chain = exact.MarkovChain.from_rows(rows, range(n))
    assert chain.distribution(1, chain.stationary()) == chain.stationary()
    times = chain.hitting_times(range(0, n, 24))
    assert all(drift == -1 for x, drift in chain.drift(times).items() if x % 24)
