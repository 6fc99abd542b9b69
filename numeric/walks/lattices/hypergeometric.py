"""Hypergeometric numbers and tables, drawn by rejection in constant expected time.

Probabilities are compared as logarithms in floats. They are only ever ratios of nearby factorials, computed as such,
so they are right to about 1e-11 for small counts and lose only the square root of a large count's precision.
"""

import math

import numpy as np

from exact.jit import helper, kernel
from numeric.walks.streams import below, uniform

LARGEST_TOTAL = 10**15
"""Counts must be whole numbers in floats too."""

_TABULATED = 4096
_LOG_FACTORIALS = np.array([math.lgamma(n + 1) for n in range(_TABULATED)])


@helper(_nrt=False, error_model="numpy", forceinline=True)
def log_factorial_ratio(a: int, b: int) -> float:
    """log(a! / b!)."""
    if max(a, b) < _TABULATED:
        return _LOG_FACTORIALS[a] - _LOG_FACTORIALS[b]
    return _by_stirling(a, b)


@helper(_nrt=False, error_model="numpy")
def _by_stirling(a: int, b: int) -> float:
    x, y, gap = a + 1.0, b + 1.0, float(a - b)
    if min(a, b) < _TABULATED // 2:
        return math.lgamma(x) - math.lgamma(y)
    return gap * math.log(y) + ((x - 0.5) * math.log1p(gap / y) - gap) - gap / (12 * x * y)


@helper(_nrt=False, error_model="numpy")
def hypergeometric(stream: np.ndarray, marked: int, others: int, taken: int) -> int:
    """How many of `taken` items, out of `marked` and `others`, are marked. This is Stadlober's ratio of uniforms."""
    low, high, total = max(0, taken - others), min(marked, taken), float(marked + others)
    if low == high:
        return low
    if low == 0 and high == 1:
        return int(uniform(stream) * total < max(marked, taken))
    mean = taken * (marked / total)
    width = 1.7155277699214135 * math.sqrt(mean * others * (total - taken) / (total * (total - 1)) + 0.5)
    width += 0.8989161620588988
    mode = min(max(int((taken + 1.0) * (marked + 1.0) / (total + 2)), low), high)
    while True:
        u = uniform(stream)
        x = mean + 0.5 + width * (uniform(stream) - 0.5) / u
        if low <= x < high + 1:
            k = int(x)
            log_height = (
                log_factorial_ratio(mode, k)
                + log_factorial_ratio(marked - mode, marked - k)
                + log_factorial_ratio(taken - mode, taken - k)
                + log_factorial_ratio(others - taken + mode, others - taken + k)
            )
            # 2·log(u) lies between u - 1/u and u(4 - u) - 3, which nearly always decide.
            if u * (4 - u) - 3 <= log_height or (u * (u - log_height) < 1 and 2 * math.log(u) <= log_height):
                return k


@kernel(_nrt=False)
def random_tables(stream: np.ndarray, row_sums: np.ndarray, column_sums: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with independent hypergeometric tables, each cell given those before it."""
    for table in out:
        left, total = table[-1], 0  # the last row is what remains of the column sums
        for j in range(len(left)):
            left[j], total = column_sums[j], total + column_sums[j]
        for i in range(len(table) - 1):
            wanted, others = row_sums[i], total
            for j in range(len(left)):
                others -= left[j]
                table[i, j] = hypergeometric(stream, left[j], others, wanted)
                wanted, left[j] = wanted - table[i, j], left[j] - table[i, j]
            total -= row_sums[i]


@kernel(_nrt=False)
def dealt_tables(stream: np.ndarray, row_sums: np.ndarray, deck: np.ndarray, out: np.ndarray) -> None:
    """Add to `out` the same law for a small total: `deck` has the column of each observation, and is dealt to rows."""
    for table in out:
        left, rest = len(deck), table[-1]
        for i in range(len(table) - 1):
            row = table[i]
            for _ in range(row_sums[i]):
                k, left = below(stream, left), left - 1
                deck[k], deck[left] = deck[left], deck[k]
                row[deck[left]] += 1
        for k in range(left):
            rest[deck[k]] += 1


@kernel(_nrt=False)
def log_factorial_ratios(tables: np.ndarray, reference: np.ndarray, out: np.ndarray) -> None:
    """log(cell! / reference cell!) for every cell of the flattened tables."""
    for i in range(len(tables)):
        for j in range(len(reference)):
            out[i, j] = log_factorial_ratio(tables[i, j], reference[j])
