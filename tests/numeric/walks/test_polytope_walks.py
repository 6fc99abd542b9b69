import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import exact
import numeric
from exact import Polytope
from numeric import analytic_centre, required_steps, rounded, simulate, whitened
from numeric.walks.polytopes import walks

WALKS = ["ball", "dikin", "hit-and-run", "coordinate", "billiard"]
METHODS = ["auto", "exact", *WALKS]
STAGES = [(8000, 1), (2000, 10), (500, 50)]

TRIANGLE = Polytope([[0, -1], [1, 0], [-11, 1]], [1, 1, 10])
THESIS_TRIANGLE = Polytope([["1/3", 0], ["-4/3", "5/3"], ["-2/9", "-5/9"]], [1, 1, 1])
ORTHANT = (-np.eye(3, dtype=int)).tolist()
TARGETS = {
    "triangle": TRIANGLE,
    "simplex": Polytope([*-np.eye(5, dtype=int), [1, 2, 5, 30, 400]], [0] * 5 + [7]),
    "tables": exact.tables([33, 27, 21], [22, 18, 19, 22]).polytope,
    "dense": Polytope(np.random.default_rng(1).integers(-9, 10, (16, 3)) * [1, 10, 300], range(20, 36)),
}


def cube(d):
    return Polytope(np.r_[np.eye(d, dtype=int), -np.eye(d, dtype=int)], [1] * (2 * d))


def assert_mean(draws, mean):
    flat = draws.reshape(-1, draws.shape[2])
    error = flat.std(axis=0) / np.sqrt(numeric.effective_sample_size(draws, ranks=False))
    assert (abs(flat.mean(axis=0) - np.array(mean, float)) < 5 * error).all()


@pytest.mark.parametrize("name", TARGETS)
def test_exact_draws_are_uniform(name):
    numeric.check_draws(numeric.sample(TARGETS[name], 20_000, 1, "exact", rng=0)[0], TARGETS[name]).assert_passed()


@pytest.mark.parametrize("method", WALKS)
@pytest.mark.parametrize("name", TARGETS)
def test_each_walk_keeps_the_uniform_law(name, method):
    numeric.check_invariance(numeric.kernel(TARGETS[name], method), TARGETS[name], rng=0, stages=STAGES).assert_passed()


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("dikin", {"radius": "1/40", "lazy": True}),
        ("dikin", {"radius": 3}),
        ("ball", {"radius": 1, "lazy": True, "rounded": False}),
        ("hit-and-run", {"rounded": False}),
        ("coordinate", {"rounded": False}),
    ],
)
def test_variants_keep_the_uniform_law(method, options):
    step = numeric.kernel(TRIANGLE, method, **options)
    numeric.check_invariance(step, TRIANGLE, rng=0, stages=[(8000, 1), (1000, 1000)]).assert_passed()


def test_the_billiard_without_its_gram_matrix(monkeypatch):
    monkeypatch.setattr(walks, "MOST_GRAM_ROWS", 0)
    step = numeric.kernel(TARGETS["dense"], "billiard")
    numeric.check_invariance(step, TARGETS["dense"], rng=0, stages=STAGES).assert_passed()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["tables", "dense"])
def test_default_draws_are_fit_to_use(name, method):
    draws = numeric.sample(TARGETS[name], 500, method=method, rng=0)
    assert numeric.effective_sample_size(draws).min() > 600 and numeric.r_hat(draws).max() < 1.02
    assert_mean(draws, TARGETS[name].mean())


@pytest.mark.parametrize("method", METHODS)
def test_a_hidden_equation_holds(method):
    flat = Polytope([*ORTHANT, [1, 2, 3], [-1, -2, -3]], [0, 0, 0, 6, -6])
    draws = numeric.sample(flat, 1000, method=method, rng=0)
    assert abs(draws @ [1, 2, 3] - 6).max() < 1e-14
    assert_mean(np.dstack([draws, draws[..., 0] <= 3]), [2, 1, 2 / 3, 3 / 4])


@pytest.mark.parametrize("method", METHODS)
def test_units_do_not_matter(method):
    spans = np.array([1e7, 1, 1e-12])
    draws = numeric.sample(Polytope([*ORTHANT, ["1e-7", 1, "1e12"]], [0, 0, 0, 1]), 1000, method=method, rng=0)
    assert draws.min() >= 0 and (draws / spans).sum(axis=2).max() <= 1
    assert_mean(draws, spans / 4)


