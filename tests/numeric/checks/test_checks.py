import json
import math
from fractions import Fraction as F

import numpy as np
import pytest

import exact
import numeric
from benchmarks import faults
from benchmarks.faults import TRIANGLE, WEIGHTS
from numeric import check_draws, check_invariance, check_mixing, check_trace
from numeric.checks.spaces import space_of
from numeric.checks.tails import at_least

DIE = dict.fromkeys(range(6), 1)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def in_triangle(count, rng):
    return rng.dirichlet([1, 1, 1], count) @ [[-1, -1], [1, -1], [1, 21]]


def box(sides):
    units = np.eye(len(sides), dtype=int)
    return exact.Polytope(np.vstack([units, -units]), [*sides, *[0] * len(sides)])


def trace(step, start, length, rng):
    states = [np.array([start] * 4)]
    for _ in range(length):
        states.append(step(states[-1], 1, rng))
    return np.stack(states, axis=1)


def test_tails_are_binomial():
    for count in range(31):
        tail = sum(math.comb(30, k) * F(1, 5) ** k * F(4, 5) ** (30 - k) for k in range(count, 31))
        assert at_least(count, 30, 0.2) == pytest.approx(float(tail), rel=1e-12)
    assert (at_least(1, 5, 0.0), at_least(5, 5, 1.0), at_least(0, 0, 0.5)) == (0, 1, 1)


def test_regions_have_their_stated_probabilities(rng):
    simplex = exact.Polytope(-np.eye(4, dtype=int), [0] * 4, ([[1, 2, 3, 4]], [1]))
    for target, draws in [
        (simplex, rng.dirichlet([1] * 4, 100_000) / [1, 2, 3, 4]),
        (box([3, 40, 1000]).lattice_points(), rng.integers([4, 41, 1001], size=(100_000, 3))),
        (box([2, 9]).lattice_points(), rng.integers([3, 10], size=(100_000, 2))),
    ]:
        space = space_of(target)
        shares = space.count(space.read(draws).flat)[0] / len(draws)
        assert shares == pytest.approx([region.probability for region in space.regions], abs=0.007)


def test_false_alarms_are_as_rare_as_stated(rng):
    assert sum(check_draws(rng.integers(6, size=300), DIE, 0.1).status == "failed" for _ in range(200)) <= 20


def test_a_report_tells_what_is_off(rng):
    report = check_draws(rng.choice(6, 20_000, p=[0.2] + [0.16] * 5), DIE)
    assert (report.status, report.passed, bool(report)) == ("failed", False, False)
    assert report.findings[0].expected == pytest.approx(1 / 6)
    assert report.findings[0].observed == pytest.approx(0.2, abs=0.01)
    assert json.loads(report.to_json())["pvalue"] == report.pvalue
    with pytest.raises(AssertionError, match=r"(?s)x = 0: observed 0\.\d+, expected 0\.16667.*could see a bias"):
        report.assert_passed()


def test_the_stated_bias_is_detected(rng):
    coin = {0: 1, 1: 1}
    bias = check_draws(rng.integers(2, size=4000), coin).detectable
    caught = [sum(not check_draws(rng.random(4000) < 0.5 + b, coin) for _ in range(100)) for b in (bias, bias / 2)]
    assert caught[0] >= 80 > 20 >= caught[1]


def test_a_bias_spread_over_many_states(rng):
    p = 1 + 0.5 * rng.choice([-1, 1], 5000)
    assert not check_draws(rng.choice(5000, 20_000, p=p / p.sum()), dict.fromkeys(range(5000), 1))


