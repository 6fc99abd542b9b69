"""LattE's hrep and vrep files."""

from exact.display import brief
from exact.errors import InputError
from exact.formats.rows import (
    Line,
    Table,
    format_linearity,
    format_rows,
    from_generators,
    from_inequalities,
    read_indices,
    read_table,
    split_lines,
)
from exact.numbers import is_number, primitive
from exact.polytopes import Polytope

_KEYWORDS = ("linearity", "nonnegative")


def parse_latte(content: str, points: bool) -> Polytope:
    """The set that a vrep describes if `points`, and otherwise an hrep. A title may stand above the header."""
    lines = split_lines(content)
    start = next((k for k, line in enumerate(lines) if all(map(is_number, line.words[:2]))), len(lines))
    if start == len(lines) or len(lines[start].words) < 2:
        raise InputError("this is no cdd or JSON file, and it lacks the line `rows columns` that starts a LattE file")
    stop = next((k for k in range(start, len(lines)) if lines[k].keyword[:1].isalpha()), len(lines))
    header, body = lines[start], lines[start + 1 : stop]
    if body and header.words[2:]:
        raise InputError(
            f"line {header.number} has {len(header.words)} entries; a LattE file starts with `rows columns`"
        )
    options = [line for line in lines[:start] if line.keyword in _KEYWORDS] + lines[stop:]
    for line in options:
        if line.keyword not in (() if points else _KEYWORDS) and not line.keyword.isdecimal():
            kind = "a vrep takes no options" if points else "an hrep takes only linearity and nonnegative"
            raise InputError(f"line {line.number} starts with {brief(line.words[0])!r}, but {kind}")
    table = read_table(header, body or [Line(header.number, header.words[2:])])
    if points:
        return from_generators(table)
    nonnegative: set[int] = set()
    starts = [k for k, line in enumerate(options) if line.keyword in _KEYWORDS]
    for k, after in zip(starts, [*starts[1:], len(options)]):
        whole = [Line(options[k].number, [word for line in options[k:after] for word in line.words])]
        if options[k].keyword == "linearity":
            table.linear.update(read_indices(whole, len(table.rows), "row"))
        else:
            nonnegative |= read_indices(whole, table.width - 1, "variable")
    return from_inequalities(table, nonnegative)


def format_latte(table: Table) -> str:
    """The text of an hrep or a vrep. LattE reads only integers, so a row with fractions is scaled."""
    rows = (row if all(x.denominator == 1 for x in row) else primitive(row) for row in table.rows)
    return f"{len(table.rows)} {table.width}\n{format_rows(rows)}{format_linearity(table)}"
