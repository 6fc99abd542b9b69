"""The two statistics as sums over cells, in the two forms that the search needs.

A *cost* is a cell's term in fixed point, and orders the tables up to a known slack. A *value* is the exact term,
kept modulo enough primes to fix it, and decides whatever falls within the slack.
"""

import abc
import functools
import itertools
import math
from collections.abc import Hashable
from typing import ClassVar

import numpy as np
from flint import arb, ctx, fmpz

from exact.fibers.independence.budget import Budget
from exact.fibers.independence.network import Cells, arranged, forced_counts
from exact.fibers.statistics import margins
from exact.jit import helper, kernel
from exact.linalg.modular import Modulus, chinese_remainder, modulus, mont_mul, primes_past, to_mont

COST_BITS = 56
"""The size of a table's rounded cost."""

_FINE_BITS = 100  # of the terms, before they are rounded to costs; each is out by at most 2 for each unit of count
_SMALL_TOTAL = 2000  # up to here, unequal rows often leave equal remainders, so that it pays to confuse them


class Score(abc.ABC):
    """A statistic of the tables with the observed margins, less the counts that the margins force.

    `cells` has the costs. A table whose cost is under `threshold - slack` is surely less extreme than the observed
    one, and a table whose cost is over `threshold + slack` is surely not.
    """

    multiplies: ClassVar[bool]
    """Whether values multiply and also weigh the tables. If not, they add, and every table weighs 1."""

    def __init__(self, table: np.ndarray, budget: Budget) -> None:
        row_order, column_order, transposed = arranged(*margins(table))
        table = (table.T if transposed else table)[row_order][:, column_order].astype(object)
        self.rows, self.columns = margins(table)
        self.forced = forced_counts(self.rows, self.columns)
        self.free = table - self.forced
        self.cells = Cells(*margins(self.free), [self._kind(i) for i in range(len(table))], budget)
        budget.spend(3000 * len(self.cells.costs))

        terms = [self._terms(i, j, len(block)) for (i, j), block in self.cells.blocks.items()]
        shift = max(0, (table.size * max(max(map(abs, block)) for block in terms)).bit_length() - COST_BITS)
        self.cells.set_costs([term >> shift for block in terms for term in block])
        self.observed = (self.cells.start + self.free.astype(np.int64)).ravel()
        self.threshold = int(self.cells.costs[self.observed].sum())
        self.slack = table.size + 1 + (4 * self.free.sum() >> shift)

    @abc.abstractmethod
    def _kind(self, i: int) -> Hashable:
        """Rows of one kind have the same terms."""

    @abc.abstractmethod
    def _terms(self, i: int, j: int, length: int) -> list[int]:
        """The cell's term, in units of 2^-_FINE_BITS, for each free count from 0."""

    @property
    @abc.abstractmethod
    def bound(self) -> int:
        """A bound on the value of a table, and on the weight of all tables."""

    @abc.abstractmethod
    def values(self, i: int, j: int, counts: range, budget: Budget) -> np.ndarray:
        """The cell's value for each of these free counts, modulo each prime."""

    @abc.abstractmethod
    def weight(self, weight: list[int], observed: list[int]) -> int:
        """The weight that has these residues. `observed` has those of the observed table's value."""

    @abc.abstractmethod
    def is_below(self, value: list[int], observed: list[int]) -> bool:
        """Whether a table of this value is less extreme than the observed one."""

    @functools.cached_property
    def primes(self) -> list[int]:
        """Enough primes to fix any value or weight."""
        return primes_past(2 * self.bound)

    @functools.cached_property
    def moduli(self) -> np.ndarray:
        """The primes as kernels take them."""
        return np.array([modulus(p) for p in self.primes], dtype=np.int64)


