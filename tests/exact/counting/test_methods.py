"""Each method against brute force, on small polytopes that are often degenerate or have huge entries."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from exact import Polytope
from exact.counting import LatticePoints, ehrhart
from exact.counting.barvinok import ConeSum, cones, fields
from exact.counting.layers import Layers
from exact.counting.region import Region
from exact.counting.scanning import Scanner
from exact.counting.simplices import Simplices
from exact.counting.slicing import Slices
from exact.numbers import integer_array
from exact.polytopes.pivoting import feasible_bases

RADIUS = 3


@st.composite
def systems(draw, heights=(1, 2, 9, 200, 2**31, 2**63 - 1, 2**63, 2**70)):
    """A box cut by a few rows, some of them through the origin."""
    height = draw(st.sampled_from(heights))
    d = draw(st.integers(2, 4 if height < 3 else 3 if height < 1000 else 2))
    entries = st.integers(-height, height) | st.sampled_from([-height, height, height - 1])
    rows = draw(st.lists(st.lists(entries, min_size=d, max_size=d).filter(any), min_size=1, max_size=4))
    sides = [draw(st.just(0) | st.integers(-height, 3 * height)) for _ in rows]
    box = np.vstack([np.eye(d, dtype=int), -np.eye(d, dtype=int)]).tolist()
    return integer_array(box + rows), integer_array([RADIUS] * (2 * d) + sides)


def brute_force(A, b, dilation=1):
    side = range(-RADIUS * dilation, RADIUS * dilation + 1)
    grid = np.array(list(itertools.product(side, repeat=A.shape[1])), object)
    return grid[(grid @ A.T.astype(object) <= dilation * b.astype(object)).all(axis=1)]


def power_sums(points):
    rows = np.insert(points, 0, 1, axis=1)
    return (rows.T @ rows).tolist()


def by_bases(A, b):
    bases = feasible_bases(A, b)
    return ConeSum.of_bases(A, b[None], bases, np.zeros(len(bases), np.int64)) if len(bases) else None


def by_simplices(A, b):
    polytope = Polytope(A, b)
    return None if polytope.is_flat else Simplices(polytope, lambda rows: rows, 1000).cones


@pytest.mark.parametrize("method", [Scanner, Layers])
@given(systems())
def test_direct_methods(method, system):
    A, b = system
    direct, points = method(A, b, [-RADIUS] * A.shape[1], [RADIUS] * A.shape[1]), brute_force(A, b)
    assume(direct.steps < math.inf)
    assert direct.power_sums(0).tolist() == [[len(points)]]
    if len(points):
        assert direct.power_sums(1)[0].tolist() == power_sums(points)[0]
        assert direct.power_sums(2).tolist() == power_sums(points)
        assert direct.unrank(np.arange(len(points))).tolist() == points.tolist()


@pytest.mark.parametrize("narrow", [cones.NARROW, 50], ids=["split in words", "split in big integers"])
@pytest.mark.parametrize("method", [by_bases, by_simplices])
@given(systems(heights=(1, 2, 9, 40, 2**31, 2**63, 2**70)))
def test_cones(method, narrow, system):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cones, "NARROW", narrow)
        total = method(*system)
        assume(total)
        assert total.power_sums(2, 10**5).tolist() == power_sums(brute_force(*system))
        assert total.dilation_counts(range(2, 3, total.denominator), 10**5) == [len(brute_force(*system, 2))]


@pytest.mark.parametrize("scales", [(1, 1, 1, 1), (2, 6, 1, 3), (24, 2, 30, 1)], ids=["cyclic", "mixed", "large"])
@given(st.lists(st.tuples(*[st.integers(-4, 4)] * 4), min_size=5, max_size=8, unique=True))
def test_heights_in_parallelepipeds_against_cones(scales, points):
    polytope = Polytope.from_points(np.array(points) * scales)
    assume(not polytope.is_flat)
    simplices, dilations = Simplices(polytope, lambda rows: rows, 1000), range(5)
    assert simplices.dilation_counts(dilations) == simplices.cones.dilation_counts(dilations, 10**15)


@given(systems())
def test_slicing(system):
    points = brute_force(*system)
    assume(len(points))
    ranks = np.arange(0, len(points), len(points) // 20 + 1)
    assert Slices.whole(*system).unrank(ranks, len(points)).tolist() == points[ranks].tolist()


@given(systems(), st.lists(st.integers(-2, 2), min_size=5, max_size=5), st.booleans())
@example((np.array([[1, 1], [-1, -1], [1, 0], [-1, 0]]), np.array([1, -1, 2, 2])), [0] * 5, False)
def test_every_question(system, equation, is_flat):
    A, b = system
    row, side = equation[: A.shape[1]], equation[-1]
    polytope = Polytope(A, b, ([row], [side]) if is_flat else None)
    once, twice = (x[(x @ row == t * side) | (not is_flat)] for t in (1, 2) for x in [brute_force(A, b, t)])
    points = LatticePoints(polytope)
    listed = [list(point) for point in points]
    assert sorted(listed) == once.tolist()
    assert points.array().tolist() == points.unrank(range(len(once))).tolist() == listed
    assert points.count() == len(once) and bool(points) == bool(listed)
    assert [ehrhart(polytope)(t) for t in (1, 2)] == [len(once), len(twice)]
    if listed:
        centred = once - once.sum(axis=0) * Fraction(1, len(once))
        assert list(points.mean()) == (once - centred)[0].tolist()
        assert points.covariance() == (centred.T @ centred / len(once)).tolist()
        assert list(points.some_point()) in listed


@settings(max_examples=10)
@given(systems(heights=(2, 9)), st.randoms(use_true_random=False))
def test_a_huge_unimodular_image_has_the_same_points(system, random):
    A, b = system
    d = A.shape[1]
    skew, shift = np.eye(d, dtype=object), np.array([random.getrandbits(70) for _ in range(d)], object)
    for _ in range(8):
        i, j = random.sample(range(d), 2)
        skew[i] += random.randint(-(2**20), 2**20) * skew[j]
    points = LatticePoints(Polytope(A @ skew, b + A @ shift))
    assert sorted((points.array() @ skew.T - shift).tolist()) == brute_force(A, b).tolist()


def test_the_methods_agree_where_cones_split_many_times():
    random = np.random.default_rng(5)
    polytope = Polytope.from_points(random.integers(-40, 40, (7, 4)))
    A, b = polytope.chart.A, polytope.chart.b
    expected = Scanner(A, b, [-40] * 4, [40] * 4).power_sums(2).tolist()
    assert expected[0][0] > 10**5
    assert by_simplices(A, b).power_sums(2, 10**15).tolist() == expected
    A = np.vstack([random.integers(-30, 30, (6, 4)), np.eye(4, dtype=int), -np.eye(4, dtype=int)])
    b = np.array([500] * 6 + [40] * 8)
    assert by_bases(A, b).power_sums(2, 10**15).tolist() == Scanner(A, b, [-40] * 4, [40] * 4).power_sums(2).tolist()


@pytest.mark.usefixtures("both_ways")
def test_kernels_interpreted_and_compiled():
    A, b = np.array([[-70, 3, 1], [5, -41, 2], [1, 2, -33], [29, 31, 37]]), np.array([60, 50, 40, 45])
    points = brute_force(A, b)
    region, frame = Region.of(Polytope(A, b))
    assert sorted((np.vstack(list(region.blocks(10**9))) @ frame[1:] + frame[0]).tolist()) == points.tolist()
    assert by_bases(A, b).counts(1000) == by_simplices(A, b).counts(1000) == [len(points)]


def test_primes_are_distinct_past_those_with_the_most_roots():
    primes = fields.primes_past(2 ** (61 * 6000))
    assert len(set(primes)) == 6001 and all(2**61 < p < 2**62 for p in primes)
    assert (primes[0] - 1) % fields.RICH_ORDER == 0 != (primes[-1] - 1) % fields.RICH_ORDER
    assert fields.field(primes[-1], 3, 20).starts[[16, 17]].tolist() == [120, -1]
