"""What the two completions share: running a kernel whose work and memory are not known beforehand, and the limit."""

import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from exact.display import brief
from exact.errors import LimitError
from exact.jit import Kernel
from exact.numbers import integer, integer_array, object_array

State = TypeVar("State")

MAX_MOVES = 300_000
MAX_ENTRIES = 50_000_000
"""By default a basis may have so many moves, or so many entries in all if that is fewer."""

_SLICE = 0.1  # seconds in a kernel, after which Ctrl-C gets its turn

DONE, PAUSED, FULL, HEAVY = range(4)
"""Why a kernel returned: it finished, spent its budget of searches, needs larger arrays, or has work for threads."""


def move_limit(limit: Any, columns: int) -> int:
    """The caller's limit on the number of moves, or the default."""
    return min(MAX_MOVES, MAX_ENTRIES // max(columns, 1)) if limit is None else integer(limit, "limit", least=0)


def check_size(size: int, limit: int, what: str) -> None:
    """Refuse to go on once `size` is past the limit. `what` names the work, with {} for the limit."""
    if size > limit:
        raise LimitError(f"{what.format(f'more than {brief(limit)}')}; pass a larger `limit`")


def complete(
    advance: Kernel[int],
    moves: np.ndarray,
    start: Callable[[np.ndarray], State],
    requests: Mapping[int, Callable[[State], State]],
) -> State:
    """Call `advance(state, budget)` until it is done, from `start(moves)` and serve its other `requests`.

    The work begins in the interpreter, goes on compiled if it proves large, and begins again on Python's integers if
    a number outgrows 64 bits.
    """

    def run(state: State, wide: bool) -> State:
        budget = 16
        while True:
            step = advance.interpreted if wide else advance.sized(10 * budget * moves.shape[1])
            started = time.monotonic()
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
    largest = max(int(moves.max(initial=0)), -int(moves.min(initial=0)))
    return moves.astype(np.min_scalar_type(-largest - 1) if largest * moves.shape[1] < 2**63 else object)
