"""Proved bounds on one coordinate of A z ≤ b, from the dual simplex method in floats.

Any multipliers μ ≥ 0 give z_j ≤ μ·b + |e_j - μA|·(the box's radii). So the simplex method only has to be good, not
right, and each row's `error` covers every rounding in that sum. A basis stays dual feasible when b changes, so the
next slice of a search starts from it.
"""

import math
from typing import NamedTuple

import numpy as np

from exact.jit import helper, kernel, poll
from exact.numbers import object_array

_MANY_DIMENSIONS = 32
"""Past this, 2d linear programs cost enough that bounds from single rows are tried first."""


class Rows(NamedTuple):
    """A system in floats, each row scaled by a power of two. Its last 2d rows are the box: z ≤ high, then z ≥ low."""

    columns: np.ndarray
    sides: np.ndarray
    error: np.ndarray
    scales: np.ndarray
    radii: np.ndarray


class Bases(NamedTuple):
    """The state of 2d linear programs. Number 2j maximises z_j, and number 2j + 1 maximises -z_j."""

    rows: np.ndarray
    edges: np.ndarray  # the inverse of the basis, an edge for each of its rows
    prices: np.ndarray  # multipliers for a slightly tilted objective, which keeps pivots from stalling
    allowances: np.ndarray  # what a bound must add for rounding; infinite before the first use
    vectors: np.ndarray
    excess: np.ndarray


def float_rows(A: np.ndarray, b: np.ndarray, low: list[int], high: list[int]) -> Rows:
    """The integer system A z ≤ b within a box that holds, or nearly holds, the origin."""
    d = A.shape[1]
    radii = np.maximum(np.abs(low), np.abs(high)).astype(float)
    if A.dtype == b.dtype == np.int64:
        scales = np.ldexp(1.0, -np.frexp(np.abs(A).max(axis=1))[1])
        normals, sides = A * scales[:, None], b * scales
    else:
        units = np.array([1 << int(x).bit_length() for x in np.abs(A).max(axis=1)], dtype=object)
        normals, scales = (object_array(A) / units[:, None]).astype(float), (1 / units).astype(float)
        sides = (np.minimum(object_array(b), units << 200) / units).astype(float)
    normals = np.vstack([normals, np.eye(d), -np.eye(d)])
    reach = np.abs(normals) @ radii + 1
    sides = np.minimum(np.concatenate([sides, high, np.negative(low)]), 2 * reach)
    error = (np.abs(sides) + reach) * (d + 8) * 2.0**-51
    return Rows(np.ascontiguousarray(normals.T), sides, error, np.concatenate([scales, np.ones(2 * d)]), radii)


def fresh_bases(rows: Rows) -> Bases:
    """Programs that have not been solved yet."""
    d, m = rows.columns.shape
    indices, edges, prices = np.zeros((2 * d, d), np.int64), np.zeros((2 * d, d, d)), np.zeros((2 * d, d))
    return Bases(indices, edges, prices, np.full(2 * d, np.inf), np.zeros((2, d)), np.zeros(m))


def setup_steps(rows: Rows) -> float:
    """The size of a job that starts by bounding this system, for `Kernel.sized`. Large entries foretell more work."""
    bits = -math.log2(max(rows.scales.min(), 2.0**-20))
    return 55 * len(rows.columns) ** 2 * rows.columns.size * max(1, bits / 2)


def extents(A: np.ndarray, b: np.ndarray, radius: int) -> np.ndarray | None:
    """Upper bounds on z_0, -z_0, z_1, -z_1, ... over a polytope near the origin. None unless all are below `radius`.

    The first box is a guess. It is proved, by convexity, when the part of the polytope within it stays off its walls.
    """
    d = A.shape[1]
    bounds = np.full(2 * d, float(radius))

    def boxed() -> Rows:
        whole = np.ceil(bounds).astype(np.int64)
        return float_rows(A, b, (-whole[1::2]).tolist(), whole[::2].tolist())

    if d > _MANY_DIMENSIONS:
        for _ in range(8):
            bounds = np.minimum(bounds, _row_by_row(boxed()))
        if bounds.max() < math.sqrt(radius):
            return bounds
    for _ in range(2):  # the second round has far smaller rounding errors
        rows = boxed()
        _solve_all.sized(setup_steps(rows))(rows, fresh_bases(rows), bounds)
        if bounds.max() >= radius:
            return None
    return bounds


