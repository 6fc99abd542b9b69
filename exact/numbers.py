"""Users' numbers in, and `int` and `Fraction` out. Every public call converts here, at the door."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from exact.display import brief
from exact.errors import InputError

MAX_EXPONENT = 100_000
"""The largest decimal exponent read, so that a dozen characters cannot ask for gigabytes."""

_RATIO = re.compile(r"([+-]?)\s*+(?:([0-9]++)\s++)?([0-9]++)\s*+/\s*+([0-9]++)")
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*+)\.?([0-9]*+)(?:[eE]([+-]?[0-9]++))?(%?)")


def rational(value: Any, where: str = "the value") -> Fraction:
    """Read a number exactly. `where` names it in an error.

    Text is read literally. A float is the decimal it prints as, if that has at most 12 digits (6 for float32),
    and otherwise the simplest fraction that rounds to it.

    >>> rational("1e-3"), rational(0.1), rational(12 / 19)
    (Fraction(1, 1000), Fraction(1, 10), Fraction(12, 19))
    """
    if isinstance(value, Fraction):
        return value
    if isinstance(value, int | np.integer | np.bool_ | fmpz):
        return coprime(int(value), 1)
    if isinstance(value, str | Decimal):
        return _parse(str(value), where)
    if isinstance(value, float | np.floating):
        return _read_float(value, where)
    if isinstance(value, numbers.Rational | fmpq):
        return fraction(value)
    if getattr(value, "is_Float", False):  # SymPy's, which may carry more digits than a machine float
        return _read_float(float(value), where) if value._prec <= 53 else _parse(str(value), where)
    raise InputError(f"{where} is not a rational number: {brief(value)}")


def integer(value: Any, where: str = "the value", least: int | None = None) -> int:
    """Read a whole number exactly, and insist that it is at least `least`."""
    number = rational(value, where)
    if number.denominator != 1:
        raise InputError(f"{where} is not an integer: {brief(value)}")
    if least is not None and number < least:
        raise InputError(f"{where} must be at least {least}, not {brief(value)}")
    return number.numerator


def is_number(token: str) -> bool:
    """Whether the text is written as a number, as opposed to a label."""
    token = _plain(token)
    return bool(_DECIMAL.fullmatch(token) or _RATIO.fullmatch(token))


def is_symbolic(value: Any) -> bool:
    """Whether this is a SymPy expression other than a plain number."""
    return hasattr(value, "free_symbols") and not getattr(value, "is_Number", True)


def rational_vector(values: Any, name: str) -> list[Fraction]:
    """Read a sequence of numbers."""
    return [rational(x, f"{name}[{i}]") for i, x in enumerate(_entries(values, name))]


def integer_vector(values: Any, name: str) -> list[int]:
    """Read a sequence of whole numbers."""
    return [x if type(x) is int else integer(x, f"{name}[{i}]") for i, x in enumerate(_entries(values, name))]


def rational_matrix(matrix: Any, name: str) -> list[list[Fraction]]:
    """Read nested lists or a NumPy, SciPy, pandas, SymPy or FLINT matrix."""
    return [rational_vector(row, f"{name}[{i}]") for i, row in enumerate(matrix_rows(matrix, name))]


def integer_matrix(matrix: Any, name: str) -> np.ndarray:
    """Read a matrix of whole numbers as a new array, as `integer_array` makes them."""
    if isinstance(matrix, np.ndarray) and matrix.ndim == 2 and np.can_cast(matrix.dtype, np.int64):
        return integer_array(matrix)
    rows = [integer_vector(row, f"{name}[{i}]") for i, row in enumerate(matrix_rows(matrix, name))]
    width = len(rows[0]) if rows else getattr(matrix, "shape", (0,))[-1]
    return integer_array(rows).reshape(len(rows), width)


def matrix_rows(matrix: Any, name: str) -> list[list[Any]]:
    """The rows of any kind of matrix, checked to be of one length, with their entries as given."""
    if hasattr(matrix, "toarray"):
        matrix = matrix.toarray()
    elif hasattr(matrix, "to_numpy") or isinstance(matrix, np.matrix):
        matrix = np.asarray(matrix)
    elif hasattr(matrix, "tolist") and not isinstance(matrix, np.ndarray):
        matrix = matrix.tolist()
    rows = [_entries(row, f"row {i} of {name}") for i, row in enumerate(_entries(matrix, name))]
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"row {i} of {name} has {len(row)} entries, but row 0 has {len(rows[0])}")
    return rows


def integer_array(values: Any) -> np.ndarray:
    """A new int64 array of these integers if they and their negatives fit, and otherwise one of Python ints."""
    if isinstance(values, np.ndarray) and not np.can_cast(values.dtype, np.int64):
        values = object_array(values)
    try:
        array = np.array(values, dtype=np.int64, order="C")
    except OverflowError:
        return object_array(values)
    return object_array(array) if array.size and array.min() == -(2**63) else array


def object_array(values: Any) -> np.ndarray:
    """A new array of Python ints, whose arithmetic cannot wrap."""
    return np.frompyfunc(int, 1, 1)(np.array(values, dtype=object))


def coprime(numerator: int, denominator: int) -> Fraction:
    """The fraction with these terms, known to be lowest: it skips Python's gcd, which is quadratic."""
    result = object.__new__(Fraction)
    result._numerator, result._denominator = numerator, denominator  # type: ignore[attr-defined]
    return result


