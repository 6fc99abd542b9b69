"""`exactwalk table`: tests of independence on a contingency table."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from exactwalk.output import Json, Seed, print_facts, print_json

LONGEST_FRACTION = 60
"""A readable report rounds a fraction with more characters than this."""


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
    test: Annotated[Choice, typer.Option(help="The volume test, Fisher's test, or both.")] = Choice.both,
    alternative: Annotated[Alternative, typer.Option(help="For Fisher's test, if 2×2.")] = Alternative.two_sided,
    draws: Annotated[int | None, typer.Option(min=1, help="Estimate the p-values from so many random tables.")] = None,
    seed: Seed = 0,
    limit: Annotated[int | None, typer.Option(min=0, help="The most steps that an exact test may take.")] = None,
    as_json: Json = False,
) -> None:
    """Test a contingency table for independence, with exact p-values."""
    import exact
    from exact.fibers.statistics import margins
    from exact.formats.tables import read_labelled_table

    if alternative != Alternative.two_sided and (draws or test == Choice.volume):
        raise exact.InputError("--alternative applies only to the exact Fisher test")
    read = read_labelled_table(file)
    results: dict[str, Any] = {}
    refused: dict[str, str] = {}
    for name in ("volume", "fisher") if test == Choice.both else (test.value,):
        try:
            results[name] = (
                _sampled(name, read.counts, draws, seed) if draws else _exact(name, read.counts, alternative, limit)
            )
        except exact.LimitError as error:
            remedy = "" if draws else "; pass a larger --limit, or sample with --draws 100000"
            refused[name] = (str(error) if draws else str(error).partition(";")[0]) + remedy
    if not results:
        raise exact.LimitError(next(iter(refused.values())))

    row_sums, column_sums = margins(read.counts)
    if as_json:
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
    print_facts(facts | {f"{name} test": f"not done: {reason}" for name, reason in refused.items()})


def _exact(name: str, counts: Any, alternative: Alternative, limit: int | None) -> Any:
    import exact

    options = {} if limit is None else {"limit": limit}
    if name == "volume":
        return exact.volume_test(counts, **options)
    return exact.fisher_test(counts, alternative.value, **options)


def _sampled(name: str, counts: Any, draws: int, seed: int) -> Any:
    import numeric

    return (numeric.sampled_volume_test if name == "volume" else numeric.sampled_fisher_test)(counts, draws, rng=seed)


def _facts(name: str, result: Any, alternative: Alternative) -> dict[str, Any]:
    from exact.display import decimal

    if hasattr(result, "interval"):
        low, high = map(decimal, result.interval)
        pvalue = f"about {decimal(result.pvalue)}, from {low} to {high} with {float(result.confidence):.4g} confidence"
    else:
        pvalue = _shortened(result.pvalue)
    if name == "fisher":
        return {"table's probability": _shortened(result.statistic), f"Fisher p-value, {alternative}": pvalue}
    count = {"tables with these sums": result.tables} if hasattr(result, "tables") else {}
    return {**count, "chi-square": _shortened(result.statistic), "volume p-value": pvalue}


def _shortened(value: Any) -> Any:
    from exact.display import decimal

    if isinstance(value, float):
        return f"≈ {decimal(value)}"
    digits = (value.numerator.bit_length() + value.denominator.bit_length()) * 0.3
    return value if digits <= LONGEST_FRACTION else f"≈ {decimal(value, 12)} (--json has the fraction)"