@pytest.mark.parametrize("method", METHODS)
def test_a_thin_slanted_strip(method):
    strip = Polytope([[1, -1], [-1, 1], [1, 0], [-1, 0], [1, 1]], ["1e-11", 0, 1, 0, 3])
    draws = numeric.sample(strip, 500, method=method, start=["1/2", "1/2"], rng=0)
    assert_mean(np.dstack([draws[..., 0], (draws[..., 0] - draws[..., 1]) * 1e11]), [0.5, 0.5])


@given(
    st.lists(st.tuples(*[st.integers(-4, 4)] * 3), min_size=2, max_size=7, unique=True),
    st.tuples(*[st.integers(-12, 12)] * 3),
    st.sampled_from(METHODS),
)
def test_any_small_hull_in_any_units_has_its_exact_mean(points, exponents, method):
    units = [Fraction(10) ** k for k in exponents]
    hull = Polytope.from_points([[x * unit for x, unit in zip(point, units)] for point in points])
    draws = numeric.sample(hull, 250, method=method, rng=0)
    varying = np.ptp(points, axis=0) > 0
    assert_mean(draws[..., varying], np.array(hull.mean())[varying])
    assert (abs(numeric.kernel(hull, method)(draws[0], 0) - draws[0]) < 1e-4 * np.array(units, float)).all()


def test_redundant_rows_do_not_spoil_the_rounding():
    crowd = [[1000, k, j] for k in range(-15, 15) for j in range(-15, 15)]
    polytope = Polytope([*cube(3).A, *crowd], [1] * 6 + [1031] * len(crowd))
    run = simulate(polytope, 500, method="billiard", rng=0)
    assert run.thin <= 2
    assert_mean(run.draws, [0, 0, 0])


def test_sparse_axes_are_found_under_a_shear():
    shear = np.random.default_rng(0).integers(-5, 6, (12, 12))
    box = Polytope(np.r_[shear, -shear], [*range(1, 13), *[0] * 12])
    run = simulate(box, 2000, rng=0)
    assert (run.method, run.thin) == ("coordinate", 1)
    for draws in run.draws, numeric.sample(box, 2000, method="exact", rng=0):
        assert stats.kstest((draws @ shear.T / np.arange(1, 13)).ravel(), "uniform").pvalue > 1e-4


def test_exact_draws_from_a_product_need_no_triangulation():
    rows = np.r_[-np.eye(40, dtype=int), np.kron(np.eye(10, dtype=int), [1, 1, 1, 1])]
    draws = numeric.sample(Polytope(rows, [0] * 40 + [1] * 10), 500, method="exact", rng=0)
    assert stats.kstest(draws[..., ::4].ravel(), stats.beta(1, 4).cdf).pvalue > 1e-4


@pytest.mark.parametrize("method", ["auto", "billiard", "dikin", "hit-and-run"])
def test_a_start_at_a_vertex_is_forgotten(method):
    target = TARGETS["tables"]
    assert_mean(numeric.sample(target, 10, 40, method, start=target.vertices()[0], rng=0), target.mean())


@pytest.mark.parametrize("method", METHODS)
def test_starts_are_kept_and_checked(method):
    starts = [[0, 0], [0.5, 9]]
    assert numeric.sample(TRIANGLE, 1, 2, method, starts, burn_in=0)[:, 0] == pytest.approx(np.array(starts))
    with pytest.raises(exact.InputError, match="is outside the polytope"):
        numeric.sample(TRIANGLE, 1, method=method, start=[1.000001, 0])
    point = Polytope([[1, 0], [-1, 0]], [2, -2], ([[1, 1]], [5]))
    assert numeric.sample(point, 2, 1, method).tolist() == [[[2, 3], [2, 3]]]


def test_a_start_off_the_equations_is_refused():
    with pytest.raises(exact.InputError, match="outside"):
        numeric.sample(Polytope(ORTHANT, [0] * 3, ([[1, 1, 1]], [1])), 1, start=[0.3, 0.3, 0.3])


