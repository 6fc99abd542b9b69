"""Short trial runs that set a walk's defaults. Their seed is fixed, so the defaults depend on the target alone."""

import math
from collections.abc import Callable

import numpy as np

from numeric.walks.walk import Tally, Walk, drive

CORRELATION = 0.25
"""What default thinning leaves of the correlation between draws. They are then worth about 60% of independent ones."""

BURN_IN = 50
"""The default burn-in, in thinned draws."""

_DRAWS = 1024


class Pilot:
    """A few chains of a walk, each run of which carries on from the last."""

    def __init__(self, walk: Walk, chains: int = 4) -> None:
        self.walk, self._rng = walk, np.random.default_rng(0)
        self._states = walk.initial(chains, self._rng)
        self.tally: Tally = (0, 0)

    def run(self, draws: int, thin: int) -> np.ndarray:
        """So many draws from each chain. `tally` is then that of this run."""
        points, self.tally = drive(self.walk, self._states, draws, 8 * thin, thin, self._rng)
        return points

    def decorrelation(self, features: Callable[[np.ndarray], np.ndarray], most: float) -> int | None:
        """The steps, up to `most`, after which neither a feature nor its distance from its mean is much correlated."""
        thin, draws = 1, _DRAWS // len(self._states)
        while thin <= most:
            values = _standardised(features(self.run(draws, thin)))
            values = np.concatenate([values, _standardised(abs(values))], axis=2)
            noise = math.sqrt(math.log(values.shape[2] + 1) / _DRAWS)  # half of what the largest gains by chance
            worst = [_largest_correlation(values, lag) - noise for lag in (1, 2, 3)]
            if values.size and min(worst) <= CORRELATION:
                return thin * next(lag for lag, value in enumerate(worst, 1) if value <= CORRELATION)
            if 32 * thin > most and worst[2] + noise > CORRELATION ** (3 * thin / most):
                break  # at this rate of forgetting, the dearest runs would be in vain
            thin *= 2 if worst[2] < 0.6 else 4
        return None


def _standardised(values: np.ndarray) -> np.ndarray:
    """The features that vary, about their mean over all chains, so that chains which keep apart are correlated."""
    values = values - values[0, 0]
    values = values[..., values.any(axis=(0, 1))]
    values = values / abs(values).max(axis=(0, 1))
    values -= values.mean(axis=(0, 1))
    return values / np.sqrt(np.mean(values**2, axis=(0, 1)))


def _largest_correlation(values: np.ndarray, lag: int) -> float:
    sums = np.einsum("cij,cij->j", values[:, lag:], values[:, :-lag])
    return float(sums.max()) / values[:, lag:, 0].size if values.size else 1.0
