from pathlib import Path

import pytest

PENTAGON = Path(__file__).parents[3] / "examples" / "stanley-4.3.10.ine"
SQUARE = "4 3\n0 1 0\n0 0 1\n2 -1 0\n2 0 -1\n"
EVERYTHING = [
    *["--vertices", "--facets", "--volume", "--mean", "--covariance", "--integrate", "x1*x2", "--expectation", "x1^2"],
    *["--count", "--points", "--lattice-moments", "--ehrhart", "--contains", "1/2,3", "--maximize", "1,1"],
    *["--minimize", "-1 1"],
]


def test_every_result_as_json(run, saved):
    result = run("polytope", saved("square", SQUARE), *EVERYTHING, "--json").json()
    assert (result["format"], result["dimension"], result["bounded"]) == ("latte-hrep", "2", True)
    assert result["vertices"] == [["0", "0"], ["0", "2"], ["2", "0"], ["2", "2"]]
    assert result["facets"]["b"] == ["0", "0", "2", "2"]
    assert (result["volume"], result["integral"], result["expectation"]) == ("4", "4", "4/3")
    assert (result["covariance"][0], result["lattice_covariance"][0]) == (["1/3", "0"], ["2/3", "0"])
    assert (result["count"], len(result["points"]), result["contains"]) == ("9", 9, False)
    assert result["ehrhart"] == {"period": "1", "constituents": [["1", "4", "4"]]}
    assert (result["maximum"]["value"], result["minimum"]["point"]) == ("4", ["2", "0"])


def test_the_report(run):
    out = " ".join(run("polytope", PENTAGON, *EVERYTHING).out.split())
    for fact in "read as cdd", "volume 109/2 ≈ 54.5", "vertices 5", "contains no", "more; --json has them all":
        assert fact in out


def test_new_polytopes_are_measured_and_written(run, saved, tmp_path):
    path, double = tmp_path / "out.ext", saved("m.csv", "2,0\n0,1\n")
    options = "--pyramid", 5, "--apex", "1,4", "--image", double, "--shift", "0,1/2", "--irredundant", "--output", path
    assert run("polytope", PENTAGON, *options, "--volume", "--json").json()["volume"] == "57"
    assert run("polytope", path, "--vertices", "--json").json()["vertices"][0] == ["2", "9/2"]
    assert run("polytope", saved("square", SQUARE), "--count", "--basis", double, "--json").json()["count"] == "6"


def test_shapes_are_named(run, saved):
    assert "unbounded in the direction (1)" in run("polytope", saved("a", "1 2\n0 1")).out
    assert "empty" in run("polytope", saved("a", "2 2\n0 1\n-1 -1"), "--vertices", "--volume").out
    diagonal = saved("a.vrep", "2 3\n1 0 0\n1 1 1")
    assert "--measure euclidean" in run("polytope", diagonal, "--volume").out
    assert run("polytope", diagonal, "--volume", "--measure", "euclidean", "--json").json()["volume"] == "sqrt(2)"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--vertices", "--limit", 2], "past the limit of 2"),
        (["--contains", "1"], "1 entries"),
        (["--pyramid", 9, "--apex", "0,0"], "from 1 to 5"),
        (["--apex", "0,0"], "go together"),
        (["--basis", "x", "--volume"], "--basis goes with"),
        (["--measure", "x"], "the measure must be"),
        (["--format", "x"], "the format must be"),
        (["--output", "x.txt"], "gives no format"),
    ],
)
def test_bad_options(run, options, message):
    result = run("polytope", PENTAGON, *options)
    assert (result.status, result.out) == (2, "") and message in result.err
