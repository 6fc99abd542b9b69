"""What the named chains are built on: a lazy chain that knows its states, and runs many steps at a time."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from exact.chains import Chain, LazyChain, building
from exact.chains.arguments import read_probability
from exact.chains.building import STATE_LIMIT, Entries
from exact.chains.table import State, Table, shown
from exact.errors import InputError, LimitError, refuse_past
from exact.progress import progress

Path = Callable[[Any, Sequence[int], Any], list[Any]]
Edit = tuple[Any, Any]
"""(where, value), for `x[where] = value`. `where` is an index or a slice."""
Proposal = tuple[Sequence[Edit], Hashable]

STAY: Proposal = ((), None)
_BLOCK = 4096
_CELLS_A_STATE = 32
_MEMORIES = 500
_REMEDY = "sample it, or build it with a larger `limit`"


class Model(LazyChain):
    """A chain on all the states that `listing()` gives, whether or not `start` leads to them.

    `path(state, gaps, rng)` gives the state after each of so many further steps. Where counting the states is hard,
    `at_least()` gives lower bounds on their number, quick ones first, so that a huge model is still refused at once.
    """

    path: Path

    def __init__(
        self,
        step: Callable[[Any], Mapping[Any, Any]],
        start: State,
        *,
        path: Path,
        listing: Callable[[], Iterable[State]],
        contains: Callable[[Any], bool],
        size: int | None = None,
        at_least: Callable[[], Iterable[int]] = tuple,
        limit: int = STATE_LIMIT,
    ) -> None:
        super().__init__(
            step, start, draw=lambda x, rng: path(x, (1,), rng)[0], contains=contains, size=size, limit=limit
        )
        self.path, self._listing, self._at_least, self._is_state = path, listing, at_least, contains
        if start not in self:
            raise InputError(f"the start {shown(start)} is not a state of the chain")

    @property
    def states(self) -> list[State]:
        return list(self._listed)

    @property
    def size(self) -> int:
        return self._size or len(self._listed)

    @functools.cached_property
    def table(self) -> Table:
        states, rows, transitions = self._listed, [], 0
        most = 10 * max(self.limit, STATE_LIMIT)
        typical = sorted(len(self._step(states[len(states) * k // 4])) for k in (1, 2, 3))[1]
        refuse_past(most, typical * len(states), "the chain has about {} transitions", _REMEDY)
        index = {state: i for i, state in enumerate(states)}
        with progress("Listing transitions", len(states)) as advance:
            for state in states:
                rows.append({index[y]: p for y, p in self._step(state).items()})
                transitions += len(rows[-1])
                refuse_past(most, transitions, "the chain has at least {} transitions", _REMEDY)
                advance()
        return building.tabulate(Entries(rows, states), normalize=False)[0]

    def lazy(self, hold: Any = "1/2") -> "Model":
        hold = read_probability(hold, "hold")
        moving = float(1 - hold)
        return Model(
            functools.partial(self._held_step, hold),
            self.start,
            path=lambda x, gaps, rng: self.path(x, rng.binomial(gaps, moving).tolist(), rng),
            listing=self._listing,
            contains=self._is_state,
            size=self._size,
            at_least=self._at_least,
            limit=self.limit,
        )

    @functools.cached_property
    def _listed(self) -> list[State]:
        refuse_past(self.limit, self._size or 0, "the chain has {} states", _REMEDY)
        width = len(self.start) if isinstance(self.start, tuple) else 1
        room = min(self.limit, _CELLS_A_STATE * max(self.limit, STATE_LIMIT) // max(width, 1))
        for bound in [self._size] if self._size else self._at_least():
            refuse_past(room, bound, "the chain has at least {} states", _REMEDY)
        states: list[Any] = list(itertools.islice(self._listing(), room + 1))
        refuse_past(room, len(states), "the chain has at least {} states", _REMEDY)
        return sorted(states) if self._size is None and _is_numeric(self.start) else states


def local_chain(
    propose: Callable[[Any, int], Proposal],
    moves: int,
    start: tuple[Any, ...],
    *,
    contains: Callable[[Any], bool],
    chance: Callable[[Any], Any] = lambda key: 1,
    listing: Callable[[], Iterable[State]] | None = None,
    limit: int,
    **sizes: Any,
) -> Model:
    """A chain on tuples. A step picks k uniformly below `moves`, and takes `edits, key = propose(x, k)`.

    Then with probability `chance(key)` it makes one of the edits, chosen uniformly. The exact law and the sampler
    both come from this rule. Without a `listing`, the states are those that the edits lead to from `start`.
    """
    if not moves:
        propose, moves = lambda x, k: STAY, 1
    rounded = functools.cache(lambda key: float(chance(key)))
    share = functools.cache(lambda key, options: chance(key) * Fraction(1, moves * options))

    def successors(x: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], tuple[Hashable, int]]]:
        refuse_step(moves * len(x), limit)
        for k in range(moves):
            edits, key = propose(x, k)
            for where, value in edits:
                y = list(x)
                y[where] = value
                yield tuple(y), (key, len(edits))

    def step(x: tuple[Any, ...]) -> dict[State, Any]:
        law: dict[State, Any] = {}
        kinds: Counter[tuple[Hashable, int]] = Counter()
        for y, kind in successors(x):
            if y != x:
                law[y] = law[y] + share(*kind) if y in law else share(*kind)
                kinds[kind] += 1
        return law | {x: 1 - sum(count * share(*kind) for kind, count in kinds.items())}

    def path(state: tuple[Any, ...], gaps: Sequence[int], rng: Any) -> list[State]:
        x, visited = list(state), list[State]()
        choices = in_blocks(lambda n: zip(rng.integers(moves, size=n).tolist(), *rng.random((2, n)).tolist()), gaps)
        for gap in gaps:
            changed = False
            for k, coin, pick in itertools.islice(choices, gap):
                edits, key = propose(x, k)
                if edits and coin < rounded(key):
                    where, value = edits[int(pick * len(edits))]
                    x[where], changed = value, True
            visited.append(state := tuple(x) if changed else state)
        return visited

    def reachable() -> Iterator[State]:
        queue, seen = [start], {start}
        yield start
        for x in queue:
            for y, _ in successors(x):
                if y not in seen:
                    seen.add(y)
                    queue.append(y)
                    yield y

    def is_state(x: Any) -> bool:
        return isinstance(x, tuple) and len(x) == len(start) and contains(x)

    return Model(step, start, path=path, listing=listing or reachable, contains=is_state, limit=limit, **sizes)


def partial_counts(first: Any, stages: Sequence[Any], extend: Callable[[Any, Any], Iterable[Any]]) -> Iterator[int]:
    """After each stage, a lower bound on the ways to have built a state so far.

    `extend(memory, stage)` gives what later stages need to know after each choice. Ways with the same memory are
    counted together, and only the commonest memories are kept.
    """
    ways, width = Counter([first]), max(1, min(_MEMORIES, _MEMORIES * 100 // len(stages)))
    for stage in stages:
        before, ways = ways.most_common(width), Counter()
        for memory, count in before:
            for later in extend(memory, stage):
                ways[later] += count
        yield ways.total()


def stepwise(move: Callable[[Any, float], Any]) -> Path:
    """The path of `move(x, u) -> y`, for a uniform number u."""

    def path(x: Any, gaps: Sequence[int], rng: Any) -> list[Any]:
        uniforms, visited = in_blocks(lambda n: rng.random(n).tolist(), gaps), []
        for gap in gaps:
            for u in itertools.islice(uniforms, gap):
                x = move(x, u)
            visited.append(x)
        return visited

    return path


def in_blocks(draw: Callable[[int], Iterable[Any]], gaps: Sequence[int]) -> Iterator[Any]:
    """The random choices for all the steps, drawn many at a time."""
    steps = sum(gaps)
    return itertools.chain.from_iterable(draw(min(_BLOCK, steps - done)) for done in range(0, steps, _BLOCK))


def listed_if_symbolic(model: Model, *parameters: Any) -> Chain:
    """A chain with symbols in it cannot be sampled, so it is listed at once."""
    if all(isinstance(x, int | Fraction) for x in parameters):
        return model
    try:
        return model.explicit()
    except LimitError as error:
        raise LimitError(f"{error} (to be sampled, it needs rational parameters, or floats)") from None


def refuse_step(cells: int, limit: int) -> None:
    """Refuse to write out a law of the next state that is too large."""
    refuse_past(_CELLS_A_STATE * max(limit, STATE_LIMIT), cells, "the law of one step may hold {} numbers", _REMEDY)


def exchange(i: int, j: int, first: Any, second: Any) -> Edit:
    """The edit that puts `first` at i and `second` at another place j."""
    return (slice(i, j + 1, j - i), (first, second)) if i < j else exchange(j, i, second, first)


def _is_numeric(state: Any) -> bool:
    return isinstance(state, tuple) and all(type(x) is int for x in state)
