import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exact
from exact import MarkovChain

p, q = sympy.symbols("p q")
SOMEWHERE = {p: sympy.Rational(2, 7), q: sympy.Rational(1, 5)}


def at(law):
    return {x: value.subs(SOMEWHERE) if isinstance(value, sympy.Expr) else value for x, value in law.items()}


def test_the_two_state_chain():
    chain = MarkovChain([[1 - p, p], [q, 1 - q]])
    assert chain.stationary() == {0: q / (p + q), 1: p / (p + q)}
    assert chain.hitting_times([1]) == {0: 1 / p, 1: 0}
    assert chain.eigenvalues() == {1: 1, 1 - p - q: 1}
    assert chain.is_reversible()
    assert chain.lazy().probability(0, 1) == p / 2
    with pytest.raises(exact.InputError, match="give values with `subs`"):
        chain.mixing_time()


def test_gamblers_ruin_of_dozens_of_states():
    n, odds = 40, (1 - p) / p
    chain = MarkovChain.from_kernel(lambda k: {k + 1: p, k - 1: 1 - p} if 0 < k < n else {k: 1}, 1)
    assert sympy.cancel(chain.hitting_probabilities([n])[7] - (1 - odds**7) / (1 - odds**n)) == 0
    assert chain.hitting_times([n])[7] == math.inf


@given(st.lists(st.sampled_from([0, 0, 1, 2, p, q, 1 / (1 + p * q)]), min_size=16, max_size=16))
@settings(max_examples=15)
def test_solving_commutes_with_substituting(weights):
    chain = MarkovChain((np.reshape(weights, (4, 4)) + p * np.eye(4, dtype=int)).tolist(), normalize=True)
    numbers = chain.subs(SOMEWHERE)
    assert list(map(at, chain.stationary_distributions())) == numbers.stationary_distributions()
    assert list(map(at, chain.absorption_probabilities())) == numbers.absorption_probabilities()
    assert at(chain.hitting_times([0])) == numbers.hitting_times([0])
    assert at(chain.distribution(2, 1)) == numbers.distribution(2, 1)
    assert numbers.is_reversible() or not chain.is_reversible()


def test_weights_that_are_no_polynomials():
    chain = MarkovChain.from_graph(nx.Graph([(0, 1, {"weight": sympy.exp(-p)}), (1, 2)]))
    assert sympy.simplify(chain.stationary()[0] - 1 / (2 + 2 * sympy.exp(p))) == 0
    assert chain.subs({p: 0}).stationary()[0] == Fraction(1, 4)


def test_a_symbolic_row_must_sum_to_one():
    with pytest.raises(exact.InputError, match=r"row 0 sums to p \+ q"):
        MarkovChain([[p, q], [0, 1]])
    with pytest.raises(exact.InputError, match="is not a number"):
        MarkovChain([[p, "1 - p"], [0, 1]])
