"""Figures, colours and files."""

import importlib.util
from pathlib import Path
from typing import Any

from exact.display import brief, text
from exact.errors import InputError
from exact.formats.files import FilePath, writing

EXACT, SIMULATED, LOWER, UPPER, FAINT = "#0b3c6e", "#f0a04b", "#2a8a62", "#b8404d", "#a8b0b8"

SUFFIXES = (".png", ".svg", ".pdf")


def check_file(path: FilePath) -> None:
    """Refuse, before any work is done, a picture that could not be saved."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"a picture is saved as {', '.join(SUFFIXES)}, not as {Path(path).name}")
    _check_installed()


def panels(count: int = 1) -> list[Any]:
    """The axes of a new figure, two to a row."""
    _check_installed()
    from matplotlib import pyplot

    columns, rows = min(count, 2), (count + 1) // 2
    figure = pyplot.figure(figsize=(5.6 * columns, 4.2 * rows), layout="constrained")
    axes = [figure.add_subplot(rows, columns, k + 1) for k in range(count)]
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return axes


def canvas(ax: Any) -> Any:
    """The given axes, or new ones."""
    return panels()[0] if ax is None else ax


def state_name(state: Any) -> str:
    """A short, printable label. Draw it with `parse_math=False`, so that it stays text."""
    name = text(state).replace(", ", ",") if isinstance(state, tuple) else text(state)
    return brief("".join(c if c.isprintable() else " " for c in name), 28)


def save(ax: Any, path: FilePath) -> None:
    """Save the figure that holds these axes, whole or not at all, and close it."""
    from matplotlib import pyplot

    check_file(path)
    with writing(path) as stream:
        ax.figure.savefig(stream, format=Path(path).suffix[1:].lower(), dpi=130)
    pyplot.close(ax.figure)


def _check_installed() -> None:
    if importlib.util.find_spec("matplotlib") is None:
        raise InputError("plots need Matplotlib; install exactwalk with its `plot` extra, or `pip install matplotlib`")
