"""Chains on the integers 0, 1, …, n. Their probabilities may be SymPy expressions."""

import functools
import itertools
from collections.abc import Callable, Mapping
from fractions import Fraction
from numbers import Integral
from typing import Any

from exact.chains import Chain, MarkovChain
from exact.chains.building import STATE_LIMIT
from exact.display import brief
from exact.errors import InputError
from exact.models.arguments import read_chance
from exact.models.model import Model, listed_if_symbolic, stepwise
from exact.numbers import integer

LISTED_TRANSITIONS = 30_000
"""Up to this many transitions, a chain on integers is listed as it is built, and then sampled by compiled code."""


def two_state(p: Any, q: Any) -> MarkovChain:
    """From 0 to 1 with probability p, and back with probability q.

    >>> import sympy
    >>> two_state(*sympy.symbols("p q")).stationary()
    {0: q/(p + q), 1: p/(p + q)}
    """
    p, q = read_chance(p, "p"), read_chance(q, "q")
    return MarkovChain([[1 - p, p], [q, 1 - q]])


def gamblers_ruin(n: int, p: Any = "1/2", *, limit: int = STATE_LIMIT) -> Chain:
    """Up with probability p and otherwise down, until 0 or n is reached.

    >>> gamblers_ruin(10).absorption_times()[3]
    Fraction(21, 1)
    """
    n, p = integer(n, "n", least=1), read_chance(p, "p")
    return _with_two_ways(n, lambda x: (x + 1, x - 1) if 0 < x < n else (x, x), p, limit, start=n // 2)


def reflecting_walk(n: int, p: Any = "1/2", *, limit: int = STATE_LIMIT) -> Chain:
    """Up with probability p and otherwise down, but always from 0 to 1 and from n to n - 1."""
    n, p = integer(n, "n", least=1), read_chance(p, "p")
    return _with_two_ways(n, lambda x: (x + 1 if x < n else n - 1, abs(x - 1)), p, limit)


def winning_streak(n: int, p: Any = "1/2", *, limit: int = STATE_LIMIT) -> Chain:
    """Up with probability p, though never past n, and otherwise back to 0."""
    n, p = integer(n, "n", least=1), read_chance(p, "p")
    return _with_two_ways(n, lambda x: (min(x + 1, n), 0), p, limit)


def ehrenfest(n: int, *, limit: int = STATE_LIMIT) -> Chain:
    """The balls in the first of two urns, when one of all n balls changes urn at each step."""
    n = integer(n, "n", least=1)
    return on_integers(
        n + 1,
        lambda x: {y: Fraction(balls, n) for y, balls in ((x - 1, x), (x + 1, n - x)) if balls},
        lambda x, u: x - 1 if u < x / n else x + 1,
        2 * n,
        limit,
    )


def birth_death(n: int, up: Any, down: Any, *, limit: int = STATE_LIMIT) -> Chain:
    """Up and down with these probabilities, constants or functions of the state. Otherwise, and at the ends, stay."""
    n = integer(n, "n", least=1)

    def rate(given: Any, name: str, x: int) -> Any:
        return read_chance(given(x) if callable(given) and not hasattr(given, "free_symbols") else given, name)

    def step(x: int) -> dict[int, Any]:
        law = {x + 1: rate(up, f"up at {brief(x)}", x)} if x < n else {}
        law |= {x - 1: rate(down, f"down at {brief(x)}", x)} if x else {}
        if isinstance(total := sum(law.values()), Fraction) and total > 1:
            raise InputError(f"up and down at {brief(x)} sum to {brief(total)}, which is more than 1")
        return law | {x: 1 - total}

    @functools.lru_cache(maxsize=2**16)
    def thresholds(x: int) -> list[float]:
        law = step(x)
        return [*map(float, itertools.accumulate([law.get(x + 1, 0), law.get(x - 1, 0)]))]

    def move(x: int, u: float) -> int:
        rise, change = thresholds(x)
        return x + 1 if u < rise else x - 1 if u < change else x

    return on_integers(n + 1, step, move, 3 * n, limit, parameters=(*step(0).values(), *step(1).values()))


def on_integers(
    size: int,
    step: Callable[[int], Mapping[int, Any]],
    move: Callable[[int, float], int],
    transitions: int,
    limit: int,
    start: int = 0,
    parameters: tuple[Any, ...] = (),
) -> Chain:
    """The chain on range(size) with this law of a step, and this way to take one from a uniform number."""
    model = Model(
        step,
        start,
        path=stepwise(move),
        listing=lambda: range(size),
        contains=lambda x: isinstance(x, Integral) and 0 <= int(x) < size,
        size=size,
        limit=limit,
    )
    small = transitions <= LISTED_TRANSITIONS and size <= limit
    return model.explicit() if small else listed_if_symbolic(model, *parameters)


def _with_two_ways(n: int, ways: Callable[[int], tuple[int, int]], p: Any, limit: int, start: int = 0) -> Chain:
    """From x to the first of `ways(x)` with probability p, and otherwise to the second."""
    q, rounded = 1 - p, float(p) if isinstance(p, Fraction) else 0.0

    def step(x: int) -> dict[int, Any]:
        first, second = ways(x)
        return {first: 1} if first == second else {first: p, second: q}

    return on_integers(n + 1, step, lambda x, u: ways(x)[0 if u < rounded else 1], 2 * n, limit, start, (p,))
