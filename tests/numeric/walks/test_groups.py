import pytest

import exact
import numeric


@pytest.mark.parametrize("moduli", [[11], [2**62 - 1], [2**63], [2**96], [3**50, 4, 2**64 - 1], [2] * 70])
def test_steps_follow_the_law(moduli, both_ways):
    walk = exact.group_walk(moduli, [[-1] * len(moduli), [0] * len(moduli), *[[m // 2 + 3 for m in moduli]] * 2])
    draws = numeric.sample(walk, 300, chains=2, start=walk.states[-1], rng=0)
    assert draws.shape == (2, 300) and draws[1, 0] == walk.states[-1]
    assert numeric.check_trace(draws, walk).passed
    assert numeric.check_trace(draws, walk.lazy("0.6")).status == "failed"


@pytest.mark.parametrize("moduli", [[12], [4, 3], [2**63], [10**30]])
def test_exact_draws_are_uniform(moduli):
    walk = exact.group_walk(moduli, [[1] * len(moduli)])
    assert numeric.check_draws(numeric.sample(walk, 2000, chains=1, method="exact", rng=0), walk).passed
