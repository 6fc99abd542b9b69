import copy
import functools
import itertools
import math
import random
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exact import InputError, LimitError
from exact.branching import label, labelled, step_chances, step_law

TRIES = [0]


def law(draw):
    return step_law(lambda _, rng: draw(rng), 0)


def uniform_on(items):
    items = list(items)
    return dict.fromkeys(items, F(1, len(items)))


def shuffled(items, rng):
    rng.shuffle(items)
    return items


def three_way(rng):
    u = rng.random()
    return "a" if u < 0.2 else "b" if u <= F(1, 2) else "c"


def tenths(rng):
    u, total = rng.random(), 0.0
    for i in range(10):
        total += 0.1
        if u < total:
            return i


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda rng: rng.integers(3), uniform_on(range(3))),
        (lambda rng: rng.integers(-1, 1, endpoint=True), uniform_on([-1, 0, 1])),
        (lambda rng: rng.integers([2, 3]), uniform_on(itertools.product(range(2), range(3)))),
        (lambda rng: rng.integers(2, size=2).sum(), {0: F(1, 4), 1: F(1, 2), 2: F(1, 4)}),
        (lambda rng: np.random.default_rng(rng).integers(2), uniform_on([0, 1])),
        (lambda rng: rng.choice(["a", "b", "a"]), {"a": F(2, 3), "b": F(1, 3)}),
        (lambda rng: rng.choice([(0, 1), (2, 3)]), uniform_on([(0, 1), (2, 3)])),
        (lambda rng: rng.choice(3, p=[1 / 3, 0, 1 - 1 / 3]), {0: F(1, 3), 2: F(2, 3)}),
        (lambda rng: rng.choice(3, 2, replace=False), uniform_on(itertools.permutations(range(3), 2))),
        (lambda rng: rng.choice(3, 2, False, [0.5, 0.25, 0.25])[1], {0: F(1, 3), 1: F(1, 3), 2: F(1, 3)}),
        (lambda rng: rng.permutation(4), uniform_on(itertools.permutations(range(4)))),
        (lambda rng: shuffled([0, 1, 2], rng), uniform_on(itertools.permutations(range(3)))),
        (lambda rng: shuffled(np.eye(2, dtype=int), rng), uniform_on([((1, 0), (0, 1)), ((0, 1), (1, 0))])),
        (lambda rng: rng.binomial(2, 0.25), {0: F(9, 16), 1: F(6, 16), 2: F(1, 16)}),
        (three_way, {"a": F(1, 5), "b": F(3, 10), "c": F(1, 2)}),
        (tenths, uniform_on(range(10))),
        (lambda rng: np.float64(0.25) > rng.random(), {True: F(1, 4), False: F(3, 4)}),
        (lambda rng: rng.uniform(-1, 3) > 0, {True: F(3, 4), False: F(1, 4)}),
        (lambda rng: 1 - rng.random() * 4 >= 0, {True: F(1, 4), False: F(3, 4)}),
        (lambda rng: np.log(rng.random()) < math.log(0.25), {True: F(1, 4), False: F(3, 4)}),
        (lambda rng: np.log(rng.random()) < -math.inf, {False: 1}),
        (lambda rng: rng.random() < math.nan, {False: 1}),
        (lambda rng: int(rng.random() * 7), uniform_on(range(7))),
        (lambda rng: int(rng.uniform(-2, 2)), {-1: F(1, 4), 0: F(1, 2), 1: F(1, 4)}),
        (lambda rng: (rng.random(2) < 0.5).sum(), {0: F(1, 4), 1: F(1, 2), 2: F(1, 4)}),
        (lambda rng: np.searchsorted([0.25, 0.5, 1], rng.random()), {0: F(1, 4), 1: F(1, 4), 2: F(1, 2)}),
        (lambda rng: (np.array([0.25, 0.5]) < rng.random()).sum(), {0: F(1, 4), 1: F(1, 4), 2: F(1, 2)}),
        (lambda rng: ~(np.float64(0.25) > rng.random()), {False: F(1, 4), True: F(3, 4)}),
        (lambda rng: (rng.random(1)[0] < 0.5) + (np.log(rng.random()) < 0), {True: 1}),
        (lambda rng: (rng.uniform(0, np.float64(2)) < 1) + (rng.random() < 1), uniform_on([1, 2])),
        (lambda rng: (np.array([1, 2]) * rng.random() < 1).sum(), uniform_on([1, 2])),
        (lambda rng: np.argmax(rng.random() < np.array([0.25, 1])), {0: F(1, 4), 1: F(3, 4)}),
    ],
)
def test_each_call_has_numpys_law(draw, expected):
    assert law(draw) == expected
    rng = np.random.default_rng(0)
    assert {label(draw(rng)) for _ in range(300)} == set(expected)


