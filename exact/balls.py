"""Between Arb's balls and rational bounds."""

from fractions import Fraction

from flint import arb, fmpq

from exact.numbers import fraction, to_fmpq

Interval = tuple[Fraction, Fraction]


def ball(low: int | Fraction, high: int | Fraction | None = None) -> arb:
    """A ball that holds a rational, or the interval between two."""
    return arb(to_fmpq(low)) if high is None else ball(low).union(ball(high))


def ends(value: arb) -> Interval:
    """The least and the greatest number in a finite ball."""
    middle, radius = dyadic(value.mid()), dyadic(value.rad())
    return fraction(middle - radius), fraction(middle + radius)


def dyadic(point: arb) -> fmpq:
    """The rational that a ball of radius 0 is."""
    mantissa, exponent = point.man_exp()
    return mantissa * fmpq(2) ** int(exponent)
