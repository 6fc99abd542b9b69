import math
from fractions import Fraction

import numpy as np
import pytest

from exact import LimitError, NotUniqueError, Polytope, UnboundedError
from exact.counting import ehrhart


def test_birkhoff_polytope_and_reciprocity():
    margins = np.vstack([np.kron(np.eye(4, dtype=int), [1] * 4), np.kron([1] * 4, np.eye(4, dtype=int))])
    squares = ehrhart(Polytope(-np.eye(16, dtype=int), [0] * 16, (margins, [1] * 8)))
    assert (squares.degree, squares.period, squares.coefficients[-1]) == (9, 1, Fraction(11, 11340))
    assert [squares(t) for t in range(-5, 4)] == [-24, -1, 0, 0, 0, 1, 24, 282, 2008]


@pytest.mark.parametrize("height", [1, 13, 2**64])
def test_reeve_tetrahedron(height):
    polynomial = ehrhart(Polytope.from_points([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, height)]))
    assert polynomial.coefficients == [1, 2 - Fraction(height, 6), 1, Fraction(height, 6)]


def test_partitions_into_three_parts():
    partitions = ehrhart(Polytope(-np.eye(3, dtype=int), [0] * 3, ([[1, 2, 3]], [1])))
    assert partitions.period == 6
    assert all(partitions(t) == ((t + 3) ** 2 + 6) // 12 for t in [*range(20), 10**30 + 1])
    assert str(partitions).splitlines()[1] == "t = 1 mod 6: 1/12 t^2 + 1/2 t + 5/12"
    with pytest.raises(NotUniqueError, match="constituents"):
        _ = partitions.coefficients


def test_a_period_can_be_less_than_the_denominator():
    polynomial = ehrhart(Polytope.from_points([(0, 0), (1, "4/5"), (5, 0)]))
    assert (polynomial.denominator, polynomial.period, str(polynomial)) == (5, 1, "2 t^2 + 3 t + 1")


def test_a_hull_that_misses_the_lattice():
    segment = ehrhart(Polytope([[-1, 0], [0, -1]], [0, 0], ([[3, 3]], [2])))
    assert [segment(t) for t in range(7)] == [1, 0, 0, 3, 0, 0, 5]
    assert ehrhart(Polytope.from_points([("1/2", 1)])).constituents == [[1], [0]]


def test_a_huge_period_is_evaluated_but_not_listed():
    p, q = 10**9 + 7, 10**9 + 9
    box = ehrhart(Polytope([[p, 0], [0, q], [-1, 0], [0, -1]], [1, 1, 0, 0]))
    assert box.denominator == p * q and box(10**20) == (10**20 // p + 1) * (10**20 // q + 1)
    assert box.constituent(0) == [1, Fraction(1, p) + Fraction(1, q), Fraction(1, p * q)]
    with pytest.raises(LimitError, match="residues"):
        _ = box.period


def test_a_cube_in_many_dimensions():
    cube = Polytope([*np.eye(30, dtype=int), *(-np.eye(30, dtype=int))], [1] * 30 + [0] * 30)
    assert ehrhart(cube).coefficients == [math.comb(30, k) for k in range(31)]


def test_empty_and_unbounded():
    assert ehrhart(Polytope([[1], [-1]], [0, -1])).coefficients == [0]
    with pytest.raises(UnboundedError):
        ehrhart(Polytope([[1]], [0]))


def test_it_displays_as_mathematics():
    def latex(*points):
        return Polytope.from_points(points).ehrhart()._repr_latex_()

    assert latex((0, 0), (1, 0), (0, 1)) == r"$\displaystyle \frac{1}{2} t^{2} + \frac{3}{2} t + 1$"
    assert r"\frac{1}{2} t + \frac{1}{2} & t \equiv 1 \pmod{2} \end{cases}" in latex([0], ["1/2"])
    assert latex([0], ["1/1000"]) is None
    assert latex([0] * 13, *[[int(i == j) for j in range(13)] for i in range(13)]).endswith(r"+ \cdots + 1$")
