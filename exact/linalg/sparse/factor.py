"""LU factors modulo a prime, with diagonal pivots in Markowitz's order. Entries are in Montgomery form.

Every row lives in one pool: its multipliers, which belong to L, then the entries still in play, which end up in U.
Rows and columns keep their own numbers, and `order` lists them as they were eliminated.
"""

import heapq
from typing import NamedTuple

import numpy as np

from exact.jit import helper, kernel, mul_add, poll
from exact.linalg.modular import Modulus, mod_sub, mont_inverse, mont_mul, mont_reduce, to_mont

START, SPLIT, END, CAPACITY = range(4)
"""The columns of `spans`: where a row's L part starts, where its U part starts and ends, and where its room ends."""

FACTORED, ZERO_PIVOT, TOO_FULL = range(3)

_HUB_RATIO = 16
"""A row that meets one column in so many is long."""

_DENSE_RATIO = 16
"""Once the best pivot touches one entry in so many of those left, dense elimination is quicker."""


class Factors(NamedTuple):
    """L has a unit diagonal, and U's diagonal is kept inverted in `pivots`."""

    order: np.ndarray
    spans: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    pivots: np.ndarray


@helper(_nrt=False, forceinline=True)
def substitute(lu: Factors, x: np.ndarray, m: Modulus) -> None:
    """Replace the residues x by A⁻¹x."""
    for step in range(len(x)):
        i = lu.order[step]
        x[i] = mod_sub(x[i], _dot(lu, lu.spans[i, START], lu.spans[i, SPLIT], x, m), m)
    for step in range(len(x) - 1, -1, -1):
        i = lu.order[step]
        x[i] = mont_mul(mod_sub(x[i], _dot(lu, lu.spans[i, SPLIT], lu.spans[i, END], x, m), m), lu.pivots[i], m)


