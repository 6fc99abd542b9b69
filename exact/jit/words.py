"""Operations on machine words, as the interpreter runs them. `intrinsics` has their compiled forms.

Plain `+` and `*` on int64 are undefined on overflow in numba. So a kernel uses `add`, `sub` and `mul`, which raise
`OverflowError` once compiled, unless it has a proved bound. They also refuse -2^63, so negation, `abs` and division
are safe on their results.
"""

from typing import Any

_WORD = 2**64


def add(a: Any, b: Any) -> int:
    """a + b, checked."""
    return int(a) + int(b)


def sub(a: Any, b: Any) -> int:
    """a - b, checked."""
    return int(a) - int(b)


def mul(a: Any, b: Any) -> int:
    """a * b, checked."""
    return int(a) * int(b)


def add_low(a: Any, b: Any) -> int:
    """The low word of a + b, signed."""
    return _signed(int(a) + int(b))


def mul_low(a: Any, b: Any) -> int:
    """The low word of a * b, signed."""
    return _signed(int(a) * int(b))


def mul_high(a: Any, b: Any) -> int:
    """The high word of the signed product a * b."""
    return int(a) * int(b) >> 64


def mul_add(high: Any, low: Any, a: Any, b: Any) -> tuple[int, int]:
    """The words of a signed 128-bit total after adding a * b to it. Start from (0, 0)."""
    total = int(high) * _WORD + int(low) % _WORD + int(a) * int(b)
    return _signed(total >> 64), _signed(total)


def popcount(word: Any) -> int:
    """The number of ones among the word's 64 bits."""
    return (int(word) % _WORD).bit_count()


def trailing_zeros(word: Any) -> int:
    """The position of the word's lowest one, or 64 if it has none."""
    return popcount((int(word) & -int(word)) - 1)


def poll() -> None:
    """Let Ctrl-C out of a kernel on the main thread. It takes the GIL, so call it about once a millisecond."""


def _signed(value: int) -> int:
    return (value + _WORD // 2) % _WORD - _WORD // 2
