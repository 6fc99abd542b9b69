"""What commands print: facts, tables and JSON. Users' text is never read as markup."""

import json
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, with exact numbers as strings.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random numbers.")]


def _picture_file(path: Path | None) -> Path | None:
    if path is not None:
        from numeric.plots.canvas import check_file

        check_file(path)
    return path


Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", callback=_picture_file, help="Save a picture as .png, .svg or .pdf.")
]

EXIT_STATUS = {"passed": 0, "failed": 1, "inconclusive": 3}
"""The exit status for each status of a check."""

SUMMARY_ROWS = 20
"""How many rows of a long listing a readable report shows."""


def print_json(result: Any) -> None:
    """Print one JSON object."""
    from exact.display import jsonable

    print(json.dumps(jsonable(result)))


def with_decimal(value: Any) -> str:
    """A number in full, followed by its decimal value if it is a fraction."""
    from exact.display import decimal, text

    proper = isinstance(value, Fraction) and value.denominator > 1
    return f"{text(value)} ≈ {decimal(value)}" if proper else text(value)


def print_facts(facts: Mapping[str, Any]) -> None:
    """Print one aligned line for each name and value."""
    width = max(map(len, facts), default=0)
    for name, value in facts.items():
        print(f"{name:{width}}  {_printable(with_decimal(value))}")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]], omitted: int = 0) -> None:
    """Print a table after a blank line. `omitted` counts the rows that only `--json` gives."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from exact.display import text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(_printable(heading), overflow="fold")
    for row in rows:
        table.add_row(*(_printable(text(cell)) for cell in row))
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000  # a file or a pipe gets each row on one line
    console.print("", table)
    if omitted:
        print(f"… and {omitted:,} more; --json has them all")


def save_pictures(path: Path, pictures: Sequence[Callable[..., Any]]) -> None:
    """Save one figure with a panel for each `picture(ax=…)`. One that cannot be drawn says why in its place."""
    import exact
    from numeric import plots

    axes, errors = plots.panels(len(pictures)), []
    for ax, picture in zip(axes, pictures):
        try:
            picture(ax=ax)
        except (exact.InputError, exact.LimitError) as error:
            errors.append(error)
            ax.clear()
            ax.text(0.5, 0.5, textwrap.fill(f"Not drawn: {error}", 50), ha="center", va="center", parse_math=False)
            ax.set_axis_off()
    if len(errors) == len(pictures):
        raise errors[0]
    plots.save(axes[0], path)


def _printable(content: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in content)
