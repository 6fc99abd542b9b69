"""Sparse axes: directions that change only a few slacks, so that a step along one takes a few operations.

The edges of a box are such directions, and so are the 2×2 moves of a table. They are found from the rows alone, in
whatever coordinates the polytope was given. An axis is written as the rates at which it uses up the slacks.
"""

from typing import NamedTuple

import numpy as np

from exact.jit import helper, kernel
from numeric.walks.polytopes.bodies import Body
from numeric.walks.streams import below, new_streams

SYSTEMS = 16
"""How many systems of axes a walk chooses among. One alone would send every move through the same few slacks."""

_ZERO = 1e-12  # a rate that is smaller than this share of its terms is a rounding error


class SparseAxes(NamedTuple):
    """Systems of axes, in the form that `steps.along_sparse_axes` reads."""

    bounds: np.ndarray
    facets: np.ndarray
    rates: np.ndarray
    inverses: np.ndarray

    @property
    def cost(self) -> float:
        """The nanoseconds of a sweep."""
        return 4.0 * self.bounds.shape[1] + 1.2 * len(self.rates) / len(self.bounds)


def sparse_axes(body: Body) -> SparseAxes | None:
    """Sparse systems of axes, or None if the body has none."""
    d, m = body.dimension, len(body.rows)
    edges = np.linalg.solve(body.rows[:d].T, body.rows.T)
    candidates = [edges, body.inverse @ body.rows.T] if d == len(body.centre) else [edges]
    first = min(map(_cleaned, candidates), key=np.count_nonzero)
    rng, systems = np.random.default_rng(0), []
    for _ in range(SYSTEMS if np.count_nonzero(first, axis=0).max() > 1 else 1):
        varied = rng.permutation(first)
        _exchange(varied, new_streams(1, rng)[0], 4)
        if np.count_nonzero(varied) > d * max(8, m / 5):
            return None
        systems.append(_packed(varied))
    counts, facets, rates = (np.concatenate(parts) for parts in zip(*systems))
    ends = np.cumsum(counts).reshape(-1, 2)
    bounds = np.column_stack([ends[:, 0] - counts[::2], ends]).reshape(len(systems), d, 3)
    return SparseAxes(bounds.astype(np.uint32), facets.astype(np.uint32), rates, 1 / rates)


def _cleaned(axes: np.ndarray) -> np.ndarray:
    axes = axes / abs(axes).max(axis=1, keepdims=True)
    return np.ascontiguousarray(np.where(abs(axes) > _ZERO, axes, 0.0))


def _packed(axes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each axis the positive rates and then the negative: how many there are, their facets and their values."""
    signs = np.stack([axes > 0, axes < 0], axis=1)
    axis, _, facet = np.nonzero(signs)
    return signs.sum(axis=2).ravel(), facet, axes[axis, facet]


@helper(_nrt=False)
def _random_nonzero(values: np.ndarray, stream: np.ndarray, spare: np.ndarray) -> int:
    count = 0
    for i in range(len(values)):
        spare[count] = i
        count += values[i] != 0
    return spare[below(stream, count)]


@kernel(error_model="numpy")
def _exchange(axes: np.ndarray, stream: np.ndarray, rounds: int) -> None:
    """Replace axes at random by combinations that cancel a shared facet, where the result is no denser."""
    d, m = axes.shape
    spare, combined = np.empty(m, np.int64), np.empty(m)
    for turn in range(rounds * d):
        axis = axes[turn % d]
        for _ in range(4 + int(d**0.5)):
            facet = _random_nonzero(axis, stream, spare)
            other = _random_nonzero(axes[:, facet], stream, spare)
            ratio = axis[facet] / axes[other, facet]
            if other == turn % d or abs(ratio) > 100:
                continue
            gained, largest = 0, 0.0
            for i in range(m):
                value = axis[i] - ratio * axes[other, i]
                combined[i] = value if abs(value) > _ZERO * abs(axis[i]) else 0.0
                gained += int(combined[i] != 0) - int(axis[i] != 0)
            if gained <= 0:
                for i in range(m):
                    largest = max(largest, abs(combined[i]))
                if largest > 0.01:
                    for i in range(m):
                        axis[i] = combined[i] / largest
                    break
