"""Chains that are given by a rule, and listed only if an exact question asks for it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from exact.chains import building
from exact.chains.arguments import read_law, read_probability
from exact.chains.base import Law
from exact.chains.building import STATE_LIMIT
from exact.chains.chain import Chain
from exact.chains.table import State, Table, shown
from exact.display import brief
from exact.errors import InputError, refuse_past


class LazyChain(Chain):
    """The chain with `step(x) -> {y: probability}` on the states that `start` leads to.

    It can be sampled at any size. An exact question lists it first, and raises `LimitError` past `limit` states, at
    once if `size` says so. `draw(x, rng) -> y` is a quicker way to take one step, and `contains(x)` tells a state.

    >>> walk = LazyChain(lambda x: {(x + 1) % 10**30: "1/2", x: "1/2"}, start=0, size=10**30)
    >>> walk.step(7)
    {8: Fraction(1, 2), 7: Fraction(1, 2)}
    """

    path: Callable[[Any, Sequence[int], Any], list[Any]] | None = None
    """A subclass may give `path(x, gaps, rng)`, the state after each of so many further steps, quicker than `draw`."""

    def __init__(
        self,
        step: Callable[[Any], Mapping[Any, Any]],
        start: State,
        *,
        draw: Callable[[Any, Any], State] | None = None,
        contains: Callable[[Any], bool] | None = None,
        size: int | None = None,
        limit: int = STATE_LIMIT,
    ) -> None:
        self.start, self.draw, self.limit = start, draw, limit
        self._step, self._contains, self._size = step, contains, size

    @functools.cached_property
    def table(self) -> Table:
        refuse_past(
            self.limit, self._size or 0, "the chain has {} states", "sample it, or build it with a larger `limit`"
        )
        return building.tabulate(building.from_kernel(self._step, self.start, self.limit), normalize=False)[0]

    @property
    def size(self) -> int:
        return self._size or self.table.size

    def step(self, state: State) -> Law:
        if state not in self:
            raise InputError(f"{shown(state)} is not a state of the chain")
        return read_law(self._step(state), f"step({shown(state)})")

    def lazy(self, hold: Any = "1/2") -> "LazyChain":
        hold = read_probability(hold, "hold")
        step, draw = (
            functools.partial(self._held_step, hold),
            self.draw and functools.partial(_held_draw, hold, self.draw),
        )
        size = None if hold == 1 else self._size
        return LazyChain(step, self.start, draw=draw, contains=self._contains, size=size, limit=self.limit)

    def _held_step(self, hold: Fraction, x: State) -> Law:
        return held(self.step(x), x, hold)

    def __contains__(self, state: Any) -> bool:
        """Without `contains`, any hashable value counts until the chain has been listed."""
        if not building.is_hashable(state):
            return False
        if "table" in vars(self):
            return state in self.table.index
        return self._contains is None or self._contains(state)

    def __repr__(self) -> str:
        return f"<LazyChain: {brief(self._size) if self._size else 'unlisted'} states, from {shown(self.start)}>"


def held(law: Mapping[Any, Fraction], x: State, hold: Fraction) -> dict[Any, Fraction]:
    """The mixture that is x with probability `hold` and otherwise follows `law`, without its zeros."""
    mixture = {y: (1 - hold) * p for y, p in law.items()}
    mixture[x] = hold + mixture.get(x, 0)
    return {y: p for y, p in mixture.items() if p}


def _held_draw(hold: Fraction, draw: Callable[[Any, Any], State], x: State, rng: Any) -> State:
    return x if rng.random() < hold else draw(x, rng)
