"""Bounds on the mixing time of any walk on an abelian group."""

import functools
from fractions import Fraction
from typing import TYPE_CHECKING

from flint import arb, ctx

from exact.balls import ball
from exact.chains.bounds import Bound
from exact.chains.inequalities import Inequalities, bound
from exact.groups.mixing import counting_bound, least_time

if TYPE_CHECKING:
    from exact.groups.walk import GroupWalk

_MOST_BALLS = 10**6
_MOST_EXACT_BITS = 10**8


class GroupInequalities(Inequalities):
    """The bounds that characters give."""

    chain: "GroupWalk"

    def rows(self) -> list[Bound]:
        return [
            bound("counting", "lower", self.counting),
            bound("relaxation", "lower", self.relaxation),
            bound("Upper Bound Lemma", "upper", self.upper_bound_lemma),
        ]

    def counting(self) -> Fraction:
        """t steps of k kinds reach at most C(t + k - 1, t) elements, and must reach a share 1 - ε of the group."""
        self.require_ergodic()
        return Fraction(counting_bound(len(self.chain.steps), (1 - self.eps) * self.chain.size))

    def upper_bound_lemma(self) -> Fraction:
        """The least t with Σ|λ|^(2t) ≤ 4ε², over the non-trivial characters."""
        self.require_ergodic()
        return Fraction(0 if self.chain.size - 1 <= 4 * self.eps**2 else least_time(self._sum_exceeds, 0, 1))

    @functools.cached_property
    def relaxation_time(self) -> arb:
        return ball(*self.chain.relaxation_time_bounds(25, limit=self.limit))

    def _sum_exceeds(self, t: int) -> bool:
        """By floats, then balls, then exactly. What none can afford counts as exceeding, so the bound still holds."""
        walk, spectrum, allowed = self.chain, self.chain.spectrum(self.limit), 4 * self.eps**2
        low, high = spectrum.power_sum(2 * t, allowed)
        if not low <= 1 < high:
            return low > 1
        neglected = allowed / 2 ** (40 + t.bit_length())
        count = spectrum.head(2 * t, neglected)
        if count is not None and count * len(walk.steps) <= _MOST_BALLS:
            with ctx.workprec(256 * (2 + t.bit_length() // 64)):
                values = zip(spectrum.leading[1].tolist(), spectrum.balls(spectrum.steps, count))
                total = sum((repeats * abs(value) ** (2 * t) for repeats, value in values), arb(0))
                if total > ball(allowed) or total <= ball(allowed - neglected):
                    return bool(total > ball(allowed))
        if walk.size * t * spectrum.steps.total.bit_length() > _MOST_EXACT_BITS:
            return True
        return walk.chi_square_distance(t, limit=self.limit) > allowed
