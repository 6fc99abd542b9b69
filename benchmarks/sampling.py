"""The samplers beside hopsy and SciPy, in CPU time on one thread. Run it with OMP_NUM_THREADS=1."""

import functools

import hopsy
import numpy as np
from harness import isolated, report, seconds
from scipy.stats import random_table

import exact
import numeric
from numeric.walks import rounded, simulate

THESIS_MARGINS = [33, 27, 21], [22, 18, 19, 22]
PROPOSALS = {"ball": "BallWalkProposal", "dikin": "DikinWalkProposal", "hit-and-run": "UniformHitAndRunProposal"}


def polytopes() -> dict[str, exact.Polytope]:
    rng = np.random.default_rng(0)
    return {
        "skinny triangle": exact.Polytope([[0, -1], [1, 0], [-11, 1]], [1, 1, 10]),
        "3x4 tables": exact.tables(*THESIS_MARGINS).polytope,
        "simplex, 20-d": exact.Polytope([*-np.eye(20), np.ones(20)], [0] * 20 + [1]),
        "200 facets, 50-d": exact.Polytope(rng.integers(-99, 100, (200, 50)), rng.integers(200, 400, 200)),
    }


def thesis_run() -> None:
    """Example 4.7.2 of Stanley (2019), for which the thesis reports 8.12 hours."""
    report("500 tables, 50,000 lazy Dikin steps a trial", "seconds", "acceptance")
    for eps in 0, "1/4":
        options = {"walk": "dikin", "radius": "1/40", "lazy": True, "eps": eps, "burn_in": 1, "rng": 0}
        run = functools.partial(simulate, exact.tables(*THESIS_MARGINS), 500, 1, "round", **options)
        run(steps=1)
        runs = []
        report(f"eps = {eps}", seconds(lambda: runs.append(run(steps=50_000))), runs[0].acceptance_rate)  # noqa: B023


def steps_per_second() -> None:
    """Both run on the same rounded body. Short Dikin steps make both factor a Hessian at nearly every step."""
    report("nanoseconds a step", "exactwalk", "hopsy", "ratio")
    for name, polytope in polytopes().items():
        rows = rounded(polytope).rows
        problem, d = hopsy.Problem(rows, np.ones(len(rows))), rows.shape[1]
        for method, proposal in PROPOSALS.items():
            radius = {"ball": 2 / d**0.5, "dikin": 0.1}.get(method)
            steps = 10**8 // (300 + rows.size * (d if method == "dikin" else 1))
            step = numeric.kernel(polytope, method, **({"radius": radius} if radius else {}))
            ours = seconds(functools.partial(step, [polytope.interior_point()], steps, 0), 3)
            options = {"stepsize": radius} if radius else {}
            chain = hopsy.MarkovChain(problem, getattr(hopsy, proposal)(problem, np.zeros(d), **options))
            theirs = seconds(functools.partial(chain.draw, hopsy.RandomNumberGenerator(0), steps), 3)
            report(f"{name}: {method}", round(ours / steps * 1e9), round(theirs / steps * 1e9), theirs / ours)


def effective_draws() -> None:
    report("the default call, 100,000 draws", "method", "seconds", "effective/s")
    targets = polytopes() | {"3x4 tables, integer": exact.tables(*THESIS_MARGINS)}
    for name, target in (targets | {"10x10 tables, integer": exact.tables([100] * 10, [100] * 10)}).items():
        job = functools.partial(simulate, target, 25_000, rng=0)
        run, time = job(), seconds(job)
        report(name, run.method, time, numeric.effective_sample_size(run.draws).min() / time)


def hypergeometric_tables() -> None:
    report("nanoseconds a hypergeometric table", "exactwalk", "SciPy", "ratio")
    for name, (rows, columns) in {
        "3x4, total 81": THESIS_MARGINS,
        "4x4, total 592": ([220, 215, 93, 64], [108, 286, 71, 127]),
        "10x10, total 100": ([10] * 10, [10] * 10),
        "10x10, total 10,000": ([1000] * 10, [1000] * 10),
        "5x5, total 5,000,000": ([10**6] * 5, [10**6] * 5),
    }.items():
        size, target = 2 * 10**6 // (len(rows) * len(columns)), exact.tables(rows, columns).weighted("hypergeometric")
        ours = seconds(functools.partial(numeric.sample, target, size, 1, rng=0), 3)
        theirs = seconds(functools.partial(random_table(rows, columns, seed=0).rvs, size), 2)
        report(name, round(ours / size * 1e9), round(theirs / size * 1e9), theirs / ours)


def output_gigabytes(draws: int, thin: int) -> float:
    return numeric.sample(polytopes()["3x4 tables"], draws, thin=thin, rng=0).nbytes / 1e9


def memory() -> None:
    report("gigabytes", "output", "peak beyond it")
    for draws, thin in (100, 1), (100, 100_000), (2_000_000, 1):
        output, _, peak = isolated(output_gigabytes, draws, thin)
        report(f"4 chains of {draws:,} draws, {thin:,} steps apart", output, peak - output)


if __name__ == "__main__":
    for table in memory, thesis_run, steps_per_second, effective_draws, hypergeometric_tables:
        table()
        print()
