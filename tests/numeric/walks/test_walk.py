import _thread
import threading
import tracemalloc

import numpy as np
import pytest

import exact
import numeric
from numeric.walks import walk as driver
from numeric.walks.walk import Walk, drive

TRIANGLE = exact.Polytope([[0, -1], [1, 0], [-11, 1]], [1, 1, 10])
TABLES = exact.tables([33, 27, 21], [22, 18, 19, 22])


class Counter(Walk):
    """Each step adds 1."""

    method, dtype = "count", np.int64

    def initial(self, chains, rng):
        return 1000 * np.arange(chains)

    def encode(self, points, rng):
        return np.array(points)

    def advance(self, states, streams, thin, out):
        assert out.flags.c_contiguous
        out[...] = states[:, None] + thin * np.arange(1, out.shape[1] + 1)
        states[...] = out[:, -1]
        return thin * out.size, 2 * thin * out.size


@pytest.mark.parametrize(("chunk", "block"), [(1, 1), (35, 4), (500, 1000), (1e9, 30), (1e9, 1000)])
@pytest.mark.parametrize(("draws", "burn_in", "thin"), [(1, 0, 1), (9, 0, 1), (9, 20, 7), (2, 3, 50)])
def test_the_schedule_is_kept_however_the_work_is_cut(monkeypatch, chunk, block, draws, burn_in, thin):
    monkeypatch.setattr(driver, "CHUNK", chunk)
    monkeypatch.setattr(driver, "BLOCK", block)
    states = Counter().initial(5, None)
    expected = states[:, None] + burn_in + thin * np.arange(draws)
    out, tally = drive(Counter(), states, draws, burn_in, thin, np.random.default_rng(0))
    steps = 5 * (burn_in + (draws - 1) * thin)
    assert np.array_equal(out, expected) and np.array_equal(states, expected[:, -1]) and tally == (steps, 2 * steps)


@pytest.mark.parametrize(
    ("target", "method"), [(TRIANGLE, "billiard"), (TRIANGLE, "exact"), (TABLES, "heat-bath"), (TABLES, "round")]
)
def test_one_seed_gives_one_result_on_any_number_of_threads(monkeypatch, target, method):
    results = []
    for threads, seed in (1, 5), (3, 5), (3, 6):
        monkeypatch.setenv("NUMBA_NUM_THREADS", str(threads))
        results.append(numeric.sample(target, 40_000, method=method, rng=seed))
    assert np.array_equal(results[0], results[1]) and not np.array_equal(results[1], results[2])
    assert not np.array_equal(results[0][0], results[0][1])


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_an_endless_run(monkeypatch, threads):
    monkeypatch.setenv("NUMBA_NUM_THREADS", str(threads))
    numeric.sample(TRIANGLE, 1)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, _thread.interrupt_main).start()
        numeric.sample(TRIANGLE, 2, thin=10**15)


def test_memory_is_the_output_and_a_constant():
    numeric.sample(TRIANGLE, 1)
    tracemalloc.start()
    draws = numeric.sample(TRIANGLE, 400_000, thin=3, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < draws.nbytes + 5e6


def test_a_request_too_large_for_memory_is_refused():
    with pytest.raises(exact.LimitError, match="memory_limit"):
        numeric.sample(TRIANGLE, 10**13)
    with pytest.raises(exact.LimitError, match="memory_limit"):
        numeric.sample(TABLES, 1, chains=10**13)
    with pytest.raises(exact.LimitError, match="limit of 1,000"):
        numeric.sample(TRIANGLE, 100, memory_limit=1000)
    with pytest.raises(exact.LimitError, match="memory_limit"):
        numeric.sample(exact.models.hypercube_walk(1000), 100, memory_limit=10**6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"draws": -1}, "draws must be at least 0"),
        ({"chains": 0}, "chains must be at least 1"),
        ({"thin": 0}, "thin must be at least 1"),
        ({"rng": -1}, "rng must be"),
        ({"method": "heat-bath"}, "no method 'heat-bath' for a polytope; choose from auto, ball"),
        ({"method": "billiard", "radius": 1}, "no option 'radius'"),
        ({"method": "ball", "radius": 0}, "radius must be"),
        ({"method": "ball", "rescale": True}, "needs `speedy`"),
        ({"method": "ball", "speedy": True, "radius": 1000}, "smaller radius"),
        ({"start": [0, 0, 0]}, "2 coordinates"),
        ({"kind": "lattice"}, "no option 'kind'"),
        ({"target": exact.MarkovChain}, "must be a chain"),
        ({"start": 0}, "start"),
        ({"start": [[0, 0], [0, 1]]}, "2 points for 4 chains"),
        ({"start": [0, float("nan")]}, "not a finite number"),
        ({"target": [[1, 0], [0, 1]]}, "must be a chain, a Polytope or lattice points"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(exact.InputError, match=message):
        numeric.sample(**{"target": TRIANGLE, "draws": 5, **arguments})


def test_no_draws():
    assert numeric.sample(TRIANGLE, 0).shape == (4, 0, 2)


def test_batched_keeps_labels_and_leaves_its_input_alone():
    def in_place(x, rng):
        x += 1
        return x

    states = np.zeros((3, 2))
    assert (numeric.batched(in_place)(states, 4, 0) == 4).all() and not states.any()
    labels = np.fromiter([(0, 1), (2, 3)], object)
    assert numeric.batched(lambda x, rng: x[::-1])(labels, 3, 0).tolist() == [(1, 0), (3, 2)]
    with pytest.raises(exact.InputError, match="must be a function"):
        numeric.batched(3)
    with pytest.raises(exact.InputError, match="must be a sequence"):
        numeric.batched(in_place)(3, 1)
