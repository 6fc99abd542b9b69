"""`exactwalk chain`: solve a chain exactly, run it, and hold the run against the answer."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import exact
import numeric
from exactwalk.options import BYTES, Alpha, Distance, Json, MemoryLimit, Normalize, Plot, Seed, count, state
from exactwalk.output import EXIT_STATUS, SUMMARY_ROWS, in_options, print_facts, print_json, print_table, save_pictures

_RUNS = 4
_MOST_STEPS = 10**9
_REINTERPRETED = "rounded decimals were read as the simplest fractions within a relative 1e-14"


def chain(
    file: Annotated[Path, typer.Argument(help="A CSV, TSV, JSON, Matrix Market, or PRISM or Storm .tra file.")],
    eps: Distance = "1/4",
    start: Annotated[
        str | None, typer.Option(metavar="STATE", help="Start here. By default, mixing is from the worst state.")
    ] = None,
    hit: Annotated[
        list[str] | None,
        typer.Option(metavar="STATE", help="Give hitting times and probabilities of this state. Repeat for a set."),
    ] = None,
    steps: Annotated[
        int | None, count(least=0, help="Steps to simulate in all, or 0 for none. By default, to suit the chain.")
    ] = None,
    normalize: Normalize = False,
    limit: MemoryLimit = BYTES,
    alpha: Alpha = "1e-6",
    seed: Seed = 0,
    plot: Plot = None,
    json: Json = False,
) -> int:
    """Solve a Markov chain exactly, and check a simulation of it."""
    from exact.errors import refuse_past
    from numeric.checks.report import read_alpha

    rate = read_alpha(alpha)
    refuse_past(_MOST_STEPS, steps or 0, "the simulation has {} steps", "pass fewer --steps")
    model = exact.read_chain(file, normalize)
    origin = None if start is None else state(start, model, "--start")
    targets = [state(name, model, "--hit") for name in hit or []]
    result = _solve(model, exact.rational(eps, "--eps"), origin, targets, limit)
    draws = None if steps == 0 else _simulate(model, origin, steps, seed)
    if draws is not None:
        visits = Counter(draws.ravel().tolist())
        result["simulation"] = {
            "runs": len(draws),
            "steps": draws.size - len(draws),
            "seed": seed,
            "frequencies": {x: visits[x] / draws.size for x in model.states},
            "check": numeric.check_trace(draws, model, rate),
        }
    if json:
        print_json(result)
    else:
        _print_report(result)
    if plot:
        save_pictures(plot, _pictures(model, eps, draws))
    return EXIT_STATUS["passed" if draws is None else result["simulation"]["check"].status]


def _solve(model: Any, eps: Any, start: Any, targets: list[Any], limit: int) -> dict[str, Any]:
    classes = model.recurrent_classes()
    result = {
        "states": model.states,
        "reinterpreted": model.reinterpreted,
        "irreducible": model.is_irreducible(),
        "recurrent_classes": classes,
        "periods": [model.period(members[0]) for members in classes],
        "transient_states": model.transient_states(),
        "eps": eps,
        "start": start,
        "unanswered": {},
    }

    def ask(name: str, question: Callable[..., Any], *arguments: Any) -> None:
        """A question that is too large or has no single answer does not hold up the others."""
        try:
            result[name] = question(*arguments, limit=limit)
        except (exact.LimitError, exact.NotUniqueError) as error:
            result[name], result["unanswered"][name] = None, in_options(error)

    ask("reversible", lambda limit: model.is_reversible())
    if targets:
        ask("hitting_probabilities", model.hitting_probabilities, targets)
        ask("hitting_times", model.hitting_times, targets)
    if len(classes) == 1:
        ask("stationary", model.stationary)
    else:
        ask("stationary_distributions", model.stationary_distributions)
    if result["transient_states"]:
        ask("absorption_probabilities", model.absorption_probabilities)
        ask("absorption_times", model.absorption_times)
    if "stationary" not in result["unanswered"]:
        ask("mixing_time", model.mixing_time, eps, start)
    return result


def _simulate(model: Any, start: Any, steps: int | None, seed: int) -> Any:
    """Long runs from the start. A chain that can be caught for good gets many short runs, from states all over."""
    import numpy as np

    steps = steps or min(max(24_000, 200 * model.size), 4_000_000)
    rng = np.random.default_rng(seed)
    if model.is_irreducible():
        draws = numeric.sample(model, steps // _RUNS + 1, _RUNS, start=start, rng=rng)
    else:
        states, length = model.states, min(steps, 60)
        origins = [start if start is not None else states[i] for i in rng.integers(len(states), size=steps // length)]
        step = numeric.kernel(model)
        path = [step(origins, 0, rng)]
        for _ in range(length):
            path.append(step(path[-1], 1, rng))
        draws = np.stack(path, axis=1)
    return draws


def _pictures(model: Any, eps: str, draws: Any) -> list[Callable[..., Any]]:
    plots = numeric.plots
    pictures: list[Any] = [
        partial(plots.graph, model),
        partial(plots.spectrum, model),
        partial(plots.distances, model, eps),
    ]
    return [*pictures, partial(plots.draws, draws, model)] if draws is not None and model.is_irreducible() else pictures


def _print_report(result: dict[str, Any]) -> None:
    from exact.display import brief, text

    classes, periods = result["recurrent_classes"], result["periods"]
    facts: dict[str, Any] = {"states": f"{len(result['states']):,}"}
    if result["reinterpreted"]:
        facts["entries"] = _REINTERPRETED
    if result["irreducible"]:
        facts["structure"] = "irreducible"
    else:
        facts["structure"] = (
            f"{len(classes):,} closed class(es), {len(result['transient_states']):,} transient state(s)"
        )
        facts |= {f"class {k}": brief(members[:30], 70) for k, members in enumerate(classes[:SUMMARY_ROWS], 1)}
    facts["period"] = "1 (aperiodic)" if set(periods) == {1} else ", ".join(map(str, periods[:SUMMARY_ROWS]))
    facts["reversible"] = result["reversible"]  # replaced below if it is unanswered
    if (time := result.get("mixing_time")) is not None:
        origin = "the worst start" if result["start"] is None else text(result["start"])
        facts["mixing time"] = f"{text(time)} (to within {text(result['eps'])}, from {origin})"
    facts |= {name.replace("_", " "): f"not computed: {why}" for name, why in result["unanswered"].items()}
    print_facts(facts)
    _print_states(result)
    if simulation := result.get("simulation"):
        print(
            f"\nSimulated {simulation['steps']:,} steps in {simulation['runs']:,} runs, with seed {simulation['seed']}."
        )
        print(simulation["check"])


def _print_states(result: dict[str, Any]) -> None:
    from exact.display import brief, decimal

    states, columns = result["states"], {}
    if law := result.get("stationary"):
        columns["stationary"] = law
    elif laws := result.get("stationary_distributions"):
        columns["stationary in its class"] = {x: max(law[x] for law in laws) for x in states[:SUMMARY_ROWS]}
    for k, chances in enumerate((result.get("absorption_probabilities") or [])[:4], 1):
        columns[f"ends in class {k}"] = chances
    for name in ("absorption_times", "hitting_probabilities", "hitting_times"):
        if result.get(name):
            columns[name.replace("_", " ").replace("ities", "ity").removesuffix("s")] = result[name]
    cells = {heading: [brief(values[x]) for x in states[:SUMMARY_ROWS]] for heading, values in columns.items()}
    if law and result["irreducible"] and "simulation" in result:
        pair = {"in decimals": law, "simulated": result["simulation"]["frequencies"]}
        beside = {name: [decimal(values[x], 4) for x in states[:SUMMARY_ROWS]] for name, values in pair.items()}
        cells = {"stationary": cells["stationary"]} | beside | cells
    rows = zip(states[:SUMMARY_ROWS], *cells.values())
    print_table(["state", *cells], rows, omitted=max(0, len(states) - SUMMARY_ROWS))
