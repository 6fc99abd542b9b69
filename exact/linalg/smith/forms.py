"""The public questions: invariant factors, the Smith form with its transforms, the cokernel and the kernel."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpz

from exact import latex
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.linalg.dense import to_fmpz_mat
from exact.linalg.smith.completion import Completion
from exact.linalg.smith.frame import Frame
from exact.linalg.smith.matrices import Matrix, Sparse, multiply, read, to_dense
from exact.linalg.smith.peeling import Peeling, peel
from exact.linalg.smith.thin import blocks, divisor_chain, thin_factors
from exact.linalg.smith.torsion import Torsion
from exact.linalg.smith.transforms import Splitting, dense_form
from exact.numbers import integer_array, object_array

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
    _matrix: Matrix

    @property
    def rank(self) -> int:
        """The number of non-zero invariant factors."""
        return len(self.diagonal) - self.diagonal.count(0)

    def verify(self) -> bool:
        """Check the definition in exact arithmetic: the divisibility, the product and both determinants."""
        matrix, diagonal = to_dense(self._matrix), self.diagonal
        height, width = matrix.shape
        if (*self.left.shape, *self.right.shape, len(diagonal)) != (height, height, width, width, min(height, width)):
            return False
        if any(s < 0 for s in diagonal) or any(t % s if s else t for s, t in itertools.pairwise(diagonal)):
            return False
        difference = multiply(multiply(matrix.T, self.left.T).T, self.right)
        difference[np.diag_indices(len(diagonal))] -= object_array(diagonal)
        if difference.any():
            return False
        if matrix.shape == (self.rank, self.rank):  # the three determinants multiply to that of the diagonal
            return abs(to_fmpz_mat(matrix).det()) == math.prod(map(fmpz, diagonal))
        return _is_unimodular(self.left) and _is_unimodular(self.right)

    def __repr__(self) -> str:
        return f"<SmithForm of a {len(self.left)} × {len(self.right)} matrix: diagonal {_runs(self.diagonal)}>"

    def _repr_latex_(self) -> str:
        runs = [(latex.number(s), len(list(run))) for s, run in itertools.groupby(self.diagonal)]
        terms = [rf"\underbrace{{{s}, \dots, {s}}}_{{{n}}}" if n > 3 else ", ".join([s] * n) for s, n in runs]
        if len(terms) > latex.SHOWN:
            terms[latex.SHOWN - 2 : -1] = [r"\dots"]
        size = rf"{len(self.left)} \times {len(self.right)}"
        return latex.display(rf"U A V = \operatorname{{diag}}_{{{size}}}\left({', '.join(terms)}\right)")


@dataclass(frozen=True, eq=False, repr=False)
class Cokernel:
    """The group Z^n/AZ^n as Z/s₁ × … × Z/s_k, for a square nonsingular A.

    `invariants` are the sᵢ above 1, each dividing the next. The class of x has the cyclic coordinates
    `coordinates @ x % invariants`, and `generators @ c` is a vector whose class has the coordinates c.
    """

    invariants: list[int]
    coordinates: np.ndarray
    generators: np.ndarray

    def __repr__(self) -> str:
        return f"<Cokernel with invariants {_runs(self.invariants)}>"


def invariant_factors(A: Any, *, limit: int = MAX_ENTRIES) -> list[int]:
    """The diagonal of the Smith normal form: each entry divides the next, so zeros come last.

    >>> invariant_factors([[0, 6], [9, 0]]), invariant_factors([[1, 2, 3], [2, 4, 6]])
    ([3, 18], [1, 0])
    """
    matrix = read(A, limit)
    peelings, core, bits = peel(matrix, limit)
    if isinstance(core, Sparse):
        parts = [thin_factors(block) or Torsion(_frame(block, bits, limit)).factors for block in blocks(core)]
        return _diagonal(matrix, peelings, parts[0] if len(parts) == 1 else divisor_chain(itertools.chain(*parts)))
    present = core != 0
    core = core[np.ix_(present.any(axis=1), present.any(axis=0))]
    return _diagonal(matrix, peelings, Torsion(_frame(core, bits, limit)).factors)


def smith_form(A: Any, *, limit: int = MAX_ENTRIES) -> SmithForm:
    """The Smith normal form of any integer matrix, with transforms a few times as long as its largest minor at most.

    >>> A = np.array([[2, 4, 4], [-6, 6, 12]])
    >>> form = smith_form(A)
    >>> (form.left @ A @ form.right).tolist(), form.verify()
    ([[2, 0, 0], [0, 6, 0]], True)
    """
    matrix = read(A, limit)
    refuse_past(limit, max(matrix.shape) ** 2, "a transform would have {} entries")
    peelings, core, bits = peel(matrix, limit)
    factors, left, right = dense_form(_frame(core, bits, limit))
    for peeling in reversed(peelings):
        left, right = peeling.transforms(left, right)
    left, right = left.astype(object, copy=False), right.astype(object, copy=False)
    return SmithForm(_diagonal(matrix, peelings, factors), left, right, matrix)


def cokernel(A: Any, *, limit: int = MAX_ENTRIES) -> Cokernel:
    """The group Z^n/AZ^n of a square nonsingular matrix, at far less cost than the whole Smith form.

    >>> group = cokernel([[3, 1], [1, 2]])
    >>> group.invariants, (group.coordinates @ group.generators % 5).tolist()
    ([5], [[1]])
    """
    matrix = read(A, limit)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError("the matrix must be square, not {} by {}".format(*matrix.shape))
    peelings, core, bits = peel(matrix, limit)
    frame = _frame(core, bits, limit)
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


def kernel_basis(matrix: np.ndarray) -> np.ndarray:
    """Rows that are a basis of all integer x with `matrix @ x == 0`: the right transform's last columns, alone."""
    peelings, core, _ = peel(matrix, max(MAX_ENTRIES, matrix.size))
    frame = Frame(to_dense(core))
    columns = Splitting(frame.column_relations, frame.columns, frame.other_columns).kernel.T
    for peeling in reversed(peelings):
        columns = peeling.extend_columns(columns)
    return integer_array(columns.T)


def _frame(core: Matrix, bits: float, limit: int) -> Frame:
    refuse_past(limit, math.prod(core.shape), "the dense part of the matrix has {} entries")
    return Frame(to_dense(core), bits)


def _diagonal(matrix: Matrix, peelings: list[Peeling], factors: list[int]) -> list[int]:
    diagonal = [1] * sum(len(peeling.pivots) for peeling in peelings) + factors
    return diagonal + [0] * (min(matrix.shape) - len(diagonal))


def _is_unimodular(matrix: np.ndarray) -> bool:
    """Whether the inverse is integral. A transform's is short, so it costs far less than the determinant."""
    try:
        return to_fmpz_mat(matrix).solve(to_fmpz_mat(np.eye(len(matrix), dtype=np.int64))).numer_denom()[1] == 1
    except ZeroDivisionError:
        return False


def _runs(factors: list[int]) -> str:
    """The factors in short, with each repeated one written once."""
    runs = [(brief(s).replace(",", ""), len(list(run))) for s, run in itertools.groupby(factors)]
    words = [f"{s} ({count} times)" if count > 1 else s for s, count in runs]
    return f"[{', '.join(words if len(words) <= 10 else [*words[:5], '…', *words[-4:]])}]"
