"""Card shuffles. A deck is a tuple of the cards 0, …, n - 1, top card first, and it starts in order."""

import bisect
import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpz

from exact.chains.arguments import read_probability
from exact.chains.building import STATE_LIMIT
from exact.chains.spectrum import SPECTRUM_LIMIT
from exact.errors import refuse_past
from exact.linalg.sparse import MEMORY_LIMIT
from exact.models.arguments import read_width
from exact.models.model import STAY, Model, Proposal, exchange, in_blocks, local_chain, refuse_step
from exact.numbers import fraction, integer

Deck = tuple[int, ...]


def move_to_top(n: int, *, limit: int = STATE_LIMIT) -> Model:
    """Move a uniform card to the top.

    >>> move_to_top(4).mixing_time()
    4
    """
    n = read_width(n, "n")
    return _shuffle(n, n, lambda x, k: ([(slice(k + 1), (x[k], *x[:k]))], None), limit)


def top_to_random(n: int, *, limit: int = STATE_LIMIT) -> Model:
    """Move the top card to a uniform place."""
    n = read_width(n, "n")
    return _shuffle(n, n, lambda x, k: ([(slice(k + 1), (*x[1 : k + 1], x[0]))], None), limit)


def random_transpositions(n: int, *, limit: int = STATE_LIMIT) -> Model:
    """Swap two cards that are chosen independently, and so are the same with probability 1/n."""
    n = read_width(n, "n")

    def propose(x: Deck, k: int) -> Proposal:
        i, j = divmod(k, n)
        return STAY if i == j else ([exchange(i, j, x[j], x[i])], None)

    return _shuffle(n, n * n, propose, limit)


def riffle(n: int = 52, *, limit: int = STATE_LIMIT) -> "Riffle":
    """The Gilbert-Shannon-Reeds shuffle: cut binomially, and interleave the two packets uniformly.

    >>> round(float(riffle(52).distance(7)), 3), riffle(52).mixing_time()
    (0.334, 8)
    """
    return Riffle(read_width(n, "n"), limit)


class Riffle(Model):
    """The riffle shuffle. Its distances, mixing time and eigenvalues have closed forms, which need no listing.

    By the Bayer-Diaconis formula, t shuffles give a deck with r rising sequences with probability
    C(2^t + n - r, n) / 2^(tn). Every starting deck is as far from uniform as any other.
    """

    def __init__(self, n: int, limit: int) -> None:
        self.cards, deck = n, tuple(range(n))
        super().__init__(
            self._law_of_step,
            deck,
            path=self._shuffled,
            contains=lambda x: isinstance(x, tuple) and len(x) == n and set(x) == set(deck),
            limit=limit,
            **_all_decks(n),
        )

    def distance(self, t: int, start: Any = None, *, limit: int = MEMORY_LIMIT) -> Fraction:
        if not (start is None or start in self):
            return super().distance(t, start, limit=limit)
        t, n = integer(t, "t", least=0), self.cards
        refuse_past(limit, n * n * (t + n * n.bit_length()) // 32, "the closed form passes through {} bytes")
        hands, orders = fmpz(2) ** t, fmpz.fac_ui(n)
        # `ways` is n! C(hands + n - r, n), so a deck is likelier than 1/n! while it exceeds `total`.
        ways, total, excess = hands.rising(n), hands**n, fmpz(0)
        for r, decks in enumerate(self._eulerian_numbers, 1):
            if ways <= total:
                break
            excess += decks * (ways - total)
            ways = ways * (hands - r) // (hands + n - r)
        return fraction(fmpq(excess, total * orders))

    def mixing_time(self, eps: Any = "1/4", start: Any = None, *, limit: int = MEMORY_LIMIT) -> int | float:
        if not (start is None or start in self):
            return super().mixing_time(eps, start, limit=limit)
        eps, enough = read_probability(eps, "eps"), 1
        if not eps and self.cards > 1:
            return math.inf
        while self.distance(enough, limit=limit) > eps:
            enough *= 2
        return bisect.bisect_left(range(enough), True, key=lambda t: self.distance(t, limit=limit) <= eps)

    def eigenvalues(self, *, limit: int = SPECTRUM_LIMIT) -> dict[Any, int]:
        """2^-k, as often as there are permutations with n - k cycles."""
        import sympy

        refuse_past(limit, self.cards, "there are {} distinct eigenvalues")
        n = self.cards
        return {sympy.Rational(1, 2**k): abs(int(fmpz.stirling_s1(n, n - k))) for k in range(n)}

    def slem(self, *, limit: int = SPECTRUM_LIMIT) -> Any:
        import sympy

        return sympy.Rational(int(self.cards > 1), 2)

    @functools.cached_property
    def _eulerian_numbers(self) -> list[fmpz]:
        """How many decks have 1, 2, …, n rising sequences."""
        row = [fmpz(1)]
        for m in range(2, self.cards + 1):
            row = [(k + 1) * same + (m - k) * fewer for k, (same, fewer) in enumerate(zip([*row, 0], [0, *row]))]
        return row

    def _law_of_step(self, deck: Deck) -> dict[Deck, Fraction]:
        refuse_step(self.cards << self.cards, self.limit)
        ways = Counter(_interleaved(deck, hands) for hands in itertools.product((0, 1), repeat=self.cards))
        return {after: Fraction(count, 2**self.cards) for after, count in ways.items()}

    def _shuffled(self, deck: Deck, gaps: Sequence[int], rng: Any) -> list[Deck]:
        bits = in_blocks(lambda size: rng.integers(2, size=size).tolist(), [self.cards * sum(gaps)])
        decks = []
        for gap in gaps:
            for _ in range(gap):
                deck = _interleaved(deck, list(itertools.islice(bits, self.cards)))
            decks.append(deck)
        return decks


def _interleaved(deck: Deck, hands: Sequence[int]) -> Deck:
    """The deck whose i-th card comes from the upper packet if `hands[i]` is 0, and otherwise from the lower."""
    cut = hands.count(0)
    packets = iter(deck[:cut]), iter(deck[cut:])
    return tuple([next(packets[hand]) for hand in hands])


def _shuffle(n: int, moves: int, propose: Callable[[Any, int], Proposal], limit: int) -> Model:
    cards = set(range(n))
    return local_chain(
        propose, moves, tuple(range(n)), contains=lambda x: set(x) == cards, limit=limit, **_all_decks(n)
    )


def _all_decks(n: int) -> dict[str, Any]:
    return {"listing": lambda: itertools.permutations(range(n)), "size": int(fmpz.fac_ui(n))}