def fraction(value: Any) -> Fraction:
    """A FLINT or SymPy rational as a `Fraction`."""
    return coprime(int(value.numerator), int(value.denominator))


def to_fmpq(value: int | Fraction) -> fmpq:
    """An `int` or `Fraction` as a FLINT rational."""
    return fmpq(value.numerator, value.denominator)


def common_denominator(values: Iterable[int | Fraction]) -> tuple[list[int], int]:
    """Numerators over the least common denominator, and that denominator."""
    values = list(values)
    denominator = math.lcm(*{x.denominator for x in values})
    return [x.numerator * (denominator // x.denominator) for x in values], denominator


def balanced_sum(terms: list[fmpq]) -> fmpq:
    """The sum, taken in pairs, which is far quicker where the denominators are unrelated."""
    while len(terms) > 1:
        terms = [sum(terms[k : k + 2]) for k in range(0, len(terms), 2)]
    return terms[0] if terms else fmpq(0)


def primitive(values: Iterable[int | Fraction]) -> list[int]:
    """The shortest integer vector in this direction."""
    numerators, _ = common_denominator(values)
    divisor = math.gcd(*numerators) or 1
    return [x // divisor for x in numerators]


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in [low, high], by continued fractions."""
    if high < 0:
        return -simplest_between(-high, -low)
    return _simplest(max(low.numerator, 0), low.denominator, high.numerator, high.denominator)


def _simplest(a: int, b: int, c: int, d: int) -> Fraction:
    """The simplest fraction in [a/b, c/d], for a ≥ 0."""
    p, q, p_before, q_before = 1, 0, 0, 1
    while (ceiling := -(-a // b)) * d > c:
        whole = ceiling - 1
        p, q, p_before, q_before = whole * p + p_before, whole * q + q_before, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b
    return coprime(ceiling * p + p_before, ceiling * q + q_before)


def _entries(values: Any, name: str) -> list[Any]:
    if isinstance(values, np.ndarray) and values.ndim:
        return values.tolist() if values.dtype.kind in "iuO" else list(values)
    if isinstance(values, str | bytes | Mapping | np.ndarray) or not (
        isinstance(values, Iterable) or (hasattr(values, "tolist") and hasattr(values, "__len__"))
    ):
        raise InputError(f"{name} must be a sequence, not {brief(values)}")
    return list(values)


def _plain(token: str) -> str:
    return token.strip().replace("\N{MINUS SIGN}", "-")


def _parse(token: str, where: str) -> Fraction:
    plain = _plain(token)
    if match := _RATIO.fullmatch(plain):
        sign, whole, top, bottom = match.groups()
        if fmpz(bottom) == 0:
            raise InputError(f"{where} divides by zero: {brief(plain)}")
        value = fmpq(fmpz(top), fmpz(bottom)) + fmpz(whole or 0)
    elif match := _DECIMAL.fullmatch(plain):
        sign, whole, decimals, written, percent = match.groups()
        exponent = fmpz((written or "0").lstrip("+"))
        if abs(exponent) > MAX_EXPONENT:
            raise InputError(f"{where} has an exponent past the limit of {MAX_EXPONENT:,}: {brief(plain)}")
        value = fmpz(whole + decimals) * fmpq(10) ** int(exponent - len(decimals) - 2 * len(percent))
    else:
        raise InputError(f"{where} is not a number: {brief(token)!r}")
    return fraction(-value if sign == "-" else value)


def _read_float(value: float | np.floating, where: str) -> Fraction:
    if not math.isfinite(value):
        raise InputError(f"{where} is not a finite number: {value}")
    if value == int(value) and abs(int(value)) <= 2**53:
        return coprime(int(value), 1)
    if value < 0:
        return -_read_float(-value, where)
    printed = np.format_float_scientific(value, unique=True)
    if printed.index("e") - 1 <= (6 if isinstance(value, np.float32 | np.float16) else 12):
        return _parse(printed, where)
    if value == int(value):
        return coprime(int(value), 1)
    neighbour: Any = math.nextafter if isinstance(value, float) else np.nextafter
    (a, b), (p, q), (c, d) = (x.as_integer_ratio() for x in (neighbour(value, 0), value, neighbour(value, 2 * value)))
    scale = max(b, q, d)  # powers of two; what rounds to the value lies between the midpoints to its neighbours
    return _simplest(a * scale // b + p * scale // q, 2 * scale, c * scale // d + p * scale // q, 2 * scale)
