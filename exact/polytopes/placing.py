"""The placing triangulation: each point in turn is joined to the simplices of the boundary that it can see.

A boundary simplex, or tile, keeps its corners, the neighbour opposite each, and the normal whose product with a point
is their determinant, positive inside. The numbers are floats that hold exact integers, so the method suits small
coordinates, which is where points are degenerate. It raises `OverflowError` if its numbers or its tiles outgrow it.
"""

import numpy as np

from exact.errors import refuse_past
from exact.jit import helper, kernel
from exact.linalg.dense import height, independent_columns, to_array, to_fmpz_mat
from exact.polytopes.pivoting import most_vertices
from exact.polytopes.race import Job

_MOST_CELLS = 25_000_000
"""The room for tiles, at 16 bytes for each of their corners. Reverse search needs none."""


def place(points: np.ndarray, limit: int) -> Job[tuple[np.ndarray, np.ndarray]]:
    """The simplices, as rows of indices, and their determinants, for rows (t, t·y) that span their space."""
    m, n = points.shape
    capacity = 2**53 // (n * height(points))  # below this, a normal's products with the points are exact
    if not capacity:
        raise OverflowError
    floats = np.array(points, float, order="C")
    x = floats / floats[:, :1]
    order = np.argsort(-np.square(x - x.mean(axis=0)).sum(axis=1), kind="stable")  # outer points hide inner ones
    first = order[independent_columns(to_fmpz_mat(points[order].T))]
    square = to_fmpz_mat(points[first])
    volume = int(abs(square.det()))
    adjugate = to_array((square.inv() * volume).numer_denom()[0])
    if height(adjugate) >= capacity:
        raise OverflowError
    room = min(2 * most_vertices(m, n - 1), _MOST_CELLS // n) + n  # memory is taken only as it is used
    values, normals = np.zeros(room), np.empty((room, n))
    corners, neighbours = np.empty((2, room, n - 1), np.int32)
    neighbours[:n] = [[j for j in range(n) if j != i] for i in range(n)]
    corners[:n], normals[:n] = first[neighbours[:n]], adjugate.T
    simplices, volumes = [np.array([first], np.int32)], [np.array([volume], float)]
    free, used, count = np.arange(0), n, 1
    others = order[~np.isin(order, first)].tolist()
    for p in others:
        np.dot(normals[:used], floats[p], out=values[:used])
        seen = np.flatnonzero(values[:used] < 0)
        if not len(seen):
            yield 2_000 + used * n / 8
            continue
        refuse_past(limit, count := count + len(seen), "the triangulation has at least {} simplices")
        simplices.append(np.column_stack([corners[seen], np.full(len(seen), p, np.int32)]))
        volumes.append(-values[seen])
        if p == others[-1]:
            break
        beyond = values.take(neighbours.take(seen, axis=0)).ravel()
        horizon = np.flatnonzero(beyond >= 0)
        if (lacking := len(horizon) - len(free)) > 0:
            free, used = np.append(free, np.arange(used, used + lacking)), used + lacking
        if used > room:
            raise OverflowError
        cover = _cover.sized(m * len(horizon) * n * n)
        cover(floats, p, values, seen, horizon, free, normals, corners, neighbours, float(capacity))
        normals[seen], free = 0, np.append(free[len(horizon) :], seen)
        # The more tiles lie level with their neighbours, the fewer the true faces, and the more time the rivals get.
        level = 1 - np.count_nonzero(beyond[horizon]) / len(horizon)
        yield (40_000 + used * n / 2 + len(horizon) * 25 * n) * (0.03 + level**4)
    return np.concatenate(simplices), np.concatenate(volumes).astype(np.int64)


@kernel(_nrt=False, error_model="numpy")
def _cover(
    points: np.ndarray,
    p: int,
    values: np.ndarray,
    seen: np.ndarray,
    horizon: np.ndarray,
    free: np.ndarray,
    normals: np.ndarray,
    corners: np.ndarray,
    neighbours: np.ndarray,
    capacity: float,
) -> None:
    """Put in the `free` rows a tile from point p to each ridge of the horizon, which numbers the corners of `seen`."""
    d, unproved = corners.shape[1], False
    for i in range(len(horizon)):
        new, old, k = free[i], seen[horizon[i] // d], horizon[i] % d
        hidden = neighbours[old, k]
        back = _position(neighbours, hidden, old)
        divisor = 0.0
        for j in range(d + 1):
            divisor += normals[old, j] * points[corners[hidden, back], j]
        for j in range(d + 1):  # the Grassmann-Plücker relation
            x, y = values[hidden] * normals[old, j], values[old] * normals[hidden, j]
            unproved |= abs(x) + abs(y) >= capacity
            normals[new, j] = (x - y) / divisor
        for j in range(d):
            corners[new, j], neighbours[new, j] = corners[old, j], -1
        corners[new, k], neighbours[new, k] = p, hidden
        neighbours[old, k] = neighbours[hidden, back] = new
    if unproved:
        raise OverflowError
    for i in range(len(horizon)):
        new, old, k = free[i], seen[horizon[i] // d], horizon[i] % d
        for j in range(d):
            if neighbours[new, j] < 0:
                other, back = _turn(values, corners, neighbours, old, j, k)
                neighbours[new, j], neighbours[other, back] = other, new


@helper(_nrt=False, forceinline=True)
def _turn(
    values: np.ndarray, corners: np.ndarray, neighbours: np.ndarray, tile: int, ahead: int, behind: int
) -> tuple[int, int]:
    """Turn about all of a tile's corners but two, through seen tiles, to a new one; and say which side is met."""
    while values[neighbours[tile, ahead]] < 0:
        following = neighbours[tile, ahead]
        ahead = _position(corners, following, corners[tile, behind])
        behind = _position(neighbours, following, tile)
        tile = following
    return neighbours[tile, ahead], behind


@helper(_nrt=False, forceinline=True)
def _position(table: np.ndarray, row: int, entry: int) -> int:
    """Where this entry, which occurs once, is in the row."""
    position = 0
    for j in range(table.shape[1]):
        position += j * int(table[row, j] == entry)
    return position
