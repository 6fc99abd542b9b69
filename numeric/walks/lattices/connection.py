"""Whether a user's moves connect a set of lattice points. Only a proof that they do not is acted on."""

import contextlib
from collections.abc import Callable

import numpy as np

from exact.display import brief
from exact.errors import InputError, LimitError
from exact.fibers.graphs import MoveGraph
from exact.linalg.dense import product, to_array, to_fmpz_mat
from numeric.walks.lattices.sets import PointSet, coordinates

MOST_WORK = 2 * 10**7
"""The most points × moves × coordinates for which the graph is searched."""


def refuse_disconnected(target: PointSet, moves: np.ndarray, draws: Callable[[], np.ndarray]) -> None:
    """Search the graph if it is small. Otherwise look among `draws()` for a point off the lattice the moves span."""
    chart = target.chart
    steps = coordinates(moves, 0 * chart.origin, chart.basis)[0]
    with contextlib.suppress(LimitError):
        if (count := target.points.count(3 * 10**8)) * (1 + len(moves)) * len(target.point) <= MOST_WORK:
            slacks = target.slacks(coordinates(target.points.array(), chart.origin, chart.basis)[0])
            if not MoveGraph(slacks, -product(steps, chart.system[0].T)).is_connected():
                raise _disconnected(f"its {count:,} points fall into several parts")
            return
    echelon = to_fmpz_mat(steps).hnf()
    span = to_array(echelon)[: echelon.rank()]
    if not np.array_equal(span, np.eye(chart.dimension)):
        with contextlib.suppress(LimitError):
            points = np.vstack([np.array([target.point], target.dtype), draws()])
            y = coordinates(points, chart.origin, chart.basis)[0]
            for other in points[~coordinates(y, y[0], span)[1]]:
                raise _disconnected(f"no path leads from {brief(target.point, 80)} to {brief(other.tolist(), 80)}")


def _disconnected(proof: str) -> InputError:
    return InputError(f"the moves do not connect the target: {proof}; leave `moves` out to use a Markov basis")