@pytest.mark.parametrize("check", [check_draws, check_trace])
@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (
            lambda x: np.vstack([x, [1 + 1e-8, 0]]),
            r"draw 4000, (1.00000001, 0.0), is outside the target: it breaks inequality 1",
        ),
        (lambda x: np.vstack([x, [1e308, 1e308]]), "outside the target"),
        (lambda x: np.vstack([x, [0, np.nan]]), "holds a NaN"),
        (lambda x: np.vstack([x, [0, np.inf]]), "infinite"),
        (lambda x: x.T, "wrong shape: (2, 4000)"),
        (lambda x: x[:, 0], "wrong shape"),
        (lambda x: [[0, 0], [0]], "wrong shape"),
        (lambda x: x + 0j, "not real numbers"),
    ],
)
def test_misfits_fail_by_name(check, spoil, named, rng):
    report = check(spoil(in_triangle(4000, rng)), TRIANGLE)
    assert (report.status, report.pvalue) == ("failed", 0)
    assert named in report.summary


@pytest.mark.parametrize(
    "write",
    [np.float32, lambda x: x.round(2), lambda x: np.char.mod("%.4g", x).astype(float), lambda x: x.reshape(4, -1, 3)],
)
def test_rounding_is_no_fault(write, rng):
    simplex = exact.Polytope(-np.eye(3, dtype=int), [0] * 3, ([[1, 1, 1]], [1]))
    check_draws(write(rng.dirichlet([1, 1, 1], 40_000)), simplex).assert_passed()
    assert not check_draws(write(rng.dirichlet([1, 1, 1.2], 40_000)), simplex)
    assert "breaks an equation" in check_draws(write(rng.dirichlet([1, 1, 1], 400) * 1.05), simplex).summary


@pytest.mark.parametrize("pattern", ["%.18e", "%.9g", "%.8f", None])
def test_singles_are_known_when_written_down(pattern, rng):
    simplex = exact.Polytope(-np.eye(4, dtype=int), [0] * 4, ([[1] * 4], [1]))
    draws = rng.standard_exponential((2000, 4), dtype=np.float32)
    draws /= draws.sum(axis=1, keepdims=True)
    check_draws((np.char.mod(pattern, draws) if pattern else draws.astype(str)).astype(float), simplex).assert_passed()
    assert "equation" in check_draws(rng.dirichlet([1] * 4, 2000) + 1e-7, simplex).summary


def test_each_column_has_its_own_rounding(rng):
    assert check_draws(np.column_stack([rng.random(9000).round(2), rng.random(9000)]), box([1, 1]))


def test_a_kernel_in_singles_far_from_the_origin():
    def step(states, k, rng):
        return np.float32(rng.random(states.shape) + np.array([1e4, 0]))

    square = exact.Polytope.from_points([(10**4 + x, y) for x in (0, 1) for y in (0, 1)])
    check_invariance(step, square, rng=0, stages=[(100_000, 1)]).assert_passed()


def test_a_needle(rng):
    corners = [(0, 0), (10**6, 10**6), (10**6, 10**6 + F(1, 1000))]
    needle, corners = exact.Polytope.from_points(corners), np.array(corners, float)
    assert check_draws(rng.dirichlet([1, 1, 1], 20_000) @ corners, needle)
    assert not check_draws(rng.dirichlet([1, 1, 1.2], 20_000) @ corners, needle)


def test_time_on_the_first_axis_is_no_fault(rng):
    walkers = np.abs((rng.random((100, 2)) + rng.normal(0, 0.03, (2000, 100, 2)).cumsum(axis=0)) % 2 - 1)
    report = check_trace(walkers, box([1, 1]))
    assert (report.status, "swap" in report.summary) == ("inconclusive", True)


def test_a_column_of_states_and_a_list_of_weights(rng):
    for shape in (4000, 1), (4, 1000, 1):
        assert check_trace(rng.integers(3, size=shape), [1, 1, 1])
    weights = np.exp(rng.normal(size=2000))
    assert check_draws(rng.choice(2000, 4000, p=weights / weights.sum()), weights)


def test_rounding_can_be_stated(rng):
    draws = in_triangle(4000, rng).round(2)
    assert "outside" in check_draws(draws, TRIANGLE, rounding=0).summary
    assert check_draws(draws + 0.001 * rng.random(draws.shape), TRIANGLE, rounding=0.006)


def test_units_do_not_matter(rng):
    draws, target = rng.random((5000, 2)) * [1e-12, 1e7], box(["1e-12", "1e7"])
    assert check_draws(draws, target)
    assert "outside" in check_draws(draws * [1.01, 1], target).summary
    assert not check_draws(draws * [0.97, 1], target)


