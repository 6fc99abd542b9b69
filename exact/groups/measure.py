"""A law on a group as the mathematics meets it: points, and integer weights."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exact.errors import refuse_past
from exact.groups.group import AbelianGroup, Element
from exact.numbers import common_denominator

MOST_STATES = 2**31 - 1
"""Up to here positions fit 32 bits, and the product of two coordinates fits 64."""


@dataclass(frozen=True, eq=False)
class Measure:
    """Row i of `points` has probability `weights[i] / total`.

    The `moduli` ascend, so that in an array over the group the longest axis is the contiguous one.
    """

    moduli: tuple[int, ...]
    points: np.ndarray
    weights: list[int]
    total: int

    @staticmethod
    def on(group: AbelianGroup, law: Mapping[Element, Fraction], limit: int) -> "Measure":
        """Every question about a measure takes a word for each element, so a group past `limit` is refused here."""
        remedy = "it can still be sampled"
        refuse_past(MOST_STATES, group.order, "the group is too large for this question: it has {} elements", remedy)
        refuse_past(limit, 8 * group.order, f"a question about all {group.order:,} elements needs {{}} bytes")
        points = arranged(group, np.array(list(law), np.int64))
        return Measure(tuple(sorted(group.moduli)), points, *common_denominator(law.values()))

    @property
    def size(self) -> int:
        """The order of the group."""
        return math.prod(self.moduli)

    @functools.cached_property
    def floats(self) -> np.ndarray:
        """The probabilities, each rounded once."""
        return np.array([weight / self.total for weight in self.weights])

    def positions(self, points: np.ndarray) -> np.ndarray:
        """Where these rows of coordinates, of any sign, lie in a flat array over the group."""
        return np.ravel_multi_index(tuple(points.T), self.moduli, mode="wrap")

    def at(self, positions: np.ndarray) -> np.ndarray:
        """The rows of coordinates at these positions."""
        return np.stack(np.unravel_index(positions, self.moduli), axis=1)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """The flat array with these values at the points, and 0 elsewhere."""
        array = np.zeros(self.size, values.dtype)
        array[self.positions(self.points)] = values
        return array


def arranged(group: AbelianGroup, elements: np.ndarray) -> np.ndarray:
    """Rows of coordinates, with their axes in a measure's order."""
    return elements.reshape(-1, len(group.moduli))[:, np.argsort(group.moduli, kind="stable")]


def in_order(group: AbelianGroup, values: np.ndarray) -> np.ndarray:
    """A flat array over a measure's group, in the order of `group.elements`."""
    axes = np.argsort(np.argsort(group.moduli, kind="stable"))
    return values.reshape(sorted(group.moduli)).transpose(axes).ravel()


def translations(moduli: tuple[int, ...], points: np.ndarray) -> np.ndarray:
    """Entry (i, x) is the position of x + `points[i]`."""
    table = np.zeros((len(points), 1), np.int32)
    for m, shifts in zip(moduli, points.T):
        turned = ((np.arange(m) + shifts[:, None]) % m).astype(np.int32)
        table = (table[:, :, None] * m + turned[:, None, :]).reshape(len(points), -1)
    return table
