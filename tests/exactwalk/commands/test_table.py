from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "examples" / "games_and_colors.csv"


def test_table_3_1_of_stanley(run):
    result = run("table", EXAMPLE, "--test", "volume", "--json").json()
    assert result["volume_test"]["pvalue"] == "3116486881/3116959612"
    assert result["row_sums"] == ["36", "37", "35", "12"]
    assert result["column_labels"] == ["Red", "Blue", "Green", "Black"]


def test_the_report(run, saved):
    tea = saved("tea.csv", "3,1\n1,3\n")
    assert "17/35 ≈ 0.485714" in run("table", tea).out
    assert "17/70" in run("table", tea, "--alternative", "greater").out


def test_a_long_fraction_is_rounded(run, saved):
    assert "--json has it exactly" in run("table", saved("t.csv", "50000,51000\n50500,50000\n")).out


def test_a_refused_test_leaves_the_other(run, saved):
    result = run("table", saved("t.csv", "3,1\n1,3\n"), "--limit", 10)
    assert result.status == 0
    assert "4/5" in result.out
    assert "not computed" in result.out


def test_refusals_point_to_sampling(run):
    result = run("table", EXAMPLE, "--limit", 10)
    assert result.status == 2
    assert "--draws" in result.err


def test_sampling(run, saved):
    tea = saved("tea.csv", "3,1\n1,3\n")
    result = run("table", tea, "--draws", 4000, "--json").json()
    assert result["fisher_test"]["pvalue"] == pytest.approx(17 / 35, abs=0.05)
    assert "confidence" in run("table", tea, "--draws", 100).out


def test_bad_input(run, saved):
    result = run("table", saved("t.csv", "1,2\n3,-4\n"))
    assert (result.status, result.out) == (2, "")
    assert "negative count" in result.err
