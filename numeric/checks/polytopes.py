"""Regions of a polytope whose volumes are known in any dimension, with no triangulation.

For a uniform point x, two kinds of feature are uniform on [0, 1]:

- its position on the chord through x in any fixed direction;
- gauge^dimension about any inner point c, which is the volume of the polytope shrunk about c until x is on its edge.

Both depend on x through its slacks alone, and so on no choice of units.
"""

import itertools
import operator
from fractions import Fraction
from typing import Any

import numpy as np

from exact.linalg.dense import product
from exact.polytopes import Polytope
from numeric.checks.digits import find_digits, were_singles
from numeric.checks.regions import (
    BLOCK,
    OWN_SEED,
    Draws,
    Space,
    direction_name,
    read_vectors,
    require,
    uniform_regions,
    vector_name,
)
from numeric.walks.polytopes.bodies import Body, centred

ROUNDINGS, DRIFT = 8, 1e-10
"""A coordinate may be off by so many roundings of its float, plus this share of the polytope's width."""

SHORT_DRIFT = 1e-4
"""That share for floats shorter than doubles on a flat polytope, where nothing pulls a walk back to its equations."""

AXES, OBLIQUE = 64, 6
"""The most chords along coordinate axes, and the number in other directions. Each of those also gives two centres."""

CHORD_CUTS = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
CHORD_BANDS = ((0.005, 0.995), (0.05, 0.95), (0.2, 0.8), (0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9))
GAUGE_CUTS = (0.001, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99, 0.997, 0.999, 0.9999)

_TINY = 1e-200


