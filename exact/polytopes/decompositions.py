"""Three ways to cut a full-dimensional polytope into simplices, each of which gives the sums of `moments`.

Points are integer rows (t, t·y). Volumes are determinants in y, and monomials are taken in x = (1, y) @ `functions`.
"""

import contextlib
import math
import random
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from exact.errors import refuse_past
from exact.linalg.dense import height, product
from exact.linalg.modular import Modulus
from exact.numbers import integer_array
from exact.polytopes import moments
from exact.polytopes.descent import FaceGraph
from exact.polytopes.moments import SLOW, Series, denominator_bound, exact_sum, ratios, reconstruct, words
from exact.polytopes.pivoting import Bases, Section, Tally
from exact.polytopes.placing import place
from exact.polytopes.race import Job

_KEPT_NUMBERS = 30_000_000
"""Past so many numbers the cones are not stored, and a second search adds them up."""

_FEW_PRIMES = 50
"""With more primes than this, adding the cones' volumes as fractions is quicker."""


class Simplices(NamedTuple):
    """A triangulation, with each determinant as a numerator and a denominator."""

    points: np.ndarray
    indices: np.ndarray
    tops: np.ndarray
    bottoms: np.ndarray

    @staticmethod
    def of_points(polar: Section, limit: int) -> Job["Simplices"]:
        """The placing triangulation if it can be had, and otherwise that from reverse search."""
        with contextlib.suppress(OverflowError):
            return Simplices._of(polar.rows, *(yield from place(polar.rows, limit)))
        return (yield from Simplices.of_polar(polar, limit))

    @staticmethod
    def of_polar(polar: Section, limit: int) -> Job["Simplices"]:
        """Join the first point to each simplex of the boundary that is not level with it."""
        points, runs, tally = polar.rows, [], Tally(limit, "the triangulation has at least {} simplices")
        for run in polar.bases(watched=points[:1]):
            solid = run.values[:, 0] != 0
            runs.append((run.rows[solid], run.values[solid, 0]))
            tally.add(len(runs[-1][0]), run)
            yield run.waste
        bases, tops = map(np.concatenate, zip(*runs))
        return Simplices._of(points, np.column_stack([np.zeros(tally.count, np.int32), bases]), tops)

    @staticmethod
    def _of(points: np.ndarray, indices: np.ndarray, determinants: np.ndarray) -> "Simplices":
        if height(points[:, 0]) == 1:
            return Simplices(points, indices, determinants, np.ones(len(indices), np.int64))
        return Simplices(points, indices, determinants, points[:, 0].astype(object)[indices].prod(axis=1))

    def simplices(self, limit: int) -> "Simplices":
        """The triangulation itself."""
        refuse_past(limit, len(self.indices), "the triangulation has {} simplices")
        return self

    def sums(self, series: Series, functions: np.ndarray) -> list[Fraction]:
        """The sum for each monomial of the series."""
        if not series.degree:
            if height(self.bottoms) == 1:
                return [Fraction(sum(self.tops.tolist()))]
            return [exact_sum(self.tops.tolist(), self.bottoms.tolist())]
        values = product(self.points, functions)

        def residues(_: None, m: Modulus) -> np.ndarray:
            points, weights = ratios(values, self.points[:, 0], m), ratios(self.tops[:, None], self.bottoms, m).ravel()
            run = moments.simplex_sums.sized(SLOW * self.indices.size * len(series.steps))
            return run(points, self.indices, weights, series.steps, len(series), m)

        return reconstruct(lambda: [None], residues, *_bounds(self.points, values, series.degree))


class Pyramids(NamedTuple):
    """The triangulation whose simplices are the paths through a face graph."""

    graph: FaceGraph

    def simplices(self, limit: int) -> Simplices:
        """The paths, listed."""
        points, depths, apexes, starts, bases, heights = self.graph
        degrees, paths = np.diff(starts), np.ones(len(depths), dtype=object)
        owners = np.repeat(np.arange(len(depths)), degrees)
        paths[degrees > 0] = 0
        for depth in reversed(range(points.shape[1] - 1)):
            level = depths[owners] == depth
            np.add.at(paths, owners[level], paths[bases[level]])
        refuse_past(limit, paths[0], "the triangulation has {} simplices")
        faces, tops, bottoms = np.zeros((1, 1), np.int32), np.ones(1, dtype=object), np.ones(1, dtype=object)
        for _ in range(points.shape[1] - 1):
            counts = degrees[faces[:, -1]]
            stems = np.repeat(np.arange(len(faces)), counts)
            edges = np.arange(len(stems)) + (starts[faces[:, -1]] - np.cumsum(counts) + counts)[stems]
            faces = np.column_stack([faces[stems], bases[edges]])
            tops, bottoms = tops[stems] * heights[0][edges], bottoms[stems] * heights[1][edges]
        return Simplices(points, apexes[faces], tops, bottoms)

    def sums(self, series: Series, functions: np.ndarray) -> list[Fraction]:
        """The sum for each monomial of the series."""
        points, depths, apexes, starts, bases, (tops, bottoms) = self.graph
        values, faces = product(points, functions), np.argsort(-depths)

        def residues(_: None, m: Modulus) -> np.ndarray:
            arguments = faces, apexes, starts, bases, ratios(tops[:, None], bottoms, m).ravel(), series.steps
            run = moments.pyramid_sums.sized(SLOW * len(bases) * (points.shape[1] + len(series) + len(series.steps)))
            return run(ratios(values, points[:, 0], m), *arguments, len(series), m)

        return reconstruct(lambda: [None], residues, *_bounds(points, values, series.degree))


