"""Walks that watch another walk, and keep only the trials that pass a test."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np

from exact.errors import LimitError
from exact.numbers import integer
from numeric.walks.pilots import BURN_IN, Pilot
from numeric.walks.streams import borrowed_generator
from numeric.walks.walk import BLOCK, CHUNK, Tally, Walk, drive


class Filtered(Walk):
    """A trial is where `walk` is after `steps` more steps, and a step runs trials until one is accepted.

    If `walk` keeps a law, this keeps that law given acceptance. A pilot refuses to go on if a step would take more
    than `max_trials`, by default a million or a quarter of a second's worth.
    """

    def __init__(self, walk: Walk, steps: int | None = None, max_trials: int | None = None) -> None:
        self.walk, self.steps = walk, walk.schedule()[1] if steps is None else integer(steps, "steps", 1)
        self._trial_cost = self.steps * walk.cost + 50 + 2 * math.prod(walk.shape) ** 2
        usual = max(100, min(10**6, int(2.5e8 / self._trial_cost)))
        self.rate = self._pilot_rate(usual if max_trials is None else integer(max_trials, "max_trials", 1))
        self.cost = self._trial_cost / self.rate

    @abstractmethod
    def accepts(self, trials: np.ndarray) -> np.ndarray:
        """Which of these trials are kept."""

    @abstractmethod
    def points(self, trials: np.ndarray) -> np.ndarray:
        """The points that accepted trials give."""

    @abstractmethod
    def trials(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        """For each of a user's points, a uniform choice among the trials that give it."""

    def rarity(self, accepted: int, tried: int) -> str:
        """What to say when a pilot accepted too few."""
        return f"a pilot accepted {accepted} of {tried:,} trials"

    def schedule(self) -> tuple[int, int]:
        return math.ceil(BURN_IN * self.rate), 1

    def initial(self, chains: int, rng: np.random.Generator) -> np.ndarray:
        states = self.walk.initial(chains, rng)
        drive(self, states, 1, 1, 1, rng)
        return states

    def encode(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        return self.walk.encode(self.trials(points, rng), rng)

    def advance(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> Tally:
        if not thin:
            out[...] = self.points(self._run(states, streams, 1, 0)[:, 0])[:, None]
        wanted, found, tried = thin * out.shape[1], np.zeros(len(states), np.int64), 0
        while len(chains := np.flatnonzero(found < wanted)):
            room = min(4 * BLOCK / states[0].size, CHUNK / self._trial_cost) / len(chains)
            count = math.ceil(min((wanted - found[chains].min()) / self.rate, room))
            own_states, own_streams = states[chains], streams[chains]
            trials = self._run(own_states, own_streams, count, self.steps)
            states[chains], streams[chains] = own_states, own_streams
            accepted = self.accepts(trials.reshape(-1, *self.walk.shape)).reshape(len(chains), count)
            ranks = found[chains, None] + accepted.cumsum(axis=1)
            row, trial = np.nonzero(accepted & (ranks <= wanted) & (ranks % thin == 0))
            out[chains[row], ranks[row, trial] // thin - 1] = self.points(trials[row, trial])
            # A chain that ran past the last trial it needed goes back to that one.
            row, trial = np.nonzero(accepted & (ranks == wanted))
            states[chains[row]] = self.walk.encode(trials[row, trial], borrowed_generator(streams))
            found[chains], tried = ranks[:, -1], tried + accepted.size - int((count - 1 - trial).sum())
        return wanted * len(states), tried

    def _run(self, states: np.ndarray, streams: np.ndarray, count: int, steps: int) -> np.ndarray:
        trials = np.empty((len(states), count, *self.walk.shape))
        self.walk.advance(states, streams, steps, trials)
        return trials

    def _pilot_rate(self, most: int) -> float:
        pilot, accepted, tried = Pilot(self.walk), 0, 0
        while accepted < 16 and tried < 3 * most:
            count = max(8, min(tried // 4, BLOCK // math.prod(self.walk.shape)))
            accepted += int(self.accepts(pilot.run(count, self.steps).reshape(-1, *self.walk.shape)).sum())
            tried += 4 * count
        if accepted * most < tried:
            raise LimitError(
                f"rounding would almost never accept: {self.rarity(accepted, tried)}, past the limit of {most:,} "
                "trials a draw; use the method 'auto', or pass a larger `max_trials`"
            )
        return accepted / tried
