"""A polytope in floats: about its analytic centre, and in coordinates that make it round.

The analytic centre maximises the product of the slacks. The coordinates are those in which the Dikin ellipsoid there
is the unit ball. Neither depends on the polytope's units, and so nothing computed from them does.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import scipy.linalg

from exact.display import brief
from exact.errors import InputError
from exact.linalg.dense import product
from exact.numbers import common_denominator, integer_array
from exact.polytopes import Polytope
from numeric.walks.arguments import float_points, refuse_outside

EPSILON = float(np.finfo(float).eps)

ALLOWANCE = 1e-9
"""How far outside a start may be, relative to the polytope's width, beyond the rounding of its own coordinates."""

LEAST_WIDTH = 16
"""The roundings that must fit between the centre and each facet."""

_OUT_OF_RANGE = "the polytope's size is beyond the range of floats; rescale its coordinates"


@dataclass(frozen=True, eq=False)
class Body:
    """The points `centre + y @ axes` with `rows @ y <= 1`. The first rows, one for each dimension, are independent.

    A unit of volume in y is exp(`log_scale`) in the polytope's lattice measure.
    """

    rows: np.ndarray
    centre: np.ndarray
    axes: np.ndarray
    log_scale: float = 0.0

    @property
    def dimension(self) -> int:
        """The number of coordinates y."""
        return len(self.axes)

    @property
    def reach(self) -> float:
        """A bound on the coordinates, for a body from `centred`: Dikin's ellipsoid, times the rows, holds it."""
        return float((abs(self.centre) + len(self.rows) * abs(self.axes).sum(axis=0)).max())

    def moved(self, shift: np.ndarray, axes: np.ndarray) -> "Body":
        """The same set in the coordinates z for which y = shift + z @ axes."""
        rows = self.rows @ axes.T / (1 - self.rows @ shift)[:, None]
        scale = self.log_scale + np.linalg.slogdet(axes)[1]
        return Body(rows, self.centre + shift @ self.axes, axes @ self.axes, scale)

    def bare(self) -> "Body":
        """The set of the y themselves."""
        return Body(self.rows, np.zeros(self.dimension), np.eye(self.dimension))

    def slacks(self, points: np.ndarray) -> np.ndarray:
        """The slack of each row at each point. At the centre they are 1."""
        return 1 - (points - self.centre) @ self.inverse @ self.rows.T

    def checked(self, points: Any) -> np.ndarray:
        """A user's points as floats, if they are in the body up to rounding."""
        points = float_points(points, len(self.centre))
        with np.errstate(all="ignore"):
            offsets = points - self.centre
            allowed = (ALLOWANCE + 4 * self._noise.max(initial=0)) * self._sizes
            inside = (abs(offsets @ self.inverse @ self.axes - offsets) <= allowed).all(axis=1)
            inside &= (self.slacks(points) >= -ALLOWANCE - 4 * self._noise).all(axis=1)
        refuse_outside(points, inside, "the polytope")
        return points

    @cached_property
    def inverse(self) -> np.ndarray:
        """The matrix that takes x - centre to y. It relies most on the coordinates that floats resolve best."""
        q, r = np.linalg.qr((self.axes / self._sizes).T)
        return np.linalg.solve(r, q.T).T / self._sizes[:, None]

    @cached_property
    def _sizes(self) -> np.ndarray:
        """About how large each coordinate gets."""
        sizes = abs(self.centre) + abs(self.axes).sum(axis=0)
        return np.where(sizes > 0, sizes, 1.0)

    @cached_property
    def _noise(self) -> np.ndarray:
        """How much rounding a point's coordinates can change each slack."""
        return EPSILON * self._sizes @ abs(self.inverse @ self.rows.T)


def require_polytope(polytope: Any) -> None:
    """Refuse anything but a bounded `Polytope`."""
    if not isinstance(polytope, Polytope):
        raise InputError(f"polytope must be a Polytope, not {brief(polytope)}")
    polytope.require_bounded()


