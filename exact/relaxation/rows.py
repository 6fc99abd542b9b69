"""Inequalities as the unit cubes around lattice points meet them."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from exact.numbers import integer_array, primitive
from exact.polytopes import Polytope

Inequality = tuple[Sequence[int], int | Fraction]


class Row(NamedTuple):
    """`normal`·y ≤ `bound`, with a primitive normal. The user's row is `scale` times this one."""

    normal: tuple[int, ...]
    bound: Fraction
    scale: Fraction

    @classmethod
    def of(cls, a: Sequence[Fraction], b: Fraction) -> "Row":
        """The row a·y ≤ b."""
        normal = tuple(primitive(a))
        scale = next((x / y for x, y in zip(a, normal) if y), Fraction(1))
        return cls(normal, b / scale, scale)

    @property
    def radius(self) -> Fraction:
        """How far normal·y strays over a cube from its value at the centre."""
        return Fraction(sum(map(abs, self.normal)), 2)

    @property
    def is_slanted(self) -> bool:
        """Whether it involves two or more coordinates."""
        return self.radius >= 1

    @property
    def top(self) -> int:
        """The largest value that a lattice point of the polytope may take."""
        return math.floor(self.bound)

    def first_cut(self, push: Fraction | int = 0) -> int:
        """The least value at which a cube sticks out, once the row is pushed out so far."""
        return math.floor(self.bound + push - self.radius) + 1

    def at_least(self, value: int) -> Inequality:
        """The inequality normal·y ≥ value."""
        return [-x for x in self.normal], -value


def region(inequalities: Iterable[Inequality], dimension: int) -> Polytope:
    """The polytope of these inequalities."""
    pairs = list(inequalities)
    return Polytope(normals([a for a, _ in pairs], dimension), [b for _, b in pairs])


def tightened(rows: Iterable[Row]) -> list[Inequality]:
    """Integer inequalities with the same lattice points as the rows."""
    return [(row.normal, row.top) for row in rows]


def cube(centre: Sequence[int]) -> list[Inequality]:
    """The unit cube around a point."""
    axes = np.eye(len(centre), dtype=np.int64)
    return [((s * axis).tolist(), s * x + Fraction(1, 2)) for axis, x in zip(axes, centre) for s in (1, -1)]


def normals(vectors: Sequence[Sequence[int]], dimension: int) -> np.ndarray:
    """The vectors as the rows of an integer array, of the right shape even when there are none."""
    return integer_array(vectors).reshape(len(vectors), dimension)
