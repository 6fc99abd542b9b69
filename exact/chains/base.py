"""What a chain is: its states and steps, and the structure of their graph."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from exact.chains import powers, stationary, transforms
from exact.chains.arguments import read_start, reads_limit
from exact.chains.building import Entries
from exact.chains.by_state import ByState
from exact.chains.powers import Start
from exact.chains.table import State, Table, shown
from exact.errors import InputError, NotUniqueError, refuse_past
from exact.linalg.sparse import MEMORY_LIMIT

if TYPE_CHECKING:
    import networkx

    from exact.chains.markov import MarkovChain

Law = dict[State, Fraction]
Weights = Mapping[State, Any] | Sequence[Any] | Callable[[Any], Any]


class ChainBase(ABC):
    """The part of `Chain` that solves nothing, and the passage between users' labels and the table's numbers."""

    def __init_subclass__(cls) -> None:
        """Every method of every kind of chain reads its keyword `limit` in the same way."""
        for name, method in list(vars(cls).items()):
            if "limit" in (getattr(method, "__kwdefaults__", None) or ()):
                setattr(cls, name, reads_limit(method))

    @property
    @abstractmethod
    def table(self) -> Table:
        """The chain listed in full. A chain too large for that raises `LimitError`."""

    @abstractmethod
    def step(self, state: State) -> Law:
        """The law of the next state, without its zeros."""

    @abstractmethod
    def __contains__(self, state: Any) -> bool: ...

    @property
    def states(self) -> Sequence[State]:
        return list(self.table.states)

    @property
    def size(self) -> int:
        """The number of states."""
        return self.table.size

    def probability(self, x: State, y: State) -> Fraction:
        """The probability of a step from x to y."""
        law = self.step(x)
        if y not in self:
            raise InputError(f"{shown(y)} is not a state of the chain")
        return law.get(y, Fraction(0))

    def canonical_transition(self, x: State, y: State) -> tuple[State, State]:
        """The image of x → y under a symmetry of the chain. `check_trace` pools the states that are sent to one."""
        return x, y

    def explicit(self) -> "MarkovChain":
        """The same chain with its matrix listed."""
        from exact.chains.markov import MarkovChain

        return MarkovChain(self.table)

    @reads_limit
    def matrix(self, *, limit: int = MEMORY_LIMIT) -> list[list[Fraction]]:
        """The transition matrix, in the order of `states`."""
        refuse_past(limit, 8 * self.size**2, "the dense matrix needs {} bytes")
        zero, size = Fraction(0), self.table.size
        return [[row.get(j, zero) for j in range(size)] for row in map(self.table.step, range(size))]

    def graph(self) -> "networkx.DiGraph":
        """The possible steps, with their probabilities as `weight`."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from(self.table.states)
        graph.add_weighted_edges_from((x, y, p) for x in self.table.states for y, p in self.step(x).items())
        return graph

    # Structure

    def communicating_classes(self) -> list[list[State]]:
        """The sets of states that can reach each other, in the order of their first states."""
        return list(map(self._labels, self.table.structure.classes))

    def recurrent_classes(self) -> list[list[State]]:
        """The classes that the chain cannot leave."""
        return list(map(self._labels, self.table.structure.closed_classes))

    def transient_states(self) -> list[State]:
        return self._labels(np.flatnonzero(~self.table.structure.is_recurrent))

    def is_irreducible(self) -> bool:
        return len(self.table.structure.classes) == 1

    def period(self, state: State | None = None) -> int:
        """The gcd of the times at which the chain can return to `state`, by default one in the only closed class."""
        structure = self.table.structure
        i = self._only_class("period", "name a `state`")[0] if state is None else self.table.position(state)
        if period := int(structure.periods[structure.class_of[i]]):
            return period
        raise InputError(f"the chain never returns to {shown(state)}, so it has no period")

    def is_aperiodic(self) -> bool:
        """Whether every closed class has period 1."""
        structure = self.table.structure
        return bool((structure.periods[structure.class_of[structure.is_recurrent]] == 1).all())

    @reads_limit
    def diameter(self, *, limit: int = MEMORY_LIMIT) -> int | float:
        """The most steps that it takes to get from one state to another, or `math.inf`."""
        if not self.is_irreducible():
            return math.inf
        starts, structure = self.table.representatives, self.table.structure
        work = 30 * len(starts) * len(structure.sources)
        refuse_past(powers.WORK_PER_BYTE * limit, work, "the diameter takes about {} operations")
        return max(int(structure.steps_from(np.array([i])).max()) for i in starts)

    def is_reversible(self) -> bool:
        """Whether π(x) P(x, y) = π(y) P(y, x) throughout, for every stationary law π."""
        return stationary.is_reversible(self.table)

    # Between labels and numbers

    def _labels(self, numbers: Iterable[int]) -> list[State]:
        return [self.table.states[i] for i in numbers]

    def _by_state(self, values: Iterable[Any]) -> dict[State, Any]:
        return ByState(zip(self.table.states, values))

    def _mask(self, targets: Any) -> np.ndarray:
        mask = np.zeros(self.table.size, bool)
        if targets in self or isinstance(targets, str) or not isinstance(targets, Iterable):
            targets = [targets]
        mask[[self.table.position(state, "the target") for state in targets]] = True
        return mask

    def _start(self, start: Any) -> Start:
        return {self.table.position(state, "the start"): p for state, p in read_start(start).items()}

    def _values(self, function: Weights, name: str) -> dict[State, Any]:
        states = self.table.states
        function = function.to_dict() if hasattr(function, "to_dict") else function  # a pandas series, by its labels
        if callable(function):
            values = list(map(function, states))
        elif isinstance(function, Mapping):
            for state in function:
                self.table.position(state, f"in {name}, the key")
            if missing := [state for state in states if state not in function]:
                raise InputError(f"{name} has no value for the state {shown(missing[0])}")
            values = [function[state] for state in states]
        elif (
            isinstance(function, Set)
            or not isinstance(function, Iterable)
            or len(values := list(function)) != len(states)
        ):
            raise InputError(f"{name} must give one value for each of the {len(states):,} states, in order")
        return self._by_state(values)

    def _related(self, rows: transforms.Rows) -> "MarkovChain":
        from exact.chains.markov import MarkovChain

        return MarkovChain(Entries(rows, self.table.states))

    def _only_class(self, what: str, remedy: str) -> np.ndarray:
        classes = self.table.structure.closed_classes
        if len(classes) > 1:
            raise NotUniqueError(f"the chain has {len(classes):,} closed classes, each with its own {what}; {remedy}")
        return classes[0]
