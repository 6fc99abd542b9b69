import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact import MarkovChain

x = sympy.Symbol("x")


def test_the_first_example(example):
    assert example.characteristic_polynomial() == sympy.Poly((x - 1) * (18 * x**3 + 9 * x**2 + 4 * x - 2) / 18)
    assert abs((162 * x**6 - 36 * x**4 - 9 * x**2 - 2).subs(x, example.slem().n(50))) < 1e-45
    assert sorted(round(abs(complex(root)), 6) for root in example.eigenvalues()) == [0.262842, 0.650176, 0.650176, 1]


def test_known_spectra():
    pentagon, petersen = (MarkovChain.from_graph(g) for g in (nx.cycle_graph(5), nx.petersen_graph()))
    assert petersen.eigenvalues() == {1: 1, sympy.Rational(1, 3): 5, sympy.Rational(-2, 3): 4}
    assert (petersen.relaxation_time(), petersen.spectral_gap(absolute=False)) == (3, Fraction(2, 3))
    assert sympy.simplify(pentagon.slem() - sympy.cos(sympy.pi / 5)) == 0
    assert MarkovChain([[1, 0], [0, 1]]).slem() == 1
    assert MarkovChain([[0, 1], [1, 0]]).relaxation_time() == math.inf


@given(st.data())
def test_the_second_modulus_against_numpy(plain, data):
    matrix = data.draw(plain.matrices())
    chain = MarkovChain(matrix)
    low, high = chain.slem_bounds(30)
    assert 0 <= high - low <= low / 10**30
    assert low == pytest.approx([0, *sorted(abs(np.linalg.eigvals(matrix.astype(float))))][-2], abs=1e-3)
    assert float(chain.slem()) == pytest.approx(low, rel=1e-14)
    assert sum(chain.eigenvalues().values()) == len(matrix)


@pytest.mark.parametrize("directed", [False, True])
def test_discs_hold_what_the_polynomial_gives(directed):
    chain = MarkovChain.from_graph(nx.gnp_random_graph(50, 0.2, seed=1, directed=directed))
    (low, high), (finer_low, finer_high) = chain.slem_bounds(9, limit=10), chain.slem_bounds(30)
    assert low <= finer_low <= finer_high <= high <= low * (1 + 1e-9)


def test_a_defective_matrix_falls_back_on_the_polynomial():
    ladder = MarkovChain.from_kernel(lambda k: {min(k + 1, 40): "1/3", k % 40 or 0: "2/3"} if k < 40 else {40: 1}, 0)
    assert ladder.slem_bounds(10) == (Fraction(2, 3), Fraction(2, 3))


def test_a_tiny_gap_keeps_its_digits():
    p = Fraction(1, 10**50)
    low, high = MarkovChain([[1 - p, p, 0], [p, 1 - 2 * p, p], [0, 2 * p, 1 - 2 * p]]).relaxation_time_bounds(8)
    assert low <= high <= low * (1 + 1e-8)
    assert low * p == pytest.approx(2 / (5 - 5**0.5))


def test_a_costly_modulus_points_to_its_bounds():
    chain = MarkovChain.from_graph(nx.gnp_random_graph(12, 0.4, seed=1, directed=True))
    with pytest.raises(exact.LimitError, match="slem_bounds"):
        chain.slem(limit=5)
