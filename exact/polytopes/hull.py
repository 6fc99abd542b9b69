"""The polytope that points span. Its facets may be far more numerous, so they are found only when they are needed."""

from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from exact.errors import refuse_past
from exact.linalg.dense import product
from exact.numbers import integer_array, primitive
from exact.polytopes import simplex
from exact.polytopes.arguments import read_vector
from exact.polytopes.bodies import PointBody
from exact.polytopes.charts import Chart, Flat, Point, null_rows, primitive_rows
from exact.polytopes.description import extreme_rays
from exact.polytopes.listing import lexicographic_order
from exact.polytopes.notation import hull_latex
from exact.polytopes.polytope import Optimum, Polytope
from exact.polytopes.race import race


def hull_of(generators: np.ndarray, limit: int) -> Polytope:
    """The set that primitive rows (t, t·x) generate: points where t > 0, and rays where t = 0."""
    points = generators[generators[:, 0] != 0]
    if not (len(points) and generators[generators[:, 0] == 0].any()):
        return Hull(points)
    flat = Flat.solving(null_rows(generators))
    assert flat is not None
    rows = flat.extend(race("Listing facets", extreme_rays(flat.lower_rows(generators), limit)))
    return Polytope.from_slacks(rows[rows[:, 1:].any(axis=1)], flat.equations)


class Hull(Polytope):
    """What `Polytope.from_points` makes. `A`, `b` and `equations` are its facets and its affine hull."""

    generators: np.ndarray

    def __init__(self, points: np.ndarray) -> None:
        self.ambient_dimension = points.shape[1] - 1
        distinct = integer_array(list(set(map(tuple, points.tolist())))).reshape(-1, points.shape[1])
        self.generators = distinct[lexicographic_order(distinct)]
        self._factors, self._ray = [], None
        self._found: np.ndarray | None = None

    def __repr__(self) -> str:
        return f"<Polytope in {self.ambient_dimension} coordinates: the hull of {len(self.generators)} points>"

    def _repr_latex_(self) -> str:
        return hull_latex(self.generators)

    def interior_point(self) -> Point:
        """A point of the relative interior."""
        self._nonempty()
        weight, *total = self.generators.astype(object).sum(axis=0).tolist()
        return tuple(Fraction(x, weight) for x in total)

    def __contains__(self, point: Any) -> bool:
        if self.dimension <= 0 or self._found is not None:
            return super().__contains__(point)
        flat, section = self._nonempty(), self._body.section
        x = integer_array([primitive([1, *read_vector(point, "the point", self.ambient_dimension)])])
        if product(flat.equations, x.T).any():
            return False
        # The point is inside if adding it to the others puts no new bound on the polar.
        (t, *y), (weight, *centre) = flat.lower_rows(x)[0].tolist(), section.unit.tolist()
        A, b, inside = section.system
        row = [weight * a - t * c for a, c in zip(y, centre)]
        return sum(a * z for a, z in zip(row, simplex.maximize(A, b, row, inside).point)) <= t

    def maximize(self, objective: Any) -> Optimum:
        """The largest value of `objective @ x`."""
        c = read_vector(objective, "the objective", self.ambient_dimension)
        self._nonempty()
        values = product(self.generators[:, 1:], integer_array(primitive(c))[:, None])[:, 0].tolist()
        scores = list(map(Fraction, values, self.generators[:, 0].tolist()))
        t, *best = self.generators[scores.index(max(scores))].tolist()  # the first of the best points is a vertex
        point = tuple(Fraction(x, t) for x in best)
        return Optimum(sum((x * y for x, y in zip(c, point)), Fraction(0)), point)

    @cached_property
    def _flat(self) -> Flat | None:
        return Flat.solving(null_rows(self.generators)) if len(self.generators) else None

    @cached_property
    def _body(self) -> PointBody:
        return PointBody(self._nonempty(), self.generators)

    @cached_property
    def _irredundant(self) -> Polytope:
        return self.irredundant()

    @property
    def _given(self) -> Any:  # type: ignore[override]
        return self._irredundant._given

    @property
    def _system(self) -> Any:  # type: ignore[override]
        return self._irredundant._system

    @cached_property
    def _chart(self) -> Chart | None:
        if (flat := self._flat) is None:
            return None
        rows, inside = flat.restrict(self._system[0]), flat.coordinates(self.interior_point())
        return Chart(flat.origin, flat.basis, flat.equations, -rows[:, 1:], rows[:, 0], list(range(len(rows))), inside)

    @cached_property
    def _essential(self) -> list[int]:
        return self.chart.rows

    def _facets(self, limit: int) -> np.ndarray:
        if self._found is None:
            self._found = self._body.facets(limit) if self.dimension else np.zeros((0, 1), np.int64)
        refuse_past(limit, len(self._found), "the polytope has {} facets")
        return self._found

    def _mapped(self, transform: np.ndarray) -> Polytope:
        return Hull(primitive_rows(product(self.generators, transform)))
