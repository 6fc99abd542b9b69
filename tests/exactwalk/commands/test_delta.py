from pathlib import Path

import pytest

TRIANGLE = Path(__file__).parents[3] / "examples" / "stanley-4.2.4.ine"


def test_report(run):
    result = run("delta", TRIANGLE, "--eps", "1/4")
    assert result.status == 0
    for expected in ("1 (the true maximum)", "(t + 6)**2/22", "-11*x1 + x2 ≤ 10", "11/4", "2.75", "4082/5043"):
        assert expected in result.out


def test_json(run):
    data = run("delta", TRIANGLE, "--eps", "0.25", "--json").json()
    assert data["delta"] == ["1/2", "1/2", "11/4"]
    assert (data["least_cube_volume"], data["acceptance_rate"], data["neat"]) == ("3/4", "4082/5043", False)
    assert data["rows"][2]["cdf"][1] == {"low": "-5", "high": "5", "coefficients": ["1/2", "1/11"]}


def test_latex(run):
    out = run("delta", TRIANGLE, "--eps", "1/4", "--latex").out
    assert r"\delta_{3} &= \frac{11}{4}" in out
    assert r"\text{acceptance rate} &= \frac{4082}{5043}" in out
    assert out.isascii()


def test_weights_need_no_file(run):
    out = run("delta", "--weights", "1,1,1", "--eps", "1/4", "--m-prime", 6).out
    assert "3/2 - 2**(1/3)/2" in out and "0.870039475" in out
    assert "a root of 5*t**6 - 54*t**5" in run("delta", "--weights", "1,1,1,1,1,1", "--eps", "1/24").out
    assert run("delta", "--weights", "-11, 1", "--eps", "25%", "--json").json()["delta"] == "11/4"


@pytest.mark.parametrize("flags", [[], ["--json"], ["--latex"]])
def test_weights_of_thousands_of_digits(run, flags):
    assert "4.65477516" in run("delta", "--weights", "1e4400,1e4400,1", "--eps", "1/7", *flags).out


def test_a_name_for_eps(run):
    assert "11/2 - 11*e (1/22 ≤ e ≤ 21/22)" in run("delta", TRIANGLE, "--eps", "e").out
    assert r"\sqrt{\epsilon}" in run("delta", "--weights", "1,1", "--eps", "epsilon", "--latex").out


def test_a_basis_file(run, saved):
    polytope = saved("p.ine", "H-representation\nbegin\n3 3 integer\n0 1 0\n0 0 1\n18 -2 -4\nend\n")
    basis = saved("q.csv", "3,1\n0,1\n")
    data = run("delta", polytope, "--basis", basis, "--json").json()
    assert (data["delta"], data["acceptance_rate"]) == (["2", "1/2", "6"], "16/25")
    assert "y1*(3, 0) + y2*(1, 1)" in run("delta", polytope, "--basis", basis).out


def test_a_guarantee_out_of_reach_leaves_the_rest(run):
    data = run("delta", TRIANGLE, "--eps", "1/4", "--limit", 1000, "--json").json()
    assert (data["delta"][2], data["bias"]) == ("11/4", None)
    assert "limit" in data["not_computed"]["bias"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a polytope FILE or --weights"),
        ([TRIANGLE, "--eps", "1/2"], "eps must lie in [0, 1/2)"),
        (["--weights", "1,x"], "entry 2 of --weights is not a number"),
        (["--weights", "1,1", "--eps", "nan"], "eps is not a number"),
    ],
)
def test_bad_input(run, arguments, message):
    result = run("delta", *arguments)
    assert result.status == 2 and message in result.err
