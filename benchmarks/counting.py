"""CPU seconds for counts, moments, ranks and Ehrhart polynomials, on one family for each method."""

import itertools
import math
import random

import numpy as np
from harness import report, seconds

from exact import Polytope


def fiber(matrix, margins):
    n = len(matrix[0])
    return Polytope(-np.eye(n, dtype=int), [0] * n, (matrix, margins))


def tables(rows, columns):
    r, c = len(rows), len(columns)
    matrix = np.vstack([np.kron(np.eye(r, dtype=int), [1] * c), np.kron([1] * r, np.eye(c, dtype=int))])
    return fiber(matrix, rows + columns)


def numbers(rows, columns, low, high):
    source = random.Random(1)
    return [[source.randint(low, high) for _ in range(columns)] for _ in range(rows)]


def halfspaces(m, d, height, radius):
    A = numbers(m, d, -height, height)
    return Polytope(A, [int(radius * math.hypot(*row)) + 1 for row in A])


def hull(n, d, height):
    return Polytope.from_points(numbers(n, d, -height, height))


def binary_knapsack(n):
    (weights,) = numbers(1, n, 1, 100)
    return Polytope([*np.eye(n, dtype=int), *(-np.eye(n, dtype=int)), weights], [1] * n + [0] * n + [sum(weights) // 2])


def draws(polytope, n):
    points, source = polytope.lattice_points(), random.Random(1)
    return points.unrank([source.randrange(points.count()) for _ in range(n)])


def hair_and_eyes():
    return tables([220, 215, 93, 64], [108, 286, 71, 127])


JOBS = {
    "count: 5x5 tables, total 1,000": lambda: tables([90, 170, 210, 250, 280], [111, 163, 199, 241, 286]).count(),
    "count: 6x6 tables, total 30": lambda: tables([5, 6, 7, 4, 3, 5], [5] * 6).count(),
    "count: knapsack equation, 10 four-digit weights": lambda: fiber(numbers(1, 10, 1000, 9999), [10**7]).count(),
    "count: 0/1 knapsack, 60 items": lambda: binary_knapsack(60).count(),
    "count: 15 halfspaces in dimension 5, radius 1,000": lambda: halfspaces(15, 5, 50, 1000).count(),
    "count: 30 halfspaces in dimension 10, radius 1.5": lambda: halfspaces(30, 10, 10, 1.5).count(),
    "count: 6-simplex, coordinates to 100": lambda: hull(7, 6, 100).count(),
    "count: tetrahedron, 30-digit coordinates": lambda: hull(4, 3, 10**30).count(),
    "count: cross-polytope, dimension 8": lambda: Polytope(
        list(itertools.product([-1, 1], repeat=8)), [99] * 256
    ).count(),
    "ehrhart: 5x5 Birkhoff polytope": lambda: tables([1] * 5, [1] * 5).ehrhart(),
    "ehrhart: hull of 12 points in dimension 6": lambda: hull(12, 6, 10).ehrhart(),
    "covariance: 4x4 tables, total 592": lambda: hair_and_eyes().lattice_points().covariance(),
    "unrank: 1,000 of those tables": lambda: draws(hair_and_eyes(), 1000),
    "array: 4,033,278 tables": lambda: tables([33, 27, 21], [22, 18, 19, 22]).lattice_points().array(),
}

if __name__ == "__main__":
    report("", "seconds")
    for name, job in JOBS.items():
        report(name, seconds(job, repeats=2))
