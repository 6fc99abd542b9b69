"""Lattice coordinates (Section 4.6): the lattice points of P are origin + y @ basis for the integer y of a polytope."""

import itertools
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from exact.counting import LatticePoints
from exact.display import brief
from exact.errors import InputError
from exact.linalg.dense import product, to_array, to_fmpq_mat, to_fmpz_mat, to_fractions
from exact.numbers import integer_array, integer_matrix, object_array
from exact.polytopes import Polytope

NO_POINT = "the polytope holds no lattice point, so there is nothing to round to"


class Frame(NamedTuple):
    """An origin, basis vectors as rows, and the polytope's inequalities in these coordinates."""

    origin: np.ndarray
    basis: np.ndarray
    polytope: Polytope

    @classmethod
    def of(cls, polytope: Polytope, origin: np.ndarray, basis: np.ndarray) -> "Frame":
        """The polytope seen from this origin and basis. Its rows keep their order and scale."""
        A = to_fmpq_mat(polytope.A, len(origin))
        rows = to_fractions(A * to_fmpz_mat(basis.T))
        at_origin = to_fractions(A * to_fmpz_mat(origin[:, None]))
        matrix = np.array(rows, dtype=object).reshape(len(rows), len(basis))
        return cls(origin, basis, Polytope(matrix, [b - value for b, (value,) in zip(polytope.b, at_origin)]))

    def points(self, coordinates: np.ndarray) -> np.ndarray:
        """The points with these rows of coordinates."""
        ones = np.ones((len(coordinates), 1), dtype=np.int64)
        return product(np.hstack([ones, coordinates]), np.vstack([self.origin, self.basis]))


def choose_frame(target: Any, basis: Any) -> Frame:
    """The user's basis if it spans just P's hull, the standard one for a full-dimensional P, or else a fitted one."""
    if not isinstance(target, Polytope | LatticePoints):
        raise InputError(f"relax needs a Polytope or its lattice points, not {type(target).__name__}")
    if isinstance(basis, str) and basis != "reduced":
        raise InputError(f'basis must be a matrix or "reduced", not {brief(basis)!r}')
    given = None if basis is None or isinstance(basis, str) else integer_matrix(basis, "basis").T
    polytope = target if isinstance(target, Polytope) else target.polytope
    polytope.require_bounded()
    chart = (target.lattice_points(None if given is None else given.T) if target is polytope else target).chart
    if given is not None and target is polytope and chart is None and len(given) == polytope.dimension:
        target = polytope.lattice_points()  # the basis may be one of the hull's directions, which misses the hull
        chart = target.chart
    if chart is None:
        raise InputError(NO_POINT)
    origin, vectors = integer_array(chart.origin), integer_array(chart.basis)
    if given is not None and (len(given) == len(vectors) or target is not polytope):
        if given.shape != vectors.shape or to_fmpz_mat(given).hnf() != to_fmpz_mat(vectors).hnf():
            raise InputError("the columns of `basis` do not generate the lattice of the polytope's affine hull")
        return Frame.of(polytope, origin, given)
    frame = Frame.of(polytope, origin, vectors)
    if len(vectors) == 0 or (len(vectors) == len(origin) and not isinstance(basis, str)):
        return frame
    centre = integer_array([[round(y) for y in frame.polytope.interior_point()]])
    return Frame.of(polytope, frame.points(centre)[0], product(fitted_basis(frame.polytope), vectors))


def widths(polytope: Polytope) -> list[Fraction]:
    """The largest slack of each row."""
    return [b - polytope.minimize(a).value for a, b in zip(polytope.A, polytope.b)]


def fitted_basis(polytope: Polytope) -> np.ndarray:
    """A unimodular matrix whose rows v make Σ |aᵢ·v|/Hᵢ small, where Hᵢ is the largest slack of row i.

    Summed over the basis, that is twice Σ δᵢ/Hᵢ, which governs how much the polytope grows. LLL shortens the rows
    in the matching Euclidean norm, and adding one row to another then descends in this one.
    """
    scaled = [[x / width for x in a] for a, width in zip(polytope.A, widths(polytope)) if any(a)]
    entries = [abs(x) for row in scaled for x in row if x]
    unit = 1 / min(entries) * 2**20  # rounding only guides the choice; any unimodular matrix is right
    while True:
        images = to_fmpz_mat(integer_array([[round(x * unit) for x in row] for row in scaled]).T)
        if images.rank() == images.nrows():
            reduced, transform = images.lll(transform=True)
            images, change = object_array(to_array(reduced)), object_array(to_array(transform))
            if (abs(change).sum(axis=1) * 2**10 < abs(images).max(axis=1)).all():
                break
        unit *= 2 ** max(20, int(unit).bit_length())
    lengths, improved = abs(images).sum(axis=1), True
    while improved:
        improved = False
        for i, sign in itertools.product(range(len(images)), (1, -1)):
            trials = abs(images[i] + sign * images).sum(axis=1)
            trials[i] = lengths[i]
            if 1000 * trials[j := trials.argmin()] < 999 * lengths[i]:
                images[i] += sign * images[j]
                change[i] += sign * change[j]
                lengths[i], improved = trials[j], True
    return integer_array(change)
