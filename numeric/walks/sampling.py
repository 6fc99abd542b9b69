"""The public calls that run a walk: they find it from the target and the method, and hand it to the driver."""

import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import exact
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.numbers import integer
from numeric.walks.streams import Seed, generator
from numeric.walks.walk import Walk, drive, one_blas_thread

Step = Callable[[Any, int, Seed], np.ndarray]


@dataclass(frozen=True)
class Simulation:
    """Draws, with how they were made. `acceptance_rate` is None for a method that rejects nothing."""

    draws: np.ndarray = field(repr=False)
    method: str
    burn_in: int
    thin: int
    acceptance_rate: float | None


def sample(
    target: Any,
    draws: int,
    chains: int = 4,
    method: str = "auto",
    start: Any = None,
    rng: Seed = None,
    **options: Any,
) -> np.ndarray:
    """Draws from a chain, a polytope or lattice points, as an array (chains, draws[, dimension]).

    The first draw is the point `burn_in` steps from `start`, and the others follow every `thin` steps. For a chain
    these are 0 and 1, so the draws are consecutive states. For other targets a pilot run sets them so that the
    draws are nearly independent. `simulate` describes the options, and also tells what was chosen.
    """
    return simulate(target, draws, chains, method, start, rng, **options).draws


def simulate(
    target: Any,
    draws: int,
    chains: int = 4,
    method: str = "auto",
    start: Any = None,
    rng: Seed = None,
    *,
    burn_in: int | None = None,
    thin: int | None = None,
    memory_limit: int | None = None,
    **options: Any,
) -> Simulation:
    """As `sample`, with the method, the schedule and the acceptance rate beside the draws.

    `start` is one point, or for vectors one for each chain. `memory_limit` bounds the bytes of the result, by
    default at three quarters of the machine's memory. Other options go to the method, such as `radius` or `moves`.
    """
    draws, chains, rng = integer(draws, "draws", 0), integer(chains, "chains", 1), generator(rng)
    burn_in = None if burn_in is None else integer(burn_in, "burn_in", 0)
    thin = None if thin is None else integer(thin, "thin", 1)
    walk = walk_on(target, method, **options)
    _refuse_memory(chains * (draws + 2) * _point_bytes(walk, target), memory_limit)
    states = walk.initial(chains, rng) if start is None else walk.encode(walk.starts(start, chains), rng)
    if len(states) != chains:
        raise InputError(f"start has {len(states)} points for {chains} chains; give one point, or one for each chain")
    if burn_in is None or thin is None:
        usual_burn_in, usual_thin = walk.schedule()
        burn_in, thin = usual_burn_in if burn_in is None else burn_in, thin or usual_thin
    points, (accepted, proposed) = drive(walk, states, draws, burn_in, thin, rng)
    return Simulation(points, walk.method, burn_in, thin, accepted / proposed if proposed else None)


def kernel(target: Any, method: str = "auto", **options: Any) -> Step:
    """One of our walks as `step(states, k, rng)`, which gives the points k steps on from each of `states`."""
    walk = walk_on(target, method, **options)

    def step(states: Any, k: int = 1, rng: Seed = None) -> np.ndarray:
        rng = generator(rng)
        return drive(walk, walk.encode(states, rng), 1, integer(k, "k", 0), 1, rng)[0][:, 0]

    return step


def batched(step: Callable[[Any, np.random.Generator], Any]) -> Step:
    """Lift `step(x, rng) -> y` to the shape of `kernel`. It gets a label, or its own copy of a vector.

    >>> batched(lambda x, rng: x + 1)([0, 10], 3, 0).tolist()
    [3, 13]
    """
    if not callable(step):
        raise InputError(f"step must be a function of a state and a generator, not {brief(step)}")

    def steps(states: Any, k: int = 1, rng: Seed = None) -> np.ndarray:
        k, rng, states = integer(k, "k", 0), generator(rng), np.array(states)
        if not states.ndim:
            raise InputError(f"states must be a sequence with a state for each chain, not {brief(states.item())}")
        ends = states.tolist() if states.ndim == 1 else list(states)
        for i, x in enumerate(ends):
            for _ in range(k):
                x = step(x, rng)
            ends[i] = x
        labels = states.ndim == 1 and states.dtype == object
        return np.fromiter(ends, object, len(ends)) if labels else np.array(ends)

    return steps


def walk_on(target: Any, method: str = "auto", **options: Any) -> Walk:
    """The walk that `method` names on this target. Only the code for its kind of target is loaded."""
    if isinstance(target, exact.Polytope):
        from numeric.walks.polytopes.methods import polytope_walk as find
    elif hasattr(target, "stationary") and not isinstance(target, type):
        from numeric.walks.chains import chain_walk as find  # type: ignore[assignment]
    else:
        from numeric.walks.lattices.methods import lattice_walk as find  # type: ignore[assignment]
    with one_blas_thread():
        return find(target, method, **options)


def _point_bytes(walk: Walk, target: Any) -> int:
    """An array holds a pointer to each object. Only a listed chain's draws share theirs, so others are measured."""
    size = math.prod(walk.shape) * np.dtype(walk.dtype).itemsize
    if np.dtype(walk.dtype).hasobject and not isinstance(target, exact.MarkovChain):
        rng = generator(0)
        size += sum(map(sys.getsizeof, drive(walk, walk.initial(1, rng), 1, 0, 1, rng)[0].flat))
    return size


def _refuse_memory(size: int, limit: int | None) -> None:
    if limit is None:
        machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 2**34
        limit = machine * 3 // 4
    remedy = "ask for fewer draws, or pass a larger `memory_limit`"
    refuse_past(integer(limit, "memory_limit", 0), size, "the draws need {} bytes of memory", remedy)
