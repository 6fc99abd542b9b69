"""What `exactwalk graver` and `exactwalk markov` share: their options, their files and their report."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

import exact
from exactwalk.options import check_output, count
from exactwalk.output import SUMMARY_ROWS, aligned_rows, print_facts, print_json, print_table

Matrix = Annotated[
    Path, typer.Argument(help="An integer matrix: 4ti2 .mat (or the project's name), CSV or Matrix Market.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write the moves here: as 4ti2 does, or as .csv, .tsv or .mtx.")
]
Limit = Annotated[int | None, count(least=0, help="The most moves to hold. By default 300,000, or 50 million entries.")]
IgnoreSideFiles = Annotated[
    bool, typer.Option("--ignore-side-files", help="Use the matrix alone, whatever 4ti2 files lie beside it.")
]

SHOWN_COLUMNS = 30
"""The widest move that a readable report prints in full. Of a wider one it gives the non-zero entries."""


def run(
    program: Literal["graver", "markov"], file: Path, output: Path | None, limit: int | None, alone: bool, json: bool
) -> None:
    """Compute one kind of basis for the matrix in a file, and print it."""
    from exact.formats.fourti2 import check_side_files, matrix_file
    from exact.formats.matrices import ENTRY_LIMIT

    file = matrix_file(file)
    check_output(output, file)
    matrix = exact.read_matrix(file, max(limit or 0, ENTRY_LIMIT))  # the reader's refusal names --limit too
    for unread in [] if alone else check_side_files(file, program):
        print(f"exactwalk: {unread} plays no part here, nor in 4ti2's {program}", file=sys.stderr)
    moves = (exact.graver_basis if program == "graver" else exact.markov_basis)(matrix, limit=limit)
    if output:
        exact.write_matrix(moves, output)
    norms = Counter(sum(map(abs, move.tolist())) for move in moves)
    rows, columns = matrix.shape
    if json:
        print_json({"rows": rows, "columns": columns, "size": len(moves), "norms": norms, "moves": moves})
        return
    title = "Graver basis" if program == "graver" else "minimal Markov basis"
    size = f"{len(moves):,} move{'s' * (len(moves) != 1)}, up to sign"
    print_facts({"matrix": f"{rows} × {columns}", title: size} | ({"written to": output} if output else {}))
    if len(moves) > SUMMARY_ROWS:
        print_table(["1-norm", "moves"], list(norms.items())[:SUMMARY_ROWS], max(0, len(norms) - SUMMARY_ROWS))
    if len(moves):
        _print_moves(moves[:SUMMARY_ROWS].tolist(), max(0, len(moves) - SUMMARY_ROWS))


def _print_moves(moves: list[list[int]], omitted: int) -> None:
    from exact.display import text

    if len(moves[0]) > SHOWN_COLUMNS:
        heading = "move, as column: entry, with columns from 0"
        lines = [", ".join(f"{c}: {text(x)}" for c, x in enumerate(move) if x) for move in moves]
    else:
        heading, lines = "move", aligned_rows(moves)
    print_table([heading], [[line] for line in lines], omitted)
