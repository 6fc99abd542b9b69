"""The simple and heat-bath walks (Definitions 3.3.1 and 3.4.2 of Stanley (2019)), on any set of lattice points."""

from functools import cached_property
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError, LimitError
from exact.linalg.dense import height, product
from exact.moves import markov_basis
from exact.numbers import integer_array
from numeric.walks.lattices import steps
from numeric.walks.lattices.independent import has_random_tables, hypergeometric_tables
from numeric.walks.lattices.sets import PointSet, coordinates, exact_rows
from numeric.walks.pilots import BURN_IN, Pilot
from numeric.walks.streams import new_streams
from numeric.walks.walk import Tally, Walk

PILOT_WORK = 1e7
"""The most nanoseconds between a pilot's draws, of which it makes a thousand."""

STARTS = 16
"""How many places the chains of a weighted walk start from."""

_TOO_LARGE = "the points are too large for a walk by moves, which keeps them in 61 bits; use the method 'exact'"


def read_moves(target: PointSet, moves: Any) -> np.ndarray:
    """A user's moves, one of each opposite pair, checked to stay on the lattice and to keep the equations."""
    if np.ndim(np.array(moves, dtype=object)) == 3:  # moves written as tables
        moves = np.array(moves, dtype=object).reshape(len(moves), -1)
    moves = exact_rows(moves, len(target.point), "move")
    if target.fiber is not None:
        whole = integer_array(moves)
        valid = (whole == moves).all(axis=1) & (product(whole, target.fiber.matrix.T) == 0).all(axis=1)
    else:
        valid = coordinates(moves, 0 * target.chart.origin, target.chart.basis)[1]
    for k in np.flatnonzero(~valid):
        raise InputError(f"move {k}, {brief(moves[k].tolist(), 80)}, leaves the lattice or breaks an equation")
    pairs = {max(tuple(move), tuple(-x for x in move)): None for move in moves.tolist() if any(move)}
    return np.array(list(pairs), moves.dtype).reshape(len(pairs), moves.shape[1])


def markov_moves(target: PointSet, limit: int | None = None) -> np.ndarray | None:
    """Moves that are sure to connect the points. None stands for the 2×2 moves of a two-way table."""
    if target.table is not None:
        return None
    if target.fiber is not None:
        return _markov_basis(target.fiber.matrix, limit)
    # With a slack for each row, and shifted into the positive orthant, the points are a fiber.
    A, _ = target.chart.system
    moves = _markov_basis(np.hstack([A, np.eye(len(A), dtype=np.int64)]), limit)[:, : A.shape[1]]
    return target.chart.points(moves) - target.chart.origin


def _markov_basis(matrix: np.ndarray, limit: int | None) -> np.ndarray:
    try:
        return markov_basis(matrix, limit=limit)
    except LimitError as error:
        raise LimitError(f"{error} to `exact.markov_basis`, and give its result or your own as `moves`") from None


