"""What commands print: facts, tables and JSON. Users' text is never read as markup."""

import json
import math
import re
import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

EXIT_STATUS = {"passed": 0, "failed": 1, "inconclusive": 3}
"""The exit status for each status of a check."""

SUMMARY_ROWS = 20
"""How many rows of a long listing a readable report shows."""

LONGEST_FRACTION = 60
"""The most characters of a fraction that `shortened` leaves whole."""


def print_json(result: Any) -> None:
    """Print one JSON object."""
    from exact.display import jsonable

    print(json.dumps(jsonable(result)))


def shown(value: Any) -> str:
    """A value as a report words it: yes or no, or a number in full, with its decimal value if it is a fraction."""
    from exact.display import decimal, text

    if isinstance(value, bool):
        return "yes" if value else "no"
    proper = isinstance(value, Fraction) and value.denominator > 1
    return f"{text(value)} ≈ {decimal(value)}" if proper else text(value)


def shortened(value: Any) -> str:
    """The same, but only the decimal value of a long fraction."""
    from exact.display import decimal, text

    if isinstance(value, float) and math.isfinite(value):
        return f"≈ {decimal(value)}"
    if isinstance(value, Fraction) and len(text(value)) > LONGEST_FRACTION:
        return f"≈ {decimal(value, 12)} (--json has it exactly)"
    return shown(value)


def in_options(error: Exception, options: Collection[str] = ("--limit", "--start")) -> str:
    """The error's message, with each Python argument in it named as the command's option, if it is one of these."""

    def rename(argument: re.Match[str]) -> str:
        option = f"--{argument[1].replace('_', '-')}"
        return option if option in options else argument[0]

    return re.sub(r"`(\w+)`", rename, str(error))


def aligned_rows(matrix: Iterable[Iterable[int]]) -> list[str]:
    """A line for each row of a matrix, with the columns aligned on the right."""
    from exact.display import text

    cells = [[text(x) for x in row] for row in matrix]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return [" ".join(map(str.rjust, row, widths)) for row in cells]


def print_facts(facts: Mapping[str, Any]) -> None:
    """Print one aligned line for each name and value."""
    width = max(map(len, facts), default=0)
    for name, value in facts.items():
        print(f"{name:{width}}  {_printable(shown(value))}")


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
    with console.capture() as captured:
        console.print(table)
    print("", *map(str.rstrip, captured.get().splitlines()), sep="\n")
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
