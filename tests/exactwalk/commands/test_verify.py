import dataclasses

import pytest

import exact
from exactwalk.catalogue import SOURCES, TOPICS, chains
from exactwalk.catalogue.claims import Found


def test_a_few_claims_are_shown_in_full(run):
    result = run("verify", "1.1.3-MODULI", "1.2.21")
    assert result.status == 0 and not result.err
    for words in ("Stanley (2019), Example 1.1.3", "0.403055", "≈ 0.6501764", "erratum", "t_mix ≥ 1/(4Φ)"):
        assert words in result.out
    assert "counterexample P = ((1/2, 1/2), (1, 0))" in result.out and "no counterexample in" in result.out


def test_many_claims_get_a_line_each(run):
    options = ("verify", "--source", "stanley", "--topic", "relaxation", "--topic", "Mixing")
    ids = [claim["id"] for claim in run(*options, "--json").json()["claims"]]
    lines = run(*options).out.splitlines()
    assert len(ids) > 20 and [line.split()[0] for line in lines if "stanley-" in line] == ids
    assert run(*options, "--full").out.count("  verdict") == len(ids)


def test_json(run):
    report = run("verify", "4.2.5-delta0", "4.2.5-acceptance", "mcdiarmid", "--json").json()
    search, push, rate = report["claims"]
    assert report["verdicts"] == {"rounded": "1", "erratum": "1", "false as stated": "1"}
    assert (push["printed"], push["computed"], push["verdict"]) == ("10/2", "11/2", "erratum")
    assert (rate["computed"], rate["correction"], rate["topic"]) == ("200/441", None, "relaxation")
    assert search["computed"] == {"checked": "0", "counterexample": "(1, 1/2)", "undecided": []}
    assert search["context"]["corrected"] == {"checked": "36", "counterexample": None, "undecided": []}


def test_errata_only(run):
    report = run("verify", "4.2.5", "--errata", "--json").json()
    assert [claim["id"] for claim in report["claims"]] == ["stanley-ex-4.2.5-delta0"]
    assert report["verdicts"] == {"holds": "1", "rounded": "2", "erratum": "1"}


def test_an_undecided_search_is_inconclusive(run, monkeypatch):
    undecided = Found(exact.verify(lambda k: 1 / k > 0, range(3)))
    monkeypatch.setattr(chains, "square_period", dataclasses.replace(chains.square_period, compute=lambda: undecided))
    result = run("verify", "1.1.8")
    assert result.status == 3 and "ZeroDivisionError" in result.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--source", "knuth"], "there is no source 'knuth'; choose from stanley"),
        (["--topic", "knots"], "there is no topic 'knots'; choose from chains"),
        (["1.1.3", "9.9.9"], "has '9.9.9' in its id"),
        (["--source", "zhang", "--topic", "fibers"], "no claim on fibers is from zhang"),
    ],
)
def test_a_filter_that_matches_nothing_is_refused(run, arguments, cause):
    result = run("verify", *arguments)
    assert result.status == 2 and cause in result.err and not result.out


def test_the_help_names_every_source_and_topic(run):
    words = "".join(run("verify", "--help").out.split())
    assert all(name in words for name in [*SOURCES, *TOPICS])
