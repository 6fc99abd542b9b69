"""How far one row is pushed out: δ is the 1 − ε/m′ quantile of a·Z, for Z uniform on the unit cube."""

import contextlib
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

from exact.display import brief
from exact.errors import InputError, LimitError
from exact.numbers import is_symbolic, rational
from exact.relaxation.uniform_sum import UniformSum

RATIONAL_STEPS = 50_000
"""The work that the enlarged polytope spends on learning whether a δ is rational."""


def read_eps(eps: Any) -> Any:
    """ε as a `Fraction` in [0, 1/2), or as a SymPy expression that may lie there."""
    if is_symbolic(eps) and eps.free_symbols:
        wrong = eps.is_negative or (2 * eps - 1).is_nonnegative or eps.is_real is False
    else:
        eps = rational(eps, "eps")
        wrong = not 0 <= 2 * eps < 1
    if wrong:
        raise InputError(f"eps must lie in [0, 1/2), not {brief(eps)}")
    return eps


class Push:
    """The δ of a row with these coefficients. `level` is 1 − ε/m′, and 1/2 (no push) where m′ = 0 and ε > 0."""

    def __init__(self, weights: Iterable[Any], eps: Any, m_prime: int, digits: int, limit: int) -> None:
        self.law, self.digits = UniformSum(weights, limit=limit), digits
        self.level = Fraction(1) if eps == 0 else 1 - eps / m_prime if m_prime else Fraction(1, 2)
        self.is_symbolic = is_symbolic(self.level)

    @cached_property
    def exact(self) -> Any:
        """δ itself: a `Fraction` if it is rational, and otherwise a SymPy value."""
        if not self.is_symbolic and (value := self.law.rational_quantile(self.level)) is not None:
            return value
        return self.law.quantile(self.level)

    @cached_property
    def rounded(self) -> Fraction:
        """δ if it is found to be rational, and otherwise a decimal just above it."""
        with contextlib.suppress(LimitError):
            brief_law = UniformSum(self.law.weights, limit=min(self.law.limit, RATIONAL_STEPS))
            if (value := brief_law.rational_quantile(self.level)) is not None:
                return value
        return min(self.law.quantile_bounds(self.level, self.digits)[1], self.law.support[1])
