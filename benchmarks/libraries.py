"""The checks on released samplers: python -m benchmarks.libraries, with hopsy and polytopewalk installed."""

import importlib.metadata
import importlib.util

import numpy as np

import numeric
from benchmarks.faults import TRIANGLE, A, B

NORMALS, SIDES, START = A.astype(float), B.astype(float), np.array([0.5, 3.0])


def hopsy_walk(proposal, **options):
    """One of hopsy's walks as a function (start, steps, seed) -> the points it visits."""
    import hopsy

    problem = hopsy.Problem(NORMALS, SIDES)

    def run(start, steps, seed):
        chain = hopsy.MarkovChain(problem, getattr(hopsy, proposal)(problem, start, **options))
        rng = hopsy.RandomNumberGenerator(seed)
        return np.array([chain.draw(rng)[1] for _ in range(steps)])

    return run


def polytopewalk_walk(name, **options):
    """One of polytopewalk's dense walks, in the same shape."""
    import polytopewalk

    walk = getattr(polytopewalk.dense, name)(**options)
    return lambda start, steps, seed: walk.generateCompleteWalk(steps, start, NORMALS, SIDES, 0, 1, seed)


WALKS = [
    ("hopsy", hopsy_walk, "UniformCoordinateHitAndRunProposal", {}),
    ("hopsy", hopsy_walk, "DikinWalkProposal", {"stepsize": 1.5}),
    ("polytopewalk", polytopewalk_walk, "DikinWalk", {"r": 1.5}),
    ("polytopewalk", polytopewalk_walk, "DikinWalk", {}),
    ("polytopewalk", polytopewalk_walk, "HitAndRun", {"r": 0.5}),
]


def check(run):
    def step(states, k, rng):
        return np.array(
            [run(x, k, seed)[-1] for x, seed in zip(states, rng.integers(2**31, size=len(states)).tolist())]
        )

    print(numeric.check_invariance(step, TRIANGLE, rng=0))
    print(numeric.check_trace([run(START, 100_000, seed) for seed in range(4)], TRIANGLE), flush=True)


if __name__ == "__main__":
    for library, make, name, options in WALKS:
        if importlib.util.find_spec(library):
            print(f"\n{library} {importlib.metadata.version(library)}: {name} {options}")
            check(make(name, **options))
        else:
            print(f"\n{library} is not installed")
