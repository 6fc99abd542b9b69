"""`exactwalk smith`: the Smith normal form of a matrix."""

import itertools
import math
from pathlib import Path
from typing import Annotated, Any

import typer

import exact
from exactwalk import options
from exactwalk.options import Json, check_output
from exactwalk.output import SUMMARY_ROWS, aligned_rows, print_facts, print_json, print_table

SHOWN_SIZE = 12
"""The largest transform that a readable report prints."""


def smith(
    file: Annotated[Path, typer.Argument(help="An integer matrix: 4ti2 .mat, CSV or Matrix Market.")],
    transforms: Annotated[bool, typer.Option("--transforms", help="Also give U and V with U·A·V diagonal.")] = False,
    left: Annotated[Path | None, typer.Option(help="Write U to this file (.mat, .csv, .tsv or .mtx).")] = None,
    right: Annotated[Path | None, typer.Option(help="Write V to this file.")] = None,
    limit: Annotated[int, options.count(help="The most entries in any dense matrix.")] = 50_000_000,
    json: Json = False,
) -> None:
    """The Smith normal form of an integer matrix A. It names the group Z^m/AZ^n."""
    if left and right and left.resolve() == right.resolve():
        raise exact.InputError("--left and --right name the same file")
    check_output(left, file)
    check_output(right, file)
    matrix = exact.read_matrix(file, limit)
    shown = {}
    if transforms or left or right:
        form = exact.smith_form(matrix, limit=limit)
        diagonal = form.diagonal
        for path, transform in (left, form.left), (right, form.right):
            if path:
                exact.write_matrix(transform, path)
        if transforms:
            shown = {"left": form.left, "right": form.right}
    else:
        diagonal = exact.invariant_factors(matrix, limit=limit)
    rank, invariants = len(diagonal) - diagonal.count(0), [s for s in diagonal if s > 1]
    result = {
        "rows": matrix.shape[0],
        "columns": matrix.shape[1],
        "rank": rank,
        "diagonal": diagonal,
        "invariants": invariants,
        "torsion_order": math.prod(invariants),
        "free_rank": len(matrix) - rank,
    }
    if json:
        print_json(result | shown)
    else:
        _report(result, shown)


def _report(result: dict[str, Any], transforms: dict[str, Any]) -> None:
    from exact.display import text

    runs = [(s, len(list(run))) for s, run in itertools.groupby(result["diagonal"])]
    parts = [(f"Z/{text(s)}" if count == 1 else f"(Z/{text(s)})", count) for s, count in runs if s > 1]
    parts.append(("Z", result["free_rank"]))
    group = " × ".join(name + f"^{count}" * (count > 1) for name, count in parts if count) or "trivial"
    print_facts(
        {
            "matrix": "{rows} × {columns}".format(**result),
            "rank": result["rank"],
            "quotient": group if len(group) <= 100 else f"{len(result['invariants'])} finite cyclic factors, below",
            "free rank": result["free_rank"],
            "torsion order": result["torsion_order"],
        }
    )
    if runs:
        print_table(
            ["times", "invariant factor"], [run[::-1] for run in runs[:SUMMARY_ROWS]], max(0, len(runs) - SUMMARY_ROWS)
        )
    for name, transform in transforms.items():
        print(f"\n{name} transform")
        if len(transform) > SHOWN_SIZE:
            print(f"{len(transform)} × {len(transform)}; --json has it, and --{name} FILE writes it")
        else:
            print(*aligned_rows(transform), sep="\n")
