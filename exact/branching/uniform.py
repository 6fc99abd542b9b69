"""What `rng.random()` returns: a uniform number that is never drawn, only narrowed by each comparison.

Knowing that u lies in (low, high), the question "u < t?" is a choice with chance (t - low) / (high - low).
Shifts, scalings and logarithms of u pass the question down to it.
"""

import functools
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from exact.branching.chance import NEAR, Chance, measured
from exact.branching.path import Path

_ADVICE = "compare it with a threshold, after adding, scaling or `np.log` (not `math.log`) if need be"


def _refusing(use: str) -> Callable[..., NoReturn]:
    return lambda self, *_: self._refuse(use)


def _elementwise(method: Callable[["Undrawn", Any], Any], dtype: type = object) -> Callable[["Undrawn", Any], Any]:
    """The method, spread over an array. With a NumPy operand the result is NumPy's, whose truths differ under ~, +."""

    @functools.wraps(method)
    def spread(self: "Undrawn", other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return np.array([spread(self, x) for x in other.flat], dtype).reshape(other.shape)[()]
        result, is_numpy = method(self, other), self._is_numpy or isinstance(other, np.generic)
        if isinstance(result, Undrawn):
            result._is_numpy = is_numpy
            return result
        return np.asarray(result)[()] if is_numpy else result

    return spread


def _comparison(compare: Callable[[Any, Any], bool]) -> Callable[["Undrawn", Any], Any]:
    def method(self: "Undrawn", other: Any) -> bool:
        if other is self:  # as `np.searchsorted` asks
            return compare(0, 0)
        if isinstance(other, float | np.floating) and not math.isfinite(other):
            return compare(0.0, other)
        return self._below(*self._read(other, "a comparison")) == compare(0, 1)

    return _elementwise(method, bool)


class Undrawn:
    """A continuous random number, known only through comparisons. A `slack` is an absolute doubt."""

    __array_priority__ = 1  # NumPy then leaves its operators to ours

    def __init__(self, path: Path, call: str, is_numpy: bool) -> None:
        self._path, self._call, self._is_numpy = path, call, is_numpy

    def _below(self, threshold: Fraction, slack: Fraction) -> bool:
        raise NotImplementedError

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    @_elementwise
    def __add__(self, other: Any) -> "Undrawn":
        return _Shifted(self, *self._read(other, "a sum"))

    @_elementwise
    def __mul__(self, other: Any) -> "Undrawn | float":
        factor, slack = self._read(other, "a product")
        return _Scaled(self, factor, slack / abs(factor)) if factor else 0.0

    @_elementwise
    def __truediv__(self, other: Any) -> "Undrawn":
        divisor, slack = self._read(other, "a quotient")
        return _Scaled(self, 1 / divisor, slack / abs(divisor))

    def __neg__(self) -> "Undrawn":
        return _Scaled(self, Fraction(-1), Fraction(0))

    def __sub__(self, other: Any) -> "Undrawn":
        return self + -other

    def __rsub__(self, other: Any) -> "Undrawn":
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def __abs__(self) -> "Undrawn":
        return -self if self < 0 else self

    def log(self) -> "Undrawn":
        """The natural logarithm, which `np.log` calls."""
        if self < 0:
            self._refuse("the logarithm of a negative number")
        return _Logarithm(self)

    def __floor__(self) -> int:
        low, high = -1, 1
        while self < low:
            low *= 2
        while self > high:
            high *= 2
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self < middle else (middle, high)
        return low

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __int__(self) -> int:
        return math.ceil(self) if self < 0 else math.floor(self)

    def __round__(self, digits: int | None = None) -> int:
        if digits is not None:
            self._refuse("`round` to decimals")
        return math.floor(self + Fraction(1, 2))

    __trunc__ = __int__
    __float__ = _refusing("`float()` or a function of `math`")
    __hash__ = _refusing("a state or key")
    __bool__ = _refusing("a truth test")
    __pow__ = __rpow__ = _refusing("a power")
    __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _refusing("a division")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse(f"`{name}`")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_path"}

    def _read(self, other: Any, use: str) -> tuple[Fraction, Fraction]:
        if isinstance(other, Undrawn):
            self._refuse(f"{use} with another continuous draw")
        value, doubt = measured(other, f"the number that meets {self._call} in {use}")
        return value, abs(value) * int(doubt)

    def _refuse(self, use: str) -> NoReturn:
        self._path.refuse(f"{self._call} in {use}", _ADVICE)


class Uniform(Undrawn):
    """Uniform on (0, 1)."""

    def __init__(self, path: Path, call: str, is_numpy: bool) -> None:
        super().__init__(path, call, is_numpy)
        self._low = self._low_slack = self._high_slack = Fraction(0)
        self._high = Fraction(1)

    def _below(self, threshold: Fraction, slack: Fraction) -> bool:
        under, over = threshold - self._low, self._high - threshold
        # A threshold that only rounding parts from an end is that end: 0.1 added ten times is 1.
        blur = min(slack, abs(threshold)) * Fraction(NEAR) if slack else 0
        if under <= blur or over <= blur:
            return under > over
        width = Chance(self._high - self._low, float((self._low_slack + self._high_slack) / (under + over)))
        parts = (
            Chance(under, float((slack + self._low_slack) / under)),
            Chance(over, float((slack + self._high_slack) / over)),
        )
        if self._path.weigh([part / width for part in parts]):
            self._low, self._low_slack = threshold, slack
            return False
        self._high, self._high_slack = threshold, slack
        return True


class _Shifted(Undrawn):
    def __init__(self, inner: Undrawn, shift: Fraction, slack: Fraction) -> None:
        super().__init__(inner._path, inner._call, inner._is_numpy)
        self._inner, self._shift, self._slack = inner, shift, slack

    def _below(self, threshold: Fraction, slack: Fraction) -> bool:
        return self._inner._below(threshold - self._shift, slack + self._slack)


class _Scaled(Undrawn):
    def __init__(self, inner: Undrawn, factor: Fraction, doubt: Fraction) -> None:
        super().__init__(inner._path, inner._call, inner._is_numpy)
        self._inner, self._factor, self._doubt = inner, factor, doubt

    def _below(self, threshold: Fraction, slack: Fraction) -> bool:
        slack = (slack + abs(threshold) * self._doubt) / abs(self._factor)
        return self._inner._below(threshold / self._factor, slack) == (self._factor > 0)


class _Logarithm(Undrawn):
    def __init__(self, inner: Undrawn) -> None:
        super().__init__(inner._path, inner._call, True)
        self._inner = inner

    def _below(self, threshold: Fraction, slack: Fraction) -> bool:
        power, _ = measured(math.exp(max(Fraction(-800), min(threshold, Fraction(700)))), "a threshold")
        return self._inner._below(power, power * (1 + slack))
