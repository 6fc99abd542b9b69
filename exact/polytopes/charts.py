"""Affine subspaces with integer coordinates, in which a flat polytope becomes full-dimensional."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from exact.linalg.dense import independent_columns, product, to_array, to_fmpz_mat
from exact.linalg.lattices import integer_kernel, integer_solution
from exact.numbers import common_denominator, integer_array, primitive

Point = tuple[Fraction, ...]


@dataclass(frozen=True, eq=False)
class Flat:
    """The affine subspace of the points `origin + y @ basis`.

    The rows of `basis` generate all integer vectors parallel to it, and `origin` is integral if any of its points is.
    `equations` holds its reduced echelon equations, each a primitive row (f, -e) for e·x = f.
    """

    origin: Point
    basis: np.ndarray
    equations: np.ndarray

    @staticmethod
    def solving(equations: np.ndarray) -> "Flat | None":
        """The solutions of the integer rows (f, -e), or None if there are none."""
        n = equations.shape[1] - 1
        if not equations.any():
            return Flat((Fraction(0),) * n, np.eye(n, dtype=np.int64), equations[:0])
        echelon, denominator, rank = to_fmpz_mat(np.roll(equations, -1, axis=1)).rref()
        rows = [primitive([int(x) if denominator > 0 else -int(x) for x in row]) for row in echelon.tolist()[:rank]]
        if not any(rows[-1][:n]):
            return None
        normals, sides = integer_array([row[:n] for row in rows]), [-row[n] for row in rows]
        origin = [Fraction(0)] * n
        for row, side in zip(rows, sides):
            pivot = next(j for j, x in enumerate(row) if x)
            origin[pivot] = Fraction(side, row[pivot])
        if any(x.denominator > 1 for x in origin) and (whole := integer_solution(normals, sides)):
            origin = [Fraction(x) for x in whole]
        return Flat(tuple(origin), integer_kernel(normals), -np.roll(integer_array(rows), 1, axis=1))

    @property
    def dimension(self) -> int:
        """The number of coordinates y."""
        return len(self.basis)

    @cached_property
    def lifting(self) -> np.ndarray:
        """The integer matrix that takes a row (1, y) to a positive multiple of (1, x)."""
        origin, scale = common_denominator(self.origin)
        return integer_array([[scale, *origin], *([0, *(scale * x for x in row)] for row in self.basis.tolist())])

    def lift(self, y: Sequence[int | Fraction]) -> Point:
        """The point with coordinates y."""
        numerators, denominator = common_denominator(y)
        bottom, *tops = self.lift_rows(integer_array([[denominator, *numerators]]))[0].tolist()
        return tuple(Fraction(x, bottom) for x in tops)

    def lift_rows(self, rows: np.ndarray) -> np.ndarray:
        """Rows (t, t·y) as rows (s, s·x)."""
        return product(rows, self.lifting) if len(self.equations) else rows

    def coordinates(self, x: Sequence[int | Fraction]) -> Point:
        """The y of a point x of this subspace."""
        numerators, denominator = common_denominator(x)
        bottom, *tops = self.lower_rows(integer_array([[denominator, *numerators]]))[0].tolist()
        return tuple(Fraction(x, bottom) for x in tops)

    def lower_rows(self, rows: np.ndarray) -> np.ndarray:
        """Rows (s, s·x) as primitive rows (t, t·y)."""
        return primitive_rows(product(rows, self._lowering)) if len(self.equations) else rows

    def restrict(self, rows: np.ndarray) -> np.ndarray:
        """Inequalities (b, -a) on x as primitive inequalities on y."""
        return primitive_rows(product(rows, self.lifting.T)) if len(self.equations) else rows

    def extend(self, rows: np.ndarray) -> np.ndarray:
        """Inequalities on y as primitive inequalities on x, free of the equations' leading variables."""
        return primitive_rows(product(rows, self._lowering.T)) if len(self.equations) else rows

    def squared_cell_volume(self) -> int:
        """The square of the Euclidean volume of a unit cube of coordinates."""
        basis = to_fmpz_mat(self.basis)
        return int((basis * basis.transpose()).det())

    @cached_property
    def _lowering(self) -> np.ndarray:
        """A right inverse of `lifting`, up to a positive factor, that reads only the free variables."""
        leading = {int(np.flatnonzero(row[1:])[0]) + 1 for row in self.equations}
        free = [j for j in range(self.lifting.shape[1]) if j not in leading]
        return right_inverse(self.lifting, free)


@dataclass(frozen=True, eq=False)
class Chart(Flat):
    """A non-empty polytope as the full-dimensional integer system `A @ y <= b` in its affine hull.

    No row is zero, and no two point the same way. Row k comes from the polytope's row `rows[k]`.
    `interior` satisfies every row strictly.
    """

    A: np.ndarray
    b: np.ndarray
    rows: list[int]
    interior: Point


def primitive_rows(rows: np.ndarray) -> np.ndarray:
    """Each row divided by the greatest common divisor of its entries."""
    divisors = np.maximum(np.abs(np.gcd.reduce(rows, axis=1, keepdims=True)), 1)
    return rows // divisors if rows.dtype == np.int64 else integer_array(rows // divisors)


def null_rows(rows: np.ndarray) -> np.ndarray:
    """Primitive rows that span the vectors orthogonal to these."""
    matrix = to_fmpz_mat(rows)
    space, nullity = (matrix.transpose() * matrix if len(rows) > 2 * rows.shape[1] else matrix).nullspace()
    return primitive_rows(to_array(space.transpose())[:nullity])


def right_inverse(matrix: np.ndarray, columns: list[int] | None = None) -> np.ndarray:
    """A positive multiple of a right inverse, which is zero outside the rows for a basis of the columns."""
    columns = columns or independent_columns(to_fmpz_mat(matrix))
    inverse = to_array(to_fmpz_mat(matrix[:, columns]).inv().numer_denom()[0])
    result = np.zeros(matrix.shape[::-1], dtype=inverse.dtype)
    result[columns] = inverse
    return result
