"""The invariant factors of a dense matrix, from a few linear solves and an elimination modulo a small number.

Let B be the frame's block. The denominator of B⁻¹ times random vectors divides the exponent of Z^r/BZ^r. At every
prime that does not divide det B over that denominator, the group is cyclic and the solution describes it. Only the
other primes need elimination. Chance decides how much work that leaves, never the answer.
"""

import functools
import math

import numpy as np
from flint import fmpz, fmpz_mat

from exact.linalg.dense import to_array, to_fmpz_mat
from exact.linalg.smith.diagonal import Diagonalisation, Shortcut
from exact.linalg.smith.frame import Frame, Quotient, solve
from exact.linalg.smith.residues import coprime_part, fits_words, gather_columns, gcd, residues, word_sized_parts
from exact.numbers import object_array

PROBES = 2
"""Random vectors solved for. Each misses a prime p of the exponent with chance 1/p at most."""

LARGE = 48
"""The rank from which several eliminations in machine words cost less than one in long integers."""


class Torsion:
    """The finite part of Z^m/AZ^n. `factors` are the non-zero invariant factors of A."""

    def __init__(self, frame: Frame) -> None:
        self._frame, self._rng = frame, np.random.default_rng(0)
        self._dual = self._probe(frame.block.transpose())
        self._diagonalised = functools.cache(lambda modulus: Diagonalisation(frame.matrix, modulus, frame.rank))
        exponent = self._dual.denominator
        determinant = frame.determinant(self._divisor_of_determinant())
        # The other columns and rows each divide the order by at least the denominator they have over the block.
        order = determinant // self._dual.denominator_after(frame.beside.transpose())
        if frame.other_rows:
            primal = self._probe(frame.block)
            order //= primal.denominator_after(frame.below)
            exponent = gcd(exponent, primal.denominator)
        self._cyclic = coprime_part(order, determinant // exponent)
        self._parts = self._diagonalise(order // self._cyclic)
        self.factors = [math.prod(part.diagonal[i] for part in self._parts) for i in range(frame.rank)]
        if self.factors:
            self.factors[-1] *= self._cyclic

    def coordinates(self) -> np.ndarray:
        """For a square nonsingular A: the map onto the group, with a row for each factor above 1.

        The maps onto parts of coprime orders add up, once each is multiplied by the order of the others.
        """
        first, size = self.factors.count(1), len(self.factors)
        rows = np.zeros((size - first, size), dtype=object)
        for part in self._parts:
            start = part.diagonal.count(1)
            cofactors = [[s // t] for s, t in zip(self.factors[start:], part.diagonal[start:])]
            rows[start - first :] += object_array(part.last_rows(size - start)) * object_array(cofactors).reshape(-1, 1)
        if self._cyclic > 1:
            onto_cyclic, _ = gather_columns(residues(to_array(self._dual.numerator), self._cyclic), self._cyclic)
            rows[-1] += object_array(onto_cyclic) * (self.factors[-1] // self._cyclic)
        return rows

    def _divisor_of_determinant(self) -> int:
        """The probes' denominator, or, when that is small for the matrix, the order of the group modulo it."""
        exponent, frame = self._dual.denominator, self._frame
        if frame.rank < LARGE or exponent == 1 or not fits_words(exponent, sum(frame.matrix.shape)):
            return exponent
        return math.lcm(exponent, math.prod(self._diagonalised(exponent).diagonal))

    def _diagonalise(self, order: int) -> list[Diagonalisation | Shortcut]:
        """The factors at the primes of `order`, a multiple of their product there, modulo coprime numbers.

        A prime is settled when the factors found use up its power in `order`, or stay below its power in the modulus.
        """
        modulus, size = gcd(order, self._dual.denominator), sum(self._frame.matrix.shape)
        while True:
            whole = self._frame.rank < LARGE or fits_words(modulus, size)
            parts = [self._part(m, order) for m in ([modulus] if whole else word_sized_parts(modulus, size))]
            found = math.prod(fmpz(s) for part in parts for s in part.diagonal)
            largest = math.prod(max(part.diagonal, default=1) for part in parts)
            if (unsettled := coprime_part(order // found, modulus // largest)) == 1:
                return parts
            modulus *= gcd(unsettled, modulus) * coprime_part(unsettled, modulus)

    def _part(self, modulus: int, order: int) -> Diagonalisation | Shortcut:
        """The factors modulo one number. Skew and circulant matrices often have a few long ones."""
        frame = self._frame
        if frame.rank >= LARGE and not fits_words(modulus, sum(frame.matrix.shape)):
            count = (order // coprime_part(order, modulus)).bit_length() // modulus.bit_length() + 5
            if 4 * count <= frame.rank and (shortcut := Shortcut(frame, modulus, count)).applies:
                return shortcut
        return self._diagonalised(modulus)

    def _probe(self, block: fmpz_mat) -> Quotient:
        count = PROBES if block.nrows() >= LARGE else 1  # in a small block a missed prime costs less than a solve
        return solve(block, to_fmpz_mat(self._rng.integers(-99, 100, size=(block.nrows(), count))))
