"""The groups Z^n/AZ^n, and subgroups, which are quotients of one lattice by another."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpz_mat

from exact.chains.arguments import reads_limit
from exact.chains.building import STATE_LIMIT
from exact.errors import InputError, refuse_past
from exact.groups.group import AbelianGroup, Coordinates, Element
from exact.linalg.dense import to_array, to_fmpz_mat
from exact.linalg.smith import cokernel
from exact.linalg.smith.forms import MAX_ENTRIES
from exact.linalg.smith.matrices import read, to_dense
from exact.numbers import integer_vector, object_array

Vector = tuple[int, ...]


@reads_limit
def lattice_quotient(A: Any, *, limit: int = MAX_ENTRIES) -> "LatticeQuotient":
    """The integer vectors modulo the columns of a square nonsingular matrix. `limit` is that of `smith_form`.

    >>> group = lattice_quotient([[3, 1], [1, 2]])
    >>> group.invariants, group.representative(group.element([5, 5]))
    ([5], (0, 0))
    >>> sorted(group.representatives())
    [(0, 0), (1, 1), (2, 1), (2, 2), (3, 2)]
    """
    return LatticeQuotient(A, limit)


class LatticeQuotient(AbelianGroup):
    """Z^n/AZ^n, in the cyclic coordinates that the Smith form gives it."""

    def __init__(self, A: Any, limit: int = MAX_ENTRIES) -> None:
        self._matrix: Any = A.copy() if hasattr(A, "tocoo") else read(A, limit)
        self._limit, self._cokernel = limit, cokernel(self._matrix, limit=limit)
        super().__init__(self._cokernel.invariants)
        self.dimension: int = self._matrix.shape[0]

    @functools.cached_property
    def basis(self) -> list[Element]:
        """The classes of e₁, …, e_n."""
        return [self.label(column or [0]) for column in self._cokernel.coordinates.T.tolist()]

    def element(self, vector: Any) -> Element:
        """The class of an integer vector."""
        if len(entries := integer_vector(vector, "the vector")) != self.dimension:
            raise InputError(f"the vector must have {self.dimension:,} entries, not {len(entries):,}")
        return self.label((self._cokernel.coordinates @ object_array(entries)).tolist() or [0])

    def representative(self, element: Any) -> Vector:
        """The one vector of this class in the fundamental cell, A·[0, 1)^n."""
        return self._into_cell([self.coordinates(element)])[0]

    @reads_limit
    def representatives(self, *, limit: int = 10 * STATE_LIMIT) -> list[Vector]:
        """The integer points of the fundamental cell, in the order of `elements`."""
        refuse_past(limit, self.order * self.dimension, "the representatives have {} entries")
        return self._into_cell(list(map(self.coordinates, self.elements)))

    def _into_cell(self, elements: Sequence[Coordinates]) -> list[Vector]:
        if self.order == 1:
            return [(0,) * self.dimension]
        vectors = to_fmpz_mat(self._cokernel.generators) * fmpz_mat(elements).transpose()
        return list(map(tuple, self._remainders(vectors).T.tolist()))

    def _remainders(self, vectors: fmpz_mat) -> np.ndarray:
        """x - A·floor(A⁻¹x) for each column x."""
        refuse_past(self._limit, self.dimension**2, "the dense matrix has {} entries", "build with a larger `limit`")
        matrix = to_fmpz_mat(to_dense(read(self._matrix, self._limit)))
        numerators, denominator = matrix.solve(vectors).numer_denom()
        floors = fmpz_mat(vectors.nrows(), vectors.ncols(), [x // denominator for x in numerators.entries()])
        return to_array(vectors - matrix * floors)


class Subgroup:
    """The subgroup that some elements generate: the lattice that they span with the relations, modulo those."""

    def __init__(self, group: AbelianGroup, generators: Sequence[Coordinates]) -> None:
        rank = len(group.moduli)
        self._relations = np.diag(object_array(group.moduli)).tolist()
        rows, batch = self._relations, 4 * rank + 16
        for first in range(0, len(generators), batch):  # a few usually generate everything
            rows = fmpz_mat([*rows, *generators[first : first + batch]]).hnf().tolist()[:rank]
            if all(rows[i][i] == 1 for i in range(rank)):
                break
        self._basis = fmpz_mat(rows).transpose()
        self.index = math.prod(int(rows[i][i]) for i in range(rank))

    def standalone(self, members: Sequence[Coordinates]) -> tuple[AbelianGroup, list[Element]]:
        """An isomorphic group, and the images of some members in it."""
        quotient = LatticeQuotient(self._in_basis(self._relations))
        return quotient, list(map(quotient.element, self._in_basis(members).T))

    def _in_basis(self, vectors: Sequence[Sequence[int]]) -> np.ndarray:
        return to_array(self._basis.solve(fmpz_mat(vectors).transpose()).numer_denom()[0])
