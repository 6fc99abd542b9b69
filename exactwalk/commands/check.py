"""`exactwalk check`: saved draws against the exact law of their target."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from exactwalk.options import Alpha, Format, Json, Normalize, Plot
from exactwalk.output import EXIT_STATUS, print_facts, print_json, save_pictures
from exactwalk.targets import Hypergeometric, KindOption, TargetFile, read_target


def check(
    target: TargetFile,
    draws: Annotated[Path, typer.Argument(help="A CSV with one draw in each row, or a .npy array.")],
    independent: Annotated[bool, typer.Option("--independent", help="The draws are independent, not a trace.")] = False,
    alpha: Alpha = "1e-6",
    rounding: Annotated[
        str | None, typer.Option(help="How far a coordinate may have been rounded. By default the digits tell.")
    ] = None,
    kind: KindOption = None,
    hypergeometric: Hypergeometric = False,
    format: Format = None,
    normalize: Normalize = False,
    plot: Plot = None,
    json: Json = False,
) -> int:
    """Test a sampler's draws against their target. The status is 0 if passed, 1 if failed, 3 if inconclusive."""
    import numeric
    from exact.chains import Chain
    from exact.display import jsonable
    from exact.formats.draws import read_draws

    law, reading = read_target(target, kind, hypergeometric, format, normalize)
    points = read_draws(draws, law if isinstance(law, Chain) else None)
    report = (numeric.check_draws if independent else numeric.check_trace)(points, law, alpha, rounding=rounding)
    if json:
        print_json({"target": reading, "shape": points.shape, "passed": report.passed} | jsonable(report))
    else:
        print_facts({"target": reading, "draws": " × ".join(f"{size:,}" for size in points.shape)})
        print(report)
    if plot and report.samples:  # draws that are no points of the target have no picture
        save_pictures(plot, [partial(numeric.plots.draws, points, law)])
    return EXIT_STATUS[report.status]
