"""Numbers as text, at any size: Python's own `str` refuses integers of over 4,300 digits."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

from flint import fmpz


def text(value: Any) -> str:
    """`str(value)`, with every digit of a rational, also inside a tuple or list.

    >>> text((Fraction(1, 3), 2))
    '(1/3, 2)'
    """
    if isinstance(value, tuple | list):
        return f"({', '.join(map(text, value))})"
    if isinstance(value, Rational) and not isinstance(value, bool):
        top, bottom = fmpz(int(value.numerator)), fmpz(int(value.denominator))
        return str(top) if bottom == 1 else f"{top}/{bottom}"
    return str(value)


def decimal(value: int | Fraction | float, digits: int = 6) -> str:
    """The value rounded to so many significant digits, whatever its magnitude.

    >>> decimal(Fraction(2, 3)), decimal(Fraction(1, 10**400)), decimal(1200)
    ('0.666667', '1e-400', '1200')
    """
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    top, bottom = abs(fmpz(int(value.numerator))), fmpz(int(value.denominator))
    shift = digits + 2 - int((top.bit_length() - bottom.bit_length()) * math.log10(2))
    leading, rest = divmod(top * fmpz(10) ** max(shift, 0), bottom * fmpz(10) ** max(-shift, 0))
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    # The appended digit stands for all that were cut off, so that the rounding is right.
    rounded = context.normalize(Decimal(f"{'-' * (value < 0)}{leading}{int(rest != 0)}e{-shift - 1}"))
    return f"{rounded:f}" if -5 <= rounded.adjusted() < digits else f"{rounded:e}"


def brief(value: Any, width: int = 40) -> str:
    """Text that fits in a message: a long rational is rounded and marked so, and anything else is cut."""
    if isinstance(value, int | Fraction):
        if value.numerator.bit_length() + value.denominator.bit_length() > 3 * width:
            return f"≈{decimal(value, 12)}"
        return f"{value:,}" if isinstance(value, int) else text(value)
    full = text(value)
    return full if len(full) <= width else full[: width - 1] + "…"


def jsonable(value: Any) -> Any:
    """Plain data for `json.dumps`. Exact numbers become strings, and finite floats stay numbers."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Mapping):
        return {text(key): jsonable(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        fields = (field.name for field in dataclasses.fields(value))
        return {name: jsonable(getattr(value, name)) for name in fields if not name.startswith("_")}
    if hasattr(value, "tolist"):
        return jsonable(value.tolist())
    return [jsonable(item) for item in value] if isinstance(value, Iterable) else text(value)
