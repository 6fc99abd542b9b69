"""`Polytope`: the solutions of rational inequalities and equations, or the hull of rational points."""

import itertools
import math
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from exact.display import brief, text
from exact.errors import InputError, UnboundedError, refuse_past
from exact.linalg.dense import product
from exact.numbers import integer, integer_array, primitive, rational
from exact.polytopes import simplex
from exact.polytopes.arguments import common_width, homogeneous, read_polynomial, read_rows, read_system, read_vector
from exact.polytopes.bodies import Body, SystemBody, Triangulation
from exact.polytopes.charts import Chart, Flat, Point, primitive_rows
from exact.polytopes.conversion import essential_rows, generators_of
from exact.polytopes.halfspaces import find_chart, find_ray, independent_blocks, mapped_system
from exact.polytopes.listing import product_points, sorted_points
from exact.polytopes.moments import Monomial
from exact.polytopes.notation import system_latex
from exact.polytopes.pivoting import Section

if TYPE_CHECKING:
    from exact.counting import LatticePoints

MAX_LISTED = 2_000_000
"""The default limit on the vertices, facets or simplices in a listing."""

MAX_PIECES = 20_000_000
"""The default limit on the cones, pyramids or simplices behind a volume or an integral."""


class Optimum(NamedTuple):
    """The best value of a linear function, and a point that attains it: a vertex, if the set has any."""

    value: Fraction
    point: Point

    def __repr__(self) -> str:
        return f"Optimum(value={text(self.value)}, point={text(self.point)})"


