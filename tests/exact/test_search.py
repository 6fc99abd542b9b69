import itertools
import multiprocessing
import operator
import os
import threading
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
import sympy

import exact
from exact import InputError, models, verify


def fussy(n):
    if n % 100 == 7:
        models.hypercube_walk(50).stationary()
    return None if n == 20 else n not in (450, 460)


@pytest.fixture(params=["serial", "threads"])
def executor(request):
    with ThreadPoolExecutor(3) as pool:
        yield pool if request.param == "threads" else None


@pytest.fixture
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


def test_the_first_counterexample_stops_an_endless_search(executor):
    verdict = verify(fussy, itertools.count(), executor)
    assert (verdict.holds, verdict.refuted, verdict.counterexample, verdict.checked) == (False, True, 450, 444)
    assert verdict.undecided == [7, 20, 107, 207, 307, 407]
    assert verdict.reasons[0].startswith("LimitError") and "NoneType" in verdict.reasons[1]


def test_only_decided_cases_hold(executor):
    assert verify(fussy, range(7), executor).holds
    verdict = verify(fussy, range(9), executor)
    assert not verdict and not verdict.refuted and verdict.checked == 8
    assert str(verdict).startswith("no counterexample in 8 cases; 1 undecided, first 7 (LimitError")


def test_an_answer_must_be_true_or_false():
    x = sympy.Symbol("x")
    verdict = verify(lambda answer: answer, [np.True_, sympy.true, x > 0, x, 1, "no", np.ones(2, bool), sympy.false])
    assert (verdict.checked, len(verdict.undecided), verdict.refuted) == (2, 5, True)
    assert verify(bool, [None]).refuted
    assert "e+5000" in repr(verify(operator.not_, [10**5000]))


def test_a_fault_in_the_family_is_raised_unless_a_counterexample_comes_first(executor):
    assert verify(lambda n: n < 6, (12 // k for k in (4, 3, 2, 1, 0)), executor).counterexample == 6
    with pytest.raises(ZeroDivisionError):
        verify(bool, (12 // k for k in (4, 3, 0)), executor)


def test_work_in_flight_is_bounded_and_then_cancelled():
    cases, judged, release = itertools.count(), [], threading.Event()

    def claim(n):
        judged.append(n)
        return n > 0 and release.wait(30)

    with ThreadPoolExecutor(1) as pool:
        assert verify(claim, cases, pool, in_flight=10).counterexample == 0
        release.set()
    assert next(cases) == 10 and len(judged) <= 2


def test_a_case_that_loses_its_batch_is_the_only_one_undecided():
    class Lossy:
        def submit(self, job):
            future = Future()
            future.set_exception(OSError("lost")) if 300 in job.args[1] else future.set_result(job())
            return future

    verdict = verify(lambda n: True, range(500), Lossy(), in_flight=2)
    assert (verdict.checked, verdict.undecided, verdict.reasons) == (499, [300], ["OSError: lost"])


def test_processes(processes):
    claim, chains = operator.methodcaller("is_reversible"), models.rational_chains(3, 2, "ergodic")
    here, there = verify(claim, chains), verify(claim, chains, processes)
    assert here.checked == there.checked and here.counterexample.matrix() == there.counterexample.matrix()
    with pytest.raises(InputError, match="workers can import"):
        verify(lambda n: True, range(5), processes)
    verdict = verify(operator.call, itertools.chain([partial(os._exit, 1)], itertools.repeat(bool)), processes)
    assert verdict.cut_short and not verdict.holds and "BrokenProcessPool" in verdict.reasons[0]


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_verdict(tmp_path):
    distributed = pytest.importorskip("distributed")
    fuse, here = tmp_path / "fuse", os.getpid()
    fuse.touch()

    def claim(n):
        if n == 200 and os.getpid() != here and fuse.exists():
            fuse.unlink()
            os._exit(1)
        return 1000 // (n % 150) >= 0 and n not in (500, 520)

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path), "silence_logs": 50}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        before = set(client.nthreads())
        verdict = verify(claim, itertools.count(), client.get_executor())
        assert not fuse.exists() and len(before - set(client.nthreads())) == 1
        assert verify(lambda case: case[0] is len, [(len, "ab")] * 3, client).checked == 3
    assert verdict == verify(claim, itertools.count())
    assert (verdict.counterexample, verdict.undecided) == (500, [0, 150, 300, 450])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((3, []), "claim must be"), ((bool, models.posets), "call the family"), ((bool, [], 4), "executor must be")],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        verify(*arguments)


def test_the_conductance_bound_is_printed_backwards():
    """Stanley (2019), Theorem 1.2.21."""
    chains = models.rational_chains(3, 3, "ergodic")
    printed = verify(lambda chain: chain.mixing_time() <= 1 / (4 * chain.conductance().value), chains)
    assert printed.counterexample.matrix() == [[Fraction(1, 2)] * 2, [1, 0]]
    corrected = verify(lambda chain: chain.mixing_time() >= 1 / (4 * chain.conductance().value), chains)
    assert corrected.holds and corrected.checked > 500


def test_the_recurrence_eigenvalue_bound_needs_slow_growth():
    """Stanley (2019), Lemma 2.4.6."""

    def s(case):
        return sum(c for c in case.coefficients if c > 0)

    def lemma(case):
        bound = 1 - sympy.Rational(2, case.n) * (1 - sympy.cos(sympy.pi / (s(case) + 1)))
        return exact.recurrence_walk(*case).slem() <= bound

    cases = models.recurrences(max_modulus=20)
    printed = verify(lemma, cases)
    assert printed.refuted and not printed.undecided
    assert verify(lemma, [models.Recurrence((1, 1), (1, 4), 2)]).refuted
    corrected = verify(lemma, cases.where(lambda c: all(b <= s(c) * a for a, b in itertools.pairwise(c.terms))))
    assert corrected.holds and corrected.checked > 50
