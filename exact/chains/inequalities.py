"""The classical bounds on a mixing time, each in its true form and only under its hypotheses.

They are evaluated in balls, and rounded to the whole number that the ball proves.
"""

import contextlib
import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from flint import arb, ctx

from exact.balls import ball, ends
from exact.chains.bounds import Bound, Bounds
from exact.errors import LimitError, NotUniqueError, refuse_past

if TYPE_CHECKING:
    from exact.chains import Chain

_CUTS_TRIED = 2**30  # and far fewer for a large chain, whose search either prunes well or is hopeless
_DIAMETER_STATES = 5000


class NotApplicable(Exception):
    """A hypothesis fails. The message says which."""


def require(holds: bool, reason: str) -> None:
    """State a hypothesis inside a formula for `bound`."""
    if not holds:
        raise NotApplicable(reason)


def bound(name: str, side: Literal["lower", "upper"], formula: Callable[[], arb | Fraction]) -> Bound:
    """The row for a formula. A whole number of steps that is at least x is at least ⌈x⌉, and ⌈x⌉ steps suffice."""
    try:
        with ctx.workprec(128):
            value = formula()
    except (NotApplicable, LimitError) as error:
        return Bound(name, side, reason=str(error))
    return Bound(name, side, max(0, math.ceil(value if isinstance(value, Fraction) else ends(value)[side == "upper"])))


class Inequalities:
    """The bounds that hold for any chain, with what they share worked out once.

    A kind of chain with bounds of its own overrides `rows`, and `relaxation_time` if it has a better way to that.
    """

    def __init__(self, chain: "Chain", eps: Fraction, limit: int) -> None:
        self.chain, self.eps, self.limit = chain, eps, limit

    def table(self) -> Bounds:
        """The rows beside the true mixing time, if that can be had within `limit`."""
        time = None
        with contextlib.suppress(LimitError, NotUniqueError):
            time = self.chain.mixing_time(self.eps, limit=self.limit)
        return Bounds(time, self.eps, tuple(self.rows()))

    def rows(self) -> list[Bound]:
        return [
            bound("relaxation", "lower", self.relaxation),
            bound("conductance", "lower", self.conductance),
            bound("diameter", "lower", self.diameter),
            bound("spectral", "upper", self.spectral),
            bound("Cheeger", "upper", self.cheeger),
        ]

    def relaxation(self) -> arb:
        """t ≥ (t_rel - 1) ln(1/2ε)."""
        self.require_ergodic(lower=True)
        return (self.relaxation_time - 1) * ball(1 / (2 * self.eps)).log()

    def conductance(self) -> Fraction:
        """t ≥ (1/2 - ε)/Φ, since at most Φ of the bottleneck's mass leaves it in a step."""
        self.require_ergodic(lower=True)
        return (Fraction(1, 2) - self.eps) / self._conductance

    def diameter(self) -> Fraction:
        """t ≥ L/2, since until then the laws from two states L apart, by steps either way, are disjoint."""
        from scipy.sparse.csgraph import shortest_path

        self.require_ergodic(lower=True)
        table = self.chain.table
        refuse_past(_DIAMETER_STATES, table.size, "the diameter is wanted for {} states", "it is left out")
        steps = shortest_path(table.structure.graph, directed=False, indices=table.representatives)
        return Fraction(int(steps.max()), 2)

    def spectral(self) -> arb:
        """t ≤ t_rel ln(1/(ε π_min))."""
        self._require_reversible()
        return self.relaxation_time * self._log_term()

    def cheeger(self) -> arb:
        """t ≤ (2/Φ²) ln(1/(ε π_min)), since the gap of a lazy reversible chain is at least Φ²/2."""
        self._require_reversible()
        lazy = all(2 * self.chain.probability(x, x) >= 1 for x in self.chain.table.states)
        require(lazy, "the chain is not lazy: some state is held with probability under 1/2")
        return 2 / ball(self._conductance) ** 2 * self._log_term()

    def require_ergodic(self, lower: bool = False) -> None:
        """The hypotheses of every bound, and with `lower` also ε < 1/2."""
        require(self.chain.is_irreducible(), "the chain is reducible")
        require(self.chain.is_aperiodic(), "the chain is periodic")
        require(self.eps > 0, "ε is 0")
        require(not lower or 2 * self.eps < 1, "ε is not under 1/2")

    @functools.cached_property
    def relaxation_time(self) -> arb:
        return ball(*self.chain.relaxation_time_bounds(6))

    @property
    def _conductance(self) -> Fraction:
        require(self.chain.size > 1, "the chain has one state")
        require(not isinstance(self._cut, str), self._cut)
        return self._cut.value

    @functools.cached_property
    def _cut(self) -> Any:
        try:
            return self.chain.conductance(limit=_CUTS_TRIED >> 4 * (self.chain.size > 64))
        except LimitError:
            return "there are too many cuts to search for the conductance"

    def _log_term(self) -> arb:
        return -ball(self.eps * min(self.chain.stationary(limit=self.limit).values())).log()

    def _require_reversible(self) -> None:
        self.require_ergodic()
        require(self.chain.is_reversible(), "the chain is not reversible")