class Cones(NamedTuple):
    """Lawrence's decomposition: a signed simplex for each feasible basis, cut from its cone by a generic plane."""

    section: Section
    traced: np.ndarray  # the objective that defines the plane, then the functions
    runs: list[Bases] | None
    determinants: Counter[int]
    size: int  # a bound on d! times the volume
    reach: int  # a bound on the functions

    @staticmethod
    def of_section(section: Section, functions: np.ndarray, limit: int) -> Job["Cones"]:
        """Search the bases, and again with larger weights whenever the plane turns out parallel to an edge."""
        d, rng = len(section.root), random.Random(0)
        least = 2 ** min(2 * d + 8, 24)
        while True:
            weights = [rng.randrange(least, 2 * least) for _ in range(d)]
            traced = integer_array(np.vstack([section.objective(weights), functions.T]))
            runs, determinants, depth, reach = [], Counter[int](), 0, 0
            tally = Tally(limit, "the polytope has at least {} vertex cones")
            for run in section.bases(traced=traced):
                if not run.slopes[:, 0, :d].all():
                    break
                tally.add(len(run.rows), run)
                runs.append(run)
                if tally.count * run.bulk * traced.size > _KEPT_NUMBERS:
                    runs.clear()
                determinants.update(run.determinants.tolist())
                depth = max(depth, height(run.slopes[:, 0, d] // run.determinants))
                reach = max(reach, height(run.slopes[:, 1:, d] // run.determinants[:, None]) + 1)
                yield run.waste
            else:
                size = depth**d // math.prod(weights) + 1  # the root's cone, cut at that depth, holds the polytope
                return Cones(section, traced, runs or None, determinants, size, reach)
            least <<= 10

    def sums(self, series: Series, functions: np.ndarray) -> list[Fraction]:
        """The sum for each monomial of the series, in the functions that were traced."""
        d = len(self.section.root)
        denominator = denominator_bound(self.determinants, d, series.degree)
        size = self.size * ((d + series.degree) * self.reach) ** series.degree
        if not series.degree and (self.determinants.total() < 100 or denominator.bit_length() > 61 * _FEW_PRIMES):
            return [_volume_by_fractions(self._runs())]
        return reconstruct(self._runs, lambda run, m: _cone_residues(run, series, m), denominator, size)

    def _runs(self) -> Iterable[Bases]:
        return self.runs or self.section.bases(traced=self.traced)


def _volume_by_fractions(runs: Iterable[Bases]) -> Fraction:
    tops, bottoms = [], []
    for run in runs:
        for determinant, (*slopes, value) in zip(run.determinants.tolist(), run.slopes[:, 0].tolist()):
            tops.append((-value) ** len(slopes))
            bottoms.append(math.prod(slopes, start=determinant))
    return exact_sum(tops, bottoms)


def _cone_residues(run: Bases, series: Series, m: Modulus) -> np.ndarray:
    determinants, slopes = words(run.determinants, m), words(run.slopes, m)
    if not series.degree:
        return np.array([moments.lawrence_sum.sized(SLOW * slopes.size)(determinants, slopes[:, 0], m)])
    count, _, corners = slopes.shape
    divisors = np.column_stack([slopes[:, 0, :-1], determinants])
    inverses = ratios(np.ones((divisors.size, 1), np.int64), divisors.ravel(), m).reshape(divisors.shape)
    points, weights = moments.cone_simplices.sized(SLOW * slopes.size)(slopes, inverses, m)
    indices = np.arange(count * corners, dtype=np.int32).reshape(count, corners)
    add_up = moments.simplex_sums.sized(SLOW * indices.size * len(series.steps))
    return add_up(points.reshape(indices.size, slopes.shape[1] - 1), indices, weights, series.steps, len(series), m)


def _bounds(points: np.ndarray, values: np.ndarray, degree: int) -> tuple[int, int]:
    """A common denominator of the sums over the hull of these points, and a bound on their size."""
    d, scales = points.shape[1] - 1, points[:, :1]
    floors = points[:, 1:] // scales
    box = math.prod(high - low + 1 for high, low in zip(floors.max(axis=0).tolist(), floors.min(axis=0).tolist()))
    size = math.factorial(d) * box * ((d + degree) * (height(values // scales) + 1)) ** degree
    return denominator_bound(Counter(scales.ravel().tolist()), d, degree), size
