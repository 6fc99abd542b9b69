"""Batches of simplicial cones, in integers of any size, and the first splits that bring them down to machine words."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exact.counting.barvinok.shortening import choose_short
from exact.counting.barvinok.splitting import coordinates, exchange
from exact.linalg.dense import height, times
from exact.linalg.lattices import reduced
from exact.numbers import integer_array, object_array

NARROW = 2**30
"""The kernel takes cones whose index and lattice stay below this."""
BATCH_STEPS = 5e7
"""The work, in nanoseconds, that one call of the kernel should have."""


class Cones(NamedTuple):
    """Cones of one kind, along the first axis of each array.

    In a cone's own coordinates x, it is x ≥ apexes/denominators, strictly where `is_open`, and x is the point
    edges·x/index. `splitting` explains `dual`, `indices` and `lattices`. Cones with one owner add up to one polytope.
    """

    dual: bool
    owners: np.ndarray
    signs: np.ndarray
    indices: np.ndarray
    lattices: np.ndarray
    edges: np.ndarray
    apexes: np.ndarray
    denominators: np.ndarray
    is_open: np.ndarray

    def take(self, which: Any) -> "Cones":
        """Some of the cones."""
        return Cones(self.dual, *(array[which] for array in self[1:]))

    def steps(self) -> np.ndarray:
        """An estimate of each cone's work, in nanoseconds."""
        return cone_steps(self.indices, self.lattices.shape[1], self.dual)

    def corners(self, dilation: int) -> np.ndarray:
        """The least integers x in the cones at a multiple of the apexes."""
        return (times(self.apexes, integer_array([dilation])) - 1 + self.is_open) // self.denominators + 1

    def strides(self, dilation: int) -> np.ndarray:
        """A multiple of the apexes that is known to be whole."""
        return times(self.apexes, integer_array([dilation])) // self.denominators

    def denominator(self) -> int:
        """The least t for which t times every apex is a lattice point."""
        rest = self.take((self.indices > 1) | (self.apexes % self.denominators != 0).any(axis=1))
        scale = math.lcm(*set(rest.denominators.ravel().tolist()))
        apexes = times(rest.apexes, integer_array([scale]) // rest.denominators)
        bottoms, tops = times(rest.indices, integer_array([scale])), times(rest.edges, apexes[:, None, :]).sum(axis=2)
        return math.lcm(*set((bottoms // np.gcd(np.gcd.reduce(tops, axis=1), bottoms)).tolist()))


def largest_leaf(d: int) -> int:
    """The index below which summing over a cone's group is cheaper than splitting it."""
    return min(60 * d * d, 4000)


def cone_steps(indices: np.ndarray, d: int, dual: bool) -> np.ndarray:
    """An estimate of the work for a cone of each index, in nanoseconds."""
    logs, splits = _logs(indices), np.zeros(len(indices))
    # A dual cone can stop only where the primes have roots of unity of its order, which gets rarer with size.
    enough = math.log2(min(largest_leaf(d), 200 if dual else math.inf))
    while (is_large := logs > enough).any():  # a split turns index D into d of about D^(1 - 1/d)/4
        logs, splits = np.where(is_large, logs * (1 - 1 / d) - 2, logs), splits + is_large
    leaves = np.exp(np.minimum(splits * math.log(d), 500))
    return leaves * (300 + 3 * d * d + (splits > 0) * 150 * d + np.exp2(logs) * (4 + (8 if dual else 3) * d))


def open_walls(vectors: np.ndarray, lattices: np.ndarray) -> np.ndarray:
    """For each cone, the walls that its vector lies beyond when moved by (ε, ε², ...)."""
    sides = times(vectors[:, :, None], lattices).sum(axis=1)
    for r in range(lattices.shape[1]):
        sides = np.where(sides == 0, lattices[:, r], sides)
    return sides < 0


def at_bases(A: np.ndarray, sides: np.ndarray, bases: np.ndarray, owners: np.ndarray) -> list[Cones]:
    """The cones that rows `bases[c]` of A y ≤ sides[owners[c]] cut out, each primal or dual as is cheaper."""
    n, d = bases.shape
    divisors = np.maximum(np.gcd.reduce(np.abs(A), axis=1), 1)
    normals = -A // divisors[:, None]
    rows, indices, lattices = coordinates.exactly(normals, bases, steps=20 * n * d**3)
    if lattices.dtype == object:
        indices, lattices = integer_array(indices), integer_array(lattices)
    apexes, closed = -sides[owners[:, None], rows], np.zeros((n, d), bool)
    cones = Cones(True, owners, np.ones(n, np.int64), indices, lattices, lattices, apexes, divisors[rows], closed)
    if indices.max() <= largest_leaf(d):
        return [cones]
    lengths = np.gcd.reduce(np.abs(lattices), axis=1)
    is_primal = (d - 1) * _logs(indices) - _logs(lengths).sum(axis=1) < _logs(indices) + 1
    parts = [cones.take(~is_primal), _primal(cones.take(is_primal), normals[rows[is_primal]], lengths[is_primal])]
    return [part for part in parts if len(part.signs)]


def at_corners(points: np.ndarray, simplices: np.ndarray, inside: np.ndarray, corners: np.ndarray) -> list[Cones]:
    """The primal cones of a triangulation; number k is at vertex k mod (d+1) of simplex k div (d+1).

    `points` and `inside` are rows (t, t·y). A wall is open if `inside` lies beyond it, so each lattice point is in
    one simplex.
    """
    n, d = len(corners), points.shape[1] - 1
    turned = simplices[corners[:, None] // (d + 1), (corners[:, None] + np.arange(d + 1)) % (d + 1)]
    tips, ends = points[turned[:, :1]], points[turned[:, 1:]]
    rays = _towards(tips, ends)
    rays //= np.gcd.reduce(np.abs(rays), axis=2, keepdims=True)
    rays = rays.reshape(n * d, d)
    rows, indices, lattices = coordinates.exactly(
        rays, np.arange(n * d, dtype=np.int32).reshape(n, d), steps=20 * n * d**3
    )
    indices, lattices = integer_array(indices), integer_array(lattices)
    tip, is_open = (
        times(tips[:, 0, 1:, None], lattices).sum(axis=1),
        open_walls(_towards(tips[:, 0], inside[None]), lattices),
    )
    owners, edges, scales = np.zeros(n, np.int64), rays[rows].transpose(0, 2, 1), tips[:, 0, :1].repeat(d, axis=1)
    return [Cones(False, owners, owners + 1, indices, lattices, edges, tip, scales, is_open)]


def in_batches(cones: Cones) -> Iterator[Cones]:
    """The same sum, as batches that the kernel can take and is soon done with."""
    steps = cones.steps()
    is_heavy = (cones.indices >= NARROW) | (steps > 4 * BATCH_STEPS)
    if height(cones.lattices) >= NARROW:
        is_heavy |= np.abs(cones.lattices).max(axis=(1, 2)) >= NARROW
    if is_heavy.any():
        for start in range(0, is_heavy.sum(), 16):
            yield from in_batches(_split(cones.take(np.flatnonzero(is_heavy)[start : start + 16])))
        cones, steps = cones.take(~is_heavy), steps[~is_heavy]
    cuts = [*np.unique(np.cumsum(steps) // BATCH_STEPS, return_index=True)[1], len(steps)]
    for start, end in itertools.pairwise(cuts):
        batch = cones.take(slice(start, end))
        yield batch._replace(indices=np.asarray(batch.indices, np.int64), lattices=np.asarray(batch.lattices, np.int64))


def _split(cones: Cones) -> Cones:
    """One step of Barvinok's decomposition for each cone."""
    parts = [part for c in range(len(cones.signs)) for part in _parts(cones.take(c))]
    return Cones._make([cones.dual, *map(integer_array, zip(*parts))])


def _parts(cone: Cones) -> Iterator[tuple[Any, ...]]:
    index, lattice, edges = int(cone.indices), object_array(reduced(cone.lattices)), object_array(cone.edges)
    if index == 1:
        yield cone.owners, cone.signs, 1, lattice, *cone[5:]
        return
    short, d = np.zeros(len(lattice), object), len(lattice)
    choose_short(lattice, index, short)
    apex = np.array([fmpq(int(x), int(y)) for x, y in zip(cone.apexes, cone.denominators)])
    inward = np.array([(-1 if cone.is_open[j] else 1) * index ** (d - j) for j in range(d)], object)
    for i in np.flatnonzero(short).tolist():
        sign, part, part_edges = 1 if short[i] > 0 else -1, lattice.copy(), edges.copy()
        exchange(part, index, short, i)
        if cone.dual:
            exchange(part_edges, index, short, i)
            part_apex, is_open = apex.copy(), cone.is_open
            part_apex[i] = short @ apex / index
        else:
            part_edges[:, i] = edges @ short // index
            part_apex, part_inward = ((x * short[i] - x[i] * short) * sign for x in (apex / index, inward))
            part_apex[i], part_inward[i] = sign * apex[i], sign * inward[i]
            is_open = part_inward < 0
        tops, bottoms = [int(x.p) for x in part_apex], [int(x.q) for x in part_apex]
        yield cone.owners, sign * cone.signs, abs(short[i]), part, part_edges, tops, bottoms, is_open


def _primal(cones: Cones, normals: np.ndarray, lengths: np.ndarray) -> Cones:
    """Dual cones as primal ones. `lengths` are the greatest common divisors of their edges."""
    wide, d = object_array(cones.indices), normals.shape[1]
    indices = wide ** (d - 1) // object_array(lengths).prod(axis=1)
    stretch = integer_array(lengths * indices[:, None] // wide[:, None])
    lattices, apexes = times(normals.transpose(0, 2, 1), stretch[:, None, :]), times(cones.apexes, stretch)
    edges = integer_array(cones.edges // lengths[:, None, :])
    return cones._replace(dual=False, indices=integer_array(indices), lattices=lattices, edges=edges, apexes=apexes)


def _logs(values: np.ndarray) -> np.ndarray:
    return np.frompyfunc(math.log2, 1, 1)(values).astype(float) if values.dtype == object else np.log2(values)


def _towards(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Integer vectors that point from one row (t, t·y) to another."""
    return times(ends[..., 1:], starts[..., :1]) - times(starts[..., 1:], ends[..., :1])
