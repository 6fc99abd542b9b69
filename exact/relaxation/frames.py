"""Lattice coordinates (Section 4.6): the lattice points of P are origin + y @ basis for the integer y of a polytope."""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exact.counting import LatticeChart, LatticePoints
from exact.counting.chart import affine_image, read_basis
from exact.display import brief
from exact.errors import InputError
from exact.linalg.dense import product, to_array, to_fmpz_mat
from exact.linalg.lattices import integer_solution
from exact.numbers import integer_array, object_array
from exact.polytopes import Polytope

NO_POINT = "the polytope holds no lattice point, so there is nothing to round to"

_MOST_WIDTH_WORK = 200_000
"""Past so many rows times squared dimensions, the slacks at a deep point stand in for the largest slacks."""


class Frame:
    """A chart after a unimodular change: y here is `centre + y @ change` there.

    `polytope` has the inequalities in these coordinates, in their order and scale.
    """

    def __init__(self, chart: LatticeChart, change: np.ndarray, centre: Sequence[int] | None = None) -> None:
        self._chart = chart
        self._rows = np.vstack([integer_array([centre or [0] * chart.dimension]), change])
        corners = self.points(np.eye(chart.dimension + 1, chart.dimension, -1, dtype=np.int64))
        self.origin, self.basis = corners[0], corners[1:].astype(object) - corners[0]
        if all(isinstance(x, int) for x in self.basis.flat):
            self.basis = integer_array(self.basis)
        images = product(chart.A, self._rows.T).astype(object)
        units = np.array([Fraction(1, scale) if scale > 1 else 1 for scale in chart.scales], dtype=object)
        self.polytope = Polytope(images[:, 1:] * units[:, None], (chart.b - images[:, 0]) * units)

    def points(self, coordinates: np.ndarray) -> np.ndarray:
        """The points with these rows of integer coordinates."""
        return self._chart.points(affine_image(coordinates, self._rows))

    def coordinates(self, point: Any) -> tuple[int, ...]:
        """The coordinates of a point of the lattice."""
        if (in_chart := self._chart.coordinates(point)) is None:
            raise InputError(f"the point {brief(tuple(point))} is not on the lattice in the polytope's affine hull")
        offset = [a - b for a, b in zip(in_chart, self._rows[0].tolist())]
        return tuple(integer_solution(self._rows[1:].T, offset) or ())


def choose_frame(target: Any, basis: Any) -> Frame:
    """The user's basis if it spans just P's hull, the standard one for a full-dimensional P, or else a fitted one."""
    if not isinstance(target, Polytope | LatticePoints):
        raise InputError(f"relax needs a Polytope or its lattice points, not {type(target).__name__}")
    if isinstance(basis, str) and basis != "reduced":
        raise InputError(f'basis must be a matrix or "reduced", not {brief(basis)!r}')
    polytope = target if isinstance(target, Polytope) else target.polytope
    polytope.require_bounded()
    given = None if basis is None or isinstance(basis, str) else read_basis(basis, polytope.ambient_dimension)
    chart = LatticeChart.of(polytope, given) if isinstance(target, Polytope) else target.chart
    if chart is None and target is polytope and given is not None and _spans_directions(given, polytope):
        chart = LatticeChart.of(polytope)  # such vectors say how to move within the hull, not where it lies
    if chart is None:
        raise InputError(NO_POINT)
    if given is not None and (len(given) == chart.dimension or target is not polytope):
        return Frame(chart, _change_to(given, chart))
    frame = Frame(chart, np.eye(chart.dimension, dtype=np.int64))
    if chart.dimension == 0 or (chart.dimension == polytope.ambient_dimension and not isinstance(basis, str)):
        return frame
    return Frame(chart, fitted_basis(frame.polytope), [round(y) for y in frame.polytope.interior_point()])


def _spans_directions(vectors: np.ndarray, polytope: Polytope) -> bool:
    return len(vectors) == polytope.dimension and not any(any(vectors @ row) for row in polytope.affine_hull()[0])


def _change_to(vectors: np.ndarray, chart: LatticeChart) -> np.ndarray:
    rows = [chart.coordinates(chart.origin + vector) for vector in vectors]
    if None in rows or len(rows) != chart.dimension or abs(to_fmpz_mat(integer_array(rows)).det()) != 1:
        raise InputError("the columns of `basis` do not generate the lattice of the polytope's affine hull")
    return integer_array(rows)


def widths(polytope: Polytope) -> list[Fraction]:
    """The largest slack of each row."""
    return [b - polytope.minimize(a).value for a, b in zip(polytope.A, polytope.b)]


def fitted_basis(polytope: Polytope) -> np.ndarray:
    """A unimodular matrix whose rows v make Σ |aᵢ·v|/Hᵢ small, where Hᵢ is the largest slack of row i.

    Summed over the basis, that is twice Σ δᵢ/Hᵢ, which governs how much the polytope grows. LLL shortens the rows
    in the matching Euclidean norm, and adding one row to another then descends in this one.
    """
    if len(polytope.b) * polytope.dimension**2 <= _MOST_WIDTH_WORK:
        sizes = widths(polytope)
    else:
        centre = polytope.interior_point()
        sizes = [b - sum(x * y for x, y in zip(a, centre) if x) for a, b in zip(polytope.A, polytope.b)]
    scaled = [[x and x / size for x in a] for a, size in zip(polytope.A, sizes) if any(a)]
    entries = [abs(x) for row in scaled for x in row if x]
    unit = 1 / min(entries) * 2**20  # rounding only guides the choice; any unimodular matrix is right
    while True:
        images = to_fmpz_mat(integer_array([[round(x * unit) if x else 0 for x in row] for row in scaled]).T)
        if images.rank() == images.nrows():
            reduced, transform = images.lll(transform=True)
            images, change = object_array(to_array(reduced)), object_array(to_array(transform))
            if (abs(change).sum(axis=1) * 2**10 < abs(images).max(axis=1)).all():
                break
        unit *= 2 ** max(20, int(unit).bit_length())
    if abs(images).sum() < 2**61:  # no row grows longer, so nothing can wrap
        images = integer_array(images)
    lengths, improved = abs(images).sum(axis=1), True
    while improved:
        improved = False
        for i, sign in itertools.product(range(len(images)), (1, -1)):
            trials = abs(images[i] + sign * images).sum(axis=1)
            trials[i] = lengths[i]
            if trials[j := trials.argmin()] < lengths[i] - lengths[i] // 1000:
                images[i] += sign * images[j]
                change[i] += sign * change[j]
                lengths[i], improved = trials[j], True
    return integer_array(change)