@pytest.mark.parametrize(
    ("draw", "named"),
    [
        (lambda rng: rng.normal(), "rng.normal"),
        (lambda rng: rng.poisson(3), "rng.poisson"),
        (lambda rng: rng.bit_generator, "rng.bit_generator"),
        (lambda rng: rng.random(), r"rng.random\(\) in a state"),
        (lambda rng: math.log(rng.uniform()) < 0, r"rng.uniform\(\) in `float\(\)`"),
        (lambda rng: np.sin(rng.random()) < 0.5, "`sin`"),
        (lambda rng: rng.random() ** 2 < 0.5, "a power"),
        (lambda rng: rng.random() < rng.random(), "another continuous draw"),
        (lambda rng: np.random.randint(1 << 30) >= 0, "np.random"),
        (lambda rng: random.random() < 2, "`random` directly"),
        (lambda rng, own=np.random.default_rng(1): own.integers(5), "two results"),  # noqa: B008
        (lambda rng: copy.deepcopy(rng).integers(2), "a copy of rng"),
        (lambda rng: None, "returned None"),
        (lambda rng: {}, "not hashable"),
    ],
)
def test_what_cannot_be_followed_is_named(draw, named):
    with pytest.raises(InputError, match=named):
        law(draw)


def test_a_refusal_cannot_be_swallowed():
    def draw(rng):
        try:
            return rng.normal()
        except BaseException:
            return 0

    with pytest.raises(InputError, match=r"rng\.normal"):
        law(draw)


