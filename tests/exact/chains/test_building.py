from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
import sympy

import exact
from exact import LazyChain, MarkovChain

THIRDS = [[Fraction(1, 3), Fraction(2, 3)], [Fraction(1), Fraction(0)]]
FLOATS = np.array(THIRDS, dtype=float)


@pytest.mark.parametrize(
    "given",
    [
        FLOATS,
        FLOATS.astype(np.float32),
        FLOATS.tolist(),
        scipy.sparse.coo_array(FLOATS),
        scipy.sparse.csr_matrix(FLOATS),
        sympy.Matrix(THIRDS),
        np.array(THIRDS),
        {0: {0: "1/3", 1: "2/3"}, 1: {0: 1}},
    ],
)
def test_every_kind_of_matrix(given):
    assert MarkovChain(given).matrix() == THIRDS


def test_a_spreadsheets_digits_are_read_as_fractions():
    chain = MarkovChain([["0.333333333333333"] * 3, ["0.166666666666667", "0.833333333333333", 0], [0, 0, 1]])
    assert chain.reinterpreted
    assert chain.step(1) == {0: Fraction(1, 6), 1: Fraction(5, 6)}


def test_a_written_fraction_is_never_reread():
    with pytest.raises(exact.InputError, match="sums to 1 - 1e-20"):
        MarkovChain([[f"{10**20 - 1}/{10**20}"]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1.5, -0.5], [0, 1]],), "row 0, column 1 is negative: -0.5"),
        ((np.array([[np.nan, 1], [0, 1]]),), "row 0, column 0 is not a finite number"),
        (([[1, 0], [1]],), "row 1 of P has 1 entries"),
        (([[1, 0, 0], [1, 0, 0]],), "2 rows and 3 columns"),
        (([[[1], 0], [0, 1]],), "row 0, column 0 is not a rational number"),
        (([],), "at least one state"),
        (([[1, 0], [0, 1]], "aa"), "'a' is named twice"),
        (([[1]], "ab"), "2 labels for 1 rows"),
        (({"a": {"b": 1}},), "leads to 'b', which has no row"),
        (([[0.5, 0.2], [0.5, 0.8]],), "may need transposing"),
        (([[0, 0], [0, 1]], None, True), "row 0 is all zero"),
    ],
)
def test_bad_matrices_name_the_cause(arguments, message):
    with pytest.raises(exact.InputError, match=message):
        MarkovChain(*arguments)


def test_a_multigraph_walk_is_proportional_to_degree():
    graph = nx.MultiGraph(["ab", "ac", "ac", "bc", "bd", "cd", "de", "ef", "eg", "fh", "gh"])
    assert MarkovChain.from_graph(graph).stationary() == {x: Fraction(d, 22) for x, d in graph.degree}


def test_weights_loops_and_directions():
    graph = nx.DiGraph([(0, 0, {"weight": 0.5}), (0, 1), (1, 0)])
    assert MarkovChain.from_graph(graph).matrix() == THIRDS
    assert MarkovChain.from_graph(nx.Graph([(0, 0), (0, 1, {"weight": 2})])).matrix() == THIRDS
    with pytest.raises(exact.InputError, match="no edge leaves node 1"):
        MarkovChain.from_graph(nx.DiGraph([(0, 1)]))


def test_a_kernel_is_explored_up_to_its_limit():
    assert MarkovChain.from_kernel(lambda x: {(x + 2) % 6: 1, 1: 0}, 0).states == [0, 2, 4]
    with pytest.raises(exact.LimitError, match="at least 101 states"):
        MarkovChain.from_kernel(lambda x: {x + 1: 1}, 0, limit=100)


def test_a_lazy_chain_is_listed_only_when_small():
    def ring(size):
        return LazyChain(lambda x: {(x + 1) % size: 1}, 0, size=size).lazy("1/3")

    assert ring(3).distance(1) == Fraction(1, 3)
    assert ring(10**30).probability(5, 6) == Fraction(2, 3)
    with pytest.raises(exact.LimitError):
        ring(10**30).stationary()