def _row_by_row(rows: Rows) -> np.ndarray:
    """The bounds that single rows give within the box."""
    columns, d = rows.columns, len(rows.columns)
    high, low = rows.sides[-2 * d : -d, None], -rows.sides[-d:, None]
    least = np.minimum(columns * high, columns * low)
    room = rows.sides + rows.error - least.sum(axis=0) + least
    ratios = room / np.maximum(np.abs(columns), 1e-100)
    return np.column_stack([np.where(sign * columns > 1e-100, ratios, np.inf).min(axis=1) for sign in (1, -1)]).ravel()


@kernel
def _solve_all(rows: Rows, bases: Bases, bounds: np.ndarray) -> None:
    for program in range(len(bounds)):
        bounds[program] = upper_bound(rows, rows.sides, 0, program, bases)
        if len(bounds) > _MANY_DIMENSIONS:
            poll()


@helper(_nrt=False, error_model="numpy")
def upper_bound(rows: Rows, sides: np.ndarray, first: int, program: int, bases: Bases) -> float:
    """A bound on one program's objective. The coordinates before `first` are fixed, and are part of `sides`."""
    columns, basis, edges = rows.columns, bases.rows[program], bases.edges[program]
    d, m = columns.shape
    axis, sign, point, excess = program >> 1, 1 - 2 * (program & 1), bases.vectors[0], bases.excess
    moved = not bases.allowances[program] < 0.01
    if moved:
        for r in range(first, d):
            for j in range(first, d):
                edges[r, j] = r == j
            basis[r], bases.prices[program, r] = m - 2 * d + r, 1e-8 * (1 + r * 0.618034 % 1)
        edges[axis, axis], bases.prices[program, axis] = sign, 1
        basis[axis] += d if sign < 0 else 0
    for _ in range(20 * d):
        for j in range(first, d):
            total = 0.0
            for r in range(first, d):
                total += edges[r, j] * sides[basis[r]]
            point[j] = total
        for i in range(m):
            excess[i] = -sides[i] - rows.error[i]
        for j in range(first, d):
            x = point[j]
            for i in range(m):
                excess[i] += columns[j, i] * x
        entering, worst = -1, 1e-7
        for i in range(m):
            if excess[i] > worst:
                entering, worst = i, excess[i]
        if entering < 0 or not _pivot(columns, first, entering, basis, edges, bases.prices[program], bases.vectors[1]):
            break
        moved = True
    if moved:
        allowance = 0.0
        for j in range(first, d):
            residual = float(sign) if j == axis else 0.0
            for r in range(first, d):
                residual -= max(sign * edges[r, axis], 0.0) * columns[j, basis[r]]
            allowance += abs(residual) * rows.radii[j] + max(sign * edges[j, axis], 0.0) * rows.error[basis[j]]
        bases.allowances[program] = 2 * allowance
    bound, wall = bases.allowances[program], sides[m - 2 * d + axis + (d if sign < 0 else 0)]
    for r in range(first, d):
        bound += max(sign * edges[r, axis], 0.0) * sides[basis[r]]
    return max(bound, -rows.radii[axis] - 1) if bound < wall else wall  # also if the floats have broken down


@helper(_nrt=False, error_model="numpy")
def _pivot(
    columns: np.ndarray,
    first: int,
    entering: int,
    basis: np.ndarray,
    edges: np.ndarray,
    prices: np.ndarray,
    rates: np.ndarray,
) -> bool:
    """Bring a violated row into the basis. False if no row can leave: the slice then seems to be empty."""
    d, leaving, ratio = len(columns), -1, math.inf
    for r in range(first, d):
        rate = 0.0
        for j in range(first, d):
            rate += columns[j, entering] * edges[r, j]
        rates[r] = rate
        if rate > 1e-9 and prices[r] < ratio * rate:
            leaving, ratio = r, prices[r] / rate
    if leaving < 0 or basis[leaving] == entering:
        return False
    for j in range(first, d):
        edges[leaving, j] /= rates[leaving]
    for r in range(first, d):
        if r != leaving and rates[r] != 0:
            prices[r] = max(prices[r] - ratio * rates[r], 0.0)
            for j in range(first, d):
                edges[r, j] -= rates[r] * edges[leaving, j]
    basis[leaving], prices[leaving] = entering, ratio
    return True
