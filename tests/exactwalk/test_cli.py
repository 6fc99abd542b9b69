"""What all the commands do alike."""

import os
import shutil
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import exact
from exactwalk.options import vector
from exactwalk.output import shortened, shown

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMAND = [sys.executable, "-m", "exactwalk"]
READERS = ["chain", "polytope", "delta", "smith", "graver", "markov", "table", "sample"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name, example in [("w.csv", "weather.csv"), ("p.ine", "stanley-4.2.4.ine"), ("m.mat", "stanley-3.2.7.mat")]:
        shutil.copy(EXAMPLES / example, tmp_path / name)
    monkeypatch.chdir(tmp_path)


def refusal(result):
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    return result.err


def test_help_and_version(run):
    assert "..." not in run("-h").out.partition("Commands:")[2]
    assert run("--version").out.startswith("exactwalk 0.")


@pytest.mark.parametrize("command", READERS)
def test_unreadable_files_are_named(run, command):
    Path("folder").mkdir(), Path("empty").touch(), Path("binary").write_bytes(bytes(range(256)))
    for name in "missing", "folder", "empty", "binary":
        assert f"{name}: " in refusal(run(command, name))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("polytope p.ine -o p.ine", "input's own file"),
        ("smith m.mat --right ./m.mat", "input's own file"),
        ("sample p.ine --moves w.csv -o w.csv", "input's own file"),
        ("smith m.mat --left u.mat --right no/v.mat", "folder does not exist"),
        ("chain w.csv --plot no/chain.png", "folder does not exist"),
        ("graver m.mat -o .", "is a folder"),
        ("chain p.ine", "`exactwalk polytope` reads"),
        ("chain w.csv --hit fog", "--hit 'fog' is not a state of the chain, which has sun, cloud, rain"),
        ("chain w.csv --alpha 2 --steps 0", "alpha"),
        ("chain w.csv --steps 1.5", "not an integer"),
        ("chain w.csv --steps 1e15", "pass fewer --steps"),
        ("sample m.mat", "needs b in the file m.rhs"),
        ("chain w.csv --limit 1e30", "at most 1e18"),
        ("polytope p.ine --contains 1,,2", "entry 2 of --contains"),
        ("graver m.mat --limit 1", "pass a larger --limit"),
    ],
)
def test_a_refusal_changes_no_file(run, line, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in refusal(run(*line.split()))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("typed", ["2000", "2,000", "2_000", "2e3"])
def test_counts(run, typed):
    assert run("chain", "w.csv", "--steps", typed, "--json").json()["simulation"]["steps"] == "2000"


def test_vectors():
    for typed in "1,-1/2", "1 -0.5", "[1; -1/2]", "(1, -50%)":
        assert vector(typed, "--x") == [1, Fraction(-1, 2)]
    with pytest.raises(exact.InputError, match="entry 1 of --x"):
        vector("0,5;1", "--x")


def test_values_in_reports():
    assert [shown(x) for x in (Fraction(1, 4), Fraction(2), True)] == ["1/4 ≈ 0.25", "2", "yes"]
    assert shortened(Fraction(10**60 + 1, 4 * 10**60)) == "≈ 0.25 (--json has it exactly)"


def test_redirected_output_is_utf8_in_any_locale(saved):
    path = saved("greek.csv", ",α,β\nα,0,1\nβ,1,0\n")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = subprocess.run([*COMMAND, "sample", path, "-n", "2"], env=environment, capture_output=True, check=True)
    assert "0,1,β" in result.stdout.decode()


@pytest.mark.skipif(not hasattr(signal, "SIGPIPE"), reason="the system has no such signal")
def test_a_closed_pipe_is_no_failed_check():
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*COMMAND, "smith", "m.mat"], stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the system has no named pipes")
def test_a_piped_target_needs_its_kind(run):
    os.mkfifo("pipe")
    assert "--kind" in refusal(run("sample", "pipe"))


@pytest.mark.skipif(not os.path.exists("/dev/stdin"), reason="the system has no such file")
def test_piped_draws_are_read_whole(run):
    draws = run("sample", "w.csv").out.encode()
    result = subprocess.run([*COMMAND, "check", "w.csv", "/dev/stdin"], input=draws, capture_output=True, check=True)
    assert "4 × 1,000" in result.stdout.decode()