class VolumeScore(Score):
    """Σ t²/(r c) over the cells, which is χ²/N + 1. The values are these terms over a common denominator."""

    multiplies = False

    def _kind(self, i: int) -> Hashable:
        return self.rows[i]

    def _terms(self, i: int, j: int, length: int) -> list[int]:
        # The square is taken about the expected count, which changes the sum by a constant and keeps terms small.
        total, product, forced = sum(self.rows), self.rows[i] * self.columns[j], self.forced[i, j]
        scale = 2 * total.bit_length() + _FINE_BITS
        return [(((forced + t) * total - product) ** 2 << scale) // (product * total**2) for t in range(length)]

    @functools.cached_property
    def _denominator(self) -> int:
        return math.lcm(*self.rows) * math.lcm(*self.columns)

    @property
    def bound(self) -> int:
        ways = math.prod(math.comb(c + len(self.rows) - 1, len(self.rows) - 1) for c in self.cells.columns[:-1])
        return max(self._denominator * len(self.rows), ways)

    def values(self, i: int, j: int, counts: range, budget: Budget) -> np.ndarray:
        budget.spend(300 * len(counts) * len(self.primes))
        scale, forced = self._denominator // (self.rows[i] * self.columns[j]), self.forced[i, j]
        return np.array([[(forced + t) ** 2 * scale % p for p in self.primes] for t in counts], dtype=np.int64)

    def weight(self, weight: list[int], observed: list[int]) -> int:
        return self._integer([w * pow(2**64, -1, p) for w, p in zip(weight, self.primes)])

    def is_below(self, value: list[int], observed: list[int]) -> bool:
        return self._integer(value) < self._integer(observed)

    def _integer(self, residues: list[int]) -> int:
        return chinese_remainder([[x] for x in residues], self.primes)[0]


class FisherScore(Score):
    """Σ log t! over the cells. The values are 1/t!, up to a constant for each cell.

    The observed table has probability ways/total, and weights are returned as numerators over that `total`.
    """

    multiplies = True

    def __init__(self, table: np.ndarray, ways: fmpz, total: fmpz, budget: Budget) -> None:
        self._ways, self._total = ways, total
        self._log = functools.cache(_fine_log)
        budget.spend(100_000 * (total.bit_length() // 61))
        super().__init__(table, budget)

    def _kind(self, i: int) -> Hashable:
        return tuple(self.forced[i]) if self.free.sum() <= _SMALL_TOTAL else self.rows[i]

    def _terms(self, i: int, j: int, length: int) -> list[int]:
        # Taking t·log c off changes the sum by a constant, and makes each row cheapest at its expected counts.
        slopes = (self._log(self.forced[i, j] + t) - self._log(self.columns[j]) for t in range(1, length))
        return list(itertools.accumulate(slopes, initial=0))

    @functools.cached_property
    def primes(self) -> list[int]:
        """Enough primes, none of which divides a count that a cell can take (only a vast count could be one's)."""
        vast = [(low, size) for low, size in zip(self.forced.flat, self.cells.sizes.flat) if low >= 2**60]
        spare = sum(low.bit_length() for low, _ in vast) * int(self.cells.sizes.max())
        usable = [p for p in primes_past(2 * self.bound << spare) if all(-(low + 1) % p >= size for low, size in vast)]
        return usable[: len(primes_past(2 * self.bound))]

    @property
    def bound(self) -> int:
        return int(self._total)

    def values(self, i: int, j: int, counts: range, budget: Budget) -> np.ndarray:
        steps = len(counts) * len(self.primes)
        budget.spend(10 * steps)
        top = np.array([(self.forced[i, j] + counts[-1]) % p for p in self.primes], dtype=np.int64)
        values = np.empty((len(counts), len(top)), dtype=np.int64)
        _falling_products.sized(10 * steps * self.free.size)(top, self.moduli, values)
        return values

    def weight(self, weight: list[int], observed: list[int]) -> int:
        scaled = [[self._ways % p * w * pow(x, -1, p)] for w, x, p in zip(weight, observed, self.primes)]
        return chinese_remainder(scaled, self.primes)[0]

    def is_below(self, value: list[int], observed: list[int]) -> bool:
        return self.weight(value, observed) > self._ways


def _fine_log(n: int) -> int:
    with ctx.workprec(_FINE_BITS + 64):
        return int((arb(n).log() * 2**_FINE_BITS + 0.5).mid().floor().unique_fmpz())


@helper
def modulus_at(moduli: np.ndarray, k: int) -> Modulus:
    """The k-th of `Score.moduli`."""
    return Modulus(moduli[k, 0], moduli[k, 1], moduli[k, 2], moduli[k, 3])


@kernel
def _falling_products(top: np.ndarray, moduli: np.ndarray, values: np.ndarray) -> None:
    """Fill `values`, from the last row back, with 1, top, top·(top − 1), … in Montgomery form."""
    for back in range(len(values)):
        row = len(values) - 1 - back
        for k in range(len(moduli)):
            m = modulus_at(moduli, k)
            values[row, k] = mont_mul(values[row + 1, k], to_mont(top[k] - back + 1, m), m) if back else m.one
