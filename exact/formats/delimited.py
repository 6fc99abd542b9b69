"""CSV, TSV and their kin as people save them: any common separator, decimal commas, titles, labels or none."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple, TypeVar

from exact.display import brief
from exact.errors import InputError
from exact.numbers import is_number, rational

Number = TypeVar("Number")

_SEPARATORS = "\t;,| "
_SAMPLE_ROWS, _SAMPLE_CELLS = 30, 50
_BROKEN_NUMBER = re.compile(
    r"[+-]?(nan|inf|infinity|∞)|n/?a|null|#[a-z/0]+[!?]?|\([\d.]+\)|[+-]?[$€£]?\d[\d.,'\s]*+[€-]?", re.IGNORECASE
)
_COMMENT = re.compile(r"\s*(#(\s|#|$)|```|sep=.\s*$|[-|: ]*---[-|: ]*$)", re.IGNORECASE)
_MARKED = re.compile(r"[+-]?\d*([.,])\d+([eE][+-]?\d+|%)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class Row(NamedTuple):
    """The cells of a line, without the spaces around them."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """A rectangle of cells, with its labels where the file has them."""

    rows: list[Row]
    row_labels: list[str] | None
    column_labels: list[str] | None

    def place(self, i: int, j: int) -> str:
        """Where a cell is, in the words of someone who has the file open."""
        column = repr(brief(self.column_labels[j])) if self.column_labels else j + 1 + bool(self.row_labels)
        return f"line {self.rows[i].line}, column {column}"

    def numbers(self, read: Callable[[str, str], Number]) -> list[list[Number]]:
        """Every cell through `read`, which is `rational` or `integer`. An error names the cell."""
        known: dict[str, Number] = {}
        for i, row in enumerate(self.rows):
            for j, cell in enumerate(row.cells):
                if not cell:
                    raise InputError(f"{self.place(i, j)} is empty")
                if cell not in known:
                    known[cell] = read(cell, self.place(i, j))
        return [[known[cell] for cell in row.cells] for row in self.rows]


def split_rows(content: str) -> list[Row]:
    """The rows that hold something, with decimal commas turned into points."""
    separator = max(_SEPARATORS, key=lambda candidate: _fitness(content, candidate))
    try:
        rows = list(_split(content, separator))
    except csv.Error as error:
        raise InputError(f"the file cannot be split into cells: {error}") from None
    if not rows:
        raise InputError("the file is empty")
    if separator == ";" or any("," in "".join(row.cells) for row in rows):
        _use_decimal_points(rows, separator)
    return rows


def parse_grid(content: str, square: bool = False) -> Grid:
    """Find the table under any title, and take its labels off.

    Labels are known by being text, or by an empty corner. In a `square` table the shape also tells, so that they can
    be numbers.
    """
    header, rows = _split_header(_without_empty_columns(split_rows(content)))
    if header is not None and len(rows) > 1:
        header, *rows = _with_text_in_front([header, *rows])
    width = _width(rows)
    labelled = sum(_is_text(row.cells[0]) for row in rows) * 2 > len(rows)
    if header is None and _is_numeric_header(rows, width - labelled if square else None):
        header, rows = rows[0], rows[1:]
    if header is not None:
        has_corner = len(header.cells) == width and header.cells[0] == ""
        labelled |= has_corner or len(header.cells) == width - 1 or (square and width == len(rows) + 1)
    for row in [*rows, *([header] if header and len(header.cells) != width - labelled else [])]:
        if len(row.cells) != width:
            raise InputError(f"line {row.line} has {len(row.cells)} cells, but other rows have {width}")
    return Grid(
        [Row(row.line, row.cells[labelled:]) for row in rows],
        [row.cells[0] for row in rows] if labelled else None,
        header.cells[len(header.cells) - width + labelled :] if header else None,
    )


def _split(content: str, separator: str) -> Iterator[Row]:
    lines = ("" if _COMMENT.match(line) else line for line in io.StringIO(content))
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    if '"' in content:
        rows = ((reader.line_num, cells) for cells in reader)
    else:  # `csv` caps the length of a cell, and so the digits of a number
        rows = ((k, line.split(separator)) for k, line in enumerate(lines, 1))
    for line, cells in rows:
        if any(cells := [cell.strip() for cell in cells]):
            yield Row(line, cells)


def _fitness(content: str, separator: str) -> int:
    """How many numbers the separator sets free in the first rows, less the scraps it leaves among them."""
    total = 0
    try:
        for row in islice(_split(content, separator), _SAMPLE_ROWS):
            cells = row.cells[:_SAMPLE_CELLS]
            numeric = [is_number(cell.replace(",", ".")) for cell in cells]
            scraps = sum(bool(cell) and not number for cell, number in zip(cells[1:], numeric[1:]))
            scraps += separator in ", " and ";" in cells[0]  # a decimal comma was taken for the separator
            total += max(0, 2 * sum(numeric) - scraps)
    except csv.Error:
        return -1
    return total


def _use_decimal_points(rows: list[Row], separator: str) -> None:
    """Rewrite 0,5 as 0.5. Other cells must settle whether 1,200 is a decimal, or the file is refused."""
    marked = [(row, j, m[1]) for row in rows for j, cell in enumerate(row.cells) if (m := _MARKED.fullmatch(cell))]
    decimal_marks = {mark for row, j, mark in marked if not _GROUPED.fullmatch(row.cells[j])}
    if separator != ";" and "," not in decimal_marks:
        decimal_marks.add(".")
    for row, j, mark in marked:
        if mark not in decimal_marks:
            raise InputError(
                f"line {row.line}: {row.cells[j]} could be a decimal or thousands; save numbers without grouping"
            )
        row.cells[j] = row.cells[j].replace(",", ".")


def _without_empty_columns(rows: list[Row]) -> list[Row]:
    width = max(len(row.cells) for row in rows)
    used = [j for j in range(width) if any(j < len(row.cells) and row.cells[j] for row in rows)]
    if len(used) == width:
        return rows
    return [Row(row.line, [row.cells[j] for j in used if j < len(row.cells)]) for row in rows]


def _split_header(rows: list[Row]) -> tuple[Row | None, list[Row]]:
    """The row of column names if there is one, and the rows of numbers. Titles above them are dropped."""
    numeric = [row for row in rows if _has_numbers(row)]
    if not numeric:
        raise InputError("the file has no rows of numbers")
    width = _width(numeric)
    headers, first = [], rows.index(numeric[0])
    for k, row in enumerate(rows):
        filled = sum(map(bool, row.cells))
        if _has_numbers(row):
            if filled >= width or not _is_text(row.cells[0]):
                break
        elif filled >= width - 1 and (filled > 1 or width == 1 or not row.cells[0]):
            headers.append(row)
            first = k + 1
    # Of several rows of text, the header is the one that repeats the rows' labels, or else the last.
    labels = {row.cells[0].casefold() for row in rows[first:]}
    header = max(reversed(headers), key=lambda row: sum(cell.casefold() in labels for cell in row.cells), default=None)
    return header, rows[first:]


def _with_text_in_front(rows: list[Row]) -> list[Row]:
    """The first column of words is the labels wherever it stands, and remarks at the end are dropped."""
    if len({len(row.cells) for row in rows}) > 1:
        return rows
    columns = list(zip(*(row.cells for row in rows[1:])))
    words = [j for j, cells in enumerate(columns) if any(cells) and all(not x or _is_words(x) for x in cells)]
    numbers = [j for j in range(len(columns)) if j not in words]
    if not words or len(numbers) < 2 or any(j < numbers[-1] for j in words[1:]):
        return rows
    labels = words[:1] if all(columns[words[0]]) else []
    return [Row(row.line, [row.cells[j] for j in labels + numbers]) for row in rows]


def _is_words(cell: str) -> bool:
    return _is_text(cell) and not cell[0].isdigit()


def _is_numeric_header(rows: list[Row], side: int | None) -> bool:
    """Whether the first row names the columns although it has numbers. `side` is that of a square table's rows."""
    (corner, *names), below = rows[0].cells, [row.cells[0] for row in rows[1:]]
    if not below or not names or not all(below):
        return False
    if side is not None and len(rows) == side + 1:
        return len({corner, *names}) > len(names) and not any(is_number(x) and not x.isdecimal() for x in names)
    if corner and not _is_text(corner):
        return False
    if names == below if side is None else len(set(names)) == len(names) and _meanings(names) == _meanings(below):
        return True
    if any(map(_is_text, below)):
        return not corner
    counting = names in ([str(k + first) for k in range(len(names))] for first in (0, 1))
    return side is None and (counting or any(map(_is_text, names)) or (_ascends(names) and _ascends(below)))


def _meanings(cells: list[str]) -> set[object]:
    return {rational(cell) if is_number(cell) else cell for cell in cells}


def _ascends(cells: list[str]) -> bool:
    return len(cells) > 1 and all(map(is_number, cells)) and all(a < b for a, b in pairwise(map(rational, cells)))


def _width(rows: list[Row]) -> int:
    """The usual number of cells, or the larger of two that are as usual."""
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width))


def _has_numbers(row: Row) -> bool:
    return any(cell and not _is_text(cell) for cell in row.cells)


def _is_text(cell: str) -> bool:
    return bool(cell) and not is_number(cell) and not _BROKEN_NUMBER.fullmatch(cell)
