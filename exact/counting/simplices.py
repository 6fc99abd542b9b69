"""A triangulation made half-open, so that each lattice point is in exactly one simplex, and its h*-vector.

Above a lattice simplex lies a cone, whose parallelepiped holds as many lattice points as the simplex's normalised
volume. If h_k of them, over all simplices, are at height k, then t·P has Σ h_k·C(t + d - k, d) points.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from exact.counting.barvinok import ConeSum
from exact.counting.barvinok.cones import cone_steps, open_walls
from exact.counting.barvinok.series import list_group
from exact.counting.barvinok.splitting import coordinates
from exact.jit import kernel
from exact.numbers import integer_array, primitive
from exact.parallel import parallel_map
from exact.polytopes import Polytope

_LARGEST_VOLUME = 2**18
"""A simplex's parallelepiped is held in memory."""


class Simplices:
    """At most `limit` simplices of a polytope. `lower` takes rows (t, t·x) to primitive rows in lattice coordinates."""

    denominator = 1

    def __init__(self, polytope: Polytope, lower: Callable[[np.ndarray], np.ndarray], limit: int) -> None:
        triangulation, self._d = polytope.triangulation(limit), polytope.dimension
        rows = lower(integer_array([primitive([1, *x]) for x in [*triangulation.points, polytope.interior_point()]]))
        self._points, self._inside, self._simplices = rows[:-1], rows[-1], triangulation.simplices
        unit = math.factorial(self._d)
        self._volumes = integer_array([x.numerator * unit // x.denominator for x in triangulation.volumes])
        self.cones = ConeSum.of_simplices(self._points, self._simplices, self._inside)

    @cached_property
    def steps(self) -> float:
        """An estimate of the h*-vector's cost in nanoseconds. It is infinite where the vertex cones are the way."""
        d = self._d
        if (self._points[:, 0] > 1).any() or self._volumes.max() > _LARGEST_VOLUME:
            return math.inf
        steps = float((d + 1) * self._volumes.sum() + len(self._volumes) * (300 + 8 * d * d))
        return steps if steps < (d + 1) * cone_steps(self._volumes, d, dual=False).sum() else math.inf

    def dilation_counts(self, dilations: range, bound: int = 0) -> list[int]:
        """The number of lattice points in each multiple of the polytope. It needs no `bound`."""
        d = self._d
        return [sum(h * math.comb(t + d - k, d) for k, h in enumerate(self._h_star)) for t in dilations]

    @cached_property
    def _h_star(self) -> list[int]:
        def of_part(simplices: np.ndarray) -> np.ndarray:
            _, indices, lattices = coordinates.exactly(self._points, simplices, steps=10 * self.steps)
            is_open = open_walls(self._inside[None], lattices)
            lattices = np.asarray(lattices % indices[:, None, None], np.int64)
            return _heights.sized(self.steps)(np.asarray(indices, np.int64), lattices, is_open)

        cuts = np.unique(np.cumsum(self._volumes + 2000) // 2**22, return_index=True)[1]
        return np.sum(parallel_map(of_part, np.split(self._simplices, cuts[1:])), axis=0).tolist()


@kernel(error_model="numpy")
def _heights(indices: np.ndarray, lattices: np.ndarray, is_open: np.ndarray) -> np.ndarray:
    """The points of the cones' half-open parallelepipeds, counted by height."""
    n, largest = lattices.shape[1], indices.max()
    counts, sums = np.zeros(n, np.int64), np.empty(largest, np.int64)
    group, generator = np.empty((n, largest), np.int64), np.empty(n, np.int64)
    for c in range(len(indices)):
        index = indices[c]
        list_group(lattices[c], index, group, generator)
        for e in range(index):
            sums[e] = 0
        for i in range(n):
            on_wall = index if is_open[c, i] else 0
            for e in range(index):
                sums[e] += group[i, e] if group[i, e] else on_wall
        for e in range(index):
            counts[int(sums[e] * (1 / index) + 0.5)] += 1  # a whole number below n
    return counts
