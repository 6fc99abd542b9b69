"""Exact tests of independence in a two-way table, with rational p-values.

Each test sums over the tables that are *less* extreme than the observed one. They form a convex set about the
expected table, which is usually a small part of the whole.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq

from exact import latex
from exact.display import brief
from exact.errors import InputError
from exact.fibers.independence.budget import LIMIT, Budget
from exact.fibers.independence.counting import count_tables
from exact.fibers.independence.paths import weight_below
from exact.fibers.independence.scores import FisherScore, VolumeScore
from exact.fibers.independence.two_by_two import fisher_pvalue, volume_pvalue
from exact.fibers.statistics import arrangements, chi_square, counts, margins, multinomial_bits
from exact.numbers import fraction

ALTERNATIVES = ("two-sided", "less", "greater")


@dataclass(frozen=True, repr=False)
class TableTest:
    """The result of an exact test. `tables`, the number with these margins, is given by the volume test."""

    statistic: Fraction
    pvalue: Fraction
    tables: int | None = None

    def __repr__(self) -> str:
        return f"TableTest(statistic={brief(self.statistic)}, pvalue={brief(self.pvalue)})"

    def _repr_latex_(self) -> str:
        counted = {} if self.tables is None else {"tables": self.tables}
        return latex.display(latex.facts({"statistic": self.statistic, "p-value": self.pvalue, **counted}))


def volume_test(table: Any, *, limit: int = LIMIT) -> TableTest:
    """Diaconis and Efron's test: the share of the tables with these margins whose χ² is at least this table's.

    `limit` bounds the steps of work, and with them the memory. Past it, use `numeric.sampled_volume_test`.

    >>> volume_test([[3, 1], [1, 3]])
    TableTest(statistic=2, pvalue=4/5)
    """
    array = counts(table)
    budget = Budget(limit, "the exact volume test", "numeric.sampled_volume_test")
    if min(array.shape) < 2:
        return TableTest(Fraction(0), Fraction(1), 1)
    statistic = chi_square(array)
    if array.shape == (2, 2):
        return TableTest(statistic, volume_pvalue(array), min(map(min, margins(array))) + 1)
    nearer = weight_below(VolumeScore(array, budget), budget)
    total = count_tables(*margins(array), budget, budget.limit)
    return TableTest(statistic, 1 - Fraction(nearer, total), total)


def fisher_test(table: Any, alternative: str = "two-sided", *, limit: int = LIMIT) -> TableTest:
    """Fisher's test, for any number of rows and columns: the chance, given the margins, of a table no likelier.

    The statistic is the table's own probability. For a 2×2 table, the `alternative` "less" or "greater" gives the
    chance of a first cell at most or at least this one. `limit` bounds the steps of work, and with them the memory.
    Past it, use `numeric.sampled_fisher_test`.

    >>> fisher_test([[3, 1], [1, 3]])
    TableTest(statistic=8/35, pvalue=17/35)
    >>> fisher_test([[3, 1], [1, 3]], "greater").pvalue
    Fraction(17, 70)
    """
    array = counts(table)
    budget = Budget(limit, "the exact Fisher test", "numeric.sampled_fisher_test")
    if alternative not in ALTERNATIVES:
        raise InputError(f"alternative must be one of {', '.join(ALTERNATIVES)}, not {brief(alternative)!r}")
    if min(array.shape) < 2:
        return TableTest(Fraction(1), Fraction(1))
    if alternative != "two-sided" and array.shape != (2, 2):
        raise InputError(f"a one-sided test needs a 2×2 table, not {array.shape[0]}×{array.shape[1]}")
    budget.spend(200 * min(map(multinomial_bits, margins(array))))
    ways, total = arrangements(array)
    if array.shape == (2, 2):
        pvalue = fisher_pvalue(array, alternative, ways, total, budget)
    else:
        pvalue = 1 - fmpq(weight_below(FisherScore(array, ways, total, budget), budget), total)
    return TableTest(fraction(fmpq(ways, total)), fraction(pvalue))
