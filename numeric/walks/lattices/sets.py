"""A set of lattice points as the walks need it: one point, the type of its arrays, and a quick membership test."""

import contextlib
from functools import cached_property
from typing import Any

import numpy as np

from exact.counting import LatticePoints, WeightedPoints
from exact.counting.chart import affine_image
from exact.display import brief
from exact.errors import InputError
from exact.fibers import Fiber, Tables
from exact.linalg.dense import height, independent_columns, product, to_array, to_fmpz_mat
from exact.numbers import common_denominator, integer_array, rational_matrix
from numeric.walks.arguments import of_dimension, refuse_outside
from numeric.walks.laws import Independent


class PointSet:
    """`points` under the uniform law, or under that of `weighted`. `table` is `points` if they are two-way tables."""

    def __init__(self, target: Any) -> None:
        self.weighted = target if isinstance(target, WeightedPoints) else None
        self.points: LatticePoints = target.points if self.weighted else target
        if not isinstance(self.points, LatticePoints):
            raise InputError(f"the target must be a chain, a Polytope or lattice points, not {brief(target)}")
        self.fiber = self.points if isinstance(self.points, Fiber) else None
        self.table = self.points if isinstance(self.points, Tables) else None
        self.hypergeometric = bool(self.weighted and self.weighted.name and self.fiber is not None)
        point = self.points.some_point() if self.table is None else _north_west(self.table)
        if point is None:
            raise InputError("the target is empty: it has no lattice points")
        self.point, self.shape = point, (len(point),)

    @cached_property
    def dtype(self) -> Any:
        """int64 if that is sure to hold every point, and otherwise `object`."""
        if self.table is not None:
            return np.int64 if sum(self.table.row_sums) < 2**62 else object
        if any(x.denominator > 1 for x in [*self.point, *self.chart.basis.astype(object).flat]):
            return object
        polytope, units = self.points.polytope, np.eye(len(self.point), dtype=np.int64)
        if self.fiber is None and len(units) > 12:  # floats are then quicker than two programmes for each coordinate
            from numeric.walks.polytopes.bodies import centred

            with contextlib.suppress(InputError):
                if centred(polytope).reach < 2.0**50:
                    return np.int64
        objectives = [units.sum(axis=0)] if self.fiber is not None else [*units, *-units]
        return np.int64 if all(polytope.maximize(c).value < 2**62 for c in objectives) else object

    @property
    def chart(self) -> Any:
        """The chart of `points`."""
        return self.points.chart

    def checked(self, points: Any) -> np.ndarray:
        """A user's points as an array, if they are all in the set."""
        points = exact_rows(points, len(self.point), "start")
        if self.fiber is not None:
            whole = integer_array(points)
            inside = ((whole == points) & (whole >= 0)).all(axis=1)
            inside &= (product(whole, self.fiber.matrix.T) == integer_array(self.fiber.margins)).all(axis=1)
        else:
            y, inside = coordinates(points, self.chart.origin, self.chart.basis)
            inside &= (self.slacks(y) >= 0).all(axis=1)
        refuse_outside(points, inside, "the target")
        return points.astype(self.dtype)

    def constant(self) -> Independent:
        """The walk on a set that is just `point`."""
        return Independent.constant(np.array(self.point, self.dtype), self.checked)

    def slacks(self, y: np.ndarray) -> np.ndarray:
        """The integer slacks at points given by their chart coordinates."""
        A, b = self.chart.system
        return affine_image(y, np.vstack([b, -A.T]))


def _north_west(table: Tables) -> tuple[int, ...]:
    """The table in which each cell in turn takes all it can. It needs no chart, which a large table is slow to give."""
    left, cells = list(table.column_sums), []
    for wanted in table.row_sums:
        for j, room in enumerate(left):
            cells.append(taken := min(wanted, room))
            wanted, left[j] = wanted - taken, room - taken
    return tuple(cells)


def exact_rows(rows: Any, width: int, name: str) -> np.ndarray:
    """Users' vectors as an array of integers, or of fractions if there are any."""
    if not (isinstance(rows, np.ndarray) and rows.dtype.kind == "i"):
        rows = np.array(rational_matrix(rows, name), dtype=object)
        rows = integer_array(rows) if all(x.denominator == 1 for x in rows.flat) else rows
    return of_dimension(rows if rows.dtype == object else integer_array(rows), width, name)


def coordinates(points: np.ndarray, origin: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point the integer y with point = origin + y @ basis, and whether there is such a y."""
    rows = np.vstack([origin, basis, points])
    if rows.dtype == object:
        rows = integer_array(common_denominator(rows.flat)[0]).reshape(rows.shape)
    frame, points = rows[: len(basis) + 1], rows[len(basis) + 1 :]
    offsets = points - (frame[0] if height(rows) < 2**62 else frame[0].astype(object))
    free = independent_columns(to_fmpz_mat(frame[1:]))
    inverse, denominator = to_fmpz_mat(frame[1:, free]).inv().numer_denom() if free else (to_fmpz_mat(frame[:0, :0]), 1)
    y = product(offsets[:, free], to_array(inverse))
    y = integer_array((y if denominator < 2**63 else y.astype(object)) // int(denominator))
    return y, (affine_image(y, frame) == points).all(axis=1)
