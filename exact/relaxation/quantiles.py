"""Solving G(x) = q for 0 < q < 1/2, by Newton's method with a proof at the end.

G is log-concave, so Newton's method on log G converges from any start. Up to the median it is also convex, with
G(0) = 0, so G(x)/x increases and the root lies between x and x·q/G(x): one evaluation proves an enclosure.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from statistics import NormalDist

from flint import arb, ctx, fmpq, fmpq_poly

from exact.balls import dyadic
from exact.errors import LimitError, refuse_past
from exact.numbers import fraction, to_fmpq
from exact.relaxation.fourier import Series
from exact.relaxation.splines import Cell, Spline

Law = Callable[[fmpq], tuple[arb, arb]]
"""Gives a ball that holds G(x), and an estimate of G′(x)."""

FREE_STEPS = 2_000
"""Exact work so slight that it is preferred to any series."""


class Root:
    """The x with G(x) = q. It remembers its piece, and its best estimate so far."""

    def __init__(self, spline: Spline, q: Fraction, limit: int) -> None:
        self._spline, self._q, self._limit = spline, to_fmpq(q), limit
        self._cell: Cell | None = None
        self._median = fmpq(spline.width, 2)
        # G is at most its outermost polynomial, so the root of that is a floor.
        self._floor = dyadic(arb(self._q * spline.denominator).root(spline.degree).lower())
        spread = math.sqrt(sum(w * w * times for w, times in spline.groups) / (12 * spline.width**2))
        normal = 0.5 + spread * NormalDist().inv_cdf(min(max(float(q), 1e-300), 0.5))
        self._x = max(self._floor, spline.width * to_fmpq(Fraction(normal)))

    def cell(self, limit: int | None = None) -> Cell:
        """The piece that holds the root."""
        low, high = int(self._floor.floor()), int(self._median.ceil())
        extrapolations = 2
        while self._cell is None:
            x = min(max(int(self._x.floor()), low), high - 1)
            cell = self._spline.cell(x, limit or self._limit)
            if cell.polynomial(cell.end) < self._q:
                low = edge = cell.end
            elif cell.polynomial(cell.start) > self._q:
                high = edge = cell.start
            else:
                self._cell = cell
                break
            # Neighbouring pieces agree to order n − 1, so this one's root is usually close to the true one.
            law, self._x = _polynomial_law(cell.polynomial), fmpq(edge)
            with ctx.workprec(self._spline.width.bit_length() + 40):
                for _ in range(6 if extrapolations > 0 else 1):
                    self._x = self._newton(*law(self._x), fmpq(low), fmpq(high))
            extrapolations -= 1
        return self._cell

    def enclosure(self, bits: int) -> tuple[Fraction, Fraction]:
        """Bounds on the root, of relative width 2^-bits, by the cheaper of the exact piece and the series."""
        q = fraction(self._q)
        series = Series(self._spline, q, bits + 6 + q.denominator.bit_length() - q.numerator.bit_length())
        try:
            cell = self.cell(min(self._limit, FREE_STEPS + series.steps // 2))
        except LimitError:
            if series.steps <= self._limit:
                return self._converge(series, max(self._floor, series.start), self._median, bits)
            if FREE_STEPS + series.steps // 2 >= self._limit:
                raise LimitError(
                    "the weights have too many subset sums for the exact piece, and the Fourier series needs too many"
                    f" terms, within the limit of {self._limit:,} steps; ask for fewer digits or pass a larger `limit`"
                ) from None
            cell = self.cell()
        refuse_past(self._limit, self._spline.degree * bits // 5, "so many digits take about {} steps")
        low, high = max(self._floor, fmpq(cell.start)), min(self._median, fmpq(cell.end))
        return self._converge(_polynomial_law(cell.polynomial), low, high, bits)

    def _converge(self, law: Law, low: fmpq, high: fmpq, bits: int) -> tuple[Fraction, Fraction]:
        """Iterate within [low, high], which holds the root and where the law is valid."""
        self._x, precision, tried = min(max(self._x, low), high), min(bits, 200), set()
        while True:
            with ctx.workprec(precision + 30 + self._spline.degree.bit_length()):
                value, slope = law(self._x)
                ratio = self._q / value
                if abs(ratio - 1) < arb(2) ** -(precision + 1):
                    if precision == bits:
                        ends = (self._x, self._x * dyadic(ratio.lower()), self._x * dyadic(ratio.upper()))
                        return fraction(min(ends)), fraction(max(ends))
                    precision = min(bits, 2 * precision)
                    continue
                if value < self._q:
                    low = self._x
                elif value > self._q:
                    high = self._x
                tried.add(self._x)
                x = self._newton(value, slope, low, high)
                self._x = (low + high) / 2 if x in tried else x

    def _newton(self, value: arb, slope: arb, low: fmpq, high: fmpq) -> fmpq:
        """One step on log G, kept within [low, high]; a bisection where rounding hides the step."""
        if not (value > 0 and slope > 0):
            return (low + high) / 2
        return min(max(dyadic((self._x - (value / self._q).log() * value / slope).mid()), low), high)


def _polynomial_law(polynomial: fmpq_poly) -> Law:
    derivative = polynomial.derivative()
    return lambda x: (arb(polynomial(x)), arb(derivative(x)))
