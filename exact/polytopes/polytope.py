"""`Polytope`: a set of rational inequalities and equations, or the hull of rational points."""

from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from exact.errors import InputError, UnboundedError
from exact.linalg.dense import product
from exact.numbers import integer_array, primitive, rational_matrix, rational_vector
from exact.polytopes import simplex
from exact.polytopes.charts import Chart, Flat, Point, null_rows
from exact.polytopes.description import extreme_rays
from exact.polytopes.halfspaces import find_chart, find_ray


class Optimum(NamedTuple):
    value: Fraction
    point: Point


def _finish(job: Any) -> Any:
    try:
        while True:
            next(job)
    except StopIteration as stop:
        return stop.value


class Polytope:
    """The set of x with `A @ x <= b`, and `E @ x == f` if `equations=(E, f)`."""

    def __init__(self, A: Any, b: Any, equations: Any = None) -> None:
        E, f = equations or ([], [])
        self.A, self.b = rational_matrix(A, "A"), rational_vector(b, "b")
        self.equations = rational_matrix(E, "E"), rational_vector(f, "f")
        rows = self.A + self.equations[0]
        self.ambient_dimension = n = len(rows[0]) if rows else np.shape(A)[-1]
        if len(self.A) != len(self.b):
            raise InputError(f"A has {len(self.A)} rows, but b has {len(self.b)} entries")
        self._inequalities, self._equations = (
            integer_array([primitive([y, *(-x for x in row)]) for row, y in zip(*pair)]).reshape(-1, n + 1)
            for pair in ((self.A, self.b), self.equations)
        )

    @staticmethod
    def from_points(points: Any, rays: Any = ()) -> "Polytope":
        rows = [[1, *p] for p in rational_matrix(points, "points")] + [[0, *p] for p in rational_matrix(rays, "rays")]
        generators = integer_array([primitive(row) for row in rows])
        flat = Flat.solving(null_rows(generators))
        facets = flat.extend(_finish(extreme_rays(flat.lower_rows(generators))))
        facets = facets[facets[:, 1:].any(axis=1)]
        return Polytope(-facets[:, 1:], facets[:, 0], (-flat.equations[:, 1:], flat.equations[:, 0]))

    @cached_property
    def _chart(self) -> Chart | None:
        return find_chart(self._inequalities, self._equations)

    @property
    def chart(self) -> Chart:
        if self._chart is None:
            raise InputError("the polytope is empty")
        return self._chart

    @property
    def dimension(self) -> int:
        return -1 if self._chart is None else self._chart.dimension

    @property
    def is_empty(self) -> bool:
        return self.dimension < 0

    @cached_property
    def _ray(self) -> list[int] | None:
        return None if self.is_empty else find_ray(self.chart)

    @property
    def is_bounded(self) -> bool:
        return self._ray is None

    def require_bounded(self) -> None:
        if self._ray is not None:
            raise simplex.unbounded(self._ray)

    def affine_hull(self) -> tuple[list[list[int]], list[int]]:
        return (-self.chart.equations[:, 1:]).tolist(), self.chart.equations[:, 0].tolist()

    def interior_point(self) -> Point:
        return self.chart.lift(self.chart.interior)

    def __contains__(self, point: Any) -> bool:
        x = integer_array(primitive([1, *rational_vector(point, "point")]))[:, None]
        return bool((product(self._inequalities, x) >= 0).all() and not product(self._equations, x).any())

    def maximize(self, objective: Any) -> Optimum:
        c, chart = rational_vector(objective, "objective"), self.chart
        lowered = product(chart.basis, integer_array(primitive(c))[:, None])[:, 0].tolist()
        try:
            point = chart.lift(simplex.maximize(chart.A, chart.b, lowered, chart.interior).point)
        except UnboundedError as error:
            raise simplex.unbounded(product(integer_array([error.direction]), chart.basis)[0].tolist()) from None
        return Optimum(sum(x * y for x, y in zip(c, point)), point)

    def minimize(self, objective: Any) -> Optimum:
        value, point = self.maximize([-x for x in rational_vector(objective, "objective")])
        return Optimum(-value, point)

    def vertices(self) -> list[Point]:
        self.require_bounded()
        if self.dimension <= 0:
            return [] if self.is_empty else [self.chart.origin]
        rays = self.chart.lift_rows(_finish(extreme_rays(np.column_stack([self.chart.b, -self.chart.A]))))
        return sorted(tuple(Fraction(x, t) for x in row) for t, *row in rays.tolist())

    def lattice_points(self, basis: Any = None) -> Any:
        from exact.counting import LatticePoints

        return LatticePoints(self, basis)

    def count(self) -> int:
        return self.lattice_points().count()

    def ehrhart(self) -> Any:
        from exact.counting import ehrhart

        return ehrhart(self)
