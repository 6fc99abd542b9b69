"""Small chains of kinds that other tools got wrong."""

import math
from fractions import Fraction

import pytest

import exact


def matrix(*rows):
    return [row.split() for row in rows]


def values(row):
    return {i: math.inf if x == "inf" else Fraction(x) for i, x in enumerate(row.split())}


def test_a_metastable_chain():
    e, half, third = Fraction(1, 10**20), Fraction(1, 2), Fraction(1, 3)
    rows = [[1 - e, e, 0, 0, 0], [half, half - e, e, 0, 0], [0, third, third, third, 0]]
    chain = exact.MarkovChain([*rows, [0, 0, 2 * e, half - 2 * e, half], [0, 0, 0, 3 * e, 1 - 3 * e]])
    masses = [15 * 10**39, 3 * 10**20, 9, 15 * 10**19, 25 * 10**38]
    assert list(chain.stationary().values()) == [Fraction(x, 17500000000000000000450000000000000000009) for x in masses]


def test_two_closed_classes():
    chain = exact.MarkovChain(
        matrix("1/3 2/3 0 0 0", "3/4 1/4 0 0 0", "1/5 0 1/5 2/5 1/5", "0 0 0 1/6 5/6", "0 0 0 1/2 1/2")
    )
    assert chain.recurrent_classes() == [[0, 1], [3, 4]]
    assert chain.stationary_distributions() == [values("9/17 8/17 0 0 0"), values("0 0 0 3/8 5/8")]
    for question in (chain.stationary, chain.mixing_time, chain.period, lambda: chain.distance(1)):
        with pytest.raises(exact.NotUniqueError, match="2 closed classes"):
            question()


def test_mean_first_passage():
    chain = exact.MarkovChain(matrix("0 1/2 1/2 0 0", "1/4 0 0 3/4 0", "0 0 1/3 1/3 1/3", "0 0 0 0 1", "1/2 0 0 1/2 0"))
    assert chain.hitting_times([3]) == values("10/3 11/6 17/6 0 8/3")
    assert chain.return_time(3) == Fraction(11, 3)


def test_infinite_hitting_time():
    chain = exact.MarkovChain(matrix("1/4 1/4 0 1/2", "0 2/3 1/3 0", "0 0 1 0", "0 0 0 1"))
    assert chain.hitting_probabilities([2]) == values("1/3 1 1 0")
    assert chain.hitting_times([2]) == values("inf 3 0 inf")


def test_absorption_into_classes():
    chain = exact.MarkovChain(matrix("1/5 2/5 1/5 0 1/5", "1/3 0 0 1/2 1/6", "0 0 0 1 0", "0 0 1 0 0", "0 0 0 0 1"))
    assert chain.recurrent_classes() == [[2, 3], [4]]
    assert chain.absorption_probabilities() == [values("3/5 7/10 1 1 0"), values("2/5 3/10 0 0 1")]
    assert chain.absorption_times() == values("21/10 17/10 0 0 0")


def test_a_periodic_chain_never_mixes():
    chain = exact.MarkovChain(matrix("0 1/3 0 2/3", "1/2 0 1/2 0", "0 3/4 0 1/4", "1/5 0 4/5 0"))
    assert (chain.is_irreducible(), chain.period(), chain.mixing_time()) == (True, 2, math.inf)
    assert chain.stationary() == values("17/90 8/27 14/45 11/54")


def test_a_short_row_is_not_repaired():
    with pytest.raises(exact.InputError, match="not stochastic: row 1 sums to 4/5"):
        exact.MarkovChain(matrix("1/2 1/2 0", "1/5 1/5 2/5", "0 0 1"))


@pytest.mark.parametrize("kind", [str, float])
def test_decimal_rows(kind):
    rows = matrix("0.7 0.2 0.1", "0.3 0.6 0.1", "0.25 0.25 0.5")
    assert exact.MarkovChain([list(map(kind, row)) for row in rows]).stationary() == values("35/72 25/72 1/6")


def test_a_leaking_row_is_rescaled_only_on_request():
    rows = matrix("0.333333 0.333333 0.333333", "0.5 0.5 0", "0 0.25 0.75")
    with pytest.raises(exact.InputError, match="row 0 sums to 999999/1000000"):
        exact.MarkovChain(rows)
    assert exact.MarkovChain(rows, normalize=True).stationary() == values("3/11 4/11 4/11")
