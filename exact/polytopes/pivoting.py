"""A polytope's feasible bases, in runs: this sets up the tableau, drives `reverse_search` and widens its numbers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat

from exact.errors import LimitError, refuse_past
from exact.linalg.dense import product, to_array, to_fmpz_mat
from exact.numbers import integer_array
from exact.polytopes.charts import null_rows
from exact.polytopes.race import HopelessError
from exact.polytopes.reverse_search import (
    COLUMN,
    DEGENERATE,
    DEPTH,
    DONE,
    FOUND,
    KEPT,
    PAUSED,
    UNBOUNDED,
    VISITED,
    search,
)
from exact.polytopes.simplex import deepest_point, maximize, unbounded
from exact.polytopes.tableau import Encoding

_KEPT_CELLS = 1 << 16
"""The tableaux of the nearest ancestors are kept, within about this many cells, to save pivoting back to them."""

_CHUNK_CELLS = 1 << 23
"""The tableau cells computed between returns to Python: some milliseconds of work."""

_LARGE_INDEX = 1 << 16
"""A common factor of all minors is taken out if it is larger than this."""


class Bases(NamedTuple):
    """A run of bases. Values are integers, to be divided by the basis's determinant."""

    rows: np.ndarray  # [basis, j]: its rows
    determinants: np.ndarray
    values: np.ndarray  # [basis, k]: watched function k at the vertex
    slopes: np.ndarray  # [basis, k, j]: traced function k along the edge that leaves row j, then at the vertex
    bulk: float  # how many ordinary bases each of these is worth, in time or in memory
    work: float
    degenerate: float  # the share of all bases so far that repeat a vertex

    @property
    def repeats(self) -> float:
        """The spare bases for each vertex so far."""
        return self.degenerate / (1 - self.degenerate)

    @property
    def waste(self) -> float:
        """The work to report in a race: the more bases there are to a vertex, the more time the rivals get."""
        return self.work * min(4, math.sqrt(self.repeats) / 10)


class Tally:
    """A running count of bases, which refuses to pass a limit. `what` names them, with {} for their number."""

    def __init__(self, limit: int, what: str) -> None:
        self._limit, self._what, self._bulk, self.count = limit, what, 0.0, 0

    def add(self, count: int, run: Bases) -> None:
        """Count so many bases of this run. After about a second, those of large tableaux count for more."""
        self.count, self._bulk = self.count + count, self._bulk + count * run.bulk
        try:
            refuse_past(self._limit, self.count, self._what)
            if self._bulk > 250_000:
                what = self._what.format(f"{self.count:,}") + ", which for their size count as {}"
                refuse_past(self._limit, int(self._bulk), what)
        except LimitError as error:
            if run.degenerate < 1 / 2:
                raise HopelessError(*error.args) from None
            raise


