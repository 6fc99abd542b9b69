"""Markov chains in CSV, TSV, JSON, Matrix Market, and the explicit formats of PRISM and Storm."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from exact.chains import MarkovChain, building
from exact.chains.building import Entries
from exact.chains.table import shown
from exact.display import brief
from exact.errors import InputError
from exact.formats.delimited import Grid, Row, parse_grid, split_rows
from exact.formats.files import FilePath, naming, parse_json, read_text
from exact.formats.market import Entry, is_market, parse_market
from exact.formats.prism import parse_transitions

_TOTAL = re.compile(r"(grand |row |column )?(totals?|sums?):?", re.IGNORECASE)
_EDGE_HEADER = re.compile(
    r'^[^\w\n]*(from|source)[ ",;\t|]+(to|target)[ ",;\t|]+(p|prob|probability|weight|count|n)[^\w\n]*$',
    re.IGNORECASE | re.MULTILINE,
)


def read_chain(path: FilePath, normalize: bool = False) -> MarkovChain:
    """The chain in a file. Its rows must sum to 1, unless `normalize` rescales them.

    The file is Matrix Market if it has that banner, JSON if it is named or starts so, a list of transitions if it is
    named .tra, and otherwise a table: the matrix, or a line for each transition under `from,to,probability`. States are
    the table's labels, or else the integers from 0.
    """
    with naming(path):
        content, suffix = read_text(path), Path(path).suffix.lower()
        if is_market(content):
            height, width, listed = parse_market(content)
            if height != width:
                raise InputError(f"a transition matrix is square, but this one is {brief(height)} × {brief(width)}")
            entries = _from_list(height, listed, lambda i: f"row {i + 1}")
        elif suffix == ".json" or (suffix not in (".csv", ".tsv") and content.lstrip()[:1] in ("{", "[")):
            entries = _from_json(parse_json(content))
        elif suffix == ".tra":
            entries = _from_list(*parse_transitions(content), lambda i: f"state {i}")
        elif _EDGE_HEADER.search(content[:1000]):
            entries = _from_edges(split_rows(content))
        else:
            entries = _from_grid(parse_grid(content, square=True), blank_is_zero=not normalize)
        return MarkovChain(entries, normalize=normalize)


@dataclass(frozen=True)
class _Located(Entries):
    """Entries whose errors point into a file."""

    name_row: Callable[[int], str]
    name_entry: Callable[[int, int], str]

    def row_name(self, i: int) -> str:
        return self.name_row(i)

    def place(self, i: int, j: int) -> str:
        return self.name_entry(i, j)


def _from_list(size: int, listed: list[Entry], name: Callable[[int], str]) -> Entries:
    sources = {entry.row for entry in listed}
    if len(sources) < size:
        idle = next(i for i in range(size) if i not in sources)
        raise InputError(f"{name(idle)} has no transition; an absorbing state needs a loop of probability 1")
    rows: list[dict[int, Any]] = [{} for _ in range(size)]
    for i, j, value, line in listed:
        if j in rows[i]:
            raise InputError(f"line {line} repeats the transition of line {_line(listed, i, j)}")
        rows[i][j] = value
    return _Located(
        rows,
        range(size),
        lambda i: f"{name(i)} (from line {_line(listed, i, next(iter(rows[i])))})",
        lambda i, j: f"the probability on line {_line(listed, i, j)}",
    )


def _from_edges(rows: list[Row]) -> Entries:
    """A transition on each line below the header. States come in the order they are named, or of their numbers."""
    header = next((k for k, row in enumerate(rows) if _EDGE_HEADER.search(",".join(row.cells))), -1)
    edges = [(line, [cell for cell in cells if cell]) for line, cells in rows[header + 1 :]]
    if broken := [line for line, cells in edges if len(cells) != 3]:
        raise InputError(f"line {broken[0]} should be `from,to,probability`")
    labels = list(dict.fromkeys(label for _, cells in edges for label in cells[:2]))
    if _are_integers(labels):
        labels.sort(key=int)
    index, states = {label: i for i, label in enumerate(labels)}, _states(labels)
    listed = [Entry(index[x], index[y], p, line) for line, (x, y, p) in edges]
    return replace(_from_list(len(states), listed, lambda i: f"state {shown(states[i])}"), states=states)


def _line(listed: Iterable[Entry], i: int, j: int) -> int:
    return next(entry.line for entry in listed if entry[:2] == (i, j))


def _from_json(data: Any) -> Entries:
    """A matrix, {state: {state: p}}, or either under the key "P" beside optional "states"."""
    states = None
    if isinstance(data, dict):
        keys = {key.lower(): key for key in data}
        for name in ("p", "matrix", "transitions"):
            value = data.get(keys.get(name))
            if isinstance(value, list) or (
                isinstance(value, dict) and all(isinstance(x, dict) for x in value.values())
            ):
                data, states = value, data.get(keys.get("states"))
                break
    if states is not None:
        if not isinstance(states, list):
            raise InputError(f'"states" must be a list of labels, not {brief(states)}')
        states = list(map(_label, states))
    if isinstance(data, dict):
        return building.from_mapping(data, states and [str(state) for state in states])
    return building.from_matrix(data, states)


def _label(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_label, value))
    return float(value) if isinstance(value, Decimal) else value


def _from_grid(grid: Grid, blank_is_zero: bool) -> Entries:
    """Columns are matched to rows by their labels, whatever their order or letter case. Totals are dropped."""
    height, width = len(grid.rows), len(grid.rows[0].cells)
    kept, columns = list(range(height)), list(range(width))
    if height > 1 and grid.row_labels and _TOTAL.fullmatch(grid.row_labels[-1]):
        kept.pop()
    if width > 1 and grid.column_labels and _TOTAL.fullmatch(grid.column_labels[-1]):
        columns.pop()
    labels = None
    if grid.row_labels and grid.column_labels:
        labels = [grid.row_labels[i] for i in kept]
        columns = _matched(labels, {j: grid.column_labels[j] for j in columns})
    elif len(kept) != len(columns):
        raise InputError(f"a transition matrix is square, but this one has {len(kept)} rows and {len(columns)} columns")
    elif grid.row_labels:
        labels = [grid.row_labels[i] for i in kept]
    elif grid.column_labels:
        labels = [grid.column_labels[j] for j in columns]
    if labels and "" in labels:
        raise InputError(f"state number {labels.index('') + 1} has no label")
    rows = [{k: grid.rows[i].cells[j] or ("0" if blank_is_zero else "") for k, j in enumerate(columns)} for i in kept]
    states = _states(labels) if labels else range(len(kept))
    return _Located(
        rows,
        states,
        lambda i: f"line {grid.rows[kept[i]].line} (state {shown(states[i])})",
        lambda i, j: grid.place(kept[i], columns[j]),
    )


def _are_integers(labels: list[str]) -> bool:
    return all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label) for label in labels)


def _states(labels: list[str]) -> list[Any]:
    return list(map(int, labels)) if _are_integers(labels) else labels


def _endings(labels: list[str]) -> list[str]:
    """What is left of each label after the start that all share, such as "from " or "X"."""
    shared = next((k for k, letters in enumerate(zip(*labels)) if len(set(letters)) > 1), 0)
    return [label[shared:].casefold() for label in labels]


def _matched(states: list[str], columns: dict[int, str]) -> list[int]:
    """The column of each state."""
    fold = str.casefold if len({state.casefold() for state in states}) == len(set(states)) else str
    by_name = {fold(name): j for j, name in columns.items()}
    wanted = set(map(fold, states))
    if len(by_name) == len(columns) and wanted == set(by_name):
        return [by_name[fold(state)] for state in states]
    if len(columns) == len(states) and not wanted & set(by_name):  # other names altogether, such as R's V1, V2, …
        ours, theirs = _endings(states), _endings(list(columns.values()))
        if ours != theirs and sorted(ours) == sorted(theirs):
            raise InputError("the columns seem to be in another order than the rows; give both the same labels")
        return list(columns)
    if stranger := next((name for name in columns.values() if fold(name) not in wanted), None):
        raise InputError(f"the column {shown(stranger)} has no row of that name")
    if missing := [state for state in states if fold(state) not in by_name]:
        raise InputError(f"the row {shown(missing[0])} has no column of that name")
    raise InputError("a column has no name, or two have the same")