def test_too_little_is_inconclusive(rng):
    for report in (
        check_draws(in_triangle(10, rng), TRIANGLE),
        check_draws(np.zeros((0, 2)), TRIANGLE),
        check_draws([], DIE),
        check_trace(in_triangle(100, rng), TRIANGLE),
        check_trace(np.zeros((4, 5000, 2)), TRIANGLE),
        check_trace(trace(faults.dikin(radius=0.001), [0.5, 3], 300, rng), TRIANGLE),
        check_invariance(faults.stuck, TRIANGLE, rng=0),
        check_invariance(faults.stuck, WEIGHTS, rng=0),
    ):
        assert (report.status, report.passed) == ("inconclusive", False)
        with pytest.raises(AssertionError, match="inconclusive"):
            report.assert_passed()


def test_traces(rng):
    right = trace(faults.hit_and_run(), [0.9, 19], 3000, rng)
    check_trace(right, TRIANGLE).assert_passed()
    assert "use check_trace" in str(check_draws(np.repeat(right, 10, axis=1), TRIANGLE))
    assert check_trace(trace(faults.metropolis(), 0, 4000, rng), WEIGHTS)
    assert check_trace(trace(faults.metropolis("no degree ratio"), 0, 4000, rng), WEIGHTS).status == "failed"


def test_the_fifty_cube(rng):
    cube, draws = box([1] * 50), rng.random((4000, 50))
    assert check_draws(draws, cube)
    draws[:, 8] = draws[:, 7]
    assert "x[7] - x[8]" in check_draws(draws, cube).findings[0].what

    def redraw(states, k, rng):
        return np.where(rng.random(states.shape) < 0.5**k, states, rng.random(states.shape))

    assert check_invariance(redraw, cube, rng=0, stages=[(2000, 1)], draw=lambda n, rng: rng.random((n, 50)))
    assert not check_mixing(redraw, cube, [0.5] * 50, 2, rng=0, replicates=2000)


