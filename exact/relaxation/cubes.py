"""What the enlarged polytope keeps of each lattice point's cube."""

import functools
import itertools
import math
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from exact.counting import LatticePoints
from exact.errors import LimitError, refuse_past
from exact.linalg.dense import product
from exact.numbers import integer_array
from exact.progress import progress
from exact.relaxation.rows import Inequality, Row, cube, normals, region, tightened
from exact.relaxation.uniform_sum import UniformSum

Cuts = tuple[tuple[tuple[int, ...], Fraction], ...]
"""Inequalities that cut one cube, written about its centre."""

COUNT_STEPS, VOLUME_STEPS, CDF_STEPS = 20_000, 1_000, 50
"""The least steps charged for counting a region's points, for a cut cube's volume, and for one with a single cut."""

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
        self._depths = [row.top - clear for row, clear in zip(self._cutting, self._clear)]  # in layers
        self._splits: list[tuple[int, int, int]] = []  # each under way: the steps before it, layers begun and left
        self._law = functools.cache(lambda normal: UniformSum(normal, limit=limit))
        self._shapes: Counter[tuple[int, ...]] = Counter()
        self._factors: dict[tuple[int, ...], list[Cuts]] = {}
        self._to_measure: set[Cuts] = set()

    @property
    def is_trivial(self) -> bool:
        """Whether plainly no cube is cut."""
        return not self._cutting

    def volumes(self) -> dict[Fraction, int]:
        """For each kept volume, the number of lattice points whose cube keeps that much."""
        with progress("Counting the cut cubes") as advance:
            self._survey(tightened(self._rows), (), advance)
        measures: dict[Cuts, Fraction] = {}
        with progress("Measuring the cut cubes", len(self._to_measure)) as advance:
            for cuts in self._to_measure:
                measures[cuts] = self._measure(cuts)
                advance()
        volumes: Counter[Fraction] = Counter()
        for values, count in self._shapes.items():
            volumes[math.prod((measures[cuts] for cuts in self._factors[values]), start=Fraction(1))] += count
        return dict(sorted(volumes.items()))

    def _survey(self, inequalities: list[Inequality], values: tuple[int, ...], advance: Callable[[], None]) -> None:
        """Record the shapes in a region on which the first cutting rows have these values."""
        while True:
            advance()
            points, k = region(inequalities, self._dimension).lattice_points(), len(values)
            if not (count := self._count(points, sum(self._depths[k:]))):
                return
            if k == len(self._cutting):
                return self._record(values, count)
            listing = count * (self._dimension + len(self._cutting)) // 50
            if count <= MOST_LISTED and listing <= 3 * (self._depths[k] + 1) * COUNT_STEPS:
                self._spend(listing)
                return self._tally(points.array(MOST_LISTED))
            row, clear, start = self._cutting[k], self._clear[k], self._steps
            for begun, v in enumerate(range(row.top, clear, -1), 1):
                self._splits.append((start, begun, v - clear - 1))
                self._survey([*inequalities, (row.normal, v), row.at_least(v)], (*values, v), advance)
                self._splits.pop()
            inequalities, values = [*inequalities, (row.normal, clear)], (*values, clear)

    def _count(self, points: LatticePoints, layers: int) -> int:
        """The count, charged at the first of some growing allowances that suffices.

        A long one is not tried if there is no room for as long a count of each of the region's `layers`.
        """
        if self.is_trivial:
            return points.count(1000 * self._limit)  # counting's own steps are nanoseconds
        steps = COUNT_STEPS
        while True:
            self._spend(steps, steps * layers if 50 * steps > self._limit else 0)
            try:
                return points.count(3000 * steps)
            except LimitError:
                steps *= 3

    def _tally(self, points: np.ndarray) -> None:
        matrix, clear = normals([row.normal for row in self._cutting], self._dimension).T, integer_array(self._clear)
        for start in range(0, len(points), 2**14):
            values = np.maximum(product(points[start : start + 2**14], matrix), clear)
            varying = np.flatnonzero((values != values[0]).any(axis=0))
            places = itertools.accumulate((self._depths[k] + 1 for k in varying), operator.mul, initial=1)
            keys = product(values[:, varying] - clear[varying], integer_array(list(places)[:-1]).reshape(-1, 1))
            _, first, counts = np.unique(keys, return_index=True, return_counts=True)
            for shape, count in zip(values[first].tolist(), counts.tolist()):
                self._record(tuple(shape), count)

    def _record(self, values: tuple[int, ...], count: int) -> None:
        """Add points of one shape. Its volume is paid for now, so that a refusal comes early."""
        if values not in self._factors:
            self._factors[values] = self._independent_cuts(values)
            self._spend(CDF_STEPS)
            for cuts in set(self._factors[values]) - self._to_measure:
                self._to_measure.add(cuts)
                size = len(_axes(cuts))
                self._spend(VOLUME_STEPS + 5 * size * 2**size if len(cuts) > 1 else CDF_STEPS)
        self._shapes[values] += count

    def _independent_cuts(self, values: Sequence[int]) -> list[Cuts]:
        """The cuts of a cube in groups that share no coordinate, whose volumes therefore multiply."""
        groups: list[Cuts] = []
        for row, end, clear, value in zip(self._cutting, self._ends, self._clear, values):
            if value > clear:
                joined = [cuts for cuts in groups if any(row.normal[j] for j in _axes(cuts))]
                groups = [cuts for cuts in groups if cuts not in joined]
                groups.append((*itertools.chain(*joined), (row.normal, end - value)))
        return groups

    def _measure(self, cuts: Cuts) -> Fraction:
        if len(cuts) == 1:
            return self._law(cuts[0][0]).cdf(cuts[0][1])
        axes = _axes(cuts)
        inequalities = [([normal[j] for j in axes], room) for normal, room in cuts]
        return region([*inequalities, *cube([0] * len(axes))], len(axes)).volume()

    def _spend(self, steps: int, ahead: int = 0) -> None:
        """Account for work. The layers still to come are expected to cost as much as those begun."""
        self._steps += steps
        expected = self._steps
        for start, begun, left in reversed(self._splits):
            expected += (expected - start) * left // begun
        refuse_past(self._limit, expected + ahead, "measuring every cut cube takes about {} steps or more")


def _axes(cuts: Cuts) -> list[int]:
    """The coordinates that the cuts involve."""
    return [j for j, column in enumerate(zip(*(normal for normal, _ in cuts))) if any(column)]
