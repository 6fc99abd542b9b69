from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exact
import numeric
from numeric.walks.chains import AliasWalk

WEATHER = exact.MarkovChain([[0.7, 0.2, 0.1], [0.3, 0.7, 0], [0.25, 0.25, 0.5]], states=["sun", "cloud", "rain"])


@given(st.lists(st.integers(0, 5) | st.integers(0, 10**12), min_size=1, max_size=12).filter(any))
def test_the_slots_hold_the_law(both_ways, weights):
    slots = AliasWalk(exact.MarkovChain([weights] * len(weights), normalize=True)).slots[: np.count_nonzero(weights)]
    kept = slots["threshold"] / 2.0**63
    law = np.bincount(slots["own"], kept, len(weights)) + np.bincount(slots["alias"], 1 - kept, len(weights))
    assert law / len(slots) == pytest.approx(np.array(weights) / sum(weights), abs=1e-14)
    assert not law[np.array(weights) == 0].any()


def test_draws_are_consecutive_labels_and_follow_the_seed(both_ways):
    draws = numeric.sample(WEATHER, 2000, chains=2, start="rain", rng=1)
    assert draws.shape == (2, 2000)
    assert draws[:, 0].tolist() == ["rain", "rain"]
    assert not ((draws[:, :-1] == "cloud") & (draws[:, 1:] == "rain")).any()
    assert (draws == numeric.sample(WEATHER, 2000, chains=2, start="rain", rng=1)).all()
    numeric.check_trace(draws, WEATHER).assert_passed()


def test_tuples_are_single_cells():
    chain = exact.MarkovChain.from_graph(nx.grid_2d_graph(2, 3))
    assert numeric.sample(chain, 3, start=(1, 2), rng=0)[0, 0] == (1, 2)
    numeric.check_invariance(numeric.kernel(chain), chain, rng=0).assert_passed()
    with pytest.raises(exact.InputError, match=r"the start \(2, 2\) is not a state"):
        numeric.sample(chain, 3, start=(2, 2))


def test_exact_draws_follow_the_stationary_law():
    numeric.check_draws(numeric.sample(WEATHER, 2000, method="exact", rng=0), WEATHER).assert_passed()


def test_a_chain_too_large_to_list():
    line = exact.LazyChain(lambda x: {x + 1: Fraction(3, 4), x - 1: Fraction(1, 4)}, 10**30, size=10**40)
    draws = numeric.sample(line, 1001, rng=0)
    assert abs((draws[:, -1] - 10**30).mean() - 500) < 70
    numeric.check_trace(draws, line).assert_passed()


def test_a_table_too_large_for_the_cache_is_drawn_from_decks():
    weights = np.random.default_rng(0).integers(1, 9, (300, 300))
    chain = exact.MarkovChain(weights, normalize=True)
    numeric.check_trace(numeric.sample(chain, 200_000, rng=0), chain).assert_passed()
