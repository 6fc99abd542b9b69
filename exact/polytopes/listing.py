"""Integer rows (t, t·x) as a sorted list of points, fast enough for millions of coordinates."""

import contextlib
import gc
import math
from collections.abc import Iterator

import numpy as np

from exact.jit import add_low, helper, kernel, mul_low
from exact.numbers import coprime
from exact.polytopes.charts import Point

GOLDEN = 0x61C8864680B583EB
"""An odd multiplier that spreads keys over the high bits of a word."""


def sorted_points(rows: np.ndarray) -> list[Point]:
    """The points in lexicographic order. Equal coordinates share one `Fraction` where the integers are small."""
    if rows.size < 20_000:
        return points(rows[lexicographic_order(rows)])
    with _no_collection():
        if rows.dtype == object:
            found = points(rows)
            return [found[i] for i in lexicographic_order(rows)]
        codes, pairs = _number_pairs(np.ascontiguousarray(rows))
        pairs //= np.gcd(pairs[:, :1], pairs[:, 1:])
        pairs, ranks = _ranked(pairs)
        values = np.fromiter(map(coprime, pairs[:, 1].tolist(), pairs[:, 0].tolist()), object, len(pairs))
        keys = ranks.astype(np.min_scalar_type(len(pairs)).newbyteorder(">"))[codes]
        keys = keys[np.argsort(keys.view(f"S{keys[0].nbytes}")[:, 0], kind="stable")]
        blocks = (keys[start : start + 512] for start in range(0, len(keys), 512))  # small enough to stay in the cache
        return [point for block in blocks for point in zip(*values.take(block.T).tolist())]


def lexicographic_order(rows: np.ndarray) -> list[int]:
    """The order that sorts the points."""
    if (rows[:, 0] == rows[:1, 0]).all():
        return sorted(range(len(rows)), key=rows.tolist().__getitem__)
    # Distinct fractions differ by over 2^-shift, so these floors order them exactly.
    shift, bottoms = 2 * int(rows[:, 0].max()).bit_length(), rows[:, :1].astype(object)
    keys = ((rows[:, 1:2].astype(object) << shift) // bottoms)[:, 0].tolist()
    if len(set(keys)) < len(keys):
        keys = ((rows[:, 1:].astype(object) << shift) // bottoms).tolist()
    return sorted(range(len(rows)), key=keys.__getitem__)


def points(rows: np.ndarray) -> list[Point]:
    """The points, in the order given."""
    found = []
    for bottom, *tops in rows.tolist():
        shared = math.gcd(math.prod(tops), bottom)  # usually small, which makes the other divisors quick to find
        divisors = [math.gcd(top, shared) for top in tops]
        found.append(
            tuple([coprime(x, bottom) if k == 1 else coprime(x // k, bottom // k) for x, k in zip(tops, divisors)])
        )
    return found


def _ranked(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows (bottom, top), in lowest terms, by rising value, and the rank of each given row."""
    estimates = pairs[:, 1] / pairs[:, 0]
    order = np.argsort(estimates)
    ordered, estimates = pairs[order], estimates[order]
    rises = (ordered[1:] != ordered[:-1]).any(axis=1)
    if (rises & (np.diff(estimates) <= 1e-14 * np.abs(estimates[1:]))).any():  # too close for floats to decide
        ordered = pairs[order := np.array(lexicographic_order(pairs))]
        rises = (ordered[1:] != ordered[:-1]).any(axis=1)
    ranks = np.zeros(len(pairs), dtype=np.int64)
    ranks[order[1:]] = np.cumsum(rises)
    return ordered[np.append(True, rises)], ranks


@contextlib.contextmanager
def _no_collection() -> Iterator[None]:
    """Pause the cycle collector, which would otherwise scan the growing list again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # file the new objects as old, or they would all be scanned at once
            gc.freeze()
            gc.unfreeze()
        if enabled:
            gc.enable()


@kernel
def _number_pairs(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A code for each coordinate, and the distinct pairs (bottom, top) that the codes stand for."""
    codes = np.empty((len(rows), rows.shape[1] - 1), np.int32)
    pairs = np.empty((codes.size, 2), np.int64)
    bits, count = 10, 0
    slots = np.zeros(1 << bits, np.int32)
    for i in range(len(rows)):
        while 2 * (count + rows.shape[1]) > len(slots):
            bits += 2
            slots = np.zeros(1 << bits, np.int32)
            for k in range(count):
                slots[_slot(slots, bits, pairs, pairs[k, 0], pairs[k, 1])] = k + 1
        for j in range(codes.shape[1]):
            slot = _slot(slots, bits, pairs, rows[i, 0], rows[i, j + 1])
            if slots[slot] == 0:
                pairs[count, 0], pairs[count, 1] = rows[i, 0], rows[i, j + 1]
                count += 1
                slots[slot] = count
            codes[i, j] = slots[slot] - 1
    return codes, pairs[:count]


@helper(forceinline=True)
def _slot(slots: np.ndarray, bits: int, pairs: np.ndarray, bottom: int, top: int) -> int:
    """Where the pair is in the hash table, or belongs."""
    slot = (mul_low(add_low(mul_low(bottom, GOLDEN), top), GOLDEN) >> (64 - bits)) & (len(slots) - 1)
    while slots[slot] and (pairs[slots[slot] - 1, 0] != bottom or pairs[slots[slot] - 1, 1] != top):
        slot = (slot + 1) & (len(slots) - 1)
    return slot
