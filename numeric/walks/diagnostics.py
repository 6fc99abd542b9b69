"""How much correlated draws are worth, and whether chains agree. Chains are split in halves, so a drift counts too."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from exact.errors import InputError


def effective_sample_size(draws: Any, ranks: bool = True) -> Any:
    """For each coordinate of (chains, draws[, dimension]), how many independent draws estimate its centre as well.

    It sums autocorrelations by Geyer's initial monotone sequence. With `ranks`, the draws are first replaced by the
    normal scores of their ranks, which gives the "bulk" size. A coordinate that never changes gets NaN.
    """
    return _for_each_coordinate(draws, lambda x: _size(_scores(x) if ranks else x))


def r_hat(draws: Any) -> Any:
    """For each coordinate, the rank-normalised split R-hat. Past 1.01, the chains differ in place or in spread."""
    return _for_each_coordinate(draws, lambda x: np.fmax(_reduction(_scores(x)), _folded_reduction(x)))


def _for_each_coordinate(draws: Any, statistic: Callable[[np.ndarray], float]) -> Any:
    try:
        draws = np.asarray(draws)
        draws = draws if draws.dtype.kind in "if" else draws.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise InputError("draws must be an array of numbers; map labels to numbers first") from None
    if draws.ndim not in (2, 3) or draws.shape[0] < 1 or draws.shape[1] < 4:
        raise InputError(f"draws must have the shape (chains, draws[, dimension]) with 4 draws or more: {draws.shape}")
    half, values = draws.shape[1] // 2, []
    for column in np.moveaxis(np.atleast_3d(draws), 2, 0):
        if not np.isfinite(column).all():
            raise InputError("the draws are not all finite")
        x = np.concatenate([column[:, :half], column[:, -half:]])
        x = x - (x.min() if x.dtype.kind == "i" and x.min() > 0 else 0.0)
        values.append(statistic(x / abs(x).max()) if x.min() < x.max() else math.nan)
    return float(values[0]) if draws.ndim == 2 else np.array(values)


def _scores(x: np.ndarray) -> np.ndarray:
    from scipy.special import ndtri

    _, position, counts = np.unique(x, return_inverse=True, return_counts=True)
    ranks = counts.cumsum() - (counts - 1) / 2
    return ndtri((ranks - 3 / 8) / (x.size + 1 / 4))[position].reshape(x.shape)


def _size(x: np.ndarray) -> float:
    from scipy.fft import irfft, next_fast_len, rfft

    n = x.shape[1]
    padded = next_fast_len(2 * n, real=True)
    power = sum(abs(rfft(chain - chain.mean(), padded)) ** 2 for chain in x) / len(x)
    covariances = irfft(power, padded)[:n] / n
    correlations = 1 - (covariances[0] * n / (n - 1) - covariances) / (covariances[0] + x.mean(axis=1).var(ddof=1))
    correlations[0] = 1
    pairs = np.minimum.accumulate(correlations[: n - n % 2].reshape(-1, 2).sum(axis=1))
    return x.size / max(2 * pairs[pairs > 0].sum() - 1, 1 / math.log10(x.size))


def _reduction(x: np.ndarray) -> float:
    n, within = x.shape[1], (x - x[:, :1]).var(axis=1, ddof=1).mean()
    return math.sqrt((n - 1) / n + x.mean(axis=1).var(ddof=1) / within) if within else math.inf


def _folded_reduction(x: np.ndarray) -> float:
    distances = abs(x - np.median(x))
    return _reduction(_scores(distances)) if distances.min() < distances.max() else math.nan
