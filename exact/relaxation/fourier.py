"""Proved enclosures of G from its Fourier series, for weights whose subset sums are too many to list.

Let X = Y − width/2 have the characteristic function φ(u) = Π sinc(wᵢu/2). Wrapped onto a circle of length T,
its mass between 0 and t is t/T + Σ φ(2πk/T)·sin(2πkt/T)/(πk). That is the true mass, but for what wraps round
from beyond T − |t|: nothing if that is past the support, and otherwise at most a Gaussian tail of X's variance.
"""

import math
from fractions import Fraction

from flint import arb, ctx, fmpq

from exact.progress import progress
from exact.relaxation.splines import Spline

EVALUATIONS = 8
"""About how often a quantile evaluates the series."""


class Series:
    """G to within about 2^-bits, where it is at least `tail`. Planning is cheap, and `steps` tells the rest."""

    def __init__(self, spline: Spline, tail: Fraction, bits: int) -> None:
        self._groups, self._width = spline.groups, spline.width
        self._variance = fmpq(sum(w * w * times for w, times in self._groups), 12)
        half = Fraction(self._width, 2)
        tail_bits = tail.denominator.bit_length() - tail.numerator.bit_length() + 1
        reach = min(half, self._gaussian_radius(tail_bits))
        self.start = fmpq(self._width - math.ceil(2 * reach), 2)  # G is below `tail` here, and accurate from here on
        self._period = math.ceil(reach + 1 + min(half, self._gaussian_radius(bits + 1)))
        self._terms = self._terms_for(bits)
        self._precision = bits + 20 + self._terms.bit_length() + spline.degree.bit_length()
        self._coefficients: list[arb] = []
        self.steps = self._terms * (len(self._groups) + EVALUATIONS) * (2 + int((bits / 200) ** 1.5))

    def __call__(self, x: fmpq) -> tuple[arb, arb]:
        """A ball that holds G(x), and an estimate of the density there."""
        with ctx.workprec(self._precision):
            self._coefficients = self._coefficients or self._characteristic()
            t = x - fmpq(self._width, 2)
            angle = arb(2 * t / self._period)
            sines = cosines = arb(0)
            for k, coefficient in enumerate(self._coefficients, 1):
                sine, cosine = (k * angle).sin_cos_pi()
                sines += coefficient * sine / k
                cosines += coefficient * cosine
            error = self._truncation() + self._wrapped(self._period - abs(t))
            return (1 + angle) / 2 + sines / arb.pi() + arb(0, error.upper()), (1 + 2 * cosines) / self._period

    def _characteristic(self) -> list[arb]:
        ratios = [(arb(w) / self._period, times) for w, times in self._groups]
        coefficients = []
        with progress("Summing the Fourier series", self._terms) as advance:
            for k in range(1, self._terms + 1):
                product = arb(1)
                for ratio, times in ratios:
                    factor = (k * ratio).sinc_pi()
                    product *= factor if times == 1 else _power(factor, times)
                coefficients.append(product)
                advance()
        return coefficients

    def _terms_for(self, bits: int) -> int:
        """The K at which Π min(1, T/(πKwᵢ)) falls to 2^-bits: the least such over the leading weights."""
        total, count, best = float(bits), 0, math.inf
        for weight, times in self._groups:
            total += times * (math.log2(self._period) - math.log2(weight) - math.log2(math.pi))
            count += times
            best = min(best, total / count)
        return math.ceil(2 ** min(best, 200))

    def _truncation(self) -> arb:
        """The terms past K are at most B·(K/k)^r/(πk), for the product B of any r ≥ 1 factors T/(πKwᵢ)."""
        bound = arb(1)
        for index, (weight, times) in enumerate(self._groups):
            factor = self._period / (arb.pi() * self._terms * weight)
            if index == 0 or factor < 1:
                bound *= factor**times
        return bound

    def _wrapped(self, distance: fmpq) -> arb:
        """At least P(|X| > distance): a uniform is sub-Gaussian with its own variance."""
        if 2 * distance >= self._width:
            return arb(0)
        return 2 * arb(-(max(distance, fmpq(0)) ** 2) / (2 * self._variance)).exp()

    def _gaussian_radius(self, bits: int) -> Fraction:
        """A distance beyond which X has mass under 2^-bits on each side."""
        return Fraction(math.isqrt(int((self._variance * fmpq(7 * bits, 5)).ceil())) + 1)


def _power(ball: arb, exponent: int) -> arb:
    """A power that stays finite for a ball around 0."""
    return arb(0, (ball.abs_upper() ** exponent).upper()) if ball.contains(0) else ball**exponent
