import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from exact import InputError, LatticePoints, LimitError, Polytope, UnboundedError
from exact.counting.forecast import likely_bases


def fiber(matrix, margins):
    n = len(matrix[0])
    return LatticePoints(Polytope(-np.eye(n, dtype=int), [0] * n, (matrix, margins)))


def tables(rows, columns):
    r, c = len(rows), len(columns)
    matrix = np.vstack([np.kron(np.eye(r, dtype=int), [1] * c), np.kron([1] * r, np.eye(c, dtype=int))])
    return fiber(matrix, rows + columns)


def simplex(d, size):
    return LatticePoints(Polytope([*(-np.eye(d, dtype=int)), [1] * d], [0] * d + [size]))


def cube(d, side):
    return [*np.eye(d, dtype=int), *(-np.eye(d, dtype=int))], [side] * d + [0] * d


TRIANGLE = Polytope([[-1, 0], [0, -1], [2, 4]], [0, 0, 18])


class TestStanley:
    """Stanley (2019)."""

    def test_truncated_cube_of_example_4_7_1(self):
        points = LatticePoints(Polytope([*cube(3, 0)[0], [1, -1, 0], [-1, 1, 0]], [10] * 7 + [2]))
        assert points.count() == 4515
        assert points.mean() == (Fraction(356, 215), Fraction(-356, 215), 0)
        variance, cross = Fraction(1314624, 46225), Fraction(1013826, 46225)
        assert points.covariance() == [[variance, cross, 0], [cross, variance, 0], [0, 0, Fraction(110, 3)]]

    def test_tables_of_example_3_1_1(self):
        assert tables([36, 37, 35, 12], [31, 37, 23, 29]).count() == 9_350_878_836

    def test_tables_of_example_4_7_2(self):
        points = tables([33, 27, 21], [22, 18, 19, 22])
        assert points.count() == 4_033_278
        assert points.mean()[:2] == (Fraction(2044304, 224071), Fraction(1599881, 224071))
        assert points.covariance()[0][1] == Fraction(-3455984281709, 451870317369)

    def test_knapsack_of_example_4_6_3(self):
        weights = [12223, 12224, 36674, 61119, 85569]
        (solution,) = fiber([weights], [89643482])
        assert np.dot(solution, weights) == 89643482 and min(solution) >= 0
        assert fiber([weights], [89643481]).count() == 0
        assert not fiber([weights], [89643481])

    def test_lattice_of_example_4_6_2(self):
        points = LatticePoints(TRIANGLE, [[3, 1], [0, 1]])
        assert sorted(points) == [(x, y) for x, y in LatticePoints(TRIANGLE) if (2 * x + 4 * y) % 3 == 0]
        assert points.count() == 12 and (5, 2) in points and (3, 1) not in points
        assert points.chart.A.tolist() == [[-3, -1], [0, -1], [6, 6]] and points.chart.b == [0, 0, 18]
        assert points.chart.points(np.array([[1, 2]])).tolist() == [[5, 2]]
        assert points.chart.coordinates((5, 2)) == (1, 2)


class TestCounts:
    @pytest.mark.parametrize("size", [0, 7, 2**40, 2**63 - 1, 2**63, 10**40])
    def test_simplex(self, size):
        points = simplex(4, size)
        assert points.count() == math.comb(size + 4, 4)
        assert points.mean() == (Fraction(size, 5),) * 4
        assert points.covariance()[0][1] == -Fraction(size * (size + 5), 150)

    def test_picks_theorem_with_huge_corners(self):
        (a, b), (c, d) = (3**90, 2**140 + 1), (-(5**60), 7**50)
        boundary = math.gcd(a, b) + math.gcd(c, d) + math.gcd(a - c, b - d)
        assert Polytope.from_points([(0, 0), (a, b), (c, d)]).count() == (a * d - b * c + boundary) // 2 + 1

    def test_a_product_is_counted_by_its_factors(self):
        points = LatticePoints(Polytope(*cube(40, 9)))
        assert points.count() == 10**40
        assert points.unrank([10**39 + 23]).tolist() == [[1] + [0] * 37 + [2, 3]]
        assert points.covariance()[0][:2] == [Fraction(33, 4), 0]

    def test_too_many_points_and_too_many_vertices(self):
        A, b = cube(70, 1)
        points = LatticePoints(Polytope([*A, [1] * 70], [*b, 34]))
        assert points.count() == (2**70 - math.comb(70, 35)) // 2
        assert points.unrank([points.count() - 1]).tolist() == [[1] * 34 + [0] * 36]
        assert tables([1] * 8, [1] * 8).count() == math.factorial(8)

    def test_a_very_degenerate_polytope(self):
        cross = Polytope(list(itertools.product([-1, 1], repeat=7)), [1000] * 128)
        assert cross.count() == sum(2**k * math.comb(7, k) * math.comb(1000, k) for k in range(8))

    def test_repeated_redundant_and_reordered_rows(self):
        messy = Polytope(
            [[1, 2], [0, "-1/3"], [2, 4], [-1, 0], [0, 0], [1, 1], [-1, 0]], [9.5, 0, 18, 0, 1, 10**500, 0]
        )
        assert list(LatticePoints(messy)) == list(LatticePoints(TRIANGLE))

    @pytest.mark.parametrize(
        ("b", "expected"),
        [([1, -4, 3], [(4, -3)]), ([1, "-1/2", "-1/2"], []), ([0, -1, 0], []), ([0.9, -0.1, -0.1], [])],
    )
    def test_one_point_or_none(self, b, expected):
        points = LatticePoints(Polytope([[1, 1], [-1, 0], [0, -1]], b))
        assert list(points) == expected and points.count() == len(expected)
        assert points.array().shape == (len(expected), 2)
        if expected:
            assert points.mean() == expected[0] and points.covariance() == [[0, 0], [0, 0]]
        else:
            with pytest.raises(InputError, match="no lattice points"):
                points.mean()


