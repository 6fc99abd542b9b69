"""The questions that every kind of chain answers."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from exact.balls import Interval
from exact.chains import (
    cover,
    cuts,
    hitting,
    inequalities,
    martingales,
    mixing,
    powers,
    spectrum,
    stationary,
    transforms,
)
from exact.chains.arguments import read_digits, read_probability
from exact.chains.base import ChainBase, Law, Weights
from exact.chains.bounds import Bounds
from exact.chains.building import STATE_LIMIT
from exact.chains.by_state import ByState
from exact.chains.coupling import Coupling
from exact.chains.spectrum import SPECTRUM_LIMIT
from exact.chains.table import State, shown
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.linalg.sparse import MEMORY_LIMIT
from exact.numbers import fraction, integer, rational

if TYPE_CHECKING:
    from exact.chains.markov import MarkovChain
    from exact.chains.symbolic import SymbolicTable


class Chain(ChainBase):
    """A finite Markov chain. States are labels, and a law is a dict over all states.

    A subclass gives `step`, membership and the `table` that lists the whole chain, and overrides what it can answer
    without that. `limit` bounds the bytes that a question may use, and its work in proportion.
    """

    _class_laws: list[list[Any]] | None = None

    # Stationary laws

    def stationary(self, *, limit: int = MEMORY_LIMIT) -> Law:
        """The stationary law. A chain with several closed classes has several, and raises `NotUniqueError`."""
        return self._by_state(self._law(limit))

    def stationary_distributions(self, *, limit: int = MEMORY_LIMIT) -> list[Law]:
        """One stationary law for each of the `recurrent_classes`. Every other is a mixture of these."""
        self._check_room_by_class(limit)
        zeros = dict.fromkeys(self.table.states, Fraction(0))
        return [ByState(zeros | dict(zip(*pair))) for pair in zip(self.recurrent_classes(), self._laws(limit))]

    # First passages

    def hitting_times(self, targets: Iterable[State] | State, *, limit: int = MEMORY_LIMIT) -> dict[State, Any]:
        """The expected steps to the targets from each state: 0 on a target, and `math.inf` if they may be missed."""
        return self._by_state(hitting.hitting_times(self.table, self._mask(targets), limit))

    def hitting_probabilities(self, targets: Iterable[State] | State, *, limit: int = MEMORY_LIMIT) -> Law:
        """The probability of ever reaching the targets, from each state."""
        return self._by_state(hitting.hitting_probabilities(self.table, self._mask(targets), limit))

    def absorption_probabilities(self, *, limit: int = MEMORY_LIMIT) -> list[Law]:
        """For each of the `recurrent_classes`, the probability of ending in it from each state."""
        self._check_room_by_class(limit)
        return list(map(self._by_state, hitting.absorption_probabilities(self.table, limit)))

    def absorption_times(self, *, limit: int = MEMORY_LIMIT) -> dict[State, Fraction]:
        """The expected steps until the chain is in a closed class, from each state."""
        return self._by_state(hitting.hitting_times(self.table, self.table.structure.is_recurrent, limit))

    def return_times(self, *, limit: int = MEMORY_LIMIT) -> dict[State, Any]:
        """The expected steps until the chain is back at each state: 1/π by Kac's formula, or `math.inf`."""
        return self._by_state(1 / mass if mass else math.inf for mass in self._masses(limit))

    def return_time(self, state: State, *, limit: int = MEMORY_LIMIT) -> Any:
        """One of the `return_times`."""
        self.table.position(state)
        return self.return_times(limit=limit)[state]

    def commute_time(self, x: State, y: State, *, limit: int = MEMORY_LIMIT) -> Any:
        """The expected steps from x to y and back."""
        there, back = self.hitting_times([y], limit=limit), self.hitting_times([x], limit=limit)
        return math.inf if math.inf in (there[x], back[y]) else there[x] + back[y]

    def cover_time(self, start: State, *, limit: int = cover.COVER_LIMIT) -> Fraction | float:
        """The expected steps until every state has been visited. `limit` bounds the sets of states solved for."""
        refuse_past(cover.MOST_STATES, self.size, "the cover time is wanted for {} states", "estimate it by sampling")
        return cover.cover_time(self.table, self.table.position(start, "the start"), limit)

    def drift(self, f: Weights) -> dict[State, Any]:
        """E f(next state) - f(state), for f as a dict, a function or a sequence. Its values may be symbolic."""
        return self._by_state(martingales.drifts(self.table, list(self._values(f, "f").values())))

    def is_martingale(self, f: Weights, *, rate: Any = 0, until: Iterable[State] | None = None) -> bool:
        """Whether f(X_t) - rate·t is a martingale, when stopped at the states `until`."""
        drifts = martingales.drifts(self.table, list(self._values(f, "f").values()), less=rate)
        stops = self._mask([] if until is None else until)  # not (), which may be a state
        return not any(drift != 0 and not stopped for drift, stopped in zip(drifts, stops))

    # Convergence. A start is a state, or a law as a dict.

    def distribution(self, t: int, start: Any, *, limit: int = MEMORY_LIMIT) -> Law:
        """The law after t steps."""
        [law] = powers.laws_after(self.table, [self._start(start)], integer(t, "t", least=0), limit)
        return self._by_state(self.table.quotients(*law))

    def distance(self, t: int, start: Any = None, *, limit: int = MEMORY_LIMIT) -> Fraction:
        """The total-variation distance from the stationary law after t steps, by default from the worst state."""
        return self._distance(t, start, "total variation", limit)

    def mixing_time(self, eps: Any = "1/4", start: Any = None, *, limit: int = MEMORY_LIMIT) -> int | float:
        """The least t with `distance(t, start) <= eps`, proved, or `math.inf` if there is none."""
        eps, start = read_probability(eps, "eps"), None if start is None else self._start(start)
        return mixing.mixing_time(self.table, self._numeric_law(limit), eps, start, limit)

    def chi_square_distance(self, t: int, start: Any = None, *, limit: int = MEMORY_LIMIT) -> Fraction | float:
        """The square of `l2_distance`."""
        return self._distance(t, start, "mean square", limit)

    def l2_distance(self, t: int, start: Any = None, *, limit: int = MEMORY_LIMIT) -> Any:
        """The norm of P^t(start, ·)/π - 1 in L²(π), as a SymPy value. It is infinite while transient mass is left."""
        from exact.algebraic import square_root

        square = self.chi_square_distance(t, start, limit=limit)
        return square if isinstance(square, float) else square_root(square)

    def linf_distance(self, t: int, start: Any = None, *, limit: int = MEMORY_LIMIT) -> Fraction | float:
        """The largest |P^t(start, y)/π(y) - 1|."""
        return self._distance(t, start, "largest", limit)

    def bounds(self, eps: Any = "1/4", *, limit: int = MEMORY_LIMIT) -> Bounds:
        """The relaxation, conductance, diameter, spectral and Cheeger bounds, beside the true mixing time."""
        self.table.require_numbers()
        return inequalities.Inequalities(self, read_probability(eps, "eps"), limit).table()

    def conductance(self, *, limit: int = cuts.CUT_LIMIT) -> cuts.Cut:
        """The least Q(A, Aᶜ)/π(A) over sets with π(A) ≤ 1/2, and such a set. `limit` bounds the sets examined."""
        cuts.check_size(self._closed_class_size("the conductance needs one"))
        return cuts.conductance(self.table, self._numeric_law(MEMORY_LIMIT), limit)

    def coupling(self, step: Callable[[Any, Any], Any] | None = None, *, limit: int = STATE_LIMIT) -> Coupling:
        """Two copies that move by `step(x, y) -> {(x′, y′): probability}`, by default independently."""
        return Coupling(self, step, limit)

    # The spectrum. Here `limit` bounds the degree of a polynomial.

    def characteristic_polynomial(self, x: Any = None, *, limit: int = SPECTRUM_LIMIT) -> Any:
        """det(x - P) as a SymPy `Poly`, in the symbol x if one is given."""
        import sympy

        x = sympy.Symbol("x") if x is None else x
        if self.table.is_symbolic:
            return cast("SymbolicTable", self.table).characteristic_polynomial(x, limit)
        return sympy.Poly([*map(fraction, spectrum.characteristic_polynomial(self.table, limit).coeffs()[::-1])], x)

    def eigenvalues(self, *, limit: int = SPECTRUM_LIMIT) -> dict[Any, int]:
        """Each eigenvalue as an algebraic number, with its multiplicity."""
        if self.table.is_symbolic:
            return cast("SymbolicTable", self.table).eigenvalues(limit)
        return spectrum.eigenvalues(self.table, limit)

    def slem(self, *, limit: int = SPECTRUM_LIMIT) -> Any:
        """The largest modulus of an eigenvalue once one copy of 1 is dropped, as an algebraic number."""
        return spectrum.slem(self.table, limit)

    def slem_bounds(self, digits: int = 10, *, limit: int = SPECTRUM_LIMIT) -> Interval:
        """Proved rational bounds on `slem`, to so many significant digits."""
        return spectrum.slem_bounds(self.table, read_digits(digits), limit)

    def spectral_gap(self, absolute: bool = True, *, limit: int = SPECTRUM_LIMIT) -> Any:
        """1 - `slem`, or if not `absolute` 1 - λ₂, for a reversible chain's second-largest eigenvalue λ₂."""
        if absolute:
            return 1 - self.slem(limit=limit)
        if not (self.is_reversible() and self.is_irreducible() and self.size > 1):
            raise InputError("a second-largest eigenvalue needs an irreducible, reversible chain of two states or more")
        return 2 * self.lazy().spectral_gap(limit=limit)

    def spectral_gap_bounds(self, digits: int = 10, *, limit: int = SPECTRUM_LIMIT) -> Interval:
        """Proved rational bounds on 1 - `slem`, to so many significant digits."""
        low, high = spectrum.slem_bounds(self.table, read_digits(digits), limit, for_gap=True)
        return 1 - high, 1 - low

    def relaxation_time(self, *, limit: int = SPECTRUM_LIMIT) -> Any:
        """1 / (1 - `slem`), or `math.inf`."""
        gap = self.spectral_gap(limit=limit)
        return math.inf if gap == 0 else 1 / gap

    def relaxation_time_bounds(self, digits: int = 10, *, limit: int = SPECTRUM_LIMIT) -> tuple[Any, Any]:
        """Proved rational bounds on `relaxation_time`, to so many significant digits."""
        low, high = self.spectral_gap_bounds(digits, limit=limit)
        return (1 / high, 1 / low) if low else (math.inf, math.inf)

    # Related chains

    def lazy(self, hold: Any = "1/2") -> "Chain":
        """The chain that stays put with probability `hold`, and otherwise steps as this one does."""
        return self._related(transforms.lazy(self.table, read_probability(hold, "hold")))

    def reversed(self, *, limit: int = MEMORY_LIMIT) -> "MarkovChain":
        """The stationary chain with time running backwards. Every state must be recurrent."""
        if transient := self.transient_states():
            raise InputError(f"time cannot be reversed at {shown(transient[0])}, which is transient")
        return self._related(transforms.time_reversed(self.table, self._masses(limit)))

    def metropolis(self, weights: Weights) -> "MarkovChain":
        """The Metropolis-Hastings chain that takes this one's steps as proposals, to keep a law ∝ `weights`.

        The weights are a dict, a function of the state, or a sequence in the order of `states`.
        """
        self.table.require_numbers()
        values = [rational(x, f"the weight of {shown(state)}") for state, x in self._values(weights, "weights").items()]
        if min(values) < 0 or not any(values):
            raise InputError(f"weights must be non-negative and not all zero, but the least is {brief(min(values))}")
        return self._related(transforms.metropolis(self.table, values))

    # What several questions share

    def _closed_class_size(self, remedy: str) -> int:
        return len(self._only_class("stationary law", remedy))

    def _laws(self, limit: int) -> list[list[Any]]:
        if self._class_laws is None:
            self._class_laws = stationary.class_laws(self.table, limit)
        return self._class_laws

    def _masses(self, limit: int) -> list[Any]:
        """Each state's probability under the stationary law of its own class."""
        masses = np.full(self.table.size, Fraction(0))
        for members, law in zip(self.table.structure.closed_classes, self._laws(limit)):
            masses[members] = np.fromiter(law, object, len(law))
        return masses.tolist()

    def _law(self, limit: int) -> list[Any]:
        self._only_class("stationary law", "`stationary_distributions` gives them all")
        return self._masses(limit)

    def _numeric_law(self, limit: int) -> list[Fraction]:
        self.table.require_numbers()
        return self._law(limit)

    def _distance(self, t: int, start: Any, norm: str, limit: int) -> Any:
        t, start = integer(t, "t", least=0), None if start is None else self._start(start)
        return mixing.distance(self.table, self._numeric_law(limit), t, start, norm, limit)

    def _check_room_by_class(self, limit: int) -> None:
        entries = len(self.table.structure.closed_classes) * self.table.size
        refuse_past(limit, 60 * entries, "a value for each closed class and each state needs about {} bytes")
