"""Coordinates in which a polytope's lattice points are the integer points of a full-dimensional polytope."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq_mat

from exact.errors import InputError
from exact.linalg.dense import height, product, to_fmpq_mat, to_fmpz_mat
from exact.numbers import common_denominator, fraction, integer_array, rational_matrix, rational_vector
from exact.polytopes import Polytope


def read_basis(basis: Any, n: int) -> np.ndarray:
    """Check a matrix whose columns are a lattice basis, and return those vectors as rows of `Fraction`."""
    rows = rational_matrix(basis, "basis")
    if len(rows) != n:
        raise InputError(
            f"basis has {len(rows)} rows, but the polytope has {n} coordinates; its columns are the vectors"
        )
    rank = to_fmpq_mat(rows).rank() if rows else 0
    if rank == 0 or rank < len(rows[0]):
        raise InputError(f"the columns of basis must be independent, but its rank is {rank}")
    return np.array(rows, object).T


class LatticeChart:
    """The lattice points of an affine hull, as `origin + y @ basis` for integer y. The rows of `basis` are its vectors.

    The arrays hold integers, or fractions if the lattice was given by fractions. `inner` is the polytope in the
    coordinates of the whole lattice; its own chart has the same y.
    """

    def __init__(self, polytope: Polytope, inner: Polytope, vectors: np.ndarray | None) -> None:
        self.polytope, self.inner = polytope, inner
        rows, self._scale = np.vstack([integer_array([[int(x) for x in inner.chart.origin]]), inner.chart.basis]), 1
        if vectors is not None:
            numerators, self._scale = common_denominator(vectors.ravel())
            rows = product(rows, integer_array(numerators).reshape(vectors.shape))
        self._rows, self.dimension = rows, len(rows) - 1
        self.origin, self.basis = self._unscaled(rows[0]), self._unscaled(rows[1:])

    @staticmethod
    def of(polytope: Polytope, vectors: np.ndarray | None = None) -> "LatticeChart | None":
        """The chart for the lattice of these rows, or of Zⁿ. None if the affine hull has no lattice point."""
        inner = polytope
        if vectors is not None:
            E, f = polytope.equations
            A, E = (np.array(rows, object).reshape(-1, vectors.shape[1]) @ vectors.T for rows in (polytope.A, E))
            inner = Polytope(A, polytope.b, (E, f))
        if inner.is_empty or any(x.denominator > 1 for x in inner.chart.origin):
            return None
        return LatticeChart(polytope, inner, vectors)

    def points(self, coordinates: np.ndarray) -> np.ndarray:
        """The point for each row of integer coordinates."""
        return self._unscaled(affine_image(coordinates, self._rows))

    def coordinates(self, point: Any) -> tuple[int, ...] | None:
        """The y of a point, or None if it is not a lattice point of the hull."""
        x = rational_vector(point, "point")
        if len(x) != len(self.origin):
            raise InputError(f"the point has {len(x)} coordinates, but the polytope has {len(self.origin)}")
        offset = to_fmpq_mat([[a * self._scale - b for a, b in zip(x, self._rows[0].tolist())]])
        basis, inverse = self._inverse
        y = offset * inverse
        return tuple(int(t.p) for t in y.entries()) if y * basis == offset and y.numer_denom()[1] == 1 else None

    @property
    def A(self) -> np.ndarray:
        """The polytope's inequalities, in their order, are `A @ y <= b`. Row i is `scales[i]` times the one given."""
        return self._inequalities[0]

    @property
    def b(self) -> list[Fraction]:
        """See `A`."""
        return self._inequalities[1]

    @property
    def scales(self) -> list[int]:
        """See `A`."""
        return self._inequalities[2]

    @cached_property
    def system(self) -> tuple[np.ndarray, np.ndarray]:
        """Integer `A @ y <= b` with the same integer points: primitive rows, none zero or repeated, b rounded down."""
        return rounded_down(self.inner.chart.A, self.inner.chart.b)

    @cached_property
    def _inequalities(self) -> tuple[np.ndarray, list[Fraction], list[int]]:
        images = to_fmpq_mat(self.polytope.A, len(self.origin)) * to_fmpz_mat(self._rows.T) / self._scale
        rows = [[fraction(x) for x in row] for row in images.tolist()]
        scales = [math.lcm(*(x.denominator for x in row[1:])) for row in rows]
        A = integer_array([[int(x * scale) for x in row[1:]] for row, scale in zip(rows, scales)])
        b = [(side - row[0]) * scale for side, row, scale in zip(self.polytope.b, rows, scales)]
        return A.reshape(len(rows), self.dimension), b, scales

    @cached_property
    def _inverse(self) -> tuple[fmpq_mat, fmpq_mat]:
        basis = fmpq_mat(to_fmpz_mat(self._rows[1:]))
        return basis, basis.transpose() * (basis * basis.transpose()).inv()

    def _unscaled(self, array: np.ndarray) -> np.ndarray:
        return array if self._scale == 1 else array.astype(object) * Fraction(1, self._scale)


def affine_image(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`rows[0] + points @ rows[1:]`, which cannot wrap."""
    if points.dtype == rows.dtype == np.int64 and (height(points) + 1) * height(rows) * len(rows) < 2**53:
        return (points.astype(float) @ rows[1:].astype(float) + rows[0]).astype(np.int64)  # exact, and much faster
    return product(np.insert(points, 0, 1, axis=1), rows)


def rounded_down(A: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The system with primitive rows that has the same integer points. No row may be zero."""
    divisors = np.gcd.reduce(np.abs(A), axis=1, initial=0)
    return integer_array(A // divisors[:, None]), integer_array(b // divisors)
