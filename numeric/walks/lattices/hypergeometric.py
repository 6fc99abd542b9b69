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


@helper(error_model="numpy")
def _hypergeometric(
    stream: np.ndarray, marked: np.ndarray, others: np.ndarray, taken: np.ndarray, out: np.ndarray
) -> None:
    """For each n, how many of `taken` items, out of `marked` and `others`, are marked: Stadlober's ratio of uniforms.

    Each round makes one trial for every number still pending. The trials neither wait for each other nor branch.
    """
    means, widths = np.empty(len(out)), np.empty(len(out))
    modes, pending, count = np.empty(len(out), np.int64), np.empty(len(out), np.int64), 0
    for n in range(len(out)):
        low, high, total = max(0, taken[n] - others[n]), min(marked[n], taken[n]), float(marked[n] + others[n])
        means[n] = taken[n] * (marked[n] / total)
        variance = means[n] * others[n] * (total - taken[n]) / (total * (total - 1))
        widths[n] = 1.7155277699214135 * math.sqrt(variance + 0.5) + 0.8989161620588988
        modes[n] = out[n] = min(max(int((taken[n] + 1.0) * (marked[n] + 1.0) / (total + 2)), low), high)
        pending[count] = n
        count += low < high
    while count:
        trying, count = pending[:count], 0
        for n in trying:
            u, mode, a, b, c = uniform(stream), modes[n], marked[n], taken[n], others[n] - taken[n]
            x = np.floor(means[n] + 0.5 + widths[n] * (uniform(stream) - 0.5) / u)
            out[n] = k = int(min(max(x, float(max(0, -c))), float(min(a, b))))
            log_height = log_factorial_ratio(mode, k) + log_factorial_ratio(c + mode, c + k)
            log_height += log_factorial_ratio(a - mode, a - k) + log_factorial_ratio(b - mode, b - k)
            pending[count] = n
            count += (k != x) | (2 * math.log(u) > log_height)


@kernel
def random_tables(stream: np.ndarray, row_sums: np.ndarray, column_sums: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, as (row, column, table), with independent hypergeometric tables, each cell given those before it."""
    left, total, size = out[-1], 0, out.shape[2]  # the last row is what remains of the column sums
    wanted, others = np.empty(size, np.int64), np.empty(size, np.int64)
    for j in range(len(left)):
        total += column_sums[j]
        for n in range(size):
            left[j, n] = column_sums[j]
    for i in range(len(out) - 1):
        for n in range(size):
            wanted[n], others[n] = row_sums[i], total
        for j in range(len(left)):
            for n in range(size):
                others[n] -= left[j, n]
            _hypergeometric(stream, left[j], others, wanted, out[i, j])
            for n in range(size):
                wanted[n], left[j, n] = wanted[n] - out[i, j, n], left[j, n] - out[i, j, n]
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
