"""The public questions: invariant factors, the Smith form with its transforms, and the cokernel."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from exact.errors import InputError
from exact.linalg.smith.completion import Completion
from exact.linalg.smith.frame import Frame
from exact.linalg.smith.peeling import Peeling, Sparse
from exact.linalg.smith.torsion import Torsion
from exact.linalg.smith.transforms import dense_form
from exact.numbers import integer, integer_matrix, object_array

MAX_ENTRIES = 50_000_000
"""The most entries in any dense matrix made on the way."""


@dataclass(frozen=True, eq=False, repr=False)
class SmithForm:
    """`left @ matrix @ right` has `diagonal` on its diagonal and 0 elsewhere, and both transforms are unimodular.

    The transforms are arrays of Python integers, so that the product cannot wrap.
    """

    diagonal: list[int]
    left: np.ndarray
    right: np.ndarray
    _matrix: Any = field()

    @property
    def rank(self) -> int:
        """The number of non-zero invariant factors."""
        return len(self.diagonal) - self.diagonal.count(0)


@dataclass(frozen=True, eq=False, repr=False)
class Cokernel:
    """The group Z^n/AZ^n as Z/s₁ × … × Z/s_k, for a square nonsingular A.

    `invariants` are the sᵢ above 1, each dividing the next. The class of x has the cyclic coordinates
    `coordinates @ x % invariants`, and `generators @ c` is a vector whose class has the coordinates c.
    """

    invariants: list[int]
    coordinates: np.ndarray
    generators: np.ndarray


def invariant_factors(A: Any, *, limit: int = MAX_ENTRIES) -> list[int]:
    """The diagonal of the Smith normal form: each entry divides the next, so zeros come last.

    >>> invariant_factors([[0, 6], [9, 0]]), invariant_factors([[1, 2, 3], [2, 4, 6]])
    ([3, 18], [1, 0])
    """
    matrix = _read(A)
    peelings, frame = _peel(matrix, limit)
    return _diagonal(matrix, peelings, Torsion(frame).factors)


def smith_form(A: Any, *, limit: int = MAX_ENTRIES) -> SmithForm:
    """The Smith normal form of any integer matrix, with its transforms."""
    matrix = _read(A)
    peelings, frame = _peel(matrix, limit)
    factors, left, right = dense_form(frame)
    for peeling in reversed(peelings):
        left, right = peeling.transforms(left, right)
    return SmithForm(_diagonal(matrix, peelings, factors), left.astype(object), right.astype(object), matrix)


def cokernel(A: Any, *, limit: int = MAX_ENTRIES) -> Cokernel:
    """The group Z^n/AZ^n of a square nonsingular matrix, at far less cost than the whole Smith form.

    >>> group = cokernel([[3, 1], [1, 2]])
    >>> group.invariants, (group.coordinates @ group.generators % 5).tolist()
    ([5], [[1]])
    """
    matrix = _read(A)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError("the matrix must be square, not {} by {}".format(*matrix.shape))
    peelings, frame = _peel(matrix, limit)
    if frame.other_rows:
        size = matrix.shape[0]
        raise InputError(
            f"the matrix is singular (rank {size - len(frame.other_rows)} of {size}), so the quotient is infinite"
        )
    torsion = Torsion(frame)
    invariants = [s for s in torsion.factors if s > 1]
    completion = Completion(torsion.coordinates(), invariants)
    coordinates, generators = completion.coordinates(), completion.generators()
    for peeling in reversed(peelings):
        coordinates = peeling.extend_rows(coordinates).astype(object) % object_array(invariants).reshape(-1, 1)
        generators, at_core = np.zeros((peeling.matrix.shape[0], len(invariants)), dtype=object), generators
        generators[peeling.core_rows] = at_core
    return Cokernel(invariants, coordinates, generators)


def _read(A: Any) -> np.ndarray | Sparse:
    if not hasattr(A, "tocoo"):
        return integer_matrix(A, "A")
    entries = A.tocoo(copy=True)
    entries.sum_duplicates()
    rows, columns = entries.row.tolist(), entries.col.tolist()
    values = [
        x if type(x) is int else integer(x, f"A[{i}][{j}]") for i, j, x in zip(rows, columns, entries.data.tolist())
    ]
    return Sparse.from_entries(A.shape, rows, columns, values)


def _peel(matrix: np.ndarray | Sparse, limit: int) -> tuple[list[Peeling], Frame]:
    """Remove unit pivots for as long as that makes the matrix smaller."""
    peelings, bits = [], math.inf
    while isinstance(matrix, Sparse) or 0 < 4 * np.count_nonzero(matrix) <= matrix.size:
        sparse = matrix if isinstance(matrix, Sparse) else Sparse.from_array(matrix)
        peeling = Peeling(sparse)
        if 4 * len(peeling.pivots) < min(matrix.shape) or not peeling.pivots:
            break
        peelings.append(peeling)
        matrix, bits = peeling.core(), min(bits, sparse.minor_bits())
    if isinstance(matrix, Sparse):
        dense = np.zeros(matrix.shape, dtype=object)
        for i, row in enumerate(matrix.rows):
            dense[i, list(row)] = list(row.values())
        matrix = dense
    return peelings, Frame(matrix, bits)


def _diagonal(matrix: np.ndarray | Sparse, peelings: list[Peeling], factors: list[int]) -> list[int]:
    diagonal = [1] * sum(len(peeling.pivots) for peeling in peelings) + factors
    return diagonal + [0] * (min(matrix.shape) - len(diagonal))
