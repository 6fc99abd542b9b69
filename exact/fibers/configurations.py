"""The matrix that takes a table to its margins."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from exact.display import text
from exact.errors import InputError, refuse_past
from exact.numbers import integer_vector


def configuration(shape: Any, margins: Any = None, zeros: Any = (), *, limit: int = 10**8) -> np.ndarray:
    """The matrix of a hierarchical model: a column for each cell, and a row for each entry of each margin.

    `margins` lists the axes that each margin keeps; the default, each axis alone, is independence. Cells and
    entries come row by row. `zeros` gives structural zeros, as cells or as a Boolean array, and their columns are
    left out. `limit` bounds the matrix's entries.

    >>> configuration((2, 2)).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1]]
    >>> configuration((3, 3, 3), [(0, 1), (0, 2), (1, 2)], zeros=[(0, 0, 0)]).shape
    (27, 26)
    """
    sizes = integer_vector(shape, "shape")
    if not sizes or min(sizes) < 1:
        raise InputError(f"shape must list one or more positive sizes, not {text(sizes)}")
    kept = _kept_axes(range(len(sizes)) if margins is None else margins, len(sizes))
    heights = [math.prod(sizes[axis] for axis in axes) for axes in kept]
    refuse_past(limit, max(sum(heights), 1) * math.prod(sizes), "the matrix has {} entries")

    cells = np.nonzero(~_zero_mask(zeros, sizes))
    columns = np.arange(len(cells[0]))
    matrix = np.zeros((sum(heights), len(columns)), dtype=np.int64)
    for top, axes in zip(np.cumsum([0, *heights]), kept):
        entry = np.zeros_like(columns)
        for axis in axes:
            entry = entry * sizes[axis] + cells[axis]
        matrix[top + entry, columns] = 1
    return matrix


def _kept_axes(margins: Any, dimension: int) -> list[list[int]]:
    if not isinstance(margins, Iterable):
        raise InputError(f"margins must list the axes that each margin keeps, as in [(0,), (1,)], not {text(margins)}")
    kept = [
        integer_vector(axes if isinstance(axes, Iterable) else [axes], f"margins[{k}]")
        for k, axes in enumerate(margins)
    ]
    for k, axes in enumerate(kept):
        if len(set(axes)) < len(axes) or not all(0 <= axis < dimension for axis in axes):
            raise InputError(f"margins[{k}] must name distinct axes from 0 to {dimension - 1}, not {text(axes)}")
    return kept


def _zero_mask(zeros: Any, sizes: list[int]) -> np.ndarray:
    given = np.array(zeros if isinstance(zeros, np.ndarray) else list(zeros), dtype=object)
    if given.size and all(isinstance(entry, bool | np.bool_) for entry in given.flat):
        if list(given.shape) != sizes:
            raise InputError(f"zeros has shape {text(given.shape)}, but the table has shape {text(sizes)}")
        return given.astype(bool)
    mask = np.zeros(sizes, dtype=bool)
    for k, entry in enumerate(given):
        cell = integer_vector(entry, f"zeros[{k}]")
        if len(cell) != len(sizes) or not all(0 <= i < size for i, size in zip(cell, sizes)):
            raise InputError(f"zeros[{k}] is {text(cell)}, which is no cell of a table of shape {text(sizes)}")
        mask[tuple(cell)] = True
    return mask
