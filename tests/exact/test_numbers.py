import math
from decimal import Decimal
from fractions import Fraction

import flint
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact.display import brief, decimal, text
from exact.numbers import integer_matrix, simplest_between


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("-1 1/2", "-3/2"),
        (" .25 ", "1/4"),
        ("−1E-3", "-1/1000"),
        ("12.5%", "1/8"),
        (0.1, "1/10"),
        (-12 / 19, "-12/19"),
        (0.333333333333, "333333333333/1000000000000"),
        (1e22, "10000000000000000000000"),
        (np.float32(0.1), "1/10"),
        (np.float32(1 / 3), "1/3"),
        (np.uint64(2**64 - 1), str(2**64 - 1)),
        (Decimal("1.5E+2"), "150"),
        (sympy.Rational(2, 3), "2/3"),
        (sympy.Float(0.1), "1/10"),
        (flint.fmpq(2, 3), "2/3"),
    ],
)
def test_numbers_in(value, expected):
    assert exact.rational(value) == Fraction(expected)


@pytest.mark.parametrize("value", ["", ".", "1/0", "1e999999999", "2**3", math.nan, math.inf, None, 1j, sympy.pi])
def test_what_is_no_number_is_named(value):
    with pytest.raises(exact.InputError, match="entry 7"):
        exact.rational(value, "entry 7")


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_is_read_as_something_that_rounds_to_it(value):
    assert float(exact.rational(value)) == value


@given(st.fractions(-5, 5, max_denominator=200), st.fractions(0, 1, max_denominator=200))
def test_simplest_fraction_against_search(low, width):
    found = simplest_between(low, low + width)
    assert low <= found <= low + width
    assert all(math.ceil(low * q) > (low + width) * q for q in range(1, found.denominator))


@given(st.fractions())
def test_decimal_rounds_as_python_does(value):
    assert Decimal(decimal(value, 28)) == Decimal(value.numerator) / value.denominator


def test_any_number_of_digits():
    value = Fraction(7**9000, 3**9000)
    assert exact.rational(text(value)) == value
    assert brief(value).endswith("e+3311")


def test_integer_matrices_widen_and_name_their_faults():
    assert integer_matrix(np.array([[-(2**63)]]), "A").dtype == object
    assert integer_matrix(sympy.Matrix([[1, 2**70]]), "A").tolist() == [[1, 2**70]]
    with pytest.raises(exact.InputError, match="row 1 of A has 1 entries"):
        integer_matrix([[1, 2], [3]], "A")
