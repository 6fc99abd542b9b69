"""Couplings: two copies of a chain that step together, each by the chain's own law."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from exact.chains.arguments import read_law
from exact.chains.building import STATE_LIMIT
from exact.chains.table import State, shown
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.numbers import rational

if TYPE_CHECKING:
    from exact.chains import Chain, MarkovChain

Pair = tuple[State, State]
Metric = Callable[[Any, Any], Any]

_MET = "met"


@dataclass(frozen=True)
class Contraction:
    """The largest ratio of the expected distance after a step to the distance before, and a pair that has it."""

    value: Fraction
    pair: Pair


class Coupling:
    """A joint step, `step(x, y) -> {(x′, y′): probability}`. Its marginals are checked wherever it is used.

    Copies that have met are taken to stay together.
    """

    def __init__(
        self, chain: "Chain", step: Callable[[Any, Any], Mapping[Any, Any]] | None = None, limit: int = STATE_LIMIT
    ) -> None:
        self.chain, self._limit = chain, limit
        self._marginal = functools.cache(chain.step)
        self._step = step

    def __reduce__(self) -> tuple[Any, ...]:
        return Coupling, (self.chain, self._step, self._limit)

    def step(self, x: State, y: State) -> dict[Pair, Fraction]:
        """The law of the next pair."""
        name = f"the coupling's step from {shown((x, y))}"
        joint: dict[Any, Fraction] = read_law((self._step or self._independently)(x, y), name)
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in joint):
            raise InputError(f"{name} must give pairs of states")
        for side, state in enumerate((x, y)):
            shortfall = dict(self._marginal(state))
            for pair, p in joint.items():
                shortfall[pair[side]] = shortfall.get(pair[side], Fraction(0)) - p
            for target, missing in shortfall.items():
                if missing:
                    right = self._marginal(state).get(target, Fraction(0))
                    move = f"{shown(state)} to {shown(target)}"
                    raise InputError(
                        f"{name} takes {move} with probability {brief(right - missing)}, not {brief(right)}"
                    )
        return joint

    def expected_distance(self, x: State, y: State, metric: Metric) -> Fraction:
        """The mean of `metric` after one step from (x, y)."""
        return sum((p * rational(metric(*pair), "a distance") for pair, p in self.step(x, y).items()), Fraction(0))

    def contraction(self, metric: Metric, pairs: Iterable[Pair] | None = None) -> Contraction:
        """The worst contraction of `metric` over all pairs, or over the given ones, as path coupling needs."""
        ratios = {}
        for x, y in self._pairs if pairs is None else pairs:
            if (before := rational(metric(x, y), "a distance")) <= 0:
                raise InputError(
                    f"the distance between {shown(x)} and {shown(y)} must be positive, not {brief(before)}"
                )
            ratios[x, y] = self.expected_distance(x, y, metric) / before
        if not ratios:
            raise InputError("a contraction needs a pair of distinct states")
        worst = max(ratios, key=ratios.__getitem__)
        return Contraction(ratios[worst], worst)

    def coalescence_times(self) -> dict[Pair, Any]:
        """For each pair of distinct states, the expected steps until the copies meet, or `math.inf`."""
        times: dict[Any, Any] = self._pair_chain.hitting_times([_MET])
        return {pair: times[pair] for pair in self._pairs}

    def coalescence_time(self, x: State | None = None, y: State | None = None) -> Any:
        """The expected steps until copies from x and y meet, by default for the worst pair."""
        if x is None and y is None:
            return max(self.coalescence_times().values(), default=Fraction(0))
        return self._chain_from(x, y).hitting_times([_MET])[_merged((x, y))]

    def apart_after(self, t: int, x: State, y: State) -> Fraction:
        """The probability that the copies have not met after t steps, which bounds the distance between their laws."""
        return 1 - self._chain_from(x, y).distribution(t, _merged((x, y)))[_MET]

    @functools.cached_property
    def _pairs(self) -> list[Pair]:
        refuse_past(self._limit, self.chain.size**2, "the coupling has {} pairs of states")
        return list(itertools.permutations(self.chain.states, 2))

    @functools.cached_property
    def _pair_chain(self) -> "MarkovChain":
        from exact.chains import MarkovChain

        return MarkovChain({pair: self._until_met(pair) for pair in [_MET, *self._pairs]})

    def _chain_from(self, x: State, y: State) -> "MarkovChain":
        """The pairs that (x, y) leads to, and the state of having met even if it does not."""
        from exact.chains import MarkovChain

        self._marginal(x), self._marginal(y)
        reached = MarkovChain.from_kernel(self._until_met, _merged((x, y)), limit=self._limit)
        return reached if _MET in reached else MarkovChain({z: self._until_met(z) for z in [_MET, *reached.states]})

    def _until_met(self, pair: Any) -> dict[Any, Fraction]:
        if pair == _MET:
            return {_MET: Fraction(1)}
        law: dict[Any, Fraction] = {}
        for target, p in self.step(*pair).items():
            law[_merged(target)] = law.get(_merged(target), 0) + p
        return law

    def _independently(self, x: State, y: State) -> dict[Pair, Fraction]:
        return {(u, v): p * q for u, p in self._marginal(x).items() for v, q in self._marginal(y).items()}


def _merged(pair: Pair) -> State:
    return _MET if pair[0] == pair[1] else pair
