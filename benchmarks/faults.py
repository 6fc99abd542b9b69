"""Small samplers with planted faults, which the checks must catch. Without its fault each one is right."""

import functools
import itertools

import numpy as np

import exact
import numeric

A, B = np.array([[0, -1], [1, 0], [-11, 1]]), np.array([1, 1, 10])
TRIANGLE = exact.Polytope(A, B)
"""The skinny triangle (-1, -1), (1, -1), (1, 21)."""

LOLLIPOP = {0: [1, 2, 3], 1: [0, 2, 3], 2: [0, 1, 3], 3: [0, 1, 2, 4], 4: [3, 5], 5: [4]}
WEIGHTS = {vertex: 1 + vertex % 3 for vertex in LOLLIPOP}
ROWS, COLUMNS = (4, 3, 5), (3, 2, 4, 3)


def repeated(move):
    """The kernel that makes one move of all its chains k times."""

    @functools.wraps(move)
    def make(fault=None):
        def step(x, k, rng):
            for _ in range(k):
                x = move(x, rng, fault)
            return x

        return step

    return make


def slacks(x):
    return B - x @ A.T


def inside(x):
    return (slacks(x) > 0).all(axis=1)


def in_disc(count, rng):
    angles = rng.uniform(0, 2 * np.pi, count)
    return np.column_stack([np.cos(angles), np.sin(angles)]) * np.sqrt(rng.random((count, 1)))


def dikin(fault=None, radius=0.9):
    def factor(x):
        """The entries of the Cholesky factor [[a, 0], [b, c]] of the barrier's Hessian."""
        first, mixed, second = (slacks(x) ** -2 @ np.column_stack([A[:, 0] ** 2, A.prod(axis=1), A[:, 1] ** 2])).T
        return np.sqrt(first), mixed / np.sqrt(first), np.sqrt(np.maximum(second - mixed**2 / first, 1e-300))

    def step(x, k, rng):
        a, b, c = factor(x)
        determinant = a * c
        for _ in range(k):
            (a, b, c), (u, v) = factor(x), radius * in_disc(len(x), rng).T
            offset = (u / a, (v - b * u / a) / c) if fault == "transposed factor" else ((u - b * v / c) / a, v / c)
            y = x + np.column_stack(offset)
            valid = inside(y)
            y = np.where(valid[:, None], y, x)
            a, b, c = factor(y)
            if fault != "no reverse check":
                valid &= (((y - x) @ A.T / slacks(y)) ** 2).sum(axis=1) <= radius**2
            if fault != "no determinant":
                valid &= rng.random(len(x)) < a * c / determinant
            if fault != "stale determinant":
                determinant = np.where(valid, a * c, determinant)
            x = np.where(valid[:, None], y, x)
        return x

    return step


@repeated
def ball(x, rng, fault):
    y = x + in_disc(len(x), rng)
    while fault == "retries" and len(out := np.flatnonzero(~inside(y))):
        y[out] = x[out] + in_disc(len(out), rng)
    return np.where(inside(y)[:, None], y, x)


@repeated
def hit_and_run(x, rng, fault):
    directions = rng.normal(size=x.shape) * (1, 11)
    rates = directions @ A.T / slacks(x)
    behind, ahead = 1 / rates.min(axis=1), 1 / rates.max(axis=1)
    share = 0.99 if fault == "short chord" else 1
    return x + directions * (share * rng.uniform(behind, ahead))[:, None]


def rounded(count, rng, fault=None):
    """Lattice points of the triangle, by rounding uniform points of a larger one."""
    body = TRIANGLE if fault == "not enlarged" else exact.Polytope(A, B + np.abs(A).sum(axis=1) / 2)
    points = np.rint(numeric.sample(body, 3 * count, chains=1, method="exact", rng=rng)[0]).astype(int)
    return points[(slacks(points) >= 0).all(axis=1)][:count]


@repeated
def metropolis(x, rng, fault):
    degrees, weights = np.array([len(near) for near in LOLLIPOP.values()]), np.array(list(WEIGHTS.values()))
    y = np.concatenate(list(LOLLIPOP.values()))[(np.cumsum(degrees) - degrees)[x] + rng.integers(degrees[x])]
    ratio = weights[y] / weights[x] * (1 if fault == "no degree ratio" else degrees[x] / degrees[y])
    return np.where(rng.random(len(x)) < ratio, y, x)


@functools.cache
def swaps():
    """The moves that add and take 1 on the corners of a rectangle of the table."""
    rows, columns = np.eye(len(ROWS), dtype=int), np.eye(len(COLUMNS), dtype=int)
    pairs = itertools.product(itertools.combinations(rows, 2), itertools.permutations(columns, 2))
    return np.array([np.outer(a - b, c - d).ravel() for (a, b), (c, d) in pairs])


@repeated
def fiber_walk(x, rng, fault):
    moves = swaps()[: 12 if fault == "reducible" else None]  # the first twelve leave the last row alone
    y = x + rng.choice(moves, len(x))
    while fault == "skips rejections" and len(out := np.flatnonzero((y < 0).any(axis=1))):
        y[out] = x[out] + rng.choice(moves, len(out))
    return np.where((y >= 0).all(axis=1)[:, None], y, x)


def stuck(x, k, rng):
    return x


def invariance(walk, target):
    return lambda fault, alpha, seed: numeric.check_invariance(walk(fault), target, alpha, seed)


def trials():
    """For each fault, a function (fault, alpha, seed) -> Report. With the fault None it checks the right sampler."""
    tables, points = exact.tables(ROWS, COLUMNS), TRIANGLE.lattice_points()
    table, corner = [3, 1, 0, 0, 0, 1, 2, 0, 0, 0, 2, 3], [0.9, 19]

    def check_rounding(fault, alpha, seed):
        return numeric.check_draws(rounded(5000, np.random.default_rng(seed), fault), points, alpha)

    def check_stuck(fault, alpha, seed):
        return numeric.check_mixing(stuck if fault else hit_and_run(), TRIANGLE, corner, 60, alpha=alpha, rng=seed)

    def check_reducible(fault, alpha, seed):
        return numeric.check_mixing(fiber_walk(fault), tables, table, 300, alpha=alpha, rng=seed)

    def check_steps(fault, alpha, seed):
        return numeric.check_mixing(hit_and_run(), TRIANGLE, corner, 5 if fault else 60, alpha=alpha, rng=seed)

    dikin_faults = "no determinant", "no reverse check", "stale determinant", "transposed factor"
    return dict.fromkeys(dikin_faults, invariance(dikin, TRIANGLE)) | {
        "retries": invariance(ball, TRIANGLE),
        "short chord": invariance(hit_and_run, TRIANGLE),
        "not enlarged": check_rounding,
        "no degree ratio": invariance(metropolis, WEIGHTS),
        "skips rejections": invariance(fiber_walk, tables),
        "stuck": check_stuck,
        "reducible": check_reducible,
        "too few steps": check_steps,
    }
