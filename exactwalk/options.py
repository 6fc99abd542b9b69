"""What commands are given: the options they share, and how a count, a vector, a state and an output file are typed."""

import os
import re
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import typer

import exact

BYTES = 4 * 10**9
"""The default of `MemoryLimit`."""

LARGEST_COUNT = 10**18
"""Counts go into 64-bit words. No job comes near this one, so it also serves as no limit at all."""


def count(*names: str, least: int = 1, help: str) -> Any:
    """An option for a whole number, which may be typed as 1000000, 1,000,000 or 1e6."""

    def parse(typed: str | int) -> int:
        from exact.numbers import integer

        grouped = re.fullmatch(r"[0-9]{1,3}([,_][0-9]{3})+", str(typed))
        try:
            number = integer(re.sub("[,_]", "", str(typed)) if grouped else typed, "it", least)
        except exact.InputError as error:
            raise typer.BadParameter(str(error)) from None
        if number > LARGEST_COUNT:
            raise typer.BadParameter("it must be at most 1e18")
        return number

    return typer.Option(*names, parser=parse, metavar="N", help=help)


def vector(typed: str, option: str) -> list[Fraction]:
    """The numbers in 1,1/2,0. Semicolons or spaces may part them instead, and brackets may enclose them."""
    content = typed.strip("()[] ")
    if not content:
        raise exact.InputError(f"{option} needs at least one number")
    entries = content.split(next((mark for mark in ";," if mark in content), None))
    return [exact.rational(entry, f"entry {i} of {option}") for i, entry in enumerate(entries, 1)]


def state(typed: str, chain: Any, option: str) -> Any:
    """The chain's state that prints so."""
    from exact.display import brief, text

    for candidate in chain.states:
        if text(candidate) == typed.strip():
            return candidate
    states = brief(", ".join(map(text, chain.states[:30])), 60)
    raise exact.InputError(f"{option} {brief(typed)!r} is not a state of the chain, which has {states}")


def check_output(path: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work is done, an output file that cannot be written or that is one of the inputs."""
    import tempfile

    if path is None:
        return
    if path.is_dir():
        raise exact.InputError(f"cannot write {path}: it is a folder")
    if path.exists() and not path.is_file():  # a device or a pipe
        return
    if path.exists() and any(file and file.exists() and path.samefile(file) for file in inputs):
        raise exact.InputError(f"cannot write {path}: it is the input's own file")
    if path.exists() and not os.access(path, os.W_OK):
        raise exact.InputError(f"cannot write {path}: it is read-only")
    if not (folder := Path(os.path.realpath(path)).parent).is_dir():
        raise exact.InputError(f"cannot write {path}: its folder does not exist")
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise exact.InputError(f"cannot write {path}: its folder takes no new file ({error.strerror})") from None


def _picture_file(path: Path | None) -> Path | None:
    if path is not None:
        from numeric.plots.canvas import check_file

        check_file(path)
        check_output(path)
    return path


Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, with exact numbers as strings.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Seed of the random numbers.")]
Plot = Annotated[Path | None, typer.Option(callback=_picture_file, help="Save a picture as .png, .svg or .pdf.")]
Alpha = Annotated[str, typer.Option(help="The check's false-alarm rate: how often a right sampler may fail.")]
Distance = Annotated[str, typer.Option(help="The total variation distance that defines the mixing time.")]
MemoryLimit = Annotated[int, count(help="The most bytes that an exact question may use.")]
Format = Annotated[str | None, typer.Option(help="The polytope's format: cdd, latte-hrep, latte-vrep or json.")]
Normalize = Annotated[bool, typer.Option("--normalize", help="Rescale each row of the chain to sum to 1.")]