@kernel
def factor(starts: np.ndarray, columns: np.ndarray, residues: np.ndarray, m: Modulus, room: int) -> tuple[int, Factors]:
    """A status, and the factors of the matrix with these compressed rows, in a pool of at most `room` entries."""
    n = len(starts) - 1
    lu = Factors(_zeros(n), _zeros(4 * n).reshape(n, 4), _zeros(len(columns)), _zeros(len(columns)), _zeros(n))
    spans, diagonal = lu.spans, lu.pivots
    # The rows that meet column j are a linked list from heads[j]. A link is next·n + row, and 0 ends the list.
    heads, links, heights = _zeros(n), [0], _zeros(n)
    for i in range(n):
        end = starts[i]
        for k in range(starts[i], starts[i + 1]):
            j, value = columns[k], to_mont(residues[k], m)
            if j == i:
                diagonal[i] = value
            else:
                lu.columns[end], lu.values[end] = j, value
                end += 1
                _link(heads, links, heights, i, j)
        spans[i, START], spans[i, SPLIT], spans[i, END], spans[i, CAPACITY] = starts[i], starts[i], end, starts[i + 1]

    queue = [_priority(spans, heights, 0)]
    for i in range(1, n):  # no comprehension: with one, numba drops stores through a named tuple as dead code
        heapq.heappush(queue, _priority(spans, heights, i))
    used, eliminated = len(columns), _zeros(n)
    # A long row, as a hub has, keeps an index of its own. The others share index 0, and fill it at each use.
    index_of, hubs = _zeros(n), 0
    for i in range(n):
        if _HUB_RATIO * (starts[i + 1] - starts[i]) > n:
            index_of[i] = hubs = hubs + 1
    indices, indexed = _zeros((hubs + 1) * n).reshape(hubs + 1, n), _zeros(n)
    for step in range(n):
        key = heapq.heappop(queue)
        while eliminated[key % n] or key != _priority(spans, heights, key % n):
            key = heapq.heappop(queue)
        k = key % n
        width = spans[k, END] - spans[k, SPLIT]
        if _DENSE_RATIO * width * heights[k] > (n - step) ** 2:
            return _finish_densely(lu, used, step, eliminated, m, room)
        if diagonal[k] == 0:
            return ZERO_PIVOT, lu
        lu.order[step], eliminated[k], diagonal[k] = k, 1, mont_inverse(diagonal[k], m)
        link = heads[k]
        while link:
            link, i = divmod(links[link], n)
            if eliminated[i]:
                continue
            if spans[i, END] + width > spans[i, CAPACITY]:
                lu, used = _move_row(lu, used, i, 3 * (spans[i, END] - spans[i, START] + width) // 2)
                if used > room:
                    return TOO_FULL, lu
            filled = spans[i, END]
            where = indices[index_of[i]]
            if not indexed[i]:
                indexed[i] = index_of[i]
                for place in range(spans[i, SPLIT], filled):
                    where[lu.columns[place]] = place - spans[i, START]
            _subtract_pivot_row(lu, where, i, k, m)
            for place in range(filled, spans[i, END]):
                _link(heads, links, heights, i, lu.columns[place])
            heapq.heappush(queue, _priority(spans, heights, i))
        for place in range(spans[k, SPLIT], spans[k, END]):
            heights[lu.columns[place]] -= 1
            heapq.heappush(queue, _priority(spans, heights, lu.columns[place]))
        poll()
    return FACTORED, lu


@helper(_nrt=False)
def _subtract_pivot_row(lu: Factors, where: np.ndarray, i: int, k: int, m: Modulus) -> None:
    """Clear column k of row i, and keep the multiplier. `where` has each column's place in row i, from its start."""
    _, spans, columns, values, diagonal = lu
    start, split, end = spans[i, START], spans[i, SPLIT], spans[i, END]
    place = start + where[k]
    multiplier = mont_mul(values[place], diagonal[k], m)
    columns[place], values[place], where[columns[split]] = columns[split], values[split], where[k]
    columns[split], values[split] = k, multiplier
    for source in range(spans[k, SPLIT], spans[k, END]):
        j, term = columns[source], mont_mul(multiplier, values[source], m)
        if j == i:
            diagonal[i] = mod_sub(diagonal[i], term, m)
            continue
        place = start + where[j]
        if not (split < place < end and columns[place] == j):
            place, end = end, end + 1
            columns[place], values[place], where[j] = j, 0, place - start
        values[place] = mod_sub(values[place], term, m)
    spans[i, SPLIT], spans[i, END] = split + 1, end


@helper
def _finish_densely(
    lu: Factors, used: int, done: int, eliminated: np.ndarray, m: Modulus, room: int
) -> tuple[int, Factors]:
    """Doolittle's method on the rows that are left: each entry is one inner product, reduced once."""
    n, size = len(eliminated), 0
    rest, position = lu.order[done:], _zeros(n)
    for i in range(n):
        if not eliminated[i]:
            rest[size], position[i], size = i, size, size + 1
    if used + 2 * size * size > room:
        return TOO_FULL, lu
    upper_columns = _zeros(size * size).reshape(size, size)
    for a in range(size):
        i, row = rest[a], _zeros(size)
        row[a] = lu.pivots[i]
        for place in range(lu.spans[i, SPLIT], lu.spans[i, END]):
            row[position[lu.columns[place]]] = lu.values[place]
        lu.spans[i, END] = lu.spans[i, SPLIT]
        lu, used = _move_row(lu, used, i, lu.spans[i, END] - lu.spans[i, START] + size)
        place = lu.spans[i, END]
        lu.spans[i, SPLIT], lu.spans[i, END] = place + a, place + size - 1
        for b in range(size):
            high = low = 0
            for c in range(min(a, b)):
                high, low = mul_add(high, low, row[c], upper_columns[b, c])
            row[b] = mod_sub(row[b], _reduce(high, low, m), m)
            if b < a:
                row[b] = mont_mul(row[b], lu.pivots[rest[b]], m)
            upper_columns[b, a] = row[b]
            if b != a:
                lu.columns[place], lu.values[place], place = rest[b], row[b], place + 1
        if row[a] == 0:
            return ZERO_PIVOT, lu
        lu.pivots[i] = mont_inverse(row[a], m)
        poll()
    return FACTORED, lu


@helper
def _move_row(lu: Factors, used: int, i: int, capacity: int) -> tuple[Factors, int]:
    """Give row i so much room at the end of the pool."""
    if used + capacity > len(lu.values):
        size = 2 * (used + capacity)
        lu = Factors(lu.order, lu.spans, _enlarged(lu.columns, size), _enlarged(lu.values, size), lu.pivots)
    shift = used - lu.spans[i, START]
    for place in range(lu.spans[i, START], lu.spans[i, END]):
        lu.columns[place + shift], lu.values[place + shift] = lu.columns[place], lu.values[place]
    for mark in range(CAPACITY):
        lu.spans[i, mark] += shift
    lu.spans[i, CAPACITY] = used + capacity
    return lu, used + capacity


@helper
def _link(heads: np.ndarray, links: list[int], heights: np.ndarray, i: int, j: int) -> None:
    links.append(heads[j] * len(heads) + i)
    heads[j] = len(links) - 1
    heights[j] += 1


@helper(_nrt=False)
def _priority(spans: np.ndarray, heights: np.ndarray, i: int) -> int:
    """The entries that pivot i would touch, and i itself, in one word."""
    return min((spans[i, END] - spans[i, SPLIT]) * heights[i], 1 << 30) * len(heights) + i


@helper(_nrt=False, forceinline=True)
def _dot(lu: Factors, start: int, end: int, x: np.ndarray, m: Modulus) -> int:
    high = low = 0
    for place in range(np.uint64(start), np.uint64(end)):  # unsigned, so that numba need not look for negative indices
        high, low = mul_add(high, low, lu.values[place], x[np.uint64(lu.columns[place])])
    return _reduce(high, low, m)


@helper(_nrt=False, forceinline=True, error_model="numpy")
def _reduce(high: int, low: int, m: Modulus) -> int:
    """Montgomery's reduction of any sum of products that is under 2^126."""
    half = m.p >> 1
    return mont_reduce(high if high < half else (high + half) % m.p - half, low, m)


@helper
def _enlarged(array: np.ndarray, size: int) -> np.ndarray:
    larger = np.empty(size, np.int64)
    for k in range(len(array)):
        larger[k] = array[k]
    return larger


@helper
def _zeros(size: int) -> np.ndarray:
    return np.zeros(size, np.int64)
