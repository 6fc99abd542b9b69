"""Push each facet of P out by δ, so that a uniform point of the result rounds almost fairly to P's lattice points.

Stanley (2019), Proposition 4.2.3: if at most m′ slanted hyperplanes cross any lattice point's cube, and each is
pushed to the 1 − ε/m′ quantile of a·Z for Z uniform on a cube, then every such cube keeps volume at least 1 − ε.
"""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.latex import display
from exact.linalg.dense import product
from exact.numbers import integer, integer_array, integer_matrix, is_symbolic
from exact.polytopes import Polytope
from exact.polytopes.polytope import MAX_PIECES
from exact.relaxation.crowding import crowding
from exact.relaxation.cubes import Census
from exact.relaxation.frames import NO_POINT, Frame, choose_frame, widths
from exact.relaxation.neatness import is_neat
from exact.relaxation.pushes import Push, read_eps
from exact.relaxation.rows import Row, normals
from exact.relaxation.uniform_sum import LIMIT


def relax(
    P: Any, eps: Any = 0, basis: Any = None, m_prime: int | None = None, digits: int = 12, *, limit: int = LIMIT
) -> "Relaxation":
    """Enlarge a polytope until the cube around each of its lattice points keeps volume at least 1 − `eps`.

    `P` is a `Polytope` or its lattice points, and `eps` a number in [0, 1/2) or a SymPy expression. The columns of
    `basis` generate the lattice; "reduced" asks for a basis fitted to P, which a flat P gets anyway. `m_prime`
    replaces the computed m′. An irrational δ is rounded outward to `digits` significant digits.

    >>> R = relax(Polytope([[0, -1], [1, 0], [-11, 1]], [1, 1, 10]), "1/4")
    >>> R.delta
    (Fraction(1, 2), Fraction(1, 2), Fraction(11, 4))
    >>> R.least_cube_volume(), R.acceptance_rate()
    (Fraction(3, 4), Fraction(4082, 5043))
    """
    eps, digits, limit = read_eps(eps), integer(digits, "digits", least=1), integer(limit, "limit", least=1)
    m_prime = None if m_prime is None else integer(m_prime, "m_prime", least=0)
    return Relaxation(choose_frame(P, basis), eps, m_prime, digits, limit)


