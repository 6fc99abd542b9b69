"""The shape that all walks share, and the driver that runs them.

A *point* is what users see: a label, or a vector in the target's coordinates. A *state* is what a walk keeps for one
chain, in whatever form suits its step. The states of all chains are the rows of one array.
"""

import functools
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from exact.parallel import parallel_map
from exact.progress import progress
from numeric.walks.streams import new_streams

CHUNK = 2e7
"""Nanoseconds of work, by `Walk.cost`, after which Python has a turn for Ctrl-C and progress."""

BLOCK = 2**16
"""The most numbers that one call of `advance` writes, so that a walk's scratch arrays stay in the cache."""

Tally = tuple[int, int]
"""How many proposals were accepted, and how many were made."""


class Walk(ABC):
    """One method on one target, ready to run. It does not change as it runs, so threads can share it."""

    method: str
    dtype: Any
    shape: tuple[int, ...] = ()
    """The type and the shape of one point."""
    cost: float = 10.0
    """Roughly the nanoseconds that a step takes. It sizes the chunks, so it is an estimate and never a timing."""
    threaded: bool = True
    """False for a walk in Python code, which gains nothing from threads and hears Ctrl-C only on the main one."""

    def schedule(self) -> tuple[int, int]:
        """The default steps before the first draw, and between draws."""
        return 0, 1

    @abstractmethod
    def initial(self, chains: int, rng: np.random.Generator) -> np.ndarray:
        """The states from which so many chains start by default."""

    @abstractmethod
    def encode(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        """New states for a sequence of points. A point outside the target is an `InputError`."""

    @abstractmethod
    def advance(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> Tally | None:
        """For each chain c and draw i, take `thin` steps, perhaps none, and write the point to `out[c, i]`.

        `states` and `streams` are updated in place. All three arrays are C-contiguous.
        """

    def starts(self, start: Any, chains: int) -> Any:
        """One point for each chain, from a user's `start`: a vector may be given for each, or one point for all."""
        if self.shape and (rows := np.array(start, dtype=object)).ndim == 2:
            return [rows.ravel()] * chains if rows.size == self.shape[0] else start  # a table is one point
        return [start] * chains


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep BLAS on one thread. With more it may add in another order, and a walk magnifies the last bit."""
    return _thread_pools("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")


@functools.cache
def _thread_pools(_with_scipy: bool) -> ThreadpoolController:
    """The libraries now loaded. SciPy brings a BLAS of its own."""
    return ThreadpoolController()


def drive(
    walk: Walk, states: np.ndarray, draws: int, burn_in: int, thin: int, rng: np.random.Generator
) -> tuple[np.ndarray, Tally]:
    """The points after `burn_in` steps and after every `thin` more, as (chains, draws, *shape). `states` move on.

    The work is cut up by its size alone, so the result is the same on any number of threads.
    """
    chains, width = len(states), max(1, math.prod(walk.shape), states[:1].size)
    out, streams = np.empty((chains, draws, *walk.shape), walk.dtype), new_streams(chains, rng)
    if not draws:
        return out, (0, 0)
    steps = burn_in + (draws - 1) * thin
    together = max(1, int(min(CHUNK / (walk.cost * (steps + 1)), BLOCK // (width * draws))))
    groups = [slice(first, first + together) for first in range(0, chains, together)]
    running = [_run(walk, states[group], streams[group], burn_in, thin, out[group]) for group in groups]
    accepted = proposed = 0
    with one_blas_thread(), progress("Sampling", chains * steps) as advance:

        def resume(run: Iterator[int]) -> Tally | None:
            """Run one chunk, and give the tally if that was the last."""
            work = 0.0
            try:
                while work < CHUNK:
                    taken = next(run)
                    work += taken * walk.cost
                    advance(taken)
            except StopIteration as end:
                return end.value
            return None

        while running:
            tallies = parallel_map(resume, running) if walk.threaded else list(map(resume, running))
            running = [run for run, tally in zip(running, tallies) if tally is None]
            for tally in filter(None, tallies):
                accepted, proposed = accepted + tally[0], proposed + tally[1]
    return out, (accepted, proposed)


def _run(
    walk: Walk, states: np.ndarray, streams: np.ndarray, burn_in: int, thin: int, out: np.ndarray
) -> Generator[int, None, Tally]:
    """Fill `out` for one group of chains, and yield the steps taken by each call of `advance`."""
    own_states, own_streams, accepted, proposed = _apart(states), _apart(streams), 0, 0
    most_draws = max(1, BLOCK // max(1, out[0, :1].size))
    for first, count, steps in _blocks(out.shape[1], burn_in, thin, max(1, int(CHUNK / walk.cost)), most_draws):
        place = out[:, first : first + count]
        block = place if place.flags.c_contiguous else np.empty(place.shape, place.dtype)
        tally = walk.advance(own_states, own_streams, steps, block) or (0, 0)
        accepted, proposed = accepted + tally[0], proposed + tally[1]
        if block is not place:
            place[...] = block
        yield len(states) * count * steps
    states[...] = own_states
    return accepted, proposed


def _blocks(draws: int, burn_in: int, thin: int, most_steps: int, most_draws: int) -> Iterator[tuple[int, int, int]]:
    """The calls to make, as (first draw, draws, steps for each). A long way to a draw is gone in several."""
    first = 0
    while first < draws:
        steps = thin if first else burn_in
        count = max(1, min(most_steps // thin, most_draws, draws - first)) if first else 1
        while steps > most_steps:
            yield first, 1, most_steps
            steps -= most_steps
        yield first, count, steps
        first += count


def _apart(array: np.ndarray) -> np.ndarray:
    """A copy that shares no cache line with what other threads write."""
    margin = 16
    copy = np.empty(array.size + 2 * margin, array.dtype)[margin:-margin].reshape(array.shape)
    copy[...] = array
    return copy
