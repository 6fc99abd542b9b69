"""The walks on a body: what each needs before it can step, and how long it takes to forget where it was."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from exact.errors import InputError
from numeric.walks.pilots import BURN_IN, CORRELATION, Pilot
from numeric.walks.polytopes import steps
from numeric.walks.polytopes.axes import SparseAxes
from numeric.walks.polytopes.bodies import Body
from numeric.walks.walk import Tally, Walk

MOST_GRAM_ROWS = 4096
"""Up to so many facets, the billiard keeps their Gram matrix (128 MB)."""


class BodyWalk(Walk):
    """A walk whose states are slacks. It moves along `metric @ body.axes`, which it takes to be orthonormal."""

    dtype = np.float64

    def __init__(self, body: Body, metric: np.ndarray | None = None) -> None:
        self.body, self.shape, d = body, body.centre.shape, body.dimension
        self.metric = np.eye(d) if metric is None else metric
        self.columns = np.ascontiguousarray(self.metric @ body.rows.T)
        self.cost = 20 + 4 * d + 0.06 * body.rows.size
        to_frame = np.linalg.inv(body.rows[:d].T)
        self._to_points, self._to_others = -to_frame @ body.axes, to_frame @ body.rows[d:].T

    @abstractmethod
    def step(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> Tally | None:
        """As `advance`, but write only the slacks of the first rows."""

    def initial(self, chains: int, rng: np.random.Generator) -> np.ndarray:
        """Points half way from the centre to the boundary, in random directions."""
        rates = rng.standard_normal((chains, self.body.dimension)) @ self.body.rows.T
        return 1 - rates / (2 * rates.max(axis=1, keepdims=True))

    def encode(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        """A point on the boundary, where most walks would stick, is put a millionth of the way in."""
        slacks = self.body.slacks(self.body.checked(points))
        least = slacks.min(axis=1, keepdims=True)
        return slacks + np.maximum(1e-6 - least, 0) * (1 - slacks)

    def advance(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> Tally | None:
        d = self.body.dimension
        records = np.empty((*out.shape[:2], d))
        tally = self.step(states, streams, thin, records)
        records -= 1
        np.matmul(records.reshape(-1, d), self._to_points, out=out.reshape(-1, *self.shape))
        out += self.body.centre
        states[:, d:] = 1 + (states[:, :d] - 1) @ self._to_others  # so that rounding errors never build up
        np.maximum(states, steps.LEAST_SLACK, out=states)
        return tally

    def schedule(self) -> tuple[int, int]:
        return BURN_IN * self.thin, self.thin

    @cached_property
    def thin(self) -> int:
        """The steps between nearly independent draws."""
        return Pilot(self).decorrelation(self.features, math.inf) or 1

    def features(self, points: np.ndarray) -> np.ndarray:
        """The coordinates in which the body is round, turned so that the walk's slowest direction is among them."""
        return (points - self.body.centre) @ (self.body.inverse @ self._principal_directions())

    def _principal_directions(self) -> np.ndarray:
        return np.linalg.svd(self.metric)[2].T


class LocalWalk(BodyWalk):
    """A walk of short steps on a body of unit variance. A pilot long enough to see it mix would cost too much."""

    @cached_property
    def thin(self) -> int:
        """Extrapolated from how fast the walk diffuses."""
        pilot, lag = Pilot(self), 1
        while True:
            jumps = np.diff(self.features(pilot.run(48, lag)), axis=1)
            forgotten = float(np.mean(jumps**2, axis=(0, 1)).min()) / 2
            if forgotten > 0.2 or (lag * self.cost > 2e5 and forgotten > 0) or lag * self.cost > 2e7:
                return math.ceil(1.5 * lag * math.log(CORRELATION) / math.log1p(-min(max(forgotten, 1e-12), 0.9)))
            lag *= 4


