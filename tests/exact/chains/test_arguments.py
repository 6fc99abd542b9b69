"""Labels, frames and laws as users pass them, and chains as they travel to other processes."""

import math
import pickle
from fractions import Fraction

import pandas as pd
import pytest
import sympy

import exact

P = [["1/2", "1/2"], ["1/4", "3/4"]]


def rounded_coin(_):
    return {0: 0.7, 1: 1 - 0.7}


def test_the_empty_tuple_is_not_a_default_place_to_stop():
    chain = exact.MarkovChain(P, [(), (1,)])
    assert not chain.is_martingale([0, 1], rate="-1/4")
    assert chain.is_martingale([0, 1], rate="-1/4", until=[()])


@pytest.mark.parametrize(
    ("index", "columns", "states"),
    [("ab", "ba", "xy"), ([1, 2], ["2", "1"], None), ([False, True], [True, False], None)],
)
def test_a_frame_is_read_by_its_labels(index, columns, states):
    frame = pd.DataFrame([row[::-1] for row in P], index=list(index), columns=list(columns))
    assert exact.MarkovChain(frame, states).matrix() == exact.MarkovChain(P).matrix()


def test_a_series_is_read_by_its_labels():
    chain = exact.MarkovChain(P, [1, 0])
    assert chain.drift(pd.Series({0: 5, 1: 7})) == chain.drift({0: 5, 1: 7}) == {1: -1, 0: Fraction(1, 2)}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: exact.MarkovChain(pd.DataFrame(P, index=list("ab"), columns=list("bc"))), "same labels"),
        (lambda: exact.MarkovChain(P, {"a", "b"}), "no order"),
        (lambda: exact.MarkovChain(P).drift({0, 1}), "in order"),
        (lambda: exact.MarkovChain(P).subs({"p": 1}), "symbols as keys"),
    ],
)
def test_what_cannot_be_matched_to_states_is_refused(call, cause):
    with pytest.raises(exact.InputError, match=cause):
        call()


def test_rounded_floats_are_read_alike_in_laws_and_matrices():
    chain, law = exact.LazyChain(rounded_coin, 0), {0: Fraction(7, 10), 1: Fraction(3, 10)}
    assert chain.step(0) == chain.distribution(0, rounded_coin(0)) == chain.stationary() == law


def test_a_large_float_is_the_decimal_it_prints_as():
    assert (exact.rational(1e23), exact.rational(-1e300), exact.rational(2.0**70)) == (10**23, -(10**300), 2**70)


def test_every_kind_of_chain_can_be_pickled():
    p = sympy.Symbol("p")
    for chain in exact.MarkovChain(P), exact.MarkovChain([[1 - p, p], [1, 0]]), exact.LazyChain(rounded_coin, 0).lazy():
        law = chain.stationary()
        assert pickle.loads(pickle.dumps(chain)).hitting_times([0]) == chain.hitting_times([0])
        assert pickle.loads(pickle.dumps(chain)).stationary() == law
    assert pickle.loads(pickle.dumps(exact.MarkovChain(P).coupling())).coalescence_time() == 2


def test_a_reversible_chain_with_a_symbol_for_each_state():
    n, p = 30, sympy.symbols("p:30")
    chain = exact.MarkovChain({i: {min(i + 1, n - 1): p[i], max(i - 1, 0): 1 - p[i]} for i in range(n)})
    values = {x: sympy.Rational(k + 1, 37) for k, x in enumerate(p)}
    assert chain.is_reversible()
    assert {x: mass.xreplace(values) for x, mass in chain.stationary().items()} == chain.subs(values).stationary()


def test_exact_mixing_is_ruled_out_without_exact_powers():
    chain = exact.MarkovChain.from_rows([{j: 1 + (i * j + i) % 97 for j in range(60)} for i in range(60)], range(60))
    assert chain.mixing_time(0, limit=10**7) == math.inf


def test_a_table_for_too_many_classes_is_refused():
    chain = exact.MarkovChain.from_rows([{i: 1} for i in range(10_000)], range(10_000))
    for question in chain.stationary_distributions, chain.absorption_probabilities:
        with pytest.raises(exact.LimitError, match="each closed class"):
            question()
