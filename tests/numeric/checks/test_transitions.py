import itertools
import math

import networkx as nx
import numpy as np
import pytest

import exact
import numeric
from numeric.checks.martingales import Counts, choice_cost, weigh


def coin(p):
    return exact.MarkovChain([[1 - p, p], [0.3, 0.7]])


def test_the_likelihood_ratio_has_mean_at_most_one():
    """Summed over every path of six steps, which is what makes α a guarantee."""
    chances, mean = np.array([0.9, 0.1, 0.3, 0.7]), 0
    for path in itertools.product((0, 1), repeat=6):
        taken = np.bincount([2 * x + y for x, y in itertools.pairwise((0, *path))], minlength=4)
        counts = Counts(np.array([0, 0, 1, 1]), chances, taken, np.array([True, False, False, True]))
        mean += np.prod(chances**taken) * math.exp(weigh(counts).total)
    steps, rows = 4 * math.exp(-choice_cost(4)), 2 * math.exp(-choice_cost(2))
    assert mean == pytest.approx((steps + rows + 2) / 4, abs=1e-6)
    assert mean < 1


def test_the_mean_stays_under_one_when_the_trace_decides_how_many_states_are_seen():
    """Each state leads on to a new one, or rarely to a trap. Equal weights on those seen would give a mean over 1."""
    mean = 0
    for seen in range(1, 200):
        taken = np.array([1, 0] * (seen - 1) + [0, 1])
        counts = Counts(np.arange(2 * seen) // 2, np.array([1 - 1e-9, 1e-9] * seen), taken, np.zeros(2 * seen, bool))
        mean += 1e-9 * 4 * np.exp(weigh(counts).steps).sum()
    assert 0.1 < mean < 1


def test_false_alarms_on_a_sticky_chain():
    chain = exact.MarkovChain([[0.99, 0.01], [0.02, 0.98]])
    traces = numeric.sample(chain, 3000, chains=200, rng=0)
    assert sum(numeric.check_trace(trace, chain, alpha=0.05).status == "failed" for trace in traces) <= 10


def test_the_bias_that_a_report_says_it_could_see_is_seen():
    passed = numeric.check_trace(numeric.sample(coin(0.1), 10_000, rng=0), coin(0.1))
    failed = numeric.check_trace(numeric.sample(coin(round(0.1 + passed.detectable, 3)), 10_000, rng=0), coin(0.1))
    assert (passed.status, failed.status) == ("passed", "failed")
    assert "steps from 0 to" in failed.findings[0].what


def test_a_leaning_is_seen_though_few_states_are_visited_twice():
    chain = exact.MarkovChain.from_graph(nx.random_regular_graph(4, 5000, seed=0))
    assert numeric.check_trace(numeric.sample(chain.lazy(0.3), 500, rng=0), chain.lazy()).status == "failed"


@pytest.mark.parametrize(
    ("draws", "status", "cause"),
    [
        ([0, 1, 0], "inconclusive", "too short"),
        ([0], "inconclusive", "no step"),
        ([0, 1, 1, 0], "failed", "from 1 to 1, which the chain cannot do"),
        (np.array([0, 1, 2]), "failed", "draw 2, 2, is not a state"),
        ([0, math.nan], "failed", "NaN"),
        (np.zeros((2, 3, 4)), "failed", "wrong shape"),
        (np.zeros(100, int), "failed", "do not follow"),
    ],
)
def test_what_is_not_passed_says_why(draws, status, cause):
    report = numeric.check_trace(draws, exact.MarkovChain([[0.5, 0.5], [1, 0]]))
    assert report.status == status
    assert cause in report.summary
