"""The shape of a set given by inequalities and equations, found by linear programming alone.

An inequality a·x <= b is held as the integer row (b, -a), whose product with (1, x) is its slack.
"""

import math
from fractions import Fraction

import numpy as np

from exact.errors import UnboundedError
from exact.linalg.dense import product
from exact.numbers import integer_array, primitive
from exact.polytopes.charts import Chart, Flat, null_rows
from exact.polytopes.simplex import deepest_point, maximize


def find_chart(inequalities: np.ndarray, equations: np.ndarray) -> Chart | None:
    """The chart of the set, or None if it is empty. Each round finds an interior point or more equations."""
    while (flat := Flat.solving(equations)) is not None:
        rows = flat.restrict(inequalities)
        if (sifted := _sift(rows.tolist())) is None:
            break
        kept, hidden = sifted
        if not hidden:
            A, b = -rows[kept, 1:], rows[kept, 0]
            centre, depth, binding = deepest_point(A, b)
            if depth < 0:
                break
            if depth > 0:
                grid = 1 << (math.ceil(4 / depth) - 1).bit_length()
                interior = tuple(Fraction(round(x * grid), grid) for x in centre)
                return Chart(flat.origin, flat.basis, flat.equations, A, b, kept, interior)
            hidden = [kept[i] for i in binding]
        equations = np.vstack([flat.equations, inequalities[hidden]])
    return None


def find_ray(chart: Chart) -> list[int] | None:
    """A direction in which the set is unbounded, if there is one."""
    try:
        # The total slack grows along every ray that is not part of a line, and a line leaves a pin in the basis.
        best = maximize(chart.A, chart.b, (-chart.A.astype(object).sum(axis=0)).tolist(), chart.interior)
        if max(best.basis, default=-1) < len(chart.A):
            return None
        direction = null_rows(chart.A)[:1]
    except UnboundedError as error:
        direction = integer_array([error.direction])
    return primitive(product(direction, chart.basis)[0].tolist())


def _sift(rows: list[list[int]]) -> tuple[list[int], list[int]] | None:
    """The tightest row in each direction, and those that meet their opposites. None if a constant row fails."""
    tightest: dict[tuple[int, ...], tuple[int, int, int]] = {}
    for i, (side, *normal) in enumerate(rows):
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
