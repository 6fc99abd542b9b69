"""Integer matrices in 4ti2's layout, CSV or Matrix Market."""

from pathlib import Path
from typing import Any

import numpy as np

from exact.display import brief, text
from exact.errors import InputError, refuse_past
from exact.formats.delimited import parse_grid
from exact.formats.files import FilePath, naming, read_text, write_text
from exact.formats.market import is_market, parse_market
from exact.numbers import integer, integer_array, integer_matrix, is_number

FOURTI2_SUFFIXES = (".mat", ".gra", ".mar", ".lat", ".gro", ".cir")

ENTRY_LIMIT = 10**8


def read_matrix(path: FilePath, limit: int = ENTRY_LIMIT) -> np.ndarray:
    """An integer matrix of at most `limit` entries, as an int64 array, or an object array if its entries need one.

    The file is Matrix Market if it has that banner, 4ti2's if it has one of 4ti2's suffixes or starts with its own
    size, and otherwise a table with any common separator, whose title and labels are dropped.
    """
    with naming(path):
        content, suffix = read_text(path), Path(path).suffix.lower()
        if is_market(content):
            return _from_market(content, limit)
        if suffix in FOURTI2_SUFFIXES or (suffix not in (".csv", ".tsv") and _starts_with_its_size(content)):
            return _from_fourti2(content, limit)
        return integer_array(parse_grid(content).numbers(integer))


def write_matrix(matrix: Any, path: FilePath) -> None:
    """Write an integer matrix as CSV, TSV or Matrix Market (.mtx) if the suffix says so, and otherwise as 4ti2 does."""
    array, suffix = integer_matrix(matrix, "matrix"), Path(path).suffix.lower()
    (height, width), show = array.shape, text if array.dtype == object else str
    if suffix == ".mtx":
        entries = [f"{i + 1} {j + 1} {text(array[i, j])}" for i, j in zip(*np.nonzero(array))]
        lines = ["%%MatrixMarket matrix coordinate integer general", f"{height} {width} {len(entries)}", *entries]
    else:
        separator = {".csv": ",", ".tsv": "\t"}.get(suffix, " ")
        lines = [f"{height} {width}"] * (separator == " ") + [separator.join(map(show, row)) for row in array.tolist()]
    write_text(path, "".join(line + "\n" for line in lines))


def _starts_with_its_size(content: str) -> bool:
    sizes, words = content.lstrip().partition("\n")[0].split(), content.split()
    if len(sizes) != 2 or not all(size.isdecimal() and len(size) < 20 for size in sizes):
        return False
    height, width = map(int, sizes)
    if width == 2 and len(words) == 2 + 2 * height:
        raise InputError("the first line could be the size or a row; name the file .mat for a size, or .tsv for a row")
    return len(words) == 2 + height * width and height > 0


def _from_fourti2(content: str, limit: int) -> np.ndarray:
    lines = [(k, line.partition("#")[0].split()) for k, line in enumerate(content.split("\n"), 1)]
    lines = [(k, words) for k, words in lines if words and not words[0].startswith("```")]
    start = next((i for i, (_, words) in enumerate(lines) if is_number(words[0])), len(lines))
    values = [
        int(word) if len(word) < 19 and word.isdecimal() else integer(word, f"an entry on line {k}")
        for k, words in lines[start:]
        for word in words
    ]
    if len(values) < 2 or min(values[:2]) < 0:
        raise InputError("a 4ti2 matrix starts with its numbers of rows and columns")
    height, width, *entries = values
    if len(entries) != height * width:
        size = f"{brief(height)} × {brief(width)}"
        raise InputError(f"line {lines[start][0]} calls for {size} entries, but {len(entries):,} follow")
    _check_size(height, width, limit)
    return integer_array(entries).reshape(height, width)


def _from_market(content: str, limit: int) -> np.ndarray:
    height, width, entries = parse_market(content)
    _check_size(height, width, limit)
    values = integer_array([integer(entry.value, f"the entry on line {entry.line}") for entry in entries])
    matrix = np.zeros((height, width), values.dtype)
    for (i, j, _, line), value in zip(entries, values):
        if matrix[i, j]:
            raise InputError(f"line {line} gives the entry ({i + 1}, {j + 1}) a second time")
        matrix[i, j] = value
    return matrix


def _check_size(height: int, width: int, limit: int) -> None:
    refuse_past(limit, max(height, 1) * max(width, 1), "the matrix has {} entries")
