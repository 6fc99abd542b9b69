import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import exact
import numeric
from exact import Polytope
from numeric.walks import simulate
from numeric.walks.lattices.compositions import Compositions
from numeric.walks.lattices.hypergeometric import log_factorial_ratio

METHODS = ["auto", "exact", "simple", "heat-bath", "round"]
STAGES = [(8000, 1), (2000, 10), (500, 50)]

SMALL = exact.tables([3, 2], [2, 2, 1])
TABLES = exact.tables([9, 5, 3], [7, 2, 3, 5])
COINS = exact.Fiber([[1, 2, 5, 7]], [30])
WEDGE = Polytope([[-1, 0], [0, -1], [2, 4]], [0, 0, 18])
TARGETS = {
    "triangle": Polytope([[0, -1], [1, 0], [-11, 1]], [1, 1, 10]).lattice_points(),
    "tables": TABLES,
    "coins": COINS,
    "sublattice": WEDGE.lattice_points([[3, 1], [0, 1]]),
}
CUT_CUBE = Polytope([*np.eye(3), *-np.eye(3), [1, -1, 0], [-1, 1, 0]], [10] * 7 + [2]).lattice_points()
THESIS_TABLES = exact.tables([33, 27, 21], [22, 18, 19, 22])
KNAPSACK = exact.Fiber([[12223, 12224, 36674, 61119, 85569]], [89643482])


def assert_law(draws, law):
    counts = Counter(map(tuple, draws.reshape(-1, draws.shape[-1]).tolist()))
    assert counts.keys() <= law.keys()
    total = sum(counts.values())
    assert stats.chisquare([counts[x] for x in law], [float(p * total) for p in law.values()]).pvalue > 1e-4


@pytest.mark.parametrize("method", METHODS[1:])
@pytest.mark.parametrize("name", TARGETS)
def test_each_method_keeps_the_uniform_law(name, method):
    numeric.check_invariance(numeric.kernel(TARGETS[name], method), TARGETS[name], rng=0, stages=STAGES).assert_passed()


@pytest.mark.parametrize("method", ["exact", "simple", "heat-bath"])
@pytest.mark.parametrize("points", [TABLES, COINS], ids=["tables", "coins"])
def test_each_method_keeps_the_hypergeometric_law(points, method):
    target = points.weighted("hypergeometric")
    numeric.check_invariance(numeric.kernel(target, method), target, rng=0, stages=STAGES).assert_passed()


@pytest.mark.parametrize("walk", ["ball", "dikin", "hit-and-run", "coordinate", "billiard", "exact"])
def test_rounding_over_each_continuous_walk(walk):
    target = TARGETS["triangle"]
    step = numeric.kernel(target, "round", walk=walk, steps=2)
    numeric.check_invariance(step, target, rng=0, stages=STAGES[:2]).assert_passed()


@pytest.mark.parametrize("method", METHODS)
def test_the_two_laws_on_tables_are_not_confused(method):
    tables = [(0, 2, 1, 2, 0, 0), (1, 1, 1, 1, 1, 0), (1, 2, 0, 1, 0, 1), (2, 0, 1, 0, 2, 0), (2, 1, 0, 0, 1, 1)]
    assert_law(numeric.sample(SMALL, 1000, method=method, thin=30, rng=0), dict.fromkeys(tables, 0.2))
    if method != "round":
        draws = numeric.sample(SMALL.weighted("hypergeometric"), 1000, method=method, thin=30, rng=0)
        assert_law(draws, dict(zip(tables, [0.1, 0.4, 0.2, 0.1, 0.2])))


@pytest.mark.parametrize("method", ["simple", "heat-bath"])
def test_one_step_is_that_of_the_exact_chain(method):
    moves, start = [[2, -1, 0, 0], [1, 2, -1, 0], [0, 1, 1, -1], [-2, 1, 0, 0]], (9, 2, 2, 1)
    chain = COINS.simple_walk(moves) if method == "simple" else COINS.heat_bath_walk(moves[:3])
    assert_law(numeric.kernel(COINS, method, moves=moves)([start] * 5000, 1, 0), chain.step(start))


