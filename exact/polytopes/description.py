"""The double description method: the extreme rays of a cone, found by adding its inequalities one at a time.

A new row keeps the rays on its side, and adds one for each adjacent pair that it separates. The method does not mind
degeneracy, but its work can grow with the square of the number of rays.
"""

import contextlib
import math

import numpy as np

from exact.errors import refuse_past
from exact.jit import helper, kernel, mul, sub
from exact.linalg.dense import height, independent_columns, product, to_fmpz_mat
from exact.numbers import integer_array
from exact.polytopes.adjacency import few_separated_pairs, separated_pairs
from exact.polytopes.charts import primitive_rows, right_inverse
from exact.polytopes.race import Job

_MANY_ROWS, _FEW_RAYS = 100, 128
"""With many rows and few rays, the calls would cost more than the steps, so one kernel takes a run of them."""


def extreme_rays(rows: np.ndarray, limit: int) -> Job[np.ndarray]:
    """The primitive extreme rays of the pointed cone `rows @ x >= 0`, with at most `limit` rays on the way."""
    m, n = rows.shape
    yield 500_000 + 300 * rows.size
    # Lexicographic order keeps the rays few in general. A cone with few rows does better to take next the row that
    # vanishes on most rays, unless the rows are points, whose leading entries are all positive.
    greedy = m <= 3 * n and not (rows[:, 0] > 0).all()
    rows = rows[np.lexsort(rows.T[::-1])]
    first = independent_columns(to_fmpz_mat(rows.T))
    rays = integer_array(primitive_rows(right_inverse(rows[first]).T))
    rows = integer_array(np.delete(rows, first, axis=0))
    zeros, used = bitsets(~np.eye(n, dtype=bool)), n
    reach, tallest = height(rows) * n, height(rays)
    low = math.isqrt(2**62 // (reach + 1))  # rays with no larger entries combine within a word
    in_runs, k = m > _MANY_ROWS and not greedy, 0
    while k < len(rows):
        if in_runs and len(rays) <= _FEW_RAYS and 0 < tallest <= low:
            add_rows = _add_rows.sized(m * rows.size)
            k, used, rays, zeros, tallest, work = add_rows(rows, k, used, rays, zeros, tallest, low)
            refuse_past(limit, len(rays), "the double description has at least {} rays")
            yield work
            continue
        if greedy:
            best = k + np.count_nonzero(product(rays[:: len(rays) // 500 + 1], rows[k:].T), axis=0).argmin()
            rows[[k, best]] = rows[[best, k]]
        wide = rays.dtype == object or reach * tallest >= 2**63
        values = (rays.astype(object) if wide else rays) @ rows[k]
        signs, k = np.sign(values).astype(np.int8), k + 1
        yield 5_000 + rays.size * (100 if wide else 1)
        kept = (signs >= 0).nonzero()[0]
        if len(kept) == len(rays):
            continue
        steps = (len(rows) - k + 1) * (len(rays) + 100) * (len(rays) + n)
        pairs = yield from separated_pairs(zeros, signs, n - 2, limit, steps)
        slow = wide or 2 * reach * tallest**2 >= 2**63
        yield 25_000 + len(rays) * (40 + 2 * n) + len(pairs) * n * (1500 if slow else 10)
        zeros = _next_zeros_kernel.sized(steps)(zeros, signs, kept, pairs, used)
        rays, tallest = _next_rays(rays, values, kept, pairs, steps)
        used += 1
    return rays


def bitsets(members: np.ndarray) -> np.ndarray:
    """Each row of a Boolean matrix as 64-bit words."""
    padded = np.zeros((len(members), members.shape[1] // 64 * 64 + 64), dtype=bool)
    padded[:, : members.shape[1]] = members
    return np.packbits(padded, axis=1, bitorder="little").view("<i8")


@kernel
def _add_rows(
    rows: np.ndarray, k: int, used: int, rays: np.ndarray, zeros: np.ndarray, tallest: int, low: int
) -> tuple[int, int, np.ndarray, np.ndarray, int, int]:
    """The steps of `extreme_rays` from row k, for about a millisecond, while the rays stay few and low."""
    n, work = rows.shape[1], 5_000
    values, signs, kept = np.empty(_FEW_RAYS, np.int64), np.empty(_FEW_RAYS, np.int8), np.empty(_FEW_RAYS, np.int64)
    pairs = np.empty((_FEW_RAYS**2 // 4, 2), np.int64)
    while k < len(rows) and len(rays) <= _FEW_RAYS and tallest <= low and work < 1_000_000:
        count = 0
        for i in range(len(rays)):
            value = 0
            for j in range(n):
                value += rays[i, j] * rows[k, j]
            values[i], signs[i], kept[count] = value, int(value > 0) - int(value < 0), i
            count += value >= 0
        k, work = k + 1, work + rays.size
        if count < len(rays):
            size = few_separated_pairs(zeros, signs, n - 2, pairs)
            work += 500 + (len(rays) - count + size) * zeros.size + 2 * rays.size
            zeros = _next_zeros(zeros, signs, kept[:count], pairs[:size], used)
            rays, tallest = _combine(rays, values, kept[:count], pairs[:size])
            used += 1
    return k, used, rays, zeros, tallest, work


@helper
def _next_zeros(zeros: np.ndarray, signs: np.ndarray, kept: np.ndarray, pairs: np.ndarray, bit: int) -> np.ndarray:
    """The rows that vanish on the rays that stay and on the new ones. The new row takes this bit."""
    result = np.zeros((len(kept) + len(pairs), bit // 64 + 1), np.int64)
    for i in range(len(result)):
        k = i - len(kept)
        for w in range(zeros.shape[1]):
            result[i, w] = zeros[kept[i], w] if k < 0 else zeros[pairs[k, 0], w] & zeros[pairs[k, 1], w]
        result[i, -1] |= np.int64(k >= 0 or signs[kept[i]] == 0) << np.int64(bit % 64)
    return result


def _next_rays(
    rays: np.ndarray, values: np.ndarray, kept: np.ndarray, pairs: np.ndarray, steps: int
) -> tuple[np.ndarray, int]:
    """The rays that stay and the new ones, with a bound on their entries if they are machine words."""
    if values.dtype != object:
        with contextlib.suppress(OverflowError):
            return _combine_kernel.sized(steps)(rays, values, kept, pairs)
    inside, outside = pairs.T
    values = values.astype(object)[:, None]
    fresh = primitive_rows(values[inside] * rays[outside] - values[outside] * rays[inside])
    rays = integer_array(np.concatenate([rays[kept], fresh]))
    return rays, 0 if rays.dtype == object else height(rays)


@helper
def _combine(rays: np.ndarray, values: np.ndarray, kept: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, int]:
    n = rays.shape[1]
    result, tallest = np.empty((len(kept) + len(pairs), n), np.int64), 0
    for i in range(len(kept)):
        for j in range(n):
            result[i, j] = rays[kept[i], j]
            tallest = max(tallest, abs(result[i, j]))
    for k in range(len(pairs)):
        i, a, b, divisor = len(kept) + k, pairs[k, 0], pairs[k, 1], 0
        for j in range(n):
            result[i, j] = entry = sub(mul(values[a], rays[b, j]), mul(values[b], rays[a, j]))
            divisor = 1 if divisor == 1 else math.gcd(divisor, entry)
        for j in range(n):
            if divisor > 1:
                result[i, j] //= divisor
            tallest = max(tallest, abs(result[i, j]))
    return result, int(tallest)


_next_zeros_kernel, _combine_kernel = kernel(_next_zeros), kernel(_combine)
