"""Adding up all the runs of a step into its law.

The runs form a tree of choices. Where runs meet again at the top of a loop, the tree folds into a finite graph of
junctions, and the law is where a walk on that graph ends.
"""

import copy
import functools
import operator
import random
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Number
from typing import Any

import numpy as np

from exact.branching.chance import Chance
from exact.branching.generator import StandIn
from exact.branching.loops import Watcher, fingerprint, generators_in
from exact.branching.path import DEPTH_LIMIT, NOT_A_FUNCTION, Halt, Path, Script, endless
from exact.display import brief
from exact.errors import InputError, LimitError, refuse_past

Step = Callable[[Any, Any], Any]

BRANCH_LIMIT = 200_000
"""The most runs of the step from one state."""

PLAIN_DEPTH, PLAIN_BRANCHES = 12, 2_000
"""Past either, the search starts again and watches for loops, which costs more for each run."""

REPLAYS = 3, 40
"""Whole runs that are held against the graph, if it is a tree and if runs were merged."""


def step_law(step: Step, state: Any, limit: int = BRANCH_LIMIT) -> dict[Hashable, Fraction]:
    """The exact law of `step(state, rng)`, where `rng` is a NumPy `Generator`.

    >>> def step(x, rng):
    ...     while True:
    ...         y = x + rng.integers(-1, 2)
    ...         if y >= 0:
    ...             return y if rng.random() < 1 / 3 else x
    >>> step_law(step, 0)
    {0: Fraction(5, 6), 1: Fraction(1, 6)}

    A use of `rng` with no exact account raises `InputError`, and more than `limit` branches raise `LimitError`.
    """
    return {outcome: chance.value for outcome, chance in step_chances(step, state, limit).items()}


def step_chances(step: Step, state: Any, limit: int = BRANCH_LIMIT) -> dict[Hashable, Chance]:
    """The law of `step(state, rng)`, with how far each probability rests on floats."""
    before = _global_generators()
    search = _Search(step, state, limit)
    try:
        rows = search.graph(watch=False) or search.graph(watch=True)
        if _global_generators() != before:
            raise InputError("the step draws from `np.random` or `random` directly; it must use its `rng` argument")
        return _absorb(rows)
    except (InputError, LimitError) as error:
        error.args = (f"from state {brief(label(state))}: {error}",)
        raise