def test_an_error_on_a_rare_branch_is_raised():
    with pytest.raises(ZeroDivisionError):
        law(lambda rng: 1 // int(rng.random() > 1e-30))


@given(st.sets(st.integers(0, 7), min_size=1))
def test_a_retry_loop_conditions(valid):
    def test_last(rng):
        while True:
            y = rng.integers(8)
            if y in valid:
                return y

    def test_first(rng):
        y = rng.integers(8)
        while y not in valid:
            y = rng.integers(8)
        return y

    def in_a_sum(rng):
        return 10 * rng.integers(2) + test_last(rng)

    assert law(test_last) == law(test_first) == uniform_on(valid)
    assert law(in_a_sum) == uniform_on([10 * a + y for a in range(2) for y in valid])


def test_rejection_sampling_with_thresholds():
    def draw(rng):
        while True:
            y, u = rng.integers(1, 4), rng.random()
            if u > y / 3:
                continue
            return y

    assert law(draw) == {1: F(1, 6), 2: F(2, 6), 3: F(3, 6)}


def test_loops_that_carry_state():
    def ruin(rng):
        x = 1
        while 0 < x < 5:
            x = x + rng.choice([-1, 1])
        return x

    def parity(rng):
        seen = {"odd": False}

        def flip():
            seen["odd"] = not seen["odd"]

        while rng.integers(2):
            flip()
        return seen["odd"]

    def derangement(rng):
        items = [0, 1, 2]
        while any(i == x for i, x in enumerate(items)):
            rng.shuffle(items)
        return items

    assert law(ruin) == {0: F(4, 5), 5: F(1, 5)}
    assert law(parity) == {False: F(2, 3), True: F(1, 3)}
    assert law(derangement) == uniform_on([(1, 2, 0), (2, 0, 1)])


def test_state_on_a_class_or_in_a_global_is_seen():
    class Sampler:
        tries = 0

        @staticmethod
        def note():
            Sampler.tries = min(Sampler.tries + 1, 3)
            TRIES[0] = (TRIES[0] + 1) % 2

        @property
        def valid(self):
            return functools.cache(lambda y: y == 0)

        def __call__(self, _, rng):
            Sampler.tries = TRIES[0] = 0
            valid = self.valid
            while not valid(rng.integers(2)):
                self.note()
            return Sampler.tries, TRIES[0]

    assert step_law(Sampler(), 0) == {
        (0, 0): F(1, 2),
        (1, 1): F(1, 4),
        (2, 0): F(1, 8),
        (3, 1): F(1, 12),
        (3, 0): F(1, 24),
    }


def test_for_loops_merge_only_what_is_alike(monkeypatch):
    monkeypatch.setattr("exact.branching.explore.PLAIN_DEPTH", 0)

    def bounded_retry(rng):
        for _ in itertools.repeat(None, 40):
            if rng.integers(3) == 0:
                return "found"
        return "gave up"

    def partial_sums(rng):
        total = 0
        for _ in range(4):
            total += rng.integers(2)
            yield total

    def through_a_generator(rng):
        for total in partial_sums(rng):
            last = total == 4
        return last

    def retries_in_a_sweep(rng):
        total = 0
        for _ in [0] * 20:
            while (y := rng.integers(3)) == 2:
                pass
            total += y
        return total

    assert law(bounded_retry)["gave up"] == F(2, 3) ** 40
    assert law(through_a_generator)[True] == F(1, 16)
    assert law(lambda rng: sum([rng.integers(2) for _ in range(4)]))[1] == F(1, 4)
    assert law(retries_in_a_sweep) == {k: F(math.comb(20, k), 2**20) for k in range(21)}


def test_nested_loops_merge_at_each_level():
    def draw(rng):
        total = 0
        for _ in range(6):
            for _ in range(4):
                total ^= rng.integers(3) == 0
        return total

    assert law(draw)[0] == (1 + F(1, 3) ** 24) / 2


def test_views_with_equal_values_are_told_apart():
    def draw(rng):
        grid = np.zeros((2, 1), int)
        row = grid[0]
        while True:
            if rng.integers(2):
                row[0] = 1
                return grid.ravel()
            row = grid[rng.integers(2)]

    assert law(draw) == {(1, 0): F(3, 4), (0, 1): F(1, 4)}


def test_hidden_memory_is_refused():
    def percolation(_, rng):
        is_open, x = functools.cache(lambda _: rng.random() < 0.5), 0
        while rng.random() < 0.7:
            x = (x + is_open(x)) % 3
        return x

    sites = itertools.cycle("ab")
    for step in percolation, lambda _, rng: (next(sites), rng.integers(2)):
        with pytest.raises(InputError, match="two results"):
            step_law(step, 0)


@pytest.mark.parametrize("own", [np.random.default_rng(0), np.random.RandomState(0), random.Random(0)])
def test_a_rare_use_of_a_generator_of_its_own_is_refused(own):
    class Sampler:
        generator = own

        def step(self, x, rng):
            return x if x and self.generator.random() < 1e-9 else rng.integers(2)

    step = labelled(Sampler().step, 0)
    assert step_law(step, 0) == uniform_on([0, 1])
    with pytest.raises(InputError, match="of its own"):
        step_law(step, 1)


def test_an_object_changed_in_place_is_refused():
    class Spin:
        up = 0

        def flip(self, rng):
            self.up ^= rng.integers(2)
            return self

    with pytest.raises(InputError, match="in place"):
        step_law(Spin.flip, Spin())


def test_loops_without_end_are_refused():
    def counting(rng):
        tries = 0
        while rng.integers(2):
            tries += 1
        return tries

    def recursive(rng):
        return recursive(rng) if rng.integers(2) else 0

    def hopeless(rng):
        while rng.integers(2) < 2:
            pass

    for draw in counting, recursive:
        with pytest.raises(LimitError, match="does not end"):
            law(draw)
    with pytest.raises(InputError, match="never leaves"):
        law(hopeless)
    with pytest.raises(LimitError, match="branches"):
        law(lambda rng: rng.integers(2**62))


def test_arrays_as_states():
    def flip(x, rng):
        x[rng.integers(2)] ^= 1
        return x

    expected = uniform_on([(1, 0), (0, 1)])
    assert step_law(flip, np.zeros(2, dtype=int)) == step_law(labelled(flip, [0, 0]), (0, 0)) == expected
    assert step_law(labelled(lambda x, _: x + 0.5, np.array([0])), (0.5,)) == {(1,): 1}
    assert step_law(labelled(lambda x, _: (2 * x[0], x[1]), (np.array([0]), 0)), ((3,), 1)) == {((6,), 1): 1}


def test_only_floats_leave_doubt():
    assert step_chances(lambda _, rng: rng.random() < F(1, 3), 0)[True].doubt == 0
    chance = step_chances(lambda _, rng: rng.random() < math.exp(-1), 0)[True]
    assert (float(chance.value), chance.doubt) == (math.exp(-1), 1)
