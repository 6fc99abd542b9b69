"""Contingency tables as people save them: with labels, a title, and a row and column of totals."""

import re
from dataclasses import dataclass

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.formats.delimited import Grid, Row, parse_grid
from exact.formats.files import FilePath, naming, read_text
from exact.formats.headings import FREQUENCY, LIKE_TOTAL, SHARE, TOTAL, are_labels, is_variable
from exact.numbers import integer, integer_array


@dataclass(frozen=True)
class LabelledTable:
    """The counts of a file, with its row and column labels if it has them."""

    counts: np.ndarray
    rows: list[str] | None
    columns: list[str] | None


def read_table(path: FilePath) -> np.ndarray:
    """The counts of a two-way table in a CSV, TSV or space-separated file.

    A row or column labelled "Total", "Sum", "All" or the like is checked against the counts, and dropped.
    """
    return read_labelled_table(path).counts


def read_labelled_table(path: FilePath) -> LabelledTable:
    """`read_table`, keeping the labels."""
    with naming(path):
        grid = _with_row_labels(_with_column_labels(parse_grid(read_text(path))))
        height, width = len(grid.rows), len(grid.rows[0].cells)
        total_row, total_column = _total(grid.row_labels, "rows"), _total(grid.column_labels, "columns")
        if total_row is not None and total_column is not None and not grid.rows[total_row].cells[total_column]:
            grid.rows[total_row].cells[total_column] = "0"
            skipped = (total_row, total_column)
        else:
            skipped = None
        cells = np.array(grid.numbers(_count), dtype=object).reshape(height, width)
        if total_row is None and _ends_in_a_total(cells, grid.row_labels):
            total_row = height - 1
        if total_column is None and _ends_in_a_total(cells.T, grid.column_labels):
            total_column = width - 1
        rows, columns = [i for i in range(height) if i != total_row], [j for j in range(width) if j != total_column]
        if not rows or not columns:
            raise InputError("the table has no counts, apart from totals")

        for i, j in np.ndindex(height, width):
            if (i == total_row or j == total_column) and (i, j) != skipped:
                added = cells[np.ix_(rows if i == total_row else [i], columns if j == total_column else [j])].sum()
                if added != cells[i, j]:
                    raise InputError(
                        f"{grid.place(i, j)} gives the total {brief(cells[i, j])}, but the counts sum to {brief(added)}"
                    )
        counts = cells[np.ix_(rows, columns)]
        _refuse_other_figures(_pick(grid.column_labels, columns) or [])
        _refuse_unlabelled_totals(counts, grid, total_row is not None, total_column is not None)
        return LabelledTable(integer_array(counts), _pick(grid.row_labels, rows), _pick(grid.column_labels, columns))


def _count(cell: str, place: str) -> int:
    if cell.endswith("%"):
        raise InputError(f"{place} is a percentage, not a count: {brief(cell)}")
    if re.fullmatch(r"[1-9]\d{0,2}\.000", cell):
        raise InputError(f"{place}: {cell} could be a decimal or thousands; save counts as plain integers")
    if (count := integer(cell, place)) < 0:
        raise InputError(f"{place} is a negative count: {brief(count)}")
    return count


def _total(labels: list[str] | None, kind: str) -> int | None:
    """The position of the one label that announces totals."""
    found = [k for k, label in enumerate(labels or []) if TOTAL.fullmatch(label)]
    if len(found) > 1:
        raise InputError(f"{len(found)} {kind} are labelled as totals; keep one at most")
    return found[0] if found else None


def _pick(labels: list[str] | None, kept: list[int]) -> list[str] | None:
    return None if labels is None else [labels[k] for k in kept]


def _with_column_labels(grid: Grid) -> Grid:
    """Take off a first row like `rating,1,2,3+,Total`, which names the columns although it has numbers."""
    if grid.column_labels is not None or len(grid.rows) < 2:
        return grid
    first = grid.rows[0]
    if (labels := are_labels(first.cells, grid.row_labels)) is None:
        raise InputError(
            f"line {first.line} could be column labels or counts; "
            "empty its first cell if they are labels, or else put a row of labels above it"
        )
    return Grid(grid.rows[1:], grid.row_labels and grid.row_labels[1:], first.cells) if labels else grid


def _with_row_labels(grid: Grid) -> Grid:
    """Take off a first column like `1, 2, 3+, Total`, which names the rows although it has numbers."""
    if grid.row_labels is not None or len(grid.rows[0].cells) < 2:
        return grid
    first, names = [row.cells[0] for row in grid.rows], grid.column_labels
    if (labels := are_labels(first, names)) is None:
        raise InputError(
            f"column {brief(names and names[0])!r} could be row labels or counts; "
            "empty its heading if they are labels, or else put a column of labels before it"
        )
    return Grid([Row(row.line, row.cells[1:]) for row in grid.rows], first, names and names[1:]) if labels else grid


def _refuse_other_figures(headings: list[str]) -> None:
    """A column that is headed as something other than a category must not be tested as one."""
    for k, heading in enumerate(headings):
        if is_variable(heading, (other for j, other in enumerate(headings) if j != k)):
            raise InputError(
                f"column {brief(heading)!r} could be row labels or counts; "
                "make it the first and only column of labels, or rename it if it holds counts"
            )
        if SHARE.fullmatch(heading):
            raise InputError(f"column {brief(heading)!r} holds shares, not counts; leave it out")
    if len(headings) > 1 and FREQUENCY.fullmatch(headings[-1]) and len(set(headings)) == len(headings):
        raise InputError(
            f"column {brief(headings[-1])!r} suggests one line for each cell; save a table with one line for each row"
        )


def _refuse_unlabelled_totals(counts: np.ndarray, grid: Grid, had_row: bool, had_column: bool) -> None:
    """Totals on both sides are no accident. Unless labels call both sides counts, they are neither dropped nor kept."""
    row = not had_row and _ends_in_its_sum(counts)
    column = not had_column and _ends_in_its_sum(counts.T)
    named = all(labels and labels[-1] for labels in (grid.row_labels, grid.column_labels))
    if (row and had_column) or (column and had_row) or (row and column and not named):
        which = " and ".join(name for name, found in (("row", row), ("column", column)) if found)
        raise InputError(
            f"the last {which} could be totals or counts; label totals 'Total', or label counts and leave totals out"
        )


def _ends_in_a_total(cells: np.ndarray, labels: list[str] | None) -> bool:
    """A label such as "N" or "All patients" could name a category, so it announces totals only if they add up."""
    return bool(labels and LIKE_TOTAL.search(labels[-1])) and _ends_in_its_sum(cells)


def _ends_in_its_sum(counts: np.ndarray) -> bool:
    return len(counts) > 2 and bool(counts.any() and (counts[:-1].sum(axis=0) == counts[-1]).all())
