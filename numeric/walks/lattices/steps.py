"""The steps of the simple and heat-bath walks.

A state is an integer vector. Its entries from `free` on must stay non-negative: the cells of a table, or the slacks
of inequalities. A move is sparse: it adds `amounts` at `places`.
"""

import math
from typing import NamedTuple

import numpy as np

from exact.jit import add, helper, kernel, mul
from numeric.walks.lattices.hypergeometric import log_factorial_ratio
from numeric.walks.streams import below, uniform, word

_INNER = {"_nrt": False, "forceinline": True, "error_model": "numpy"}


class Moves(NamedTuple):
    """Move k is entries starts[k]:starts[k + 1]. If there are `rows`, the moves are instead a table's 2×2 moves.

    `rows` then has the place of each row's first cell, and `columns` the columns. Those listed often are picked often.
    """

    starts: np.ndarray
    places: np.ndarray
    amounts: np.ndarray
    free: int = 0
    rows: np.ndarray = np.empty(0, np.int64)
    columns: np.ndarray = np.empty(0, np.int64)


@helper(**_INNER)
def _two_of(stream: np.ndarray, choices: np.ndarray) -> tuple[int, int]:
    while True:
        i, j = below(stream, len(choices)), below(stream, len(choices) - 1)
        first, second = choices[i], choices[j + (j >= i)]
        if first != second:
            return first, second


@helper(**_INNER)
def pick(moves: Moves, stream: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places and amounts of a random move. `corners` is room for four places."""
    if len(moves.rows):
        (top, bottom), (left, right) = _two_of(stream, moves.rows), _two_of(stream, moves.columns)
        corners[0], corners[1], corners[2], corners[3] = top + left, top + right, bottom + left, bottom + right
        return corners, moves.amounts
    k = below(stream, len(moves.starts) - 1)
    return moves.places[moves.starts[k] : moves.starts[k + 1]], moves.amounts[moves.starts[k] : moves.starts[k + 1]]


@helper(**_INNER)
def ray(state: np.ndarray, places: np.ndarray, amounts: np.ndarray, free: int) -> tuple[int, int]:
    """The least and the greatest multiple of the move that can be added."""
    back = ahead = 2**61
    for k in range(len(places)):
        if places[k] >= free:
            size = abs(amounts[k])
            room = state[places[k]] if size == 1 else state[places[k]] // size
            if amounts[k] > 0:
                back = min(back, room)
            else:
                ahead = min(ahead, room)
    return -back, ahead


@helper(**_INNER)
def shift(state: np.ndarray, places: np.ndarray, amounts: np.ndarray, times: int) -> None:
    """Add a multiple of the move."""
    for k in range(len(places)):
        state[places[k]] = add(state[places[k]], mul(times, amounts[k]))


@helper(**_INNER)
def _log_weight(state: np.ndarray, places: np.ndarray, amounts: np.ndarray, t: int, reference: int) -> float:
    """The logarithm of the hypergeometric weight t moves along the ray, over that `reference` moves along."""
    total = 0.0
    for k in range(len(places)):
        total += log_factorial_ratio(state[places[k]] + reference * amounts[k], state[places[k]] + t * amounts[k])
    return total


@helper(_nrt=False, error_model="numpy")
def _weighted_on_ray(
    state: np.ndarray, places: np.ndarray, amounts: np.ndarray, low: int, high: int, stream: np.ndarray
) -> int:
    """A multiple in [low, high] under the hypergeometric law, by rejection.

    The weight is log-concave. So if it falls by the factor q in `width` steps from the mode, then in the j-th block
    of that width it is at most q^j, and the blocks are a geometric envelope on each side.
    """
    mode, top = low, high
    while mode < top:
        middle = mode + (top - mode) // 2
        if _log_weight(state, places, amounts, middle + 1, middle) > 0:
            mode = middle + 1
        else:
            top = middle
    curvature = 0.0
    for k in range(len(places)):
        curvature += float(amounts[k]) ** 2 / (state[places[k]] + mode * amounts[k] + 1)
    width = 2 + int(1.4 / math.sqrt(curvature))
    right = _log_weight(state, places, amounts, mode + width, mode) if mode + width <= high else -800.0
    left = _log_weight(state, places, amounts, mode - width, mode) if mode - width >= low else -800.0
    right_share = 1 / (1 + math.expm1(right) / math.expm1(left))
    while True:
        to_right = uniform(stream) < right_share
        fall = right if to_right else left
        block = int(math.log(uniform(stream)) / fall)
        distance = block * width + below(stream, width)
        t = mode + distance if to_right else mode - 1 - distance
        if low <= t <= high and math.log(uniform(stream)) + block * fall < _log_weight(state, places, amounts, t, mode):
            return t


@kernel(error_model="numpy", _nrt=False)
def along_moves(
    states: np.ndarray,
    streams: np.ndarray,
    thin: int,
    out: np.ndarray,
    moves: Moves,
    corners: np.ndarray,
    heat_bath: bool,
    weighted: bool,
) -> int:
    """Run either walk, for the uniform or the hypergeometric law. The result counts the steps that moved."""
    moved = 0
    for chain in range(len(states)):
        state, stream = states[chain], streams[chain]
        for draw in range(out.shape[1]):
            for _ in range(thin):
                places, amounts = pick(moves, stream, corners)
                low, high = ray(state, places, amounts, moves.free)
                if low == high:
                    continue
                if not heat_bath:
                    t = word(stream) >> 63 | 1
                    if not low <= t <= high:
                        continue
                    if weighted and uniform(stream) >= math.exp(min(0.0, _log_weight(state, places, amounts, t, 0))):
                        continue
                elif weighted:
                    t = _weighted_on_ray(state, places, amounts, low, high, stream)
                else:
                    t = low + below(stream, mul(high - low + 1, 4) // 4)  # the product fails if the ray was cut short
                shift(state, places, amounts, t)
                moved += 1
            for j in range(out.shape[2]):
                out[chain, draw, j] = state[j]
    return moved
