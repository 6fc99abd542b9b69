"""`exactwalk delta`: how far to push each facet so that rounding is fair, and what that guarantees."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import exact
import numeric
from exactwalk.options import Format, Json, Plot, count, vector
from exactwalk.output import SUMMARY_ROWS, in_options, print_facts, print_json, print_table, save_pictures, shortened

if TYPE_CHECKING:
    from exact.relaxation.pushes import Push

JSON_PIECES = 1_000
"""The most pieces of one distribution function that --json lists."""

EXACT_TERMS = 24
"""The most terms in a row whose irrational δ is also given exactly."""


def delta(
    file: Annotated[Path | None, typer.Argument(help="A polytope: cdd, LattE or JSON.", show_default=False)] = None,
    eps: Annotated[str, typer.Option(help="The volume that a cube may lose, in [0, 1/2); or a name.")] = "0",
    weights: Annotated[str | None, typer.Option(help="One row's coefficients, as 1,1,1, in place of a file.")] = None,
    m_prime: Annotated[int | None, count(least=0, help="Use this m′ (with --weights, 1 unless given).")] = None,
    basis: Annotated[str | None, typer.Option(help="A matrix file of lattice basis columns, or 'reduced'.")] = None,
    digits: Annotated[int, count(help="Significant digits of an irrational δ.")] = 12,
    guarantees: Annotated[bool, typer.Option(help="Compute the cube volumes, acceptance rate and bias.")] = True,
    limit: Annotated[int, count(help="Steps, of about a microsecond, for each answer.")] = 30_000_000,
    format: Format = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX, for a paper that loads amsmath.")] = False,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Derive δ, the push of each facet that makes rounding fair."""
    from exact.latex import aligned, facts
    from exact.printers import as_text
    from exact.relaxation import notation
    from exact.relaxation.pushes import Push

    if (file is None) == (weights is None):
        raise exact.InputError("give either a polytope FILE or --weights")
    if latex and json:
        raise exact.InputError("give either --latex or --json")
    loss = _read_eps(eps)
    if plot and getattr(loss, "free_symbols", None):
        raise exact.InputError("--plot needs a number for --eps")
    if weights is not None:
        if basis or format:
            raise exact.InputError("--basis and --format need a polytope FILE")
        m_prime = 1 if m_prime is None else m_prime
        push = Push(vector(weights, "--weights"), loss, m_prime, digits, limit)
        if latex:
            _print_equation(aligned(notation.derivation_latex(push, r"\delta")))
        elif json:
            print_json({"eps": as_text(loss), "m_prime": m_prime, "weights": push.law.weights} | _data(push))
        else:
            answer = {"ε": loss, "m′": m_prime, "δ": _exact(push), "in decimals": _decimal(push)}
            _print_law(push, "")
            print()
            print_facts(answer)
        if plot:
            save_pictures(plot, [_cdf_picture(push)])
        return
    assert file is not None
    lattice = basis if basis in (None, "reduced") else exact.read_matrix(str(basis))
    relaxation = exact.relax(exact.read_polytope(file, format), loss, lattice, m_prime, digits, limit=limit)
    results = _guarantees(relaxation) if guarantees and not getattr(loss, "free_symbols", None) else iter(())
    if latex:
        _print_equation(relaxation.latex())
        if known := {name: value for name, value in results if not isinstance(value, exact.LimitError)}:
            _print_equation(facts(known))
    elif json:
        print_json(_relaxation_data(relaxation, dict(results)))
    else:
        _print_relaxation(relaxation)
        for name, value in results:
            print_facts({f"{name:18}": _shown(value)})
            sys.stdout.flush()
    if plot:
        shapes: list[Any] = [partial(numeric.plots.polygon, relaxation)] * (relaxation.dimension == 2)
        pushes = sorted(notation.rows_by_push(relaxation), key=lambda push: -len(push.law.weights))
        save_pictures(plot, [*shapes, *map(_cdf_picture, pushes)][:4])


def _cdf_picture(push: "Push") -> Callable[..., Any]:
    from exact.display import brief

    return lambda ax: numeric.plots.cdf(push.law, push.level, ax=ax).set_xlabel(f"t, for {brief(push.law.weights)}")


def _read_eps(eps: str) -> Any:
    import sympy

    from exact.relaxation.pushes import read_eps

    named = eps.isidentifier() and eps.lower() not in ("nan", "inf", "infinity")
    return read_eps(sympy.Symbol(eps, positive=True) if named else eps)


def _attempt(question: Callable[[], Any]) -> Any:
    try:
        return question()
    except exact.LimitError as error:
        return error


def _guarantees(relaxation: "exact.Relaxation") -> Iterator[tuple[str, Any]]:
    """Each guarantee, or the `LimitError` that stopped it. They come one by one, as some take long."""
    yield "least cube volume", (least := _attempt(relaxation.least_cube_volume))
    measured = not isinstance(least, exact.LimitError)  # the bias and the rate need the same cubes
    yield "bias", relaxation.bias() if measured else least
    yield "trials bound", relaxation.trials_bound()
    yield "product bound", relaxation.product_bound()
    yield "neat", _attempt(relaxation.is_neat)
    yield "acceptance rate", (rate := _attempt(relaxation.acceptance_rate) if measured else least)
    yield "expected trials", rate if isinstance(rate, exact.LimitError) else 1 / rate


