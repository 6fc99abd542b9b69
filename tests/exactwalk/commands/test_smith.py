import numpy as np
import pytest

import exact

MARKET = "%%MatrixMarket matrix coordinate integer general\n3 2 2\n1 2 6\n2 1 9\n"


@pytest.mark.parametrize(
    "name, content", [("a.mat", "3 2\n0 6\n9 0\n0 0\n"), ("a.csv", "0,6\n9,0\n0,0\n"), ("a.mtx", MARKET)]
)
def test_each_format_gives_the_same_answer(run, saved, name, content):
    path = saved(name, content)
    result = run("smith", path, "--json").json()
    assert (result["diagonal"], result["torsion_order"], result["free_rank"]) == (["3", "18"], "54", "1")
    assert "Z/3 × Z/18 × Z\n" in run("smith", path).out


def test_transforms_are_printed_and_written(run, saved, tmp_path):
    path, left, right = saved("a.csv", "2,4,4\n-6,6,12\n"), tmp_path / "u.mat", tmp_path / "v.csv"
    result = run("smith", path, "--transforms", "--left", left, "--right", right, "--json").json()
    u, a, v = map(exact.read_matrix, (left, path, right))
    assert (u @ a @ v).tolist() == [[2, 0, 0], [0, 6, 0]]
    assert (np.array(result["left"], dtype=int) == u).all() and (np.array(result["right"], dtype=int) == v).all()
    assert "right transform" in run("smith", path, "--transforms").out


def test_empty_and_huge_answers_are_reported(run, saved):
    assert "trivial" in run("smith", saved("a.mat", "0 3\n"), "--transforms").out
    assert "7" * 5000 in run("smith", saved("b.mat", "1 1\n" + "7" * 5000)).out


@pytest.mark.parametrize(
    "content, options, cause",
    [
        ("1,2\n3,0.5\n", [], "not an integer"),
        ("1,2\n3,4\n", ["--limit", 3], "limit"),
        ("1,2\n3,4\n", ["--left", "u.mat", "--right", "u.mat"], "same file"),
    ],
)
def test_bad_input_gets_one_line(run, saved, content, options, cause):
    result = run("smith", saved("a.csv", content), *options)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1) and cause in result.err
