"""Whether moves connect a set of lattice points, or those of its points that have weight."""

import contextlib
import itertools
from collections.abc import Callable

import numpy as np

from exact.display import brief
from exact.errors import InputError, LimitError
from exact.fibers.graphs import MoveGraph
from exact.linalg.dense import product, to_array, to_fmpz_mat
from exact.moves import markov_basis
from numeric.walks.lattices.sets import PointSet, coordinates

MOST_WORK = 2 * 10**7
"""The most points × moves × coordinates for which the graph is searched."""


def refuse_disconnected(target: PointSet, moves: np.ndarray, draws: Callable[[], np.ndarray]) -> None:
    """Search the graph if it is small. Otherwise look among `draws()` for a point off the lattice the moves span."""
    chart = target.chart
    with contextlib.suppress(LimitError):
        if not (graph := _graph(target, moves)).is_connected():
            raise _disconnected(f"its {len(graph.points):,} points fall into several parts")
        return
    echelon = to_fmpz_mat(coordinates(moves, 0 * chart.origin, chart.basis)[0]).hnf()
    span = to_array(echelon)[: echelon.rank()]
    if not np.array_equal(span, np.eye(chart.dimension)):
        with contextlib.suppress(LimitError):
            points = np.vstack([np.array([target.point], target.dtype), draws()])
            y = coordinates(points, chart.origin, chart.basis)[0]
            for other in points[~coordinates(y, y[0], span)[1]]:
                raise _disconnected(f"no path leads from {brief(target.point, 80)} to {brief(other.tolist(), 80)}")


def refuse_cut_by_zeros(target: PointSet, moves: np.ndarray | None, leaps: bool) -> None:
    """Require a proof that the points of positive weight are connected, for a walk that `leaps` along rays or not."""
    from scipy.cluster.hierarchy import DisjointSet

    assert target.weighted
    try:
        graph = _graph(target, moves)
    except LimitError:
        raise LimitError(
            "points of weight 0 may cut the walk off, and there are too many points to tell; leave them out by "
            "equations or inequalities, or pass `check_moves=False`"
        ) from None
    parts = DisjointSet(k for k, x in enumerate(target.points.array()) if target.weighted.weight(x))
    for ray in itertools.chain.from_iterable(map(graph.rays, range(len(graph.moves)))):
        for x, y in itertools.pairwise([k for k in ray if k in parts] if leaps else ray):
            if x in parts and y in parts:
                parts.merge(x, y)
    if parts.n_subsets > 1:
        raise InputError(f"points of weight 0 cut the target into {parts.n_subsets:,} parts; use the method 'exact'")


def _graph(target: PointSet, moves: np.ndarray | None) -> MoveGraph:
    """The graph on the slacks of the listed points, if it is small. No `moves` stands for a table's 2×2 moves."""
    chart, count = target.chart, target.points.count(3 * 10**8)
    most_moves = MOST_WORK // (count * len(target.point)) - 1
    if moves is None:
        assert target.table is not None
        moves = markov_basis(target.table.matrix, limit=max(1, most_moves))
    if len(moves) > most_moves:
        raise LimitError("the graph is too large to search")
    steps = coordinates(moves, 0 * chart.origin, chart.basis)[0]
    slacks = target.slacks(coordinates(target.points.array(), chart.origin, chart.basis)[0])
    return MoveGraph(slacks, -product(steps, chart.system[0].T))


def _disconnected(proof: str) -> InputError:
    return InputError(f"the moves do not connect the target: {proof}; leave `moves` out to use a Markov basis")
