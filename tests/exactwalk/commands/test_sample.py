import csv
import io

import numpy as np
import pytest

import exact
import numeric

TRIANGLE = "H-representation\nbegin\n3 3 integer\n1 0 1\n1 -1 0\n10 11 -1\nend\n"
WEATHER = ',sun,"rain, heavy"\nsun,0.9,0.1\n"rain, heavy",0.5,0.5\n'


def test_csv_and_npy_hold_the_draws_of_the_library(run, saved, tmp_path):
    file = saved("triangle.ine", TRIANGLE)
    expected = numeric.sample(exact.read_polytope(file), 50, rng=3)
    printed = run("sample", file, "-n", 50, "--seed", 3).out
    assert printed.startswith("chain,draw,x1,x2\n0,0,")
    assert np.array_equal(np.loadtxt(io.StringIO(printed), delimiter=",", skiprows=1)[:, 2:], expected.reshape(-1, 2))
    for name in "draws.csv", "draws.npy":
        report = run("sample", file, "-n", 50, "--seed", 3, "-o", tmp_path / name)
        assert report.status == 0 and "effective draws" in report.out
    assert (tmp_path / "draws.csv").read_text() == printed and np.array_equal(np.load(tmp_path / "draws.npy"), expected)


def test_lattice_points_by_rounding(run, saved):
    file = saved("triangle", "3 3\n1 0 1\n1 -1 0\n10 11 -1\n")
    result = run("sample", file, "--kind", "lattice", "--method", "round", "--walk", "dikin", "--json").json()
    assert result["method"] == "round" and 0.6 < result["acceptance_rate"] < 0.8
    assert np.shape(result["points"]) == (4, 1000, 2) and result["summary"][1]["r_hat"] < 1.02


def test_tables_and_fibers(run, saved):
    table = saved("table.csv", ",a,b,c\nx,1,1,1\ny,1,1,0\n")
    means = run("sample", table, "--kind", "tables", "--hypergeometric", "--json").json()["summary"]
    assert [row["mean"] for row in means[:3]] == pytest.approx([1.2, 1.2, 0.6], abs=0.05)
    saved("coins.rhs", "1 1\n6\n")
    arguments = "sample", saved("coins.mat", "1 3\n1 2 3\n"), "--start", "(6, 0, 0)", "--burn-in", 0, "--moves"
    assert run(*arguments, saved("all.mar", "2 3\n2 -1 0\n1 1 -1\n")).out.splitlines()[1] == "0,0,6,0,0"
    assert "do not connect" in run(*arguments, saved("few.mar", "1 3\n2 -1 0\n")).err


def test_a_chain_keeps_its_labels(run, saved, tmp_path):
    arguments = "sample", saved("weather.csv", WEATHER), "--start", "rain, heavy", "--chains", 1
    states = [row["state"] for row in csv.DictReader(io.StringIO(run(*arguments).out))]
    assert states[0] == "rain, heavy" and 750 < states.count("sun") < 900
    run(*arguments, "-o", tmp_path / "states.npy")
    assert np.load(tmp_path / "states.npy").tolist() == [states]


def test_a_label_is_never_a_formula(run, saved):
    file = saved("cycle.json", '{"=1+1": {"+": 1}, "+": {"-x": 1}, "-x": {"=1+1": 1}}')
    assert run("sample", file, "-n", 3).out.splitlines()[1:4] == ["0,0,'=1+1", "0,1,+", "0,2,'-x"]


def test_rounded_thirds_are_not_simulated_unless_normalized(run, saved):
    file = saved("leak.csv", "0.333333,0.333333,0.333333\n0.5,0.5,0\n0,0.25,0.75\n")
    refusal = run("sample", file)
    assert refusal.status == 2 and "999999" in refusal.err
    states = np.array(run("sample", file, "--normalize", "-n", 10_000, "--json").json()["points"], int)
    assert np.bincount(states.ravel()) / states.size == pytest.approx([3 / 11, 4 / 11, 4 / 11], abs=0.03)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("2 2\n0 -1\n-1 1\n", [], "empty"),
        ("1 2\n0 1\n", [], "unbounded"),
        (TRIANGLE, ["--start", "5,5"], "outside the polytope"),
        (TRIANGLE, ["-n", 10**13], "memory"),
        (TRIANGLE, ["--method", "gibbs"], "choose from"),
        (TRIANGLE, ["--radius", "1"], "no option 'radius'"),
        (TRIANGLE, ["--hypergeometric"], "needs --kind"),
    ],
)
def test_refusals_write_nothing(run, saved, tmp_path, content, options, message):
    result = run("sample", saved("target", content), "-o", tmp_path / "draws.csv", *options)
    assert (result.status, result.out) == (2, "") and message in result.err and result.err.count("\n") == 1
    assert not (tmp_path / "draws.csv").exists()


def test_tuples_as_states_go_through_npy(run, saved, tmp_path):
    chain = saved("pairs.json", '{"states": [[0, 1], [1, 0]], "P": [[0.5, 0.5], [1, 0]]}')
    assert run("sample", chain, "-o", tmp_path / "a.npy").status == 0
    assert set(np.load(tmp_path / "a.npy").flat) == {"(0, 1)", "(1, 0)"}
    assert run("check", chain, tmp_path / "a.npy").status == 0
