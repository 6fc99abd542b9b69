"""Running a user's kernel on many independent replicates, from a seed that a report can name."""

import inspect
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from numeric.checks.regions import Draws, Misfit, Space
from numeric.walks.sampling import Step
from numeric.walks.streams import Seed, generator


def read_seed(rng: Seed) -> int:
    """The integer that stands for `rng`: itself, or else one drawn from it."""
    drawn = int(generator(rng).integers(2**32))
    return int(rng) if isinstance(rng, int | np.integer) else drawn


def advance(step: Step, space: Space, starts: np.ndarray, steps: int, rng: np.random.Generator) -> Draws:
    """Where the kernel takes each start. Raises `Misfit` if that is not one point of the target for each."""
    _require_kernel(step)
    result = step(starts.copy(), steps, rng)
    try:
        ends = space.read(result)
        if len(ends.flat) != len(starts):
            raise Misfit(f"wrong shape: the kernel returned {len(ends.flat):,} states for {len(starts):,}")
    except Misfit as misfit:
        raise Misfit(f"after {steps:,} step{'s' * (steps != 1)}, {misfit.summary}", *misfit.witness) from None
    return ends


def _require_kernel(step: Any) -> None:
    try:
        inspect.signature(step).bind(None, None, None)
    except TypeError:
        raise InputError(
            f"the kernel must be a function step(states, k, rng), not {brief(step)}; "
            "`numeric.batched` makes one from step(x, rng)"
        ) from None
    except ValueError:  # compiled code may have no signature to read
        pass
