"""`exactwalk table`: tests of independence on a contingency table."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import exact
import numeric
from exactwalk.options import Json, Seed, count
from exactwalk.output import in_options, print_facts, print_json, shortened


class Choice(StrEnum):
    both = "both"
    volume = "volume"
    fisher = "fisher"


class Alternative(StrEnum):
    two_sided = "two-sided"
    less = "less"
    greater = "greater"


def table(
    file: Annotated[Path, typer.Argument(help="Counts as CSV, TSV or text; labels, a title and totals are fine.")],
    test: Annotated[
        Choice, typer.Option(case_sensitive=False, help="The volume test, Fisher's test, or both.")
    ] = Choice.both,
    alternative: Annotated[
        Alternative, typer.Option(case_sensitive=False, help="For Fisher's test, if 2×2.")
    ] = Alternative.two_sided,
    draws: Annotated[
        int | None, count("--draws", "-n", help="Estimate the p-values from so many random tables.")
    ] = None,
    seed: Seed = 0,
    limit: Annotated[int | None, count(least=0, help="The most steps that an exact test may take.")] = None,
    json: Json = False,
) -> None:
    """Exact tests of independence for a contingency table."""
    from exact.fibers.statistics import margins
    from exact.formats.tables import read_labelled_table

    if alternative != Alternative.two_sided and (draws or test == Choice.volume):
        raise exact.InputError("--alternative applies only to the exact Fisher test")
    read = read_labelled_table(file)
    results: dict[str, Any] = {}
    refused: dict[str, str] = {}
    names = ["volume", "fisher"] if test == Choice.both else [test.value]
    for name in names if alternative == Alternative.two_sided else names[::-1]:  # one side needs a 2×2: say so first
        try:
            results[name] = (
                _sampled(name, read.counts, draws, seed) if draws else _exact(name, read.counts, alternative, limit)
            )
        except exact.LimitError as error:
            remedy = "" if draws else "; pass a larger --limit, or sample with --draws 100000"
            refused[name] = (in_options(error) if draws else str(error).partition(";")[0]) + remedy
    if not results:
        raise exact.LimitError(next(iter(refused.values())))

    row_sums, column_sums = margins(read.counts)
    if json:
        labels = {"row_labels": read.rows, "column_labels": read.columns}
        sums = {"row_sums": row_sums, "column_sums": column_sums}
        tests = {f"{name}_test": result for name, result in results.items()}
        print_json({"table": read.counts, **labels, **sums, "alternative": alternative, **tests, "refused": refused})
        return
    facts = {"table": f"{len(row_sums)} × {len(column_sums)}", "total": sum(row_sums)}
    for name, labels_read in (("rows", read.rows), ("columns", read.columns)):
        if labels_read:
            facts[name] = ", ".join(labels_read)
    facts |= {"row sums": row_sums, "column sums": column_sums}
    for name, result in results.items():
        facts |= _facts(name, result, alternative)
    print_facts(facts | {f"{name} test": f"not computed: {reason}" for name, reason in refused.items()})


def _exact(name: str, counts: Any, alternative: Alternative, limit: int | None) -> Any:
    options = {} if limit is None else {"limit": limit}
    if name == "volume":
        return exact.volume_test(counts, **options)
    return exact.fisher_test(counts, alternative.value, **options)


def _sampled(name: str, counts: Any, draws: int, seed: int) -> Any:
    return (numeric.sampled_volume_test if name == "volume" else numeric.sampled_fisher_test)(counts, draws, rng=seed)


def _facts(name: str, result: Any, alternative: Alternative) -> dict[str, Any]:
    from exact.display import decimal

    if hasattr(result, "interval"):
        low, high = map(decimal, result.interval)
        pvalue = f"about {decimal(result.pvalue)}, from {low} to {high} with {float(result.confidence):.4g} confidence"
    else:
        pvalue = shortened(result.pvalue)
    if name == "fisher":
        return {"table's probability": shortened(result.statistic), f"Fisher p-value, {alternative}": pvalue}
    tables = {"tables with these sums": result.tables} if hasattr(result, "tables") else {}
    return {**tables, "chi-square": shortened(result.statistic), "volume p-value": pvalue}
