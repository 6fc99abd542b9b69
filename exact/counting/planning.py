"""The search for the cheapest cones to sum: those at the feasible bases, or those of a triangulation.

Bases suit a polytope that is nearly simple, and a triangulation one that is nearly simplicial. Neither cost is known
beforehand, so both are built a little at a time, and neither further than the other has shown to be needed.
"""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from exact.counting.barvinok import ConeSum
from exact.counting.forecast import likely_bases
from exact.counting.simplices import Simplices
from exact.errors import LimitError
from exact.linalg.dense import to_fmpz_mat
from exact.polytopes import Polytope
from exact.polytopes.conversion import corners
from exact.polytopes.pivoting import Bases, Section
from exact.progress import progress

Source = tuple[Polytope, Callable[[np.ndarray], np.ndarray]]
"""The polytope that a system came from, and the map from its rows (t, t·x) to the system's."""

STEP_LIMIT = 10**13
"""The most work taken on by default. A step is about a nanosecond, so this is some hours."""

_MOST_BYTES = 2**28
"""Room for the row numbers of the bases, or for the simplices. A limit past the default has more, in proportion."""
_FORECAST_AT = 2e9
"""The steps spent on bases before their number is estimated."""
_FEW_DIMENSIONS = 16
"""Up to here a triangulation is tried with no look at its vertices first."""
_FIRST_TRY = 1e7
"""The steps spent on bases before a triangulation is thought of."""


class ConeSearch:
    """The search for A z ≤ b, which holds `inside`. It goes on from where an earlier question left it."""

    def __init__(self, A: np.ndarray, b: np.ndarray, inside: Sequence[Fraction], source: Source | None) -> None:
        self._A, self._b, self._inside, self._source = A, b, inside, source
        self._points = source[0].generators if source else None
        self._runs: Iterator[Bases] | None = None
        self._bases: list[np.ndarray] = []
        self._found, self._steps_each, self._row_type = 0, 0.0, np.min_scalar_type(len(A))
        self._by_bases: ConeSum | None = None
        self._simplices: Simplices | None = None
        self._is_degenerate, self._tried = self._points is not None, 0.0
        self._bytes_each, self._room = len(inside) * self._row_type.itemsize, float(_MOST_BYTES)
        self._forecast = 0.0

    def least_limit(self, passes: float) -> float:
        """The limit that so many passes over the cones seem to need at least, for their time or for their room."""
        room = self._expected * self._bytes_each * STEP_LIMIT / _MOST_BYTES
        return max(self._least_steps * passes, room if room > STEP_LIMIT else 0)

    def cones(self, budget: float, limit: int) -> ConeSum | None:
        """The cheapest cones, unless they need more steps than `budget`, or more room than `limit` allows."""
        self._room = _MOST_BYTES * min(max(limit, STEP_LIMIT), 1e100) / STEP_LIMIT
        self._search(budget)
        options = [self._by_bases, self._simplices.cones if self._simplices else None]
        return min((x for x in options if x and x.steps <= budget), key=lambda x: x.steps, default=None)

    def counter(self, budget: float, limit: int) -> ConeSum | Simplices | None:
        """The same for a question of counts alone, which an h*-vector also answers."""
        cones, simplices = self.cones(budget, limit), self._simplices
        return simplices if simplices and simplices.steps <= (cones.steps if cones else budget) else cones

    @property
    def _spent(self) -> float:
        """The cost of finding and summing the bases found so far."""
        return self._found * (self._steps_each + self._A.size)

    @property
    def _expected(self) -> float:
        """A number that the bases are very likely to reach."""
        return self._found if self._by_bases else max(self._found, self._forecast)

    @property
    def _least_steps(self) -> float:
        by_bases = self._by_bases.steps if self._by_bases else self._expected * (self._steps_each + self._A.size)
        return min(by_bases or math.inf, self._simplices.cones.steps if self._simplices else math.inf)

    def _search(self, budget: float) -> None:
        if self._points is not None:
            if len(self._A) > 2 * len(self._points):  # far from simple
                return self._triangulate(budget)
            self._triangulate(min(budget, 20 * _FIRST_TRY))
        with progress("Finding vertices") as advance:
            while self._by_bases is None and self._expected * self._bytes_each <= self._room:
                before, spent = self._found, self._spent
                if spent > _FIRST_TRY and self._is_degenerate:
                    self._triangulate(min(budget, 10 * spent))
                rival = min(self._simplices.steps, self._simplices.cones.steps) if self._simplices else math.inf
                if spent > budget or max(spent, _FIRST_TRY) > rival:
                    break
                self._find_more_bases()
                advance(self._found - before)
                if self._found * self._A.size > _FORECAST_AT and not (self._forecast or self._by_bases):
                    self._forecast = likely_bases(self._A, self._b, self._inside)
        if self._is_degenerate and self._least_steps > _FIRST_TRY:
            self._triangulate(min(budget, self._least_steps))
        return None

    def _find_more_bases(self) -> None:
        self._runs = self._runs or Section.of_system(self._A, self._b, self._inside).bases()
        try:
            run = next(self._runs, None)
            if run is None:
                self._by_bases, self._bases = self._sum_over(np.concatenate(self._bases)), []
            elif len(run.rows):
                if not self._bases:
                    self._judge(run.rows[:: len(run.rows) // 3 + 1])
                self._bases.append(run.rows.astype(self._row_type))
                self._found += len(run.rows)
        except BaseException:  # after Ctrl-C, some bases could be missing from a search that seems finished
            self._runs, self._bases, self._found = None, [], 0
            raise

    def _judge(self, bases: np.ndarray) -> None:
        """Learn from a few bases what each costs, and whether many share a vertex."""
        self._steps_each = self._sum_over(bases).steps / len(bases)
        # Cones that need no splitting are so cheap that only very many of them to a vertex are worth avoiding.
        crowd = len(self._inside) * (2 if self._steps_each < 1e4 else 1)
        A, b = to_fmpz_mat(self._A), to_fmpz_mat(self._b[:, None])
        for basis in bases:
            vertex = to_fmpz_mat(self._A[basis]).solve(to_fmpz_mat(self._b[basis, None]))
            self._is_degenerate |= (A * vertex - b).entries().count(0) > crowd

    def _sum_over(self, bases: np.ndarray) -> ConeSum:
        return ConeSum.of_bases(self._A, self._b[None], bases, np.broadcast_to(0, len(bases)))

    def _triangulate(self, budget: float) -> None:
        """Look for a triangulation small enough for this budget, unless one nearly as large was not found."""
        if self._simplices is None and budget >= 3 * self._tried:
            d = len(self._inside)
            self._source = self._source or (Polytope(self._A, self._b), lambda rows: rows)
            limit = int(min(budget / (d + 1) / (2000 + 20 * d * d), self._room / 8 / (d + 1)))
            limit += len(self._A)  # any try pays for each row about what a simplex costs
            with contextlib.suppress(LimitError):
                if d <= _FEW_DIMENSIONS or self._points is not None or self._has_few_vertices(limit):
                    self._simplices = Simplices(*self._source, limit)
            self._tried = budget

    def _has_few_vertices(self, limit: int) -> bool:
        """Whether the vertices are listed in about the time of so many simplices. Degenerate ones can take for ever."""
        n = len(self._inside) + 1
        section = Section.of_system(self._A, self._b, self._inside)
        listing = corners(section, np.eye(n, dtype=np.int64), limit + n, "vertices")
        return all(work <= 10 * _FIRST_TRY + 1e5 * limit for work in itertools.accumulate(listing))
