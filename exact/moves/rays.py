"""The simplex method on the cone of lattice vectors that are non-negative in chosen coordinates."""

import math
from fractions import Fraction

import numpy as np

from exact.linalg.dense import height, to_array, to_fmpz_mat
from exact.linalg.lattices import integer_kernel
from exact.moves.lattices import rounded, split
from exact.numbers import integer_array, object_array, primitive

_SHORT = 16  # a basis with no larger entry gains little from reduction


def short_kernel(matrix: np.ndarray) -> np.ndarray:
    """A basis of the integer kernel with small entries.

    The wide matrices of tables and graphs mostly have a unimodular tableau, which is far quicker found than a reduced
    basis.
    """
    null, rank = to_fmpz_mat(matrix).nullspace()
    rays = to_array(null.transpose())[:rank]
    tableau = Tableau(rays // np.gcd.reduce(rays, axis=1)[:, None])
    return tableau.rays if tableau.is_unimodular() and height(tableau.rays) <= _SHORT else integer_kernel(matrix)


class Tableau:
    """Lattice vectors `rays` that span the lattice's space, and are a positive diagonal in the columns `pivots`.

    The lattice projects one to one onto those columns. At first they are chosen among the `allowed`, so that no
    exchange of one column makes the index of the projection smaller.
    """

    def __init__(self, basis: np.ndarray, allowed: np.ndarray | bool = True) -> None:
        self.basis, self.rays = basis, integer_array(basis)
        self.pivots = np.zeros(len(basis), np.int64)
        for row in range(len(basis)):
            self._pivot(row, self._least_entry(row, allowed))
        while (smaller := allowed & (self.rays != 0) & (abs(self.rays) < self._diagonal()[:, None])).any():
            row = int(smaller.any(axis=1).argmax())
            self._pivot(row, self._least_entry(row, allowed))

    def is_unimodular(self) -> bool:
        """Whether the projection is all of Z^r, so that the rays are a basis of the lattice."""
        return bool((self._diagonal() == 1).all())

    def ray(self, column: int, constrained: np.ndarray) -> np.ndarray | None:
        """A lattice vector that is positive in `column` and not negative where `constrained`, if there is one.

        The pivots must be constrained. The cone's apex is very degenerate, so the pivots follow a `point` in the cone
        with its walls moved apart. Where that stalls, Bland's rule prevents cycling.
        """
        point, stalled = object_array(np.arange(1, len(constrained) + 1)), False
        point[self.pivots] = 0
        while (rising := np.flatnonzero(self.rays[:, column] > 0)).size:
            blocked = (self.rays[rising] < 0) & constrained
            if (free := rising[~blocked.any(axis=1)]).size:
                return self.rays[free[0]].copy()
            choice = (self.pivots[rising] if stalled else blocked.sum(axis=1)).argmin()
            ray = object_array(self.rays[rising[choice]])
            step, wall = min((Fraction(point[c], -ray[c]), c) for c in np.flatnonzero(blocked[choice]))
            point, stalled = point * step.denominator + ray * step.numerator, not step
            point //= math.gcd(*point) or 1
            self._pivot(int(rising[choice]), int(wall))
        return None

    def relation(self, column: int) -> np.ndarray:
        """Weights that are orthogonal to the lattice, positive in `column`, and otherwise zero outside the pivots.

        None is negative if `ray` has just found no ray for this column.
        """
        rows = np.flatnonzero(self.rays[:, column])
        ratios = map(Fraction, (-self.rays[rows, column]).tolist(), self._diagonal()[rows].tolist())
        weights = np.zeros(self.rays.shape[1], object)
        weights[[column, *self.pivots[rows]]] = primitive([1, *ratios])
        return weights

    def interior(self, constrained: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Non-negative weights orthogonal to the lattice, which extend those given, and a short vector of the cone.

        In each constrained column, one of the two is positive and the other is zero.
        """
        rays, rising = [], np.zeros_like(constrained)
        for column in np.flatnonzero(constrained).tolist():
            if not (weights[column] or rising[column]):
                if (ray := self.ray(column, constrained)) is None:
                    weights = weights + self.relation(column)
                else:
                    rays.append(object_array(ray))
                    rising |= constrained & (ray > 0)
        if not rays:
            return weights, np.zeros(len(weights), np.int64)
        lengths = [height(ray[constrained]) for ray in rays]
        direction = np.sum([ray * (max(lengths) // length) for ray, length in zip(rays, lengths)], axis=0)
        return weights, rounded(split(self.basis, weights > 0)[0], direction, rising)

    def _diagonal(self) -> np.ndarray:
        return self.rays[np.arange(len(self.rays)), self.pivots]

    def _least_entry(self, row: int, allowed: np.ndarray | bool) -> int:
        support = np.flatnonzero(allowed & (self.rays[row] != 0))
        return int(support[abs(self.rays[row, support]).argmin()])

    def _pivot(self, row: int, column: int) -> None:
        rows = np.flatnonzero(self.rays[:, column])
        self.pivots[row] = column
        if self.rays[row, column] < 0:
            self.rays[row] *= -1
        if len(rows) == 1:
            return
        ray, others = self.rays[row], rows[rows != row]
        columns = np.flatnonzero(ray) if ray[column] == 1 else np.arange(len(ray))  # a unit pivot scales nothing
        block, factors, ray = self.rays[others[:, None], columns], self.rays[others, column], ray[columns]
        if block.dtype != object and max(height(block), height(ray)) >= 2**31:
            self.rays, block, factors, ray = map(object_array, (self.rays, block, factors, ray))
        block = block * self.rays[row, column] - np.outer(factors, ray)
        if self.rays[row, column] > 1:
            block //= np.gcd.reduce(block, axis=1)[:, None]
        self.rays[others[:, None], columns] = block
