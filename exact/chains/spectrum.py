"""Eigenvalues, from the characteristic polynomial."""

from fractions import Fraction
from typing import Any

from flint import acb, ctx, fmpq, fmpq_mat, fmpq_poly

from exact.balls import Interval, ends
from exact.chains.discs import modulus_bounds
from exact.chains.table import Table
from exact.errors import refuse_past
from exact.numbers import fraction

SPECTRUM_LIMIT = 600
"""The default `limit` on the states of a class whose characteristic polynomial is taken."""

_QUICK_STATES = 30
_X = fmpq_poly([0, 1])


def characteristic_polynomial(table: Table, limit: int) -> fmpq_poly:
    """det(x - P), as a product over the communicating classes."""
    classes, polynomial = table.structure.classes, fmpq_poly([1])
    remedy = "`slem_bounds` with 10 digits or fewer may not need it, or pass a larger `limit`"
    refuse_past(limit, max(map(len, classes)), "the characteristic polynomial is wanted for {} states", remedy)
    for members in classes:
        polynomial *= (fmpq_mat(table.numerators.principal(members).dense()) / table.denominator).charpoly()
    return polynomial


def eigenvalues(table: Table, limit: int) -> dict[Any, int]:
    """Each eigenvalue with its multiplicity: rationals first, from 1 down."""
    from exact.algebraic import all_roots

    factors = characteristic_polynomial(table, limit).factor()[1]
    factors.sort(key=lambda pair: (pair[0].degree(), pair[0][0] / pair[0].leading_coefficient()))
    return {root: multiplicity for factor, multiplicity in factors for root in all_roots(factor)}


def slem(table: Table, limit: int) -> Any:
    """The second-largest modulus, as the root of a polynomial that its enclosure singles out."""
    from exact.algebraic import number, real_root

    if _keeps_circling(table):
        return number(1)
    factors = _other_factors(table, limit)
    floor, polynomial = _largest_modulus(factors, 20)[0], _X
    for factor in factors:
        contenders = [root for root in _roots(factor, 20) if ends(abs(root))[1] >= floor]
        if any(root.imag.is_zero() for root in contenders):
            polynomial *= factor * factor(-_X)
        if not all(root.imag.is_zero() for root in contenders):
            what, remedy = "the exact modulus has degree up to {}", "use `slem_bounds`, or pass a larger `limit`"
            refuse_past(limit, factor.degree() * (factor.degree() - 1), what, remedy)
            polynomial *= _pair_products(factor)(_X**2)
    return real_root(polynomial, lambda digits: _largest_modulus(factors, digits))


def slem_bounds(table: Table, digits: int, limit: int, for_gap: bool = False) -> Interval:
    """Rational bounds on the second-largest modulus, apart by at most 10^-digits of it, or of its gap from 1."""

    def is_tight(low: Fraction, high: Fraction) -> bool:
        return (high - low) * 10**digits <= (1 - high if for_gap else low)

    if _keeps_circling(table):
        return Fraction(1), Fraction(1)
    if table.size > _QUICK_STATES and digits < 15 and (found := modulus_bounds(table, 10 * limit)) and is_tight(*found):
        return found
    factors, working = _other_factors(table, limit), digits
    while not is_tight(*(bounds := _largest_modulus(factors, working))):
        working *= 2
    return bounds


def _keeps_circling(table: Table) -> bool:
    """Whether the modulus 1 comes twice: from a second closed class, or from a period."""
    table.require_numbers()
    structure = table.structure
    return sum(structure.periods[structure.class_of[members[0]]] for members in structure.closed_classes) > 1


def _other_factors(table: Table, limit: int) -> list[fmpq_poly]:
    return [factor for factor, _ in (characteristic_polynomial(table, limit) // (_X - 1)).factor()[1]]


def _roots(factor: fmpq_poly, digits: int) -> list[acb]:
    with ctx.workprec(4 * digits + 16):
        return [root for root, _ in factor.complex_roots()]


def _largest_modulus(factors: list[fmpq_poly], digits: int) -> Interval:
    """Bounds on the largest modulus of a root. They are equal where a rational root is seen to have it."""
    bounds = [(Fraction(0), Fraction(0))]
    for factor in factors:
        if factor.degree() == 1:
            bounds.append((abs(fraction(factor[0] / factor[1])),) * 2)
        else:
            with ctx.workprec(4 * digits + 16):
                bounds += [ends(abs(root)) for root in _roots(factor, digits)]
    low, high = map(max, zip(*bounds))
    return low, min(high, Fraction(1))


def _pair_products(polynomial: fmpq_poly) -> fmpq_poly:
    """The polynomial whose roots are the products of two of this one's, by Newton's identities.

    A pair of conjugates gives a squared modulus.
    """
    degree = polynomial.degree()
    count = degree * (degree - 1) // 2
    elementary = [c / polynomial[degree] for c in reversed(polynomial.coeffs())]
    sums = [fmpq(degree)]
    for k in range(1, 2 * count + 1):
        earlier = sum(elementary[i] * sums[k - i] for i in range(1, min(k - 1, degree) + 1))
        sums.append(-earlier - (k * elementary[k] if k <= degree else 0))
    pair_sums = [(sums[k] ** 2 - sums[2 * k]) / 2 for k in range(count + 1)]
    coefficients = [fmpq(1)]
    for k in range(1, count + 1):
        coefficients.append(-sum(coefficients[k - i] * pair_sums[i] for i in range(1, k + 1)) / k)
    return fmpq_poly(coefficients[::-1])