@pytest.mark.parametrize("method", ["exact", "simple", "heat-bath"])
def test_a_weight_written_in_python(method):
    target = SMALL.weighted(lambda x: x[0] * (1 + x[1]))
    law = {x: p for x, p in target.law().items() if p}
    assert_law(numeric.sample(target, 150, method=method, burn_in=50, thin=12, rng=0), law)


def test_jumps_keep_a_weight_and_find_its_peak():
    line = Polytope([[1], [-1]], [9, 0]).lattice_points().weighted(lambda x: x[0] % 3)
    law = {x: p for x, p in line.law().items() if p}
    assert_law(numeric.sample(line, 150, moves=[[1]], burn_in=0, thin=20, rng=0), law)
    peaked = exact.models.cube(1, 10**7).lattice_points().weighted(lambda x: Fraction(1, 1 + (x[0] - 77_777) ** 6))
    run = simulate(peaked, 50, burn_in=2000, thin=20, rng=0)
    assert run.method == "jump" and abs(run.draws - 77_777).max() < 10


def test_zero_weights_never_cut_a_walk_off_in_silence():
    def corners(side):
        return (
            exact.models.cube(2, side)
            .lattice_points()
            .weighted(lambda x: int(4 * max(x) < side or 4 * min(x) > 3 * side))
        )

    for method in "simple", "heat-bath":
        with pytest.raises(exact.InputError, match="weight 0 cut the target into 2 parts"):
            numeric.sample(corners(11), 10, method=method)
    with pytest.raises(exact.LimitError, match="weight 0 may cut the walk off"):
        numeric.sample(corners(10**4), 10)
    assert numeric.sample(corners(10**4), 5, 1, "simple", [0, 0], burn_in=9, thin=9, check_moves=False).max() < 2500
    with pytest.raises(exact.InputError, match="its weight is 0"):
        numeric.sample(corners(11), 1, method="simple", start=[5, 5], check_moves=False)
    gapped = exact.models.cube(1, 4).lattice_points().weighted(lambda x: abs(x[0] - 2))
    assert set(numeric.sample(gapped, 20, 1, "heat-bath", thin=1, burn_in=0, rng=0).flat) == {0, 1, 3, 4}
    with pytest.raises(exact.InputError, match="into 2 parts"):
        numeric.sample(gapped, 10, method="simple")


def test_a_walk_held_on_a_local_peak_is_not_taken_to_have_mixed(monkeypatch):
    """The first two coordinates mix at once, and the others never leave their start."""
    monkeypatch.setattr("numeric.walks.lattices.moves.PILOT_WORK", 1e5)
    fiber = exact.Fiber([[1, 1, 0, 0, 0, 0], [0, 0, 2152, 4329, 2905, 457]], [3000, 461_716])
    with pytest.raises(exact.LimitError, match="steps for each nearly independent draw"):
        numeric.sample(fiber.weighted("hypergeometric"), 10, method="heat-bath")


def test_a_huge_sparse_table_needs_a_schedule(monkeypatch):
    monkeypatch.setattr("numeric.walks.lattices.moves.PILOT_WORK", 1e3)
    permutations = exact.tables([1] * 100, [1] * 100)
    with pytest.raises(exact.LimitError, match="pass `thin` and `burn_in`"):
        numeric.sample(permutations, 1)
    assert numeric.sample(permutations, 1, 1, thin=1, burn_in=100).sum() == 100


def test_a_table_with_a_few_heavy_margins_mixes():
    sums = [10**6] * 2 + [50] * 12
    run = simulate(exact.tables(sums, sums), 250, rng=0)
    assert run.method == "heat-bath" and run.thin < 10_000
    assert stats.kstest(run.draws[..., 0].ravel() / 10**6, "uniform").pvalue > 1e-4