class Polytope:
    """The set of x with `A @ x <= b`, and with `E @ x == f` if `equations=(E, f)`.

    It may be empty, flat or unbounded. Its shape is found by linear programming, and vertices are listed only for
    the questions that need them. Its shape and integrals are remembered, so treat it as immutable.

    >>> P = Polytope([[-1, 0], [0, -1], [1, 2]], [0, 0, 2])
    >>> P.dimension, P.volume(), P.mean()
    (2, Fraction(1, 1), (Fraction(2, 3), Fraction(1, 3)))
    """

    generators: np.ndarray | None = None
    """For the hull of points, those points as distinct primitive integer rows (t, t·x)."""

    def __init__(self, A: Any, b: Any, equations: Any = None) -> None:
        if not (equations is None or (isinstance(equations, tuple | list) and len(equations) == 2)):
            raise InputError(f"equations must be a pair (E, f), not {brief(equations)}")
        rows, sides, width = read_system(A, b, "Ab")
        E, f = equations or ([], [])
        E, f, other = read_system(E, f, "Ef")
        self.ambient_dimension = n = common_width(A=width, E=other)
        self._given = rows, sides, E, f
        self._system = homogeneous(sides, rows, n, -1), homogeneous(f, E, n, -1)

    @staticmethod
    def from_points(points: Any, rays: Any = (), limit: int = MAX_LISTED) -> "Polytope":
        """The convex hull of these points, plus any sums of `rays`; with rays, at most `limit` facets are found."""
        from exact.polytopes.hull import hull_of

        (rows, width), (directions, other) = read_rows(points, "points"), read_rows(rays, "rays")
        n = common_width(points=width, rays=other)
        return hull_of(homogeneous([1] * len(rows) + [0] * len(directions), rows + directions, n), _read_limit(limit))

    @staticmethod
    def from_slacks(inequalities: np.ndarray, equations: np.ndarray) -> "Polytope":
        """The set on which the rows (b, -a) times (1, x) are non-negative, or zero, as in a cdd file."""
        return Polytope(-inequalities[:, 1:], inequalities[:, 0], (-equations[:, 1:], equations[:, 0]))

    def __repr__(self) -> str:
        inequalities, equations = map(len, self._system)
        return f"<Polytope in {self.ambient_dimension} coordinates: {inequalities} inequalities, {equations} equations>"

    def _repr_latex_(self) -> str:
        return system_latex(self.ambient_dimension, *self._given)

    @cached_property
    def A(self) -> list[list[Fraction]]:
        """The inequalities' rows, in the order and scale given."""
        return [list(map(rational, row)) for row in self._given[0]]

    @cached_property
    def b(self) -> list[Fraction]:
        """The inequalities' right-hand sides."""
        return list(map(rational, self._given[1]))

    @cached_property
    def equations(self) -> tuple[list[list[Fraction]], list[Fraction]]:
        """The equations (E, f) as given. `affine_hull` adds the implied ones."""
        return [list(map(rational, row)) for row in self._given[2]], list(map(rational, self._given[3]))

    # Shape

    @property
    def dimension(self) -> int:
        """The dimension of the affine hull, or -1 for the empty set."""
        return -1 if self._flat is None else self._flat.dimension

    @property
    def is_empty(self) -> bool:
        """Whether no point satisfies the rows."""
        return self.dimension < 0

    @property
    def is_point(self) -> bool:
        """Whether exactly one point does."""
        return self.dimension == 0

    @property
    def is_flat(self) -> bool:
        """Whether the set has no interior, through equations that are stated or implied."""
        return self.dimension < self.ambient_dimension

    @property
    def is_bounded(self) -> bool:
        """Whether the set contains no ray."""
        return self._ray is None

    def ray(self) -> tuple[int, ...] | None:
        """A primitive direction in which the set is unbounded, or None."""
        return None if self._ray is None else tuple(self._ray)

    def require_bounded(self) -> None:
        """Raise `UnboundedError`, with a direction, if the set contains a ray."""
        if self._ray is not None:
            raise simplex.unbounded(self._ray)

    @property
    def chart(self) -> Chart:
        """The set as a full-dimensional integer system, in coordinates on its affine hull."""
        if self._chart is None:
            raise InputError("the polytope is empty")
        return self._chart

    def affine_hull(self) -> tuple[list[list[int]], list[int]]:
        """Independent equations (E, f) for the least affine subspace that holds the set, in reduced echelon form."""
        return _split(self._nonempty().equations)

    def interior_point(self) -> Point:
        """A point of the relative interior."""
        return self.chart.lift(self.chart.interior)

    def __contains__(self, point: Any) -> bool:
        x = integer_array(primitive([1, *read_vector(point, "the point", self.ambient_dimension)]))[:, None]
        inequalities, equations = self._system
        return bool((product(inequalities, x) >= 0).all() and not product(equations, x).any())

    def maximize(self, objective: Any) -> Optimum:
        """The largest value of `objective @ x`. If there is none, `UnboundedError` has a direction of growth."""
        c, chart = read_vector(objective, "the objective", self.ambient_dimension), self.chart
        lowered = product(chart.basis, integer_array(primitive(c))[:, None])[:, 0].tolist()
        try:
            point = chart.lift(simplex.maximize(chart.A, chart.b, lowered, chart.interior).point)
        except UnboundedError as error:
            direction = product(integer_array([error.direction]), chart.basis)[0].tolist()
            raise simplex.unbounded(direction, "the objective") from None
        return Optimum(sum((x * y for x, y in zip(c, point)), Fraction(0)), point)

    def minimize(self, objective: Any) -> Optimum:
        """The least value of `objective @ x`."""
        value, point = self.maximize([-x for x in read_vector(objective, "the objective", self.ambient_dimension)])
        return Optimum(-value, point)

    # Vertices and facets

    def vertices(self, limit: int = MAX_LISTED) -> list[Point]:
        """The vertices in lexicographic order. `LimitError` refuses more than `limit`."""
        limit = _read_limit(limit)
        self.require_bounded()
        if self.dimension <= 0:
            return [] if self.is_empty else [self._nonempty().origin]
        if self._factors and len(self._system[0]) >= min(limit.bit_length(), 16):  # m rows make under 2^m vertices
            parts = [factor.vertices(limit) for _, factor in self._factors]
            refuse_past(limit, math.prod(map(len, parts)), "the polytope has {} vertices")
            if [j for block, _ in self._factors for j in block] == list(range(self.ambient_dimension)):
                return product_points(parts)
        return sorted_points(self._body.vertices(limit))

    def facets(self, limit: int = MAX_LISTED) -> tuple[list[list[int]], list[int]]:
        """One inequality (A, b) for each facet: primitive, sorted, and free of `affine_hull`'s leading variables."""
        rows = self._nonempty().extend(self._facets(_read_limit(limit))).tolist()
        rows.sort(key=lambda row: row[1:], reverse=True)
        return _split(integer_array(rows).reshape(-1, self.ambient_dimension + 1))

    def facet_rows(self) -> list[int]:
        """The index in `A` of the first row that gives each facet. The other rows are redundant, or equations."""
        return [self.chart.rows[k] for k in self._essential]

    def irredundant(self, limit: int = MAX_LISTED) -> "Polytope":
        """The same set, described by `facets` and `affine_hull`. Equal sets get equal descriptions."""
        n = self.ambient_dimension
        if self.is_empty:
            return Polytope([[0] * n], [-1])
        A, b = self.facets(limit)
        return Polytope(A or np.zeros((0, n)), b, self.affine_hull())

    def triangulation(self, limit: int = MAX_LISTED) -> Triangulation:
        """At most `limit` simplices that cover the polytope without overlap, with their exact volumes."""
        self.require_bounded()
        if self.dimension > 0:
            return self._body.triangulation(_read_limit(limit))
        count = self.dimension + 1
        return Triangulation(self.vertices(), np.zeros((count, count), np.int32), [Fraction(1)] * count)

    # New polytopes

    def image(self, matrix: Any, shift: Any = None) -> "Polytope":
        """The set of `matrix @ x + shift`. Unless the map is one-to-one on the set, this needs its vertices."""
        rows, width = read_rows(matrix, "the matrix")
        if width != self.ambient_dimension:
            raise InputError(f"the matrix has {width or 0} columns, but x has {self.ambient_dimension} coordinates")
        k = len(rows)
        shift = [0] * k if shift is None else read_vector(shift, "the shift", k, f"the matrix has {k} rows")
        entries = [1, *[0] * width, *itertools.chain.from_iterable([y, *row] for y, row in zip(shift, rows))]
        return self._mapped(integer_array(primitive(entries)).reshape(k + 1, width + 1).T)

    def face(self, row: int) -> "Polytope":
        """The part of the set on which this row of `A` holds with equality."""
        inequalities, equations = self._system
        if not 0 <= (row := integer(row, "the row")) < len(inequalities):
            raise InputError(f"there is no row {brief(row)}: A has {len(inequalities)} rows, numbered from 0")
        return Polytope.from_slacks(inequalities, np.vstack([equations, inequalities[row]]))

    def pyramid(self, row: int, apex: Any) -> "Polytope":
        """The hull of `apex` and the facet that this row of `A` gives."""
        apex, base = read_vector(apex, "the apex", self.ambient_dimension), self.face(row)
        if base.is_empty or base.dimension != self.dimension - 1:
            raise InputError(
                f"the row gives no facet: its face has dimension {base.dimension}, not {self.dimension - 1}"
            )
        return Polytope.from_points([*base.vertices(), apex])

    # Measure

    def volume(self, measure: str = "ambient", limit: int = MAX_PIECES) -> Any:
        """The volume: a `Fraction`, or a SymPy value for an irrational Euclidean one.

        The "ambient" measure gives a flat set none. The others are taken in the affine hull: "euclidean", or
        "lattice", in which a fundamental cell of the integer vectors parallel to the hull has volume 1.

        >>> triangle = Polytope.from_points([[4, 0, 0], [0, 2, 0], [0, 0, 2]])
        >>> [int(triangle.volume(measure)) for measure in ("ambient", "euclidean", "lattice")]
        [0, 6, 2]
        """
        return self._integral({(0,) * self.ambient_dimension: Fraction(1)}, measure, limit)

    def integrate(
        self, polynomial: Any, variables: Any = None, measure: str = "ambient", limit: int = MAX_PIECES
    ) -> Any:
        """The integral of a polynomial, in one of the measures of `volume`.

        It is text in x1 to xn, a dict {exponents: coefficient}, or a SymPy expression in the symbols `variables`.

        >>> Polytope([[-1, 0], [0, -1], [1, 1]], [0, 0, 1]).integrate("24*x1*x2 + 1")
        Fraction(3, 2)
        """
        return self._integral(read_polynomial(polynomial, variables, self.ambient_dimension), measure, limit)

    def expectation(self, polynomial: Any, variables: Any = None, limit: int = MAX_PIECES) -> Fraction:
        """The mean of a polynomial, given as for `integrate`, under the uniform law in the affine hull."""
        terms = read_polynomial(polynomial, variables, self.ambient_dimension)
        return sum((c * x for c, x in zip(terms.values(), self._moments(list(terms), limit))), Fraction(0))

    def mean(self, limit: int = MAX_PIECES) -> Point:
        """The centre of mass."""
        n = self.ambient_dimension
        return tuple(self._moments([_monomial(n, i) for i in range(n)], limit))

    def covariance(self, limit: int = MAX_PIECES) -> list[list[Fraction]]:
        """The covariance matrix of the uniform law."""
        n = self.ambient_dimension
        second = self._moments([_monomial(n, i, j) for i in range(n) for j in range(n)], limit)
        mean = self.mean(limit)
        return [[second[i * n + j] - mean[i] * mean[j] for j in range(n)] for i in range(n)]

    # Lattice points

    def lattice_points(self, basis: Any = None) -> "LatticePoints":
        """The lazy set of its points in Z^n, or in the lattice that the columns of `basis` generate."""
        from exact.counting import LatticePoints

        return LatticePoints(self, basis)

    def count(self, **options: Any) -> int:
        """The number of integer points. The options are those of `LatticePoints.count`."""
        return self.lattice_points().count(**options)

    def ehrhart(self, **options: Any) -> Any:
        """The quasi-polynomial that counts the integer points of the dilates. See `exact.counting.ehrhart`."""
        from exact.counting import ehrhart

        return ehrhart(self, **options)

    # What `Hull` finds in other ways

    @cached_property
    def _chart(self) -> Chart | None:
        return find_chart(*self._system)

    @cached_property
    def _flat(self) -> Flat | None:
        return self._chart

    @cached_property
    def _ray(self) -> list[int] | None:
        return None if self.is_empty else find_ray(self.chart)

    @cached_property
    def _body(self) -> Body:
        return SystemBody(self.chart)

    @cached_property
    def _essential(self) -> list[int]:
        """The rows of the chart that are facets."""
        chart = self.chart
        if not len(chart.A):
            return []
        return essential_rows(Section.of_system(chart.A, chart.b, chart.interior), self.is_bounded, MAX_LISTED)

    @cached_property
    def _factors(self) -> list[tuple[list[int], "Polytope"]]:
        """The polytopes of which this is the product, each with its coordinates, or none if it is no product."""
        blocks = sorted(independent_blocks(np.vstack(self._system)[:, 1:]))
        return [(block, self._factor(block)) for block in blocks] if len(blocks) > 1 else []

    def _factor(self, block: list[int]) -> "Polytope":
        parts = (rows[:, [0, *(j + 1 for j in block)]] for rows in self._system)
        return Polytope.from_slacks(*(rows[rows[:, 1:].any(axis=1)] for rows in parts))

    def _facets(self, limit: int) -> np.ndarray:
        refuse_past(limit, len(self._essential), "the polytope has {} facets")
        return np.column_stack([self.chart.b, -self.chart.A])[self._essential]

    def _mapped(self, transform: np.ndarray) -> "Polytope":
        """The image under the map that multiplies (1, x) by this integer matrix."""
        from exact.polytopes.hull import hull_of

        if self.is_empty:
            return hull_of(transform[:0], MAX_LISTED)
        if system := mapped_system(self.chart, transform):
            return Polytope.from_slacks(*system)
        rows = self._body.vertices(MAX_LISTED) if self.is_bounded else generators_of(self.chart, MAX_LISTED)
        return hull_of(primitive_rows(product(rows, transform)), MAX_LISTED)

    # Shared steps

    def _nonempty(self) -> Flat:
        if self._flat is None:
            raise InputError("the polytope is empty")
        return self._flat

    def _integral(self, terms: dict[Monomial, Fraction], measure: str, limit: int) -> Any:
        check_measure(measure)
        self.require_bounded()
        if self.is_empty or (self.is_flat and measure == "ambient"):
            return Fraction(0)
        total = sum((c * x for c, x in zip(terms.values(), self._integrals(list(terms), limit))), Fraction(0))
        square = self._nonempty().squared_cell_volume() if measure == "euclidean" else 1
        if math.isqrt(square) ** 2 == square or not total:
            return total * math.isqrt(square)
        import sympy

        return sympy.Rational(total.numerator, total.denominator) * sympy.sqrt(square)

    def _moments(self, monomials: list[Monomial], limit: int) -> list[Fraction]:
        self._nonempty()
        self.require_bounded()
        volume, *integrals = self._integrals([(0,) * self.ambient_dimension, *monomials], limit)
        return [integral / volume for integral in integrals]

    @cached_property
    def _known(self) -> dict[Monomial, Fraction]:
        return {}

    def _integrals(self, monomials: list[Monomial], limit: int) -> list[Fraction]:
        """The integrals in the lattice measure, over a set that is bounded and not empty."""
        missing, limit = list(set(monomials) - self._known.keys()), _read_limit(limit)
        for powers in missing:
            refuse_past(limit, math.prod(k + 1 for k in powers) + sum(powers) ** 2, "a monomial needs {} terms")
        if self.is_point:
            origin = self._nonempty().origin
            self._known.update({powers: math.prod(map(pow, origin, powers), start=Fraction(1)) for powers in missing})
        elif missing and self._factors:
            parts = [
                factor._integrals([tuple(powers[j] for j in block) for powers in missing], limit)
                for block, factor in self._factors
            ]
            self._known.update(
                {powers: math.prod(values, start=Fraction(1)) for powers, *values in zip(missing, *parts)}
            )
        elif missing:
            self._known.update(self._body.integrals(set(missing), limit))
        return [self._known[powers] for powers in monomials]


def check_measure(measure: str) -> None:
    """Insist on one of the three named measures."""
    if measure not in ("ambient", "euclidean", "lattice"):
        raise InputError(f"the measure must be 'ambient', 'euclidean' or 'lattice', not {brief(measure)!r}")


def _read_limit(limit: Any) -> int:
    return 2**62 if limit == math.inf else integer(limit, "limit", least=0)


def _monomial(n: int, *variables: int) -> Monomial:
    return tuple(map(variables.count, range(n)))


def _split(rows: np.ndarray) -> tuple[list[list[int]], list[int]]:
    return (-rows[:, 1:]).tolist(), rows[:, 0].tolist()
