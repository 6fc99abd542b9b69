"""False alarms, power and time of the checks: python -m benchmarks.checks [alarms | power | time] [seeds]."""

import itertools
import math
import sys
from collections import Counter

import numpy as np

import exact
import numeric
from benchmarks import faults
from benchmarks.faults import TRIANGLE, WEIGHTS
from benchmarks.harness import report, seconds

CORNER = [0.9, 19]


def box(sides):
    units = np.eye(len(sides), dtype=int)
    return exact.Polytope(np.vstack([units, -units]), [*sides, *[0] * len(sides)])


def tally(name, statuses):
    counts = Counter(statuses)
    report(name, counts["failed"], counts["inconclusive"], counts["passed"])


def alarms(seeds=1000, alpha=0.01):
    """Right samplers, at default settings. A true rate of 0.01 gives over 21 in 1,000 once in 1,500 tries."""
    tables, grid = exact.tables((3, 2, 2), (2, 2, 3)), box([99] * 3).lattice_points()
    coin = exact.MarkovChain([["9/10", "1/10"], ["1/5", "4/5"]])
    walk, flip, edge = numeric.kernel(TRIANGLE, "hit-and-run"), numeric.kernel(coin), coin.distance(5, 0)

    def draws(target):
        return lambda seed: numeric.check_draws(numeric.sample(target, 1000, method="exact", rng=seed), target, alpha)

    def trace(target, length, **options):
        return lambda seed: numeric.check_trace(numeric.sample(target, length, rng=seed, **options), target, alpha)

    raw = {"burn_in": 0, "thin": 1}
    cases = {
        "check_draws, triangle": draws(TRIANGLE),
        "check_draws, hypergeometric tables": draws(tables.weighted("hypergeometric")),
        "check_draws, a million lattice points": lambda seed: numeric.check_draws(
            np.random.default_rng(seed).integers(100, size=(4000, 3)), grid, alpha
        ),
        "check_invariance, hit-and-run": lambda seed: numeric.check_invariance(walk, TRIANGLE, alpha, seed),
        "check_invariance, chain": lambda seed: numeric.check_invariance(flip, coin, alpha, seed),
        "check_mixing, hit-and-run": lambda seed: numeric.check_mixing(walk, TRIANGLE, CORNER, 40, 0.01, alpha, seed),
        "check_mixing, exactly at the tolerance": lambda seed: numeric.check_mixing(
            flip, coin, 0, 5, edge, alpha, seed
        ),
        "check_trace, hit-and-run": trace(TRIANGLE, 3000, method="hit-and-run", start=CORNER, **raw),
        "check_trace, Dikin, barely long enough": trace(TRIANGLE, 8000, method="dikin", start=CORNER, **raw),
        "check_trace, tables": trace(tables, 4000, method="simple", **raw),
        "check_trace, chain": trace(coin, 1000),
    }
    report(f"false alarms at α = {alpha}", "failed", "inconclusive", "passed")
    for name, case in cases.items():
        tally(name, (case(seed).status for seed in range(seeds)))


def power(seeds=100):
    report("planted faults at α = 1e-6", "failed", "inconclusive", "passed")
    for fault, trial in faults.trials().items():
        tally(fault, (trial(fault, 1e-6, seed).status for seed in range(seeds)))


def time(repeats=2):
    cube, tables = box([1] * 50), exact.tables(faults.ROWS, faults.COLUMNS)
    walk, swap, metropolis = numeric.kernel(TRIANGLE, "dikin"), numeric.kernel(tables, "simple"), faults.metropolis()
    draws, in_cube = numeric.sample(TRIANGLE, 250_000, rng=0), np.random.default_rng(0).random((10_000, 50))
    weights = {x: math.exp(0.4 * np.dot(x, np.roll(x, 1))) for x in itertools.product([-1, 1], repeat=10)}

    def flip(x, rng):
        i = rng.integers(10)
        return (*x[:i], -x[i], *x[i + 1 :]) if rng.random() < math.exp(-0.8 * x[i] * (x[i - 1] + x[i - 9])) else x

    jobs = {
        "check_invariance, Dikin on the triangle": lambda: numeric.check_invariance(walk, TRIANGLE, rng=0),
        "check_invariance, 3×4 tables": lambda: numeric.check_invariance(swap, tables, rng=0),
        "check_invariance, Metropolis in NumPy": lambda: numeric.check_invariance(metropolis, WEIGHTS, rng=0),
        "check_mixing, 100 Dikin steps": lambda: numeric.check_mixing(walk, TRIANGLE, CORNER, 100, rng=0),
        "check_draws, 10,000 in the triangle": lambda: numeric.check_draws(draws[0, :10_000], TRIANGLE),
        "check_draws, 10,000 in the 50-cube": lambda: numeric.check_draws(in_cube, cube),
        "check_trace, a million in the triangle": lambda: numeric.check_trace(draws, TRIANGLE),
        "check_exactly, Ising on 10 spins": lambda: numeric.check_exactly(flip, weights),
    }
    report("default settings", "CPU seconds")
    for name, job in jobs.items():
        report(name, seconds(job, repeats))


if __name__ == "__main__":
    for part in sys.argv[1:2] or ["time", "power", "alarms"]:
        {"alarms": alarms, "power": power, "time": time}[part](*map(int, sys.argv[2:]))
