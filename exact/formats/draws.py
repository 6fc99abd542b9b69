"""Draws that a sampler in any language saved: a `.npy` array, or a table with one draw in each row.

A column named `chain` tells the chains apart. Columns that count the rows, and those whose names end in two
underscores, as Stan's diagnostics do, are no part of a draw. Columns x1, x2, … may stand in any order.
"""

import contextlib
import csv
import functools
import io
import itertools
import math
import os
import re
from collections.abc import Container, Hashable, Sequence
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.formats.delimited import Grid, Row, parse_grid, split_rows
from exact.formats.files import FilePath, naming, read_text
from exact.numbers import integer_array, is_number, rational

_CHAIN = re.compile(r"\.?chain([ _]?id)?", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"\.?(draw|iter|iteration|step|index|sample)|unnamed: \d+|.*__|", re.IGNORECASE)
_KNOWN = re.compile(f"state|{_CHAIN.pattern}|{_BOOKKEEPING.pattern}", re.IGNORECASE)
_NUMBERED = re.compile(r"(\D+)(\d{1,9})\]?")
_HEAD_LINES = 200


def read_draws(path: FilePath, states: Container[Hashable] | None = None) -> np.ndarray:
    """The draws in a file. A table gives an array (chains, draws, columns), or (chains, draws) of these `states`."""
    with naming(path):
        if _is_array(path):
            array = _read_array(path)
            return _states(array[..., None], states) if states is not None and array.dtype.kind == "U" else array
        content = _without_units(read_text(path))
        if states is None:
            return _by_chain(*_read_numbers(content))
        return _states(_by_chain(*_read_cells(content, states)), states)


def _is_array(path: FilePath) -> bool:
    if not os.path.isfile(path):  # a pipe would lose what was looked at
        return False
    with open(path, "rb") as stream:
        return stream.read(6) == np.lib.format.MAGIC_PREFIX


def _read_array(path: FilePath) -> np.ndarray:
    try:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except (ValueError, EOFError) as error:
        raise InputError(f"the file is not a whole array of plain numbers or text ({error})") from None


def _without_units(content: str) -> str:
    """Blank a row of units. It stands under a header, where a column that counts has no number yet."""
    *head, rest = content.split("\n", _HEAD_LINES)
    with contextlib.suppress(InputError):
        rows = split_rows("\n".join(head))
        for header, units, draw in zip(rows, rows[1:], rows[2:]):
            if any(map(is_number, header.cells + units.cells)):
                continue
            if any(name and _KNOWN.fullmatch(name) and is_number(x) for name, x in zip(header.cells, draw.cells)):
                head[units.line - 1] = ""
                return "\n".join([*head, rest])
    return content


def _read_numbers(content: str) -> tuple[list[str] | None, np.ndarray]:
    """The column names and the numbers. NumPy reads a long file, if it agrees with us on the first lines."""
    head = list(itertools.islice(io.StringIO(content), _HEAD_LINES + 1))
    if len(head) > _HEAD_LINES:
        for separator in (",", None, ";"):
            with contextlib.suppress(ValueError):
                grid = parse_grid("".join(head))
                first, skipped = _numbers(grid), grid.rows[0].line - 1
                values = np.loadtxt(io.StringIO(content), delimiter=separator, skiprows=skipped, quotechar='"', ndmin=2)
                values = values[:, bool(grid.row_labels) :]
                if np.array_equal(values[: len(first)], first.astype(float)) and np.abs(values).max() < 2**53:
                    return grid.column_labels, values
    grid = parse_grid(content)
    if grid.column_labels and grid.row_labels and _names_chains(content, grid):
        chains = np.unique(grid.row_labels, return_inverse=True)[1]
        return ["chain", *grid.column_labels], np.column_stack([chains, _numbers(grid)])
    return grid.column_labels, _numbers(grid)


def _names_chains(content: str, grid: Grid) -> bool:
    """Whether the column of words that the grid took for its rows' labels is headed `chain`."""
    above = "".join(itertools.islice(io.StringIO(content), grid.rows[0].line - 1))
    names = set(re.split(r'[\s,;|"]+', above)) - set(grid.column_labels or ())
    return any(map(_CHAIN.fullmatch, names)) and len(set(grid.row_labels or ())) < len(grid.rows)


