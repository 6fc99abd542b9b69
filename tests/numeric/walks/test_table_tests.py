import pytest

import exact
from numeric import sampled_fisher_test, sampled_volume_test

TESTS = [(sampled_volume_test, exact.volume_test), (sampled_fisher_test, exact.fisher_test)]
EYES_AND_HAIR = [[68, 119, 26, 7], [20, 84, 17, 94], [15, 54, 14, 10], [5, 29, 14, 16]]


@pytest.mark.parametrize(("sampled", "exactly"), TESTS)
@pytest.mark.parametrize(
    "table",
    [
        [[3, 1], [1, 3]],
        [[2, 1, 0], [0, 2, 1], [1, 0, 2]],  # ties carry much of the probability
        [[4, 1, 0, 2], [1, 6, 3, 0], [0, 0, 0, 0], [2, 2, 5, 1]],
        [[30, 9, 14, 25, 20], [11, 22, 19, 18, 27]],
        [[1, 2, 3]],
        [[0, 0], [0, 0]],
    ],
)
def test_the_interval_holds_the_exact_p_value(sampled, exactly, table):
    result, truth = sampled(table, 20_000, "0.9999", rng=0), exactly(table)
    assert result.interval[0] <= truth.pvalue <= result.interval[1] < result.interval[0] + 0.05
    assert result.statistic == pytest.approx(truth.statistic)


def test_the_table_of_eye_and_hair_colours():
    low, high = sampled_volume_test(EYES_AND_HAIR, 20_000, rng=0).interval
    assert low < 0.846 < high
    fisher = sampled_fisher_test(EYES_AND_HAIR, 999, rng=0)
    assert (fisher.pvalue, fisher.extreme, fisher.interval[0]) == (0.001, 0, 0)


def test_huge_counts():
    n, excess = 10**12, 980_000  # 1.96 standard deviations
    low, high = sampled_fisher_test([[n + excess, n - excess], [n - excess, n + excess]], 20_000, rng=0).interval
    assert low < 0.05 < high


@pytest.mark.parametrize("arguments", [{"draws": 0}, {"confidence": 1}, {"table": [[1, -1], [1, 1]]}])
def test_bad_arguments(arguments):
    with pytest.raises(exact.InputError):
        sampled_fisher_test(**{"table": [[1, 2], [3, 4]], **arguments})
