"""Vertices, facets, volumes and moments of simple, degenerate and point-given polytopes: CPU seconds and memory."""

import itertools
import random
from collections.abc import Callable
from typing import Any

import numpy as np
from harness import isolated, report, seconds

from exact import Polytope


def transportation(rows: list[int], columns: list[int]) -> Polytope:
    """The non-negative tables with these margins."""
    m, n = len(rows), len(columns)
    sums = np.vstack([np.kron(np.eye(m), np.ones(n)), np.kron(np.ones(m), np.eye(n))])
    return Polytope(-np.eye(m * n), [0] * (m * n), (sums, rows + columns))


def cut_cube(d: int, rows: Any, sides: list[Any]) -> Polytope:
    """The part of the unit cube that satisfies these rows."""
    unit = np.eye(d, dtype=int)
    return Polytope([*unit, *-unit, *rows], [1] * d + [0] * d + sides)


def order_polytope(d: int) -> Polytope:
    """That of a random partial order."""
    unit, rng = np.eye(d, dtype=int), random.Random(d)
    rows = [x - y for x, y in itertools.combinations(unit, 2) if rng.random() < 0.15]
    return cut_cube(d, rows, [0] * len(rows))


def cut_polytope(n: int) -> Polytope:
    """The hull of the cuts of the complete graph."""
    sides = itertools.product((0, 1), repeat=n)
    return Polytope.from_points([[x ^ y for x, y in itertools.combinations(side, 2)] for side in sides])


def uniform(count: int, d: int, height: int) -> np.ndarray:
    """Random integer rows."""
    return np.random.default_rng(d).integers(-height, height + 1, (count, d))


def halfspaces(count: int, d: int, height: int) -> Polytope:
    """Random halfspaces about the origin."""
    return Polytope(uniform(count, d, height), [2 * height + i for i in range(count)])


def tiny_volumes() -> None:
    """Many small jobs, in which the cost of a call counts."""
    for k in range(1000):
        cut_cube(4, [[1, 2, -1, k % 5], [2, -1, 1, 1]], ["3/2", 1]).volume()


JOBS: dict[str, Callable[[], Any]] = {
    "shape, 200 halfspaces in dimension 50": lambda: halfspaces(200, 50, 100).is_bounded,
    "vertices, 5×6 transportation": lambda: transportation([31, 47, 29, 53, 41], [23, 37, 43, 19, 61, 18]).vertices(),
    "vertices, Birkhoff 7": lambda: transportation([1] * 7, [1] * 7).vertices(),
    "vertices, 36 halfspaces in dimension 10": lambda: halfspaces(36, 10, 100).vertices(),
    "vertices, 20,000 points in dimension 3": lambda: Polytope.from_points(uniform(20_000, 3, 1000)).vertices(),
    "facets, cut polytope 6": lambda: cut_polytope(6).facets(),
    "volume, Birkhoff 5": lambda: transportation([1] * 5, [1] * 5).volume("lattice"),
    "volume, Birkhoff 6": lambda: transportation([1] * 6, [1] * 6).volume("lattice"),
    "volume, order polytope in dimension 26": lambda: order_polytope(26).volume(),
    "volume, cut polytope 6": lambda: cut_polytope(6).volume(),
    "volume, 34 points in dimension 10": lambda: Polytope.from_points(uniform(34, 10, 100)).volume(),
    "volume, 60 0/1 points in dimension 10": lambda: Polytope.from_points(uniform(60, 10, 100) % 2).volume(),
    "volume, 1,000 cut 4-cubes": tiny_volumes,
    "covariance, 4×4 transportation": lambda: transportation([36, 37, 35, 12], [31, 37, 23, 29]).covariance(),
    "covariance, 20 halfspaces in dimension 6": lambda: halfspaces(20, 6, 10).covariance(),
}


def measure(name: str) -> float:
    """The time of a job once its kernels are loaded."""
    return seconds(JOBS[name], repeats=2)


if __name__ == "__main__":
    report("job", "CPU seconds", "GB")
    for name in JOBS:
        time, _, memory = isolated(measure, name)
        report(name, time, memory)
