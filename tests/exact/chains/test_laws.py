import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact import MarkovChain


def as_array(law):
    return np.array(list(law.values()))


def test_the_first_example(example):
    assert list(example.stationary().values()) == [Fraction(n, 58) for n in (12, 15, 11, 20)]
    assert example.distribution(2, "A")["B"] == Fraction(1, 6)
    assert (example.mixing_time(), example.is_reversible(), example.period()) == (3, False, 1)


@given(st.data())
def test_structure_against_networkx(plain, data):
    chain = MarkovChain(data.draw(plain.matrices(6, (0, 0, 0, 0, 1))))
    graph = chain.graph()
    assert chain.communicating_classes() == sorted(map(sorted, nx.strongly_connected_components(graph)))
    assert chain.recurrent_classes() == sorted(map(sorted, nx.attracting_components(graph)))
    for members in chain.recurrent_classes():
        assert chain.period(members[0]) == math.gcd(*map(len, nx.simple_cycles(graph.subgraph(members))))


@given(st.data())
def test_laws_and_passages_satisfy_their_equations(plain, data):
    matrix = data.draw(plain.matrices())
    chain = MarkovChain(matrix)
    laws = list(map(as_array, chain.stationary_distributions()))
    assert all(law.sum() == 1 and (law @ matrix == law).all() for law in laws)
    assert chain.is_reversible() == all(((flow := law[:, None] * matrix) == flow.T).all() for law in laws)
    assert (sum(map(as_array, chain.absorption_probabilities())) == 1).all()
    chances, times = chain.hitting_probabilities([0]), chain.hitting_times([0])
    for x in chain.states[1:]:
        assert (chances[x] > 0) == nx.has_path(chain.graph(), x, 0)
        assert chances[x] == sum(p * chances[y] for y, p in chain.step(x).items())
        assert times[x] == (1 + sum(p * times[y] for y, p in chain.step(x).items()) if chances[x] == 1 else math.inf)
    assert chain.return_time(0) == 1 + sum(p * times[y] for y, p in chain.step(0).items())


def test_the_sparse_solver_on_a_planted_law():
    """A sum of cycles is a balanced flow, so the stationary law is proportional to the throughput."""
    rng, graph = np.random.default_rng(1), nx.MultiDiGraph()
    for length, weight in [(300, 1), (200, 10**30), (250, 7), (3, 2)]:
        nx.add_cycle(graph, rng.permutation(300)[:length].tolist(), weight=weight)
    chain, total = MarkovChain.from_graph(graph), sum(weight for *_, weight in graph.edges(data="weight"))
    law, times = chain.stationary(), chain.hitting_times(0)
    assert law == {x: Fraction(flow, total) for x, flow in graph.out_degree(weight="weight")}
    assert 1 + sum(p * times[y] for y, p in chain.step(0).items()) == 1 / law[0]


@given(st.data(), st.integers(0, 40))
def test_laws_after_t_steps(plain, data, t):
    matrix = data.draw(plain.matrices())
    start = np.full(len(matrix), Fraction(1, len(matrix)))
    law = MarkovChain(matrix).distribution(t, dict(enumerate(start)))
    assert (as_array(law) == start @ np.linalg.matrix_power(matrix, t)).all()


def test_a_huge_time_is_answered_or_refused_at_once(example):
    assert MarkovChain([[0, 1], [1, 0]]).distribution(10**30 + 1, 0) == {0: 0, 1: 1}
    with pytest.raises(exact.LimitError, match="larger `limit`"):
        example.distance(10**12)


def test_related_chains(example):
    law, backwards = example.stationary(), example.reversed()
    assert example.lazy().stationary() == backwards.stationary() == law
    assert example.lazy("1/4").probability("A", "A") == Fraction(3, 8)
    assert backwards.reversed().matrix() == example.matrix()
    assert law["A"] * example.probability("A", "C") == law["C"] * backwards.probability("C", "A")


def test_metropolis_keeps_its_target():
    chain = MarkovChain.from_graph(nx.lollipop_graph(4, 2)).metropolis(lambda x: x)
    assert chain.stationary() == {x: Fraction(x, 15) for x in range(6)}
    assert chain.is_reversible()


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (lambda c: c.hitting_times(["Z"]), "the target 'Z' is not a state"),
        (lambda c: c.distribution(-1, "A"), "t must be at least 0"),
        (lambda c: c.distribution(1, {"A": "1/2"}), "start sums to 1/2"),
        (lambda c: c.mixing_time(2), "eps must lie between 0 and 1"),
        (lambda c: c.probability("A", ["B"]), "is not a state"),
        (lambda c: c.metropolis({"A": 1}), "no value for the state 'B'"),
    ],
)
def test_bad_arguments_are_named(example, question, message):
    with pytest.raises(exact.InputError, match=message):
        question(example)
