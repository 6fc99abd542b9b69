"""A sparse square matrix whose entries may be of any size. SciPy's hold only machine numbers."""

import functools
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpz_mat


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """Entry k is `values[k]` at (`rows[k]`, `columns[k]`). Rows ascend, and `values` is an object array."""

    size: int
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @staticmethod
    def from_entries(size: int, rows: np.ndarray, columns: np.ndarray, values: np.ndarray) -> "SparseMatrix":
        """Sort entries that come in any order, each place at most once."""
        order = np.argsort(rows * size + columns, kind="stable")
        return SparseMatrix(size, rows[order], columns[order], values[order])

    @functools.cached_property
    def starts(self) -> np.ndarray:
        """Row i is the entries from `starts[i]` up to `starts[i + 1]`."""
        return np.searchsorted(self.rows, np.arange(self.size + 1))

    @functools.cached_property
    def transpose(self) -> "SparseMatrix":
        return SparseMatrix.from_entries(self.size, self.columns, self.rows, self.values)

    def row(self, i: int) -> dict[int, Any]:
        """The entries of one row, by column."""
        span = slice(self.starts[i], self.starts[i + 1])
        return dict(zip(self.columns[span].tolist(), self.values[span]))

    def with_values(self, values: np.ndarray) -> "SparseMatrix":
        """The same pattern with other entries."""
        return SparseMatrix(self.size, self.rows, self.columns, values)

    def principal(self, kept: np.ndarray) -> "SparseMatrix":
        """The submatrix on these rows and columns, which ascend."""
        position = np.full(self.size, -1)
        position[kept] = np.arange(len(kept))
        rows, columns = position[self.rows], position[self.columns]
        inside = (rows >= 0) & (columns >= 0)
        return SparseMatrix(len(kept), rows[inside], columns[inside], self.values[inside])

    def row_sums(self, terms: np.ndarray | None = None) -> np.ndarray:
        """For each row, the sum of its entries, or of the terms that stand in their places."""
        terms = self.values if terms is None else terms
        sums, filled = np.zeros(self.size, terms.dtype), np.diff(self.starts) > 0
        sums[filled] = np.add.reduceat(terms, self.starts[:-1][filled])
        return sums

    def __matmul__(self, vector: np.ndarray) -> np.ndarray:
        if len(self.values) <= 16 * self.size:
            return self.row_sums(self.values * vector[self.columns])
        spans = (slice(*ends) for ends in pairwise(self.starts.tolist()))  # so that long products are not all held
        return np.fromiter((sum(self.values[span] * vector[self.columns[span]]) for span in spans), object, self.size)

    def dense(self) -> fmpz_mat:
        """The integer matrix, for FLINT."""
        entries = np.zeros((self.size, self.size), dtype=object)
        entries[self.rows, self.columns] = self.values
        return fmpz_mat(self.size, self.size, entries.ravel().tolist())
