"""The shape of a set given by inequalities and equations, found by linear programming alone.

An inequality a·x <= b is held as the integer row (b, -a), whose product with (1, x) is its slack.
"""

import math

import numpy as np

from exact.errors import UnboundedError
from exact.linalg.dense import product, to_fmpz_mat
from exact.numbers import integer_array, primitive
from exact.polytopes.charts import Chart, Flat, null_rows, primitive_rows, right_inverse
from exact.polytopes.simplex import deepest_point, guess_interior, maximize, round_within


def find_chart(inequalities: np.ndarray, equations: np.ndarray) -> Chart | None:
    """The chart of the set, or None if it is empty. Each round finds an interior point or more equations."""
    while (flat := Flat.solving(equations)) is not None:
        rows = flat.restrict(inequalities)
        if (sifted := _sift(rows)) is None:
            break
        kept, hidden = sifted
        if not hidden:
            A, b = -rows[kept, 1:], rows[kept, 0]
            if (interior := guess_interior(A, b)) is None:
                centre, depth, binding = deepest_point(A, b)
                if depth < 0:
                    break
                interior = round_within(centre, depth) if depth else None
            if interior is not None:
                return Chart(flat.origin, flat.basis, flat.equations, A, b, kept, interior)
            hidden = [kept[i] for i in binding]
        equations = np.vstack([flat.equations, inequalities[hidden]])
    return None


def find_ray(chart: Chart) -> list[int] | None:
    """A direction in which the set is unbounded, if there is one."""
    alone = chart.A[np.count_nonzero(chart.A, axis=1) == 1]
    if (alone > 0).any(axis=0).all() and (alone < 0).any(axis=0).all():  # a box holds it
        return None
    for sign in (1, -1):
        if (free := (sign * chart.A <= 0).all(axis=0)).any():  # no row stands in the way of an axis
            return primitive([sign * x for x in chart.basis[free.argmax()].tolist()])
    # The total slack grows along every ray that is not part of a line, and a line leaves a pin in the basis.
    slope = _total_slack(chart.A)
    if not any(slope) and to_fmpz_mat(product(chart.A.T, chart.A)).det():  # it is constant, and there is no line
        return None
    try:
        best = maximize(chart.A, chart.b, slope, chart.interior)
        if max(best.basis, default=-1) < len(chart.A):
            return None
        direction = null_rows(chart.A)[:1]
    except UnboundedError as error:
        direction = integer_array([error.direction])
    return primitive(product(direction, chart.basis)[0].tolist())


def independent_blocks(normals: np.ndarray) -> list[list[int]]:
    """The finest partition of the variables that keeps each row within one block."""
    blocks = [{j} for j in range(normals.shape[1])]
    for row in normals[np.count_nonzero(normals, axis=1) > 1]:
        if len(blocks) > 1:
            support = set(row.nonzero()[0].tolist())
            joined = set().union(*(block for block in blocks if block & support))
            blocks = [joined, *(block for block in blocks if not block & support)]
    return [sorted(block) for block in blocks]


def mapped_system(chart: Chart, transform: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The inequalities and equations of the image under (1, x) @ transform, or None if that map merges points."""
    spanning = product(chart.lifting, transform)
    if to_fmpz_mat(spanning).rank() < len(spanning):
        return None
    rows = product(np.column_stack([chart.b, -chart.A]), right_inverse(spanning).T)
    return primitive_rows(rows), null_rows(spanning)


def _total_slack(A: np.ndarray) -> list[int]:
    """The slope of a positive sum of the slacks, in which each weighs about the same."""
    lengths = [x.bit_length() for x in np.abs(A).max(axis=1, initial=0).tolist()]
    longest = max(lengths, default=0)
    return product(integer_array([[-1 << (longest - k) for k in lengths]]), A)[0].tolist()


def _sift(rows: np.ndarray) -> tuple[list[int], list[int]] | None:
    """The tightest row in each direction, and those that meet their opposites. None if a constant row fails."""
    tightest: dict[tuple[int, ...], tuple[int, int, int]] = {}
    for i, (side, *normal) in enumerate(zip(*rows.T.tolist())):
        divisor = math.gcd(*normal)
        if divisor:
            key = tuple(normal) if divisor == 1 else tuple(x // divisor for x in normal)
            if key not in tightest or side * tightest[key][1] < tightest[key][0] * divisor:
                tightest[key] = side, divisor, i
        elif side < 0:
            return None
    hidden = [
        i
        for key, (side, divisor, i) in tightest.items()
        if tightest.get(tuple([-x for x in key]), ())[:2] == (-side, divisor)
    ]
    return sorted(i for _, _, i in tightest.values()), hidden