def test_lattice_points_too_many_to_list(rng):
    points, draws = box([99] * 6).lattice_points(), rng.integers(100, size=(4000, 6))
    assert check_draws(draws, points)
    assert "even places" in check_draws(draws // [1, 1, 2, 1, 1, 1] * [1, 1, 2, 1, 1, 1], points).findings[0].what
    assert "breaks an inequality" in check_draws(draws + 1, points).summary
    assert "off the lattice" in check_draws(draws + 0.5, points).summary


def test_lines_longer_than_floats_can_count(rng):
    draws = rng.integers([2**61, 4], size=(3000, 2))
    assert check_draws(draws, box([2**61 - 1, 3]).lattice_points())


def test_a_target_out_of_reach_is_refused():
    walk = exact.LazyChain(lambda x: {(x + 1) % 10**30: 1}, start=0, size=10**30)
    with pytest.raises(exact.LimitError, match=r"neither listed nor drawn.*check_trace"):
        check_draws([0, 1], walk)
    for target in walk, exact.tables([50] * 10, [50] * 10):
        with pytest.raises(exact.LimitError, match="pass your own as `draw`"):
            check_invariance(faults.stuck, target)

    def draw(count, rng):
        return np.array([int(x) * 10**15 + int(y) for x, y in rng.integers(10**15, size=(count, 2))])

    stages = [(2000, 1)]
    assert check_invariance(lambda x, k, rng: (x + k) % 10**30, walk, rng=0, stages=stages, draw=draw)
    assert not check_invariance(lambda x, k, rng: x // 2, walk, rng=0, stages=stages, draw=draw)


def test_a_group_larger_than_any_float():
    walk = exact.recurrence_walk([1, 1], [1, 2], 1500)
    draws = numeric.sample(walk, 500, method="exact", rng=0)
    assert check_draws(draws, walk)
    assert not check_draws(draws - draws % 2, walk)


def test_tables(rng):
    from scipy.stats import random_table

    for rows, columns in [((3, 2), (2, 2, 1)), ([60] * 10, [50] * 12)]:
        tables, draws = exact.tables(rows, columns), random_table(rows, columns, seed=rng).rvs(4000)
        check_draws(draws, tables.weighted("hypergeometric")).assert_passed()
        assert not check_draws(draws, tables)
        assert "outside the target" in check_draws(draws + 1, tables).summary


@pytest.mark.parametrize("side", [2, 100])
def test_a_lattice_of_thirds(side, rng):
    points = box([side, side]).lattice_points([["1/3", 0], [0, "1/3"]])
    assert check_draws(rng.integers(3 * side + 1, size=(3000, 2)) / 3, points)
    assert not check_draws(rng.integers(2 * side + 1, size=(3000, 2)) / 2, points)


@pytest.mark.parametrize("states", [["sun", "rain"], [(0, 1), (1, 0)], [None, ("a", 1)], [10**30, 0]])
def test_labels(states, rng):
    first, second = states
    chain = exact.MarkovChain({first: {first: "1/2", second: "1/2"}, second: {first: 1}})
    draws = [states[i] for i in (rng.random(2000) < 1 / 3).tolist()]
    assert check_draws(draws, chain)
    assert check_draws([draws[:1000], draws[1000:]], chain)
    assert not check_draws([first, second] * 1000, chain)
    assert check_draws([*draws, "snow"], chain).witness == ("snow",)
    step = numeric.batched(lambda x, rng: second if x == first and rng.random() < 0.5 else first)
    assert check_invariance(step, chain, rng=0, stages=[(2000, 1)])
    assert check_mixing(step, chain, second, 8, rng=0, replicates=500)


def test_mixing_is_judged_against_the_tolerance():
    chain = exact.MarkovChain([["9/10", "1/10"], ["1/10", "9/10"]])

    def step(states, k, rng):
        return (states + rng.binomial(k, 0.1, len(states))) % 2

    distance = chain.distance(10, 0)
    assert check_mixing(step, chain, 0, 10, tolerance=distance, rng=0)
    assert not check_mixing(step, chain, 0, 10, rng=0)
    assert "never moved" in check_mixing(faults.stuck, TRIANGLE, ["1/2", 3], 10, tolerance=0.9).summary


def test_the_seed_repeats_the_run():
    step = faults.metropolis("no degree ratio")
    for rng in None, np.random.default_rng(5):
        report = check_invariance(step, WEIGHTS, rng=rng)
        assert check_invariance(step, WEIGHTS, rng=report.seed) == report
        assert f"rng={report.seed}" in str(report)


@pytest.mark.parametrize(
    ("step", "named"),
    [
        (lambda x, k, rng: x + 0.1 * (k == 10), "after 10 steps, draw"),
        (lambda x, k, rng: x * np.nan, "NaN"),
        (lambda x, k, rng: x[1:], "wrong shape"),
        (lambda x, k, rng: None, "wrong shape"),
    ],
)
def test_a_kernel_that_misfits(step, named):
    assert named in check_invariance(step, TRIANGLE, rng=0).summary


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: check_draws([0], DIE, alpha=0), "alpha"),
        (lambda: check_draws([0], "die"), "the target must be"),
        (lambda: check_draws([0], {0: -1}), "weights"),
        (lambda: check_draws([0], exact.Polytope([[1]], [0])), "unbounded"),
        (lambda: check_draws([0], box([-1])), "empty"),
        (lambda: check_draws([0], box([-1]).lattice_points()), "no points"),
        (lambda: check_invariance(lambda x, rng: x, DIE), "numeric.batched"),
        (lambda: check_invariance(faults.stuck, DIE, draw=lambda n, rng: [7] * n), "exact starts"),
        (lambda: check_mixing(faults.stuck, TRIANGLE, [5, 5], 1), "start is not a point"),
        (lambda: check_mixing(faults.stuck, DIE, 0, 1, tolerance=1), "tolerance"),
    ],
)
def test_bad_arguments(call, named):
    with pytest.raises(exact.InputError, match=named):
        call()
