"""One step of a walk, on an array over the whole group: a weighted sum of the array's translates.

The array is seen as rows, each a few trailing axes. A translation permutes the rows, and in a row it is most often a
rotation. So the sum is made a block at a time, from contiguous runs, and the block stays in the fastest cache.
"""

import functools
import math
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from exact.groups.measure import Measure, translations
from exact.jit import helper, kernel
from exact.parallel import parallel_map

_BLOCK = 2048
_SHORTEST_ROW = 256
_FEW_TERMS = 400_000  # NumPy is done with a whole mixing time before a kernel could load
_TERMS_PER_CALL = 2**24


class Stepper:
    """Convolves flat arrays of floats or of int64 with the `weights` of a measure's points."""

    def __init__(self, steps: Measure, weights: np.ndarray) -> None:
        moduli, back, self._weights = steps.moduli, -steps.points % steps.moduli, weights
        self._translates = _translator(moduli, back, weights.dtype) if _is_small(steps) else None
        if self._translates is None:
            split = _first_row_axis(moduli)
            self._rows = translations(moduli[:split], back[:, :split])
            rotates = ~back[:, split + 1 :].any(axis=1)
            self._turns = np.where(rotates, back[:, split] * math.prod(moduli[split + 1 :]), -1)
            self._shuffles = translations(() if rotates.all() else moduli[split:], back[:, split:])

    def __call__(self, law: np.ndarray, out: np.ndarray) -> None:
        if self._translates is not None:
            np.einsum("s,sx->x", self._weights, self._translates(law), out=out)
            return
        rows = self._rows.shape[1]
        law, out = law.reshape(rows, -1), out.reshape(rows, -1)
        blocks = rows * math.ceil(law.shape[1] / _BLOCK)
        share = 1 + _TERMS_PER_CALL * blocks // (law.size * len(self._weights))
        tables = self._weights, self._rows, self._turns, self._shuffles
        parallel_map(lambda i: _convolve(law, out, *tables, i, min(i + share, blocks)), range(0, blocks, share))


def step_cost(steps: Measure) -> float:
    """Roughly the nanoseconds that a step takes on 8-byte numbers."""
    return 30_000 + steps.size * (len(steps.points) * (1.5 if _is_small(steps) else 0.2) + 1)


def table_bytes(steps: Measure) -> int:
    """The memory of a `Stepper` itself."""
    split = _first_row_axis(steps.moduli)
    shuffled = math.prod(steps.moduli[split:]) * (split + 1 < len(steps.moduli))
    return 4 * len(steps.points) * (math.prod(steps.moduli[:split]) + shuffled)


def _translator(moduli: tuple[int, ...], shifts: np.ndarray, dtype: np.dtype) -> Callable[[np.ndarray], np.ndarray]:
    """A function that stacks an array's translates. On a cycle they are windows on two copies of it."""
    if len(moduli) > 1:
        return functools.partial(np.take, indices=translations(moduli, shifts).astype(np.intp))
    twice = np.empty((2, moduli[0]), dtype)
    windows = sliding_window_view(twice.ravel(), moduli[0])

    def translates(law: np.ndarray) -> np.ndarray:
        twice[:] = law
        return windows[shifts[:, 0]]

    return translates


def _is_small(steps: Measure) -> bool:
    return steps.size * len(steps.points) <= _FEW_TERMS


def _first_row_axis(moduli: tuple[int, ...]) -> int:
    return max((i for i in range(len(moduli)) if math.prod(moduli[i:]) >= _SHORTEST_ROW), default=0)


@kernel(_nrt=False, error_model="numpy")
def _convolve(
    law: np.ndarray,
    out: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    turns: np.ndarray,
    shuffles: np.ndarray,
    first: int,
    end: int,
) -> None:
    """Fill some blocks of `out`. Step s reads row `rows[s]`, rotated by `turns[s]` or else through `shuffles[s]`."""
    length = law.shape[1]
    per_row = (length + _BLOCK - 1) // _BLOCK
    for number in range(first, end):
        row, offset = number // per_row, number % per_row * _BLOCK
        block = out[row, offset : offset + _BLOCK]
        for i in range(len(block)):
            block[i] = 0
        for s in range(len(weights)):
            source, weight = law[rows[s, row]], weights[s]
            if turns[s] >= 0:
                start = (offset + turns[s]) % length
                _add_multiple(block[: length - start], weight, source[start:])
                _add_multiple(block[length - start :], weight, source)
            else:
                places = shuffles[s, offset:]
                for i in range(len(block)):
                    block[i] += weight * source[np.uint32(places[i])]


@helper(_nrt=False, forceinline=True)
def _add_multiple(target: np.ndarray, weight: float, source: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += weight * source[i]