def _numbers(grid: Grid) -> np.ndarray:
    def number(cell: str, i: int, j: int) -> int | float:
        if cell.upper() in ("", "NA", "N/A", "#N/A", "NULL"):
            return math.nan
        with contextlib.suppress(ValueError):
            if not 2**53 <= abs(value := float(cell)) < math.inf:
                return value
        exact = rational(cell, grid.place(i, j))
        return exact.numerator if exact.denominator == 1 else float(exact)

    rows = [[number(cell, i, j) for j, cell in enumerate(row.cells)] for i, row in enumerate(grid.rows)]
    values = np.array(rows, dtype=float)
    is_wide = 2**53 <= np.abs(values).max() < math.inf and (values == np.rint(values)).all()
    return integer_array(rows) if is_wide else values


def _read_cells(content: str, states: Container[Hashable]) -> tuple[list[str] | None, np.ndarray]:
    """The column names and the cells. The draws begin under a header that we know, or else at the first state."""
    rows = _split_states(content)

    def is_draw(cells: list[str]) -> bool:
        last = next(filter(None, reversed(cells)))
        holds_state = any(_state([x], states) in states or x.startswith("(") for x in (cells[0], last))
        return is_number(cells[0]) or (holds_state and "state" not in cells)

    first = next((i for i, row in enumerate(rows) if row.cells[0] and is_draw(row.cells)), None)
    if first is None:
        raise InputError(f"no row holds a state of the chain; the last one is {brief(', '.join(rows[-1].cells))!r}")
    headers = (i for i in range(first) if any(_KNOWN.fullmatch(cell) for cell in rows[i].cells if cell))
    first = max(headers, default=first - 1) + 1
    width = len(rows[first].cells)
    for row in rows[first:]:
        if len(row.cells) != width:
            raise InputError(f"line {row.line} has {len(row.cells)} cells, but the first draw has {width}")
    cells = np.array([row.cells for row in rows[first:]], dtype=object)
    names = rows[first - 1].cells if first and len(rows[first - 1].cells) == width > 1 else None
    return names, cells.T if len(cells) == 1 and names is None else cells


def _split_states(content: str) -> list[Row]:
    """Labels can look like numbers under another separator, so a plain header settles that it is the comma."""
    if "state" in (names := content.partition("\n")[0].split(",")) and len(names) > 1:
        with contextlib.suppress(csv.Error):
            lines = enumerate(csv.reader(io.StringIO(content)), 1)
            return [Row(line, cells) for line, raw in lines if any(cells := [cell.strip() for cell in raw])]
    return split_rows(content)


def _states(cells: np.ndarray, states: Container[Hashable]) -> np.ndarray:
    """The label that the cells along the last axis spell."""
    rows = map(tuple, cells.reshape(-1, cells.shape[-1]).tolist())
    return np.fromiter(map(functools.cache(lambda row: _state(row, states)), rows), object).reshape(cells.shape[:-1])


def _state(cells: Sequence[str], states: Container[Hashable]) -> Hashable:
    parts: list[Any] = [cell for cell in cells if cell]
    if len(parts) == 1 and parts[0] not in states:
        parts = [parts[0].removeprefix("'")]  # which keeps a spreadsheet from taking a label for a formula
    if len(parts) == 1 and parts[0] in states:
        return parts[0]
    if len(parts) == 1 and parts[0].startswith("("):
        parts = parts[0].strip("(,)").split(",")
    numbers = [rational(part) if is_number(part) else part for part in parts]
    parts = [x.numerator if getattr(x, "denominator", 0) == 1 else x for x in numbers]
    return parts[0] if len(parts) == 1 else tuple(parts)


def _by_chain(names: list[str] | None, table: np.ndarray) -> np.ndarray:
    """The rows grouped by their chain, in their order, without the columns that are no part of a draw."""
    if names is None or len(names) == 1:
        return table[None]
    chain = next((j for j, name in enumerate(names) if _CHAIN.fullmatch(name)), None)
    kept = [j for j, name in enumerate(names) if j != chain and not _BOOKKEEPING.fullmatch(name)]
    kept = [j for j in kept if names[j].lower() == "state"] or kept
    numbered = {j: match for j in kept if (match := _NUMBERED.fullmatch(names[j]))}
    if len(numbered) == len(kept) and len({match[1] for match in numbered.values()}) == 1:
        kept.sort(key=lambda j: int(numbered[j][2]))
    if not kept:
        raise InputError(f"the columns {', '.join(names)} only count the draws; none holds a coordinate")
    if chain is None:
        return table[None, :, kept]
    chains, groups, lengths = np.unique(table[:, chain], return_inverse=True, return_counts=True)
    if lengths.min() < lengths.max():
        short = f"chain {brief(chains.tolist()[lengths.argmin()])!r} has {lengths.min():,} draws"
        raise InputError(f"the chains differ in length: {short}, and the longest has {lengths.max():,}")
    return table[np.argsort(groups, kind="stable")][:, kept].reshape(len(lengths), lengths[0], len(kept))
