"""Walks on chains: alias tables for a listed chain, and the chain's own rule for a lazy one."""

import bisect
import functools
import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from exact.chains import Chain, LazyChain
from exact.chains.table import Table, shown
from exact.errors import InputError
from exact.jit import kernel
from exact.numbers import integer_array
from numeric.walks.alias import alias_slots, successor
from numeric.walks.arguments import build
from numeric.walks.laws import FiniteLaw, Independent
from numeric.walks.streams import borrowed_generator
from numeric.walks.walk import Walk

_CACHE_BYTES = 2**20
_PREPARED: WeakKeyDictionary[Table, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()


def chain_walk(chain: Chain, method: str = "auto", **options: Any) -> Walk:
    """The chain's own steps, or for "exact" independent draws from its stationary law."""
    if hasattr(chain, "group"):
        from numeric.walks.groups import group_walk

        return group_walk(chain, method, **options)
    steps = RuleWalk if isinstance(chain, LazyChain) else AliasWalk
    return build({"auto": steps, "exact": _stationary_draws}, method, "a chain", chain, **options)


def label_array(labels: Sequence[Hashable]) -> np.ndarray:
    """Labels as a sampler gives them: int64 if they all fit, and otherwise one object in each cell."""
    if all(type(x) is int for x in labels):
        return integer_array(labels)
    return np.fromiter(labels, object, len(labels))


def checked_states(chain: Chain, points: Any) -> list[Hashable]:
    """A user's starting states. A tuple may come as a list or a row of an array."""
    from exact.branching import label

    states = [point if type(point) is int else label(point) for point in _listed(points)]
    if strangers := [state for state in states if state not in chain]:
        raise InputError(f"the start {shown(strangers[0])} is not a state of the chain")
    return states


class AliasWalk(Walk):
    """Constant time a step. Probabilities are rounded to floats, and a step that is impossible stays so."""

    method = "auto"

    def __init__(self, chain: Chain) -> None:
        self.chain, self.table = chain, chain.table
        if self.table not in _PREPARED:
            slots = alias_slots(self.table.given.starts, self.table.given.columns, self.table.floats)
            _PREPARED[self.table] = label_array(self.table.states), slots
        self.labels, self.slots = _PREPARED[self.table]
        self.dtype = self.labels.dtype

    def initial(self, chains: int, rng: np.random.Generator) -> np.ndarray:
        return np.zeros(chains, np.int64)

    def encode(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        return np.array([self.table.index[state] for state in checked_states(self.chain, points)], np.int64)

    def advance(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> None:
        path = np.empty(out.shape, np.int64)
        steps = out.size * thin
        depth = min(steps // (2 * self.table.size), 32)  # so that at most a quarter of what is drawn goes unused
        worthwhile = depth >= 8 and self.slots.nbytes > _CACHE_BYTES
        decks = np.zeros((self.table.size * worthwhile, depth), np.int32)
        _follow.sized(4 * steps)(self.table.given.starts, self.slots, decks, states, streams, thin, path)
        self.labels.take(path, out=out, mode="clip")


class RuleWalk(Walk):
    """A lazy chain's `path` or `draw`, or else a choice from its `step`, in plain Python."""

    method, cost, threaded = "auto", 5_000.0, False

    def __init__(self, chain: LazyChain) -> None:
        self.chain, self.dtype = chain, np.dtype(object)
        self._law = functools.lru_cache(maxsize=4096)(self._cumulative_law)

    def initial(self, chains: int, rng: np.random.Generator) -> np.ndarray:
        return self.encode([self.chain.start] * chains, rng)

    def encode(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        return np.fromiter(checked_states(self.chain, points), object)

    def advance(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> None:
        rng, path = borrowed_generator(streams), self.chain.path or self._path
        for c, state in enumerate(states):
            out[c] = np.fromiter(path(state, [thin] * out.shape[1], rng), object)
            states[c] = out[c, -1]

    def _path(self, state: Hashable, gaps: Sequence[int], rng: np.random.Generator) -> Iterator[Hashable]:
        draw = self.chain.draw or self._choose
        for gap in gaps:
            for _ in range(gap):
                state = draw(state, rng)
            yield state

    def _choose(self, state: Hashable, rng: np.random.Generator) -> Hashable:
        successors, sums = self._law(state)
        return successors[bisect.bisect_right(sums, rng.random() * sums[-1], hi=len(sums) - 1)]

    def _cumulative_law(self, state: Hashable) -> tuple[list[Hashable], list[float]]:
        law = self.chain.step(state)
        return list(law), list(itertools.accumulate(map(float, law.values())))


def _stationary_draws(chain: Chain) -> Walk:
    labels = label_array(chain.table.states)
    chain.table.require_numbers()
    law = FiniteLaw(chain.stationary().values())
    checked = functools.partial(checked_states, chain)
    return Independent(lambda size, rng: labels[law.draw(size, rng)], labels.dtype, (), 50, checked)


def _listed(points: Any) -> list[Any]:
    return points.tolist() if isinstance(points, np.ndarray) else list(points)


@kernel(_nrt=False)
def _follow(
    starts: np.ndarray,
    slots: np.ndarray,
    decks: np.ndarray,
    states: np.ndarray,
    streams: np.ndarray,
    thin: int,
    path: np.ndarray,
) -> None:
    """Each state may have a deck of successors drawn ahead, with their number in place 0.

    Look-ups for one deck do not wait for each other, so a table too large for the cache costs little more.
    """
    for c in range(len(states)):
        state, stream = states[c], streams[c]
        for i in range(path.shape[1]):
            for _ in range(thin):
                if not len(decks):
                    state = successor(starts, slots, state, stream)
                    continue
                deck = decks[np.uint64(state)]
                if deck[0] == 0:
                    for k in range(1, len(deck)):
                        deck[k] = successor(starts, slots, state, stream)
                    deck[0] = len(deck) - 1
                state = deck[np.uint64(deck[0])]
                deck[0] -= 1
            path[c, i] = state
        states[c] = state
