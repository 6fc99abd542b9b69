"""Walks that add an independent step at each time. They answer a chain's questions without its matrix."""

import functools
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np
from flint import ctx

from exact import latex
from exact.balls import Interval, ends
from exact.chains.arguments import read_digits, read_law, read_probability, read_start, reads_limit
from exact.chains.base import Law
from exact.chains.bounds import Bounds
from exact.chains.building import STATE_LIMIT
from exact.chains.by_state import ByState
from exact.chains.chain import Chain
from exact.chains.lazy import held
from exact.chains.spectrum import SPECTRUM_LIMIT
from exact.chains.table import Table, shown
from exact.display import brief
from exact.errors import InputError, NotUniqueError, refuse_past
from exact.groups import mixing
from exact.groups.bounds import GroupInequalities
from exact.groups.counts import Counts, counts_after
from exact.groups.group import AbelianGroup, Element, Elements
from exact.groups.measure import Measure, in_order, translations
from exact.groups.quotients import LatticeQuotient, Subgroup
from exact.groups.sandpiles import sandpile_group
from exact.groups.spectrum import Spectrum
from exact.linalg.reconstruction import lowest_terms
from exact.linalg.sparse import MEMORY_LIMIT
from exact.numbers import common_denominator, integer

_TO_LIST = "sample the walk, or build it with a larger `limit`"


@reads_limit
def group_walk(group: Any, steps: Any, *, limit: int = STATE_LIMIT) -> "GroupWalk":
    """The walk on an `AbelianGroup`, or on the group with these moduli. `limit` bounds the states that it will list.

    `steps` is {element: probability}, or a sequence to choose from uniformly, in which repeats count.

    >>> group_walk(100, [z * z for z in range(1, 11)]).mixing_time()
    4
    """
    group = group if isinstance(group, AbelianGroup) else AbelianGroup(group)
    if not isinstance(steps, Mapping):
        if not isinstance(steps, Iterable) or isinstance(steps, str) or not (listed := list(steps)):
            raise InputError(f"steps must be {{element: probability}} or a non-empty sequence, not {brief(steps)}")
        return GroupWalk(group, uniform_law([group.reduce(step, "the step") for step in listed]), limit)
    law: dict[Element, Fraction] = {}
    for step, p in read_law(steps, "steps").items():
        element = group.reduce(step, "the step")
        law[element] = law[element] + p if element in law else p
    return GroupWalk(group, law, limit)


@reads_limit
def lattice_walk(A: Any, *, limit: int = STATE_LIMIT) -> "GroupWalk":
    """The walk on Z^n/AZ^n that adds one of 0, e₁, …, e_n, chosen uniformly. `A` may be the quotient itself."""
    group = A if isinstance(A, LatticeQuotient) else LatticeQuotient(A)
    return GroupWalk(group, uniform_law([group.zero, *group.basis]), limit)


@reads_limit
def sandpile_walk(
    G: Any, sink: Hashable = None, *, weight: str | None = "weight", limit: int = STATE_LIMIT
) -> "GroupWalk":
    """The walk on a graph's sandpile group that drops a grain on a uniform node, which may be the sink."""
    return lattice_walk(sandpile_group(G, sink, weight=weight), limit=limit)


def uniform_law(steps: list[Element]) -> dict[Element, Fraction]:
    """The law of a uniform choice from the list."""
    return {step: Fraction(count, len(steps)) for step, count in Counter(steps).items()}


