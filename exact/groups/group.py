"""Products of cyclic groups, and their elements."""

import functools
import itertools
import math
import operator
import sys
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import Any

import numpy as np

from exact.chains.table import shown
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.linalg.smith import invariant_factors
from exact.numbers import integer, integer_vector, object_array

Element = int | tuple[int, ...]
Coordinates = tuple[int, ...]


class AbelianGroup:
    """Z/m for one modulus, whose elements are integers, or Z/m₁ × … × Z/m_k, whose elements are tuples.

    >>> group = AbelianGroup([4, 6])
    >>> group.order, group.invariants, group.add((3, 5), (2, 2))
    (24, [2, 12], (1, 1))
    """

    def __init__(self, moduli: Any) -> None:
        given = integer_vector(moduli, "moduli") if _is_sequence(moduli) else [integer(moduli, "the modulus")]
        self.moduli = tuple(given) or (1,)
        if self.moduli != (1,) and min(self.moduli) < 2:
            raise InputError(f"a cyclic factor must have at least 2 elements, not {brief(min(self.moduli))}")
        self.order = math.prod(self.moduli)
        self.zero = self.label((0,) * len(self.moduli))

    @functools.cached_property
    def invariants(self) -> list[int]:
        """The invariant factors above 1. Each divides the next."""
        factors = sorted(self.moduli)
        if any(b % a for a, b in itertools.pairwise(factors)):
            factors = invariant_factors(np.diag(object_array(factors)))
        return [s for s in factors if s > 1]

    @property
    def elements(self) -> "Elements":
        """All elements in lexicographic order, made as they are asked for."""
        return Elements(self)

    def is_cyclic(self) -> bool:
        return len(self.invariants) <= 1

    def reduce(self, value: Any, name: str = "the element") -> Element:
        """The element with these coordinates, which may be out of range, as -1 is."""
        values = integer_vector(value, name) if _is_sequence(value) else [integer(value, name)]
        if len(values) != len(self.moduli):
            raise InputError(f"{name} {shown(value)} must have {len(self.moduli)} coordinate(s), as {self} has")
        return self.label(values)

    def add(self, x: Any, y: Any) -> Element:
        return self.label(map(operator.add, self.coordinates(x), self.coordinates(y)))

    def subtract(self, x: Any, y: Any) -> Element:
        return self.label(map(operator.sub, self.coordinates(x), self.coordinates(y)))

    def multiple(self, k: int, x: Any) -> Element:
        """k times x, for any integer k."""
        k = integer(k, "k")
        return self.label(k * c for c in self.coordinates(x))

    def order_of(self, x: Any) -> int:
        """The least positive k with k·x = 0."""
        return math.lcm(*(m // math.gcd(c, m) for c, m in zip(self.coordinates(x), self.moduli)))

    def coordinates(self, x: Any, name: str = "the value") -> Coordinates:
        """An element as a tuple, also in a cyclic group."""
        if x not in self:
            raise InputError(f"{name} {shown(x)} is not an element of {self}")
        return tuple(map(int, x)) if len(self.moduli) > 1 else (int(x),)

    def label(self, coordinates: Iterable[int]) -> Element:
        """The element with these integer coordinates, one for each factor."""
        reduced = tuple(map(operator.mod, coordinates, self.moduli))
        return reduced if len(reduced) > 1 else reduced[0]

    def __contains__(self, x: Any) -> bool:
        if len(self.moduli) == 1:
            return _is_residue(x, self.order)
        return isinstance(x, tuple) and len(x) == len(self.moduli) and all(map(_is_residue, x, self.moduli))

    def __str__(self) -> str:
        runs = [(f"Z/{brief(m).replace(',', '')}", len(list(run))) for m, run in itertools.groupby(self.moduli)]
        words = [name if count == 1 else f"({name})^{count}" for name, count in runs]
        return " × ".join(words if len(words) <= 6 else [*words[:3], "…", *words[-2:]])

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}, of order {brief(self.order)}>"


class Elements(Sequence[Element]):
    """The elements of a group, as a `range` holds integers. It equals the list of them."""

    def __init__(self, group: AbelianGroup) -> None:
        self._group = group

    def __len__(self) -> int:
        refuse_past(sys.maxsize, self._group.order, "`len` would be {}", "ask for the group's `order`")
        return self._group.order

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, position: Any) -> Any:
        chosen = range(self._group.order)[position]
        return list(map(self._at, chosen)) if isinstance(chosen, range) else self._at(chosen)

    def __iter__(self) -> Iterator[Element]:
        moduli = self._group.moduli
        if len(moduli) == 1:
            return iter(range(moduli[0]))
        if max(moduli) <= 10**5:  # `product` lists each factor
            return itertools.product(*map(range, moduli))
        return map(self._at, range(self._group.order))

    def __contains__(self, x: Any) -> bool:
        return x in self._group

    def index(self, x: Any, start: int = 0, stop: int | None = None) -> int:
        position = 0
        for c, m in zip(self._group.coordinates(x), self._group.moduli):
            position = position * m + c
        if position not in range(self._group.order)[start:stop]:
            raise InputError(f"{shown(x)} is not between those positions")
        return position

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Elements):
            return self._group.moduli == other._group.moduli
        return isinstance(other, Sequence) and len(other) == self._group.order and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        order = self._group.order
        first = list(map(shown, self[:10] if order <= 10 else self[:3]))
        return f"[{', '.join(first if order <= 10 else [*first, '…', shown(self[-1])])}]"

    def _at(self, position: int) -> Element:
        digits = []
        for m in reversed(self._group.moduli):
            position, digit = divmod(position, m)
            digits.append(digit)
        return self._group.label(reversed(digits))


def _is_residue(x: Any, modulus: int) -> bool:
    is_number = type(x) is int or isinstance(x, Real)
    return is_number and bool(0 <= x < modulus and x == int(x))


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