class PolytopeSpace(Space):
    """The uniform law on a polytope. Each row is scaled so that its slack is 1 at the analytic centre, `middle`."""

    def __init__(self, target: Polytope) -> None:
        super().__init__(target)
        body = centred(target)
        self.dimension, self.middle, self.widths = body.dimension, body.centre, np.abs(body.axes).sum(axis=0)
        self.rows = body.rows @ body.inverse.T if body.dimension else np.zeros((0, len(self.middle)))
        self.equations = _unit_rows(target.chart.equations[:, 1:])
        self.regions = []
        self.rates: list[np.ndarray] = []  # for each chord's direction, how fast each slack falls
        self.centres: list[np.ndarray] = []  # the slacks at each centre
        if self.dimension:
            self._choose_regions(body)

    def _choose_regions(self, body: Body) -> None:
        rng = np.random.default_rng(OWN_SEED)
        directions = _unit_rows(product(chord_axes(self.dimension, rng), self.target.chart.basis))
        mixes = rng.normal(size=(OBLIQUE if self.dimension > 1 else 0, self.dimension))
        for direction, y in [*zip(directions, directions @ body.inverse), *zip(mixes @ body.axes, mixes)]:
            name = f"position on the chord along {direction_name(direction / np.abs(direction).max())}"
            self.regions += uniform_regions(name, len(self.rates), CHORD_CUTS, CHORD_BANDS)
            rate = body.rows @ (y / np.abs(y).max())
            self.rates.append(np.where(np.abs(rate) > 1e-13 * np.abs(rate).max(), rate, 0))
        for y in [np.zeros(self.dimension), *(0.95 * mix / (body.rows @ mix).max() for mix in (*mixes, *-mixes))]:
            name = f"gauge^{self.dimension} about {vector_name(self.middle + y @ body.axes)}"
            self.regions += uniform_regions(name, len(self.rates) + len(self.centres), GAUGE_CUTS)
            self.centres.append(1 - body.rows @ y)

    def read(self, draws: Any, rounding: float | None = 0) -> Draws:
        given = read_vectors(draws, len(self.middle))
        points = given.astype(float, copy=False)
        flat = Draws(points).flat
        digits = find_digits(flat) if rounding is None else None
        is_short = given.dtype.kind == "f" and given.itemsize < 8
        kind: Any = given.dtype if is_short else np.dtype(np.float32 if were_singles(flat, digits) else float)
        drift = SHORT_DRIFT * self.widths * (kind.itemsize < 8 and len(self.equations) > 0)
        blur, inside = np.zeros(len(self.middle)), np.empty((2, len(flat)), dtype=bool)
        for first in range(0, len(flat), BLOCK):
            block = flat[first : first + BLOCK]
            errors = ROUNDINGS * float(np.finfo(kind).eps) * np.maximum(np.abs(block), self.widths) + drift
            errors += digits.errors(block) if digits else rounding or _TINY
            blur = np.maximum(blur, errors.max(axis=0))
            errors += DRIFT * self.widths
            with np.errstate(over="ignore", invalid="ignore"):
                offsets = (block - self.middle).T
                inside[:, first : first + BLOCK] = (
                    (np.abs(self.equations @ offsets) <= np.abs(self.equations) @ errors.T).all(axis=0),
                    (self.rows @ offsets - np.abs(self.rows) @ errors.T <= 1).all(axis=0),
                )
        require(inside[0], points, "is outside the target: it breaks an equation")
        if not inside[1].all():
            require(inside[1], points, f"is outside the target: it breaks {self._worst_row(flat[inside[1].argmin()])}")
        notes = (f"the draws were taken to be rounded, by up to {blur.max():.1g}",) if digits else ()
        return Draws(points, blur if (np.abs(self.rows) @ blur).max(initial=0) > 1e-8 else None, notes)

    def _worst_row(self, point: np.ndarray) -> str:
        """The inequality that the ray from the middle to this point meets first."""
        middle = [Fraction(x) for x in self.middle.tolist()]
        ray = [Fraction(x) - c for x, c in zip(point.tolist(), middle)]

        def nearness(i: int) -> Fraction:
            row = self.target.A[i]
            return sum(map(operator.mul, row, ray)) / (self.target.b[i] - sum(map(operator.mul, row, middle)))

        return f"inequality {max(self.target.chart.rows, key=nearness)}"

    def features(self, points: np.ndarray, blur: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        slacks = 1 - self.rows @ (points - self.middle).T
        if blur is None:
            behind, ahead, volumes = self._measure(slacks)
            return (exact := np.vstack([behind / (behind + ahead), volumes])), exact
        errors = (np.abs(self.rows) @ blur)[:, None]
        least_behind, least_ahead, most_volumes = self._measure(slacks - errors)
        most_behind, most_ahead, least_volumes = self._measure(slacks + errors)
        return (
            np.vstack([least_behind / (least_behind + most_ahead), least_volumes]),
            np.vstack([most_behind / (most_behind + least_ahead), most_volumes]),
        )

    def _measure(self, slacks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        slacks = np.maximum(slacks, _TINY)
        depths = np.array([reach(slacks, centre) for centre in self.centres]).reshape(-1, slacks.shape[1])
        return *chord_ends(slacks, self.rates), np.maximum(1 - depths, 0) ** self.dimension

    def coordinates(self, points: np.ndarray) -> np.ndarray:
        return self.rows @ (points - self.middle).T

    def mass(self, point: np.ndarray) -> float:
        return 0.0 if self.dimension else 1.0

    def explain(self, draws: Draws) -> tuple[str, ...]:
        if self.dimension > 6 or len(self.rows) > 24:
            return ()
        mean = np.array(self.target.mean(), dtype=float)
        return (f"the mean of the draws is {vector_name(draws.flat.mean(axis=0))}, against {vector_name(mean)}",)


def chord_axes(dimension: int, rng: np.random.Generator) -> np.ndarray:
    """Unit vectors, and the differences of neighbouring ones, which show coordinates that move together."""
    units = np.eye(dimension, dtype=np.int64)
    units = units[np.sort(rng.permutation(dimension)[:AXES])]
    return np.array([*units, *(a - b for a, b in itertools.pairwise(units))])


def chord_ends(slacks: np.ndarray, rates: Any) -> tuple[np.ndarray, np.ndarray]:
    """For each direction (a row of `rates`) and point (a column of `slacks`), the room behind it and ahead of it."""
    ends = np.array([[reach(slacks, -rate), reach(slacks, rate)] for rate in rates]).reshape(-1, 2, slacks.shape[1])
    return ends[:, 0], ends[:, 1]


def reach(slacks: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """How long until a slack is 0, if each falls at its rate."""
    least = np.full(slacks.shape[1], np.inf)
    for i in np.flatnonzero(rate > _TINY):
        np.minimum(least, slacks[i] / rate[i], out=least)
    return least


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    """Rows of exact numbers of any size as floats, each divided by its largest entry."""
    return (rows / np.abs(rows).max(axis=1, keepdims=True, initial=0)).astype(float)
