"""4ti2's projects: beside `name.mat`, files such as `name.sign` change the problem without being asked for."""

from pathlib import Path
from typing import Literal

from exact.errors import InputError
from exact.formats.files import FilePath, naming, read_text

Program = Literal["graver", "markov"]

# For each suffix: what the file does, and for each program that it concerns, the entry that changes nothing (if any).
_SIDE_FILES: dict[str, tuple[str, dict[Program, str | None]]] = {
    ".lat": ("gives a lattice in place of the matrix's kernel", {"graver": None, "markov": None}),
    ".sign": ("sets the signs of the columns", {"graver": "2", "markov": "1"}),
    ".rel": ("makes rows inequalities", {"graver": "=", "markov": "="}),
    ".rhs": ("gives a right-hand side", {"graver": "0", "markov": None}),
    ".lb": ("bounds the moves from below", {"graver": "*"}),
    ".ub": ("bounds the moves from above", {"graver": "*"}),
    ".zsol": ("truncates the basis to one fiber", {"markov": None}),
    ".weights": ("truncates the basis by weight", {"markov": None}),
    ".weights.max": ("truncates the basis by weight", {"markov": None}),
}


def matrix_file(path: FilePath) -> Path:
    """The file that holds the matrix: `name.mat` for the bare name of a project, and otherwise the path itself."""
    path, completed = Path(path), Path(f"{path}.mat")
    if completed.is_file() and not path.is_file():
        return completed
    if path.suffix.lower() == ".lat":
        raise InputError(f"{path} is a lattice basis by its suffix; give a matrix whose kernel is the lattice")
    return path


def check_side_files(path: FilePath, program: Program) -> list[Path]:
    """Refuse a matrix file if another beside it would make 4ti2's `program` solve a different problem.

    A side file that only repeats the defaults passes. Those that the program never reads are returned.
    """
    path = Path(path)
    if path.suffix.lower() not in ("", ".mat"):
        return []
    unread = []
    for suffix, (effect, neutral) in _SIDE_FILES.items():
        side = path.with_name(path.stem + suffix)
        if not side.is_file():
            continue
        if program not in neutral:
            unread.append(side)
            continue
        with naming(side):
            if set(read_text(side).split()[2:]) != {neutral[program]}:
                raise InputError(
                    f"in 4ti2 this file {effect}, which exactwalk does not do; move it away, "
                    f"or pass --ignore-side-files for the basis of {path.name} alone"
                )
    return unread
