from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from numeric.walks.laws import FiniteLaw, integers_below


@pytest.mark.parametrize("bits", [1, 3, 62])
def test_the_law_is_exact_however_few_bits_decide(bits):
    weights = [0, Fraction(1, 3), Fraction(1, 7) + Fraction(1, 10**40), 0, 1, Fraction(1, 50), 0]
    counts = np.bincount(FiniteLaw(weights, bits).draw(10_000, np.random.default_rng(bits)), minlength=7)
    chances = np.array(weights, float) / float(sum(weights))
    assert not counts[chances == 0].any()
    assert stats.chisquare(counts[chances > 0], 10_000 * chances[chances > 0]).pvalue > 1e-4


@pytest.mark.parametrize("bound", [10, 10 * 2**60, 10**30])
def test_integers_below_any_bound(bound):
    values = integers_below(bound, 5000, np.random.default_rng(0)).tolist()
    for digits in [10 * x // bound for x in values], [x % 10 for x in values]:
        assert stats.chisquare(counts := np.bincount(digits)).pvalue > 1e-4 and len(counts) == 10
