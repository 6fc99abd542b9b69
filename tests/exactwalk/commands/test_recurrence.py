import pytest


def test_table(run):
    rows = run("recurrence", "-c", "2", "--json").json()["rows"]
    assert [int(row["mixing_time"]) for row in rows] == [0, 1, 1, 2, 3, 3, 4, 5, 6]
    report = run("recurrence", "-c", "3,-1", "-i", "1 3", "-n", "3..4").out
    assert "Theorem 2.5.1 gives no bound for n = 3, 4" in report


@pytest.mark.parametrize(
    ("options", "cause"),
    [("-c 1", "increase"), ("-c 2.5", "not an integer"), ("-c 2 -n 9-3", "rising"), ("-c 2 -n 1-80", "too large")],
)
def test_refusals(run, options, cause):
    result = run("recurrence", *options.split())
    assert result.status == 2 and cause in result.err
