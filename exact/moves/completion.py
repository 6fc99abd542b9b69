"""What the two completions share: running a kernel whose work and memory are not known beforehand, and the limit."""

import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from exact.display import brief
from exact.errors import LimitError
from exact.jit import Kernel
from exact.jit.kernel import SMALL_JOB
from exact.linalg.dense import height
from exact.numbers import integer, integer_array, object_array

State = TypeVar("State")

MAX_MOVES = 300_000
MAX_ENTRIES = 50_000_000
"""By default a basis may have so many moves, or so many entries in all if that is fewer."""

NEVER = 1 << 62
"""A number of pairs or searches that is never reached."""

_SLICE = 0.1  # seconds in a kernel, after which Ctrl-C gets its turn

DONE, PAUSED, FULL, HEAVY = range(4)
"""Why a kernel returned: it finished, spent its budget of searches, needs larger arrays, or has work for threads."""


class Job:
    """The computation of one basis, through all its lifts: its limit, and the work done so far."""

    def __init__(self, task: str, limit: Any, columns: int) -> None:
        self.task, self.columns, self.steps = task, columns, 0
        default = min(MAX_MOVES, MAX_ENTRIES // max(columns, 1))
        self.limit = default if limit is None else integer(limit, "limit", least=0)

    def check(self, size: int, what: str = "moves", per_move: int = 1) -> None:
        """Refuse to go on once `size` is past the limit."""
        if size > per_move * self.limit:
            most = brief(per_move * self.limit)
            raise LimitError(f"{self.task} more than {most} {what}; pass a larger `limit`")

    def complete(
        self,
        advance: Kernel[int],
        moves: np.ndarray,
        start: Callable[[np.ndarray], State],
        requests: Mapping[int, Callable[[State], State]],
    ) -> State:
        """Call `advance(state, budget)` until it is done, from `start(moves)`, and serve its other `requests`.

        The job begins in the interpreter and goes on compiled if it proves large. If a number outgrows 64 bits, this
        completion begins again on Python's integers.
        """

        def run(state: State, wide: bool) -> State:
            budget = 16
            while True:
                step, started = advance.interpreted if wide else self._sized(advance, budget), time.monotonic()
                status = step(state, budget)
                if status == DONE:
                    return state
                if status != PAUSED:
                    state = requests[status](state)
                elif time.monotonic() - started < _SLICE:
                    budget = min(2 * budget, 1 << 16)
                else:
                    budget = budget // 2 + 1

        moves = integer_array(moves) if moves.dtype == object else moves
        if moves.dtype != object:
            try:
                with np.errstate(over="raise"):
                    return run(start(moves), wide=False)
            except (OverflowError, FloatingPointError):
                pass
        return run(start(object_array(moves)), wide=True)

    def _sized(self, advance: Kernel[int], budget: int) -> Callable[..., int]:
        steps = 10 * budget * self.columns
        self.steps += steps
        return advance.sized(steps) if self.steps <= SMALL_JOB else advance


def lengthened(array: np.ndarray, length: int) -> np.ndarray:
    """The array with zeros added to its first axis."""
    if len(array) >= length:
        return array
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def in_order(moves: np.ndarray) -> np.ndarray:
    """Each move with its first non-zero entry positive, sorted by 1-norm and then in decreasing lexicographic order."""
    if not moves.size:
        return np.zeros(moves.shape, np.int64)
    moves = integer_array(moves)
    leading = moves[np.arange(len(moves)), (moves != 0).argmax(axis=1)]
    moves *= np.sign(leading)[:, None]
    keys = np.ascontiguousarray(summable(moves).T[::-1])
    return moves[np.lexsort((*-keys, abs(keys).sum(axis=0)))]


def summable(moves: np.ndarray) -> np.ndarray:
    """The moves in the narrowest type that holds them, or as Python integers if the sum of a row could wrap."""
    largest = height(moves)
    return moves.astype(np.min_scalar_type(-largest - 1) if largest * moves.shape[1] < 2**63 else object)
