"""Matrix Market files, with their entries kept as text so that decimals can be read exactly."""

from typing import NamedTuple

from exact.display import brief
from exact.errors import InputError
from exact.numbers import integer


class Entry(NamedTuple):
    """One entry of a sparse matrix, with indices from 0, and the line that it is on."""

    row: int
    column: int
    value: str
    line: int


def is_market(content: str) -> bool:
    """Whether the text starts with Matrix Market's banner."""
    return content[:1000].lstrip().lower().startswith("%%matrixmarket")


def parse_market(content: str) -> tuple[int, int, list[Entry]]:
    """The numbers of rows and columns, and the entries, with the mirror images that a symmetry implies."""
    lines = [(k, words) for k, line in enumerate(content.split("\n"), 1) if (words := line.split())]
    banner = [word.lower() for word in lines[0][1]]
    body = [(k, words) for k, words in lines if not words[0].startswith(("%", "```"))]
    if len(banner) != 5 or banner[1] != "matrix" or banner[2] not in ("coordinate", "array") or not body:
        raise InputError(
            "expected the banner '%%MatrixMarket matrix coordinate real general', or a like one, and sizes"
        )
    _, _, layout, field, symmetry = banner
    if field == "complex" or symmetry not in ("general", "symmetric", "skew-symmetric"):
        raise InputError(f"line {lines[0][0]}: a {field} {symmetry} matrix is not supported")
    (size_line, sizes), *body = body
    if len(sizes) != (3 if layout == "coordinate" else 2):
        raise InputError(
            f"line {size_line} should give the rows, the columns{' and the entries' * (layout != 'array')}"
        )
    height, width, *stated = (integer(word, f"a size on line {size_line}", least=0) for word in sizes)
    if symmetry != "general" and height != width:
        raise InputError(f"line {size_line}: a {symmetry} matrix must be square")
    gap = {"general": None, "symmetric": 0, "skew-symmetric": 1}[symmetry]
    count = stated[0] if stated else height * width if gap is None else height * (height + 1 - 2 * gap) // 2
    if count != len(body):
        raise InputError(f"line {size_line} calls for {brief(count)} entries, but the file has {len(body):,}")
    if layout == "array":
        cells = ((i, j) for j in range(width) for i in range(0 if gap is None else j + gap, height))
        body = [(k, [str(i + 1), str(j + 1), *words]) for (k, words), (i, j) in zip(body, cells)]
    entries = [_entry(k, words + ["1"] * (field == "pattern"), height, width) for k, words in body]
    if gap is not None:
        entries += [Entry(j, i, _negated(x) if gap else x, k) for i, j, x, k in entries if i != j]
    return height, width, entries


def _entry(line: int, words: list[str], height: int, width: int) -> Entry:
    if len(words) != 3:
        raise InputError(f"line {line} does not hold exactly one entry")
    i, j = (integer(word, f"an index on line {line}") for word in words[:2])
    if not (1 <= i <= height and 1 <= j <= width):
        raise InputError(f"line {line}: ({brief(i)}, {brief(j)}) is outside the matrix, whose indices start at 1")
    return Entry(i - 1, j - 1, words[2], line)


def _negated(value: str) -> str:
    return value[1:] if value.startswith("-") else "-" + value.lstrip("+")
