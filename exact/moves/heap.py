"""A binary heap in two arrays, least key first. The caller keeps its size."""

import numpy as np

from exact.moves.sieve import bare


@bare
def push(keys: np.ndarray, items: np.ndarray, size: int, key: int, item: int) -> None:
    """Add an item to a heap that has `size` of them."""
    at = size
    while at and keys[(at - 1) >> 1] > key:
        parent = (at - 1) >> 1
        keys[at], items[at], at = keys[parent], items[parent], parent
    keys[at], items[at] = key, item


@bare
def pop(keys: np.ndarray, items: np.ndarray, size: int) -> int:
    """Remove the first item from a heap that has `size` of them."""
    first, last, at = items[0], size - 1, 0
    while 2 * at + 1 < last:
        child = 2 * at + (2 if keys[2 * at + 2] < keys[2 * at + 1] else 1)
        if keys[child] >= keys[last]:
            break
        keys[at], items[at], at = keys[child], items[child], child
    keys[at], items[at] = keys[last], items[last]
    return first
