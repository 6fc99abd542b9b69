import dataclasses
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exact import models, verify
from exactwalk.catalogue import select
from exactwalk.catalogue.inequalities import at_most, true_of_slem
from exactwalk.catalogue.verdicts import judge

p = sympy.Symbol("p")


@pytest.mark.parametrize(
    ("printed", "computed", "verdict"),
    [
        ("0.25", Fraction(1, 4), "holds"),
        (7, Fraction(71, 10), "erratum"),
        ("7", Fraction(71, 10), "erratum"),
        ("7.0", Fraction(71, 10), "erratum"),
        ("9.35e9", 9354999999, "rounded"),
        ("9.35e9", 9355000001, "erratum"),
        ("1.414", sympy.sqrt(2), "rounded"),
        ("1.4140", sympy.sqrt(2), "erratum"),
        ((p**2 - 1) / (p - 1), p + 1, "holds"),
        (p, p + 1, "erratum"),
        ([1, "0.33"], [1, Fraction(1, 3)], "rounded"),
        ([1, 2], [1, 2, 3], "erratum"),
        ({"a": [True, False]}, {"a": [True, True]}, "erratum"),
        ("some words", sympy.true, "holds"),
        ("some words", False, "erratum"),
        (None, 3, "not printed"),
        ("k < 5", verify(lambda k: k < 5, range(5)), "no counterexample"),
        ("k < 5", verify(lambda k: k < 5, range(9)), "false as stated"),
        ("1/k > 0", verify(lambda k: 1 / k > 0, range(5)), "undecided"),
        ("anything", verify(bool, []), "undecided"),
    ],
)
def test_judge(printed, computed, verdict):
    assert judge(printed, computed) == verdict


@given(st.fractions(-100, 100, max_denominator=10**6), st.integers(1, 8))
def test_rounding_is_allowed_and_a_slip_of_two_in_the_last_place_is_not(value, places):
    assert judge(f"{float(value):.{places}f}", value) in ("holds", "rounded")
    assert judge(f"{float(value) + 2 / 10**places:.{places}f}", value) == "erratum"


def test_the_verdict_follows_the_printed_value_and_not_the_correction():
    [claim] = select("1.1.3-moduli")
    assert dataclasses.replace(claim, printed="0.650176").check().verdict == "rounded"


def test_a_tie_with_an_irrational_modulus_is_decided():
    walk, slem = models.cycle_walk(5), (1 + sympy.sqrt(5)) / 4
    assert true_of_slem(walk, lambda x: at_most(x, slem))
    assert not true_of_slem(walk, lambda x: at_most(x, slem - Fraction(1, 10**30)))


def test_close_sides_are_told_apart_and_closer_ones_are_not_guessed():
    tiny = sympy.Rational(1, 10**20)
    assert at_most(sympy.log(1 + tiny), tiny) and not at_most(tiny, sympy.log(1 + tiny))
    with pytest.raises(ArithmeticError):
        at_most(sympy.sqrt(1 + tiny**10), 1)
