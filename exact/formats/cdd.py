"""The .ine and .ext files of cdd and lrs."""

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
from exact.numbers import is_number
from exact.polytopes import Polytope

_LINEARITY = {"linearity", "equality", "partial_enum"}
_POINTS = {"v-representation", "hull"}
_KINDS = {"h-representation", "nonnegative", *_POINTS}
_COMPUTATIONS = frozenset(
    """adjacency allbases bound cache countonly criss-cross debug digits dual-simplex dualperturb dynout_off eliminate
    estimates extract facet_listing find_interior geometric incidence input_adjacency input_incidence lexmax lexmin
    lineshelling logfile_on lponly maxcobases maxcutoff maxdepth maximize maxindex maxoutput mincutoff mindepth minimize
    minindex mixcutoff postanalysis preprojection printcobasis printslack project quiet random redund redund_list
    restart seed startingcobasis stdout_off subtreesize testlin tope_listing triangulation truncate verbose verify_input
    vertex_listing volume zero_tolerance""".split()  # noqa: SIM905
)
"""Options after `end` that ask for a computation, and leave the set alone."""


def parse_cdd(content: str) -> Polytope:
    """The set that a file describes. Prose may come before `begin`, but after `end` every keyword must be known."""
    lines = split_lines(content)
    begin = _find(lines, "begin")
    end = begin + _find(lines[begin:], "end")
    table = _read_body([Line(lines[begin].number, lines[begin].words[1:]), *lines[begin + 1 : end]])
    outside = [*lines[:begin], Line(lines[end].number, lines[end].words[1:] or ["volume"]), *lines[end + 1 :]]
    said = set()
    for k, line in enumerate(outside):
        keyword, rest = line.keyword, line.words[1:]
        if keyword in _LINEARITY and (k >= begin or not rest or is_number(rest[0].rstrip(","))):
            table.linear.update(read_indices(outside[k:], len(table.rows), "row"))
        elif keyword in _KINDS and (not rest or keyword.endswith("representation")):
            said.add(keyword)
        elif keyword == "begin":
            raise InputError(f"line {line.number} begins a second table; keep only one (of lrs's output, the last)")
        elif _is_option(line) if k < begin else not (keyword in _COMPUTATIONS or is_number(keyword)):
            raise InputError(
                f"line {line.number}: {brief(' '.join(line.words))!r} is not an option that can be honoured"
            )
    if not said & _POINTS:
        return from_inequalities(table, range(table.width - 1) if "nonnegative" in said else ())
    if clash := said & {"h-representation", "nonnegative"}:
        raise InputError(f"the file says both {min(said & _POINTS)} and {min(clash)}")
    return from_generators(table)


def format_cdd(table: Table, points: bool) -> str:
    """The text of an .ext file if the rows are points, and otherwise of an .ine file."""
    kind = "integer" if all(x.denominator == 1 for row in table.rows for x in row) else "rational"
    head = f"{'V' if points else 'H'}-representation\n{format_linearity(table)}begin\n"
    return f"{head}{len(table.rows)} {table.width} {kind}\n{format_rows(table.rows)}end\n"


def _find(lines: list[Line], keyword: str) -> int:
    """The first line that is just this keyword, or failing that the first to start with it."""
    found = [(len(line.words) > 1, k) for k, line in enumerate(lines) if line.keyword == keyword]
    if not found:
        raise InputError(f"the line `{keyword}` is missing")
    return min(found)[1]


def _read_body(lines: list[Line]) -> Table:
    words: list[str] = []
    while lines and len(words) < 3:
        last, *lines = lines
        words += last.words
    if len(words) < 3 or words[2].lower() not in ("integer", "rational", "real"):
        raise InputError(f"line {last.number}: `begin` must be followed by `rows columns integer`, or rational or real")
    return read_table(Line(last.number, words), [Line(last.number, words[3:]), *lines] if words[3:] else lines)


def _is_option(line: Line) -> bool:
    """Whether a line before `begin` looks like an option that changes the set, rather than a name or a remark."""
    keyword, rest, whole = line.keyword, line.words[1:], "".join(filter(str.isalpha, "".join(line.words))).lower()
    numbered = bool(rest) and all(map(is_number, rest))
    misspelt = whole in (
        "vrepresentation",
        "vrep",
        "nonnegative",
        "linearity",
        "linearities",
        "equalities",
        "equations",
    )
    return (
        misspelt
        or keyword in ("voronoi", "strict_inequality")
        or (numbered and keyword.startswith(("linear", "equal")))
    )
