import itertools
import json
import math
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exact
from benchmarks.faults import LOLLIPOP, WEIGHTS
from numeric import check_exactly


def metropolis(weights, degree_ratio=True, bias=0):
    def step(x, rng):
        y = rng.choice(LOLLIPOP[x])
        ratio = weights[y] / weights[x] * (len(LOLLIPOP[x]) / len(LOLLIPOP[y]) if degree_ratio else 1)
        return y if rng.random() < ratio - bias * (x == 4) else x

    return step


@given(st.lists(st.floats(-30, 30), min_size=6, max_size=6))
def test_metropolis_is_right_for_any_float_weights(energies):
    weights = dict(enumerate(map(math.exp, energies)))
    check_exactly(metropolis(weights), weights).assert_passed()


def test_a_missing_degree_ratio_names_a_state_and_a_pair():
    report = check_exactly(metropolis(WEIGHTS, degree_ratio=False), WEIGHTS)
    assert (report.status, report.pvalue, report.witness) == ("failed", 0, (5,))
    assert "flow from 5 to 4, against the flow back: observed 1/6, expected 1/12" in str(report)
    assert json.loads(report.to_json())["findings"][1]["observed"] == "1/6"


def test_a_bias_of_one_in_a_billion():
    assert check_exactly(metropolis(WEIGHTS), WEIGHTS).passed
    assert check_exactly(metropolis(WEIGHTS, bias=1e-9), WEIGHTS).status == "failed"
    assert check_exactly(metropolis(WEIGHTS, bias=1e-9), WEIGHTS, rounding=1e-6).passed


def test_exact_thresholds_get_no_allowance():
    def step(x, rng):
        return int(rng.random() < F(1, 2) + F(1, 10**40))

    assert not check_exactly(step, [1, 1]).passed


@pytest.mark.parametrize("error", [0, 1e-9])
def test_ising_with_logarithms_and_arrays(error):
    def energy(spins):
        return -0.7 * np.dot(spins, np.roll(spins, 1)) - 0.3 * spins[0]

    def step(spins, rng):
        flipped = spins.copy()
        flipped[rng.integers(4)] *= -1
        return flipped if np.log(rng.random()) < (energy(spins) - energy(flipped)) * (1 + error) else spins

    weights = {spins: np.exp(-energy(spins)) for spins in itertools.product([-1, 1], repeat=4)}
    report = check_exactly(step, weights, example=np.ones(4, dtype=int))
    assert report.passed == (error == 0)
    assert error or "relative 1e-13" in str(report)


@pytest.mark.parametrize("factor", [1, 2])
def test_rounding_inside_two_modes_does_not_hide_the_bridge(factor):
    def step(x, rng):
        if x in (1, 2) and rng.random() < math.exp(-60) * (factor if x == 1 else 1):
            return 3 - x
        return x ^ 1 if rng.random() < math.exp(-1) else x

    assert check_exactly(step, [math.e] * 4).passed == (factor == 1)


def test_a_sweep_keeps_the_law_without_detailed_balance():
    weights = {
        spins: math.exp(0.4 * (spins[0] == spins[1]) + 0.9 * spins[2] * spins[1]) for spins in np.ndindex(2, 2, 2)
    }

    def sweep(x, rng):
        for site in range(3):
            options = [(*x[:site], spin, *x[site + 1 :]) for spin in (0, 1)]
            p = np.array([weights[y] for y in options])
            x = options[rng.choice(2, p=p / p.sum())]
        return x

    report = check_exactly(sweep, weights)
    assert report.passed
    assert "detailed balance" not in str(report)


@pytest.mark.parametrize(
    ("step", "weights", "fault", "witness"),
    [
        (lambda x, rng: x, [1, 1], "reducible", (0, 1)),
        (lambda x, rng: (x + 2 * rng.integers(2)) % 4, [1] * 4, "reducible", (0, 1)),
        (lambda x, rng: (x + rng.choice([-1, 1])) % 4, [1] * 4, "multiples of 2", (0,)),
        (lambda x, rng: 1 - x if rng.random() < 0.1 * 3 / 0.3 - 2e-16 else x, [1, 1], "periodic", (0,)),
        (lambda x, rng: x + rng.integers(2), [1, 1], "leaves the target", (1, 2)),
        (lambda x, rng: rng.integers(3), [1, 1, 0], "leaves the target", (0, 2)),
    ],
)
def test_what_breaks_is_named(step, weights, fault, witness):
    report = check_exactly(step, weights)
    assert fault in report.summary
    assert report.witness == witness


def test_retrying_is_not_rejecting():
    def retry(x, rng):
        while not 0 <= (y := x + rng.integers(-1, 2)) <= 3:
            pass
        return y

    assert exact.MarkovChain.from_sampler(retry, 0).stationary() == {0: F(1, 5), 1: F(3, 10), 2: F(3, 10), 3: F(1, 5)}
    assert not check_exactly(retry, [1, 1, 1, 1]).passed
    assert check_exactly(retry, [2, 3, 3, 2]).passed


@pytest.mark.parametrize("weights", [{}, [0, 0], [1, -1], [math.nan], "ab"])
def test_bad_weights(weights):
    with pytest.raises(exact.InputError, match="weight"):
        check_exactly(lambda x, rng: x, weights)


def test_lattice_points_and_chains_as_targets():
    tables = exact.tables([2, 2], [2, 2])

    def step(x, rng):
        y = x + rng.choice([-1, 1]) * np.array([1, -1, -1, 1])
        return y if y.min() >= 0 else x

    assert check_exactly(step, tables, example=np.zeros(4, int))
    assert not check_exactly(step, tables.weighted("hypergeometric"), example=np.zeros(4, int))
    assert check_exactly(lambda _, rng: rng.integers(2), exact.MarkovChain([[0, 1], [1, 0]]))
