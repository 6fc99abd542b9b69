import json

import numpy as np
import pytest

TRIANGLE = "examples/stanley-4.2.4.ine"


@pytest.fixture
def drawn(tmp_path):
    def save(count, weights=(1, 1, 1)):
        points = np.random.default_rng(0).dirichlet(weights, count) @ [[-1, -1], [1, -1], [1, 21]]
        np.savetxt(tmp_path / "draws.csv", points, fmt="%.3f", delimiter=",")
        return tmp_path / "draws.csv"

    return save


@pytest.mark.parametrize("options", [[], ["--independent"]])
def test_exit_statuses(options, drawn, run):
    assert run("check", TRIANGLE, drawn(5000), *options).status == 0
    failed = run("check", TRIANGLE, drawn(5000, (1, 1, 2)), *options)
    assert failed.status == 1
    assert "against (0.333, 6.33)" in failed.out
    short = run("check", TRIANGLE, drawn(10), "--json", *options)
    assert (short.status, short.json()["status"]) == (3, "inconclusive")


def test_misfits_fail_and_bad_input_is_refused(drawn, run, saved):
    assert "wrong shape" in run("check", TRIANGLE, saved("wide.csv", "0,0,0\n0,0,0\n")).out
    assert "NaN" in run("check", TRIANGLE, saved("nan.csv", "0,0\n0,NaN\n")).out
    assert run("check", TRIANGLE, drawn(50_000), "--rounding", "0").status == 1
    assert run("check", TRIANGLE, drawn(10), "--alpha", "2").status == 2
    assert run("check", TRIANGLE, "missing.csv").status == 2


@pytest.mark.parametrize("labels", [("=a", "-b,c"), ("1 2 3 4", "4 3 2 1"), ("a;1;2;3", "0,5")])
def test_labels_read_back(labels, run, saved, tmp_path):
    chain = saved("chain.json", json.dumps({x: dict.fromkeys(labels, "1/2") for x in labels}))
    assert run("sample", chain, "-o", tmp_path / "draws.csv").status == 0
    assert run("check", chain, tmp_path / "draws.csv").status == 0


def test_a_picture_keeps_the_verdict(drawn, run, saved, tmp_path):
    picture = tmp_path / "draws.png"
    assert run("check", TRIANGLE, saved("wide.csv", "0,0,0\n0,0,0\n"), "--plot", picture).status == 1
    assert not picture.exists()
    assert run("check", TRIANGLE, drawn(2000, (1, 1, 3)), "--plot", picture).status == 1
    assert picture.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["draws.csv", "draws.npy"])
@pytest.mark.parametrize("target", [["examples/weather.csv"], [TRIANGLE, "--kind", "lattice"]])
def test_our_own_draws_pass(target, name, run, tmp_path):
    assert run("sample", *target, "-o", tmp_path / name).status == 0
    assert run("check", *target, tmp_path / name).status == 0