def centred(polytope: Polytope, inequalities: np.ndarray | None = None) -> Body:
    """The polytope about the analytic centre of these integer rows (b, -a) on its chart, by default the chart's own.

    Newton's method runs in floats. Whenever it has stretched the body enough to magnify their errors, its change of
    coordinates is applied to the exact rows, and it starts again from those.
    """
    require_polytope(polytope)
    chart = polytope.chart
    inequalities = np.column_stack([chart.b, -chart.A]) if inequalities is None else inequalities
    lifting, log_scale, d = chart.lifting, 0.0, chart.dimension
    (scale, *interior), _ = common_denominator([1, *chart.interior])
    change = np.diag(np.full(d + 1, scale, dtype=object))
    change[0, 1:] = interior
    for _ in range(100):
        change = integer_array(change)
        inequalities, lifting = product(inequalities, change.T), product(change, lifting)
        frame = _quotients(lifting[:, 1:], lifting[:1, :1])
        body = Body(-_quotients(inequalities[:, 1:], inequalities[:, :1]), frame[0], frame[1:], log_scale)
        if not d:
            return body
        with np.errstate(over="ignore"):
            shift, axes, accurate = _newton(body.rows)
        if not np.isfinite([shift, *axes]).all():
            raise InputError(_OUT_OF_RANGE)
        if accurate:
            return _resolved(_with_basis_first(body.moved(shift, axes)))
        log_scale += np.linalg.slogdet(axes)[1]
        homogeneous = np.block([[np.ones((1, 1)), shift], [np.zeros((d, 1)), axes]])
        change = np.array(common_denominator(map(Fraction, homogeneous.flat))[0], dtype=object).reshape(d + 1, d + 1)
    raise _too_thin("the polytope")


def _quotients(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """Integers divided, each with an error of a few roundings."""
    try:
        quotients = (numerators / denominators).astype(float)
        if abs(quotients).max(initial=0) < 1e290 and quotients.any(axis=0)[numerators.any(axis=0) != 0].all():
            return quotients
    except OverflowError:
        pass
    raise InputError(_OUT_OF_RANGE)


def _newton(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
    """The analytic centre of rows @ y <= 1 and the Dikin ellipsoid's axes, or steps towards them if floats fail."""
    d = rows.shape[1]
    units = 1 / abs(rows).max(axis=0)
    rows, shift, axes = rows * units, np.zeros(d), np.eye(d)
    current, slack = rows, np.ones(len(rows))
    for _ in range(200):
        stretch = np.linalg.inv(np.linalg.qr(np.vstack([current, 1e-12 * np.eye(d)]), mode="r"))
        current, axes = current @ stretch, stretch.T @ axes
        magnification = ((1 + abs(rows) @ (abs(shift) + abs(axes).max(axis=0))) / slack).max()
        step = -current.sum(axis=0)
        if magnification > 1e9 or step @ step < 1e-24 * magnification**2:
            break
        if slack.max() > 1e100:  # the far side may have been lost to underflow
            return shift * units, axes * units, False
        rates = current @ step
        length = _line_search(rates)
        shift, slack = shift + length * step @ axes, slack * (1 - length * rates)
        current /= (1 - length * rates)[:, None]
    return shift * units, axes * units, bool(magnification < 1e3)


def _line_search(rates: np.ndarray) -> float:
    """The power of two that gains most in the sum of log(1 - t·rate). Near the centre it is Newton's own, 1."""
    if rates @ rates < 0.1:
        return 1.0
    lengths = 2.0 ** np.arange(-20, 10)
    lengths = lengths[lengths * rates.max() < 0.99]
    return float(lengths[np.log1p(-np.outer(lengths, rates)).sum(axis=1).argmax()])


def _with_basis_first(body: Body) -> Body:
    return replace(body, rows=body.rows[scipy.linalg.qr(body.rows.T, mode="r", pivoting=True)[1]])


def _resolved(body: Body) -> Body:
    """The same body, if floats can tell its points apart in every direction."""
    widths = abs(body.axes).sum(axis=0)
    for j in np.flatnonzero((widths > 0) & (widths < LEAST_WIDTH * EPSILON * abs(body.centre))):
        raise _too_thin(f"coordinate {j}, near {body.centre[j]:.6g},")
    try:
        noise = body._noise.max()
    except np.linalg.LinAlgError:
        noise = math.inf
    if not noise * LEAST_WIDTH < 1:
        raise _too_thin("the polytope")
    return body


def _too_thin(what: str) -> InputError:
    return InputError(
        f"{what} has a width below the resolution of floats; shift or shear the coordinates, or make it an equation"
    )