class Relaxation:
    """What `relax` gives. It works in lattice coordinates y, which stand for the point `origin + basis @ y`.

    `original` is P in those coordinates, and `point` is one of its lattice points. The guarantees are those of
    `polytope`, whose δ are rational. Each is computed when first asked for.
    """

    def __init__(self, frame: Frame, eps: Any, m_prime: int | None, digits: int, limit: int) -> None:
        self.eps, self.digits, self.limit = eps, digits, limit
        self.origin, self.basis, self.original = frame.origin, frame.basis.T, frame.polytope
        self.dimension = len(frame.basis)
        self._frame, self._given_m_prime = frame, m_prime
        self._rows = [Row.of(a, b) for a, b in zip(self.original.A, self.original.b)]
        self.point = self._find_point()
        if m_prime is not None and eps != 0 and m_prime < self._slanted and m_prime < self.m_prime_bounds[0]:
            raise InputError(f"m_prime is {m_prime}, but one cube is crossed by {self.m_prime_bounds[0]} hyperplanes")

    @cached_property
    def m_prime_bounds(self) -> tuple[int, int]:
        """Proved bounds on the most slanted hyperplanes that pass through the inside of one lattice point's cube."""
        return crowding(self._rows, self.original, self.point, self.limit)

    @property
    def m_prime(self) -> int:
        """The m′ in use: the one given, or else the upper bound."""
        return self.m_prime_bounds[1] if self._given_m_prime is None else self._given_m_prime

    @property
    def m_prime_is_exact(self) -> bool:
        """Whether `m_prime` is proved to be the true maximum."""
        return self.m_prime_bounds == (self.m_prime, self.m_prime)

    @cached_property
    def pushes(self) -> tuple[Push, ...]:
        """For each row, the law of a·Z and the δ that comes from it. Rows with one law share an object."""
        m_prime = 1 if self.eps == 0 else self.m_prime
        shared: dict[tuple[Fraction, ...], Push] = {}
        laws = [tuple(sorted((abs(x) for x in a if x), reverse=True)) for a in self.original.A]
        for weights in dict.fromkeys(laws):
            shared[weights] = Push(
                weights, self.eps if len(weights) > 1 else Fraction(0), m_prime, self.digits, self.limit
            )
        return tuple(shared[weights] for weights in laws)

    @property
    def delta(self) -> tuple[Any, ...]:
        """δ for each input row, in its order and scale: a `Fraction` if rational, and otherwise a SymPy value."""
        return tuple(push.exact for push in self.pushes)

    @property
    def rounded_delta(self) -> tuple[Fraction, ...]:
        """The δ of `polytope`: each is exact if rational, and otherwise rounded up."""
        if is_symbolic(self.eps):
            raise InputError(f"eps is the symbolic {brief(self.eps)}; choose a number with `.at(eps)` first")
        return tuple(push.rounded for push in self.pushes)

    @cached_property
    def polytope(self) -> Polytope:
        """The enlarged polytope, A y ≤ b + δ."""
        A = np.array(self.original.A, dtype=object).reshape(len(self._rows), self.dimension)
        return Polytope(A, [b + delta for b, delta in zip(self.original.b, self.rounded_delta)])

    def at(self, eps: Any) -> "Relaxation":
        """The relaxation of the same polytope, in the same coordinates, for another ε."""
        return Relaxation(self._frame, read_eps(eps), self._given_m_prime, self.digits, self.limit)

    def accepts(self, coordinates: Any) -> np.ndarray:
        """For each row of integer coordinates, whether it is a lattice point of P."""
        A, tops = self._system
        return np.asarray((product(self._read_coordinates(coordinates), A.T) <= tops).all(axis=1), dtype=bool)

    def to_points(self, coordinates: Any) -> np.ndarray:
        """The lattice points with these rows of integer coordinates."""
        return self._frame.points(self._read_coordinates(coordinates))

    def to_coordinates(self, point: Any) -> tuple[int, ...]:
        """The coordinates of a point of the lattice."""
        return self._frame.coordinates(point)

    def cube_volumes(self) -> dict[Fraction, int]:
        """For each volume that a cube keeps, in increasing order, how many lattice points have such a cube."""
        return dict(self._cube_volumes)

    def least_cube_volume(self) -> Fraction:
        """The least volume kept of any lattice point's cube: at least 1 − ε."""
        return Fraction(1) if self._census().is_trivial else min(self._cube_volumes)

    def acceptance_rate(self) -> Fraction:
        """The probability that a uniform point of `polytope` rounds to a lattice point of P."""
        if self.dimension == 0:
            return Fraction(1)
        return self._kept_volume() / self.polytope.volume(limit=MAX_PIECES * self.limit // LIMIT + 1)

    def expected_trials(self) -> Fraction:
        """The expected number of uniform points of `polytope` drawn for one lattice point."""
        return 1 / self.acceptance_rate()

    def bias(self) -> Fraction:
        """The total-variation distance between the law of an accepted point and the uniform law."""
        if self._census().is_trivial:
            return Fraction(0)
        kept, points = self._kept_volume(), sum(self._cube_volumes.values())
        return sum((n * abs(v * points - kept) for v, n in self._cube_volumes.items()), Fraction(0)) / (
            2 * kept * points
        )

    def product_bound(self) -> Fraction:
        """Π(1 + δᵢ/Hᵢ)^d, where Hᵢ is the largest slack of row i over P (Corollary 4.3.11, corrected).

        It bounds the growth in volume, and so the expected trials if P is neat.
        """
        factors = (1 + delta / width for delta, width in zip(self.rounded_delta, widths(self.original)) if delta)
        return math.prod(factors, start=Fraction(1)) ** self.dimension

    def trials_bound(self) -> Fraction | float:
        """A bound on the expected trials for any P, from one linear program; infinite if P is too thin for it.

        Points well inside every row are accepted. If λ times their polytope covers `polytope`, λ^d is a bound.
        """
        covering: list[tuple[list[Any], Fraction | int]] = [([0] * self.dimension + [-1], -1)]
        for row, push in zip(self._rows, self._scaled_pushes()):
            if row.radius:  # in the shift u and the factor λ: a·u + λ·inner ≥ outer
                inner = min(row.top + 1 - row.radius, row.bound + push)
                covering.append(([*(-x for x in row.normal), -inner], -row.bound - push))
        program = Polytope(*zip(*covering))
        return math.inf if program.is_empty else program.minimize([0] * self.dimension + [1]).value ** self.dimension

    def is_neat(self) -> bool:
        """Whether every interior point of P rounds to a point of P (Definition 4.3.1)."""
        return is_neat(self._rows, self.original, self.limit)

    def latex(self) -> str:
        """The derivation of δ in LaTeX: each slanted row's distribution function, then every δ."""
        from exact.relaxation.notation import relaxation_latex

        return relaxation_latex(self)

    def _repr_latex_(self) -> str:
        return display(self.latex())

    def __repr__(self) -> str:
        return f"<Relaxation of {len(self._rows)} rows in dimension {self.dimension}, eps = {brief(self.eps)}>"

    @property
    def _slanted(self) -> int:
        return sum(row.is_slanted for row in self._rows)

    @cached_property
    def _system(self) -> tuple[np.ndarray, np.ndarray]:
        return normals([row.normal for row in self._rows], self.dimension), integer_array([r.top for r in self._rows])

    @cached_property
    def _cube_volumes(self) -> dict[Fraction, int]:
        return self._census().volumes() if self.dimension else {Fraction(1): 1}

    def _census(self) -> Census:
        return Census(self._rows, self._scaled_pushes(), self.dimension, self.limit)

    def _scaled_pushes(self) -> list[Fraction]:
        return [delta / row.scale for row, delta in zip(self._rows, self.rounded_delta)]

    def _kept_volume(self) -> Fraction:
        return sum((volume * count for volume, count in self._cube_volumes.items()), Fraction(0))

    def _find_point(self) -> tuple[int, ...]:
        """The rounded centre if that is inside, and otherwise any lattice point."""
        centre = tuple(round(y) for y in self.original.interior_point()) if self.dimension else ()
        if self.accepts(normals([centre], self.dimension))[0]:
            return centre
        if (point := self.original.lattice_points().some_point(1000 * self.limit)) is None:
            raise InputError(NO_POINT)
        return point

    def _read_coordinates(self, coordinates: Any) -> np.ndarray:
        array = integer_matrix(coordinates, "coordinates")
        if array.shape[1] != self.dimension:
            raise InputError(f"the coordinates have {array.shape[1]} columns, but the rank is {self.dimension}")
        return array