class GroupWalk(Chain):
    """The chain that steps from x to x + s in `group`, with probability `steps[s]`. `group_walk` makes one.

    Every state is as bad a start as any other. A method's `limit` is in bytes, for the spectrum too.
    """

    _inequalities = GroupInequalities

    def __init__(self, group: AbelianGroup, steps: dict[Element, Fraction], limit: int = STATE_LIMIT) -> None:
        self.group, self.steps, self.limit = group, steps, limit
        self._known_spectrum: Spectrum | None = None

    @functools.cached_property
    def table(self) -> Table:
        refuse_past(self.limit, self.size, "the walk has {} states", _TO_LIST)
        refuse_past(10 * self.limit, self.size * len(self.steps), "the walk has {} transitions", _TO_LIST)
        points = np.array(list(self.steps), np.int64).reshape(len(self.steps), -1)
        weights, _ = common_denominator(self.steps.values())
        rows = translations(self.group.moduli, points).T.tolist()
        table = Table([dict(zip(row, weights)) for row in rows], self.states)
        table.representatives = [0]  # translations are symmetries
        return table

    @property
    def states(self) -> Elements:
        return self.group.elements

    @property
    def size(self) -> int:
        return self.group.order

    def step(self, state: Any) -> Law:
        self.group.coordinates(state, "the state")
        return {self.group.add(state, step): p for step, p in self.steps.items()}

    def canonical_transition(self, x: Any, y: Any) -> tuple[Element, Element]:
        return self.group.zero, self.group.subtract(y, x)

    def __contains__(self, state: Any) -> bool:
        return state in self.group

    def __getstate__(self) -> dict[str, Any]:
        """A copy works out its own spectrum, since balls cannot be pickled."""
        return vars(self) | {"_known_spectrum": None}

    def _repr_latex_(self) -> str:
        steps, chances = zip(*islice(self.steps.items(), latex.SHOWN + 1))
        header = [latex.label(f"step in {self.group}"), *map(latex.label, steps)]
        return latex.display(latex.table(header, [[latex.label("probability"), *map(latex.number, chances)]]))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} on {self.group}: {brief(self.size)} states, {len(self.steps):,} steps>"

    # Structure. The classes are the cosets of what the steps generate, and the phases those of their differences.

    def communicating_classes(self) -> list[list[Hashable]]:
        return [self._listed()] if self.is_irreducible() else super().communicating_classes()

    def recurrent_classes(self) -> list[list[Hashable]]:
        return self.communicating_classes()

    def transient_states(self) -> list[Hashable]:
        return []

    def is_irreducible(self) -> bool:
        return self._classes == 1

    def period(self, state: Any = None) -> int:
        if state is None:
            self.require_one_class("period", "name a `state`")
        else:
            self.group.coordinates(state, "the state")
        return self._phases // self._classes

    def is_aperiodic(self) -> bool:
        return self._phases == self._classes

    def is_reversible(self) -> bool:
        return self.reversed().steps == self.steps

    def require_one_class(self, what: str = "stationary law", remedy: str = "the steps do not generate it all") -> None:
        """Raise `NotUniqueError` unless the steps generate the group."""
        if self._classes > 1:
            classes = f"{brief(self._classes)} closed classes"
            raise NotUniqueError(f"the walk on {self.group} has {classes}, each with its own {what}; {remedy}")

    def stationary(self, *, limit: int = MEMORY_LIMIT) -> Law:
        self.require_one_class()
        return ByState(dict.fromkeys(self._listed(), Fraction(1, self.size)))

    def return_time(self, state: Any, *, limit: int = MEMORY_LIMIT) -> Fraction:
        self.group.coordinates(state, "the state")
        return Fraction(self.size // self._classes)

    # Convergence

    def distribution(self, t: int, start: Any = None, *, limit: int = MEMORY_LIMIT) -> Law:
        states, counts = self._listed(), self._counts(t, start, limit)
        return ByState(zip(states, lowest_terms(in_order(self.group, counts.values()).tolist(), counts.scale)))

    def distance(self, t: int, start: Any = None, *, limit: int = MEMORY_LIMIT) -> Fraction:
        self.require_one_class()
        return self._counts(t, start, limit).shortfall(Fraction(1))

    def chi_square_distance(self, t: int, start: Any = None, *, limit: int = MEMORY_LIMIT) -> Fraction:
        """From one state this is Σ|λ|^(2t) over the non-trivial characters: the sum in the Upper Bound Lemma."""
        self.require_one_class()
        return self._counts(t, start, limit).chi_square()

    def linf_distance(self, t: int, start: Any = None, *, limit: int = MEMORY_LIMIT) -> Fraction:
        self.require_one_class()
        values = (counts := self._counts(t, start, limit)).values()
        return max(abs(Fraction(self.size * x, counts.scale) - 1) for x in (values.min(), values.max()))

    def mixing_time(self, eps: Any = "1/4", start: Any = None, *, limit: int = MEMORY_LIMIT) -> int | float:
        eps, law = read_probability(eps, "eps"), self._starting_law(start)
        self.require_one_class()
        period, share = self._phases, Fraction(1, self.size)
        if sum(p - share for p in law.values() if p > share) <= eps:
            return 0
        if period > 1 and len(law) > 1:
            return super().mixing_time(eps, start, limit=limit)
        if eps < 1 - Fraction(1, period):
            return math.inf
        if eps == 0:  # the matrix is diagonalisable, so what one step does not wipe out stays for good
            return 1 if len(law) * len(self.steps) >= self.size and not self.distance(1, law, limit=limit) else math.inf
        walk = self if period == 1 else self._on_coset
        origin = Measure.on(walk.group, law if period == 1 else walk._starting_law(None), limit)
        goal = mixing.Goal(Fraction(1, period), eps - 1 + Fraction(1, period))
        return mixing.mixing_time(walk._measure(limit), origin, goal, lambda: walk.spectrum(limit), limit)

    def bounds(self, eps: Any = "1/4", *, limit: int = MEMORY_LIMIT) -> Bounds:
        """The counting and relaxation bounds and the Upper Bound Lemma, beside the true mixing time."""
        return self._inequalities(self, read_probability(eps, "eps"), limit).table()

    # The spectrum. A character is named by an element: y stands for x → exp(2πi Σ xⱼyⱼ/mⱼ).

    def spectrum(self, limit: int = MEMORY_LIMIT) -> Spectrum:
        """The moduli with their proved errors, which are worked out once, for all the questions below."""
        self._known_spectrum = self._known_spectrum or Spectrum(self._measure(limit), limit)
        return self._known_spectrum

    def eigenvalue(self, character: Any) -> Any:
        """The eigenvalue of one character as a SymPy value, in a group of any size."""
        from exact.groups.cyclotomic import root_sum

        group, order = self.group, math.lcm(*self.group.moduli)
        rates = [y * order // m for y, m in zip(group.coordinates(character, "the character"), group.moduli)]
        powers = [sum(x * rate for x, rate in zip(group.coordinates(step), rates)) % order for step in self.steps]
        weights, total = common_denominator(self.steps.values())
        return root_sum(zip(powers, weights), order, total)

    def characteristic_polynomial(self, x: Any = None, *, limit: int = SPECTRUM_LIMIT) -> Any:
        """Here `limit` bounds the degree for one class, as for any chain."""
        refuse_past(limit, self.size // self._classes, "the characteristic polynomial is wanted for {} states")
        return super().characteristic_polynomial(x, limit=limit)

    def eigenvalues(self, *, limit: int = MEMORY_LIMIT) -> dict[Any, int]:
        from exact.groups.cyclotomic import eigenvalues

        return eigenvalues(self._measure(limit), limit)

    def eigenvalue_moduli(self, *, limit: int = MEMORY_LIMIT) -> np.ndarray:
        """Each character's |eigenvalue| in the order of `states`, as a float within (k + 14)/2^51 for k steps."""
        return np.abs(in_order(self.group, self.spectrum(limit).moduli))

    def slem(self, *, limit: int = MEMORY_LIMIT) -> Any:
        import sympy

        from exact.groups.cyclotomic import largest_modulus

        if (plain := self._plain_slem()) is not None:
            return sympy.Integer(plain)
        return largest_modulus(self._measure(limit), self.spectrum(limit).contenders(limit), limit)

    def slem_bounds(self, digits: int = 10, *, limit: int = MEMORY_LIMIT) -> Interval:
        """The bounds also give 1 - `slem` to so many digits."""
        precision = 4 * (digits := read_digits(digits)) + 64
        if (plain := self._plain_slem()) is not None:
            return Fraction(plain), Fraction(plain)
        while True:
            with ctx.workprec(precision):
                low, high = ends(self.spectrum(limit).largest(limit))
            if (high - low) * 10**digits <= min(low, 1 - high):
                return low, high
            precision *= 2

    def spectral_gap(self, absolute: bool = True, *, limit: int = MEMORY_LIMIT) -> Any:
        return super().spectral_gap(absolute, limit=limit)

    def spectral_gap_bounds(self, digits: int = 10, *, limit: int = MEMORY_LIMIT) -> Interval:
        low, high = self.slem_bounds(digits, limit=limit)
        return 1 - high, 1 - low

    def relaxation_time(self, *, limit: int = MEMORY_LIMIT) -> Any:
        return super().relaxation_time(limit=limit)

    def relaxation_time_bounds(self, digits: int = 10, *, limit: int = MEMORY_LIMIT) -> tuple[Any, Any]:
        return super().relaxation_time_bounds(digits, limit=limit)

    # Related walks

    def lazy(self, hold: Any = "1/2") -> "GroupWalk":
        return GroupWalk(self.group, held(self.steps, self.group.zero, read_probability(hold, "hold")), self.limit)

    def reversed(self, *, limit: int = MEMORY_LIMIT) -> "GroupWalk":  # type: ignore[override]
        return GroupWalk(self.group, {self.group.multiple(-1, s): p for s, p in self.steps.items()}, self.limit)

    # Between labels and numbers

    def _closed_class_size(self, remedy: str) -> int:
        self.require_one_class(remedy=remedy)
        return self.size

    def _listed(self) -> list[Hashable]:
        refuse_past(self.limit, self.size, "the answer would list {} states", _TO_LIST)
        return list(self.states)

    def _starting_law(self, start: Any) -> dict[Any, Fraction]:
        law = read_start(self.group.zero if start is None else start)
        if strangers := [state for state in law if state not in self]:
            raise InputError(f"the start {shown(strangers[0])} is not an element of {self.group}")
        return law

    def _measure(self, limit: int) -> Measure:
        return Measure.on(self.group, self.steps, limit)

    def _counts(self, t: int, start: Any, limit: int) -> Counts:
        t, origin = integer(t, "t", least=0), Measure.on(self.group, self._starting_law(start), limit)
        return counts_after(self._measure(limit), origin, t, limit)

    def _plain_slem(self) -> int | None:
        if self._phases > 1:
            return 1
        return 0 if len(self.steps) == self.size and len(set(self.steps.values())) == 1 else None

    @functools.cached_property
    def _classes(self) -> int:
        group = self.group
        if isinstance(group, LatticeQuotient) and self.steps.keys() >= set(group.basis):
            return 1
        return Subgroup(group, list(map(group.coordinates, self.steps))).index

    @functools.cached_property
    def _phases(self) -> int:
        return self._classes if self.group.zero in self.steps else Subgroup(self.group, self._differences).index

    @functools.cached_property
    def _differences(self) -> list[tuple[int, ...]]:
        first = next(iter(self.steps))
        return [self.group.coordinates(self.group.subtract(step, first)) for step in self.steps]

    @functools.cached_property
    def _on_coset(self) -> "GroupWalk":
        """A periodic walk as seen from a frame that takes its first step at each time."""
        group, images = Subgroup(self.group, self._differences).standalone(self._differences)
        return GroupWalk(group, dict(zip(images, self.steps.values())), self.limit)