class TestListing:
    def test_iteration_is_lazy(self):
        for size in (10**9, 10**30):
            assert list(itertools.islice(simplex(3, size), 2)) == [(0, 0, 0), (0, 0, 1)]

    def test_a_search_does_not_stay_lost(self):
        wedge = Polytope([[0, 3, 1], [0, -3, 1], [1, 1, 0], [-1, 0, 0], [0, 0, -1]], [2, -1, 10**10, 0, 0])
        assert list(LatticePoints(wedge)) == []
        sparse = list(simplex(90, 2))
        assert sparse == sorted(set(sparse)) and len(sparse) == math.comb(92, 2)

    def test_a_large_listing_is_refused_with_its_size(self):
        with pytest.raises(LimitError, match=r"9,350,878,836 points.*`limit`"):
            tables([36, 37, 35, 12], [31, 37, 23, 29]).array()
        with pytest.raises(LimitError, match="30 points"):
            LatticePoints(TRIANGLE).array(limit=29)

    def test_ranks_in_a_large_set(self):
        size = 10**15
        points = simplex(3, size)
        ranks = [points.count() // 7, 0, points.count() - 1, points.count() // 7, 10**20]
        for rank, (x, y, z) in zip(ranks, points.unrank(ranks).tolist()):
            skipped = math.comb(size + 3, 3) - math.comb(size - x + 3, 3)
            assert skipped + math.comb(size - x + 2, 2) - math.comb(size - x - y + 2, 2) + z == rank

    def test_ranks_of_tables(self):
        points = tables([220, 215, 93, 64], [108, 286, 71, 127])
        assert points.count() == 1_225_914_276_768_514
        found = points.unrank([0, 1, 2, 10**15, 10**15 + 1]).tolist()
        assert found[:3] == [list(point) for point in itertools.islice(points, 3)]
        assert all(table in points for table in found) and found[3] != found[4]

    def test_an_origin_past_a_word(self):
        points = LatticePoints(Polytope([[1], [-1]], [2**63, 2 - 2**63]))
        assert points.array().tolist() == [[2**63 - 2], [2**63 - 1], [2**63]]


class TestBases:
    def test_fractions(self):
        points = LatticePoints(Polytope([[-1, 0], [0, -1], [1, 1]], [0, 0, 1]), [["1/2", 0], [0, "1/2"]])
        assert points.count() == 6 and (0.5, 0.5) in points and (0.25, 0) not in points
        assert points.mean() == (Fraction(1, 3),) * 2
        assert (Fraction(1, 2), 0) in list(points)

    def test_fewer_vectors_than_coordinates(self):
        assert sorted(LatticePoints(TRIANGLE, [[2], [1]])) == [(0, 0), (2, 1), (4, 2)]

    def test_under_an_equation(self):
        line = Polytope([[-1, 0], [0, -1]], [0, 0], ([[1, 1]], [7]))
        assert sorted(LatticePoints(line, [[2, 0], [0, 3]])) == [(4, 3)]
        assert LatticePoints(line, [[2, 0], [0, 2]]).chart is None


class TestWeights:
    def test_hypergeometric(self):
        target = tables([4, 4], [4, 4]).weighted("hypergeometric")
        assert target.law() == {(k, 4 - k, 4 - k, k): Fraction(math.comb(4, k) ** 2, 70) for k in range(5)}
        assert target.mean() == (2, 2, 2, 2) and target.covariance()[0][0] == Fraction(4, 7)

    def test_a_function(self):
        assert simplex(1, 2).weighted(lambda x: 0.1 * x[0]).law() == {
            (0,): 0,
            (1,): Fraction(1, 3),
            (2,): Fraction(2, 3),
        }

    @pytest.mark.parametrize(
        ("weight", "message"),
        [
            ("uniform", "must be a function"),
            (lambda x: -1, "negative"),
            (lambda x: 0, "zero"),
            (lambda x: None, "weight of"),
        ],
    )
    def test_bad_weights(self, weight, message):
        with pytest.raises(InputError, match=message):
            simplex(1, 2).weighted(weight).law()


class TestRefusals:
    def test_unbounded(self):
        points = LatticePoints(Polytope([[1, 2, 0], [-1, -2, 0], [0, 1, -1], [0, -1, 1]], [3, 0, 1, 1]))
        for question in (points.count, points.mean, points.array, points.some_point, lambda: list(points)):
            with pytest.raises(UnboundedError) as error:
                question()
            assert error.value.direction in [(2, -1, -1), (-2, 1, 1)]

    @pytest.mark.parametrize(
        ("call", "message"),
        [
            (lambda: LatticePoints([[1]]), "must be a Polytope"),
            (lambda: LatticePoints(TRIANGLE, [[1, 0]]), "1 rows.*2 coordinates"),
            (lambda: LatticePoints(TRIANGLE, [[1, 2], [2, 4]]), "independent"),
            (lambda: LatticePoints(TRIANGLE).unrank([30]), "no rank 30 among 30"),
            (lambda: LatticePoints(TRIANGLE).unrank([-1]), "no rank -1"),
            (lambda: LatticePoints(TRIANGLE).unrank([0.5]), "not an integer"),
        ],
    )
    def test_bad_input(self, call, message):
        with pytest.raises(InputError, match=message):
            call()

    def test_hopeless_work(self):
        A = np.random.default_rng(0).integers(-1000, 1000, (12, 12))
        points = LatticePoints(Polytope([*A, -A.sum(axis=0)], [10**9] * 13))
        with pytest.raises(LimitError, match=r"estimated.*`limit`"):
            points.count()
        assert points.some_point() in points


def test_a_thin_slab_is_seen_to_be_empty_from_a_corner():
    cuts = np.random.default_rng(1).integers(-99, 100, (6, 12)).tolist()
    A = [*np.eye(12, dtype=int), *-np.eye(12, dtype=int), [1, -1] * 6, [-1, 1] * 6, *cuts]
    points = LatticePoints(Polytope(A, [1000] * 24 + ["0.7", "-0.3"] + [10**4] * 6))
    assert points.count(limit=10**6) == 0 and not list(points.blocks(limit=10**6))


def test_a_search_that_finds_nothing_stops_at_its_limit():
    A = np.random.default_rng(1).integers(-10, 11, (100, 40))
    with pytest.raises(LimitError, match="larger `limit`, or draw points"):
        next(LatticePoints(Polytope(A, [40_000] * 100)).blocks(limit=10**9))


def test_too_many_vertices_are_foreseen_and_a_larger_limit_has_room_for_more(monkeypatch):
    monkeypatch.setattr("exact.counting.planning._MOST_BYTES", 2**10)
    monkeypatch.setattr("exact.counting.planning._FORECAST_AT", 0)
    points = tables([2201, 2150, 937, 644], [1083, 2861, 719, 1269])
    with pytest.raises(LimitError, match=r"estimated.*larger `limit`"):
        points._region._counter(10**13, 1)
    assert points.count(limit=10**15) == tables([1083, 2861, 719, 1269], [2201, 2150, 937, 644]).count(limit=10**15)


def test_the_forecast_of_the_bases_errs_low():
    cube = np.vstack([np.eye(20, dtype=int), -np.eye(20, dtype=int)])
    assert likely_bases(cube, np.ones(40, int), [0] * 20) == pytest.approx(2**20 / 10, rel=0.01)


def test_the_limit_bounds_the_search_for_very_degenerate_vertices():
    assert tables([1] * 12, [1] * 12).count(limit=2 * 10**9) == math.factorial(12)
