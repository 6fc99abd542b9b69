"""Integer rows (t, t·x) as a sorted list of points, fast enough for millions of coordinates."""

import contextlib
import gc
import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from exact.jit import add_low, helper, kernel, mul_high, mul_low, trailing_zeros
from exact.linalg.dense import height
from exact.polytopes.charts import Point, primitive_rows

GOLDEN = 0x61C8864680B583EB
"""An odd multiplier that spreads keys over the high bits of a word."""

_BLOCK = 1 << 14
"""The coordinates made at a time: few enough to stay in the cache."""

_FEW_VALUES = 256
"""With so few distinct coordinates, whole halves of the points repeat too."""


def sorted_points(rows: np.ndarray) -> list[Point]:
    """The points in lexicographic order. Where coordinates repeat, equal ones share one `Fraction`."""
    if rows.size < _BLOCK:
        return points(rows[lexicographic_order(rows)])
    if rows.dtype == object and primitive_rows(rows[:: len(rows) // 100 + 1]).dtype == np.int64:
        rows = primitive_rows(rows)  # worth its cost where it brings the rows down to machine words
    step = _BLOCK // rows.shape[1] + 1
    with _no_collection():
        if rows.dtype == object or 2 * len(np.unique(_first_coordinates(rows[:4096]))) > len(rows[:4096]):
            order = lexicographic_order(rows)
            return [x for start in range(0, len(rows), step) for x in points(rows[order[start : start + step]])]
        values, ranks = _ranked(rows)
        if len(values) <= _FEW_VALUES:
            tuples, places = _distinct_tuples(np.fromiter(zip(values), object), ranks)
            return tuples.take(np.sort(places)).tolist()
        order = np.lexsort(ranks[::-1])
        found: list[Point] = []
        for start in range(0, len(rows), step):
            found += zip(*values.take(ranks.take(order[start : start + step], axis=1)).tolist())
        return found


def product_points(factors: list[list[Point]]) -> list[Point]:
    """Every way to join one point of each list. Sorted lists give a sorted result."""
    if len(factors) == 1:
        return factors[0]
    left, right = product_points(factors[: len(factors) // 2]), product_points(factors[len(factors) // 2 :])
    with _no_collection():
        return [x + y for x in left for y in right]


def lexicographic_order(rows: np.ndarray) -> np.ndarray:
    """The order that sorts the points. Floats decide where the first coordinates are far apart."""
    estimates = _first_coordinates(rows)
    order = np.argsort(estimates)
    low, high = estimates[order[:-1]], estimates[order[1:]]
    close = np.zeros(len(rows), dtype=bool)
    close[1:] = high <= low + 1e-14 * np.abs(low)
    close[:-1] |= close[1:]
    tied = rows[order[close]]
    if not (tied[:, 0] == tied[:1, 0]).all():  # distinct fractions differ by over 2^-shift, so floors order them
        tied, shift = tied.astype(object), 2 * int(tied[:, 0].max()).bit_length()
        tied = (tied[:, 1:] << shift) // tied[:, :1]
    order[close] = order[close][sorted(range(len(tied)), key=tied.tolist().__getitem__)]
    return order


def points(rows: np.ndarray) -> list[Point]:
    """The points, in the order given."""
    if rows.shape[1] == 1:
        return [()] * len(rows)
    return list(zip(*[iter(_coordinates(rows))] * (rows.shape[1] - 1)))


def _coordinates(rows: np.ndarray) -> list[Fraction]:
    """Those of all the points, in one list."""
    tops, bottoms = rows[:, 1:].copy(), rows[:, :1]
    shared = bottoms  # any multiple of the common factors will do, and a small one makes them quick to find
    if rows.dtype == object:
        shared = np.gcd(tops.prod(axis=1, keepdims=True), bottoms)
    elif tops.size > _BLOCK / 2 and tops.shape[1] > 1:
        shared = _shared_factors(np.ascontiguousarray(rows))
    divisors = np.gcd(shared, tops)
    bottoms, reducible = bottoms.astype(object).repeat(tops.shape[1], axis=1), divisors != 1
    tops[reducible] //= divisors[reducible]
    bottoms[reducible] //= divisors[reducible]
    made: list[Any] = list(map(object.__new__, itertools.repeat(Fraction, tops.size)))  # `coprime`, without its calls
    for x, top, bottom in zip(made, tops.ravel().tolist(), bottoms.ravel().tolist()):
        x._numerator = top
        x._denominator = bottom
    return made


def _first_coordinates(rows: np.ndarray) -> np.ndarray:
    """As floats, or all as zero if there are none or floats cannot hold them."""
    if rows.shape[1] == 1 or height(rows[:, :2]).bit_length() > 1000:
        return np.zeros(len(rows))
    return rows[:, 1].astype(float) / rows[:, 0].astype(float)


def _ranked(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct coordinates by rising value, and the rank among them of each [coordinate, point]."""
    codes, pairs = _number_pairs(np.ascontiguousarray(rows))
    merged, pairs = _number_pairs(primitive_rows(pairs))
    order = lexicographic_order(pairs)
    ranks = np.argsort(order).astype(np.min_scalar_type(len(pairs)))[merged[0]]
    return np.fromiter(_coordinates(pairs[order]), object, len(pairs)), np.array([ranks.take(line) for line in codes])


def _distinct_tuples(values: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted tuples that these ranks among 1-tuples form, and the rank of each point's. Each half is made once."""
    if len(ranks) == 1:
        return values, ranks[0]
    left, high = _distinct_tuples(values, ranks[: len(ranks) // 2])
    right, low = _distinct_tuples(values, ranks[len(ranks) // 2 :])
    keys = high * np.int64(len(right)) + low
    if len(left) * len(right) <= 4 * len(keys):
        present = np.zeros(len(left) * len(right), dtype=bool)
        present[keys] = True
        distinct, places = np.flatnonzero(present), (np.cumsum(present) - 1).take(keys)
    else:
        distinct, places = np.unique(keys, return_inverse=True)
    return left.take(distinct // len(right)) + right.take(distinct % len(right)), places


@contextlib.contextmanager
def _no_collection() -> Iterator[None]:
    """Pause the cycle collector, which would otherwise scan the growing list again and again."""
    if not gc.isenabled():
        yield
        return
    gc.collect(1)
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # points hold no cycles, so they go to the oldest generation unscanned
            gc.freeze()
            gc.unfreeze()
        gc.enable()


@kernel
def _shared_factors(rows: np.ndarray) -> np.ndarray:
    """For each row, the power of 2 in t, times the greatest common divisor of the rest of t and the others' product."""
    shared = np.empty((len(rows), 1), np.int64)
    for i in range(len(rows)):
        twos = trailing_zeros(rows[i, 0])
        odd = inverse = rows[i, 0] >> twos
        for _ in range(5):  # Newton's method, modulo 2^64
            inverse = mul_low(inverse, add_low(2, mul_low(-odd, inverse)))
        total = 1
        for top in rows[i, 1:]:  # Montgomery's product, whose powers of 2 do no harm
            total = mul_high(total, top) - mul_high(mul_low(mul_low(total, top), inverse), odd)
        shared[i, 0] = math.gcd(total, odd) << twos
    return shared


@kernel
def _number_pairs(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A code for each [coordinate, point], and the distinct pairs (bottom, top) that the codes stand for."""
    codes = np.empty((rows.shape[1] - 1, len(rows)), np.int32)
    pairs = np.empty((codes.size, 2), np.int64)
    bits, count = 10, 0
    slots = np.zeros(1 << bits, np.int32)
    for i in range(len(rows)):
        while 2 * (count + rows.shape[1]) > len(slots):
            bits += 2
            slots = np.zeros(1 << bits, np.int32)
            for k in range(count):
                slots[_slot(slots, bits, pairs, pairs[k, 0], pairs[k, 1])] = k + 1
        for j in range(len(codes)):
            slot = _slot(slots, bits, pairs, rows[i, 0], rows[i, j + 1])
            if slots[slot] == 0:
                pairs[count, 0], pairs[count, 1] = rows[i, 0], rows[i, j + 1]
                count += 1
                slots[slot] = count
            codes[j, i] = slots[slot] - 1
    return codes, pairs[:count]


@helper(forceinline=True)
def _slot(slots: np.ndarray, bits: int, pairs: np.ndarray, bottom: int, top: int) -> int:
    """Where the pair is in the hash table, or belongs."""
    slot = (mul_low(add_low(mul_low(bottom, GOLDEN), top), GOLDEN) >> (64 - bits)) & (len(slots) - 1)
    while slots[slot] and (pairs[slots[slot] - 1, 0] != bottom or pairs[slots[slot] - 1, 1] != top):
        slot = (slot + 1) & (len(slots) - 1)
    return slot
