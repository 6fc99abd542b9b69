"""Probabilities, laws and limits as users pass them to a chain."""

import functools
import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeVar, cast

from exact.chains.building import is_hashable, unrounded
from exact.chains.table import State, shown
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.numbers import common_denominator, integer, rational

Function = TypeVar("Function", bound=Callable[..., Any])


def reads_limit(function: Function) -> Function:
    """Let a keyword `limit` be any form of a whole number, `math.inf` for none, or None for the default."""

    @functools.wraps(function)
    def reading(*args: Any, limit: Any = None, **options: Any) -> Any:
        if limit is not None:
            options["limit"] = 2**55 if limit == math.inf else integer(limit, "limit", least=0)
        return function(*args, **options)

    return cast(Function, reading)


def read_probability(value: Any, name: str) -> Fraction:
    """A number from 0 to 1."""
    if not 0 <= (number := rational(value, name)) <= 1:
        raise InputError(f"{name} must lie between 0 and 1, not {brief(value)}")
    return number


def read_law(law: Any, name: str) -> dict[State, Fraction]:
    """A dict of probabilities, without its zeros. Rounded decimals are read as in a matrix."""
    if not isinstance(law, Mapping):
        raise InputError(f"{name} must have the form {{state: probability}}, not {brief(law)}")
    masses = {x: p if type(p) is Fraction else rational(p, f"{name}[{shown(x)}]") for x, p in law.items()}
    weights, total = common_denominator(masses.values())
    if sum(weights) != total and sum((masses := unrounded(law, masses)).values()) != 1:
        raise InputError(f"{name} sums to {brief(Fraction(sum(weights), total))}, not 1")
    if min(weights) < 0:
        raise InputError(f"{name} has the negative probability {brief(min(masses.values()))}")
    return {x: p for x, p in masses.items() if p}


def read_start(start: Any) -> dict[State, Fraction]:
    """A state or a dict of probabilities, as a law."""
    return {start: Fraction(1)} if is_hashable(start) else read_law(start, "start")


def read_digits(digits: Any) -> int:
    """A number of significant digits."""
    count = integer(digits, "digits", least=1)
    refuse_past(10**6, count, "{} digits are wanted", "ask for fewer")
    return count
