"""Regions of a polytope whose volumes are known in any dimension, with no triangulation.

For a uniform point x, two kinds of feature are uniform on [0, 1]:

- its position on the chord through x in any fixed direction;
- gauge^dimension about any inner point c, which is the volume of the polytope shrunk about c until x is on its edge.

Both depend on x through its slacks alone, and so on no choice of units.
"""

import itertools
from fractions import Fraction
from typing import Any

import numpy as np

from exact.polytopes import Polytope
from numeric.checks.digits import find_digits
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

ROUNDINGS, DRIFT = 8, 1e-10
"""A coordinate may be off by so many roundings of its float, plus this share of the polytope's width."""

AXES, OBLIQUE, CENTRES = 64, 6, 12
"""The most chord directions of each kind, and the most centres beside the middle one."""

CHORD_CUTS = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
CHORD_BANDS = ((0.005, 0.995), (0.05, 0.95), (0.2, 0.8), (0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9))
GAUGE_CUTS = (0.001, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99, 0.997, 0.999, 0.9999)

_TINY = 1e-200


class PolytopeSpace(Space):
    """The uniform law on a polytope. Each row is scaled so that its slack is 1 at `middle`."""

    def __init__(self, target: Polytope) -> None:
        super().__init__(target)
        target.require_bounded()
        chart, middle = target.chart, target.interior_point()
        self.dimension, self.middle = chart.dimension, np.array(middle, dtype=float)
        rows = [(target.A[i], target.b[i]) for i in chart.rows]
        self.rows = _unit_slack_rows(rows, middle).reshape(len(rows), len(middle))
        self.row_numbers = chart.rows
        self.equations = np.array([_unit_row(row[1:]) for row in chart.equations.tolist()]).reshape(-1, len(middle))
        self.regions, self.rates, self.centres, self.widths = [], [], [], np.zeros(len(middle))
        if self.dimension:
            self._choose_regions(chart.basis.astype(float), list(zip(chart.A.tolist(), chart.b.tolist())))

    def _choose_regions(self, basis: np.ndarray, rows: list[tuple[Any, Any]]) -> None:
        rates = _unit_slack_rows(rows, self.target.chart.interior)  # how fast each slack falls along each axis
        scales = np.abs(rates).max(axis=0)
        rates, basis = rates / scales, basis / scales[:, None]
        round_rates, triangle = np.linalg.qr(rates)  # axes along which the polytope is round
        round_basis = np.linalg.solve(triangle.T, basis)
        self.widths = np.abs(round_basis).sum(axis=0)
        rng = np.random.default_rng(OWN_SEED)
        axes = chord_axes(self.dimension, rng)
        mixes = rng.normal(size=(max(OBLIQUE, CENTRES // 2), self.dimension))
        chords = [*zip(axes @ basis, axes @ rates.T)]
        if self.dimension > 1:
            chords += zip(mixes[:OBLIQUE] @ round_basis, mixes[:OBLIQUE] @ round_rates.T)
        for direction, rate in chords:
            name = f"position on the chord along {direction_name(direction / np.abs(direction).max())}"
            self.regions += uniform_regions(name, len(self.rates), CHORD_CUTS, CHORD_BANDS)
            self.rates.append(rate)
        shifts = [0.95 * mix / (round_rates @ mix).max() for mix in (*mixes, *-mixes)] if self.dimension > 1 else []
        for shift in [np.zeros(self.dimension), *shifts]:
            name = f"gauge^{self.dimension} about {vector_name(self.middle + shift @ round_basis)}"
            self.regions += uniform_regions(name, len(self.rates) + len(self.centres), GAUGE_CUTS)
            self.centres.append(1 - round_rates @ shift)

    def read(self, draws: Any, rounding: float | None = 0) -> Draws:
        given = read_vectors(draws, len(self.middle))
        resolution = np.finfo(given.dtype if given.dtype.kind == "f" and given.itemsize < 8 else float).eps
        points = given.astype(float, copy=False)
        flat = Draws(points).flat
        digits = find_digits(flat) if rounding is None else None
        blur, broken = np.zeros(len(self.middle)), np.full(len(flat), -1)
        for first in range(0, len(flat), BLOCK):
            block = flat[first : first + BLOCK]
            errors = ROUNDINGS * float(resolution) * np.maximum(np.abs(block), self.widths) + DRIFT * self.widths
            errors += digits.errors(block) if digits else rounding or 0
            blur = np.maximum(blur, errors.max(axis=0))
            with np.errstate(over="ignore", invalid="ignore"):
                offsets = (block - self.middle).T
                holds = np.vstack(
                    [
                        self.rows @ offsets <= 1 + np.abs(self.rows) @ errors.T,
                        np.abs(self.equations @ offsets) <= np.abs(self.equations) @ (errors.T + _TINY),
                    ]
                )
            broken[first : first + BLOCK] = np.where(holds.all(axis=0), -1, holds.argmin(axis=0))
        if len(faults := broken[broken >= 0]):
            row = faults[0]
            cause = f"breaks inequality {self.row_numbers[row]}" if row < len(self.rows) else "breaks an equation"
            require(broken < 0, points, f"is outside the target: it {cause}")
        notes = (f"the draws were taken to be rounded, by up to {blur.max():.1g}",) if digits else ()
        return Draws(points, blur if (np.abs(self.rows) @ blur).max(initial=0) > 1e-8 else None, notes)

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


def _unit_slack_rows(rows: list[tuple[Any, Any]], point: tuple[Fraction, ...]) -> np.ndarray:
    """Each inequality's normal over its exact slack at the point."""
    slacks = [side - sum(a * x for a, x in zip(normal, point) if a) for normal, side in rows]
    return np.array(
        [[a / Fraction(slack) if a else 0 for a in row[0]] for row, slack in zip(rows, slacks)], dtype=float
    )


def _unit_row(row: list[int]) -> list[float]:
    largest = max(map(abs, row))
    return [x / largest for x in row]
