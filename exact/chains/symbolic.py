"""Chains with SymPy expressions for entries. Weights are FLINT polynomials, and answers are rational functions.

An answer holds wherever the entries that are not identically zero are positive. Parts that are no polynomial in the
symbols, such as exp(β), count as further unknowns.
"""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np
import sympy
from flint import fmpz_mpoly, fmpz_mpoly_ctx
from sympy.polys.rings import sring

from exact.algebraic import number
from exact.chains.building import Entries
from exact.chains.table import Table
from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.linalg.sparse import SparseMatrix
from exact.numbers import rational
from exact.progress import progress

_FEW_UNKNOWNS = 8
_BYTES_A_TERM = 4000  # as SymPy holds it, and the products that FLINT forms on the way
_PRODUCTS, _TERMS = 10**5, 20  # of a characteristic polynomial, for each state that `limit` allows


@dataclass(frozen=True)
class Ratio:
    """A rational function in lowest terms. python-flint has polynomials only."""

    top: fmpz_mpoly
    bottom: fmpz_mpoly

    @staticmethod
    def of(top: fmpz_mpoly, bottom: fmpz_mpoly) -> "Ratio":
        divisor = top.gcd(bottom) * (1 if bottom.leading_coefficient() > 0 else -1)
        return Ratio(top / divisor, bottom / divisor)

    def __mul__(self, other: "Ratio") -> "Ratio":
        first, second = Ratio.of(self.top, other.bottom), Ratio.of(other.top, self.bottom)
        return Ratio(first.top * second.top, first.bottom * second.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        shared = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom / shared, other.bottom / shared
        difference = Ratio.of(self.top * theirs - other.top * mine, shared)
        return Ratio(difference.top, difference.bottom * mine * theirs if difference.top else difference.bottom)


@dataclass(frozen=True)
class Product:
    """A rational function as powers of irreducible expressions. Expanded, n factors 1 - pᵢ would have 2ⁿ terms."""

    content: Fraction
    powers: dict[sympy.Expr, int]

    def __mul__(self, other: "Product") -> "Product":
        powers = self.powers | {factor: self.powers.get(factor, 0) + k for factor, k in other.powers.items()}
        return Product(self.content * other.content, {factor: k for factor, k in powers.items() if k})

    def inverse(self) -> "Product":
        return Product(1 / self.content, {factor: -k for factor, k in self.powers.items()})

    def expression(self) -> sympy.Expr:
        return sympy.Mul(number(self.content), *(factor**k for factor, k in self.powers.items()))


class SymbolicTable(Table):
    """A table over the polynomials in `unknowns`."""

    is_symbolic = True
    _is_whole = True

    def __init__(self, entries: Entries, normalize: bool) -> None:
        rows = [{j: _expression(x, entries, i, j) for j, x in row.items()} for i, row in enumerate(entries.rows)]
        distinct = list({x: None for row in rows for x in row.values()})
        ring, parts = sring([part for x in distinct for part in sympy.together(x).as_numer_denom()], domain=sympy.ZZ)
        self.unknowns, self.context = ring.symbols, fmpz_mpoly_ctx.get(("x", len(ring.symbols)), "lex")
        polynomials = [self.context.from_dict({powers: int(c) for powers, c in part.items()}) for part in parts]
        ratios = dict(zip(distinct, map(Ratio.of, polynomials[::2], polynomials[1::2])))
        weights = []
        for i, row in enumerate(rows):
            numerators, denominator = self._cleared([ratios[x] for x in row.values()])
            total = self.context.constant(0) + sum(numerators)
            if not total or not (normalize or total == denominator):
                [found] = self.quotients([total], denominator)
                if sympy.simplify(found) != 1:
                    raise InputError(
                        f"the matrix is not stochastic: {entries.row_name(i)} sums to {brief(found)}, not 1"
                    )
            weights.append({j: weight for j, weight in zip(row, numerators) if weight})
        super().__init__(weights, entries.states)
        self._recipe = Entries(rows, self.states), normalize

    def __reduce__(self) -> tuple[Any, ...]:
        """FLINT's polynomials cannot be pickled, so a copy is built afresh."""
        return SymbolicTable, self._recipe

    def require_numbers(self) -> NoReturn:
        raise InputError(
            f"this needs numbers, but the chain depends on {brief(self.unknowns)}; give values with `subs`"
        )

    def step(self, i: int) -> dict[int, Any]:
        row = self.given.row(i)
        return dict(zip(row, self.quotients(list(row.values()), self.totals[i])))

    def ratio(self, top: Any, bottom: Any) -> Product:
        return self._factored(top) * self._factored(bottom).inverse()

    def product_law(self, members: np.ndarray, tree: Mapping[int, tuple[int, Any]]) -> list[Any] | None:
        """A reversible class's law as products over their sum, if there are too many unknowns to expand that."""
        if len(self.unknowns) <= _FEW_UNKNOWNS:
            return None
        masses: dict[int, Product] = {}
        for i, (parent, ratio) in tree.items():
            masses[i] = self.ratio(1, 1) if ratio is None else masses[parent] * ratio
        factors = {factor for mass in masses.values() for factor in mass.powers}
        scale = Product(Fraction(1), {x: -min(mass.powers.get(x, 0) for mass in masses.values()) for x in factors})
        terms = [(masses[i] * scale).expression() for i in members.tolist()]
        total = sympy.Add(*terms)
        return [term / total for term in terms]

    def quotients(self, numerators: Sequence[Any], denominator: Any) -> list[Any]:
        factored = functools.cache(lambda key: self._factored(polynomials[key]).expression())
        ratios = [self._ratio(numerator, denominator) for numerator in numerators]
        polynomials = {repr(part): part for ratio in ratios for part in (ratio.top, ratio.bottom)}
        return [factored(repr(ratio.top)) / factored(repr(ratio.bottom)) for ratio in ratios]

    def solve(self, matrix: SparseMatrix, targets: Sequence[np.ndarray], limit: int) -> list[tuple[list[Any], Any]]:
        """Gaussian elimination in lowest terms, sparsest pivot first. Right-hand sides are columns from n on."""
        n, zero = matrix.size, self._ratio(0, 1)
        sides = [{n + k: target[i] for k, target in enumerate(targets)} for i in range(n)]
        rows = [{j: self._ratio(x, 1) for j, x in (matrix.row(i) | sides[i]).items() if x} for i in range(n)]
        users = [set(matrix.transpose.row(j)) for j in range(n)]
        left, order = set(range(n)), []
        with progress("Solving symbolically", n) as advance:
            while left:
                k = min(left, key=lambda i: (len(rows[i]) * len(users[i] & left), i))
                left.remove(k)
                order.append(k)
                pivot = rows[k].pop(k)
                rows[k] = {j: x * self._ratio(pivot.bottom, pivot.top) for j, x in rows[k].items()}
                for i in users[k] & left:
                    self._subtract(rows[i], k, rows[k], limit)
                    for j in rows[k].keys() & left:
                        users[j].add(i)
                advance()
            for k in reversed(order):
                for j in [j for j in rows[k] if j < n]:
                    self._subtract(rows[k], j, rows[j], limit)
        return [self._cleared([row.get(n + k, zero) for row in rows]) for k in range(len(targets))]

    def law_after(self, start: Mapping[int, Fraction], t: int, limit: int) -> tuple[list[Any], Any]:
        """Numerators and a denominator of the law after t steps."""
        scales, denominator = self._cleared([self._ratio(1, total) for total in self.totals])
        masses = [start.get(i, Fraction(0)) for i in range(self.size)]
        law, scale = self._cleared([self._ratio(p.numerator, p.denominator) for p in masses])
        refuse_past(limit // _BYTES_A_TERM, t, "the law is wanted after {} steps")
        for _ in range(t):
            law = list(self.weights.transpose @ np.fromiter((x * s for x, s in zip(law, scales)), object))
            self._check_size(law, limit)
        return law, scale * denominator**t

    def characteristic_polynomial(self, x: Any, limit: int) -> sympy.Poly:
        """det(x - P), in a symbol of its own if the chain depends on x."""
        x = sympy.Dummy(str(x)) if any(unknown.has(x) for unknown in self.unknowns) else x
        coefficients = self._characteristic_coefficients(limit)
        ratios = [self._ratio(c, coefficients[0]) for c in coefficients]
        return sympy.Poly([self._expanded(ratio.top) / self._expanded(ratio.bottom) for ratio in ratios], x)

    def eigenvalues(self, limit: int) -> dict[Any, int]:
        """The roots of the characteristic polynomial's factors, where radicals give them all."""
        x, context = sympy.Dummy(), fmpz_mpoly_ctx.get(("x", len(self.unknowns) + 1), "lex")
        coefficients = enumerate(reversed(self._characteristic_coefficients(limit)))
        polynomial = context.from_dict({(*powers, k): c for k, part in coefficients for powers, c in part.terms()})
        roots: Counter[Any] = Counter()
        for factor, power in polynomial.factor()[1]:
            if degree := int(factor.degrees()[-1]):
                refuse_past(limit, len(factor) * (degree > 1), "radicals are sought for a polynomial of {} terms")
                found = sympy.roots(self._expanded(factor, x), x)
                if sum(found.values()) < degree:
                    remedy = "use `characteristic_polynomial` or `subs`"
                    raise InputError(f"the eigenvalues have no closed form in the symbols; {remedy}")
                roots.update({root: count * int(power) for root, count in found.items()})
        return dict(roots)

    def _characteristic_coefficients(self, limit: int) -> list[fmpz_mpoly]:
        """Those of a multiple of det(x - P), highest first, by the recurrence of Faddeev and LeVerrier."""
        n, one, work = self.size, self.context.constant(1), 0
        refuse_past(_TERMS * limit, n * n, "a symbolic characteristic polynomial takes a matrix of {} polynomials")
        scales, denominator = self._cleared([self._ratio(1, total) for total in self.totals])
        matrix = self.weights.with_values(self.weights.values * np.fromiter(scales, object)[self.weights.rows])
        sizes = np.bincount(matrix.columns, list(map(len, matrix.values)), n)
        columns, coefficients = [np.fromiter([0 * one] * n, object) for _ in range(n)], [one]
        for k in range(1, n + 1):
            for i, column in enumerate(columns):
                column[i] += coefficients[-1]
            work += int(sum(sizes @ list(map(len, column)) for column in columns))
            refuse_past(_PRODUCTS * limit, work, "the characteristic polynomial takes at least {} products of terms")
            columns = [matrix @ column for column in columns]
            coefficients.append(-sum(column[i] for i, column in enumerate(columns)) / k)
            refuse_past(_TERMS * limit, sum(map(len, coefficients)), "the characteristic polynomial has over {} terms")
        return [c * denominator ** (n - k) for k, c in enumerate(coefficients)]

    def _subtract(self, row: dict[int, Ratio], k: int, unit_row: dict[int, Ratio], limit: int) -> None:
        """Clear column k of a row, with a row that has an unwritten 1 there."""
        multiplier, zero = row.pop(k), self._ratio(0, 1)
        for j, x in unit_row.items():
            row[j] = row.get(j, zero) - multiplier * x
        self._check_size([x.top for x in row.values()], limit // self.size)

    def _check_size(self, polynomials: Sequence[Any], limit: int) -> None:
        terms = sum(len(x) for x in polynomials if x)
        refuse_past(limit // _BYTES_A_TERM, terms, "a step towards the symbolic answer has {} terms")

    def _cleared(self, ratios: Sequence[Ratio]) -> tuple[list[fmpz_mpoly], fmpz_mpoly]:
        denominator = self.context.constant(1)
        for ratio in ratios:
            denominator *= ratio.bottom / denominator.gcd(ratio.bottom)
        return [ratio.top * (denominator / ratio.bottom) for ratio in ratios], denominator

    def _ratio(self, top: Any, bottom: Any) -> Ratio:
        zero = self.context.constant(0)
        return Ratio.of(zero + top, zero + bottom)

    def _factored(self, polynomial: Any) -> Product:
        content, factors = (self.context.constant(0) + polynomial).factor()
        return Product(Fraction(int(content)), {self._expanded(factor): int(power) for factor, power in factors})

    def _expanded(self, polynomial: fmpz_mpoly, *further: sympy.Symbol) -> sympy.Expr:
        monomials = (
            sympy.Mul(sympy.Integer(int(c)), *(x ** int(k) for x, k in zip([*self.unknowns, *further], powers) if k))
            for powers, c in polynomial.terms()
        )
        return sympy.Add(*monomials)


def exact_expression(value: Any, where: str) -> sympy.Expr:
    """A number or a SymPy expression as an expression without floats. Text must be a number."""
    if not isinstance(value, sympy.Expr) or value.is_Number:
        number = rational(value, where)
        return sympy.Rational(number.numerator, number.denominator)
    return value.xreplace({x: exact_expression(x, where) for x in value.atoms(sympy.Float)})


def _expression(value: Any, entries: Entries, i: int, j: int) -> sympy.Expr:
    expression = exact_expression(value, entries.place(i, j))
    if expression.is_negative or expression.is_extended_real is False or expression.is_finite is False:
        raise InputError(f"{entries.place(i, j)} is no probability: {brief(value)}")
    return expression
