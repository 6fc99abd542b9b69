"""An index of monomials, as bitsets, that tests 64 of them for divisibility in each machine operation.

Each monomial has a slot. For each variable and grade, one row of the sieve has a bit for every slot whose exponent has
a higher grade. Small exponents are their own grades, and large ones share theirs. So a slot in `above(c, x)` certainly
has an exponent past x, while a slot outside it may have one too, and the caller must check.
"""

import numpy as np

from exact.jit import helper, trailing_zeros

GRADES = 160
"""Enough for exponents to 2^21. All larger ones share the last grade."""
_STRIDE = 4  # words that a search reads from each row at a time

bare = helper(_nrt=False, forceinline=True, error_model="numpy")
"""Marks a helper that allocates nothing, and so need not count references to its arrays."""


def new_sieve(variables: int) -> np.ndarray:
    """A sieve with no room yet."""
    return np.zeros((GRADES * variables, 0), np.int64)


def widened(sieve: np.ndarray, slots: int) -> np.ndarray:
    """The same sieve with room for so many slots. The rows of unused grades are never written, and take no memory."""
    if sieve.shape[1] >= words_for(slots):
        return sieve
    variables = len(sieve) // GRADES
    wider = np.zeros((len(sieve), words_for(slots)), np.int64)
    for first in range(0, len(sieve), variables):
        if not (rows := sieve[first : first + variables]).any():
            break
        wider[first : first + variables, : sieve.shape[1]] = rows
    return wider


def words_for(slots: int) -> int:
    """The length of a row: an odd number of cache lines, so that rows do not compete for one set of the cache."""
    return 8 * (slots // 512 + 1 | 1)


@bare
def grade(exponent: int) -> int:
    """The exponent itself below 32, and from there eight grades for each doubling."""
    if exponent < 32:
        return exponent
    level = 16
    while exponent >= 16 and level < GRADES:
        exponent, level = exponent >> 1, level + 8
    return min(level - 8 + exponent, GRADES - 1)


@bare
def row_at(sieve: np.ndarray, variable: int, level: int) -> int:
    """The row of the slots whose grade in this variable is past `level`."""
    return level * (len(sieve) // GRADES) + variable


@bare
def above(sieve: np.ndarray, variable: int, exponent: int) -> int:
    """A row that has only slots with a larger exponent."""
    return row_at(sieve, variable, grade(exponent))


@bare
def reaching(sieve: np.ndarray, variable: int, exponent: int) -> int:
    """A row that has every slot with at least this positive exponent."""
    return row_at(sieve, variable, grade(exponent) - 1)


@bare
def empty_row(sieve: np.ndarray) -> int:
    """A row that has no slot."""
    return len(sieve) - 1


@bare
def record(sieve: np.ndarray, slot: int, variable: int, exponent: int) -> None:
    """Enter one exponent of a monomial."""
    for level in range(grade(exponent)):
        sieve[row_at(sieve, variable, level), slot >> 6] |= np.int64(1) << (slot & 63)


@bare
def first_outside(sieve: np.ndarray, rows: np.ndarray, count: int, start: int, stop: int) -> int:
    """The first slot from `start` that is in none of `rows[:count]`. It is at least `stop` if there is none before."""
    for word in range((start >> 8) * _STRIDE, (stop + 63) >> 6, _STRIDE):
        a = b = c = d = np.int64(0)
        for k in range(count):
            row = sieve[np.uint64(rows[k])]
            at = np.uint64(word)
            a, b, c, d = a | row[at], b | row[at + np.uint64(1)], c | row[at + np.uint64(2)], d | row[at + np.uint64(3)]
        if a & b & c & d != -1:
            for offset, taken in enumerate((a, b, c, d)):
                base = (word + offset) << 6
                skipped = max(start - base, 0)
                if skipped < 64 and ~taken >> skipped:
                    return base + skipped + trailing_zeros(~taken >> skipped)
    return stop


@bare
def first_member(bits: np.ndarray, start: int, stop: int) -> int:
    """The first slot of a bitset from `start`. It is at least `stop` if there is none before."""
    while start < stop:
        rest = bits[start >> 6] >> (start & 63)
        if rest:
            return start + trailing_zeros(rest)
        start = (start | 63) + 1
    return stop


@bare
def fill(bits: np.ndarray, word: int) -> None:
    """Set every word of a bitset."""
    for k in range(len(bits)):
        bits[k] = word


@bare
def include(bits: np.ndarray, other: np.ndarray) -> None:
    """Add the slots of `other`."""
    for k in range(len(bits)):
        bits[k] |= other[k]


@bare
def exclude(bits: np.ndarray, other: np.ndarray) -> None:
    """Remove the slots of `other`."""
    for k in range(len(bits)):
        bits[k] &= ~other[k]


@bare
def restrict(bits: np.ndarray, other: np.ndarray) -> None:
    """Keep only the slots of `other`."""
    for k in range(len(bits)):
        bits[k] &= other[k]


@bare
def strike(
    bits: np.ndarray, start: int, sieve: np.ndarray, rows: np.ndarray, count: int, spared: int, scratch: np.ndarray
) -> None:
    """Remove the slots that are in all of `rows[:count]` but not in row `spared`, from about `start` on."""
    first = start >> 6
    rest, kept = bits[first:], sieve[spared, first:]
    struck = scratch[: len(rest)]
    for k in range(len(struck)):
        struck[k] = ~kept[k]
    for k in range(count):
        restrict(struck, sieve[rows[k], first:])
    exclude(rest, struck)
