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

_to_fmpz = np.frompyfunc(fmpz, 1, 1)


def residues(array: np.ndarray, modulus: int) -> np.ndarray:
    """A new array of the entries modulo `modulus`."""
    if modulus * modulus * (sum(array.shape) + 2) < 2**62:
        return (array % modulus).astype(np.int64)
    return _to_fmpz(array.astype(object)) % modulus_for(np.dtype(object), modulus)


def modulus_for(dtype: np.dtype, modulus: int) -> Any:
    """The modulus in the type by which residues of this dtype divide most quickly."""
    return fmpz(modulus) if dtype.hasobject else modulus


def reduce(array: np.ndarray, modulus: int) -> np.ndarray:
    """An array of residues, brought back into [0, modulus)."""
    return array % modulus_for(array.dtype, modulus)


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
    for value in values.flat:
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


def primitive_combination(matrix: np.ndarray, modulus: int, rng: np.random.Generator) -> np.ndarray:
    """The first column plus multiples of the others, with content 1. The reduced matrix must have content 1."""
    column = matrix[:, 0]
    while content(column, modulus) > 1:
        weights = rng.integers(min(modulus, 2**30), size=matrix.shape[1] - 1).astype(matrix.dtype)
        column = reduce(matrix[:, 0] + matrix[:, 1:] @ weights, modulus)
    return column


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
        pivot = reduce(pivot * modulus_for(rows.dtype, normaliser(pivot[0], modulus)), modulus)
        support = np.flatnonzero(pivot)
        rows[np.ix_(active, j + support)] -= np.outer(column[active] // divisor, pivot[support])
        # The pivot's own row becomes the least multiple of it that vanishes in this column.
        rows[active[i], j:] = pivot * (modulus // divisor)
        basis[j, j + support[1:]] = balanced(pivot[support[1:]], modulus)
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
