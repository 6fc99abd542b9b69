"""What the enlarged polytope keeps of each lattice point's cube, and whether rounding ever leaves a polytope."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from exact.errors import refuse_past
from exact.linalg.dense import product
from exact.numbers import integer_array
from exact.polytopes import Polytope
from exact.progress import progress
from exact.relaxation.rows import Inequality, Row, cube, normals, region, tightened
from exact.relaxation.uniform_sum import UniformSum

Cuts = tuple[tuple[tuple[int, ...], Fraction], ...]
"""The inequalities that cut one cube, written about its centre."""

COUNT_STEPS, VOLUME_STEPS, CDF_STEPS = 20_000, 1_000, 50
"""The steps charged for counting a region's points, for a cut cube's volume, and for one with a single cut."""

MOST_LISTED = 4_000_000
"""The most points that are listed at once."""


class Census:
    """Sorts the lattice points by how their cubes are cut, so that each shape's volume is computed once.

    A region with few points is listed. A larger one is split by the value of a row, and the parts are counted.
    """

    def __init__(self, rows: Sequence[Row], pushes: Sequence[Fraction], dimension: int, limit: int) -> None:
        self._rows, self._dimension, self._limit, self._steps = rows, dimension, limit, 0
        cutting = [(row, push) for row, push in zip(rows, pushes) if row.first_cut(push) <= row.top and row.radius]
        cutting.sort(key=lambda pair: pair[0].top - pair[0].first_cut(pair[1]))
        self._cutting = [row for row, _ in cutting]
        self._ends = [row.bound + push for row, push in cutting]
        self._clear = [row.first_cut(push) - 1 for row, push in cutting]  # stands for every value up to it
        self._law = functools.cache(lambda normal: UniformSum(normal, limit=limit))
        self._joint_volume = functools.cache(self._measure)

    @property
    def is_trivial(self) -> bool:
        """Whether plainly no cube is cut."""
        return not self._cutting

    def volumes(self) -> dict[Fraction, int]:
        """For each kept volume, the number of lattice points whose cube keeps that much."""
        shapes: Counter[tuple[int, ...]] = Counter()
        regions: list[tuple[list[Inequality], tuple[int, ...]]] = [(tightened(self._rows), ())]
        with progress("Counting the cut cubes") as advance:
            while regions:
                regions += self._survey(*regions.pop(), shapes)
                advance()
        volumes: Counter[Fraction] = Counter()
        groups = [(self._independent_cuts(values), count) for values, count in shapes.items()]
        distinct = {cuts for group, _ in groups for cuts in group}
        self._spend(sum(VOLUME_STEPS if len(cuts) > 1 else CDF_STEPS for cuts in distinct))
        with progress("Measuring the cut cubes", len(groups)) as advance:
            for group, count in groups:
                volumes[math.prod(map(self._joint_volume, group), start=Fraction(1))] += count
                advance()
        return dict(sorted(volumes.items()))

    def _survey(
        self, inequalities: list[Inequality], values: tuple[int, ...], shapes: Counter[tuple[int, ...]]
    ) -> list[tuple[list[Inequality], tuple[int, ...]]]:
        """Add the region's points, whose first rows have these values, to `shapes`; or give the parts to survey."""
        self._spend(COUNT_STEPS)
        points = region(inequalities, self._dimension).lattice_points()
        if not (count := points.count(1000 * self._limit)):
            return []
        if len(values) == len(self._cutting):
            shapes[values] += count
            return []
        row, clear = self._cutting[len(values)], self._clear[len(values)]
        parts = row.top - clear + 1
        if count <= min(MOST_LISTED, 5 * COUNT_STEPS * parts):
            self._spend(count // 5)
            self._tally(points.array(MOST_LISTED), shapes)
            return []
        self._refuse(self._steps + parts * COUNT_STEPS)
        layers = [([*inequalities, (row.normal, v), row.at_least(v)], (*values, v)) for v in range(row.top, clear, -1)]
        return [*layers, ([*inequalities, (row.normal, clear)], (*values, clear))]

    def _tally(self, points: np.ndarray, shapes: Counter[tuple[int, ...]]) -> None:
        matrix, clear = normals([row.normal for row in self._cutting], self._dimension).T, integer_array(self._clear)
        for start in range(0, len(points), 2**16):
            values = np.maximum(product(points[start : start + 2**16], matrix), clear)
            cut = (values > clear).any(axis=1)
            shapes.update(map(tuple, values[cut].tolist()))
            if not cut.all():
                shapes[tuple(self._clear)] += int((~cut).sum())
            self._refuse(self._steps + len(shapes) * CDF_STEPS)

    def _independent_cuts(self, values: Sequence[int]) -> list[Cuts]:
        """The cuts of a cube in groups that share no coordinate, whose volumes therefore multiply."""
        groups: list[tuple[set[int], Cuts]] = []
        for row, end, clear, value in zip(self._cutting, self._ends, self._clear, values):
            if value > clear:
                axes = {j for j, x in enumerate(row.normal) if x}
                joined = [group for group in groups if group[0] & axes]
                groups = [group for group in groups if not group[0] & axes]
                cuts = (*(cut for _, cuts in joined for cut in cuts), (row.normal, end - value))
                groups.append((axes.union(*(others for others, _ in joined)), cuts))
        return [cuts for _, cuts in groups]

    def _measure(self, cuts: Cuts) -> Fraction:
        if len(cuts) == 1:
            return self._law(cuts[0][0]).cdf(cuts[0][1])
        axes = [j for j in range(self._dimension) if any(normal[j] for normal, _ in cuts)]
        self._spend(2 ** len(axes) * len(axes))
        inequalities = [([normal[j] for j in axes], room) for normal, room in cuts]
        return region([*inequalities, *cube([0] * len(axes))], len(axes)).volume()

    def _spend(self, steps: int) -> None:
        self._steps += steps
        self._refuse(self._steps)

    def _refuse(self, steps: int) -> None:
        refuse_past(self._limit, steps, "measuring every cut cube takes over {} steps")


def is_neat(rows: Sequence[Row], polytope: Polytope, limit: int) -> bool:
    """Whether no lattice point outside the polytope has a cube that reaches into its interior.

    Such a point breaks a facet's inequality, and breaks none by the radius of a cube or more. So those are tried.
    """
    dimension = polytope.dimension
    rows = [row for row in rows if row.radius]
    farthest = [math.ceil(row.bound + row.radius) - 1 for row in rows]
    if all(far == row.top for row, far in zip(rows, farthest)):
        return True
    halo = [(row.normal, far) for row, far in zip(rows, farthest)]
    inside = [(row.normal, row.bound) for row in rows]
    facets = [Row.of(polytope.A[i], polytope.b[i]) for i in polytope.facet_rows()]
    candidates = [iter(region([*halo, row.at_least(row.top + 1)], dimension).lattice_points()) for row in facets]
    in_turn = (point for batch in itertools.zip_longest(*candidates) for point in batch if point is not None)
    with progress("Trying the points outside") as advance:
        for tried, point in enumerate(in_turn):
            refuse_past(limit, tried * VOLUME_STEPS, "deciding whether the polytope is neat takes over {} steps")
            if region(inside + cube(point), dimension).dimension == dimension:
                return False
            advance()
    return True
