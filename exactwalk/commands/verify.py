"""`exactwalk verify`: recompute the catalogue of published claims."""

import textwrap
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from exactwalk.options import Json
from exactwalk.output import EXIT_STATUS, SUMMARY_ROWS, print_facts, print_json, print_table

if TYPE_CHECKING:
    from exactwalk.catalogue import Result

CELL_WIDTH = 40
"""The most characters of a value in the summary table."""

_SOURCES = "stanley, gharan, zhang, cheeger-notes or walk-notes"
_TOPICS = "chains, mixing, models, lattices, fibers, polytopes, relaxation or sampling"


def verify(
    claims: Annotated[
        list[str] | None, typer.Argument(help="Only claims with this in their id, such as 4.2.5.")
    ] = None,
    source: Annotated[list[str] | None, typer.Option(help=f"Only from {_SOURCES}. May be repeated.")] = None,
    topic: Annotated[list[str] | None, typer.Option(help=f"Only on {_TOPICS}. May be repeated.")] = None,
    errata: Annotated[bool, typer.Option("--errata", help="Show only the claims that are found wrong.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Show each claim in full, however many there are.")] = False,
    json: Json = False,
) -> int:
    """Recompute the catalogue of published claims.

    For each it shows the printed value, the computed value and the verdict.
    """
    from exact.progress import progress
    from exactwalk.catalogue import select
    from exactwalk.catalogue.verdicts import UNDECIDED, VERDICTS

    chosen, results = select(claims or (), source or (), topic or ()), []
    with progress("Recomputing claims", len(chosen)) as advance:
        for claim in chosen:
            results.append(claim.check())
            advance()
    tally = dict(Counter(sorted((result.verdict for result in results), key=VERDICTS.index)))
    shown = [result for result in results if result.is_wrong or not errata]
    if json:
        print_json({"claims": list(map(_data, shown)), "verdicts": tally})
    else:
        _report(shown, full or len(shown) <= SUMMARY_ROWS)
        print_facts({"claims": len(results)} | tally)
    return EXIT_STATUS["inconclusive" if UNDECIDED in tally else "passed"]


def _data(result: "Result") -> dict[str, Any]:
    from exactwalk.catalogue.notation import as_data

    names = ("id", "source", "citation", "topic", "statement", "printed", "correction")
    found = {"computed": result.computed, "context": result.context, "verdict": result.verdict}
    return as_data({name: getattr(result.claim, name) for name in names} | found)


def _report(results: list["Result"], full: bool) -> None:
    from exact.display import brief
    from exactwalk.catalogue.notation import in_words

    if not full:
        values = ([brief(in_words(value), CELL_WIDTH) for value in (r.claim.printed, r.computed)] for r in results)
        rows = ([result.claim.id, *pair, result.verdict] for result, pair in zip(results, values))
        print_table(["claim", "printed", "computed", "verdict"], rows)
        print("\nName a claim, or pass --full, for its statement, its whole values and any correction.\n")
        return
    for result in results:
        claim = result.claim
        facts = {"printed": claim.printed, "computed": result.computed, **result.context, "verdict": result.verdict}
        if claim.correction:
            facts["correction"] = claim.correction
        print(f"{claim.id}: {claim.citation}\n{textwrap.fill(claim.statement, 100)}")
        print_facts({"  " + name.replace("_", " "): in_words(value) for name, value in facts.items()})
        print()
