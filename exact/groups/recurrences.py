"""The walks of linear recurrences, with the theorems of Stanley (2019), Chapter 2, in the form that is true."""

from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from exact.balls import ball
from exact.chains.arguments import reads_limit
from exact.chains.bounds import Bound
from exact.chains.building import STATE_LIMIT
from exact.chains.inequalities import bound, require
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.groups.bounds import GroupInequalities
from exact.groups.group import AbelianGroup
from exact.groups.walk import GroupWalk, uniform_law
from exact.numbers import integer, integer_vector

_BITS_PER_STATE = 500  # of the terms, for each state that `limit` allows


@reads_limit
def recurrence_walk(coefficients: Any, initial: Any, n: int, *, limit: int = STATE_LIMIT) -> "RecurrenceWalk":
    """The walk on Z/G_n that adds one of G_1, …, G_n, where G_k = c_1·G_(k-1) + c_2·G_(k-2) + ….

    The sequence begins with `initial`, and must increase from G_1 = 1.

    >>> [recurrence_walk([2], [1], n).mixing_time() for n in range(1, 10)]
    [0, 1, 1, 2, 3, 3, 4, 5, 6]
    """
    coefficients, terms = integer_vector(coefficients, "coefficients"), integer_vector(initial, "initial")
    n = integer(n, "n", least=1)
    if not 0 < len(coefficients) <= len(terms):
        counts = f"{len(coefficients)} coefficient(s) and {len(terms)} initial term(s)"
        raise InputError(f"a recurrence needs a coefficient, and an initial term for each, but there are {counts}")
    if terms[0] != 1:
        raise InputError(f"the sequence must increase from 1, but G_1 is {brief(terms[0])}")
    refuse_past(limit, n, "the sequence has {} terms")
    bits = 0
    for k in range(1, max(n, len(terms))):
        if k == len(terms):
            terms.append(sum(c * terms[k - i] for i, c in enumerate(coefficients, 1)))
        if terms[k] <= terms[k - 1]:
            pair = f"G_{k} is {brief(terms[k - 1])} and G_{k + 1} is {brief(terms[k])}"
            raise InputError(f"the sequence must increase from 1, but {pair}")
        bits += terms[k].bit_length()
        refuse_past(_BITS_PER_STATE * limit, bits, "the terms take at least {} bits")
    return RecurrenceWalk(coefficients, terms[:n], limit)


class _Theorems(GroupInequalities):
    chain: "RecurrenceWalk"

    def rows(self) -> list[Bound]:
        return [
            *super().rows(),
            bound("Theorem 2.4.1", "upper", self._general_upper),
            bound("Theorem 2.5.1", "upper", self._geometric_upper),
            bound("Theorem 2.5.4", "lower", self._geometric_lower),
        ]

    def _general_upper(self) -> arb:
        """n ln((G_n - 1) / 4ε²) / (4 - 4 cos(π/(s + 1))), where s is the sum of the positive coefficients."""
        n, s = self._length(), sum(c for c in self.chain.coefficients if c > 0)
        for i, (a, b) in enumerate(pairwise(self.chain.terms), 1):
            require(b <= s * a, f"G_{i + 1} exceeds s·G_{i}, where s = {brief(s)} sums the positive coefficients")
        return n * ball((self.chain.size - 1) / (4 * self.eps**2)).log() / (4 * _versine(fmpq(1, s + 1)))

    def _geometric_upper(self) -> arb:
        """n (ln((n - 1)(c - 1)) - ln ln(1 + 4ε²)) / (1 - cos(π/c))."""
        n, c = self._length(), self._ratio()
        return n * ((n - 1) * (c - 1) / ball(4 * self.eps**2).log1p()).log() / _versine(fmpq(1, c))

    def _geometric_lower(self) -> arb:
        """(n / (1 - cos(2π/c)) - 1) ln(1/2ε)."""
        n, c = self._length(), self._ratio()
        return (n / _versine(fmpq(2, c)) - 1) * ball(1 / (2 * self.eps)).log()

    def _length(self) -> int:
        require(len(self.chain.terms) >= 2, "n is under 2")
        require(self.eps > 0, "ε is 0")
        return len(self.chain.terms)

    def _ratio(self) -> int:
        c = self.chain.terms[1]
        require(all(b == c * a for a, b in pairwise(self.chain.terms)), "the terms are not the powers of one integer")
        return c


class RecurrenceWalk(GroupWalk):
    """A walk whose steps are the `terms` G_1, …, G_n of a recurrence. Its `bounds` include three theorems."""

    _inequalities = _Theorems

    def __init__(self, coefficients: list[int], terms: list[int], limit: int) -> None:
        self.coefficients, self.terms = coefficients, terms
        super().__init__(AbelianGroup(terms[-1]), uniform_law([*terms[:-1], 0]), limit)


def _versine(half_turns: fmpq) -> arb:
    """1 - cos(πx), in a form that keeps its digits near 0."""
    return 2 * arb.sin_pi_fmpq(half_turns / 2) ** 2
