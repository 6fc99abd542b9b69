"""The Ehrhart quasi-polynomial: the number of integer points in t·P, as a function of t."""

import contextlib
import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpq_poly, fmpz

from exact import latex
from exact.counting.region import STEP_LIMIT, Region
from exact.counting.simplices import Simplices
from exact.display import brief, text
from exact.errors import InputError, LimitError, NotUniqueError, refuse_past
from exact.linalg.lattices import integer_kernel
from exact.numbers import fraction, integer
from exact.polytopes import Polytope
from exact.polytopes.charts import Flat, null_rows

_LISTED_RESIDUES = 10**4
_FEW_SIMPLICES = 200_000


def ehrhart(polytope: Polytope, limit: int = STEP_LIMIT) -> "QuasiPolynomial":
    """The count of integer points in the dilations of a bounded polytope. `limit` is as for `LatticePoints.count`.

    >>> print(ehrhart(Polytope([[-1, 0], [0, -1], [1, 1]], [0, 0, 1])))
    1/2 t^2 + 3/2 t + 1
    """
    if not isinstance(polytope, Polytope):
        raise InputError(f"polytope must be a Polytope, not {brief(polytope)}")
    limit = integer(limit, "limit", least=0)
    polytope.require_bounded()
    if polytope.is_empty:
        return QuasiPolynomial(-1, 1, lambda dilations: [0] * len(dilations))
    if polytope.generators is not None and polytope.generators[:, 0].max() > 1:
        polytope = Polytope.from_points(polytope.vertices())  # other points must not add to the denominator
    if simplices := _small_lattice_simplices(polytope, limit):
        return QuasiPolynomial(polytope.dimension, 1, simplices.dilation_counts)
    # Only the multiples of `first` have an integer point in their affine hull.
    first = _first_dilation(polytope)
    if first > 1:
        E, f = polytope.equations
        polytope = Polytope(
            polytope.A or np.empty((0, polytope.ambient_dimension), int),
            [first * x for x in polytope.b],
            (E, [first * x for x in f]),
        )
    region, _ = Region.of(polytope)

    def counts(dilations: range) -> list[int]:
        if dilations.start % first:
            return [0] * len(dilations)
        return region.dilation_counts(
            range(dilations.start // first, dilations[-1] // first + 1, dilations.step // first), limit
        )

    return QuasiPolynomial(polytope.dimension, first * region.denominator(limit), counts)


class QuasiPolynomial:
    """A function of an integer t that is a polynomial on each residue class. Call it for its value.

    `denominator` is a period, and `period` is the least one. `counts` gives the values on a range of t ≥ 0 whose step
    is the denominator. A constituent is computed when it is first needed, since there can be very many.
    """

    def __init__(self, degree: int, denominator: int, counts: Callable[[range], list[int]]) -> None:
        self.degree, self.denominator, self._counts = degree, denominator, counts
        self._known: dict[int, fmpq_poly] = {}
        if denominator <= _LISTED_RESIDUES:
            self._polynomial(0)

    def __call__(self, t: Any) -> int:
        """The value at t. At -t it is, up to the sign (-1)^degree, the number of points strictly inside t·P."""
        t = integer(t, "t")
        if t >= 0 and self.denominator > _LISTED_RESIDUES:
            return self._counts(range(t, t + 1, self.denominator))[0]
        return int(self._polynomial(t % self.denominator)(fmpz(t)).p)

    def __repr__(self) -> str:
        if self.denominator == 1:
            return f"<Ehrhart polynomial {self}>"
        return f"<Ehrhart quasi-polynomial of degree {self.degree}, with a period of {brief(self.denominator)}>"

    def __str__(self) -> str:
        if self.denominator > _LISTED_RESIDUES:
            return repr(self)
        if self.period == 1:
            return _written(self.coefficients)
        return "\n".join(f"t = {r} mod {self.period}: {_written(row)}" for r, row in enumerate(self.constituents))

    def _repr_latex_(self) -> str | None:
        if self.denominator > latex.SHOWN:
            return None
        rows = [_written(row, latex.number, "t^{{{}}}", latex.SHOWN) for row in self.constituents]
        cases = r" \\[4pt] ".join(rf"{row} & t \equiv {r} \pmod{{{len(rows)}}}" for r, row in enumerate(rows))
        return latex.display(rf"\begin{{cases}} {cases} \end{{cases}}" if rows[1:] else rows[0])

    def constituent(self, t: Any) -> list[Fraction]:
        """The coefficients, constant first, of the polynomial that holds on the class of t."""
        polynomial = self._polynomial(integer(t, "t") % self.denominator)
        return [fraction(polynomial[k]) for k in range(max(self.degree, 0) + 1)]

    def all_constituents(self, limit: int = _LISTED_RESIDUES) -> list[list[Fraction]]:
        """The constituent for each residue modulo the least period. A denominator past `limit` is refused."""
        remedy = "call it at one t, use `constituent(t)`, or pass `all_constituents` a larger `limit`"
        refuse_past(integer(limit, "limit", least=0), self.denominator, "the quasi-polynomial has {} residues", remedy)
        rows = [self.constituent(r) for r in range(self.denominator)]
        return next(rows[:n] for n in range(1, len(rows) + 1) if len(rows) % n == 0 and rows[n:] == rows[:-n])

    @cached_property
    def constituents(self) -> list[list[Fraction]]:
        """`all_constituents()`."""
        return self.all_constituents()

    @property
    def period(self) -> int:
        """The least period."""
        return len(self.constituents)

    @property
    def coefficients(self) -> list[Fraction]:
        """The coefficients, constant first, if the period is 1."""
        first = self.constituent(0)
        if any(self.constituent(r) != first for r in range(1, min(self.denominator, _LISTED_RESIDUES))):
            raise NotUniqueError("the period is not 1, so each residue has its own coefficients: see `constituents`")
        return self.constituents[0]

    def _polynomial(self, residue: int) -> fmpq_poly:
        """Newton's interpolation through degree + 1 values."""
        if residue not in self._known:
            step, polynomial, binomial = self.denominator, fmpq_poly(), fmpq_poly([1])
            values = self._counts(range(residue, residue + step * (max(self.degree, 0) + 1), step))
            for k in range(len(values)):
                polynomial += values[0] * binomial
                binomial *= fmpq_poly([-residue - k * step, 1]) * fmpq(1, step * (k + 1))
                values = [y - x for x, y in itertools.pairwise(values)]
            self._known[residue] = polynomial
        return self._known[residue]


def _small_lattice_simplices(polytope: Polytope, limit: int) -> Simplices | None:
    """For a hull of lattice points, a triangulation that gives the h*-vector cheaply. Its facets are never needed."""
    points = polytope.generators
    if points is not None and polytope.dimension > 0 and points[:, 0].max() == 1:
        flat = Flat.solving(null_rows(points))
        assert flat is not None
        with contextlib.suppress(LimitError):
            simplices = Simplices(polytope, flat.lower_rows, _FEW_SIMPLICES)
            return simplices if simplices.steps <= limit else None
    return None


def _first_dilation(polytope: Polytope) -> int:
    """The least t > 0 for which the hull of t·P has an integer point."""
    chart = polytope.chart
    if all(x.denominator == 1 for x in chart.origin):
        return 1
    return math.gcd(*integer_kernel(chart.equations)[:, 0].tolist())


def _written(
    coefficients: list[Fraction], number: Callable[[Any], str] = text, raised: str = "t^{}", most: int | None = None
) -> str:
    """The terms from the highest power down. Past `most` of them, TeX's dots stand for the middle ones."""
    terms = []
    for k, c in reversed(list(enumerate(coefficients))):
        power = "" if k == 0 else "t" if k == 1 else raised.format(k)
        if c:
            term = power if power and abs(c) == 1 else f"{number(abs(c))} {power}".strip()
            terms.append(("- " if c < 0 else "+ ") + term)
    if most and len(terms) > most:
        terms[most - 2 : -1] = [r"+ \cdots"]
    return " ".join(terms).removeprefix("+ ") or "0"
