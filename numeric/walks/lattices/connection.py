"""Whether a user's moves connect a set of lattice points. Only a proof that they do not is acted on."""

import contextlib
from collections.abc import Callable

import numpy as np

from exact.display import brief
from exact.errors import InputError, LimitError
from exact.linalg.dense import to_array, to_fmpz_mat
from numeric.walks.lattices.sets import PointSet, coordinates

MOST_WORK = 2 * 10**7
"""The most numbers in the points times the moves, for which the graph is searched."""


def refuse_disconnected(target: PointSet, moves: np.ndarray, draws: Callable[[], np.ndarray]) -> None:
    """Search the graph if it is small. Otherwise look among `draws()` for a point off the lattice the moves span."""
    chart = target.chart
    steps = coordinates(moves, 0 * chart.origin, chart.basis)[0]
    with contextlib.suppress(LimitError):
        if target.points.count(3 * 10**8) * (1 + len(moves)) * len(target.point) <= MOST_WORK:
            points = target.points.array()
            labels = _components(coordinates(points, chart.origin, chart.basis)[0], steps)
            return _refuse_unreached(points, labels == labels[0])
    echelon = to_fmpz_mat(steps).hnf()
    span = to_array(echelon)[: echelon.rank()]
    if not np.array_equal(span, np.eye(chart.dimension)):
        with contextlib.suppress(LimitError):
            points = np.vstack([np.array([target.point], target.dtype), draws()])
            y = coordinates(points, chart.origin, chart.basis)[0]
            _refuse_unreached(points, coordinates(y, y[0], span)[1])


def _components(points: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """A label for each point's component. Points are found by their positions in a box that holds every neighbour."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    points = (points - points.min(axis=0)).astype(object)
    widths = points.max(axis=0) + 1 + abs(moves).max(axis=0, initial=0).astype(object)
    strides = np.cumprod([1, *widths], dtype=object)
    dtype = np.int64 if strides[-1] < 2**61 else object
    keys, jumps = (points @ strides[:-1]).astype(dtype), (moves.astype(object) @ strides[:-1]).astype(dtype)
    order = np.argsort(keys)
    wanted = keys + jumps[:, None]
    found = order[np.minimum(np.searchsorted(keys[order], wanted), len(keys) - 1)]
    move, source = np.nonzero(keys[found] == wanted)
    graph = coo_array((np.ones(len(source), bool), (source, found[move, source])), (len(keys), len(keys)))
    return connected_components(graph, directed=False)[1]


def _refuse_unreached(points: np.ndarray, reached: np.ndarray) -> None:
    if not reached.all():
        first, other = (brief(points[k].tolist(), 80) for k in (0, np.argmin(reached)))
        raise InputError(
            f"the moves do not connect the target: no path leads from {first} to {other}; "
            "leave `moves` out to use a Markov basis"
        )
