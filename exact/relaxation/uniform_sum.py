"""The law of a sum of independent uniform random variables."""

import functools
import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple, Self

from flint import fmpq, fmpq_poly, fmpz

from exact.display import brief
from exact.errors import InputError, LimitError, refuse_past
from exact.latex import display
from exact.numbers import (
    common_denominator,
    fraction,
    integer,
    is_symbolic,
    rational,
    rational_matrix,
    rational_vector,
    to_fmpq,
)
from exact.relaxation.quantiles import Root
from exact.relaxation.splines import Cell, Spline

LIMIT = 30_000_000
"""The default limit on the work for one question, in steps of about a microsecond."""

SHOWN_PIECES = 16
"""The most pieces that a notebook or a report shows."""

_SYMPY_STEPS = 200
"""What SymPy spends on one term."""


class Piece(NamedTuple):
    """On [low, high] the distribution function is this FLINT polynomial."""

    low: Fraction
    high: Fraction
    polynomial: fmpq_poly


class UniformSum:
    """The law of `shift` + Σ wᵢ·zᵢ, for independent zᵢ uniform on [−1/2, 1/2].

    Weights are any rationals. A question that needs more than `limit` steps raises `LimitError`.

    >>> S = UniformSum([-11, 1])
    >>> S.cdf("11/4"), S.quantile("3/4")
    (Fraction(3, 4), 11/4)
    >>> UniformSum([1, 1]).quantile("23/24")
    1 - sqrt(3)/6
    """

    def __init__(self, weights: Iterable[Any], *, shift: Any = 0, limit: int = LIMIT) -> None:
        self.weights = tuple(rational_vector(weights, "weights"))
        self.shift = rational(shift, "shift")
        self.limit = integer(limit, "limit", least=1)
        # The sum is low + unit·Y, where Y has coprime integer weights and starts at 0.
        numerators, denominator = common_denominator(abs(w) for w in self.weights if w)
        divisor = math.gcd(*numerators) or 1
        self._unit = Fraction(divisor, denominator)
        self._spline = Spline([w // divisor for w in numerators])
        radius = self._unit * self._spline.width / 2
        self.support = (self.shift - radius, self.shift + radius)

    @classmethod
    def from_intervals(cls, intervals: Iterable[Any], *, limit: int = LIMIT) -> Self:
        """The sum of independent uniforms on these intervals (low, high)."""
        rows = rational_matrix(intervals, "intervals")
        for i, row in enumerate(rows):
            if len(row) != 2 or row[0] > row[1]:
                raise InputError(f"intervals[{i}] must be a pair (low, high) with low ≤ high, not {brief(row)}")
        return cls([high - low for low, high in rows], shift=Fraction(sum(map(sum, rows)), 2), limit=limit)

    def breakpoints(self) -> list[Fraction]:
        """The points where the distribution function changes its formula, in order."""
        return [self._position(knot) for knot in sorted(self._spline.knots(self.limit, 10))]

    def pieces(self, most: int | None = None) -> list[Piece]:
        """The pieces of the distribution function, in order; `LimitError` if there are over `most`."""
        if most is not None:
            try:
                count = len(self._spline.knots(4 * most, 1)) - 1  # some of the sums on the way may cancel
            except LimitError:
                count = 4 * most
            refuse_past(most, count, "the law has {} or more subset sums", "pass a larger `most`")
        return [self._piece(cell) for cell in self._spline.cells(self.limit, _SYMPY_STEPS * self._spline.degree)]

    def cdf(self, t: Any) -> Any:
        """P(sum ≤ t): a `Fraction` at a rational, and a `Piecewise` at a symbol."""
        return self._function(t, derivative=0)

    def sf(self, t: Any) -> Any:
        """P(sum > t), as `cdf` gives it."""
        return self._function(t, derivative=0, complement=True)

    def pdf(self, t: Any) -> Any:
        """The density, as `cdf` gives it. Where it jumps, it takes its value on the right."""
        if not self._spline.degree:
            raise InputError("every weight is 0, so the sum is a constant and has no density")
        return self._function(t, derivative=1)

    def mean(self) -> Fraction:
        """The expected value."""
        return self.shift

    def variance(self) -> Fraction:
        """The variance, Σwᵢ²/12."""
        return self.moment(2, central=True)

    def moment(self, k: int, *, central: bool = False) -> Fraction:
        """The k-th moment, about the mean if `central`. It comes from the cumulants Bⱼ·Σwᵢʲ/j."""
        k = integer(k, "k", least=0)
        refuse_past(self.limit, k**3 * (8 + self._spline.width.bit_length()) // 2000, "the moment takes {} steps")
        mean = fmpq(0) if central else to_fmpq(self.shift / self._unit)
        cumulants = {1: mean} | {
            j: fmpq.bernoulli(j) * sum(times * fmpz(w) ** j for w, times in self._spline.groups) / j
            for j in range(2, k + 1, 2)
        }
        moments = [fmpq(1)]
        for n in range(1, k + 1):
            terms = (fmpz.bin_uiui(n - 1, j - 1) * c * moments[n - j] for j, c in cumulants.items() if j <= n)
            moments.append(sum(terms, fmpq(0)))
        return fraction(moments[k]) * self._unit**k

    def quantile(self, p: Any) -> Any:
        """The t with cdf(t) = p, as a SymPy rational, radical or isolated root of its minimal polynomial.

        A symbolic p gives a `Piecewise` of the closed forms, each with the range of p where it holds. The first is
        that of the top piece.
        """
        from exact import algebraic

        if is_symbolic(p):
            return self._symbolic_quantile(p)
        p = _probability(p)
        if (plain := self._plain_quantile(p)) is not None:
            return algebraic.number(plain)
        root = Root(self._spline, min(p, 1 - p), self.limit)
        piece = self._piece(root.cell(), mirrored=2 * p > 1)
        degree = piece.polynomial.degree()
        refuse_past(self.limit, degree**3 * self._spline.width.bit_length() // 10, "isolating the root takes {} steps")
        return algebraic.real_root(piece.polynomial - to_fmpq(p), functools.partial(self._enclosure, root, p))

    def quantile_bounds(self, p: Any, digits: int = 15) -> tuple[Fraction, Fraction]:
        """Proved bounds on the quantile, which differ by less than 10^-digits of its size.

        >>> UniformSum([1] * 6).quantile_bounds("23/24", 3)
        (Fraction(12247, 10000), Fraction(1531, 1250))
        """
        p, digits = _probability(p), integer(digits, "digits", least=1)
        if (plain := self._plain_quantile(p)) is not None:
            return plain, plain
        refuse_past(self.limit, digits * self._spline.degree, "so many digits take about {} steps")
        low, high = self._enclosure(Root(self._spline, min(p, 1 - p), self.limit), p, digits + 3)
        if low == high:
            return low, high
        step = Fraction(10) ** (_exponent(min(abs(low), abs(high))) - digits - 1)
        return low // step * step, -(-high // step) * step

    def rational_quantile(self, p: Any) -> Fraction | None:
        """The quantile if it is rational, and otherwise None. It needs no SymPy."""
        p = _probability(p)
        if (plain := self._plain_quantile(p)) is not None:
            return plain
        piece = self._piece(Root(self._spline, min(p, 1 - p), self.limit).cell(), mirrored=2 * p > 1)
        roots = (fraction(root) for root, _ in (piece.polynomial - to_fmpq(p)).roots())
        return next((root for root in roots if piece.low <= root <= piece.high), None)

    def latex(self) -> str:
        """The distribution function in LaTeX."""
        from exact.relaxation.notation import cdf_latex

        return cdf_latex(self, self.pieces())

    def _repr_latex_(self) -> str:
        from exact.relaxation.notation import law_latex

        return display(law_latex(self))

    def __repr__(self) -> str:
        weights = ", ".join(map(_literal, self.weights[:50])) + ", ..." * (len(self.weights) > 50)
        return f"UniformSum([{weights}]{f', shift={_literal(self.shift)}' if self.shift else ''})"

    def _function(self, t: Any, derivative: int, complement: bool = False) -> Any:
        if is_symbolic(t):
            return self._symbolic_function(t, derivative, complement)
        low, high = self.support
        t = t if t in (math.inf, -math.inf) else rational(t, "t")
        if t >= high or t < low:
            value = Fraction(bool(t >= high and not derivative))
        else:
            value = self._spline.value(min(t - low, high - t) / self._unit, derivative, self.limit)
            value = value / self._unit if derivative else 1 - value if t > self.shift else value
        return 1 - value if complement else value

    def _symbolic_function(self, t: Any, derivative: int, complement: bool) -> Any:
        from exact import algebraic
        from exact.relaxation import forms

        if t.is_extended_real is False:
            raise InputError(f"t is not real: {brief(t)}")
        low, high = self.support
        before, after = (0, 0) if derivative else (1, 0) if complement else (0, 1)

        def wanted(piece: Piece) -> Piece:
            polynomial = piece.polynomial.derivative() if derivative else piece.polynomial
            return piece._replace(polynomial=1 - polynomial if complement else polynomial)

        if t.free_symbols:
            return forms.piecewise([wanted(piece) for piece in self.pieces()], t, before, after, low)
        if t < low or t >= high:
            return algebraic.number(before if t < low else after)
        cell = self._spline.cell(int((t - low) / self._unit), self.limit)
        return forms.value_at(wanted(self._piece(cell)).polynomial, t)

    def _symbolic_quantile(self, p: Any) -> Any:
        """The closed forms on every piece that has one; of many pieces, on the outermost only."""
        from exact import algebraic
        from exact.relaxation import forms

        if p.is_negative or (p - 1).is_positive or p.is_real is False:
            raise InputError(f"p must lie in [0, 1], not {brief(p)}")
        if not self._spline.degree:
            return algebraic.number(self.shift)
        try:
            pieces = self.pieces(most=4 * SHOWN_PIECES)
        except LimitError:
            outermost = self._spline.outermost()
            pieces = [self._piece(outermost), self._piece(outermost, mirrored=True)]
        return forms.inverse(pieces, p)

    def _plain_quantile(self, p: Fraction) -> Fraction | None:
        """The quantile where the distribution function is linear: about the median, under a dominant weight."""
        if p in (0, 1) or not self._spline.degree:
            return self.support[p == 1]
        largest = self._spline.groups[0][0]
        offset = (p - Fraction(1, 2)) * largest
        return self.shift + offset * self._unit if 2 * abs(offset) <= max(0, 2 * largest - self._spline.width) else None

    def _enclosure(self, root: Root, p: Fraction, digits: int) -> tuple[Fraction, Fraction]:
        """Bounds of relative width 10^-digits. A quantile near 0 needs more bits, as the terms of its sum cancel."""
        bits = math.ceil(digits * math.log2(10)) + 8
        while True:
            low, high = map(self._position, root.enclosure(bits))
            if 2 * p > 1:
                low, high = 2 * self.shift - high, 2 * self.shift - low
            if low <= 0 <= high:
                if self.shift and self.cdf(0) == p:
                    return Fraction(0), Fraction(0)
                bits *= 2
            elif (excess := (high - low) * 10**digits / min(abs(low), abs(high))) > 1:
                bits += math.ceil(excess).bit_length() + 8
            else:
                return low, high

    def _position(self, x: int | Fraction) -> Fraction:
        return self.support[0] + self._unit * x

    def _piece(self, cell: Cell, mirrored: bool = False) -> Piece:
        """A cell of Y as a piece of this sum, or as that piece's mirror image about the mean."""
        low, high = self._position(cell.start), self._position(cell.end)
        x = fmpq_poly([-to_fmpq(self.support[0]), 1]) / to_fmpq(self._unit)
        if mirrored:
            return Piece(2 * self.shift - high, 2 * self.shift - low, 1 - cell.polynomial(self._spline.width - x))
        return Piece(low, high, cell.polynomial(x))


def _probability(p: Any) -> Fraction:
    value = rational(p, "p")
    if not 0 <= value <= 1:
        raise InputError(f"p must lie in [0, 1], not {brief(value)}")
    return value


def _exponent(value: Fraction) -> int:
    """The place of a positive number's leading decimal digit."""
    exponent = math.floor((value.numerator.bit_length() - value.denominator.bit_length() + 1) * math.log10(2)) + 1
    while Fraction(10) ** exponent > value:
        exponent -= 1
    return exponent


def _literal(value: Fraction) -> str:
    written = brief(value).replace(",", "")
    return written if written.lstrip("-").isdigit() else f"'{written}'"
