"""From a map onto a finite group to a unimodular matrix that extends it, and to the way back."""

from collections.abc import Sequence

import numpy as np

from exact.linalg.smith.residues import (
    balanced,
    combine,
    gather,
    normaliser,
    reduce,
    residues,
    scale,
    subtract_outer,
)
from exact.numbers import object_array


class Completion:
    """A map from Z^n onto Z/s₁ × … × Z/s_k, made unit triangular.

    Row i of the map is read modulo sᵢ, and each sᵢ divides the next. The rows change by automorphisms of the group,
    and the columns by a few small additions, which are undone in the results. Row i then has 1 at `pivots[i]`, and
    0 at the later pivots.
    """

    def __init__(self, coordinates: np.ndarray, invariants: Sequence[int]) -> None:
        self.invariants, (count, self.size) = invariants, coordinates.shape
        self._rows = np.zeros((count, self.size), dtype=object)
        self._pivots = [0] * count
        self._additions: list[tuple[int, int, int]] = []  # column i gained c times column j
        rest = coordinates
        for k in reversed(range(count)):
            modulus = invariants[k]
            if k + 1 == count or modulus != invariants[k + 1]:
                rest = residues(rest, modulus)
            i, additions = gather(reduce(rest[k], modulus), modulus)
            rest[:, i] = combine(rest.T, i, additions, modulus)
            for j, multiple in additions:
                self._rows[:, i] += multiple * self._rows[:, j]
                self._additions.append((i, j, multiple))
            row = scale(reduce(rest[k], modulus), normaliser(rest[k, i], modulus), modulus)
            rest = rest[:k]
            subtract_outer(rest, rest[:, i].copy(), row)
            self._rows[k], self._pivots[k] = balanced(row, modulus), i
            self._rows[k, i] = 1

    def unimodular(self) -> np.ndarray:
        """A unimodular matrix whose last rows are the map."""
        free = sorted(set(range(self.size)) - set(self._pivots))
        return self._without_additions(np.vstack([np.eye(self.size, dtype=object)[free], self._rows]))

    def coordinates(self) -> np.ndarray:
        """The map, with row i in [0, sᵢ)."""
        return self._without_additions(self._rows.copy()) % object_array(self.invariants).reshape(-1, 1)

    def generators(self) -> np.ndarray:
        """Columns that the map sends to the unit vectors."""
        count = len(self.invariants)
        triangle, inverse = self._rows[:, self._pivots], np.zeros((count, count), dtype=np.int64)
        for k, modulus in enumerate(self.invariants):
            row = residues(triangle[k], modulus)[:k]
            inverse = inverse.astype(row.dtype, copy=False)
            inverse[k, :k], inverse[k, k] = reduce(-row @ inverse[:k, :k], modulus), 1
        columns = np.zeros((self.size, count), dtype=object)
        columns[self._pivots] = object_array(inverse)
        for i, j, multiple in reversed(self._additions):
            columns[j] += multiple * columns[i]
        return columns

    def _without_additions(self, rows: np.ndarray) -> np.ndarray:
        for i, j, multiple in reversed(self._additions):
            rows[:, i] -= multiple * rows[:, j]
        return rows
