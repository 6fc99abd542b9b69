"""Counts, power sums and counts of dilations, read from the cones' series modulo enough primes.

By Brion's theorem the sum of exp(τ λ·y) over a polytope's lattice points is the sum of its vertex cones' series.
Its coefficient of τ^k is the sum of (λ·y)^k/k!. Every answer is an integer, and the caller proves a bound on it.
"""

import functools
import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from exact.counting.barvinok import fields
from exact.counting.barvinok.cones import BATCH_STEPS, Cones, at_bases, at_corners, in_batches, largest_leaf
from exact.counting.barvinok.splitting import sum_cones
from exact.linalg.modular import chinese_remainder
from exact.numbers import object_array
from exact.parallel import parallel_map, thread_count
from exact.progress import progress

_SAMPLE = 48
_CHUNK_ENTRIES = 2**18


class ConeSum:
    """The vertex cones of one or more polytopes in dimension d. `build` makes those with the given numbers."""

    def __init__(self, d: int, size: int, build: Callable[[np.ndarray], list[Cones]], polytopes: int = 1) -> None:
        self._d, self._size, self._build, self._polytopes = d, size, build, polytopes

    @staticmethod
    def of_bases(A: np.ndarray, sides: np.ndarray, bases: np.ndarray, owners: np.ndarray) -> "ConeSum":
        """The polytopes A y ≤ sides[k], from the lexicographically feasible bases that k owns."""
        return ConeSum(
            A.shape[1], len(bases), lambda k: at_bases(A, sides, bases[k].astype(np.int32), owners[k]), len(sides)
        )

    @staticmethod
    def of_simplices(points: np.ndarray, simplices: np.ndarray, inside: np.ndarray) -> "ConeSum":
        """A triangulated polytope. `points` and the interior point `inside` are rows (t, t·y)."""
        total = ConeSum(len(inside) - 1, simplices.size, lambda k: at_corners(points, simplices, inside, k))
        total.denominator = math.lcm(*set(points[np.unique(simplices), 0].tolist()))
        return total

    @cached_property
    def steps(self) -> float:
        """An estimate of one series modulo one prime, in nanoseconds."""
        return float(sum(cones.steps().sum() for cones in self._sample)) * max(1, self._size / _SAMPLE)

    @cached_property
    def denominator(self) -> int:
        """The least t for which t times every vertex is a lattice point."""
        return math.lcm(*(cones.denominator() for cones in self._all_cones()))

    def counts(self, bound: int) -> list[int]:
        """The number of lattice points in each polytope, given that none has more than `bound`."""
        primes = fields.primes_past(2 * bound)
        return chinese_remainder(self._series(primes, [()], 0)[:, 0, :, -1].tolist(), primes)

    def power_sums(self, degree: int, bound: int) -> np.ndarray:
        """The sum of (1, y)ᵀ(1, y), no entry of which exceeds `bound`: for degree 1 its top row, for 0 its corner."""
        d, primes = self._d, fields.primes_past(2 * bound)
        # Sums of λ·y and (λ·y)² at λ, λ + e_i and λ + e_i + e_j give the rest by differences.
        moves = [move for k in range(degree + 1) for move in itertools.combinations_with_replacement(range(d), k)]
        at = dict(zip(moves, self._series(primes, moves, degree)[:, :, 0, d:].transpose(1, 2, 0)))
        sums = np.zeros((len(primes), d + 1 if degree == 2 else 1, d + 1 if degree else 1), object)
        sums[:, 0, 0] = at[()][0]
        for i in range(d if degree else 0):
            sums[:, 0, i + 1] = at[i,][1] - at[()][1]
        for i, j in moves[d + 1 :]:
            sums[:, i + 1, 0] = sums[:, 0, i + 1]
            sums[:, i + 1, j + 1] = sums[:, j + 1, i + 1] = (at[i, j] - at[i,] - at[j,] + at[()])[2]
        return object_array(chinese_remainder(sums.reshape(len(primes), -1).tolist(), primes)).reshape(sums.shape[1:])

    def dilation_counts(self, dilations: range, bound: int) -> list[int]:
        """The count, at most `bound`, for each multiple of the polytope. `denominator` must divide the step."""
        primes, residues, stride = fields.primes_past(2 * bound), [], dilations.step if dilations[1:] else 0
        for p, series in zip(primes, self._series(primes, [()], 0, dilations.start, stride)[:, 0, 0]):
            # A lattice shift s·v multiplies a cone's series by exp(τ s λ·v), so the count is a polynomial in s.
            terms = [x * pow(math.factorial(k), -1, p) % p for k, x in enumerate(series[::-1])]
            residues.append([sum(x * s**k for k, x in enumerate(terms)) for s in range(len(dilations))])
        return chinese_remainder(residues, primes)

    @cached_property
    def _sample(self) -> list[Cones]:
        if self._size <= _SAMPLE:
            return self._build(np.arange(self._size))
        return self._build(np.sort(random.Random(0).sample(range(self._size), _SAMPLE)))

    def _all_cones(self) -> Iterator[Cones]:
        chunk = max(_SAMPLE, _CHUNK_ENTRIES // self._d**2)
        for start in range(0, self._size, chunk):
            yield from (
                self._sample if self._size <= _SAMPLE else self._build(np.arange(start, min(start + chunk, self._size)))
            )

    def _series(
        self, primes: list[int], moves: Sequence[tuple[int, ...]], degree: int, dilation: int = 1, stride: int = 0
    ) -> np.ndarray:
        """Coefficients of τ^-d to τ^degree, by prime, move and polytope. A move adds unit vectors to λ."""
        source, series = random.Random(0), None
        while series is None:  # a direction fails only if it is orthogonal to an edge modulo a prime
            direction = [source.getrandbits(61) for _ in range(self._d)]
            directions = [[x + move.count(j) for j, x in enumerate(direction)] for move in moves]
            series = self._series_along(primes, directions, degree, dilation, stride)
        return series

    def _series_along(
        self, primes: list[int], directions: list[list[int]], degree: int, dilation: int, stride: int
    ) -> np.ndarray | None:
        terms, passes = self._d + degree + 1, list(itertools.product(range(len(primes)), range(len(directions))))
        totals = np.zeros((len(primes), len(directions), self._polytopes, terms), np.int64)
        whole = self.steps * len(passes) + 2000 * len(primes)
        # Roots of unity are tabulated as far as the job can pay for, in time and in memory.
        affordable = min(math.sqrt(self.steps * len(directions)) / terms, 1024, 4096 / math.sqrt(len(primes) * terms))
        field = functools.cache(lambda p, order: fields.field(p, terms, order))

        def tasks() -> Iterator[_Task]:
            for cones in itertools.chain.from_iterable(map(in_batches, self._all_cones())):
                corners, steps = cones.corners(dilation), cones.steps().sum()
                near = corners % cones.indices[:, None]
                arrays = *cones[1:5], near, cones.edges, corners - near, cones.strides(stride)
                stop = min(largest_leaf(self._d), 1 << (int(cones.indices.max()) - 1).bit_length())
                stop = min(stop, 1 << int(affordable).bit_length()) if cones.dual else stop
                for k, p in enumerate(primes):
                    words, tables = [_words(array, p) for array in arrays], field(p, stop if cones.dual else 1)
                    for j, direction in enumerate(directions):
                        residues = np.array([(x << 64) % p for x in direction])
                        yield _Task(k, j, steps, (cones.dual, *words, residues, tables, stop))

        def run(task: _Task) -> tuple[bool, np.ndarray]:
            try:
                return sum_cones.sized(whole)(*task.arguments)
            except OverflowError:  # in a product; what is stored still fits
                return sum_cones.interpreted(*task.arguments)

        pending = tasks()
        with progress("Summing over cones", whole) as advance:
            while group := list(itertools.islice(pending, 4 * thread_count() if whole > BATCH_STEPS / 4 else 1)):
                for task, (is_generic, sums) in zip(group, parallel_map(run, group)):
                    if not is_generic:
                        return None
                    total = totals[task.prime, task.direction, : len(sums)]
                    total[:] = (total + sums) % primes[task.prime]
                    advance(task.steps)
        moduli, plain = (object_array(x)[:, None, None, None] for x in (primes, [pow(2, -64, p) for p in primes]))
        return totals.astype(object) * plain % moduli


class _Task(NamedTuple):
    prime: int
    direction: int
    steps: float
    arguments: tuple[Any, ...]


def _words(array: np.ndarray, p: int) -> np.ndarray:
    """An int64 array with the same residues."""
    return np.ascontiguousarray(array % p if array.dtype == object else array, np.int64)