@pytest.mark.parametrize("method", ["exact", "heat-bath"])
@pytest.mark.parametrize(("marked", "others", "taken"), [(7, 30, 12), (300, 5000, 900), (9000, 30_000, 20_000)])
def test_hypergeometric_cells(method, marked, others, taken):
    target = exact.tables([taken, marked + others - taken], [marked, others]).weighted("hypergeometric")
    cells = numeric.sample(target, 25_000, method=method, burn_in=1, thin=1, rng=0)[..., 0].ravel()
    law = stats.hypergeom(marked + others, marked, taken)
    edges = np.r_[-1, np.unique(law.ppf(np.linspace(0.001, 0.999, 40))), marked]
    assert stats.chisquare(np.histogram(cells, edges + 0.5)[0], len(cells) * np.diff(law.cdf(edges))).pvalue > 1e-4


def test_hypergeometric_tables_with_empty_and_thin_margins():
    target = exact.tables([1, 0, 400, 3], [2, 1, 0, 401]).weighted("hypergeometric")
    numeric.check_draws(numeric.sample(target, 20_000, 1, rng=0)[0], target).assert_passed()


@pytest.mark.parametrize("method", ["exact", "heat-bath"])
def test_hypergeometric_cells_of_a_huge_table(method):
    target = exact.tables([2 * 10**14] * 2, [2 * 10**14] * 2).weighted("hypergeometric")
    cells = numeric.sample(target, 5000, method=method, burn_in=1, thin=1, rng=0)[..., 0].ravel()
    assert stats.kstest((cells - 10**14) / 5e6, "norm").pvalue > 1e-4


@pytest.mark.parametrize("b", [0, 2000, 4090, 10**6, 10**14])
def test_ratios_of_factorials_keep_their_precision(b):
    assert log_factorial_ratio(b + 50, b) == pytest.approx(math.log(math.prod(range(b + 1, b + 51))), abs=2e-11)


@pytest.mark.parametrize("method", METHODS)
def test_default_draws_are_fit_to_use(method):
    draws = numeric.sample(CUT_CUBE, 500, method=method, rng=0)
    assert draws.dtype == np.int64 and draws.shape == (4, 500, 3)
    assert numeric.effective_sample_size(draws).min() > 600 and numeric.r_hat(draws).max() < 1.02
    assert draws.mean(axis=(0, 1)) == pytest.approx([356 / 215, -356 / 215, 0], abs=0.8)


@pytest.mark.parametrize("eps", [0, Fraction(1, 4)])
@pytest.mark.parametrize("points", [CUT_CUBE, THESIS_TABLES], ids=["example 4.7.1", "example 4.7.2"])
def test_measured_acceptance_is_the_exact_rate(points, eps):
    run = simulate(points, 25_000, method="round", eps=eps, rng=0)
    rate = float(exact.relax(points, eps, "reduced").acceptance_rate())
    assert run.acceptance_rate == pytest.approx(rate, abs=6 * math.sqrt(rate * (1 - rate) / 100_000))


def test_rounding_with_a_smaller_push_has_the_bias_that_relax_computes():
    points = TARGETS["triangle"]
    draws = numeric.sample(points, 200_000, 1, "round", walk="exact", eps="1/4", basis=None, rng=0)[0]
    shares = np.unique(draws @ [100, 1], return_counts=True)[1] / len(draws)
    volumes = exact.relax(points, "1/4").cube_volumes()
    expected = np.repeat(np.array(list(volumes), float), list(volumes.values()))
    assert np.sort(shares) == pytest.approx(expected / expected.sum(), rel=0.06)


def test_hopeless_rounding_says_so():
    with pytest.raises(exact.LimitError, match=r"almost never accept: a draw needs .*e\+\d+ trials.*max_trials"):
        numeric.sample(KNAPSACK, 10, method="round", max_trials=10_000)
    assert (numeric.sample(KNAPSACK, 3) == [7334, 0, 0, 0, 0]).all()


@pytest.mark.parametrize("method", METHODS)
def test_small_and_fractional_sets(method):
    assert (numeric.sample(exact.tables([3, 0], [2, 1]), 3, method=method) == [2, 1, 0, 0]).all()
    halves = Polytope([[1], [-1]], [1, 0]).lattice_points([["1/2"]])
    draws = numeric.sample(halves, 100, method=method, start=["1/2"], thin=20, rng=0)
    assert_law(draws, {(Fraction(k, 2),): Fraction(1, 3) for k in range(3)})


