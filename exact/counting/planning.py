"""The search for the cheapest cones to sum: those at the feasible bases, or those of a triangulation.

Bases suit a polytope that is nearly simple, and a triangulation one that is nearly simplicial. Neither cost is known
beforehand, so both are built a little at a time, and neither further than the other has shown to be needed.
"""

import contextlib
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from exact.counting.barvinok import ConeSum
from exact.errors import LimitError
from exact.linalg.dense import to_fmpz_mat
from exact.numbers import integer_array, primitive
from exact.polytopes import Polytope
from exact.polytopes.pivoting import Bases, Section
from exact.progress import progress

_MOST_BYTES = 2**28
"""Room for the row numbers of the bases, or for the simplices."""
_FIRST_TRY = 2e7
"""The steps spent on bases before a triangulation is thought of."""


class ConeSearch:
    """The search for A z ≤ b, with the arguments of `Region`. It goes on from where an earlier question left it."""

    def __init__(self, A: np.ndarray, b: np.ndarray, inside: Sequence[Fraction], points: np.ndarray | None) -> None:
        self._A, self._b, self._inside, self._points = A, b, inside, points
        self._runs: Iterator[Bases] | None = None
        self._bases: list[np.ndarray] = []
        self.found, self._steps_each, self._is_degenerate = 0, 0.0, points is not None
        self._by_bases: ConeSum | None = None
        self._by_simplices: ConeSum | None = None
        self._tried, self._row_type = 0.0, np.min_scalar_type(len(A))

    @property
    def least_steps(self) -> float:
        """What the cones are known to cost at least."""
        by_bases = self._by_bases.steps if self._by_bases else self.found * self._steps_each
        return min(by_bases, self._by_simplices.steps if self._by_simplices else math.inf)

    def within(self, budget: float) -> ConeSum | None:
        """The cheapest cones, unless they need more steps than `budget`."""
        if self._points is not None:
            self._triangulate(min(budget, 10 * _FIRST_TRY))
        room = _MOST_BYTES // len(self._inside) // self._row_type.itemsize
        with progress("Finding vertices") as advance:
            while self._by_bases is None and self.found < room:
                spent, before = self.found * self._steps_each, self.found
                if spent > _FIRST_TRY and self._is_degenerate:
                    self._triangulate(min(budget, spent))
                if spent > budget or (self._by_simplices and max(spent, _FIRST_TRY) > self._by_simplices.steps):
                    break
                self._find_more_bases()
                advance(self.found - before)
        if self._is_degenerate and self.least_steps > _FIRST_TRY:
            self._triangulate(min(budget, self.least_steps))
        options = [cones for cones in (self._by_bases, self._by_simplices) if cones and cones.steps <= budget]
        return min(options, key=lambda cones: cones.steps, default=None)

    def _find_more_bases(self) -> None:
        self._runs = self._runs or Section.of_system(self._A, self._b, self._inside).bases()
        try:
            run = next(self._runs, None)
        except BaseException:  # an interrupted generator would pass for a finished one
            self._runs, self._bases, self.found = None, [], 0
            raise
        if run is None:
            self._by_bases, self._bases = self._sum_over(np.concatenate(self._bases)), []
        elif len(run.rows):
            if not self._bases:
                few = run.rows[:: len(run.rows) // 3 + 1]
                self._steps_each = self._sum_over(few).steps / len(few)
                # Cones that need no splitting are so cheap that only very many of them to a vertex are worth avoiding.
                crowd = len(self._inside) * (2 if self._steps_each < 1e4 else 1)
                self._is_degenerate |= max(map(self._tight_rows, few)) > crowd
            self._bases.append(run.rows.astype(self._row_type))
            self.found += len(run.rows)

    def _tight_rows(self, basis: np.ndarray) -> int:
        A, b = to_fmpz_mat(self._A), to_fmpz_mat(self._b[:, None])
        vertex = to_fmpz_mat(self._A[basis]).solve(to_fmpz_mat(self._b[basis, None]))
        return (A * vertex - b).entries().count(0)

    def _sum_over(self, bases: np.ndarray) -> ConeSum:
        return ConeSum.of_bases(self._A, self._b[None], bases, np.broadcast_to(0, len(bases)))

    def _triangulate(self, budget: float) -> None:
        """Look for a triangulation small enough for this budget, unless one nearly as large was tried."""
        if self._by_simplices or budget < 3 * self._tried:
            return
        d, self._tried = len(self._inside), budget
        limit = int(min(budget / (d + 1) / (2000 + 20 * d * d), _MOST_BYTES / 4 / (d + 1))) + 1
        with contextlib.suppress(LimitError):
            triangulation = self._polytope.triangulation(limit)
            rows = integer_array([primitive([1, *point]) for point in [*triangulation.points, self._inside]])
            self._by_simplices = ConeSum.of_simplices(rows[:-1], triangulation.simplices, rows[-1])

    @cached_property
    def _polytope(self) -> Polytope:
        if self._points is None:
            return Polytope(self._A, self._b)
        return Polytope.from_points([[Fraction(x, t) for x in row] for t, *row in self._points.tolist()])
