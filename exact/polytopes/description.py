"""The double description method: the extreme rays of a cone, found by adding its inequalities one at a time.

A new row keeps the rays on its side, and adds one for each adjacent pair that it separates. The method does not mind
degeneracy, but its work can grow with the square of the number of rays.
"""

import math

import numpy as np

from exact.errors import refuse_past
from exact.jit import add, kernel, mul, sub
from exact.linalg.dense import height, independent_columns, product, to_fmpz_mat
from exact.numbers import integer_array
from exact.polytopes.adjacency import cut_rays
from exact.polytopes.charts import primitive_rows, right_inverse
from exact.polytopes.race import Job


def extreme_rays(rows: np.ndarray, limit: int) -> Job[np.ndarray]:
    """The primitive extreme rays of the pointed cone `rows @ x >= 0`, with at most `limit` rays on the way."""
    m, n = rows.shape
    yield 500_000 + 300 * rows.size
    # Lexicographic order keeps the rays few in general. A cone with few rows does better to take next the row that
    # vanishes on most rays, unless the rows are points, whose leading entries are all positive.
    greedy = m <= 3 * n and not (rows[:, 0] > 0).all()
    rows = rows[sorted(range(m), key=rows.tolist().__getitem__)]
    first = independent_columns(to_fmpz_mat(rows.T))
    rays, rows = primitive_rows(right_inverse(rows[first]).T), np.delete(rows, first, axis=0)
    zeros, used = bitsets(~np.eye(n, dtype=bool)), n
    reach, tallest = height(rows) * n, height(rays)
    for k in range(len(rows)):
        if greedy:
            best = k + np.count_nonzero(product(rays[:: len(rays) // 500 + 1], rows[k:].T), axis=0).argmin()
            rows[[k, best]] = rows[[best, k]]
        wide = rays.dtype == object or reach * tallest >= 2**63
        values = (rays.astype(object) if wide else rays) @ rows[k]
        signs = np.sign(values).astype(np.int8)
        cut = np.count_nonzero(signs < 0)
        pairs = min(cut, np.count_nonzero(signs > 0)) * len(rays) * zeros.shape[1]
        yield 20_000 + pairs / 4 + rays.size * (100 if wide else 5)
        if not cut:
            continue
        order = np.lexsort((*zeros.T, signs)) if len(rays) > 256 else signs.argsort()
        steps = (len(rows) - k) * (len(rays) + 100) * (len(rays) + n)
        parents, zeros = cut_rays.sized(steps)(zeros, signs, order, used, n - 2)
        refuse_past(limit, len(parents), "the double description has {} rays")
        slow = wide or 2 * reach * tallest**2 >= 2**63
        yield (len(parents) - len(rays) + cut) * n * (1500 if slow else 20)
        rays, tallest = _next_rays(rays, values, parents, steps)
        used += 1
    return rays


def bitsets(members: np.ndarray) -> np.ndarray:
    """Each row of a Boolean matrix as 64-bit words."""
    padded = np.zeros((len(members), members.shape[1] // 64 * 64 + 64), dtype=bool)
    padded[:, : members.shape[1]] = members
    return np.packbits(padded, axis=1, bitorder="little").view("<i8")


def _next_rays(rays: np.ndarray, values: np.ndarray, parents: np.ndarray, steps: int) -> tuple[np.ndarray, int]:
    """The rays that stay and the new ones, with a bound on their entries if they are machine words."""
    if values.dtype != object:
        try:
            return _combine.sized(steps)(rays, values, parents)
        except OverflowError:
            pass
    kept, rays = np.count_nonzero(values >= 0), rays.astype(object)
    fresh, _ = _combine.interpreted(rays, values, parents[kept:])
    rays = integer_array(np.concatenate([rays[parents[:kept, 0]], fresh]))
    return rays, 0 if rays.dtype == object else height(rays)


@kernel
def _combine(rays: np.ndarray, values: np.ndarray, parents: np.ndarray) -> tuple[np.ndarray, int]:
    result, tallest = np.empty((len(parents), rays.shape[1]), rays.dtype), 0
    for i in range(len(parents)):
        a, b = parents[i, 0], parents[i, 1]
        divisor = int(a == b)
        for j in range(rays.shape[1]):
            entry = add(rays[a, j], 0) if a == b else sub(mul(values[a], rays[b, j]), mul(values[b], rays[a, j]))
            result[i, j], tallest = entry, max(tallest, abs(entry))
            divisor = 1 if divisor == 1 else math.gcd(divisor, entry)
        for j in range(rays.shape[1] if divisor > 1 else 0):
            result[i, j] //= divisor
    return result, tallest