class HitAndRun(LocalWalk):
    method = "hit-and-run"

    def step(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> None:
        steps.hit_and_run(states, streams, thin, out, self.columns)


class MetropolisWalk(LocalWalk):
    """A walk that proposes a point within `radius`. A lazy one first tosses a coin, and stays on heads."""

    radius: float
    lazy = False

    def tuned(self, radius: float, acceptance: float) -> float:
        """The radius, sought from this guess, at which about that share of proposals is accepted."""
        pilot = Pilot(self)
        for gain in (2, 2, 2, 1.5, 1.5, 1, 1, 0.5):
            self.radius = radius
            pilot.run(1, 8 + self.body.dimension // 4)
            radius *= math.exp(gain * (pilot.tally[0] / max(1, pilot.tally[1]) - acceptance))
        return radius


class Ball(MetropolisWalk):
    method = "ball"
    speedy = False

    def __init__(self, body: Body, metric: np.ndarray | None, radius: float | None, lazy: bool) -> None:
        super().__init__(body, metric)
        nearest = 1 / np.linalg.norm(self.columns, axis=0).max()
        self.radius = radius or self.tuned(2 * nearest / math.sqrt(body.dimension), 0.35)
        self.lazy = lazy

    def become_speedy(self) -> None:
        """From now on repeat a proposal until it is inside, unless that would take all but for ever."""
        pilot = Pilot(self)
        pilot.run(1, 500)
        if (rate := pilot.tally[0] / pilot.tally[1]) < 0.005:
            raise InputError(f"the speedy walk needs a smaller radius: only {rate:.2%} of its proposals are inside")
        self.speedy, self.cost = True, self.cost / rate

    def step(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> Tally:
        return steps.ball(states, streams, thin, out, self.columns, self.radius, self.lazy, self.speedy)


class Dikin(MetropolisWalk):
    method = "dikin"

    def __init__(self, body: Body, radius: float | None, lazy: bool) -> None:
        super().__init__(body)
        self.cost += body.dimension**2 * (3 + 0.03 * len(body.rows))
        self.radius = radius or self.tuned(1.0, 0.35)
        self.lazy = lazy

    def step(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> Tally:
        return steps.dikin(states, streams, thin, out, self.columns, self.radius, self.lazy)


class Coordinate(BodyWalk):
    method = "coordinate"

    def __init__(self, body: Body, metric: np.ndarray | None = None) -> None:
        super().__init__(body, metric)
        self.cost = body.dimension * (20 + 0.2 * len(body.rows))

    def step(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> None:
        steps.along_axes(states, streams, thin, out, self.columns)


class SparseCoordinate(BodyWalk):
    method = "coordinate"

    def __init__(self, body: Body, axes: SparseAxes) -> None:
        super().__init__(body)
        self.axes, self.cost = axes, axes.cost

    def step(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> None:
        steps.along_sparse_axes(states, streams, thin, out, *self.axes)

    def _principal_directions(self) -> np.ndarray:
        bounds, rows = self.axes.bounds.reshape(-1, 3), self.body.rows
        directions = np.add.reduceat(self.axes.rates[:, None] * rows[self.axes.facets], bounds[:, 0].astype(int))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        return np.linalg.eigh(directions.T @ directions)[1]


class Billiard(BodyWalk):
    """On a body of unit variance a reflected path swings with a period near 2π. A step lasts about half of that."""

    method = "billiard"

    def __init__(self, body: Body, metric: np.ndarray | None = None) -> None:
        super().__init__(body, metric)
        self.rows = np.ascontiguousarray(self.columns.T)
        self.gram = self.rows @ self.columns if len(self.rows) <= MOST_GRAM_ROWS else np.empty((0, 0))
        self.cost = self.cost_on(body)

    @staticmethod
    def cost_on(body: Body) -> float:
        """The nanoseconds of a step, which has about one reflection for each dimension."""
        d, m = body.dimension, len(body.rows)
        product = 0.06 * d * m
        return 20 + 4 * d + product + d * (25 + 0.3 * m + product * (m > MOST_GRAM_ROWS))

    def step(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> Tally:
        most_reflections = 100 * (self.body.dimension + 10)
        return steps.billiard(states, streams, thin, out, self.columns, self.rows, self.gram, 3.0, most_reflections)
