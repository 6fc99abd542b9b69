"""Statistics of a two-way table, in exact arithmetic."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from flint import fmpq, fmpz

from exact.display import brief
from exact.errors import InputError
from exact.numbers import fraction, integer_array, integer_matrix


def counts(table: Any) -> np.ndarray:
    """The table as an array of counts, without its empty rows and columns: no statistic depends on them."""
    array = integer_matrix(table, "table")
    if not array.size:
        raise InputError("the table has no cells")
    for i, j in np.argwhere(array < 0)[:1]:
        raise InputError(f"table[{i}][{j}] is a negative count: {brief(int(array[i, j]))}")
    filled = array != 0
    return integer_array(array[filled.any(axis=1)][:, filled.any(axis=0)])


def margins(table: np.ndarray) -> tuple[list[int], list[int]]:
    """The row sums and the column sums."""
    return [sum(row) for row in table.tolist()], [sum(column) for column in table.T.tolist()]


def chi_square(table: Any) -> Fraction:
    """Pearson's statistic: the sum of (observed − expected)² / expected.

    >>> chi_square([[3, 1], [1, 3]])
    Fraction(2, 1)
    """
    array = counts(table)
    rows, columns = margins(array)
    squares = sum(fmpq(t * t, r * c) for row, r in zip(array.tolist(), rows) for t, c in zip(row, columns))
    return fraction(sum(rows) * (squares - fmpq(1)))


def table_probability(table: Any) -> Fraction:
    """The table's hypergeometric probability: its chance under independence, given its margins.

    >>> table_probability([[3, 1], [1, 3]])
    Fraction(8, 35)
    """
    return fraction(fmpq(*arrangements(counts(table))))


def extremeness(table: Any, test: Literal["volume", "fisher"]) -> Fraction:
    """A number by which the test ranks tables of equal margins. A p-value is the chance of one at least as large."""
    return chi_square(table) if test == "volume" else -table_probability(table)


def arrangements(table: np.ndarray) -> tuple[fmpz, fmpz]:
    """Of the ways to deal the row labels to the observations: how many give this table, and how many there are.

    The column labels are dealt instead if that makes the numbers smaller.
    """
    rows, columns = margins(table)
    if multinomial_bits(columns) < multinomial_bits(rows):
        table, rows = table.T, columns
    return math.prod(map(multinomial, table.T.tolist()), start=fmpz(1)), multinomial(rows)


def multinomial(parts: Iterable[int]) -> fmpz:
    """(Σ parts)! / Π parts!, at a cost that does not grow with the largest part."""
    result, total = fmpz(1), 0
    for part in sorted(parts, reverse=True):
        if total and total + part < 2**64:
            result *= fmpz.bin_uiui(total + part, part)
        elif total:
            result *= fmpz(total + 1).rising(part) // fmpz.fac_ui(part)
        total += part
    return result


def multinomial_bits(parts: list[int]) -> int:
    """A rough upper bound on the bits of `multinomial(parts)`, for judging work."""
    total = sum(parts)
    return sum(part * ((total // part).bit_length() + 1) for part in sorted(parts)[:-1] if part)
