"""What commands print: facts, tables and JSON. Users' text is never read as markup."""

import json
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, with exact numbers as strings.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random numbers.")]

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


def _printable(content: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in content)
