"""Lattice points too many to list: membership for whole arrays, and regions that need no count.

A uniform lattice point is uniform among the points on its line in any fixed lattice direction. With a random
fraction added, its place among them is uniform on [0, 1].
"""

import math
import zlib
from typing import Any

import numpy as np

from exact.counting import LatticePoints
from exact.fibers import Tables
from exact.linalg.dense import height, independent_columns, product, to_array, to_fmpz_mat
from exact.numbers import common_denominator, integer_array
from numeric.checks.polytopes import AXES, CHORD_BANDS, CHORD_CUTS, chord_axes, chord_ends
from numeric.checks.regions import OWN_SEED, Draws, Space, direction_name, require, uniform_regions
from numeric.checks.states import Vectors


class Lattice(Vectors):
    """Reads draws of these lattice points. The point with coordinates y is `origin + y @ basis`, in its units."""

    def __init__(self, points: LatticePoints) -> None:
        chart = points.chart
        assert chart is not None
        rows = np.vstack([chart.origin, chart.basis])
        numerators, scale = common_denominator(rows.ravel().tolist())
        super().__init__(rows.shape[1], scale, getattr(points, "shape", None))
        rows = integer_array(numerators).reshape(rows.shape)
        self.origin, self.basis, (self.A, self.b) = rows[0], rows[1:], chart.system
        self.free = independent_columns(to_fmpz_mat(self.basis))  # the columns that determine the rest
        inverse, denominator = to_fmpz_mat(self.basis[:, self.free]).inv().numer_denom()
        self.inverse, self.denominator = to_array(inverse), int(denominator)

    def read(self, draws: Any) -> np.ndarray:
        given = super().read(draws)
        points = Draws(given).flat
        on_lattice = (_affine(self.origin, self._coordinates(points), self.basis) == points).all(axis=1)
        require(on_lattice, given, "is outside the target: it breaks an equation or is off the lattice")
        require((self.slacks(points) >= 0).all(axis=1), given, "is outside the target: it breaks an inequality")
        return given

    def slacks(self, points: np.ndarray) -> np.ndarray:
        return _affine(self.b, self._coordinates(points), -self.A.T)

    def lines(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Short lattice vectors, and how much each slack falls along each."""
        axes = chord_axes(len(self.basis), rng)
        return product(axes, self.basis), product(axes, self.A.T)

    def _coordinates(self, points: np.ndarray) -> np.ndarray:
        shift = product(-self.origin[None, self.free], self.inverse)[0]
        return integer_array(_affine(shift, points[:, self.free], self.inverse) // self.denominator)


class Margins(Vectors):
    """As `Lattice`, for two-way tables of any size: the cells are the slacks, and no chart is needed."""

    def __init__(self, tables: Tables) -> None:
        super().__init__(math.prod(tables.shape), 1, tables.shape)
        self.sums = integer_array(tables.row_sums), integer_array(tables.column_sums)

    def read(self, draws: Any) -> np.ndarray:
        given = super().read(draws)
        require((given >= 0).all(axis=2), given, "is outside the target: it has a negative cell")
        cells = given if height(given) * self.dimension < 2**63 else given.astype(object)
        cells = cells.reshape(*given.shape[:2], *map(len, self.sums))
        for axis, sums, name in zip((3, 2), self.sums, ("row", "column")):
            require((cells.sum(axis=axis) == sums).all(axis=2), given, f"is outside the target: a {name} sum is wrong")
        return given

    def slacks(self, points: np.ndarray) -> np.ndarray:
        return points

    def lines(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Moves on the corners of rectangles."""
        moves = np.zeros((2 * AXES, *map(len, self.sums)), dtype=np.int64)
        for move in moves:
            corners = [np.sort(rng.choice(np.flatnonzero(sums), 2, replace=False)) for sums in self.sums]
            move[np.ix_(*corners)] = [[1, -1], [-1, 1]]
        directions = np.array(list({move.tobytes(): move.ravel() for move in moves}.values()))
        return directions, -directions


class LineSpace(Space):
    """The uniform law on lattice points, seen along lines in a few directions."""

    def __init__(self, target: LatticePoints, lattice: Lattice | Margins) -> None:
        super().__init__(target)
        directions, rates = lattice.lines(np.random.default_rng(OWN_SEED))
        self.lattice, self.rates = lattice, rates.astype(float)
        self.regions = []
        for k, direction in enumerate(directions):
            line = f"on the line along {direction_name(direction)}"
            self.regions += uniform_regions(f"position {line}", k, CHORD_CUTS, CHORD_BANDS)
            self.regions += uniform_regions(f"position, even places first, {line}", len(rates) + k, (0.5,))

    def read(self, draws: Any, rounding: float | None = 0) -> Draws:
        return Draws(self.lattice.read(draws))

    def repeat(self, start: Any, count: int) -> np.ndarray:
        return self.lattice.restore(super().repeat(start, count))

    def features(self, points: np.ndarray, blur: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        slacks = self.coordinates(points)
        behind, ahead = np.floor(chord_ends(slacks, self.rates))
        count, odd = behind + ahead + 1, behind % 2
        fractions = np.random.default_rng([OWN_SEED, zlib.crc32(slacks.tobytes())]).random(behind.shape)
        evens_first = (behind - odd) / 2 + odd * np.ceil(count / 2)
        evens_first = np.where(count < 2**40, evens_first, behind)  # floats lose the parity on longer lines
        places = np.vstack([(behind + fractions) / count, (evens_first + fractions) / count])
        alone = (count == 1).all(axis=0)  # such a point tells nothing, and the check must know that
        return (np.where(alone, 0, places), np.where(alone, 1, places)) if alone.any() else (places, places)

    def coordinates(self, points: np.ndarray) -> np.ndarray:
        return self.lattice.slacks(points).T.astype(float, order="C")


def _affine(shift: np.ndarray, rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """shift + rows @ matrix, exactly."""
    return product(np.column_stack([np.ones(len(rows), dtype=np.int64), rows]), np.vstack([shift, matrix]))
