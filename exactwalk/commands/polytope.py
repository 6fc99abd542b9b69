"""`exactwalk polytope`: the shape, vertices, volume, moments and lattice points of a polytope."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import exact
import numeric
from exactwalk import options
from exactwalk.options import Format, Json, Plot, check_output, vector
from exactwalk.output import SUMMARY_ROWS, print_facts, print_json, print_table, save_pictures

if TYPE_CHECKING:
    from exact.polytopes import Polytope


def _flag(name: str, meaning: str) -> Any:
    return typer.Option(f"--{name}", help=meaning)


def _vector(meaning: str) -> Any:
    return typer.Option(metavar="X1,X2,...", help=meaning)


def polytope(
    file: Annotated[Path, typer.Argument(help="A cdd or lrs .ine or .ext, a LattE hrep or vrep, or JSON.")],
    format: Format = None,
    vertices: Annotated[bool, _flag("vertices", "List the vertices.")] = False,
    facets: Annotated[bool, _flag("facets", "List the facets and the equations of the affine hull.")] = False,
    volume: Annotated[bool, _flag("volume", "The volume.")] = False,
    measure: Annotated[str, typer.Option(help="For volumes and integrals: ambient, euclidean or lattice.")] = "ambient",
    mean: Annotated[bool, _flag("mean", "The mean of the uniform law.")] = False,
    covariance: Annotated[bool, _flag("covariance", "The covariance of the uniform law.")] = False,
    integrate: Annotated[str | None, typer.Option(help="Integrate a polynomial, such as '3*x1^2*x2 - 1/2'.")] = None,
    expectation: Annotated[str | None, typer.Option(help="The mean of a polynomial under the uniform law.")] = None,
    count: Annotated[bool, _flag("count", "Count the lattice points.")] = False,
    points: Annotated[bool, _flag("points", "List the lattice points.")] = False,
    lattice_moments: Annotated[bool, _flag("lattice-moments", "The lattice points' mean and covariance.")] = False,
    basis: Annotated[Path | None, typer.Option(help="A matrix whose columns generate the lattice.")] = None,
    ehrhart: Annotated[bool, _flag("ehrhart", "The Ehrhart quasi-polynomial.")] = False,
    contains: Annotated[str | None, _vector("Is this point in it?")] = None,
    maximize: Annotated[str | None, _vector("Maximise the linear function with these coefficients.")] = None,
    minimize: Annotated[str | None, _vector("Minimise the linear function with these coefficients.")] = None,
    pyramid: Annotated[int | None, options.count(help="First take the pyramid over this inequality.")] = None,
    apex: Annotated[str | None, _vector("The apex of the pyramid.")] = None,
    image: Annotated[Path | None, typer.Option(help="First take the image under this integer matrix.")] = None,
    shift: Annotated[str | None, _vector("Add this to the image.")] = None,
    irredundant: Annotated[bool, _flag("irredundant", "First reduce it to facets and equations.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write it to an .ine, .ext, .latte, .vrep or .json file.")
    ] = None,
    limit: Annotated[int | None, options.count(help="Replace the size limit of each result.")] = None,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """A polytope's vertices, volume, moments and lattice points.

    Its shape is always given, and the rest on request.
    """
    from exact.formats.polytopes import format_to_write, read_with_format
    from exact.polytopes.polytope import check_measure

    check_measure(measure)
    if (pyramid is None) != (apex is None):
        raise exact.InputError("--pyramid and --apex go together")
    if basis and (ehrhart or not (count or points or lattice_moments)):
        raise exact.InputError("--basis goes with --count, --points or --lattice-moments, and not with --ehrhart")
    if output:
        format_to_write(output, None)
        check_output(output, file, basis, image)
    typed = {"contains": contains, "maximize": maximize, "minimize": minimize, "apex": apex, "shift": shift}
    vectors = {name: vector(entries, f"--{name}") for name, entries in typed.items() if entries is not None}
    within: dict[str, Any] = {"limit": limit} if limit else {}
    P, read_as = read_with_format(file, format)
    P = _transformed(P, pyramid, vectors.get("apex"), image, vectors.get("shift"))
    P = P.irredundant(**within) if irredundant else P
    lattice = (
        P.lattice_points(exact.read_matrix(basis) if basis else None) if count or points or lattice_moments else None
    )
    questions: list[tuple[str, Any, Any]] = [
        ("contains", contains is not None, lambda: vectors["contains"] in P),
        ("maximum", maximize is not None, lambda: P.maximize(vectors["maximize"])._asdict()),
        ("minimum", minimize is not None, lambda: P.minimize(vectors["minimize"])._asdict()),
        ("measure", volume or integrate is not None, lambda: measure),
        ("volume", volume, lambda: P.volume(measure, **within)),
        ("integral", integrate is not None, lambda: P.integrate(integrate, measure=measure, **within)),
        ("expectation", expectation is not None, lambda: P.expectation(expectation, **within)),
        ("mean", mean, lambda: P.mean(**within)),
        ("covariance", covariance, lambda: P.covariance(**within)),
        ("vertices", vertices, lambda: P.vertices(**within)),
        ("facets", facets, lambda: dict(zip("Ab", P.facets(**within)))),
        ("equations", facets, lambda: dict(zip("Ef", P.affine_hull()))),
        ("ehrhart", ehrhart, lambda: _ehrhart(P.ehrhart(**within))),
    ]
    if lattice is not None:
        questions += [
            ("count", count, lambda: lattice.count(**within)),
            ("lattice_mean", lattice_moments, lambda: lattice.mean(**within)),
            ("lattice_covariance", lattice_moments, lambda: lattice.covariance(**within)),
            ("points", points, lambda: lattice.array(**within)),
        ]
    shape = {
        "format": read_as,
        "coordinates": P.ambient_dimension,
        "dimension": P.dimension,
        "empty": P.is_empty,
        "flat": P.is_flat,
        "bounded": P.is_bounded,
        "ray": P.ray(),
    }
    results = {name: answer() for name, asked, answer in questions if asked}
    if output:
        exact.write_polytope(P, output, **within)
    if plot:
        save_pictures(plot, [partial(numeric.plots.polygon, P)])
    if json:
        print_json(shape | results)
    else:
        _report(shape, results)


def _transformed(P: "Polytope", row: int | None, apex: Any, image: Path | None, shift: Any) -> "Polytope":
    import numpy as np

    if row is not None:
        if row > len(P.b):
            raise exact.InputError(f"--pyramid {row}: the inequalities are numbered from 1 to {len(P.b)}")
        P = P.pyramid(row - 1, apex)
    if image or shift is not None:
        matrix = exact.read_matrix(image) if image else np.eye(P.ambient_dimension, dtype=int)
        P = P.image(matrix, shift)
    return P


def _ehrhart(polynomial: Any) -> dict[str, Any]:
    return {"period": polynomial.period, "constituents": polynomial.constituents}


def _report(shape: dict[str, Any], results: dict[str, Any]) -> None:
    from exact.display import text

    kind = "a point" if shape["dimension"] == 0 else "flat" if shape["flat"] else "full-dimensional"
    extent = "bounded" if shape["bounded"] else f"unbounded in the direction {text(shape['ray'])}"
    facts = {
        "read as": shape["format"],
        "coordinates": shape["coordinates"],
        "dimension": shape["dimension"],
        "shape": "empty" if shape["empty"] else f"{kind}, {extent}",
    }
    names, tables = [f"x{j + 1}" for j in range(shape["coordinates"])], []
    for key, value in results.items():
        name = key.replace("_", " ")
        if key in ("maximum", "minimum"):
            facts |= {name: value["value"], f"{name} at": value["point"]}
        elif key in ("vertices", "points"):
            facts[name] = len(value)
            tables.append(([name, *names], value))
        elif key in ("facets", "equations"):
            rows = [[*row, side] for row, side in zip(*value.values())]
            facts[name] = len(rows)
            tables.append(([name, *names, "≤" if key == "facets" else "="], rows))
        elif key.endswith("covariance"):
            tables.append(([name, *names], value))
        elif key == "ehrhart":
            facts["Ehrhart period"] = value["period"]
            powers = [f"t^{k}" for k in range(max(map(len, value["constituents"])))]
            tables.append(([f"t mod {value['period']}", *powers], value["constituents"]))
        else:
            facts[name] = value
    if results.get("measure") == "ambient" and shape["flat"] and not shape["empty"]:
        facts["measure"] = "ambient, which gives a flat set none; --measure euclidean or lattice is within its hull"
    print_facts(facts)
    for headings, rows in tables:
        if len(rows):
            numbered = enumerate(rows[:SUMMARY_ROWS], 0 if headings[0].startswith("t mod") else 1)
            print_table(headings, ([k, *row] for k, row in numbered), max(0, len(rows) - SUMMARY_ROWS))