def _shown(value: Any) -> str:
    return f"not computed: {in_options(value)}" if isinstance(value, exact.LimitError) else shortened(value)


def _exact(push: "Push", width: int | None = 100) -> str | None:
    """δ in full, unless that is out of reach or wider than `width`."""
    from exact.relaxation.notation import delta_text

    affordable = push.level == 1 or push.is_symbolic or len(push.law.weights) <= EXACT_TERMS
    written = _attempt(lambda: delta_text(push, readable=width is not None)) if affordable else None
    if not isinstance(written, str):
        return None if width is None else "not computed"
    return written if width is None or push.is_symbolic or len(written) <= width else "long: see --json"


def _decimal(push: "Push") -> str:
    from exact.display import decimal

    return "" if push.is_symbolic else decimal(push.rounded, push.digits)


def _data(push: "Push") -> dict[str, Any]:
    from exact.numbers import fraction
    from exact.relaxation.notation import shown_pieces

    pieces = shown_pieces(push.law, JSON_PIECES)
    cdf = [{"low": a, "high": b, "coefficients": list(map(fraction, f.coeffs()))} for a, b, f in pieces or ()]
    return {
        "delta": _exact(push, None),
        "rounded_delta": None if push.is_symbolic else push.rounded,
        "decimal": _decimal(push) or None,
        "cdf": None if pieces is None else cdf,
    }


def _relaxation_data(relaxation: "exact.Relaxation", facts: dict[str, Any]) -> dict[str, Any]:
    from exact.printers import as_text

    laws = {push: _data(push) for push in set(relaxation.pushes)}
    rows = zip(relaxation.original.A, relaxation.original.b, relaxation.pushes)
    missing = {name: in_options(value) for name, value in facts.items() if isinstance(value, exact.LimitError)}
    return {
        "eps": as_text(relaxation.eps),
        "m_prime": relaxation.m_prime if relaxation.eps != 0 else None,
        "m_prime_is_exact": relaxation.m_prime_is_exact if relaxation.eps != 0 else None,
        "origin": relaxation.origin,
        "basis": relaxation.basis,
        "delta": [laws[push]["delta"] for push in relaxation.pushes],
        "rows": [{"a": a, "b": b} | laws[push] for a, b, push in rows],
        **{name.replace(" ", "_"): None if name in missing else value for name, value in facts.items()},
        "not_computed": {name.replace(" ", "_"): why for name, why in missing.items()},
    }


def _print_relaxation(relaxation: "exact.Relaxation") -> None:
    import numpy as np

    from exact.display import brief, text
    from exact.relaxation.notation import linear_form, rows_by_push

    facts = {"ε": relaxation.eps}
    if relaxation.eps != 0:
        low, high = relaxation.m_prime_bounds
        truth = "" if relaxation.m_prime_is_exact else f" is {low}" if low == high else f" is from {low} to {high}"
        facts["m′"] = f"{relaxation.m_prime} (the true maximum{truth})"
    standard = np.array_equal(relaxation.basis, np.eye(len(relaxation.origin), dtype=int))
    letter = "x" if standard and not relaxation.origin.any() else "y"
    if letter == "y":
        vectors = [f"y{j}*{brief(v, 80)}" for j, v in enumerate(relaxation.basis.T.tolist()[:SUMMARY_ROWS], 1)]
        more = ["…"] * (relaxation.dimension > SUMMARY_ROWS)
        facts["x"] = " + ".join([brief(relaxation.origin.tolist(), 80), *vectors, *more])
    print_facts(facts)
    for push, numbers in list(rows_by_push(relaxation).items())[:SUMMARY_ROWS]:
        if push.law.weights:
            _print_law(push, f"Row{'s' * (len(numbers) > 1)} {brief(', '.join(map(str, numbers)))}: ")
    rows = list(zip(relaxation.original.A, relaxation.original.b, relaxation.pushes))
    table = [
        (i, f"{linear_form(a, letter)} ≤ {text(b)}", _exact(push), _decimal(push))
        for i, (a, b, push) in enumerate(rows[:SUMMARY_ROWS], 1)
    ]
    print_table(["row", "inequality", "δ", "in decimals"], table, len(rows) - len(table))
    print()


def _print_equation(formula: str) -> None:
    print(f"\\[\n{formula}\n\\]")


def _print_law(push: "Push", title: str) -> None:
    from exact.relaxation.notation import cdf_cases, linear_form, shown_pieces

    print(f"\n{title}" * bool(title) + f"F(t) = P({linear_form(push.law.weights, 'z')} ≤ t)")
    if (pieces := shown_pieces(push.law)) is None:
        print("  has too many pieces to show")
    else:
        print_facts({f"  {where}": formula for formula, where in cdf_cases(push.law, pieces)})
