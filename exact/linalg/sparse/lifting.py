"""Dixon's lifting: the digits in base p of the solution of A x = b, from A's factors modulo p."""

from typing import Any, NamedTuple

import numpy as np

from exact.jit import add_low, kernel, mul_add, mul_low, poll
from exact.linalg.modular import Modulus, mont_reduce, to_mont
from exact.linalg.sparse.factor import Factors, substitute
from exact.linalg.sparse.matrix import SparseMatrix

_divide: Any = np.frompyfunc(divmod, 2, 2)


class Digits(NamedTuple):
    """The non-zero digits of -A in base p, by row: the units, and from `splits[i]` on the higher ones.

    The solution's digits lie one vector after another. So digit d of an entry in column j, which multiplies the
    vector found d steps ago, has the offset j - d·n from the current vector.
    """

    starts: np.ndarray
    splits: np.ndarray
    offsets: np.ndarray
    values: np.ndarray


def signed_digits(values: np.ndarray, p: int) -> np.ndarray:
    """Row d holds digit d of each integer, with that integer's sign."""
    sizes = np.abs(values)
    return np.array(_digits(sizes, p, max(sizes).bit_length() // (p.bit_length() - 1) + 1)) * np.where(
        values < 0, -1, 1
    )


def _digits(values: np.ndarray, p: int, count: int) -> list[np.ndarray]:
    """By halves, so that the numbers divided soon get short."""
    if count == 1:
        return [values.astype(np.int64)]
    high, low = _divide(values, p ** (count // 2))
    return _digits(low, p, count // 2) + _digits(high, p, count - count // 2)


def matrix_digits(matrix: SparseMatrix, digits: np.ndarray) -> Digits:
    """Arrange the `signed_digits` of a matrix's entries for lifting."""
    depth, entry = np.nonzero(digits)
    order = np.argsort(matrix.rows[entry], kind="stable")
    depth, entry = depth[order], entry[order]
    marks = np.searchsorted(2 * matrix.rows[entry] + (depth > 0), np.arange(2 * matrix.size + 1))
    offsets = matrix.columns[entry] - depth * matrix.size
    offsets = offsets.astype(np.int32) if len(digits) * matrix.size < 2**31 else offsets  # less for the cache to hold
    return Digits(marks[::2].copy(), marks[1::2].copy(), offsets, -digits[depth, entry])


@kernel(_nrt=False)
def lift(
    a: Digits, lu: Factors, m: Modulus, b: np.ndarray, carries: np.ndarray, x: np.ndarray, first: int, last: int
) -> None:
    """Write digit vectors `first` up to `last` into the flat array x, which has zeros before digit 0.

    At each place, carry + b - A x must be a multiple of p. That fixes the new digit, and the quotient is the next
    carry. It fits a word if p times the number of digits in a row does, so its low word is all we need.
    """
    n = len(carries)
    for k in range(first, last):
        here = len(x) - (last - k) * n
        for i in range(n):
            high, low = mul_add(0, 0, carries[i] + (b[k, i] if k < len(b) else 0), 1)
            for place in range(np.uint64(a.splits[i]), np.uint64(a.starts[i + 1])):
                high, low = mul_add(high, low, a.values[place], x[np.uint64(here + a.offsets[place])])
            x[here + i], carries[i] = to_mont(mont_reduce(high, low, m), m), low
        substitute(lu, x[here : here + n], m)
        for i in range(n):
            low = carries[i]
            for place in range(np.uint64(a.starts[i]), np.uint64(a.splits[i])):
                low = add_low(low, mul_low(a.values[place], x[np.uint64(here + a.offsets[place])]))
            carries[i] = mul_low(low, m.inverse)
        poll()
