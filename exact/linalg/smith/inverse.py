"""The inverse of a unimodular matrix, by 2-adic lifting on floating-point matrix products.

Integers are cut into balanced digits so short that every sum in a product stays below 2^53, where floats are exact.
The inverse is integral, so its digits end: the lifting stops when the residual is 0, which proves the result.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from flint import nmod_mat

from exact.linalg.dense import height, to_array, to_fmpz_mat
from exact.numbers import object_array
from exact.progress import progress

BATCH = 96
"""Columns lifted together: enough for fast products, few enough for the cache."""


def unimodular_inverse(matrix: np.ndarray) -> np.ndarray:
    """The inverse of a matrix of determinant ±1, as Python integers.

    >>> unimodular_inverse(np.array([[2, 1], [1, 1]])).tolist()
    [[1, -1], [-1, 2]]
    """
    size, length = len(matrix), height(matrix).bit_length()
    if size < 12 or length > 200 * size:  # lifting is quadratic in the entries' length
        return object_array(to_array(to_fmpz_mat(matrix).inv().numer_denom()[0])) if size else object_array(matrix)
    bits = (54 - size.bit_length()) // 2
    while (size * (length // bits + 2)).bit_length() + 2 * bits > 62:  # a place of the residual must fit in int64
        bits -= 1
    places = _digits(matrix, bits)
    start = _inverse_modulo(places[0], bits)
    inverse = np.empty((size, size), dtype=object)
    with progress("Inverting", size) as advance:
        for first in range(0, size, BATCH):
            width = min(BATCH, size - first)
            digits = _lift(places, start, np.eye(size, width, -first, dtype=np.int64), bits)
            inverse[:, first : first + width] = _integers(digits, bits).reshape(size, width)
            advance(width)
    return inverse


def _lift(places: np.ndarray, start: np.ndarray, target: np.ndarray, bits: int) -> Iterator[np.ndarray]:
    """The digits of the solution, lowest first. The residual is kept in places, as the matrix is."""
    residual = np.zeros((len(places) + 1, *target.shape), dtype=np.int64)
    residual[0] = target
    stacked = places.reshape(-1, places.shape[2])
    while residual[0].any() or residual.any():
        digit = _low(start @ _low(residual[0], bits).astype(float), bits)
        residual[:-1] -= (stacked @ digit.astype(float)).astype(np.int64).reshape(-1, *target.shape)
        residual[1] += residual[0] >> bits
        residual[:-1] = residual[1:]
        residual[-1] = 0
        yield digit


def _inverse_modulo(matrix: np.ndarray, bits: int) -> np.ndarray:
    """The inverse modulo 2^bits, by Newton's iteration from the inverse modulo 2."""
    parities = nmod_mat(to_fmpz_mat(matrix.astype(np.int64) & 1), 2).inv().entries()
    inverse = np.fromiter(map(bool, parities), float).reshape(matrix.shape)
    for _ in range((bits - 1).bit_length()):
        error = _low(matrix @ inverse - np.eye(len(matrix)), bits)
        inverse = _low(inverse - inverse @ error, bits).astype(float)
    return inverse


def _low(values: np.ndarray, bits: int) -> np.ndarray:
    """The lowest balanced digit of each value."""
    return (values.astype(np.int64, copy=False) << (64 - bits)) >> (64 - bits)


def _digits(matrix: np.ndarray, bits: int) -> np.ndarray:
    """Float matrices Pₖ of balanced digits, with matrix = Σ Pₖ·2^(k·bits)."""
    places = []
    while matrix.any():
        places.append(_low(matrix & (2**bits - 1), bits))
        matrix = (matrix >> bits) + (places[-1] < 0)
    return np.array(places, dtype=float)


def _integers(digits: Iterable[np.ndarray], bits: int) -> np.ndarray:
    """The integers with these balanced digits, by way of their bytes in two's complement."""
    words, pending, filled = [], np.int64(0), 0
    for digit in digits:
        pending = pending + (digit.ravel() << filled)
        filled += bits
        if filled >= 32:
            words.append(pending.astype("<u4"))
            pending, filled = pending >> 32, filled - 32
    words += [pending.astype("<u4"), (pending >> 32).astype("<u4")]
    records = np.stack(words, axis=1).view(f"V{4 * len(words)}").ravel().tolist()
    return np.array([int.from_bytes(record, "little", signed=True) for record in records], dtype=object)
