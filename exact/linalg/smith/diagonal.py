"""The Smith form of a matrix modulo an integer, by elimination or from a small Schur complement."""

import numpy as np

from exact.linalg.dense import product, to_array, to_fmpz_mat
from exact.linalg.smith.frame import Frame, solve
from exact.linalg.smith.residues import (
    combine,
    fits_words,
    gather,
    gather_columns,
    gcd,
    normaliser,
    reduce,
    residues,
    scale,
    subtract_outer,
)
from exact.numbers import object_array
from exact.progress import progress


class Diagonalisation:
    """Row and column operations that make a matrix diagonal modulo `modulus`.

    `diagonal` has gcd(s, modulus) for each of the first `rank` invariant factors s. The row operations are kept.
    """

    def __init__(self, matrix: np.ndarray, modulus: int, rank: int) -> None:
        self.modulus, self.height = modulus, len(matrix)
        self.diagonal: list[int] = []
        self._steps: list[tuple[int, list[tuple[int, int]], np.ndarray]] = []
        if modulus > 1:
            self._eliminate(residues(matrix, modulus), rank)
        self.diagonal += [modulus] * (rank - len(self.diagonal))

    def last_rows(self, count: int) -> np.ndarray:
        """The last rows of the left transform, found by undoing the steps from the last to the first."""
        rows = residues(np.eye(count, self.height, self.height - count, dtype=np.int64), self.modulus).T.copy()
        for k, (i, additions, multipliers) in reversed(list(enumerate(self._steps))):
            live = rows[k:, max(0, k - self.height + count) :]
            live[0] = reduce(live[0] - multipliers.astype(rows.dtype) @ live[1:], self.modulus)
            live[[0, i]] = live[[i, 0]]
            for j, multiple in additions:
                live[j] = reduce(live[j] + multiple * live[i], self.modulus)
        return rows.T

    def _eliminate(self, block: np.ndarray, rank: int) -> None:
        """Each pivot is a unit, once the content of the remaining block is divided out of it and of the modulus."""
        modulus = self.modulus
        with progress("Diagonalising", rank) as advance:
            for _ in range(rank):
                column, divisor = gather_columns(block, modulus)
                if divisor == modulus:
                    return
                if divisor > 1:
                    modulus, column = modulus // divisor, column // divisor
                    block[np.nonzero(block)] //= divisor
                    if block.dtype.hasobject and fits_words(modulus, sum(block.shape)):
                        block = residues(block, modulus)
                        column = column.astype(block.dtype)
                block[:, 0] = column
                i, additions = gather(column, modulus)
                pivot = combine(block, i, additions, modulus)
                block[i] = block[0]
                multipliers = scale(block[1:, 0], normaliser(pivot[0], modulus), modulus)
                block = block[1:, 1:]
                subtract_outer(block, multipliers, pivot[1:])
                self._steps.append((i, additions, multipliers))
                self.diagonal.append(self.modulus // modulus)
                advance()


class Shortcut:
    """The same answers as `Diagonalisation`, for a long modulus at which only the last `count` factors are not 1.

    Then the frame's block less `count` lines is usually invertible modulo it (`applies`). An exact solve with that part
    leaves a small Schur complement, and only that is eliminated in long integers.
    """

    def __init__(self, frame: Frame, modulus: int, count: int) -> None:
        rng, size = np.random.default_rng(0), frame.rank - count
        rows, columns = (rng.permutation(lines).tolist() for lines in (frame.rows, frame.columns))
        self._order = rows + frame.other_rows
        matrix = frame.matrix[np.ix_(self._order, columns + frame.other_columns)]
        leading = to_fmpz_mat(matrix[:size, :size].T)
        self.applies = gcd(leading.det(), modulus) == 1
        if self.applies:
            numerator, denominator = solve(leading, to_fmpz_mat(matrix[size:, :size].T))
            scaled = denominator * np.eye(len(matrix) - size, dtype=object)
            self._clearing = np.hstack([-to_array(numerator).T, scaled])
            self._rest = Diagonalisation(product(self._clearing, matrix[:, size:]), modulus, count)
            self.diagonal = [1] * size + self._rest.diagonal

    def last_rows(self, count: int) -> np.ndarray:
        """The last rows of the left transform."""
        rows = object_array(self._rest.last_rows(count)) @ self._clearing
        return residues(rows[:, np.argsort(self._order)], self._rest.modulus)
