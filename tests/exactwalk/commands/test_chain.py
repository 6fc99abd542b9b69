from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
LAW = {"A": "6/29", "B": "15/58", "C": "11/58", "D": "10/29"}


@pytest.mark.parametrize(("name", "reread"), [("stanley-1.1.3.csv", False), ("stanley-1.1.3-spreadsheet.csv", True)])
def test_the_first_example(run, name, reread):
    result, readable = run("chain", EXAMPLES / name, "--json").json(), run("chain", EXAMPLES / name)
    assert (result["stationary"], result["mixing_time"], result["reinterpreted"]) == (LAW, "3", reread)
    assert result["simulation"]["check"]["status"] == "passed"
    assert readable.status == 0
    assert "15/58" in readable.out
    assert ("simplest fractions" in readable.out) == reread


def test_an_absorbing_chain(run, saved):
    path = saved("ruin.csv", "1,0,0,0\n.5,0,.5,0\n0,.5,0,.5\n0,0,0,1")
    result = run("chain", path, "--hit", 3, "--json").json()
    assert result["hitting_probabilities"] == {"0": "0", "1": "1/3", "2": "2/3", "3": "1"}
    assert (result["hitting_times"]["1"], result["mixing_time"]) == ("inf", None)
    assert result["simulation"]["check"]["status"] == "passed"
    assert "2 closed class" in run("chain", path).out


def test_a_large_chain_is_summarised(run, saved):
    path = saved("ring.tra", "dtmc\n" + "".join(f"{i} {i} 0.5\n{i} {(i + 1) % 50} 0.5\n" for i in range(50)))
    assert "and 30 more" in run("chain", path).out
    assert len(run("chain", path, "--json", "--steps", 0).json()["stationary"]) == 50


def test_a_run_too_short_to_judge(run):
    assert run("chain", EXAMPLES / "weather.csv", "--steps", 8).status == 3


@pytest.mark.parametrize("options", [["--eps", "2"], ["--start", "fog"], ["--steps", "-1"], ["--no-such"]])
def test_bad_options_get_one_line(run, options):
    result = run("chain", EXAMPLES / "weather.csv", *options)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
