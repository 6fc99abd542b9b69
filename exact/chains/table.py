"""A chain as the mathematics meets it: numbered states, and a sparse matrix of weights."""

import functools
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain, pairwise
from typing import Any

import numpy as np
from flint import fmpq

from exact.chains import symmetry
from exact.chains.structure import Structure
from exact.display import brief, text
from exact.errors import InputError, refuse_past
from exact.linalg import sparse
from exact.linalg.reconstruction import lowest_terms
from exact.linalg.sparse import MEMORY_LIMIT, SparseMatrix
from exact.numbers import common_denominator

State = Hashable


class Table:
    """The chain steps from i to j with probability `weights[i, j] / totals[i]`.

    It is made from rows of positive `int` or `Fraction` weights on any scale. They become integers only when an
    exact question needs that: a row of a thousand unrelated fractions can be simulated, but is huge once cleared.
    """

    is_symbolic = False

    def __init__(self, rows: Sequence[Mapping[int, Any]], states: Iterable[State]) -> None:
        self.size, self.states = len(rows), tuple(states)
        self.index = {state: i for i, state in enumerate(self.states)}
        sources = np.repeat(np.arange(self.size), list(map(len, rows)))
        targets = np.fromiter(chain.from_iterable(rows), np.int64, len(sources))
        values = np.fromiter(chain.from_iterable(row.values() for row in rows), object, len(sources))
        self.given = SparseMatrix.from_entries(self.size, sources, targets, values)

    def position(self, state: State, name: str = "the state") -> int:
        """The number of a state."""
        try:
            return self.index[state]
        except (KeyError, TypeError):
            raise InputError(f"{name} {shown(state)} is not a state of the chain") from None

    def step(self, i: int) -> dict[int, Any]:
        """The law of the next state."""
        row = self.given.row(i)
        total = sum(row.values())
        return {j: Fraction(weight, total) for j, weight in row.items()}

    @functools.cached_property
    def structure(self) -> Structure:
        return Structure(self.given)

    @functools.cached_property
    def representatives(self) -> list[int]:
        """States that stand for all, since a symmetry of the chain takes each other state to one of them."""
        return symmetry.representatives(self)

    @functools.cached_property
    def weights(self) -> SparseMatrix:
        if self._is_whole:
            return self.given
        rows = [self.given.values[a:b] for a, b in pairwise(self.given.starts)]
        bits = sum(len(row) * sum(q.bit_length() for q in {x.denominator for x in row}) for row in rows)
        refuse_past(MEMORY_LIMIT, bits // 8, "clearing the denominators may take {} bytes", "give simpler fractions")
        return self.given.with_values(np.array([x for row in rows for x in common_denominator(row)[0]], object))

    @functools.cached_property
    def totals(self) -> np.ndarray:
        return self.weights.row_sums()

    @functools.cached_property
    def laplacian(self) -> SparseMatrix:
        """I - P, with row i times `totals[i]`."""
        weights, everyone = self.weights, np.arange(self.size)
        moves = weights.rows != weights.columns
        return SparseMatrix.from_entries(
            self.size,
            np.concatenate([weights.rows[moves], everyone]),
            np.concatenate([weights.columns[moves], everyone]),
            np.concatenate([-weights.values[moves], weights.row_sums(np.where(moves, weights.values, 0))]),
        )

    @functools.cached_property
    def denominator(self) -> int:
        """An integer that makes every probability whole."""
        self.require_numbers()
        return math.lcm(*set(self.totals))

    @functools.cached_property
    def numerators(self) -> SparseMatrix:
        """P times `denominator`."""
        return self.weights.with_values(self.weights.values * (self.denominator // self.totals)[self.weights.rows])

    @functools.cached_property
    def floats(self) -> np.ndarray:
        """The probability of each entry of `given`, within as many roundings as its row has entries, plus two."""
        self.require_numbers()
        values, rows = self.given.values, self.given.rows
        if not self._is_whole and all(abs(x.numerator.bit_length() - x.denominator.bit_length()) < 400 for x in values):
            rounded = values.astype(float)
            return rounded / self.given.row_sums(rounded)[rows]
        return (self.weights.values / self.totals[rows]).astype(float)

    def float_matrix(self) -> Any:
        """P as SciPy's sparse matrix of `floats`."""
        from scipy.sparse import csr_array

        return csr_array((self.floats, self.given.columns, self.given.starts), shape=(self.size, self.size))

    def require_numbers(self) -> None:
        """Raise unless every probability is a number."""

    def ratio(self, top: Any, bottom: Any) -> Any:
        """A quotient of weights, in a form that is quick to multiply and compare."""
        return fmpq(top, bottom)

    def solve(self, matrix: SparseMatrix, targets: Sequence[np.ndarray], limit: int) -> list[tuple[list[Any], Any]]:
        """Numerators and a denominator for each right-hand side, in the ring that the weights belong to."""
        return sparse.solve(matrix, targets, limit)

    def quotients(self, numerators: Sequence[Any], denominator: Any) -> list[Any]:
        """Quotients in that ring, as users get them."""
        return lowest_terms(numerators, denominator)

    @functools.cached_property
    def _is_whole(self) -> bool:
        return set(map(type, self.given.values)) == {int}


def shown(state: Any) -> str:
    """A label as a message gives it."""
    return repr(brief(state)) if isinstance(state, str) else brief(text(state))