@given(st.lists(st.integers(1, 5), min_size=2, max_size=4), st.integers(0, 3), st.sampled_from(METHODS))
def test_every_point_of_a_small_fiber_is_reached(coins, multiple, method):
    total = multiple * coins[0]
    points = {x for x in itertools.product(*(range(total // c + 1) for c in coins)) if np.dot(x, coins) == total}
    draws = numeric.sample(exact.Fiber([coins], [total]), 10 * len(points), method=method, rng=0)
    assert set(map(tuple, draws.reshape(-1, len(coins)).tolist())) == points


def test_a_box_of_many_dimensions_is_rounded():
    run = simulate(Polytope([*np.eye(14), *-np.eye(14)], [2] * 14 + [0] * 14).lattice_points(), 200, rng=0)
    assert (run.method, run.draws.dtype, run.acceptance_rate) == ("round", np.int64, 1)
    assert stats.chisquare(np.bincount(run.draws.ravel())).pvalue > 1e-4


def test_points_past_64_bits():
    points = Polytope([[-1, 0], [0, -1], [1, 1]], [0, 0, 10**30]).lattice_points()
    draws = numeric.sample(points, 10, rng=0).reshape(-1, 2).tolist()
    assert all(x in points for x in draws) and len({x % 1000 for x, _ in draws}) > 30


def test_a_table_may_be_the_start():
    assert (numeric.sample(SMALL, 1, start=[[1, 1, 1], [1, 1, 0]], burn_in=0) == [1, 1, 1, 1, 1, 0]).all()


@pytest.mark.parametrize("method", METHODS)
def test_starts_and_empty_sets(method):
    assert numeric.sample(COINS, 1, 1, method, start=[9, 2, 2, 1], burn_in=0).tolist() == [[[9, 2, 2, 1]]]
    for target, start in (COINS, [32, -1, 0, 0]), (COINS, [29, 0.5, 0, 0]), (TARGETS["sublattice"], [1, 0]):
        with pytest.raises(exact.InputError, match="outside the target"):
            numeric.sample(target, 1, method=method, start=start)
    with pytest.raises(exact.InputError, match="empty"):
        numeric.sample(exact.Fiber([[2, 4]], [5]), 1, method=method)
    with pytest.raises(exact.UnboundedError):
        numeric.sample(exact.Fiber([[1, -1]], [0]), 1, method=method)


@pytest.mark.parametrize(
    ("target", "moves", "message"),
    [
        (COINS, [[1, -1, 0, 0]], "move 0, .* breaks an equation"),
        (COINS, [[2, -1]], "4 coordinates"),
        (COINS, [], "do not connect"),
        (exact.Fiber([[1, 1, 1]], [1]), [[2, -1, -1], [1, -2, 1], [3, -1, -2]], "its 3 points fall into several"),
        (TARGETS["sublattice"], [[1, 0]], "leaves the lattice"),
        (TARGETS["sublattice"], [[3, 0]], "do not connect"),
        (exact.tables([900] * 2, [300] * 6), [[[1, -1, 0, 0, 0, 0], [-1, 1, 0, 0, 0, 0]]], "no path leads from"),
    ],
)
def test_bad_moves(target, moves, message):
    with pytest.raises(exact.InputError, match=message):
        numeric.sample(target, 1, method="heat-bath", moves=moves)


@pytest.mark.parametrize(
    "margins", [([4, 0, 6, 2], [5, 7]), ([5, 7], [4, 0, 6, 2]), ([3, 4, 2], [1, 5, 3]), ([4], [1, 3])]
)
def test_tables_by_rejection_are_uniform(margins):
    points = exact.tables(*margins)
    draws = Compositions(*margins).draw(5000, np.random.default_rng(0))
    if points.count() > 1:
        assert_law(draws, dict.fromkeys(points, 1 / points.count()))
    assert set(map(tuple, draws.tolist())) == set(points)