@pytest.mark.parametrize(
    ("A", "b", "message"),
    [
        ([[1], [-1]], [0, -1], "empty"),
        ([[1, 2, 0], [-1, -2, 0], [0, 1, -1], [0, -1, 1]], [3, 0, 1, 1], "unbounded"),
        ([[1], [-1]], [10**7 + Fraction(1, 10**12), -(10**7)], "coordinate 0, near 1e.07, has a width below"),
        ([[1, -1], [-1, 1], [1, 0], [-1, 0]], ["1e-18", 0, 1, 0], "below the resolution"),
        ([[1, -1], [-1, 1], [1, 0], [-1, 0]], ["1e-100", 0, 1, 0], "below the resolution"),
        ([[1], [-1]], ["1e400", 0], "range of floats"),
        ([[1], [-1]], ["1e-400", 0], "range of floats"),
    ],
)
def test_polytopes_that_cannot_be_sampled(A, b, message):
    with pytest.raises(exact.InputError, match=message):
        numeric.sample(Polytope(A, b), 10)


def test_the_speedy_walk_follows_its_own_law():
    """On [-1, 1] at radius 1 its density is proportional to the part of the ball inside, 2 - |x|."""
    options = {"method": "ball", "radius": 1, "rounded": False, "speedy": True, "thin": 40, "rng": 0}
    sizes = abs(numeric.sample(cube(1), 2000, lazy=True, **options)).ravel()
    assert stats.kstest(sizes, lambda t: (4 * t - t * t) / 3).pvalue > 1e-4
    stretched = abs(numeric.sample(cube(1), 2000, rescale=True, **options)).ravel()
    assert stats.kstest(stretched, lambda t: (8 * t - t * t) / 7).pvalue > 1e-4


def test_rescaling_makes_a_short_speedy_walk_uniform():
    options = {"radius": 0.25, "rounded": False, "speedy": True, "rescale": True, "thin": 3}
    numeric.check_draws(numeric.sample(cube(2), 2000, 1, "ball", rng=0, **options)[0], cube(2)).assert_passed()


def test_options_have_the_polytopes_own_units():
    states = np.tile([0.0, 0.0], (4000, 1))
    moved = numeric.kernel(TRIANGLE, "ball", radius=0.25, rounded=False, lazy=True)(states, 1, 0)
    lengths = np.linalg.norm(moved, axis=1)
    assert 0.249 < lengths.max() <= 0.25 and np.mean(lengths < 1e-12) == pytest.approx(0.5, abs=0.04)
    jumps = numeric.kernel(THESIS_TRIANGLE, "dikin", radius="1/40")(states + np.array([2, 1]), 1, 0) - [2, 1]
    hessian = np.array([[236, -85], [-85, 125]]) / 162
    assert 0.98 < 1600 * np.einsum("ij,jk,ik->i", jumps, hessian, jumps).max() <= 1


@pytest.mark.parametrize("function", [analytic_centre, rounded, whitened, numeric.estimate_volume])
def test_only_polytopes_have_centres(function):
    with pytest.raises(exact.InputError, match="must be a Polytope"):
        function([[1]])


def test_centre_and_whitening():
    assert analytic_centre(THESIS_TRIANGLE) == pytest.approx([4 / 3, -1 / 3], rel=1e-11)
    body = whitened(THESIS_TRIANGLE)
    assert body.centre == pytest.approx([4 / 3, -1 / 3])
    assert body.axes.T @ body.axes == pytest.approx(np.array([[25, 5], [5, 28]]) / 18)
    target = TARGETS["dense"]
    inverse = rounded(target).inverse
    assert np.linalg.eigvalsh(inverse.T @ np.array(target.covariance(), float) @ inverse) == pytest.approx(1, abs=0.3)


def test_the_steps_that_the_theorems_demand():
    dikin = required_steps(THESIS_TRIANGLE, "dikin", "1/4")
    assert (dikin.steps, dikin.ratio, dikin.radius) == pytest.approx((55979286140, 2, 1 / 40))
    ball = required_steps(cube(4), "ball")  # d = 2, so m = 2 and eps = 1/9
    assert ball.steps == pytest.approx(801 * 4 * math.log(45) * 2**2 * 400 * math.log10(18))
    with pytest.raises(exact.InputError, match="under 1/8"):
        required_steps(cube(4), "ball", "1/4")
