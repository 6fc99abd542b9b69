"""Elimination modulo any positive integer, without factoring it.

An array of residues is int64 when the modulus is small, and holds FLINT integers otherwise. Either way it has room
for one product to be added at each step of an elimination, so only the pivot's row and column are ever reduced.
"""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from flint import fmpz

from exact.numbers import object_array


def fits_words(modulus: int, steps: int) -> bool:
    """Whether int64 holds the sum of so many products of residues."""
    return modulus < 2**31 and modulus * modulus * (steps + 2) < 2**62


def residues(array: np.ndarray, modulus: int) -> np.ndarray:
    """A new array of the entries modulo `modulus`."""
    if fits_words(modulus, sum(array.shape)):
        return (array % modulus).astype(np.int64)
    return reduce(array.astype(object, copy=False), modulus)


def reduce(array: np.ndarray, modulus: int) -> np.ndarray:
    """An array of residues, brought back into [0, modulus)."""
    if not array.dtype.hasobject:
        return array % modulus
    return np.remainder(array, fmpz(modulus), out=np.zeros(array.shape, dtype=object), where=array.astype(bool))


def scale(array: np.ndarray, factor: int, modulus: int) -> np.ndarray:
    """Reduced residues times a factor, reduced."""
    return reduce(array * (fmpz(factor) if array.dtype.hasobject else factor), modulus)


def balanced(array: np.ndarray, modulus: Any) -> np.ndarray:
    """The residues of least absolute value, as Python integers."""
    return (object_array(array) + modulus // 2) % modulus - modulus // 2


def gcd(a: Any, b: Any) -> int:
    """The greatest common divisor, in less than quadratic time."""
    return int(fmpz(a).gcd(b))


def content(values: np.ndarray, modulus: int) -> int:
    """The greatest common divisor of the modulus and all the values."""
    if not values.dtype.hasobject:
        return gcd(int(np.gcd.reduce(values, axis=None)), modulus)
    divisor = fmpz(modulus)
    for value in filter(None, values.flat):
        if (divisor := divisor.gcd(value)) == 1:
            break
    return int(divisor)


def coprime_part(number: int, other: int) -> int:
    """The largest divisor of `number` that is coprime to `other`."""
    rest, common = fmpz(number), fmpz(other)
    while (common := rest.gcd(common)) > 1:
        rest, common = rest // common, common * common
    return int(rest)


def normaliser(value: Any, modulus: int) -> int:
    """A unit u with u·value ≡ gcd(value, modulus)."""
    divisor = gcd(int(value), modulus)
    step = fmpz(modulus) // divisor
    inverse = pow(fmpz(int(value)) // divisor, -1, step) if step > 1 else 1
    return int(_first_with_gcd(inverse, step, modulus, 1)[1])


def gather(values: np.ndarray, modulus: int, divisor: int = 1) -> tuple[int, list[tuple[int, int]]]:
    """Gather the content of a vector, which is `divisor`, into one entry.

    The result is an index i and a few pairs (j, c), with c small, such that values[i] + Σ c·values[j] has that
    greatest common divisor with the modulus.
    """
    entries, whole = values.tolist(), fmpz(modulus)
    divisors = []
    for i, value in enumerate(entries):
        divisors.append(whole.gcd(value))
        if divisors[i] == divisor:
            return i, []
    first, *others = sorted(range(len(entries)), key=divisors.__getitem__)
    total, reached, additions = entries[first], divisors[first], []
    for j in others:
        if (lower := reached.gcd(divisors[j])) < reached:
            multiple, total = _first_with_gcd(total, entries[j], whole, lower)
            reached = lower
            additions.append((j, multiple))
    return first, additions


def gather_columns(matrix: np.ndarray, modulus: int) -> tuple[np.ndarray, int]:
    """The first column plus small multiples of a few others, with the content of the whole matrix; and that content."""
    column = reduce(matrix[:, 0], modulus)
    reached, first = content(column, modulus), 1
    while reached > 1 and first < matrix.shape[1]:
        batch = matrix[:, first : 4 * first]  # the first few columns usually suffice
        rows, columns = np.nonzero(batch)
        for j in np.flatnonzero(np.bincount(columns[reduce(batch[rows, columns], reached) != 0])):
            other = reduce(batch[:, j], modulus)
            if (lower := content(other, reached)) < reached:
                while content(column, modulus) != lower:
                    column = reduce(column + other, modulus)
                if (reached := lower) == 1:
                    break
        first *= 4
    return column, reached


def subtract_outer(matrix: np.ndarray, column: np.ndarray, row: np.ndarray) -> None:
    """Subtract column·row in place, skipping zeros where that pays."""
    rows, columns = np.flatnonzero(column), np.flatnonzero(row)
    if len(rows) * len(columns) * (1.5 if matrix.dtype.hasobject else 8) < matrix.size:
        matrix[np.ix_(rows, columns)] -= np.outer(column[rows], row[columns])
    else:
        matrix -= np.outer(column, row)


def word_sized_parts(modulus: int, size: int) -> list[int]:
    """Coprime factors of the modulus, as many as trial division finds small enough for int64 residues."""
    parts, rest = [1], modulus
    for p in range(2, 1000):
        if rest % p == 0 and fmpz(p).is_prime():
            power = rest // coprime_part(rest, p)
            if fits_words(power, size):
                rest //= power
                parts[-1:] = [parts[-1] * power] if fits_words(parts[-1] * power, size) else [parts[-1], power]
    return [*parts, rest]


def hermite(generators: np.ndarray, modulus: int) -> np.ndarray:
    """An upper triangular basis of the lattice that these rows and modulus·Z^n span, with balanced entries."""
    rows, size = residues(generators, modulus), generators.shape[1]
    basis = np.zeros((size, size), dtype=object)
    for j in range(size):
        column = reduce(rows[:, j], modulus)
        active = np.flatnonzero(column)
        basis[j, j] = divisor = content(column[active], modulus)
        if divisor == modulus:
            continue
        i, additions = gather(column[active], modulus, divisor)
        pivot = combine(rows[:, j:], active[i], [(active[k], c) for k, c in additions], modulus)
        support = j + np.flatnonzero(pivot)
        pivot = scale(pivot[support - j], normaliser(pivot[0], modulus), modulus)
        rows[np.ix_(active, support)] -= np.outer(column[active] // divisor, pivot)
        # The pivot's own row becomes the least multiple of it that vanishes in this column.
        rows[active[i], j:] = 0
        rows[active[i], support] = scale(pivot, modulus // divisor, modulus)
        basis[j, support[1:]] = balanced(pivot[1:], modulus)
    return basis


def combine(rows: np.ndarray, i: int, additions: Iterable[tuple[int, int]], modulus: int) -> np.ndarray:
    """Row i plus c times row j for each addition (j, c), reduced."""
    total = reduce(rows[i], modulus)
    for j, multiple in additions:
        total = reduce(total + multiple * reduce(rows[j], modulus), modulus)
    return total


def _first_with_gcd(start: Any, step: Any, modulus: Any, divisor: Any) -> tuple[int, Any]:
    """The least c ≥ 0 for which start + c·step has this greatest common divisor with the modulus, and that sum."""
    return next((c, start + c * step) for c in itertools.count() if fmpz(modulus).gcd(start + c * step) == divisor)
