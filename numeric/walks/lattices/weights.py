"""Walks by moves for a weight that is a Python function, of which nothing is known beforehand."""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exact.errors import LimitError
from numeric.walks.arguments import refuse_outside
from numeric.walks.lattices import steps
from numeric.walks.lattices.connection import refuse_cut_by_zeros
from numeric.walks.lattices.independent import exact_draws
from numeric.walks.lattices.moves import STARTS, MoveWalk
from numeric.walks.lattices.sets import PointSet
from numeric.walks.laws import FiniteLaw
from numeric.walks.streams import borrowed_generator

_CANDIDATES = 256


class WeighedWalk(MoveWalk):
    """Beside the two usual methods there is "jump": Metropolis's rule for a multiple of the move of any size.

    Points of weight 0 can cut a walk off only if it meets one. So with `check_moves`, the first that it meets calls
    for a proof that they do not.
    """

    threaded = False

    def __init__(self, target: PointSet, method: str, moves: np.ndarray | None, check_moves: bool) -> None:
        super().__init__(target, method, moves)
        self.cost, self._given_moves, self._zeros_are_safe = 20_000.0, moves, not check_moves

    def initial(self, chains: int, rng: np.random.Generator) -> np.ndarray:
        states = self._scattered(_CANDIDATES)
        states = states[np.array(self._weights(states), bool)][:STARTS]
        if not len(states):
            return self.encode(exact_draws(self.target).draw(chains, rng), rng)
        return states[np.arange(chains) % len(states)]

    def encode(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        states = self._states(points)
        positive = np.array(self._weights(states), bool)
        refuse_outside(self._points(states[:, : self._width]), positive, "the target: its weight is 0")
        return states

    def _run(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray, corners: np.ndarray) -> int:
        moved, rng, weights = 0, borrowed_generator(streams), self._weights(states)
        for chain, draw in itertools.product(*map(range, out.shape[:2])):
            for _ in range(thin):
                places, amounts = steps.pick(self.moves, streams[chain], corners)
                low, high = steps.ray(states[chain], places, amounts, self.moves.free)
                if low == high or not (times := self._proposals(int(low), int(high), rng)):
                    continue
                line = states[[chain] * len(times)]
                line[:, places] += np.multiply.outer(times, amounts)
                offered = self._weights(line)
                if self.method == "heat-bath":
                    choice = FiniteLaw(offered).draw(1, rng)[0]
                elif rng.random() < offered[0] / weights[chain]:
                    choice = 0
                else:
                    continue
                states[chain], weights[chain], moved = line[choice], offered[choice], moved + 1
            out[chain, draw] = states[chain, : self._width]
        return moved

    def _proposals(self, low: int, high: int, rng: np.random.Generator) -> Sequence[int]:
        """The multiples of the move to weigh. A jump's law is symmetric, and the same all along the ray."""
        if self.method == "heat-bath":
            if high - low > 10**6:
                raise LimitError(f"a heat-bath step would weigh {high - low:,} points; use the method 'auto'")
            return range(low, high + 1)
        length = int((high - low + 1) ** rng.random()) if self.method == "jump" else 1
        times = length if rng.random() < 0.5 else -length
        return [times] if low <= times <= high else []

    def _weights(self, states: np.ndarray) -> list[Fraction]:
        assert self.target.weighted
        weights = list(map(self.target.weighted.weight, self._points(states[:, : self._width])))
        if not (self._zeros_are_safe or all(weights)):
            refuse_cut_by_zeros(self.target, self._given_moves, leaps=self.method != "simple")
            self._zeros_are_safe = True
        return weights