def label(value: Any) -> Hashable:
    """A state as a key: NumPy's numbers become Python's, and lists and arrays become tuples."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if type(value) in (list, tuple):
        return tuple(x if type(x) is int else label(x) for x in value)
    return frozenset(value) if isinstance(value, set) else value


def labelled(step: Step, example: Any) -> Step:
    """The step as a function of labels. It is handed each state as an array, list or set if `example` is one.

    It raises `InputError` if it draws from a generator of its own.
    """
    own, is_mutable = generators_in(step), _is_mutable(example)
    unused = fingerprint(own)

    def guarded(state: Any, rng: Any) -> Any:
        outcome = step(_like(example, state) if is_mutable else state, rng)
        if own and fingerprint(own) != unused:
            raise InputError("the step draws from a generator of its own; it must use its `rng` argument")
        return outcome

    return guarded


def _like(example: Any, state: Any) -> Any:
    if isinstance(example, np.ndarray):
        array = np.array(state)
        return cast if np.array_equal(cast := array.astype(example.dtype), array) else array
    if type(example) in (list, tuple) and isinstance(state, tuple):
        parts = example if len(example) == len(state) else list(example[:1] or [None]) * len(state)
        return type(example)(map(_like, parts, state))
    return set(state) if isinstance(example, set) else state


@dataclass(frozen=True)
class _Junction:
    """A point at which runs meet: the start of the step, or the top of a loop in some state."""

    state: Hashable


_START = _Junction(None)
_Rows = dict[_Junction, dict[Hashable, Chance]]


class _Search:
    def __init__(self, step: Step, state: Any, limit: int) -> None:
        self.step, self.state, self.limit = step, state, limit
        self.rng, self.is_copied = StandIn(), _is_mutable(state)
        self.fingerprint = None if _is_plain(label(state)) else fingerprint(state)

    def graph(self, watch: bool) -> _Rows:
        """For each junction, the chance of each outcome or junction next. Empty if it turns out to need `watch`."""
        rows: _Rows = {_START: {}}
        junctions: list[tuple[_Junction, Script, int]] = [(_START, (), 0)]
        edges: dict[Hashable, list[tuple[Script, Hashable]]] = defaultdict(list)
        branches = 1
        for junction, prefix, stops in junctions:
            row, scripts = rows[junction], [prefix]
            while scripts:
                path = Path(scripts.pop(), len(prefix))
                watcher = Watcher(path, stops) if watch else None
                end = self._run(path, watcher)
                taken, known = tuple(path.taken), len(path.script)
                branches += sum(count - 1 for _, count in taken[known:])
                if not watch and (end is _START or len(taken) > PLAIN_DEPTH or branches > PLAIN_BRANCHES):
                    return {}
                refuse_past(self.limit, branches, "the step has at least {} branches")
                for depth, (_, count) in enumerate(taken[known:], known):
                    scripts += [(*taken[:depth], (option, count)) for option in range(count - 1, 0, -1)]
                row[end] = row[end] + path.chance if end in row else path.chance
                edges[junction].append((taken[len(prefix) :], end))
                if watcher and isinstance(end, _Junction) and end not in rows:
                    rows[end] = {}
                    junctions.append((end, taken, watcher.stops))
        self._replay(edges)
        return rows

    def _replay(self, edges: dict[Hashable, list[tuple[Script, Hashable]]]) -> None:
        """Walk the graph, and see that the step ends alike, twice in a row. One with a hidden memory does not."""
        guide = random.Random(0)
        for _ in range(REPLAYS[len(edges) > 1]):
            script, end = guide.choice(edges[_START])
            while end in edges and len(script) <= DEPTH_LIMIT:
                choices, end = guide.choice(edges[end])
                script += choices
            if len(script) <= DEPTH_LIMIT and any(self._run(Path(script)) != end for _ in range(2)):
                raise InputError(NOT_A_FUNCTION)

    def _run(self, path: Path, watcher: Watcher | None = None) -> Hashable:
        """The outcome or junction at which this path ends. An unwatched path that does not end gives the start."""
        self.rng._path = path
        state = copy.deepcopy(self.state) if self.is_copied else self.state
        try:
            end = label(watcher.run(self.step, state, self.rng) if watcher else self.step(state, self.rng))
            _require_state(end)
        except Halt:
            end = None
        except RecursionError:
            raise endless() from None
        except Exception as error:
            if not path.error and not (watcher and watcher.state):
                error.add_note(f"The step raised this from state {brief(self.state)}, on a branch that can occur.")
                raise
        if isinstance(path.error, LimitError) and not watcher:
            return _START
        if path.error:
            raise path.error
        if len(path.taken) < len(path.script):
            raise InputError(NOT_A_FUNCTION)
        if self.fingerprint and fingerprint(self.state) != self.fingerprint:
            raise InputError("the step changed its state in place; only an array, a list or a set may be changed so")
        return _Junction(watcher.state) if watcher and watcher.state else end


def _is_mutable(state: Any) -> bool:
    return any(map(_is_mutable, state)) if type(state) is tuple else isinstance(state, list | set | np.ndarray)


def _is_plain(state: Any) -> bool:
    return all(map(_is_plain, state)) if isinstance(state, tuple | frozenset) else isinstance(state, Number | str)


def _require_state(outcome: Any) -> None:
    if outcome is None:
        raise InputError("the step returned None on some branch; it must return the next state")
    try:
        hash(outcome)
    except TypeError:
        raise InputError(f"the step returned {brief(outcome)}, which is not hashable and so is no state") from None


def _absorb(rows: _Rows) -> dict[Hashable, Chance]:
    """Where a walk from the start ends, by removing the other junctions one at a time."""
    sources = defaultdict(set)
    for junction, row in rows.items():
        for end in row:
            sources[end].add(junction)
    for junction in list(rows)[1:]:
        row = rows.pop(junction)
        if row.pop(junction, None):
            if not row:
                raise InputError("the step can enter a loop that it never leaves")
            leaving = functools.reduce(operator.add, row.values())
            row = {end: chance / leaving for end, chance in row.items()}
        for source in sources.pop(junction) & rows.keys():
            into = rows[source]
            through = into.pop(junction)
            for end, chance in row.items():
                into[end] = into[end] + through * chance if end in into else through * chance
                sources[end].add(source)
    return rows[_START]


def _global_generators() -> tuple[Any, ...]:
    state: Any = np.random.get_state(legacy=False)["state"]
    return random.getstate(), [np.asarray(part).tobytes() for part in state.values()]
