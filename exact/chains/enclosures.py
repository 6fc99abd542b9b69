"""Powers of a chain in rounded arithmetic, with proved bounds on each law's distance from the stationary law."""

import dataclasses
import functools
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat

from exact.balls import ball
from exact.chains.low_rank import LowRank, compressed
from exact.chains.powers import Start
from exact.chains.table import Table
from exact.numbers import to_fmpq

_NEGLIGIBLE = 1e-140  # smaller entries are dropped, so that no product is a slow subnormal number


class Floats:
    """Machine floats. Laws are the rows of an array.

    Nothing is subtracted in a product of non-negative matrices, so in any order of summation each entry of a
    product gains a relative error of at most `terms` roundings, and P^t has t times that.
    """

    precision, entry_bytes, product_cost = 53, 8, 0.05

    def __init__(self, table: Table, law: list[Fraction]) -> None:
        self.law = np.array([float(p) for p in law])
        self.sparse = table.float_matrix()
        self._transpose = self.sparse.T.tocsr()
        self._row_terms = int(np.diff(self.sparse.indptr).max()) + 2
        self.terms = int(np.diff(self._transpose.indptr).max())

    def matrix(self) -> np.ndarray:
        """P as a dense matrix. Products are from now on taken to be dense."""
        self.terms = len(self.law)
        return self.sparse.toarray()

    def laws(self, starts: Sequence[Start]) -> np.ndarray:
        laws = np.zeros((len(starts), len(self.law)))
        for row, start in zip(laws, starts):
            row[list(start)] = list(start.values())
        return laws

    def advanced(self, laws: np.ndarray, steps: int) -> np.ndarray:
        columns = laws.T
        for _ in range(steps):
            columns = self._transpose @ columns
        return columns.T

    def product(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        result = a @ b
        result[result < _NEGLIGIBLE] = 0
        return result

    def select(self, laws: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return laws[rows]

    def error(self, t: int) -> float:
        """A bound on the relative error of each entry after t steps, and on the error of a distance."""
        roundings = t * (self.terms + self._row_terms) + len(self.law) + 8
        return roundings * 2.0**-52 if roundings < 2**48 else np.inf

    def distances(self, laws: np.ndarray) -> np.ndarray:
        differences = laws - self.law
        return np.abs(differences, out=differences).sum(axis=1) / 2

    def contenders(self, laws: np.ndarray, t: int, norm: str) -> np.ndarray:
        """Which laws may be the furthest in "total variation", or in a norm of `relative_distance`."""
        if norm == "total variation":
            sizes, doubt = self.distances(laws), self.error(t)
        elif self.law.min() < _NEGLIGIBLE**0.5:
            return np.arange(len(laws))
        else:
            ratios = laws / self.law
            sizes = np.abs(ratios - 1).max(axis=1) if norm == "largest" else (ratios * laws).sum(axis=1)
            doubt = 4 * self.error(t) * (1 + sizes.max())
        return np.flatnonzero(sizes >= sizes.max() - 2 * doubt)

    def compare(self, laws: np.ndarray, t: int, eps: Fraction) -> tuple[np.ndarray, np.ndarray]:
        """The masks of laws that are proved further than eps, and proved within it."""
        surplus = self.distances(laws) - float(eps)
        return surplus > self.error(t), surplus < -self.error(t)

    def excess(self, laws: np.ndarray, t: int) -> np.ndarray | None:
        """Where each law is above the stationary law, if every entry can be told."""
        differences = laws - self.law
        doubt = min(self.error(t), 1) * (laws + self.law) + _NEGLIGIBLE**0.5
        return differences > 0 if (np.abs(differences) > doubt).all() else None


class Balls:
    """Arb's balls, for a chain too slow or an eps too small for floats. Use them under `ctx.workprec(precision)`.

    Laws are the rows of an `arb_mat`, or `LowRank` once a square has turned out to be so.
    """

    def __init__(self, table: Table, law: list[Fraction], precision: int) -> None:
        self.table, self._exact_law = table, law
        self.precision, self.entry_bytes = precision, 64 + precision // 8
        self.product_cost = 3 * (precision / 64) ** 1.6  # in nanoseconds

    @functools.cached_property
    def law(self) -> list[arb]:
        return list(map(ball, self._exact_law))

    def matrix(self) -> arb_mat:
        return self.laws([self.table.step(i) for i in range(self.table.size)])

    def laws(self, starts: Sequence[Start]) -> arb_mat:
        laws = arb_mat(len(starts), self.table.size)
        for i, start in enumerate(starts):
            for j, p in start.items():
                laws[i, j] = to_fmpq(p)
        return laws

    def product(self, a: Any, b: Any) -> Any:
        if isinstance(b, LowRank):
            return b.after(a)
        return compressed(a * a) if a is b else _dense(a) * b

    def select(self, laws: Any, rows: np.ndarray) -> Any:
        if isinstance(laws, LowRank):
            return dataclasses.replace(laws, left=self.select(laws.left, rows))
        every = laws.tolist()
        return arb_mat([every[i] for i in rows])

    def compare(self, laws: arb_mat | LowRank, t: int, eps: Fraction) -> tuple[np.ndarray, np.ndarray]:
        rows = _dense(laws).tolist()
        surpluses = [sum(abs(x - p) for x, p in zip(row, self.law)) / 2 - to_fmpq(eps) for row in rows]
        return np.array([x > 0 for x in surpluses]), np.array([x <= 0 for x in surpluses])

    def excess(self, laws: Any, t: int) -> None:
        return None


def _dense(laws: arb_mat | LowRank) -> arb_mat:
    return laws.dense() if isinstance(laws, LowRank) else laws
