"""The invariant factors of a dense matrix, from a few linear solves and an elimination modulo a small number.

Let B be the frame's block. The denominator of B⁻¹ times random vectors divides the exponent of Z^r/BZ^r. At every
prime that does not divide det B over that denominator, the group is cyclic and the solution describes it. Only the
other primes need elimination. Chance decides how much work that leaves, never the answer.
"""

import math

import numpy as np
from flint import fmpz, fmpz_mat

from exact.linalg.dense import to_array, to_fmpz_mat
from exact.linalg.smith.diagonal import Diagonalisation
from exact.linalg.smith.frame import Frame, Quotient, solve
from exact.linalg.smith.residues import coprime_part, gcd, primitive_combination, reduce, residues
from exact.numbers import object_array

PROBES = 2
"""Random vectors solved for. Each misses a prime p of the exponent with chance 1/p at most."""


class Torsion:
    """The finite part of Z^m/AZ^n. `factors` are the non-zero invariant factors of A."""

    def __init__(self, frame: Frame) -> None:
        self._rng = np.random.default_rng(0)
        self._dual = self._probe(frame.block.transpose())
        exponent = self._dual.denominator
        determinant = frame.determinant(exponent)
        # The other columns and rows each divide the order by at least the denominator they have over the block.
        order = determinant // _denominator(frame.beside.transpose(), self._dual)
        if frame.other_rows:
            primal = self._probe(frame.block)
            order //= _denominator(frame.below, primal)
            exponent = gcd(exponent, primal.denominator)
        self._cyclic = coprime_part(order, determinant // exponent)
        self._rest = _diagonalise(frame, order // self._cyclic, self._dual.denominator)
        self.factors = list(self._rest.diagonal)
        if self.factors:
            self.factors[-1] *= self._cyclic

    def coordinates(self) -> np.ndarray:
        """For a square nonsingular A: the map onto the group, with a row for each factor above 1."""
        count = sum(factor > 1 for factor in self.factors)
        rows = object_array(self._rest.last_rows(count))
        if self._cyclic > 1:
            dual = residues(to_array(self._dual.numerator), self._cyclic)
            onto_cyclic = object_array(reduce(primitive_combination(dual, self._cyclic, self._rng), self._cyclic))
            rows[-1] = rows[-1] * self._cyclic + onto_cyclic * self._rest.diagonal[-1]
        return rows

    def _probe(self, block: fmpz_mat) -> Quotient:
        return solve(block, to_fmpz_mat(self._rng.integers(-99, 100, size=(block.nrows(), PROBES))))


def _denominator(matrix: fmpz_mat, quotient: Quotient) -> int:
    """The least common denominator of matrix·quotient."""
    common = fmpz(quotient.denominator)
    for entry in (matrix * quotient.numerator).entries():
        common = common.gcd(entry)
    return int(quotient.denominator // common)


def _diagonalise(frame: Frame, order: int, guess: int) -> Diagonalisation:
    """The factors at the primes of `order`, a multiple of their product there. `guess` may be the largest of them.

    A prime is settled when the factors found use up its power in `order`, or all stay below its power in the modulus.
    """
    modulus = gcd(order, guess * 12)
    while True:
        found = Diagonalisation(frame.matrix, modulus, frame.rank)
        unsettled = coprime_part(order // math.prod(found.diagonal), modulus // max(found.diagonal, default=1))
        if unsettled == 1:
            return found
        modulus *= common if (common := gcd(unsettled, modulus)) > 1 else unsettled
