"""Walker's alias method: a draw costs one random word and one look-up, however many outcomes there are."""

from typing import Any

import numpy as np

from exact.jit import helper, kernel, mul_high, mul_low
from numeric.walks.streams import LOW_63, word

_SLOT = np.dtype([("threshold", np.int64), ("own", np.int32), ("alias", np.int32)])


def alias_slots(starts: np.ndarray, targets: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The table for laws in compressed rows: row i is the entries from `starts[i]` up to `starts[i + 1]`."""
    slots = np.empty(len(chances), _SLOT)
    _fill_slots.sized(5 * len(slots))(starts, targets, chances, slots)
    return slots


@helper(_nrt=False, forceinline=True)
def successor(starts: np.ndarray, slots: np.ndarray, state: int, stream: np.ndarray) -> Any:
    """Of the uniform number times the count of slots, the whole part picks a slot, and the rest a side of it."""
    bits, first = word(stream) & LOW_63, starts[np.uint64(state)]
    count = starts[np.uint64(state + 1)] - first
    slot = slots[np.uint64(first + mul_high(bits, 2 * count))]
    own, alias = np.int64(slot["own"]), np.int64(slot["alias"])
    return alias + (own - alias) * (mul_low(bits, count) & LOW_63 < slot["threshold"])  # no branch to mispredict


@kernel
def _fill_slots(starts: np.ndarray, targets: np.ndarray, chances: np.ndarray, slots: np.ndarray) -> None:
    """Vose's construction: each light slot of a row is topped up from a heavy one."""
    loads, stack = np.empty(len(chances)), np.empty(len(chances), np.int64)
    for i in range(len(starts) - 1):
        first, end = starts[i], starts[i + 1]
        light, heavy = first, end  # two stacks in the row's own span, growing towards each other
        for k in range(first, end):
            loads[k] = chances[k] * (end - first)
            slots[k]["threshold"], slots[k]["own"], slots[k]["alias"] = 0, targets[k], targets[k]
            if loads[k] < 1:
                stack[light], light = k, light + 1
            else:
                stack[heavy - 1], heavy = k, heavy - 1
        while light > first and heavy < end:
            light -= 1
            k, donor = stack[light], stack[heavy]
            slots[k]["threshold"], slots[k]["alias"] = int(loads[k] * 2.0**63), targets[donor]
            loads[donor] = loads[donor] + loads[k] - 1
            if loads[donor] < 1:
                stack[light], light, heavy = donor, light + 1, heavy + 1
