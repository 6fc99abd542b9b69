"""Proved mixing times, and the exact distance from the worst start.

The distance from a start never grows, so a start that is within eps is settled for good. Rounded arithmetic with
proved bounds settles nearly all. What its bounds cannot tell from eps goes to exact integers if those are
affordable, and otherwise the search begins again with twice the precision.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import ctx

from exact.chains.enclosures import Balls, Floats
from exact.chains.low_rank import LowRank
from exact.chains.periodic import comes_within
from exact.chains.powers import WORK_PER_BYTE, Start, every_start, relative_distance, total_variations
from exact.chains.stationary import is_reversible
from exact.chains.table import Table
from exact.errors import LimitError, refuse_past
from exact.progress import progress

_BLOCK = 2**17  # entries of the laws that are stepped together, so that they stay in the cache
_USUAL_SQUARES = 16
_PATIENCE = 64  # one part in so many of the allowed steps is taken whatever the outlook


class _TooCoarse(Exception):
    """The precision cannot decide, and exact integers would cost more than raising it."""


def mixing_time(table: Table, law: list[Fraction], eps: Fraction, start: Start | None, limit: int) -> int | float:
    """The least t at which the chain is within eps of `law`, from `start` or from every state."""
    if not comes_within(table, law, eps, start, limit):
        return math.inf
    search = _Search(table, law, eps, every_start(table, start), limit)
    with progress("Mixing time"):
        for precision in itertools.chain([53] * (not 0 < eps < 1e-10), (128 << k for k in itertools.count())):
            try:
                if precision == 53:
                    floats = Floats(table, law)
                    return found if (found := search.by_steps(floats)) is not None else search.by_squares(floats)
                with ctx.workprec(precision):
                    return search.by_squares(Balls(table, law, precision))
            except _TooCoarse:
                continue
    raise AssertionError("the precisions never end")


def distance(table: Table, law: list[Fraction], t: int, start: Start | None, norm: str, limit: int) -> Any:
    """The distance after t steps, from `start` or the worst state. Floats rule out the states that are not worst."""
    starts, excess = every_start(table, start), None
    if len(starts) > 8 and 32 * table.size**2 <= limit:
        floats = Floats(table, law)
        by_steps = 20 * t * len(starts) * floats.sparse.nnz < t.bit_length() * table.size**3
        matrix = None if by_steps else floats.matrix()
        if floats.error(t) < 1:
            if matrix is None:
                laws = floats.advanced(floats.laws(starts), t)
            else:
                laws = np.linalg.matrix_power(matrix, t)[table.representatives]
            worst = floats.contenders(laws, t, norm)
            starts, excess = [starts[i] for i in worst], floats.excess(laws[worst], t)
    if norm == "total variation":
        return max(total_variations(table, law, starts, t, limit, excess))
    return relative_distance(table, law, starts, t, norm, limit)


@dataclass
class _Search:
    table: Table
    law: list[Fraction]
    eps: Fraction
    starts: list[Start]
    limit: int

    def by_steps(self, floats: Floats) -> int | None:
        """Take sparse steps, a block of starts at a time. None if they come to cost more than squaring would."""
        n, starts = self.table.size, self.starts
        width = max(1, _BLOCK // n)
        step_cost = len(starts) * (floats.sparse.nnz + 3 * n) // 2 + 20_000 * math.ceil(len(starts) / width)
        can_square = _USUAL_SQUARES * floats.entry_bytes * n * n <= self.limit
        most_steps = (n**3 // 6 if can_square else WORK_PER_BYTE * self.limit) // step_cost
        if most_steps and (can_square or not self._seems_slower(floats, most_steps)):
            time, patience = 0, math.inf if can_square else most_steps * math.ceil(len(starts) / width) / _PATIENCE
            for first in range(0, len(starts), width):
                found = self._settling_time(floats, starts[first : first + width], time, most_steps, patience)
                if found is None:
                    break
                time = found
            else:
                return time
        if can_square:
            return None
        raise LimitError(
            f"the chain mixes too slowly for the {most_steps:,} steps that can be taken on {n:,} states from "
            f"{len(starts):,} start(s); {'give one `start`, or ' * (len(starts) > 1)}pass a larger `limit`"
        )

    def _settling_time(self, floats: Floats, starts: list[Start], least: int, most: int, patience: float) -> int | None:
        """The first time from `least` to `most` at which these starts are all settled, if there is one.

        A look costs more than a step, so looks grow rarer, and the last stretch is then taken again step by step.
        After `patience` steps it goes on only while the distance is on course to reach eps in time.
        """
        laws, t, stride, overshot = floats.laws(starts), 0, least, False
        course: list[tuple[int, float]] = []
        while t + stride <= most:
            if t > max(patience / 2, 2 * course[-1][0] if course else 0):
                course.append((t, float(floats.distances(laws).max())))
                if len(course) > 1 and _foreseen(course[-2], course[-1], most) > self.eps:
                    return None
            ahead = floats.advanced(laws, stride)
            if len(self._unsettled(floats, ahead, starts, t + stride)):
                laws, t = ahead, t + stride
                stride = 1 if overshot else 1 + t // 64
            elif stride == 1 or t + stride == least:
                return t + stride
            else:
                stride, overshot = 1, True
        return None

    def _seems_slower(self, floats: Floats, time: int) -> bool:
        """Whether the chain is all but sure to need more steps, so that they need not be taken to learn it.

        Take the number of steps from a start, capped where only eps of the mass lies further out. The chain needs as
        many as the cap, and a reversible one about the relaxation bound for that function's Rayleigh quotient.
        """
        if not 0 < self.eps < 0.5:
            return False
        given, law = self.table.given, floats.law
        steps = self.table.structure.steps_from(np.array(list(self.starts[0])))
        order = np.argsort(steps)
        steps = np.minimum(steps, steps[order[np.searchsorted(law[order].cumsum(), 1 - float(self.eps))]])
        if steps.max() > time:
            return True
        energy = (law[given.rows] * self.table.floats) @ (steps[given.rows] - steps[given.columns]) ** 2 / 2
        variance = law @ (steps - law @ steps) ** 2
        return float(variance) * -math.log(2 * self.eps) > time * float(energy) and is_reversible(self.table)

    def by_squares(self, arithmetic: Floats | Balls) -> int:
        """Square until every start is settled, then bisect, with only the starts that are not."""
        starts, t = self.starts, 0
        squares: list[Any] = []
        self._check_room(arithmetic, 1)
        laws, square = arithmetic.laws(starts), arithmetic.matrix()
        if not len(self._unsettled(arithmetic, laws, starts, 0)):
            return 0
        initial = None if len(starts) == self.table.size else laws
        while True:
            ahead = square if initial is None else arithmetic.product(initial, square)
            if not len(far := self._unsettled(arithmetic, ahead, self.starts, 1 << len(squares))):
                break
            starts, laws, t = [self.starts[i] for i in far], arithmetic.select(ahead, far), 1 << len(squares)
            squares.append(square)
            if isinstance(arithmetic, Balls) and 2 * len(squares) > arithmetic.precision:
                raise _TooCoarse  # errors grow like t, and a step changes the distance by about 1/t
            self._check_room(arithmetic, sum(not isinstance(kept, LowRank) for kept in squares))
            square = arithmetic.product(square, square)
        for k in reversed(range(len(squares) - 1)):
            ahead = arithmetic.product(laws, squares[k])
            if len(far := self._unsettled(arithmetic, ahead, starts, t + (1 << k))):
                starts, laws, t = [starts[i] for i in far], arithmetic.select(ahead, far), t + (1 << k)
        return t + 1

    def _unsettled(self, arithmetic: Floats | Balls, laws: Any, starts: Sequence[Start], t: int) -> np.ndarray:
        """Which starts may be further than eps at time t. If there are any, at least one is."""
        far, near = arithmetic.compare(laws, t, self.eps)
        doubtful = np.flatnonzero(~near)
        if far.any() or not len(doubtful):
            return doubtful
        exact_bits = t * (self.table.denominator - 1).bit_length()
        if t > max(self.table.size, 100) and exact_bits > arithmetic.precision**2:
            raise _TooCoarse
        excess = arithmetic.excess(arithmetic.select(laws, doubtful), t)
        distances = total_variations(
            self.table, self.law, [starts[i] for i in doubtful.tolist()], t, self.limit, excess
        )
        return doubtful[[d > self.eps for d in distances]]

    def _check_room(self, arithmetic: Floats | Balls, squares: int) -> None:
        size = (squares + 4) * arithmetic.entry_bytes * self.table.size**2
        refuse_past(self.limit, size, "the powers of the matrix need at least {} bytes")
        work = int(2 * squares * self.table.size**3 * arithmetic.product_cost)
        refuse_past(WORK_PER_BYTE * self.limit, work, "the powers of the matrix take at least {} operations")


def _foreseen(earlier: tuple[int, float], later: tuple[int, float], time: int) -> float:
    """A hopeful guess of the distance at a time, from two (time, distance) pairs. It only ever decides a refusal.

    The logarithm is continued as a line and as a power of the time, whichever falls further. A chain that has not
    begun to mix may yet do so all at once.
    """
    (s, before), (t, now) = earlier, later
    if not 0 < now <= before + 1e-12 < 1 - 1e-9:
        return 0
    first, second = -math.log(before + 1e-12), -math.log(now)
    as_line = second + (second - first) * (time - t) / (t - s)
    return math.exp(-max(as_line, second * (second / first) ** math.log(time / t, t / s)))
