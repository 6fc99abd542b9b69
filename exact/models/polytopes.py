"""Named polytopes."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError, refuse_past
from exact.models.arguments import read_poset, read_positive
from exact.numbers import integer, integer_vector, rational, rational_vector
from exact.polytopes import Polytope
from exact.polytopes.arguments import read_vector
from exact.polytopes.hull import Hull

ENTRY_LIMIT = 10**8
"""The default `limit` on the entries of a polytope's matrix."""


def cube(d: int, side: Any = 1, *, limit: int = ENTRY_LIMIT) -> Polytope:
    """0 ≤ x_i ≤ side."""
    unit = _identity(integer(d, "d", least=1), limit)
    return Polytope(np.vstack([-unit, unit]), [0] * len(unit) + [read_positive(side, "side")] * len(unit))


def simplex(d: int, side: Any = 1, *, limit: int = ENTRY_LIMIT) -> Polytope:
    """x_i ≥ 0, with Σ x_i ≤ side."""
    unit = _identity(integer(d, "d", least=1), limit)
    return Polytope(np.vstack([-unit, unit.sum(axis=0)]), [0] * len(unit) + [read_positive(side, "side")])


def cross_polytope(d: int, radius: Any = 1, *, limit: int = ENTRY_LIMIT) -> Polytope:
    """Σ |x_i| ≤ radius, which has 2^d facets.

    >>> cross_polytope(3).volume(), cross_polytope(2, radius=2).count()
    (Fraction(4, 3), 13)
    """
    return CrossPolytope(_identity(integer(d, "d", least=1), limit), read_positive(radius, "radius"))


class CrossPolytope(Hull):
    """The hull of ±radius·e_i. It tests and draws points without its facets."""

    def __init__(self, unit: np.ndarray, radius: Fraction) -> None:
        self.radius, corners = radius, np.vstack([unit, -unit]).astype(object) * radius.numerator
        super().__init__(np.insert(corners, 0, radius.denominator, axis=1))

    def __contains__(self, point: Any) -> bool:
        return sum(map(abs, read_vector(point, "the point", self.ambient_dimension))) <= self.radius

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Which rows of floats are inside, up to rounding."""
        return abs(points).sum(axis=1) <= float(self.radius) * (1 + 1e-9)

    def draw(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """Uniform points: of d + 1 Laplace variables, the first d over the sum of all their moduli."""
        signed = rng.laplace(size=(size, self.ambient_dimension + 1))
        return signed[:, 1:] * (float(self.radius) / abs(signed).sum(axis=1, keepdims=True))

    def _facets(self, limit: int) -> np.ndarray:
        refuse_past(limit, 2**self.ambient_dimension, "the polytope has {} facets")
        return super()._facets(limit)


def alcoved_polytope(sides: Any, differences: Mapping[Any, Any], *, limit: int = ENTRY_LIMIT) -> Polytope:
    """0 ≤ x_i ≤ sides[i], and low ≤ x_i - x_j ≤ high for each `(i, j): (low, high)`. A bound may be None.

    >>> alcoved_polytope([2, 2], {(0, 1): (-1, 1)}).volume()
    Fraction(3, 1)
    """
    tops = rational_vector(sides, "sides")
    if not tops or not isinstance(differences, Mapping):
        raise InputError("an alcoved polytope needs at least one side, and differences as {(i, j): (low, high)}")
    unit = _identity(len(tops), limit, len(tops) + len(differences))
    rows, bounds = [*-unit, *unit], [0] * len(tops) + tops
    for pair, ends in differences.items():
        places = integer_vector(pair, f"the key {brief(pair)} of differences")
        if not len(places) == len(set(places)) == 2 or not 0 <= min(places) <= max(places) < len(tops):
            raise InputError(f"the key {brief(pair)} of differences must be two coordinates from 0 to {len(tops) - 1}")
        if not isinstance(ends, tuple | list) or len(ends) != 2:
            raise InputError(f"differences[{brief(pair)}] must be a pair (low, high), not {brief(ends)}")
        for sign, end in zip((-1, 1), ends):
            if end is not None:
                rows.append(sign * (unit[places[0]] - unit[places[1]]))
                bounds.append(sign * rational(end, f"a bound in differences[{brief(pair)}]"))
    return Polytope(np.array(rows), bounds)


def order_polytope(poset: Any, *, limit: int = ENTRY_LIMIT) -> Polytope:
    """The points of the unit cube with x_a ≤ x_b whenever a < b. Coordinates follow the order of the poset's nodes.

    >>> order_polytope([("a", "b"), ("a", "c")]).volume()
    Fraction(1, 3)
    """
    order = read_poset(poset)
    place = {a: i for i, a in enumerate(order)}
    return alcoved_polytope([1] * len(place), {(place[a], place[b]): (None, 0) for a, b in order.edges}, limit=limit)


def transportation_polytope(row_sums: Any, column_sums: Any, *, limit: int = ENTRY_LIMIT) -> Polytope:
    """The non-negative real tables with these margins, flattened row by row."""
    rows, columns = rational_vector(row_sums, "row_sums"), rational_vector(column_sums, "column_sums")
    if not (rows and columns) or min(rows + columns) < 0:
        raise InputError("row_sums and column_sums must each have at least one entry, and none that is negative")
    if sum(rows) != sum(columns):
        raise InputError(f"the rows sum to {brief(sum(rows))}, but the columns to {brief(sum(columns))}")
    unit = _identity(len(rows) * len(columns), limit)
    cells = unit.reshape(len(rows), len(columns), -1)
    return Polytope(-unit, [0] * len(unit), (np.vstack([cells.sum(axis=1), cells.sum(axis=0)]), rows + columns))


def birkhoff_polytope(n: int, *, limit: int = ENTRY_LIMIT) -> Polytope:
    """The doubly stochastic n × n matrices."""
    n = integer(n, "n", least=1)
    refuse_past(limit, 2 * n**4, "the polytope's matrix has about {} entries")
    return transportation_polytope([1] * n, [1] * n, limit=limit)


def _identity(d: int, limit: int, pairs_of_rows: int = 0) -> np.ndarray:
    refuse_past(limit, 2 * d * max(d, pairs_of_rows), "the polytope's matrix has about {} entries")
    return np.eye(d, dtype=np.int64)
