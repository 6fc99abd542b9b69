import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact.fibers.independence import paths, scores
from exact.fibers.statistics import chi_square, extremeness, table_probability

TABLE_3_1 = [[12, 11, 6, 7], [10, 8, 10, 9], [6, 13, 5, 11], [3, 5, 2, 2]]


def all_tables(rows, columns):
    if len(rows) == 1:
        yield [list(columns)]
        return
    for row in itertools.product(*(range(min(c, rows[0]) + 1) for c in columns)):
        if sum(row) == rows[0]:
            for rest in all_tables(rows[1:], [c - t for c, t in zip(columns, row)]):
                yield [list(row), *rest]


def by_listing(table):
    """(volume p-value, Fisher p-value, tables), from the definitions."""
    rows, columns = [sum(row) for row in table], [sum(column) for column in zip(*table)]

    def squares(t):
        return sum(Fraction(x * x, r * c) for row, r in zip(t, rows) for x, c in zip(row, columns) if x)

    def weight(t):
        return math.prod(math.comb(sum(column[: i + 1]), x) for column in zip(*t) for i, x in enumerate(column))

    listed = list(all_tables(rows, columns))
    least, most, weights = squares(table), weight(table), [weight(t) for t in listed]
    volume = Fraction(sum(squares(t) >= least for t in listed), len(listed))
    return volume, Fraction(sum(w for w in weights if w <= most), sum(weights)), len(listed)


def computed(table):
    volume = exact.volume_test(table)
    return volume.pvalue, exact.fisher_test(table).pvalue, volume.tables


@st.composite
def small_tables(draw):
    height, width, most = draw(st.sampled_from([(2, 2, 30), (2, 3, 9), (5, 2, 4), (3, 3, 4), (3, 4, 2), (4, 4, 1)]))
    row = st.lists(st.integers(0, most), min_size=width, max_size=width)
    return draw(st.lists(row, min_size=height, max_size=height))


@given(small_tables())
def test_agrees_with_listing(both_ways, table):
    assert computed(table) == by_listing(table)


@pytest.mark.parametrize("bits", [3, 9])
@given(table=small_tables())
def test_exact_values_decide_what_rounded_costs_cannot(monkeypatch, bits, table):
    monkeypatch.setattr(scores, "COST_BITS", bits)
    monkeypatch.setattr(paths, "_CHUNK", 40)
    assert computed(table) == by_listing(table)


@pytest.mark.parametrize("vast", [10**3, 10**12, 2**62 - 58, 10**30])
def test_a_vast_row_beside_small_ones(vast):
    for table in (
        [[2, 0, 3], [vast, vast + 1, 2 * vast]],
        [[1, 0, 1], [0, 2, 1], [vast, 3, vast]],
        [[3, 1], [vast, 7]],
    ):
        assert computed(table) == by_listing(table)


def test_table_3_1_of_stanley():
    result = exact.volume_test(TABLE_3_1)
    assert result.statistic == Fraction(1370880124, 198147691)
    assert result.pvalue == Fraction(3116486881, 3116959612)
    assert result.tables == 9_350_878_836


def test_fisher_beyond_two_by_two():
    assert computed([[3, 0, 1, 2], [0, 4, 1, 0], [1, 1, 0, 3]])[1:] == (Fraction(953, 28028), 975)


def test_a_count_out_of_reach_is_refused_without_a_search_for_cones():
    with pytest.raises(exact.LimitError, match="sampled_volume_test"):
        exact.volume_test(np.full((10, 10), 5), limit=10**9)
    with pytest.raises(exact.LimitError, match="counting the tables"):
        exact.tables([50] * 10, [50] * 10).count(10**9)


def test_results_display_as_mathematics():
    shown = exact.volume_test([[3, 1], [1, 3]])._repr_latex_()
    assert r"\text{p-value} &= \frac{4}{5}" in shown
    assert r"\text{tables} &= 5" in shown
    assert len(exact.fisher_test([[5000, 5100], [5100, 5000]])._repr_latex_()) < 200


def test_transposing_and_permuting_change_nothing():
    table = np.random.default_rng(1).poisson(0.7, (6, 6))
    assert computed(table) == computed(table.T[::-1])


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
@pytest.mark.parametrize("table", [[[3, 1], [1, 3]], [[0, 5], [7, 2]], [[9, 2], [4, 0]], [[5829, 5692], [5760, 5959]]])
def test_two_by_two_agrees_with_scipy(table, alternative):
    from scipy.stats import fisher_exact

    expected = fisher_exact(table, alternative).pvalue
    assert float(exact.fisher_test(table, alternative).pvalue) == pytest.approx(expected, rel=1e-9)


def test_a_symmetric_tie_among_large_counts():
    table = [[5000, 5100], [5100, 5000]]
    result = exact.fisher_test(table)
    assert result.pvalue == 2 * exact.fisher_test(table, "less").pvalue
    assert "≈" in repr(result)


def test_empty_rows_and_columns_are_fine():
    assert computed([[3, 0, 1], [0, 0, 0], [1, 0, 3]]) == computed([[3, 1], [1, 3]])
    assert computed([[0, 0], [0, 0]]) == computed([[1, 2, 3]]) == (1, 1, 1)
    assert chi_square([[0]]) == 0
    assert table_probability([[0]]) == 1


@pytest.mark.parametrize("test", ["volume", "fisher"])
def test_extremeness_ranks_tables(test):
    assert (
        extremeness([[4, 0], [0, 4]], test) > extremeness([[3, 1], [1, 3]], test) == extremeness([[1, 3], [3, 1]], test)
    )


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ([[1, -2], [3, 4]], r"table\[0\]\[1\] is a negative count"),
        ([[1, 2], [3.5, 4]], r"table\[1\]\[0\] is not an integer"),
        ([[1, 2], [3]], "row 1 of table has 1 entries"),
        ([], "no cells"),
    ],
)
def test_bad_tables(table, cause):
    for test in (exact.volume_test, exact.fisher_test):
        with pytest.raises(exact.InputError, match=cause):
            test(table)


def test_bad_alternatives():
    with pytest.raises(exact.InputError, match="one of two-sided"):
        exact.fisher_test([[1, 2], [3, 4]], "both")
    with pytest.raises(exact.InputError, match="needs a 2×2"):
        exact.fisher_test(TABLE_3_1, "less")


@pytest.mark.parametrize("name", ["volume_test", "fisher_test"])
def test_refusals_point_to_sampling(name):
    with pytest.raises(exact.LimitError, match=f"`limit`.*numeric.sampled_{name}"):
        getattr(exact, name)(np.arange(1, 10).reshape(3, 3) * 10**12)
    with pytest.raises(exact.LimitError, match="`limit`"):
        getattr(exact, name)(TABLE_3_1, limit=10**6)
