import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from flint import arb, ctx, fmpq
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import exact
from exact import MarkovChain

STEPS = 60


def flipping(p):
    return MarkovChain([[1 - p, p], [p, 1 - p]])


@given(st.data(), st.sampled_from([(0, 0, 1, 1, 2, 5), (0, 0, 0, 0, 1)]))
@settings(max_examples=120)
def test_ties_and_near_ties_against_plain_powers(plain, data, weights):
    """eps is a distance that occurs, or a hair off it. Sparse matrices bring periods and transient states."""
    matrix = data.draw(plain.matrices(5, weights))
    chain = MarkovChain(matrix)
    assume(len(chain.recurrent_classes()) == 1)
    table = plain.distances(matrix, chain.stationary(), STEPS)
    for start, distances in [(None, table.max(axis=1)), *enumerate(table.T)]:
        t = data.draw(st.integers(0, 8))
        assert chain.distance(t, start) == distances[t]
        for eps in {distances[t], max(distances[t] - Fraction(1, 10**40), 0), Fraction(1, 2), 0}:
            assert min(chain.mixing_time(eps, start), STEPS) == next(iter(np.flatnonzero(distances <= eps)), STEPS)


def test_a_periodic_chain_mixes_from_a_start_that_is_spread_over_its_phases():
    square = MarkovChain.from_graph(nx.cycle_graph(4))
    assert square.mixing_time(0, {0: "1/2", 1: "1/2"}) == 1
    assert square.mixing_time("1/4", {0: "3/4", 1: "1/4"}) == 1
    assert square.mixing_time("1/5", {0: "3/4", 1: "1/4"}) == math.inf


@given(st.integers(2, 40))
@example(6)
@settings(max_examples=8)
def test_a_slow_chain_against_its_closed_form(exponent):
    """The distance is (1 - 2p)^t / 2."""
    with ctx.workprec(400):
        expected = (-arb(2).log() / arb(1 - fmpq(2, 10**exponent)).log()).ceil().unique_fmpz()
    assert flipping(Fraction(1, 10**exponent)).mixing_time() == int(expected)


def test_a_tie_at_a_late_time():
    chain, eps = flipping(Fraction(1, 1000)), Fraction(499, 500) ** 3000 / 2
    assert chain.mixing_time(eps) == 3000
    assert chain.mixing_time(eps - Fraction(1, 10**9000)) == 3001


def test_many_starts_tie_at_once(plain):
    chain = MarkovChain.from_graph(nx.barbell_graph(6, 0))
    distances = plain.distances(np.array(chain.matrix()), chain.stationary(), 13).max(axis=1)
    assert chain.distance(12) == distances[12]
    assert chain.mixing_time(distances[12]) == 12


def test_steps_and_squares_agree_on_the_lazy_cube():
    """By symmetry the distance is that of the Hamming weight, a small chain."""
    n = 9
    cube = MarkovChain.from_graph(nx.hypercube_graph(n)).lazy()
    weight = MarkovChain.from_kernel(lambda k: {k - 1: Fraction(k, n), k + 1: Fraction(n - k, n)}, 0).lazy()
    for eps in ("0.9", "1/4", "1e-6"):
        assert cube.mixing_time(eps) == cube.mixing_time(eps, (0,) * n) == weight.mixing_time(eps, 0)


def test_a_large_slow_chain_is_refused():
    with pytest.raises(exact.LimitError, match=r"mixes too slowly.*larger `limit`"):
        MarkovChain.from_graph(nx.cycle_graph(301)).mixing_time(limit=10**6)


@pytest.mark.parametrize("start", [None, (0, 0)])
def test_a_metastable_chain_mixes_as_its_two_blocks_do(start):
    """Each step forgets the place within a block by half, and changes block with a tiny chance."""
    p, places = Fraction(1, 10**25), range(21)

    def step(state):
        side, x = state
        inside = {y: Fraction(y + 1, 462) + Fraction(y == x, 2) for y in places}
        return {(s, y): (1 - p if s == side else p) * q for s in (0, 1) for y, q in inside.items()}

    assert MarkovChain.from_kernel(step, (0, 0)).mixing_time(start=start) == flipping(p).mixing_time()
