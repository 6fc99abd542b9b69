"""A largest nonsingular block of an integer matrix, which proves its rank."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from flint import fmpz, fmpz_mat, nmod_mat

from exact.linalg.dense import independent_columns, to_fmpz_mat
from exact.linalg.modular import chinese_remainder, primes
from exact.linalg.smith.matrices import minor_bits
from exact.linalg.smith.residues import content
from exact.progress import progress

PRIME_BITS = 59
"""FLINT eliminates faster when a few bits of the word are spare."""


class Quotient(NamedTuple):
    """A rational matrix, over its least common denominator."""

    numerator: fmpz_mat
    denominator: int

    def denominator_after(self, matrix: fmpz_mat) -> int:
        """The least common denominator of matrix·self."""
        return _lowest_terms(matrix * self.numerator, self.denominator).denominator


def solve(matrix: fmpz_mat, target: fmpz_mat) -> Quotient:
    """The X with matrix·X = target, for a nonsingular matrix."""
    if target.is_empty():
        return Quotient(target, 1)
    size = matrix.nrows()
    if target.ncols() > 2 * size:
        inverse = solve(matrix, to_fmpz_mat(np.eye(size, dtype=np.int64)))
        return _lowest_terms(inverse.numerator * target, inverse.denominator)
    if size > 50:
        numerator, denominator = matrix.solve(target).numer_denom()
        return Quotient(numerator, int(denominator))
    # For few rows the echelon form is quicker, as it takes no gcd for each entry.
    echelon, denominator, _ = fmpz_mat([a + b for a, b in zip(matrix.tolist(), target.tolist())]).rref()
    return _lowest_terms(fmpz_mat([row[size:] for row in echelon.tolist()]), denominator)


def _lowest_terms(numerator: fmpz_mat, denominator: int) -> Quotient:
    """The matrix numerator/denominator."""
    common = content(np.array(numerator.entries(), dtype=object), abs(denominator)) * (1 if denominator > 0 else -1)
    return Quotient(numerator if common == 1 else numerator / common, int(denominator // common))


class Frame:
    """The matrix as [[block, beside], [below, *]], after its `rows` and `columns` are moved to the front.

    The block is nonsingular, and its size is the rank. `bits` bounds the base-2 logarithm of every minor.
    """

    def __init__(self, matrix: np.ndarray, bits: float = math.inf) -> None:
        self.matrix, self._bits = matrix, bits
        whole = to_fmpz_mat(matrix)
        for p in primes(PRIME_BITS):
            self._choose(whole, p)
            if self._has_the_rank():
                break

    @functools.cached_property
    def column_relations(self) -> Quotient:
        """The other columns in terms of the chosen ones."""
        return solve(self.block, self.beside)

    @functools.cached_property
    def row_relations(self) -> Quotient:
        """The other rows in terms of the chosen ones, one to a column."""
        return solve(self.block.transpose(), self.below.transpose())

    def determinant(self, divisor: int) -> int:
        """The absolute determinant of the block. Knowing a large divisor leaves few primes to compute it by."""
        if self.rank < 25:
            return abs(int(self.block.det()))
        bits = min(self._bits, minor_bits(self.square))
        needed = max(1, math.ceil((bits - divisor.bit_length() + 3) / (PRIME_BITS - 1)))
        moduli, cofactors = list(itertools.islice((p for p in primes(PRIME_BITS) if divisor % p), needed)), []
        with progress("Determinant", needed) as advance:
            for p in moduli:
                cofactors.append([int(nmod_mat(self.block, p).det() / (divisor % p))])
                advance()
        return abs(chinese_remainder(cofactors, moduli)[0]) * divisor

    def _choose(self, whole: fmpz_mat, p: int) -> None:
        """Take a block that is largest modulo p."""
        height, width = self.matrix.shape
        self.columns = independent_columns(nmod_mat(whole, p))
        self.rank = len(self.columns)
        self.rows = list(range(height)) if self.rank == height else independent_columns(nmod_mat(whole.transpose(), p))
        self.other_rows = sorted(set(range(height)) - set(self.rows))
        self.other_columns = sorted(set(range(width)) - set(self.columns))
        self.square = self.matrix[np.ix_(self.rows, self.columns)]
        self.block = whole if self.rank == height == width else to_fmpz_mat(self.square)
        self.beside = self._part(self.rows, self.other_columns)
        self.below = self._part(self.other_rows, self.columns)
        for name in ("column_relations", "row_relations"):
            self.__dict__.pop(name, None)

    def _has_the_rank(self) -> bool:
        """Whether the fourth corner is below·block⁻¹·beside, which fails only for a rare prime."""
        if not (self.other_rows and self.other_columns):
            return True
        corner = self._part(self.other_rows, self.other_columns)
        if len(self.other_columns) <= len(self.other_rows):
            numerator, denominator = self.column_relations
            return self.below * numerator == corner * fmpz(denominator)
        numerator, denominator = self.row_relations
        return numerator.transpose() * self.beside == corner * fmpz(denominator)

    def _part(self, rows: list[int], columns: list[int]) -> fmpz_mat:
        return to_fmpz_mat(self.matrix[np.ix_(rows, columns)])
