"""Lattice points under a law that is not uniform."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.numbers import common_denominator, integer_vector, rational

if TYPE_CHECKING:
    from exact.counting.points import LatticePoints

_LISTED = 10**6


class WeightedPoints:
    """The law on `points` proportional to `weight`. `name` is "hypergeometric" for 1/∏xᵢ!, and otherwise None.

    >>> from exact import Polytope
    >>> Polytope([[-1, 0], [0, -1]], [0, 0], ([[1, 1]], [2])).lattice_points().weighted("hypergeometric").law()[1, 1]
    Fraction(1, 2)
    """

    def __init__(self, points: "LatticePoints", weight: Callable[[tuple[int, ...]], Any] | str) -> None:
        self.points = points
        if isinstance(weight, str) and weight.strip().lower() == "hypergeometric":
            self.name: str | None = "hypergeometric"
            self._function: Callable[[tuple[int, ...]], Any] = _hypergeometric
        elif callable(weight):
            self.name, self._function = None, weight
        else:
            raise InputError(f'weight must be a function of the point or "hypergeometric", not {brief(weight)}')

    def __repr__(self) -> str:
        return f"<{self.name or 'weighted'} law on {repr(self.points)[1:]}"

    def weight(self, point: Any) -> Fraction:
        """The weight of a point, before the weights are scaled to sum to 1."""
        point = tuple(point.tolist() if isinstance(point, np.ndarray) else point)
        value = self._function(point)
        weight = Fraction(value) if type(value) in (int, Fraction) else rational(value, f"the weight of {brief(point)}")
        if weight < 0:
            raise InputError(f"the weight of {brief(point)} is negative: {brief(weight)}")
        return weight

    def law(self, limit: int = _LISTED) -> dict[tuple[int, ...], Fraction]:
        """The probability of every point. It lists them, and refuses more than `limit`."""
        rows, weights = self._listing(limit)
        total = weights.sum()
        return {tuple(row): Fraction(weight, total) for row, weight in zip(rows.tolist(), weights)}

    def mean(self, limit: int = _LISTED) -> tuple[Fraction, ...]:
        """The expected point."""
        rows, weights = self._listing(limit)
        return tuple(weights @ rows * Fraction(1, weights.sum()))

    def covariance(self, limit: int = _LISTED) -> list[list[Fraction]]:
        """The covariance of a point drawn from this law."""
        rows, weights = self._listing(limit)
        total, sums = weights.sum(), weights @ rows
        return ((total * (rows.T * weights @ rows) - np.outer(sums, sums)) * Fraction(1, total**2)).tolist()

    def _listing(self, limit: int) -> tuple[np.ndarray, np.ndarray]:
        rows = self.points.array(limit).astype(object)
        weights, _ = common_denominator(map(self.weight, rows.tolist()))
        if not any(weights):
            raise InputError("every weight is zero" if weights else "there are no lattice points to weight")
        return rows, np.array(weights, object)


def _hypergeometric(point: tuple[int, ...]) -> Fraction:
    counts = integer_vector(point, "point")
    if min(counts, default=0) < 0:
        raise InputError(f"the hypergeometric weight needs counts, but the point {brief(point)} has a negative entry")
    return Fraction(1, math.prod(map(math.factorial, counts)))
