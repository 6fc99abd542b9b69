"""Choosing among methods whose costs cannot be told in advance, by running them side by side.

A job is a generator. It yields its work as it goes, in units of about a nanosecond, and returns its result. The job
that has done least runs next. Work is counted rather than timed, so the same input always has the same winner.
"""

from collections.abc import Generator
from typing import TypeVar

from exact.errors import LimitError
from exact.progress import progress

Result = TypeVar("Result")
Job = Generator[float, None, Result]


class HopelessError(LimitError):
    """A job has passed its limit, and knows that its rivals would do no better."""


def interleave(*jobs: Job[Result]) -> Job[Result]:
    """The job that ends with the first of these. One that passes its limit drops out; if all do, the first raises."""
    spent, refusals = dict.fromkeys(jobs, 0.0), {}
    while spent:
        job = min(spent, key=spent.__getitem__)
        try:
            work = next(job)
        except StopIteration as finished:
            return finished.value
        except HopelessError as error:
            raise LimitError(*error.args) from None
        except LimitError as error:
            refusals[job] = error
            del spent[job]
        else:
            spent[job] += work
            yield work
    raise refusals[jobs[0]]


def race(label: str, *jobs: Job[Result]) -> Result:
    """The result of the first job to finish, with progress shown under this label."""
    job = interleave(*jobs)
    with progress(label):
        try:
            while True:
                next(job)
        except StopIteration as finished:
            return finished.value
