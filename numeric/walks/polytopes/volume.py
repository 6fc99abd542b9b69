"""An estimate of a polytope's volume, from a chain of bodies that leads down to a cube.

In coordinates that make it round, the polytope is cut by ever smaller cubes. A billiard in each cut finds the share
that the next one keeps, and uniform points in the last cube find the share of it that is inside the polytope.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.polytopes import Polytope
from exact.progress import progress
from numeric.walks.arguments import proportion
from numeric.walks.polytopes.bodies import Body, require_polytope
from numeric.walks.polytopes.shaping import rounded
from numeric.walks.polytopes.walks import Billiard
from numeric.walks.streams import Seed, generator
from numeric.walks.walk import drive, one_blas_thread

_SHARE = 0.2  # of each body that the next keeps; near this, the variance for a given work is least
_CHAINS = 32
_BATCH = 2**20  # numbers held at once


@dataclass(frozen=True)
class VolumeEstimate:
    """A volume and its interval as natural logarithms, since in high dimension it may be past the range of floats."""

    log_value: float
    log_interval: tuple[float, float]
    confidence: float

    @property
    def value(self) -> float:
        """The estimate."""
        return _exp(self.log_value)

    @property
    def interval(self) -> tuple[float, float]:
        """Bounds that hold the true volume with about the probability `confidence`."""
        return _exp(self.log_interval[0]), _exp(self.log_interval[1])

    def __repr__(self) -> str:
        value, low, high = (f"{Decimal(x).exp():.4g}" for x in (self.log_value, *self.log_interval))
        return f"<volume ≈ {value}, in [{low}, {high}] with confidence {self.confidence}>"


def estimate_volume(
    polytope: Polytope,
    error: Any = 0.1,
    confidence: Any = 0.99,
    measure: str = "ambient",
    rng: Seed = None,
    limit: int = 10**10,
) -> VolumeEstimate:
    """The volume to a relative `error` or about that, in a measure of `Polytope.volume`. `limit` bounds the draws."""
    from scipy.special import stdtrit

    error, confidence, rng = proportion(error, "error"), proportion(confidence, "confidence"), generator(rng)
    if measure not in ("ambient", "euclidean", "lattice"):
        raise InputError(f"measure must be 'ambient', 'euclidean' or 'lattice', not {brief(measure)!r}")
    require_polytope(polytope)
    if polytope.is_empty or (measure == "ambient" and polytope.dimension < polytope.ambient_dimension):
        return VolumeEstimate(-math.inf, (-math.inf, -math.inf), confidence)
    body, quantile = rounded(polytope), float(stdtrit(_CHAINS - 1, (1 + confidence) / 2))
    with one_blas_thread():
        log_volume, deviation = _log_volume(body, error / quantile, limit, rng) if body.dimension else (0.0, 0.0)
    log_volume += body.log_scale + (math.log(polytope.chart.squared_cell_volume()) / 2 if measure == "euclidean" else 0)
    margin = quantile * deviation + 1e-9  # the least margin covers the rounding of floats
    return VolumeEstimate(float(log_volume), (float(log_volume - margin), float(log_volume + margin)), confidence)


def _log_volume(body: Body, deviation: float, limit: int, rng: np.random.Generator) -> tuple[float, float]:
    """The logarithm of the volume in y, and its standard deviation, which is to be near the one given."""
    cuts = _cuts(body.bare(), rng)
    size = max(64, math.ceil(1.5 * (len(cuts) + 1) * (1 - _SHARE) / _SHARE / deviation**2 / _CHAINS))
    refuse_past(
        limit, size * _CHAINS * (len(cuts) + 1), "the estimate needs {} draws", "pass a larger `error` or `limit`"
    )
    batches = -(-size * _CHAINS * len(body.rows) // _BATCH)
    size, shares = -(-size // batches), np.zeros((len(cuts) + 1, _CHAINS))
    with progress("Estimating the volume", batches * len(cuts)) as advance:
        for (cut, starts, side), share in zip(cuts, shares):
            walk = Billiard(cut)
            states = walk.encode(starts, rng)
            for batch in range(batches):
                y, _ = drive(walk, states, size, 1 if batch else 20, 1, rng)
                share += (abs(y).max(axis=2) <= side).mean(axis=1) / batches
                advance()
    for _ in range(batches):
        shares[-1] += _in_body(body, cuts[-1][2], (_CHAINS, size), rng).mean(axis=1) / batches
    # The chains are independent, so their scatter gives the variance, whatever the correlation within each.
    signs, means = np.array([-1] * len(cuts) + [1]), shares.mean(axis=1)
    scatter = (signs / means @ shares).std(ddof=1)
    return body.dimension * math.log(2 * cuts[-1][2]) + signs @ np.log(means), scatter / math.sqrt(_CHAINS)


def _cuts(body: Body, rng: np.random.Generator) -> list[tuple[Body, np.ndarray, float]]:
    """From a trial run: each body, a start for each chain in it, and the half-side of the cube that cuts the next."""
    cuts, cut, d = [], body, body.dimension
    starts = np.zeros((_CHAINS, d))
    while True:
        walk = Billiard(cut)
        y = drive(walk, walk.encode(starts, rng), 16, 10, 1, rng)[0].reshape(-1, d)
        reach = abs(y).max(axis=1)
        side = float(np.quantile(reach, _SHARE))
        cuts.append((cut, starts, side))
        if _in_body(body, side, (500,), rng).mean() >= _SHARE:
            return cuts
        faces = np.eye(d) / side
        cut = Body(np.vstack([faces, -faces, body.rows]), body.centre, body.axes)
        starts = rng.choice(y[reach < side], _CHAINS)


def _in_body(body: Body, side: float, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Which of so many uniform points of the cube are in the body."""
    return (rng.uniform(-side, side, (*shape, body.dimension)) @ body.rows.T <= 1).all(axis=-1)


def _exp(logarithm: float) -> float:
    if 700 < abs(logarithm) < math.inf:
        raise InputError("the volume is beyond the range of floats; use `log_value` and `log_interval`")
    return math.exp(logarithm)
