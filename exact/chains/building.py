"""From what users give to a `Table`: entries are read exactly, and every row must sum to 1."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from exact.chains.table import State, Table, shown
from exact.display import brief, decimal
from exact.errors import InputError, refuse_past
from exact.numbers import common_denominator, matrix_rows, rational, simplest_between
from exact.progress import progress

STATE_LIMIT = 2_000_000
"""The default `limit` on the states that a kernel is explored to."""

SPREADSHEET_ERROR = Fraction(1, 10**14)

Row = dict[int, Any]


@dataclass(frozen=True)
class Entries:
    """The entries of a transition matrix as they were given, by row and column. Zeros may be left out."""

    rows: list[Row]
    states: Sequence[State]

    def row_name(self, i: int) -> str:
        """What an error calls row i."""
        return f"row {shown(self.states[i])}"

    def place(self, i: int, j: int) -> str:
        """What an error calls an entry."""
        return f"{self.row_name(i)}, column {shown(self.states[j])}"


def tabulate(entries: Entries, normalize: bool) -> tuple[Table, bool]:
    """The table, and whether rounded decimals had to be read as the simple fractions they stand for."""
    if not entries.rows:
        raise InputError("a chain needs at least one state")
    _check_distinct(entries.states)
    if any(getattr(x, "is_Rational", True) is False and not x.is_Number for row in entries.rows for x in row.values()):
        from exact.chains.symbolic import SymbolicTable

        return SymbolicTable(entries, normalize), False
    literal = _read(entries)
    if not isinstance(rows := _cleared(literal), int):
        return Table(rows, entries.states), False
    simplified = map(unrounded, entries.rows, literal)
    if not isinstance(faulty := _cleared(simplified), int):
        return Table(faulty, entries.states), True
    if not normalize:
        raise _not_stochastic(entries, literal, faulty if sum(literal[faulty].values()) != 1 else rows)
    for i, row in enumerate(literal):
        if not row:
            raise InputError(f"{entries.row_name(i)} is all zero, so it cannot be normalized")
    return Table(literal, entries.states), False


def from_matrix(matrix: Any, states: Iterable[State] | None) -> Entries:
    """The entries of any kind of square matrix. A pandas frame brings its own labels."""
    if hasattr(matrix, "columns"):
        matrix, names = _aligned(matrix)
        states = names if states is None else states
    if hasattr(matrix, "tocsr") or (
        isinstance(matrix, np.ndarray) and matrix.dtype.kind in "biuf" and matrix.ndim == 2
    ):
        (height, width), rows = matrix.shape, _nonzero_rows(matrix)
    else:
        dense = matrix_rows(matrix, "P")
        height, width, rows = len(dense), len(dense[0]) if dense else 0, [dict(enumerate(row)) for row in dense]
    if height != width:
        raise InputError(f"a transition matrix is square, but this one has {height} rows and {width} columns")
    if isinstance(states, set | frozenset):
        raise InputError("states must be in the order of the rows, and a set has no order")
    labels = range(height) if states is None else _labels(states)
    if len(labels) != height:
        raise InputError(f"states has {len(labels)} labels for {height} rows")
    return Entries(rows, labels)


def from_mapping(laws: Mapping[State, Any], states: Iterable[State] | None) -> Entries:
    """The entries of {state: {state: probability}}."""
    labels = _labels(laws if states is None else states)
    index = {state: i for i, state in enumerate(labels)}
    for state in [*labels, *laws]:
        if state not in index:
            raise InputError(f"{shown(state)} has a row but is not in `states`")
        if not isinstance(laws.get(state), Mapping):
            raise InputError(f"state {shown(state)} needs a row of the form {{state: probability}}")
        if strangers := [y for y in laws[state] if y not in index]:
            raise InputError(f"row {shown(state)} leads to {shown(strangers[0])}, which has no row of its own")
    return Entries([{index[y]: p for y, p in laws[state].items()} for state in labels], labels)


def from_graph(graph: Any, weight: str | None) -> Entries:
    """The weights of a NetworkX graph's edges, where every node has a way on."""
    rows = edge_weights(graph, weight)
    if rows == [{}]:
        rows = [{0: 1}]
    for node, row in zip(graph, rows):
        if not any(row.values()):
            raise InputError(f"no edge leaves node {shown(node)}; give it a loop if the walk should stay there")
    return Entries(rows, list(graph))


