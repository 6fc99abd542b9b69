"""The target that `exactwalk sample` and `exactwalk check` read from a file, and the options that describe it."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import exact


class Kind(StrEnum):
    chain = "chain"
    polytope = "polytope"
    lattice = "lattice"
    tables = "tables"
    fiber = "fiber"


TargetFile = Annotated[Path, typer.Argument(help="A chain, a polytope, a table of counts, or a 4ti2 matrix.")]
KindOption = Annotated[
    Kind | None,
    typer.Option(
        "--kind",
        case_sensitive=False,
        help="What to take from the file: a chain, a polytope, its lattice points, the tables with its margins, or "
        "the fiber of a matrix with the .rhs file beside it. By default a chain or a polytope, as the file suggests.",
    ),
]
Hypergeometric = Annotated[bool, typer.Option("--hypergeometric", help="Weight lattice points or tables by 1/∏x!.")]

_CHAIN_SUFFIXES = {".tra", ".mtx", ".csv", ".tsv"}
_POLYTOPE_SUFFIXES = {".ine", ".ext", ".latte", ".hrep", ".vrep"}


def read_target(
    file: Path,
    kind: Kind | None = None,
    hypergeometric: bool = False,
    format: str | None = None,
    normalize: bool = False,
) -> tuple[Any, str]:
    """The target, and words that say how the file was read."""
    kind = kind or (Kind.polytope if format else _suggested_kind(file))
    if hypergeometric and kind in (Kind.chain, Kind.polytope):
        raise exact.InputError("--hypergeometric needs --kind tables, lattice or fiber")
    if format and kind not in (Kind.polytope, Kind.lattice):
        raise exact.InputError("--format applies only to a polytope or its lattice points")
    if normalize and kind != Kind.chain:
        raise exact.InputError("--normalize applies only to a chain")
    if kind == Kind.chain:
        return _read_chain(file, normalize)
    if kind in (Kind.polytope, Kind.lattice):
        from exact.formats.polytopes import read_with_format

        polytope, format = read_with_format(file, format)
        if kind == Kind.polytope:
            return polytope, f"a polytope ({format})"
        points, words = polytope.lattice_points(), f"the lattice points of a polytope ({format})"
    elif kind == Kind.tables:
        from exact.fibers.statistics import margins

        points, words = exact.tables(*margins(exact.read_table(file))), "the tables with the same margins"
    else:
        matrix, sides = exact.read_matrix(file), file.with_suffix(".rhs")
        if not sides.exists():
            raise exact.InputError(f"{file}: the fiber of A x = b needs b in the file {sides.name} beside it")
        points, words = exact.Fiber(matrix, exact.read_matrix(sides).ravel()), "a fiber"
    return (points.weighted("hypergeometric"), f"{words}, hypergeometric") if hypergeometric else (points, words)


def _suggested_kind(file: Path) -> Kind:
    """By the suffix, or else by the opening: a chain's matrix is square, and a polytope's file gives its size first."""
    from exact.formats.files import naming, read_text

    suffix = file.suffix.lower()
    if suffix == ".mat" and file.with_suffix(".rhs").exists():
        return Kind.fiber
    if suffix in _CHAIN_SUFFIXES | _POLYTOPE_SUFFIXES:
        return Kind.chain if suffix in _CHAIN_SUFFIXES else Kind.polytope
    if file.is_fifo():
        raise exact.InputError(f"{file}: a pipe can be read only once, so say what it holds with --kind")
    with naming(file):
        content = read_text(file)
    if content.lstrip().startswith(("{", "[")):
        return Kind.polytope if re.search(r'"(A|points|vertices)"\s*:\s*\[', content) else Kind.chain
    sized = re.match(r"(\s*[#*%].*\n)*\s*[1-9][0-9]*[ \t]+([2-9]|[1-9][0-9]+)[ \t]*\n", content)
    if sized and suffix == ".mat":
        return Kind.fiber
    return Kind.polytope if sized or re.search(r"(?im)^\s*begin\b", content) else Kind.chain


def _read_chain(file: Path, normalize: bool) -> tuple[Any, str]:
    try:
        chain = exact.read_chain(file, normalize=normalize)
    except exact.InputError as error:
        raise exact.InputError(f"{error} (read as a chain; --kind reads it otherwise)") from None
    return chain, "a chain, its rounded decimals read as the simplest fractions" if chain.reinterpreted else "a chain"
