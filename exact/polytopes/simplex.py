"""Exact linear programming over integer systems A x <= b.

The simplex method runs in floats to guess the best basis. The exact method starts from that guess, and so usually
only has to confirm it. A basis is a list of as many rows as there are variables. Row m + j stands for a pin that
holds variable j at its starting value; pins leave the basis first, and stay only where the set contains a line.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq_mat, fmpz, fmpz_mat

from exact.display import brief
from exact.errors import UnboundedError
from exact.linalg.dense import product, to_fmpz_mat
from exact.numbers import common_denominator, fraction, integer_array, primitive

_TOLERANCE = 1e-9


class Optimum(NamedTuple):
    """A best point, its basis, and the rows with a positive multiplier, which are tight at every best point."""

    point: list[Fraction]
    basis: list[int]
    binding: list[int]


def unbounded(direction: Sequence[int | Fraction], what: str = "the set") -> UnboundedError:
    """The error for a ray along this direction."""
    ray = primitive(direction)
    return UnboundedError(f"{what} is unbounded in the direction {brief(tuple(ray), 200)}", ray)


def maximize(A: np.ndarray, b: np.ndarray, objective: Sequence[int], start: Sequence[int | Fraction]) -> Optimum:
    """Maximise over A x <= b from the feasible point `start`. `UnboundedError` gives an improving ray."""
    m, d = A.shape
    if d == 0:
        return Optimum([], [], [])
    pins, scale = common_denominator(start)
    rows, sides = np.vstack([A, np.eye(d, dtype=np.int64)]), [x * scale for x in b.tolist()] + pins
    matrix, bounds, target = to_fmpz_mat(A), fmpz_mat(m, 1, sides[:m]), fmpz_mat(d, 1, list(objective))

    def visit(basis: list[int]) -> tuple[fmpz_mat, fmpq_mat, list[fmpz]]:
        square = to_fmpz_mat(rows[basis])
        point = square.solve(fmpz_mat(d, 1, [sides[i] for i in basis]))
        top, bottom = point.numer_denom()
        return square, point, (bounds * bottom - matrix * top).entries()

    room = [int(x) << 40 for x in (bounds - matrix * fmpz_mat(d, 1, pins)).entries()]
    basis = _guess_basis(np.vstack([_floats(A, [x // scale for x in room]), _floats(integer_array([objective]), [0])]))
    try:
        square, point, slacks = visit(basis)
        feasible = min(slacks, default=0) >= 0
    except ZeroDivisionError:
        feasible = False
    if not feasible:
        basis = list(range(m, m + d))
        square, point, slacks = visit(basis)

    lines: set[int] = set()
    stalled = False
    while True:
        prices = square.transpose().solve(target).entries()
        loose = [k for k in range(d) if basis[k] >= m and basis[k] not in lines]
        loose = loose or [k for k in range(d) if prices[k] < 0]
        if not loose:
            binding = [i for i, price in zip(basis, prices) if price]
            return Optimum([fraction(x / scale) for x in point.entries()], basis, binding)
        k = min(loose, key=(basis if stalled else prices).__getitem__)  # Bland's rule cannot cycle
        edge = square.solve(fmpz_mat(d, 1, [int(j == k) for j in range(d)])).numer_denom()[0]
        rates = (matrix * edge).entries()
        if prices[k] < 0 or (prices[k] == 0 and max(rates, default=0) <= 0):
            edge, rates = -edge, [-x for x in rates]
        if (entering := _first_blocking(slacks, rates)) is not None:
            basis[k], stalled = entering, slacks[entering] == 0
            square, point, slacks = visit(basis)
        elif prices[k]:
            raise unbounded([int(x) for x in edge.entries()])
        else:
            lines.add(basis[k])


def deepest_point(A: np.ndarray, b: np.ndarray) -> tuple[list[Fraction], Fraction, list[int]]:
    """The centre and half-width of a largest cube in A x <= b, and the rows that hold it.

    The half-width is negative if the set is empty, and zero if it is flat; the rows are then equations in disguise.
    """
    sides = b.tolist()
    rows = [[*row, sum(map(abs, row)) or 1] for row in A.tolist()]
    depth = min([0, *(side // row[-1] for side, row in zip(sides, rows))])
    up = [0] * A.shape[1] + [1]
    cap = 1 + max([0, *(side // row[-1] for side, row in zip(sides, rows))])  # binds only if the set is unbounded
    best = maximize(integer_array([*rows, up]), integer_array([*sides, cap]), up, [*up[:-1], depth])
    return best.point[:-1], best.point[-1], best.binding


def guess_interior(A: np.ndarray, b: np.ndarray) -> tuple[Fraction, ...] | None:
    """The `deepest_point` in floats, rounded, if an exact check finds it strictly inside. No row may be zero."""
    m, d = A.shape
    table = _floats(A, b.tolist())
    sides = np.append(table[:, d], 2 * np.abs(table[:, d]).max(initial=1))
    if 8 * table[:, d].min(initial=np.inf) >= table[:, d].max(initial=0) > 0 and b.min() > 0:
        return (Fraction(0),) * d  # about as deep as any point
    rows = np.zeros((m + 2, d + 2))
    rows[:m, :d], rows[:, d], rows[:-1, -1] = table[:, :d], 1, sides - sides.min()
    basis = _guess_basis(rows.copy())
    try:
        square = np.vstack([rows[:-1, :-1], np.eye(d + 1)])[basis]
        *centre, depth = np.linalg.solve(square, np.append(sides, np.zeros(d + 1))[basis]).tolist()
        if not depth > 0:
            return None
        point = round_within(list(map(Fraction, centre)), Fraction(depth))
    except (np.linalg.LinAlgError, ValueError, OverflowError):  # singular, or not finite
        return None
    numerators, scale = common_denominator(point)
    slacks = product(np.column_stack([b, -A]), integer_array([scale, *numerators])[:, None])
    return point if (slacks > 0).all() else None


def round_within(point: Sequence[Fraction], depth: Fraction) -> tuple[Fraction, ...]:
    """A point with short binary fractions, within an eighth of `depth` in each coordinate."""
    grid = 1 << (math.ceil(4 / depth) - 1).bit_length()
    return tuple(Fraction(round(x * grid), grid) for x in point)


def _first_blocking(slacks: list[fmpz], rates: list[fmpz]) -> int | None:
    best = None
    for i, rate in enumerate(rates):
        if rate > 0 and (best is None or slacks[i] * rates[best] < slacks[best] * rate):
            best = i
    return best


def _floats(A: np.ndarray, sides: Sequence[int]) -> np.ndarray:
    """The rows (a, side) in floats, scaled so that the entries of a add up to 1 in size. Vast sides are capped."""
    if A.dtype != object and max(map(abs, sides), default=0) < 2**900:
        table = np.column_stack([A, np.array(sides, dtype=float)])
        return table / np.abs(table[:, :-1]).sum(axis=1, keepdims=True).clip(1)
    rows = []
    for row, side in zip(A.tolist(), sides):
        norm = sum(map(abs, row)) or 1
        rows.append([x / norm for x in (*row, max(-norm << 900, min(side, norm << 900)))])
    return np.array(rows).reshape(len(A), A.shape[1] + 1)


def _guess_basis(table: np.ndarray) -> list[int]:
    """Where the simplex method ends on float rows (a, slack), the objective last. Loosening them breaks the ties."""
    m, d = len(table) - 1, table.shape[1] - 1
    basis, basic = list(range(m, m + d)), list(range(m))
    with np.errstate(all="ignore"):
        room = table[:m, d]
        typical = np.sort(room[room > 0])
        room += (room + (typical[len(typical) // 2] if len(typical) else 1)) * 1e-12 * (1 + np.arange(m) * math.pi % 1)
        table[m] *= -1  # row i now reads: slack = table[i, d] - table[i, :d] @ u, and the objective grows likewise
        free = np.ones(m, dtype=bool)
        for step in range(d + 20 * (m + d) if m else 0):
            if step < d:
                k = step
                sign = -1 if table[m, k] > 0 else 1
            else:
                slopes = table[m, :d] / np.sqrt(np.einsum("ij,ij->j", table[:, :d], table[:, :d]) + 1)
                k, sign = int(slopes.argmin()), 1
                if not slopes[k] < -_TOLERANCE * 1e-3:
                    break
            rates = sign * table[:m, k]
            ratios = np.where(free & (rates > _TOLERANCE), room / rates, np.inf)
            i = int(ratios.argmin())
            if not ratios[i] < np.inf:
                if step < d:
                    continue
                break
            column, row = table[:, k].copy(), table[i] / table[i, k]
            table -= column[:, None] * row
            table[i], table[:, k] = row, -column / column[i]
            table[i, k] = 1 / column[i]
            basis[k], basic[i] = basic[i], basis[k]
            free[i] = basic[i] < m
    return basis
