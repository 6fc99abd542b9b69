"""The unimodular transforms of a dense matrix, with entries about as long as its minors.

Two Hermite forms modulo a denominator split off the kernels, and leave a nonsingular square B with small entries.
The map onto Z^r/BZ^r extends to a unimodular U. Then D⁻¹UB is unimodular with small entries, and V is its inverse.
"""

import itertools

import numpy as np
from flint import fmpz

from exact.linalg.smith.completion import Completion
from exact.linalg.smith.frame import Frame, Quotient
from exact.linalg.smith.inverse import unimodular_inverse
from exact.linalg.smith.matrices import multiply
from exact.linalg.smith.residues import balanced, hermite, reduce, residues, subtract_outer
from exact.linalg.smith.torsion import Torsion
from exact.numbers import integer_array, object_array


class Splitting:
    """A basis of Z^n in two parts, for a matrix whose other columns have these relations to its chosen ones.

    The matrix sends the rows of `kernel` to 0, and the rows of `image` to a basis of its column lattice. In terms of
    the chosen columns, that basis is the rows of `scaled_basis` over `denominator`.
    """

    def __init__(self, relations: Quotient, chosen: list[int], others: list[int]) -> None:
        rank, self.denominator = len(chosen), relations.denominator
        numerators = np.array(relations.numerator.entries(), dtype=object).reshape(rank, len(others)).T
        used, rest, rows = _generated(numerators, self.denominator)
        self.scaled_basis, weights = rows[:rank, :rank], rows[:, rank:]
        scaled = rows[:, :rank] - multiply(weights, numerators[used])
        scaled[rank + len(used) :] -= numerators[rest]
        vectors = np.zeros((len(rows), len(rows)), dtype=object)
        vectors[:, chosen] = object_array(scaled // fmpz(self.denominator))
        vectors[:, [others[k] for k in used]] = weights
        vectors[range(rank + len(used), len(rows)), [others[k] for k in rest]] = 1
        self.image, self.kernel = vectors[:rank], vectors[rank:]


def _generated(generators: np.ndarray, modulus: int) -> tuple[list[int], list[int], np.ndarray]:
    """A few of the generators that span them all modulo `modulus`; the rest; and rows [vector | weights of the few].

    The rows are a Hermite basis for the few, and then, for each of the rest, zero and the weights that cancel it.
    """
    count, rank = generators.shape
    used, missed = list[int](), list(range(count))
    while True:
        used += missed[: 8 + 3 * len(used)]
        rest = sorted(set(range(count)) - set(used))
        # With the unit vectors last to first, few of them ever meet a pivot.
        basis = hermite(np.hstack([generators[used], np.eye(len(used), dtype=np.int64)[:, ::-1]]), modulus)
        rows = residues(np.hstack([generators[rest], np.zeros((len(rest), len(used)), dtype=np.int64)]), modulus)
        for j in np.flatnonzero(basis.diagonal()[:rank] != modulus) if rest else ():
            subtract_outer(rows, reduce(rows[:, j], modulus) // basis[j, j], (basis[j] % modulus).astype(rows.dtype))
        rows = reduce(rows, modulus)
        if not (missed := list(itertools.compress(rest, (rows[:, :rank] != 0).any(axis=1)))):
            return used[::-1], rest, np.vstack([basis, balanced(rows, modulus)])


def dense_form(frame: Frame) -> tuple[list[int], np.ndarray, np.ndarray]:
    """The non-zero invariant factors, and the left and right transforms."""
    if not (frame.other_rows or frame.other_columns):
        return _square_form(frame)
    rows = Splitting(frame.row_relations, frame.rows, frame.other_rows)
    columns = Splitting(frame.column_relations, frame.columns, frame.other_columns)
    square = multiply(rows.scaled_basis, frame.square) // rows.denominator
    square = multiply(columns.scaled_basis, square.T).T // columns.denominator
    factors, left, right = _square_form(Frame(integer_array(square)))
    left = np.vstack([multiply(left, rows.image), rows.kernel])
    return factors, left, np.hstack([multiply(columns.image.T, right), columns.kernel.T])


def _square_form(frame: Frame) -> tuple[list[int], np.ndarray, np.ndarray]:
    torsion = Torsion(frame)
    left = Completion(torsion.coordinates(), [s for s in torsion.factors if s > 1]).unimodular()
    right_inverse = multiply(left, frame.matrix) // object_array(torsion.factors).reshape(-1, 1)
    return torsion.factors, left, unimodular_inverse(integer_array(right_inverse))