def edge_weights(graph: Any, weight: str | None) -> list[Row]:
    """A NetworkX graph's adjacency, by the numbers of its nodes. Parallel edges add up, and a loop counts once."""
    if not hasattr(graph, "is_directed"):
        raise InputError(f"expected a NetworkX graph, not {brief(graph)}")
    index = {node: i for i, node in enumerate(graph)}
    rows: list[Row] = [{} for _ in index]
    for x, y, data in graph.edges(data=True):
        value = data.get(weight, 1)
        if type(value) is not int and not getattr(value, "free_symbols", None):
            value = rational(value, f"the weight of the edge from {shown(x)} to {shown(y)}")
        if isinstance(value, int | Fraction) and value < 0:
            raise InputError(f"the edge from {shown(x)} to {shown(y)} has the negative weight {brief(value)}")
        i, j = index[x], index[y]
        for a, b in {(i, j)} if graph.is_directed() else {(i, j), (j, i)}:
            rows[a][b] = rows[a].get(b, 0) + value
    return rows


def from_kernel(step: Callable[[Any], Mapping[State, Any]], start: State, limit: int) -> Entries:
    """The entries for the states that can be reached from `start`, in the order they are found."""
    if not is_hashable(start):
        raise InputError(f"states must be hashable, such as tuples, but start is {type(start).__name__} {brief(start)}")
    states, index, rows, transitions = [start], {start: 0}, [], 0
    with progress("Exploring states") as advance:
        for state in states:
            law, row = step(state), {}
            if not isinstance(law, Mapping):
                raise InputError(f"step({shown(state)}) must give {{state: probability}}, not {brief(law)}")
            for target, p in law.items():
                if p and not (isinstance(p, str) and _is_zero(p)):
                    if target not in index:
                        index[target] = len(states)
                        states.append(target)
                    row[index[target]] = p
            rows.append(row)
            transitions += len(row)
            if len(states) > limit or transitions > 10 * max(limit, STATE_LIMIT):
                refuse_past(limit, len(states), "the kernel reaches at least {} states")
                refuse_past(10 * max(limit, STATE_LIMIT), transitions, "the kernel has at least {} transitions")
            advance()
    return Entries(rows, states)


def unrounded(raw: Mapping[Any, Any], literal: Mapping[Any, Fraction]) -> dict[Any, Fraction]:
    """The literal values, with each that was given as a decimal read as the simplest fraction near it."""
    return {j: _simplified(raw[j], x) for j, x in literal.items()}


def _aligned(frame: Any) -> tuple[Any, list[State] | None]:
    """A pandas frame with its columns in the order of its rows, and their labels. A CSV header's "1" is the row 1."""
    rows, columns = list(frame.index), list(frame.columns)
    for name in (lambda label: label, str):
        places = {name(label): j for j, label in enumerate(columns)}
        if len(places) == len(columns) and places.keys() == set(map(name, rows)):
            return frame.iloc[:, [places[name(label)] for label in rows]], rows
    if set(rows) & set(columns) and list(range(len(rows))) not in (rows, columns):
        stranger = next((x for x in rows + columns if (x in rows) != (x in columns)), None)
        cause = "a label is used twice" if stranger is None else f"{shown(stranger)} labels only one of them"
        raise InputError(f"the rows and columns must have the same labels, but {cause}")
    return frame, None


