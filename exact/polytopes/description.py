"""The double description method: the extreme rays of a cone, found by adding its inequalities one at a time.

Each ray carries the set of rows that vanish on it, as bits. Two rays are adjacent when no third ray vanishes on all
the rows that they share. The method does not mind degeneracy, but its work grows with the square of the rays.
"""

import numpy as np

from exact.errors import refuse_past
from exact.jit import helper, kernel, poll, popcount
from exact.linalg.dense import height, independent_columns, to_fmpz_mat
from exact.polytopes.charts import primitive_rows, right_inverse
from exact.polytopes.race import Job


def extreme_rays(rows: np.ndarray, limit: int) -> Job[np.ndarray]:
    """The primitive extreme rays of the pointed cone `rows @ x >= 0`. Yields the work of each step ahead of it."""
    m, n = rows.shape
    yield 500_000 + 300 * rows.size
    rows = rows[sorted(range(m), key=rows.tolist().__getitem__)]
    first = independent_columns(to_fmpz_mat(rows.T))
    rows = rows[first + sorted(set(range(m)) - set(first))]
    rays = primitive_rows(right_inverse(rows[:n]).T)
    zeros = bitsets(~np.eye(n, m, dtype=bool) & (np.arange(m) < n))
    reach = height(rows) * n
    for index in range(n, m):
        if rays.dtype == object or 2 * reach * height(rays) ** 2 >= 2**63:
            rays = rays.astype(object)
        values = rays @ rows[index]
        signs = np.sign(values).astype(np.int8)
        steps = len(rays) * (np.count_nonzero(signs < 0) + 1) * (index // 64 + 1)
        yield 40_000 + steps
        inside, outside, zeros = _cut.sized(4 * steps + 20 * len(rays) * index)(zeros, signs, index, n - 2)
        refuse_past(limit, len(zeros), "the double description has {} rays")
        fresh = values[inside, None] * rays[outside] - values[outside, None] * rays[inside]
        rays = np.concatenate([rays[signs >= 0], primitive_rows(fresh)])
    return rays


def bitsets(members: np.ndarray) -> np.ndarray:
    """Each row of a Boolean matrix as 64-bit words."""
    padded = np.zeros((len(members), members.shape[1] // 64 * 64 + 64), dtype=bool)
    padded[:, : members.shape[1]] = members
    return np.packbits(padded, axis=1, bitorder="little").view("<i8")


@kernel
def _cut(zeros: np.ndarray, signs: np.ndarray, index: int, least: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The adjacent pairs across row `index`, and the zero sets of the rays that stay followed by theirs."""
    count, words = len(zeros), index // 64 + 1
    inside, outside = [0][:0], [0][:0]
    near = np.empty(count, np.int64)
    for a in range(count):
        if signs[a] >= 0:
            continue
        poll()
        size = 0
        for b in range(count):
            shared = 0
            for w in range(words):
                shared += popcount(zeros[a, w] & zeros[b, w])
            if shared >= least and b != a:
                near[size] = b
                size += 1
        for k in range(size):
            if signs[near[k]] > 0 and _adjacent(zeros, a, near[k], near, size, words):
                inside.append(near[k])
                outside.append(a)
    result = np.empty((count + len(inside), zeros.shape[1]), np.int64)
    size = 0
    for k in range(len(result)):
        if k >= count or signs[k] >= 0:
            a, b = (k, k) if k < count else (inside[k - count], outside[k - count])
            for w in range(zeros.shape[1]):
                result[size, w] = zeros[a, w] & zeros[b, w]
            if k >= count or signs[k] == 0:
                result[size, index // 64] |= np.int64(1) << np.int64(index % 64)
            size += 1
    return np.array(inside, np.int64), np.array(outside, np.int64), result[:size]


@helper
def _adjacent(zeros: np.ndarray, a: int, b: int, near: np.ndarray, size: int, words: int) -> bool:
    for k in range(size):
        missing = 0
        for w in range(words):
            missing |= zeros[a, w] & zeros[b, w] & ~zeros[near[k], w]
        if missing == 0 and near[k] != b:
            return False
    return True
