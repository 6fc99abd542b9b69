"""`exactwalk recurrence`: true mixing times of a recurrence's walks, beside their bounds."""

import re
from functools import partial
from typing import Annotated, Any

import typer

import exact
import numeric
from exactwalk.options import BYTES, Distance, Json, MemoryLimit, Plot, vector
from exactwalk.output import print_facts, print_json, print_table, save_pictures


def recurrence(
    coefficients: Annotated[
        str, typer.Option("--coefficients", "-c", help="The c in G_k = c_1 G_(k-1) + c_2 G_(k-2) + ..., such as 3,-1.")
    ],
    initial: Annotated[str, typer.Option("--initial", "-i", help="The first terms, such as 1,3.")] = "1",
    n: Annotated[str, typer.Option("--n", "-n", help="One n, or a range such as 5-12.")] = "1-9",
    eps: Distance = "1/4",
    bounds: Annotated[bool, typer.Option(help="Give the bounds too.")] = True,
    limit: MemoryLimit = BYTES,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Mixing times of a recurrence's walks, beside their bounds.

    The walk is on Z/G_n, and a step adds one of G_1, ..., G_n.
    """
    from exact.chains.building import STATE_LIMIT
    from exact.progress import progress

    sequence = _integers(coefficients, "--coefficients"), _integers(initial, "--initial")
    lengths, distance = _range(n), exact.rational(eps, "--eps")
    most_terms = max(STATE_LIMIT, STATE_LIMIT * limit // BYTES)  # so that a larger --limit lifts this limit too
    rows: list[dict[str, Any]] = []
    with progress("Walks", lengths.stop - lengths.start) as advance:
        for length in reversed(lengths):  # what is too large is refused before any work is done
            walk = exact.recurrence_walk(*sequence, length, limit=most_terms)
            row = {"n": length, "states": walk.size, "mixing_time": walk.mixing_time(distance, limit=limit)}
            rows.append(row | {"bounds": walk.bounds(distance, limit=limit).rows if bounds else ()})
            advance()
    result = {"coefficients": sequence[0], "initial": sequence[1], "eps": distance, "rows": rows[::-1]}
    (print_json if json else _print_report)(result)
    if plot:
        times, tables = ({row["n"]: row[key] for row in rows[::-1]} for key in ("mixing_time", "bounds"))
        save_pictures(plot, [partial(numeric.plots.growth, times, tables)])


def _integers(content: str, name: str) -> list[int]:
    from exact.numbers import integer

    return [integer(x, f"entry {i} of {name}") for i, x in enumerate(vector(content, name), 1)]


def _range(content: str) -> range:
    match = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:(?:-|–|:|\.\.)\s*([0-9]{1,18})\s*)?", content)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise exact.InputError(f"--n must be a positive integer or a rising range such as 5-12, not {content[:40]!r}")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _print_report(result: dict[str, Any]) -> None:
    rows = result["rows"]
    print_facts({"coefficients": result["coefficients"], "initial": result["initial"], "ε": result["eps"]})
    headings = [f"{'≥' if bound.side == 'lower' else '≤'} {bound.name}" for bound in rows[0]["bounds"]]
    print_table(
        ["n", "states", "mixing time", *headings],
        ([r["n"], r["states"], r["mixing_time"], *("-" if b.reason else b.value for b in r["bounds"])] for r in rows),
    )
    missing: dict[tuple[str, str], list[int]] = {}
    for row in rows:
        for bound in row["bounds"]:
            if bound.reason:
                missing.setdefault((bound.name, bound.reason), []).append(row["n"])
    for (name, reason), lengths in missing.items():
        print(f"{name} gives no bound for n = {', '.join(map(str, lengths))}: {reason}")
