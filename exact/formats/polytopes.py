"""Polytope files: cdd and lrs, LattE, and JSON."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from exact.display import brief, jsonable
from exact.errors import InputError
from exact.formats.cdd import format_cdd, parse_cdd
from exact.formats.files import FilePath, naming, parse_json, read_text, write_text
from exact.formats.latte import format_latte, parse_latte
from exact.formats.rows import declared_width, inequality_rows, vertex_rows
from exact.polytopes import Polytope
from exact.polytopes.listing import points
from exact.polytopes.polytope import MAX_LISTED

FORMATS = ("cdd", "cdd-ine", "cdd-ext", "latte-hrep", "latte-vrep", "json")

_SUFFIXES = {".ine": "cdd-ine", ".ext": "cdd-ext", ".json": "json", ".latte": "latte-hrep", ".hrep": "latte-hrep"}
_KEYS = {"A", "b", "equations", "E", "f", "points", "rays", "coordinates"}
_REMARKS = {"name", "title", "comment", "description", "about", "source"}


def read_polytope(path: FilePath, format: str | None = None) -> Polytope:
    """Read a file in the format "cdd", "latte-hrep", "latte-vrep" or "json".

    cdd and JSON files are known by their content. Any other is LattE's: a vrep if its name has "vrep" in it.
    """
    return read_with_format(path, format)[0]


def read_with_format(path: FilePath, format: str | None = None) -> tuple[Polytope, str]:
    """The polytope in a file, and the format in which it was read."""
    _check(format)
    with naming(path):
        content = read_text(path)
        if not content.strip():
            raise InputError("the file is empty")
        if format is None:
            format = "latte-vrep" if "vrep" in Path(path).name.lower() else "latte-hrep"
            if re.search(r"(?im)^\s*(begin|[hv]-representation)\b", content):
                format = "cdd"
            elif re.search(r"(?m)^\s*[{[]", content):
                format = "json"
        if format == "json":
            return _from_json(content), format
        if format.startswith("cdd"):
            return parse_cdd(content), "cdd"
        return parse_latte(content, format == "latte-vrep"), format


def write_polytope(polytope: Polytope, path: FilePath, format: str | None = None, limit: int = MAX_LISTED) -> None:
    """Write a polytope. By default the name picks the format: .ine, .ext, .json, .latte or .hrep, and .vrep.

    "cdd-ext" and "latte-vrep" list its vertices, "cdd-ine" and "latte-hrep" its inequalities. "cdd" and "json" hold
    whichever it was given by, unless the name ends in .ine or .ext. `limit` bounds a listing of vertices or facets.
    """
    if not isinstance(polytope, Polytope):
        raise InputError(f"the first argument must be a Polytope, not {brief(polytope)}")
    format = format_to_write(path, format)
    by_points = polytope.generators is not None
    if format == "json":
        write_text(path, _format_json(polytope))
        return
    if format != "cdd":
        by_points = format in ("cdd-ext", "latte-vrep")
    rows = vertex_rows(polytope, limit) if by_points else inequality_rows(polytope, limit)
    write_text(path, format_cdd(rows, by_points) if format.startswith("cdd") else format_latte(rows))


def format_to_write(path: FilePath, format: str | None) -> str:
    """The format that a file of this name gets."""
    _check(format)
    named = "latte-vrep" if "vrep" in Path(path).name.lower() else None
    named = {**_SUFFIXES, ".latte": named or "latte-hrep"}.get(Path(path).suffix.lower(), named)
    if format == "cdd" and named in ("cdd-ine", "cdd-ext"):
        return named
    if chosen := format or named:
        return chosen
    raise InputError(f"the name {Path(path).name!r} gives no format; end it in .ine, .ext, .latte, .vrep or .json")


def _check(format: str | None) -> None:
    if format is not None and format not in FORMATS:
        raise InputError(f"the format must be one of {', '.join(FORMATS)}, not {brief(format)!r}")


def _from_json(content: str) -> Polytope:
    data = parse_json(content)
    if not isinstance(data, dict) or not data.keys() & _KEYS:
        raise InputError('the JSON must be an object with "A" and "b", or with "points"')
    if unknown := data.keys() - _KEYS - _REMARKS:
        raise InputError(f"the key {brief(min(unknown))!r} is not known; the keys are {', '.join(sorted(_KEYS))}")
    data = {key: value for key, value in data.items() if key in _KEYS and value is not None}
    nothing: Any = np.zeros((0, declared_width(data.pop("coordinates")))) if "coordinates" in data else []
    if data.keys() & {"points", "rays"}:
        if not data.keys() <= {"points", "rays"} or "points" not in data:
            raise InputError('give "points", with "rays" if there are any, or inequalities, but not both')
        return Polytope.from_points(data["points"] or nothing, data.get("rays") or nothing)
    equations = data.get("equations") or (data.get("E") or nothing, data.get("f", []))
    if "equations" in data and data.keys() & {"E", "f"}:
        raise InputError('give "equations", or "E" and "f", but not both')
    if isinstance(equations, dict) and equations.keys() == {"E", "f"}:
        equations = equations["E"], equations["f"]
    return Polytope(data.get("A") or nothing, data.get("b", []), equations)


def _format_json(polytope: Polytope) -> str:
    if polytope.generators is None:
        data = {"A": polytope.A, "b": polytope.b, "equations": dict(zip("Ef", polytope.equations))}
    else:
        data = {"points": points(polytope.generators)}
    return json.dumps({"coordinates": polytope.ambient_dimension, **jsonable(data)}) + "\n"
