import math

import numpy as np
import pytest

import exact
from exact import Polytope
from numeric import estimate_volume

SKINNY = Polytope([[-1, 0, 0], [0, -1, 0], [0, 0, -1], ["1e-7", 1, 10000]], [0, 0, 0, 1])


def simplex(d, side=1):
    return Polytope([*-np.eye(d, dtype=int), [1] * d], [0] * d + [side])


def test_a_badly_scaled_simplex():
    low, high = estimate_volume(SKINNY, error=0.02, rng=0).interval
    assert low < 500 / 3 < high < 1.06 * low


def test_intervals_cover_at_their_rate():
    intervals = [estimate_volume(simplex(5), 0.2, 0.8, rng=seed).interval for seed in range(60)]
    assert 38 <= sum(low < 1 / 120 < high for low, high in intervals) <= 57


def test_a_volume_past_the_range_of_floats():
    estimate = estimate_volume(simplex(16, "1e-30"), 0.3, rng=0)
    assert estimate.log_interval[0] < -480 * math.log(10) - math.lgamma(17) < estimate.log_interval[1]
    assert "e-494" in repr(estimate)
    with pytest.raises(exact.InputError, match="log_value"):
        _ = estimate.value


@pytest.mark.parametrize(("measure", "volume"), [("ambient", 0), ("lattice", 3), ("euclidean", 3 * math.sqrt(14))])
def test_measures_of_a_flat_polytope(measure, volume):
    flat = Polytope(-np.eye(3), [0, 0, 0], ([[1, 2, 3]], [6]))
    assert estimate_volume(flat, 0.03, measure=measure, rng=0).value == pytest.approx(volume, rel=0.04)


def test_an_error_out_of_reach_is_refused():
    with pytest.raises(exact.LimitError, match="larger `error`"):
        estimate_volume(SKINNY, error="1e-9")
