"""Chains whose transitions are listed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from exact import latex
from exact.chains import building
from exact.chains.arguments import reads_limit
from exact.chains.base import Law
from exact.chains.building import STATE_LIMIT, Entries
from exact.chains.chain import Chain
from exact.chains.table import State, Table, shown
from exact.display import brief
from exact.errors import InputError

_PRINTED_STATES = 6


class MarkovChain(Chain):
    """A chain with rational transition probabilities, stored sparsely.

    `P` is nested lists, a NumPy, SciPy, pandas or SymPy matrix, or `{state: {state: probability}}`. `states` labels
    a matrix's rows, which are otherwise 0, 1, 2, …. Every row must sum to exactly 1, unless `normalize` rescales it.

    >>> chain = MarkovChain([["1/2", "1/2"], [0.25, 0.75]], states=["a", "b"])
    >>> chain.stationary()
    {'a': Fraction(1, 3), 'b': Fraction(2, 3)}
    >>> chain.mixing_time("1/100")
    4
    """

    reinterpreted = False
    """Whether rounded decimals, such as a spreadsheet's thirds, were read as the simple fractions they stand for."""

    def __init__(self, P: Any, states: Iterable[State] | None = None, normalize: bool = False) -> None:
        if not isinstance(P, Entries | Table):
            P = (building.from_mapping if isinstance(P, Mapping) else building.from_matrix)(P, states)
        if isinstance(P, Entries):
            P, self.reinterpreted = building.tabulate(P, normalize)
        self._table: Table = P

    @staticmethod
    def from_graph(G: Any, weight: str | None = "weight") -> "MarkovChain":
        """The walk that leaves a NetworkX node along an edge chosen by weight. A loop counts once."""
        return MarkovChain(building.from_graph(G, weight), normalize=True)

    @staticmethod
    @reads_limit
    def from_kernel(
        step: Callable[[Any], Mapping[Any, Any]], start: State, *, normalize: bool = False, limit: int = STATE_LIMIT
    ) -> "MarkovChain":
        """The chain with `step(x) -> {y: probability}`, on the at most `limit` states that `start` leads to."""
        return MarkovChain(building.from_kernel(step, start, limit), normalize=normalize)

    @staticmethod
    @reads_limit
    def from_sampler(step: Callable[[Any, Any], Any], start: Any, *, limit: int | None = None) -> "MarkovChain":
        """The exact chain of ordinary sampler code, `step(x, rng) -> y`, run through every branch of its choices.

        `limit` bounds the states, and the branches from any one.
        """
        from exact.branching import label, labelled, step_law

        sampler, options = labelled(step, start), {} if limit is None else {"limit": limit}
        return MarkovChain.from_kernel(
            lambda x: step_law(sampler, x, **options), label(start), limit=limit or STATE_LIMIT
        )

    @staticmethod
    def from_rows(rows: Sequence[Mapping[int, Any]], states: Iterable[State]) -> "MarkovChain":
        """The quick way in, unchecked: row i is {j: positive `int` or `Fraction` weight}, on a scale of its own."""
        return MarkovChain(Table(rows, states))

    def subs(self, values: Mapping[Any, Any]) -> "MarkovChain":
        """The chain with numbers or expressions put in for SymPy symbols, given as {symbol: value}."""
        from exact.chains.symbolic import exact_expression

        if strangers := [symbol for symbol in values if not hasattr(symbol, "free_symbols")]:
            raise InputError(f"`subs` takes SymPy symbols as keys, not {shown(strangers[0])}")
        values = {symbol: exact_expression(value, f"the value of {symbol}") for symbol, value in values.items()}
        rows = map(self._table.step, range(self.size))
        return self._related([{j: exact_expression(p, "").xreplace(values) for j, p in row.items()} for row in rows])

    @property
    def table(self) -> Table:
        return self._table

    def step(self, state: State) -> Law:
        return {self._table.states[j]: p for j, p in self._table.step(self._table.position(state)).items()}

    def __contains__(self, state: Any) -> bool:
        return building.is_hashable(state) and state in self._table.index

    def _repr_latex_(self) -> str:
        shown = range(min(self.size, latex.SHOWN + 1))
        labels = [latex.label(self._table.states[i]) for i in shown]
        rows = [[latex.number(row.get(j, 0)) for j in shown] for row in map(self._table.step, shown)]
        return latex.display(latex.table(["P", *labels], [[name, *row] for name, row in zip(labels, rows)]))

    def __repr__(self) -> str:
        if self.size <= _PRINTED_STATES:
            rows = "; ".join(" ".join(map(brief, row)) for row in self.matrix())
            return f"<MarkovChain on {brief(self._table.states, 60)}: [{rows}]>"
        transitions = len(self._table.given.values)
        return f"<MarkovChain: {self.size:,} states {brief(self._table.states[:20], 60)}, {transitions:,} transitions>"
