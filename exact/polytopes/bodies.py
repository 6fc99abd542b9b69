"""A bounded polytope in coordinates where it is full-dimensional, and the choice of method for each question."""

import functools
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exact.errors import LimitError, refuse_past
from exact.linalg.dense import product
from exact.numbers import integer_array
from exact.polytopes.charts import Chart, Flat, primitive_rows
from exact.polytopes.conversion import corners, essential_rows
from exact.polytopes.decompositions import Cones, Pyramids, Simplices
from exact.polytopes.descent import descend
from exact.polytopes.description import extreme_rays
from exact.polytopes.listing import points
from exact.polytopes.moments import Monomial, Series
from exact.polytopes.pivoting import Section
from exact.polytopes.race import Job, interleave, race


@dataclass(frozen=True, eq=False)
class Triangulation:
    """Simplices that cover a polytope without overlap, as rows of indices into `points`, with their lattice volumes."""

    points: list[tuple[Fraction, ...]]
    simplices: np.ndarray
    volumes: list[Fraction]

    def __repr__(self) -> str:
        return f"<Triangulation: {len(self.simplices):,} simplices on {len(self.points):,} points>"


class Body(ABC):
    """A polytope of positive dimension in coordinates y, which are `scale` times those of its flat."""

    def __init__(self, flat: Flat, section: Section, scale: int = 1) -> None:
        self.section, self.scale, self.dimension = section, scale, flat.dimension
        self.lifting = flat.lifting
        if scale > 1:
            self.lifting = integer_array([[scale * x for x in flat.lifting[0].tolist()], *flat.lifting[1:].tolist()])

    @abstractmethod
    def vertices(self, limit: int) -> np.ndarray:
        """The vertices as rows (t, t·x)."""

    @abstractmethod
    def _decomposition(self, functions: np.ndarray, limit: int) -> Job[Cones | Pyramids | Simplices]:
        """Any decomposition."""

    @abstractmethod
    def _triangulation(self, limit: int) -> Job[Pyramids | Simplices]:
        """A decomposition without signs."""

    def integrals(self, monomials: set[Monomial], limit: int) -> dict[Monomial, Fraction]:
        """The integrals of at least these monomials in x, in the lattice measure."""
        series, d = Series(monomials), self.dimension
        functions = self.lifting[:, 1 : None if series.degree else 1]
        pieces = race("Decomposing", self._decomposition(functions, limit))
        if isinstance(pieces, Pyramids):  # each face keeps a word for each monomial
            refuse_past(
                limit, len(pieces.graph.depths) * len(series) // 8, "the moments of the faces are worth {} pieces"
            )
        sums = pieces.sums(series, functions)
        stretch = int(self.lifting[0, 0])
        return {
            powers: total
            * math.prod(map(math.factorial, powers))
            / (math.factorial(d + sum(powers)) * self.scale**d * stretch ** sum(powers))
            for powers, total in zip(series.monomials, sums)
        }

    def triangulation(self, limit: int) -> Triangulation:
        """A triangulation with at most `limit` simplices."""
        try:
            pieces = race("Triangulating", self._triangulation(limit))
        except LimitError as error:  # one of the limits on the way, which follow from this one
            size = str(error).partition(", past")[0]
            raise LimitError(
                f"{size}, so triangulating is past the limit of {limit:,}; pass a larger `limit`"
            ) from None
        rows, indices, tops, bottoms = pieces.simplices(limit)
        unit = math.factorial(self.dimension) * self.scale**self.dimension
        volume = functools.cache(lambda top, bottom: Fraction(top, unit * bottom))
        volumes = list(map(volume, tops.tolist(), bottoms.tolist()))
        return Triangulation(points(product(rows, self.lifting)), indices, volumes)


class SystemBody(Body):
    """A body given by inequalities."""

    def __init__(self, chart: Chart) -> None:
        # Fractional sides can be cleared row by row, which inflates every minor, or all at once by scaling y.
        A, b, scale = chart.A, chart.b, 1
        divisors = np.abs(np.gcd.reduce(A, axis=1)).tolist()
        if 1 < math.lcm(*divisors) <= math.prod(sorted(divisors)[-chart.dimension :]):
            scale = math.lcm(*divisors)
            A, b = primitive_rows(A), integer_array([x * scale // k for x, k in zip(b.tolist(), divisors)])
        super().__init__(chart, Section.of_system(A, b, [scale * y for y in chart.interior]), scale)

    def vertices(self, limit: int) -> np.ndarray:
        return race("Listing vertices", corners(self.section, self.lifting, limit, "vertices"))

    def _decomposition(self, functions: np.ndarray, limit: int) -> Job[Cones | Pyramids]:
        def by_descent() -> Job[Pyramids]:
            vertices = yield from extreme_rays(self.section.rows, _most_rays(limit))
            return Pyramids((yield from descend(self.section.rows, vertices, limit)))

        return interleave(Cones.of_section(self.section, functions, limit), by_descent())

    def _triangulation(self, limit: int) -> Job[Pyramids]:
        n, rows = self.dimension + 1, self.section.rows
        vertices = yield from corners(self.section, np.eye(n, dtype=np.int64), limit + n, "vertices")
        return Pyramids((yield from descend(rows, primitive_rows(vertices), limit * n + 10_000)))


class PointBody(Body):
    """A body given by distinct points, as rows (t, t·x)."""

    def __init__(self, flat: Flat, generators: np.ndarray) -> None:
        self._generators = generators
        super().__init__(flat, Section.polar_to(flat.lower_rows(generators)))

    def vertices(self, limit: int) -> np.ndarray:
        found = self._generators[essential_rows(self.section, True, limit)]
        refuse_past(limit, len(found), "the polytope has {} vertices")
        return found

    def facets(self, limit: int) -> np.ndarray:
        """The facets as primitive rows (b, -a) in y."""
        whole = np.eye(self.dimension + 1, dtype=np.int64)
        return primitive_rows(race("Listing facets", corners(self.section, whole, limit, "facets")))

    def _decomposition(self, functions: np.ndarray, limit: int) -> Job[Pyramids | Simplices]:
        return self._triangulation(limit)

    def _triangulation(self, limit: int) -> Job[Pyramids | Simplices]:
        def by_descent() -> Job[Pyramids]:
            facets = yield from extreme_rays(self.section.rows, _most_rays(limit))
            return Pyramids((yield from descend(facets, self.section.rows, limit + 10_000)))

        return interleave(Simplices.of_points(self.section, limit), by_descent())


def _most_rays(limit: int) -> int:
    """A ray on the way to a descent takes the memory of several pieces."""
    return limit // 8 + 10_000
