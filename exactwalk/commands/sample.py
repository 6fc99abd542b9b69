"""`exactwalk sample`: draws from a chain, a polytope, lattice points or tables."""

import csv
import functools
import io
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import exact
import numeric
from exactwalk.options import Format, Json, Normalize, Plot, Seed, check_output, count, state, vector
from exactwalk.output import SUMMARY_ROWS, print_facts, print_json, print_table, save_pictures
from exactwalk.targets import Hypergeometric, KindOption, TargetFile, read_target

DIAGNOSED = 10**6
"""The most numbers that the diagnostics judge. Past it, the sizes are scaled up from the first draws."""


def sample(
    file: TargetFile,
    draws: Annotated[int, count("--draws", "-n", help="Draws in each chain.")] = 1000,
    chains: Annotated[int, count(help="Independent chains.")] = 4,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write a .csv or .npy, and report.")] = None,
    kind: KindOption = None,
    hypergeometric: Hypergeometric = False,
    format: Format = None,
    normalize: Normalize = False,
    method: Annotated[
        str, typer.Option(help="auto, exact, ball, dikin, hit-and-run, coordinate, billiard, simple, heat-bath, round.")
    ] = "auto",
    start: Annotated[str | None, typer.Option(help="A state, or coordinates such as 1,1/2,0.")] = None,
    burn_in: Annotated[int | None, count(least=0, help="Steps before the first draw.")] = None,
    thin: Annotated[int | None, count(help="Steps between draws.")] = None,
    moves: Annotated[Path | None, typer.Option(help="For simple and heat-bath: a matrix of moves, one a row.")] = None,
    radius: Annotated[str | None, typer.Option(help="For ball and dikin.")] = None,
    lazy: Annotated[bool, typer.Option("--lazy", help="For ball and dikin: stay put half of the time.")] = False,
    walk: Annotated[str | None, typer.Option(help="For round: the continuous method.")] = None,
    eps: Annotated[str | None, typer.Option(help="For round: the volume that a point's cell may lose.")] = None,
    max_trials: Annotated[int | None, count(help="For round: the most trials for a draw.")] = None,
    limit: Annotated[int | None, count(help="For exact: the most simplices, or counting steps.")] = None,
    memory_limit: Annotated[int | None, count(help="The most bytes that the draws may take.")] = None,
    seed: Seed = 0,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Draw from a chain, a polytope, its lattice points or tables. Without --output, print the draws as CSV."""
    if output and output.suffix.lower() not in ("", ".csv", ".npy"):
        raise exact.InputError(f"the output must be a .csv or .npy file, not {output.name}")
    check_output(output, file, moves)
    target, reading = read_target(file, kind, hypergeometric, format, normalize)
    given = {"radius": radius, "lazy": lazy or None, "walk": walk, "eps": eps, "max_trials": max_trials, "limit": limit}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    options |= {"burn_in": burn_in, "thin": thin, "memory_limit": memory_limit}
    options |= {"moves": exact.read_matrix(moves)} if moves else {}
    run = numeric.simulate(target, draws, chains, method.lower(), _start(start, target), seed, **options)
    if plot:
        save_pictures(plot, [partial(numeric.plots.draws, run.draws, target)])
    if output:
        _write(run.draws, output)
    elif not json:
        rate = "" if run.acceptance_rate is None else f", accepting {run.acceptance_rate:.4g} of its trials"
        print(f"{reading}, by the method {run.method}{rate}", file=sys.stderr)
        sys.stdout.writelines(_csv(run.draws))
        return

    facts = {"target": reading, "method": run.method, "chains": chains, "draws": draws, "seed": seed}
    facts |= {"burn_in": run.burn_in, "thin": run.thin, "acceptance_rate": run.acceptance_rate}
    summary = _summary(run.draws, None if json else SUMMARY_ROWS)
    if json:
        print_json(facts | {"summary": summary} | ({"output": str(output)} if output else {"points": run.draws}))
        return
    facts["written to"] = output
    print_facts({name.replace("_", " "): _short(value) for name, value in facts.items() if value is not None})
    if summary:
        rows = [[_short(value) for value in row.values()] for row in summary]
        print_table([name.replace("_", " ") for name in summary[0]], rows, run.draws.shape[2] - len(rows))


def _start(typed: str | None, target: Any) -> Any:
    if typed is None:
        return None
    return state(typed, target, "--start") if isinstance(target, exact.Chain) else vector(typed, "--start")


def _write(draws: Any, path: Path) -> None:
    import numpy as np

    from exact.display import text
    from exact.formats.files import writing
    from exact.progress import progress

    with writing(path) as stream, progress("Writing the draws", draws.shape[0] * draws.shape[1] + 1) as advance:
        if path.suffix.lower() != ".npy":
            for block in _csv(draws):
                stream.write(block.encode())
                advance(block.count("\n"))
        elif draws.dtype == object and draws.ndim == 3:
            raise exact.InputError("a .npy file cannot hold integers past 64 bits; write a .csv file")
        else:
            labels = np.frompyfunc(text, 1, 1)(draws).astype(str) if draws.dtype == object else draws
            np.save(stream, labels, allow_pickle=False)


def _csv(draws: Any) -> Iterator[str]:
    """The text in blocks. Floats have every digit, so that they read back as they were."""
    import numpy as np

    names = [f"x{j + 1}" for j in range(draws.shape[2])] if draws.ndim == 3 else ["state"]
    yield ",".join(["chain", "draw", *names]) + "\n"
    size = 1 + 2**16 // len(names)
    for chain, points in enumerate(draws.reshape(*draws.shape[:2], -1)):
        for first in range(0, len(points), size):
            block = points[first : first + size]
            table = np.empty((len(block), 1 + len(names)), object)
            table[:, 0] = range(first, first + len(block))
            table[:, 1:] = np.frompyfunc(_cell, 1, 1)(block) if draws.dtype == object else block
            yield f"{chain},%d{',%s' * len(names)}\n" * len(block) % tuple(table.flat)


@functools.lru_cache(maxsize=2**16)
def _cell(label: Any) -> str:
    """A label as CSV. One that a spreadsheet would run as a formula gets an apostrophe, which marks it as text."""
    from exact.display import text
    from exact.numbers import is_number

    cell, line = text(label), io.StringIO()
    is_formula = re.match(r"\s*([=@]|[+-].*\w)", cell) and not is_number(cell)
    csv.writer(line).writerow([f"'{cell}" if is_formula else cell])
    return line.getvalue().removesuffix("\r\n")


def _summary(draws: Any, most: int | None) -> list[dict[str, Any]]:
    """For the first coordinates: the mean, the standard deviation, the effective sample size and R-hat."""
    if draws.ndim == 2 or draws.shape[1] < 4 or draws.dtype == object:
        return []
    draws = draws[..., :most]
    judged = draws[:, : max(1000, DIAGNOSED // draws[:, 0].size)]
    sizes = numeric.effective_sample_size(judged) * draws.shape[1] / judged.shape[1]
    return [
        {"coordinate": f"x{j + 1}", "mean": x.mean(), "deviation": x.std(), "effective_draws": size, "r_hat": r_hat}
        for j, (x, size, r_hat) in enumerate(zip(draws.transpose(2, 0, 1), sizes, numeric.r_hat(judged)))
    ]


def _short(value: Any) -> Any:
    return ("-" if value != value else f"{value:.5g}") if isinstance(value, float) else value
