import numpy as np
import pytest
from scipy.signal import lfilter

import exact
from numeric import effective_sample_size, r_hat

NOISE = np.random.default_rng(0).standard_normal((4, 20_000, 2))


@pytest.mark.parametrize("rho", [-0.3, 0, 0.8])
@pytest.mark.parametrize("ranks", [False, True])
def test_an_autoregression_has_its_known_size(rho, ranks):
    draws = lfilter([1], [1, -rho], NOISE, axis=1) * [1e-200, 1e200]
    assert effective_sample_size(draws, ranks) == pytest.approx([80_000 * (1 - rho) / (1 + rho)] * 2, rel=0.1)


def test_r_hat_sees_a_shift_a_spread_and_a_drift():
    draws = NOISE[:, :2000, 0]
    assert 0.99 < r_hat(draws) < 1.005
    for changed in draws + np.c_[[1, 0, 0, 0]], draws * np.c_[[3, 1, 1, 1]], draws + np.linspace(0, 2, 2000):
        assert r_hat(changed) > 1.05


def test_stuck_chains():
    assert np.isnan(effective_sample_size(np.ones((4, 100)))) and np.isnan(r_hat(np.ones((4, 100))))
    apart = np.repeat(np.c_[[0, 1, 2, 3]], 100, axis=1)
    assert r_hat(apart) == np.inf and effective_sample_size(apart) < 10


def test_large_integers_keep_their_last_digits():
    small = (NOISE[:, :500, 0] > 0).astype(int)
    assert effective_sample_size(small + 2**60) == pytest.approx(effective_sample_size(small))


@pytest.mark.parametrize("draws", [np.zeros(10), np.zeros((4, 2)), [["a"] * 9], np.full((2, 9), np.nan)])
def test_bad_draws(draws):
    with pytest.raises(exact.InputError):
        r_hat(draws)
