"""A triangulation made half-open, so that each lattice point is in exactly one simplex, and its h*-vector.

Above a lattice simplex lies a cone, whose parallelepiped holds as many lattice points as the simplex's normalised
volume. If h_k of them, over all simplices, are at height k, then t·P has Σ h_k·C(t + d - k, d) points.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from exact.counting.barvinok import ConeSum
from exact.counting.barvinok.cones import NARROW, cone_steps, open_walls
from exact.counting.barvinok.groups import find_generators, list_elements
from exact.counting.barvinok.splitting import coordinates
from exact.jit import kernel, poll
from exact.numbers import integer_array, primitive
from exact.parallel import parallel_map
from exact.polytopes import Polytope
from exact.progress import progress

_TABLE = 512
"""The points of a parallelepiped that are held at once."""
_TASK_POINTS = 2**23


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
        if (self._points[:, 0] > 1).any() or self._volumes.max() >= NARROW:
            return math.inf
        steps = float((2 + d / 4) * self._volumes.sum() + len(self._volumes) * (300 + 8 * d * d))
        return steps if steps < (d + 1) * cone_steps(self._volumes, d, dual=False).sum() else math.inf

    def dilation_counts(self, dilations: range, bound: int = 0) -> list[int]:
        """The number of lattice points in each multiple of the polytope. It needs no `bound`."""
        d = self._d
        return [sum(h * math.comb(t + d - k, d) for k, h in enumerate(self._h_star)) for t in dilations]

    @cached_property
    def _h_star(self) -> list[int]:
        work = 10 * (self._volumes.sum() + 10 * self._simplices.size) * self._d

        def run(task: tuple[np.ndarray, int, int]) -> np.ndarray:
            simplices, part, parts = task
            _, indices, lattices = coordinates.exactly(self._points, simplices, steps=work)
            is_open = open_walls(self._inside[None], lattices)
            lattices = np.asarray(lattices % indices[:, None, None], np.int64)
            counts = _heights.sized(work)(np.asarray(indices, np.int64), lattices, is_open, part, parts)
            advance(int(counts.sum()))
            return counts

        # Small simplices share a task, and a large one is shared out among several.
        cuts = np.unique(np.cumsum(self._volumes + 4000) // _TASK_POINTS, return_index=True)[1]
        shares = (np.maximum.reduceat(self._volumes, cuts) // _TASK_POINTS + 1).tolist()
        tasks = [(some, k, n) for some, n in zip(np.split(self._simplices, cuts[1:]), shares) for k in range(n)]
        with progress("Summing over simplices", int(self._volumes.sum())) as advance:
            return np.sum(parallel_map(run, tasks), axis=0).tolist()


@kernel(error_model="numpy")
def _heights(indices: np.ndarray, lattices: np.ndarray, is_open: np.ndarray, part: int, parts: int) -> np.ndarray:
    """One of several parts of the points in the cones' half-open parallelepipeds, counted by height.

    The group of a cone is covered by shifts of one table, which holds the sums of its first few generators.
    """
    n = lattices.shape[1]
    counts, sums, table = np.zeros(n, np.int64), np.empty(_TABLE, np.int64), np.empty((n, _TABLE), np.int64)
    generators, orders = np.empty((n, n), np.int64), np.empty(n, np.int64)
    for c in range(len(indices)):
        index = indices[c]
        found, last, size = find_generators(lattices[c], index, generators, orders), 0, 1
        while last < found - 1 and size * orders[last] <= _TABLE:
            size, last = size * orders[last], last + 1
        order = orders[last] if found else 1
        orders[last] = held = min(order, _TABLE // size)
        list_elements(generators, orders[: min(found, last + 1)], index, table)
        strides = (order + held - 1) // held
        for shift in range(part, strides * (index // (size * order)), parts):
            start = shift % strides * held
            length = size * min(held, order - start)
            for e in range(length):
                sums[e] = 0
            for i in range(n):
                offset, rest = start * generators[last, i] % index if start else 0, shift // strides
                for k in range(last + 1, found):
                    offset, rest = (offset + rest % orders[k] * generators[k, i]) % index, rest // orders[k]
                on_wall = index if is_open[c, i] else 0
                for e in range(length):
                    x = table[i, e] + offset
                    x = x - index if x >= index else x
                    sums[e] += x if x else on_wall
            for e in range(length):
                counts[int(sums[e] * (1 / index) + 0.5)] += 1  # a whole number below n
    poll()
    return counts
