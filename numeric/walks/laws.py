"""Independent draws that follow a rational law exactly: no weight is ever rounded."""

import bisect
import itertools
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from exact.numbers import common_denominator
from numeric.walks.streams import borrowed_generator
from numeric.walks.walk import Walk

Draw = Callable[[int, np.random.Generator], np.ndarray]


def integers_below(bound: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """Uniform integers in [0, bound): int64 if they fit, and otherwise Python's."""
    if bound < 2**63:
        return rng.integers(bound, size=size)
    width, spare = -(-bound.bit_length() // 8), -bound.bit_length() % 8
    found: list[int] = []
    while missing := size - len(found):
        data = rng.bytes(missing * width)
        tries = (int.from_bytes(data[i : i + width]) >> spare for i in range(0, len(data), width))
        found += [x for x in tries if x < bound]
    return np.array(found, dtype=object)


class FiniteLaw:
    """The law on 0, 1, 2, … that is proportional to these non-negative rational weights.

    A draw inverts the distribution function at a uniform real number. Its first `bits` bits nearly always decide,
    and the rest are drawn only when they do not.

    >>> FiniteLaw([0, Fraction(1, 3), 0]).draw(3, np.random.default_rng(0)).tolist()
    [1, 1, 1]
    """

    def __init__(self, weights: Iterable[int | Fraction], bits: int = 62) -> None:
        self._sums = list(itertools.accumulate(common_denominator(weights)[0]))
        self._bits, self._total = bits, self._sums[-1]
        self._leading = np.array([(x << bits) // self._total for x in self._sums])

    def draw(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """So many independent indices."""
        leading = rng.integers(1 << self._bits, size=size)
        indices = np.searchsorted(self._leading, leading)
        for i in np.flatnonzero(self._leading[indices] == leading):
            scaled = int(leading[i]) * self._total + int(integers_below(self._total, 1, rng)[0])
            indices[i] = bisect.bisect_right(self._sums, scaled >> self._bits)
        return indices


class Independent(Walk):
    """The walk whose every step is a new draw: `draw(size, rng)` gives so many points, at `cost` ns each.

    `checked` turns a user's points into an array, and refuses those outside the target.
    """

    method = "exact"

    def __init__(
        self,
        draw: Draw,
        dtype: Any,
        shape: tuple[int, ...],
        cost: float,
        checked: Callable[[Any], Any] = list,
    ) -> None:
        self.draw, self.dtype, self.shape, self.cost, self.checked = draw, dtype, shape, cost, checked

    @staticmethod
    def constant(point: np.ndarray, checked: Callable[[Any], Any]) -> "Independent":
        """The walk on a target that is one point."""
        return Independent(lambda size, _: np.tile(point, (size, 1)), point.dtype, point.shape, 10, checked)

    def schedule(self) -> tuple[int, int]:
        return 1, 1

    def initial(self, chains: int, rng: np.random.Generator) -> np.ndarray:
        return np.asarray(self.draw(chains, rng), self.dtype)

    def encode(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        points = self.checked(points)
        return np.array(points, self.dtype) if self.shape else np.fromiter(points, self.dtype, len(points))

    def advance(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> None:
        if thin:
            out[...] = self.draw(out.shape[0] * out.shape[1], borrowed_generator(streams)).reshape(out.shape)
            states[...] = out[:, -1]
        else:
            out[...] = states[:, None]