def _read(entries: Entries) -> list[Row]:
    """The positive entries, taken literally."""
    known: dict[tuple[type, Any], int | Fraction] = {}
    rows: list[Row] = []
    for i, raw in enumerate(entries.rows):
        rows.append(row := {})
        for j, value in raw.items():
            if type(value) not in (int, Fraction):
                if not is_hashable(value) or (key := (type(value), value)) not in known:
                    number = _number(value, entries, i, j)
                    known[key] = number.numerator if number.denominator == 1 else number
                value = known[key]
            if value.numerator > 0:
                row[j] = value
            elif value:
                raise InputError(f"{entries.place(i, j)} is negative: {brief(raw[j])}")
    return rows


def _number(value: Any, entries: Entries, i: int, j: int) -> Fraction:
    """`rational`, with the place spelt out only if an error needs it."""
    try:
        return rational(value, "")
    except InputError as error:
        raise InputError(f"{entries.place(i, j)}{error}") from None


def _cleared(rows: Iterable[Row]) -> list[Row] | int:
    """Each row as whole weights, or else the number of the first that does not sum to 1."""
    cleared = []
    for i, row in enumerate(rows):
        weights, total = common_denominator(row.values())
        if sum(weights) != total:
            return i
        cleared.append(dict(zip(row, weights)))
    return cleared


def _is_decimal(raw: Any) -> bool:
    if isinstance(raw, str):
        return "/" not in raw
    return isinstance(raw, float | np.floating | Decimal) or getattr(raw, "is_Float", False)


def _simplified(raw: Any, value: Fraction) -> Fraction:
    if not _is_decimal(raw):
        return value
    return simplest_between(value * (1 - SPREADSHEET_ERROR), value * (1 + SPREADSHEET_ERROR))


def _not_stochastic(entries: Entries, rows: list[Row], i: int) -> InputError:
    total = Fraction(sum(rows[i].values()))
    found = brief(total)
    if abs(total - 1) < 1e-9:
        found = f"1 {'+' if total > 1 else '-'} {decimal(abs(total - 1), 2)}"
    elif total.denominator > 1 and not found.startswith("≈") and any(map(_is_decimal, entries.rows[i].values())):
        found += f" = {decimal(total, 12)}"
    columns = [0.0] * len(rows)
    for row in rows:
        for j, x in row.items():
            columns[j] += min(x, 2)
    if all(math.isclose(column, 1) for column in columns) and abs(total - 1) > 1e-6:
        remedy = "the columns do, so the matrix may need transposing"
    else:
        remedy = (
            "give exact fractions, or `normalize` to rescale each row" if total else "an absorbing state needs a loop"
        )
    return InputError(f"the matrix is not stochastic: {entries.row_name(i)} sums to {found}, not 1; {remedy}")


def _nonzero_rows(matrix: Any) -> list[Row]:
    refuse_past(10**8, matrix.shape[0], "the matrix has {} rows", "that is more than any question here can take")
    if hasattr(matrix, "tocsr"):
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
        parts = zip(np.split(matrix.indices, matrix.indptr[1:-1]), np.split(matrix.data, matrix.indptr[1:-1]))
    else:
        parts = zip(*zip(*((np.flatnonzero(row), row[row != 0]) for row in np.asarray(matrix))))
    narrow = matrix.dtype in (np.float32, np.float16)  # as Python floats, these would print with more digits
    return [dict(zip(columns.tolist(), values if narrow else values.tolist())) for columns, values in parts]


def _labels(states: Iterable[State]) -> list[State]:
    if not isinstance(states, Iterable):
        raise InputError(f"states must be a sequence of labels, not {brief(states)}")
    labels = [state.item() if isinstance(state, np.generic) else state for state in states]
    if unfit := [state for state in labels if not is_hashable(state)]:
        raise InputError(f"states must be hashable, such as tuples, but one is {type(unfit[0]).__name__}")
    return labels


def _check_distinct(states: Sequence[State]) -> None:
    seen = set()
    for state in states:
        if state in seen:
            raise InputError(f"the state {shown(state)} is named twice")
        seen.add(state)


def is_hashable(value: Any) -> bool:
    """Whether the value can be a state."""
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _is_zero(text: str) -> bool:
    return rational(text, "a probability") == 0