@dataclass(frozen=True)
class Section:
    """A polytope as `rows @ x >= 0` and `unit @ x == 1`."""

    rows: np.ndarray
    unit: np.ndarray
    system: tuple[np.ndarray, np.ndarray, Sequence[int | Fraction]]  # the same set as A y <= b, and a point of it

    @staticmethod
    def of_system(A: np.ndarray, b: np.ndarray, inside: Sequence[int | Fraction]) -> "Section":
        """The polytope A y <= b, which holds the point `inside`. Its x is (1, y)."""
        return Section(np.column_stack([b, -A]), np.eye(1, A.shape[1] + 1, dtype=np.int64)[0], (A, b, inside))

    @staticmethod
    def polar_to(points: np.ndarray) -> "Section":
        """The polar of a full-dimensional hull of rows (t, t·y). Its vertices are the hull's facets."""
        rows = points.astype(object)
        centre = rows.sum(axis=0)
        A = rows[:, 1:] * centre[0] - rows[:, :1] * centre[1:]
        return Section(points, integer_array(centre), (A, rows[:, 0], [0] * A.shape[1]))

    @cached_property
    def root(self) -> list[int]:
        """The rows of one feasible basis."""
        A, b, inside = self.system
        root = maximize(A, b, [0] * A.shape[1], inside).basis
        if max(root, default=-1) >= len(A):
            raise unbounded(null_rows(A)[0].tolist())
        return root

    def coarsened(self, functions: np.ndarray) -> tuple["Section", np.ndarray]:
        """The same section, and a positive multiple of `x @ functions`, in coordinates that make the minors small.

        Every minor is a multiple of the index of the lattice that the rows generate, which can be most of its digits.
        """
        rows = np.vstack([self.rows, self.unit])
        if abs(to_fmpz_mat(rows[[*self.root, -1]]).det()) > _LARGE_INDEX:
            basis = fmpz_mat(to_fmpz_mat(rows).hnf().tolist()[: len(self.unit)])
            if basis.det() > _LARGE_INDEX:
                inverse, scale = basis.inv().numer_denom()
                rows = to_array(to_fmpz_mat(rows) * inverse / scale)
                return Section(rows[:-1], rows[-1], self.system), product(to_array(inverse).T, functions)
        return self, functions

    def objective(self, weights: Sequence[int]) -> np.ndarray:
        """The function that is zero at the root, and falls by these positive weights along the root's slacks."""
        return -np.array(weights, dtype=object) @ self.rows[self.root].astype(object)

    def bases(
        self, watched: np.ndarray | None = None, traced: np.ndarray | None = None, distinct: bool = False
    ) -> Iterator[Bases]:
        """Every feasible basis, or one for each vertex if `distinct`, with linear functions of x followed along.

        The first traced function, if any, must come from `objective`.
        """
        d = len(self.root)
        table, order, watch = self._tableau(self.rows[:0] if watched is None else watched, traced)
        m, height = len(self.rows), table.shape[1]
        traces = 0 if traced is None else len(traced)
        # Labels number the rows by falling perturbation. `place` gives a label's row, or ~column if in the basis.
        place = np.array([*range(m - d), *range(-1, -d - 1, -1), *range(m - d, height)])
        labels, ranking = np.arange(m), np.arange(d)
        state = np.array([0, -1, 0, 0, 0, 0])
        most = most_vertices(m, d)
        encoding = Encoding.choose(table, search, 3 * most * table.size)
        batch, status, ring = 0, PAUSED, None
        ties = 1 + np.count_nonzero(table[d, : m - d] == 0) / (d + 1)  # they slow the ratio tests
        while status != DONE:
            if ring is None:
                ring = encoding.empty(min(max(2, _KEPT_CELLS // table.size), 32), *table.shape)
                ring[state[DEPTH] % len(ring)], state[KEPT] = encoding.encode(table), 0
            cost = table.size * (1 + encoding.digits) ** 2 + 600 if encoding.base else 200 * table.size
            batch = min(2 * batch + _CHUNK_CELLS // 64 // cost + 1, _CHUNK_CELLS // cost + 1, most + 1)
            found = np.empty((batch, d), dtype=np.int32)
            numbers = encoding.empty(batch, 1 + len(watch) + traces * (d + 1))
            state[FOUND], before = 0, state[VISITED]
            arguments = place, labels, ranking, watch, traces, distinct, found, numbers
            failed = False
            try:
                status = encoding.runner(search)(ring, encoding.empty(2, 2, 3), encoding.base, state, *arguments)
            except OverflowError:
                failed = True
            if status == UNBOUNDED:
                kept = np.delete(labels[m - d :], state[COLUMN])
                ray = null_rows(np.vstack([self.rows[order[kept]], self.unit]))[0].astype(object)
                raise unbounded((ray if (self.rows @ ray).min() >= 0 else -ray)[1:].tolist())
            count = state[FOUND]
            values = encoding.decode(numbers[:count].swapaxes(0, 1))
            yield Bases(
                order[found[:count]],
                values[:, 0],
                values[:, 1 : 1 + len(watch)],
                values[:, 1 + len(watch) :].reshape(count, traces, d + 1),
                _bulk(table.size, values),
                0 if status == DONE else (state[VISITED] - before) * cost * ties,
                state[DEGENERATE] / (state[VISITED] + 1),
            )
            if failed:
                table = encoding.decode(ring[state[DEPTH] % len(ring)])
                encoding, ring = encoding.wider(table), None

    def _tableau(self, watched: np.ndarray, traced: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The root's tableau, the row that each label stands for, and the labels of the watched functions."""
        m, d = len(self.rows), len(self.root)
        order = sorted(set(range(m)) - set(self.root)) + self.root
        rows = self.rows[order]
        carried = [self.objective([1] * d).tolist()] if traced is None else traced.tolist()
        known = {row: label for label, row in enumerate(zip(*rows.T.tolist()))} if len(watched) else {}
        watch = []
        for function in watched.tolist():
            if tuple(function) not in known:
                known[tuple(function)] = m + len(carried)
                carried.append(function)
            watch.append(known[tuple(function)])
        square = to_fmpz_mat(np.vstack([rows[m - d :], self.unit]))
        adjugate = to_array((square.inv() * abs(square.det())).numer_denom()[0])
        others = integer_array(np.vstack([rows[: m - d], integer_array([*carried, self.unit.tolist()])]))
        return integer_array(product(others, adjugate).T), np.array(order, np.int32), np.array(watch, np.int64)


def feasible_bases(A: np.ndarray, b: np.ndarray, limit: int = 10**7) -> np.ndarray:
    """The rows of each vertex of A y <= b + (ε, ε², ...), in some order of the rows. The set may be flat or empty.

    >>> len(feasible_bases(np.array([[1, 0], [0, 1], [-1, -1]]), np.array([0, 0, 0])))
    3
    """
    found = [np.empty((0, A.shape[1]), dtype=np.int32)]
    centre, depth, _ = ([Fraction(0)] * A.shape[1], 0, []) if b.min(initial=0) >= 0 else deepest_point(A, b)
    tally = Tally(limit, "the polytope has at least {} feasible bases")
    for run in Section.of_system(A, b, centre).bases() if depth >= 0 else ():
        found.append(run.rows)
        tally.add(len(run.rows), run)
    return np.concatenate(found)


def _bulk(cells: int, values: np.ndarray) -> float:
    """An ordinary basis takes up to about three microseconds, and gives up to a kilobyte of fractions."""
    bits = int(values[:, 0].max(initial=0)).bit_length()
    return max(1, cells * max(1, bits // 24) ** 2 / 3000, values.shape[1] * (150 + bits / 2) / 1000 * (bits > 24))


def most_vertices(m: int, d: int) -> int:
    """The upper bound theorem, capped at what a float holds."""
    half = (d + 1) // 2
    return min(math.comb(m - half, d // 2) + math.comb(max(m - d // 2 - 1, 0), max(half - 1, 0)), 2**62)
