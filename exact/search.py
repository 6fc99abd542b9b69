"""The search for a counterexample to a claim, over a family of small cases.

Cases are judged anywhere, but their outcomes are read in the family's order, so the verdict does not depend on
who judged them.
"""

import collections
import contextlib
import functools
import itertools
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.numbers import integer
from exact.progress import progress

Claim = Callable[[Any], Any]
Outcome = bool | str
"""Whether the claim held, or why that is not known."""

_BATCH_SECONDS = 0.1
_BATCH_CASES = 1000


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a search found, up to its first counterexample.

    `checked` counts the cases that held. `undecided` lists those that gave no answer, and `reasons` says why.
    `cut_short` tells that the executor broke, so that later cases were never tried.
    """

    checked: int
    undecided: list[Any] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    refuted: bool = False
    counterexample: Any = None
    cut_short: bool = False

    @property
    def holds(self) -> bool:
        """Whether every case was decided, and held."""
        return not (self.refuted or self.undecided or self.cut_short)

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        held = f"{self.checked:,} case{'s' * (self.checked != 1)}"
        found = f"no counterexample in {held}"
        if self.refuted:
            found = f"counterexample {_shown(self.counterexample)}, after {held} that held"
        if self.undecided:
            found += f"; {len(self.undecided):,} undecided, first {_shown(self.undecided[0])} ({self.reasons[0]})"
        return found + "; the executor broke, and the search was cut short" * self.cut_short

    def __repr__(self) -> str:
        return f"<Verdict: {self}>"


def verify(claim: Claim, cases: Iterable[Any], executor: Executor | None = None, *, in_flight: int = 64) -> Verdict:
    """Test `claim(case) -> bool` on each case in turn, and stop at the first for which it is false.

    A case for which the claim raises, or gives anything but true or false, is undecided. With a `concurrent.futures`
    executor or a Dask client, at most `in_flight` batches of cases are out at a time, and the verdict is the same.

    >>> verify(lambda n: all((n * n + n + 41) % k for k in range(2, n + 2)), itertools.count())
    <Verdict: counterexample 40, after 40 cases that held>
    >>> verify(lambda n: 12 % n == 0, range(5))
    <Verdict: no counterexample in 4 cases; 1 undecided, first 0 (ZeroDivisionError: ...)>
    """
    if not callable(claim):
        raise InputError(f"claim must be a function of a case, not {brief(claim)}")
    if not isinstance(cases, Iterable):
        remedy = "; call the family to get its cases" * callable(cases)
        raise InputError(f"cases must be iterable, not {brief(cases)}{remedy}")
    in_flight = integer(in_flight, "in_flight", least=1)
    if executor is None:
        outcomes = ((case, _judge(claim, case)) for case in cases)
    else:
        outcomes = _Sweep(claim, executor).outcomes(iter(cases), in_flight)
    checked, undecided, reasons = 0, list[Any](), list[str]()
    with progress("Checking cases") as advance, contextlib.closing(outcomes):
        try:
            for case, outcome in outcomes:
                if isinstance(outcome, str):
                    undecided.append(case)
                    reasons.append(outcome)
                elif outcome:
                    checked += 1
                else:
                    return Verdict(checked, undecided, reasons, refuted=True, counterexample=case)
                advance()
        except BrokenExecutor:
            return Verdict(checked, undecided, reasons, cut_short=True)
    return Verdict(checked, undecided, reasons)


class _Sweep:
    """Batches of cases on their way through an executor, oldest first."""

    def __init__(self, claim: Claim, executor: Any) -> None:
        self.claim = claim
        self.executor = executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor
        self.pending: collections.deque[tuple[list[Any], Future]] = collections.deque()
        self.pace = 1  # how many cases are judged in about _BATCH_SECONDS
        if not hasattr(self.executor, "submit"):
            raise InputError(f"executor must be a concurrent.futures executor, not {brief(executor)}")
        try:
            self._submit([]).result()
        except Exception as error:
            raise InputError(
                f"the executor cannot run the claim ({_reason(error)}); it must be open, and for a process pool the "
                "claim must be a function that its workers can import"
            ) from error

    def outcomes(self, cases: Iterator[Any], in_flight: int) -> Generator[tuple[Any, Outcome], None, None]:
        """Each case with its outcome, in order. Closing this cancels the work that has not begun."""
        done, failures = 0, list[Exception]()
        cases = _until_failure(cases, failures)
        try:
            while True:
                # Batches grow with the work done, so an early counterexample wastes little.
                size = min(self.pace, 1 + done // in_flight)
                while len(self.pending) < in_flight and (batch := list(itertools.islice(cases, size))):
                    self.pending.append((batch, self._submit(batch)))
                if not self.pending:
                    break
                done += len(self.pending[0][0])
                yield from self._collect(*self.pending[0])
                self.pending.popleft()
        finally:
            for _, future in self.pending:
                future.cancel()
        if failures:
            raise failures[0]

    def _submit(self, batch: list[Any]) -> Future:
        # As a partial, the cases are hidden from Dask, which would take some tuples and strings for tasks.
        try:
            return self.executor.submit(functools.partial(_judge_batch, self.claim, batch))
        except BrokenExecutor as error:
            failed: Future = Future()
            failed.set_exception(error)
            return failed

    def _collect(self, batch: list[Any], future: Future) -> Iterator[tuple[Any, Outcome]]:
        """A batch that is lost, as when a case kills its workers, is tried again one case at a time."""
        try:
            outcomes, seconds = future.result()
        except BrokenExecutor as error:
            yield from zip(batch, itertools.repeat(_reason(error)))
            raise
        except Exception as error:
            if len(batch) == 1:
                yield batch[0], _reason(error)
            else:
                for case in batch:
                    yield from self._collect([case], self._submit([case]))
        else:
            self.pace = min(_BATCH_CASES, 1 + int(_BATCH_SECONDS * len(outcomes) / max(seconds, 1e-9)))
            yield from zip(batch, outcomes)


def _until_failure(cases: Iterator[Any], failures: list[Exception]) -> Iterator[Any]:
    """The family's own error is kept for later: a counterexample may come before it."""
    try:
        yield from cases
    except Exception as error:
        failures.append(error)


def _judge_batch(claim: Claim, cases: list[Any]) -> tuple[list[Outcome], float]:
    """The outcomes up to the first counterexample, and the seconds they took."""
    started, outcomes = time.perf_counter(), []
    for case in cases:
        outcomes.append(_judge(claim, case))
        if outcomes[-1] is False:
            break
    return outcomes, time.perf_counter() - started


def _judge(claim: Claim, case: Any) -> Outcome:
    try:
        answer = claim(case)
    except Exception as error:
        return _reason(error)
    if isinstance(answer, bool | np.bool_) or (getattr(answer, "is_Boolean", False) and answer.is_Atom):
        return bool(answer)
    return f"the claim gave a value of type {type(answer).__name__}, not true or false"


def _reason(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _shown(case: Any) -> str:
    return brief(repr(case) if hasattr(case, "_fields") else case, 100)
