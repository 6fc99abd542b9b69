"""A x = b over the rationals, for a sparse integer matrix with no zero principal minor, such as I - Q in a chain."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from flint import fmpz, fmpz_mat, fmpz_poly

from exact.errors import LimitError, refuse_past
from exact.linalg.modular import modulus, primes
from exact.linalg.reconstruction import reconstruct
from exact.linalg.sparse.factor import FACTORED, TOO_FULL, factor
from exact.linalg.sparse.lifting import lift, matrix_digits, signed_digits
from exact.linalg.sparse.lumping import lumped
from exact.linalg.sparse.matrix import SparseMatrix
from exact.progress import progress

MEMORY_LIMIT = 4 * 10**9
"""The default `limit`: bytes of working memory."""

Solution = tuple[list[Any], Any]
"""Numerators, and their common denominator."""

_POOL_BYTES = 48  # for an entry of the factors: its column, value and link, in arrays that grow by doubling
_bit_lengths = np.frompyfunc(int.bit_length, 1, 1)


def solve(matrix: SparseMatrix, targets: Sequence[np.ndarray], limit: int = MEMORY_LIMIT) -> list[Solution]:
    """The solution for each right-hand side, an object array of integers.

    Principal minors must not vanish, since pivots stay on the diagonal.
    """
    if len(targets) != 1:
        return _solve(matrix, targets, limit)
    quotient, leaders, class_of = lumped(matrix, targets[0])
    [(numerators, denominator)] = _solve(quotient, [targets[0][leaders]], limit)
    return [([numerators[k] for k in class_of.tolist()], denominator)]


def _solve(matrix: SparseMatrix, targets: Sequence[np.ndarray], limit: int) -> list[Solution]:
    n, bits = matrix.size, _bit_lengths(matrix.values).astype(np.int64)
    if not (n and targets):
        return [([], fmpz(1)) for _ in targets]
    if n <= 12 or n**3 * (bits.mean() + 8) <= 2e7:  # FLINT is done before a kernel could load
        numerators, denominator = matrix.dense().solve(fmpz_mat(np.transpose(targets).tolist())).numer_denom()
        return [(column, denominator) for column in numerators.transpose().tolist()]
    with progress("Solving exactly") as advance:
        system = _FactoredSystem(matrix, bits, limit)
        return [system.solve(target, limit // len(targets), advance) for target in targets]


class _FactoredSystem:
    def __init__(self, matrix: SparseMatrix, bits: np.ndarray, limit: int) -> None:
        self.size = matrix.size
        sizes = np.abs(matrix.values)
        self.norm, self.determinant_bits = max(matrix.row_sums(sizes)), _hadamard_bits(matrix, sizes)
        most_digits = int(matrix.row_sums(bits // 32 + 1).max()) + 2
        # A carry must fit one word, and an inner product of the factors two.
        for p in primes(min(62 - most_digits.bit_length(), (126 - self.size.bit_length()) // 2)):
            self.modulus, digits = modulus(p), signed_digits(matrix.values, p)
            status, self.factors = factor(matrix.starts, matrix.columns, digits[0], self.modulus, limit // _POOL_BYTES)
            if status == TOO_FULL:
                raise LimitError(
                    f"the factors of {self.size:,} equations need over {limit:,} bytes; pass a larger `limit`"
                )
            if status == FACTORED:
                break
        self.depth, self.digits = len(digits), matrix_digits(matrix, digits)

    def solve(self, target: np.ndarray, limit: int, advance: Any) -> Solution:
        n, p, height = self.size, self.modulus.p, max(np.abs(target))
        b, carries = signed_digits(target, p), np.zeros(n, np.int64)
        x, done = np.zeros((self.depth, n), np.int64), 0
        enough = 2 * (self.determinant_bits + (self.norm + height).bit_length() + 2 * n.bit_length()) + 256
        for count in _checkpoints(math.ceil(enough / math.log2(p))):
            refuse_past(limit, 16 * n * count, "the exact solution needs at least {} bytes")
            x.resize((self.depth + count, n), refcheck=False)
            lift(self.digits, self.factors, self.modulus, b, carries, x.ravel(), done, count)
            advance(count - done)
            done = count
            if solution := _recover(x[self.depth :], p, self.norm + height):
                return solution
        raise AssertionError("Hadamard's bound gives enough digits")


def _hadamard_bits(matrix: SparseMatrix, sizes: np.ndarray) -> float:
    """The logarithm of the product of the lengths of the rows or the columns, which bounds the determinant."""
    logarithms, squares = (
        2 * np.fromiter(map(math.log2, np.maximum(sizes, 1)), float),
        np.full((2, matrix.size), -np.inf),
    )
    np.logaddexp2.at(squares[0], matrix.rows, logarithms)
    np.logaddexp2.at(squares[1], matrix.columns, logarithms)
    return squares.sum(axis=1).min() / 2


def _checkpoints(enough: int) -> Iterator[int]:
    """Numbers of digits at which to look for the answer, which may be far shorter than its bound."""
    return (enough >> k for k in reversed(range(enough.bit_length() - 2)))


def _recover(digits: np.ndarray, p: int, norm: int) -> Solution | None:
    """Numerators N and a denominator D from the digits of x, or None if there are too few.

    If N ≡ D x modulo a power of p, then so is A N ≡ D b. When N and D are below that power divided by `norm`, which
    bounds the rows of [A b], the two sides cannot differ by a multiple of it: they are equal. About half of the
    digits are enough for that. All are needed only to find D, which a random sum of the unknowns nearly always shows.
    """
    count, n = digits.shape
    base = fmpz(p)
    whole = base**count

    def value(column: np.ndarray) -> fmpz:
        return fmpz_poly(column.tolist())(base)

    mix = np.random.default_rng(0).integers(1, 256, n)
    found = reconstruct((value((digits >> 31) @ mix) * 2**31 + value((digits & 2**31 - 1) @ mix)) % whole, whole)
    if found is None:
        return None
    denominator, largest = found[1], max(abs(found[0]), found[1])
    numerators: list[fmpz] = []
    bound = 0
    while len(numerators) < n or largest >= bound:
        if largest >= bound:
            kept = math.ceil((largest.bit_length() + norm.bit_length() + 64) / math.log2(p))
            if kept > count:
                return None
            power, numerators = base**kept, []
            half, bound = power // 2, power // norm >> 16
        column = digits[:, len(numerators)]
        numerator = (denominator * value(column[:kept]) + half) % power - half
        if abs(numerator) >= bound:
            found = reconstruct(denominator * value(column) % whole, whole)
            if found is None:
                return None
            numerator, missing = found
            numerators = [x * missing for x in numerators]
            denominator, largest = denominator * missing, largest * missing
        numerators.append(numerator)
        largest = max(largest, abs(numerator))
    return numerators, denominator
