"""What cdd's and LattE's files share: a table of rows (b, -a) or (t, t·x), some of them marked as linear."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from exact.display import brief, text
from exact.errors import InputError, LimitError
from exact.numbers import integer, rational
from exact.polytopes import Polytope

MAX_COORDINATES = 5_000
"""The most coordinates that a file may declare, since a few characters could otherwise ask for terabytes."""

_SMALL_INTEGERS = re.compile(r"[-+0-9 ]*")

Number = int | Fraction


class Line(NamedTuple):
    """The words of a line that has any, and its number in the file."""

    number: int
    words: list[str]

    @property
    def keyword(self) -> str:
        """Its first word, in lower case."""
        return self.words[0].lower().rstrip(":")


class Table(NamedTuple):
    """Rows of one width, with the indices of those that are equations, or lines."""

    rows: Sequence[Sequence[Number]]
    width: int
    linear: set[int]


def split_lines(content: str) -> list[Line]:
    """The lines without their comments, which run from `#`, or from a `*` that is not lrs's unknown row count."""
    content = re.sub(r"(?m)^([ \t]*)\*{3,}(?=[ \t]+[0-9]+[ \t]+(?i:integer|rational|real)\b)", r"\1?", content)
    lines = re.sub(r"(?m)(#|(?<!\S)\*).*", "", content).split("\n")
    return [Line(number, words) for number, line in enumerate(lines, 1) if (words := line.split())]


def declared_width(value: object) -> int:
    """A number of coordinates that a file states."""
    n = integer(value, "the number of coordinates", least=0)
    if n > MAX_COORDINATES:
        raise LimitError(
            f"the file declares {brief(n)} coordinates, past the limit of {MAX_COORDINATES:,}; "
            "pass the rows to `Polytope` instead"
        )
    return n


def read_table(header: Line, lines: list[Line]) -> Table:
    """The rows under a header `m n`. They may wrap, and m may be `?` for as many as there are."""
    where = f"line {header.number}: the number of"
    count = None if header.words[0] == "?" else integer(header.words[0], f"{where} rows", least=0)
    width = declared_width(integer(header.words[1], f"{where} columns", least=1) - 1) + 1
    numbers = [x for line in lines for x in _numbers(line)]
    if len(numbers) != width * (len(numbers) // width if count is None else count):
        odd = next((line for line in lines if len(line.words) != width), None)
        raise InputError(
            f"line {header.number} announces {'' if count is None else brief(count) + ' '}rows of {width} numbers, but "
            + (
                f"{len(numbers):,} numbers follow (line {odd.number} has {len(odd.words)})"
                if odd
                else f"there are {len(lines):,}"
            )
        )
    return Table([numbers[i : i + width] for i in range(0, len(numbers), width)], width, set())


def read_indices(lines: list[Line], most: int, kind: str) -> set[int]:
    """The indices from 0 in `keyword k i1 ... ik`, which starts the first line and may run on over the next."""
    where, words = f"line {lines[0].number}: {lines[0].keyword}", lines[0].words[1:]
    for line in lines[1:]:
        if not line.words[0].isdecimal() or (words and len(words) > integer(words[0], f"{where}'s count")):
            break
        words = words + line.words
    if not words or integer(words[0], f"{where}'s count") != len(words) - 1:
        raise InputError(f"{where} must be followed by a count and then that many {kind} numbers")
    indices = {integer(word, f"{where}'s {kind} number") for word in words[1:]}
    if wrong := [i for i in indices if not 1 <= i <= most]:
        raise InputError(f"{where} names {kind} {brief(wrong[0])}, but the {kind}s are numbered from 1 to {most}")
    return {i - 1 for i in indices}


def from_inequalities(table: Table, nonnegative: Iterable[int]) -> Polytope:
    """The polytope of rows b + c·x >= 0, and of x >= 0 for these variables."""
    plain = [row for i, row in enumerate(table.rows) if i not in table.linear]
    plain += [[int(k == j + 1) for k in range(table.width)] for j in sorted(nonnegative)]
    equations = [table.rows[i] for i in sorted(table.linear)]
    A, E = ([[-x for x in row[1:]] for row in rows] or np.zeros((0, table.width - 1)) for rows in (plain, equations))
    return Polytope(A, [row[0] for row in plain], (E, [row[0] for row in equations]))


def from_generators(table: Table) -> Polytope:
    """The set that points (t, t·x) and rays (0, r) generate. Rays alone start at the origin."""
    points, rays = [], []
    for i, (t, *x) in enumerate(table.rows):
        if t < 0:
            raise InputError(f"row {i + 1} starts with {brief(t)}, but a point starts with t > 0 and a ray with 0")
        if t and i in table.linear:
            raise InputError(f"linearity names row {i + 1}, which is a point; only a ray can be made a line")
        if t:
            points.append(x if t == 1 else [Fraction(y) / t for y in x])
        else:
            rays += [x, [-y for y in x]] if i in table.linear else [x]
    return Polytope.from_points(points or np.zeros((int(bool(rays)), table.width - 1)), rays)


def inequality_rows(polytope: Polytope, limit: int) -> Table:
    """The inequalities and then the equations, as given."""
    if polytope.generators is not None:
        polytope = polytope.irredundant(limit)
    (E, f), m = polytope.equations, len(polytope.b)
    rows = [[side, *(-x for x in row)] for row, side in zip(polytope.A + E, polytope.b + f)]
    return Table(rows, polytope.ambient_dimension + 1, set(range(m, len(rows))))


def vertex_rows(polytope: Polytope, limit: int) -> Table:
    """The vertices, each after a 1."""
    return Table([(1, *vertex) for vertex in polytope.vertices(limit)], polytope.ambient_dimension + 1, set())


def format_rows(rows: Iterable[Sequence[Number]]) -> str:
    """One line for each row."""
    return "".join(" ".join(map(text, row)) + "\n" for row in rows)


def format_linearity(table: Table) -> str:
    """The line that marks the equations, if there are any."""
    return (
        "linearity " + format_rows([[len(table.linear), *(i + 1 for i in sorted(table.linear))]])
        if table.linear
        else ""
    )


def _numbers(line: Line) -> Sequence[Number]:
    if _SMALL_INTEGERS.fullmatch(" ".join(line.words)):
        try:
            return list(map(int, line.words))
        except ValueError:  # a stray sign, or more digits than Python reads
            pass
    return [rational(word, f"line {line.number}: entry {k}") for k, word in enumerate(line.words, 1)]