class MoveWalk(Walk):
    """A fiber's states are its points. For other sets they are the chart's coordinates, followed by the slacks.

    With `by_margins`, a table's rows and columns are picked by their sums: only moves among the large ones can shift
    its large cells.
    """

    def __init__(self, target: PointSet, method: str, moves: np.ndarray | None, by_margins: bool = False) -> None:
        self.target, self.method, self.dtype, self.shape = target, method, target.dtype, target.shape
        self.moves = self._table_moves(by_margins) if moves is None else self._sparse(moves)
        self._width = self.moves.free or len(target.point)
        size = len(self.moves.amounts) / (len(self.moves.starts) - 1)
        self.cost = (10 + 2 * size) * (8 if target.weighted else 1)

    def initial(self, chains: int, rng: np.random.Generator) -> np.ndarray:
        if has_random_tables(self.target):
            return hypergeometric_tables(self.target).draw(chains, rng)
        return self._starts[np.arange(chains) % len(self._starts)]

    def encode(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        return self._states(points)

    def advance(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> Tally | None:
        direct = self.target.fiber is not None and out.dtype == np.int64
        records = out if direct else np.empty((*out.shape[:2], self._width), np.int64)
        try:
            moved = self._run(states, streams, thin, records, np.empty(32, np.int64)[12:16])
        except OverflowError:
            raise LimitError(_TOO_LARGE) from None
        if not direct:
            out[...] = self._points(records.reshape(-1, self._width)).reshape(out.shape)
        return None if self.method == "heat-bath" else (moved, thin * out.shape[0] * out.shape[1])

    def schedule(self) -> tuple[int, int]:
        if self.thin is None:
            raise LimitError(
                f"the {self.method} walk needs over {PILOT_WORK / self.cost:,.0f} steps for each nearly independent "
                "draw; choose another method, or pass `thin` and `burn_in`"
            )
        return BURN_IN * self.thin, self.thin

    @cached_property
    def thin(self) -> int | None:
        """The steps between nearly independent draws, or None if they are too many."""
        return Pilot(self, STARTS if self.target.weighted else 4).decorrelation(_summaries, PILOT_WORK / self.cost)

    @cached_property
    def _starts(self) -> np.ndarray:
        """A weight may hold a chain on a local peak. From scattered starts, the pilot then sees chains keep apart."""
        return self._scattered(STARTS) if self.target.weighted else self._states([self.target.point])

    def _scattered(self, count: int) -> np.ndarray:
        """So many states from the uniform walk, always the same."""
        states = np.repeat(self._states([self.target.point]), count, axis=0)
        streams, unused = new_streams(count, np.random.default_rng(0)), np.empty((count, 1, 0), np.int64)
        steps.along_moves(states, streams, 20 * states.shape[1], unused, self.moves, np.empty(4, np.int64), True, False)
        return states

    def _states(self, points: Any) -> np.ndarray:
        states = self.target.checked(points)
        if self.target.fiber is None:
            y = coordinates(states, self.target.chart.origin, self.target.chart.basis)[0]
            states = np.hstack([y, self.target.slacks(y)])
        return _narrow(states)

    def _points(self, records: np.ndarray) -> np.ndarray:
        return records if self.target.fiber is not None else self.target.chart.points(records)

    def _run(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray, corners: np.ndarray) -> int:
        heat_bath, weighted = self.method == "heat-bath", self.target.hypergeometric
        return steps.along_moves(states, streams, thin, out, self.moves, corners, heat_bath, weighted)

    def _table_moves(self, by_margins: bool) -> steps.Moves:
        assert self.target.table is not None
        rows, columns = (
            np.repeat(np.arange(len(sums)), [-(-len(sums) * x // sum(sums)) for x in sums] if by_margins else 1)
            for sums in (self.target.table.row_sums, self.target.table.column_sums)
        )
        rows *= self.target.table.shape[1]
        return steps.Moves(np.array([0, 4]), np.arange(4), np.array([1, -1, -1, 1]), 0, rows, columns)

    def _sparse(self, moves: np.ndarray) -> steps.Moves:
        free = 0
        if self.target.fiber is None:
            chart = self.target.chart
            y = coordinates(moves, 0 * chart.origin, chart.basis)[0]
            moves, free = np.hstack([y, -product(y, chart.system[0].T)]), chart.dimension
        move, places = np.nonzero(moves := _narrow(moves))
        return steps.Moves(np.searchsorted(move, np.arange(len(moves) + 1)), places.copy(), moves[move, places], free)


def _narrow(array: np.ndarray) -> np.ndarray:
    if height(array := integer_array(array)) >= 2**61:
        raise LimitError(_TOO_LARGE)
    return array


def _summaries(points: np.ndarray) -> np.ndarray:
    """The coordinates, or of many the widest and some sums: a cell that is seldom filled is a noisy guide alone."""
    values = (points - points[0, 0]).astype(float)
    if values.shape[2] <= 32:
        return values
    spread = values.std(axis=(0, 1))
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (len(spread), 16))
    widest = np.argsort(-spread, kind="stable")[:32]
    return np.concatenate([values[..., widest[spread[widest] > 0.3]], values / np.maximum(spread, 0.1) @ signs], axis=2)
