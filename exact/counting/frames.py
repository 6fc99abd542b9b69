"""A change of integer coordinates that makes a polytope easy to search: near the origin, round, and in factors."""

import math
from fractions import Fraction

import numpy as np

from exact.counting.chart import rounded_down
from exact.linalg.dense import height, product, to_array, to_fmpz_mat
from exact.numbers import common_denominator, integer_array, object_array
from exact.polytopes.charts import Chart, right_inverse
from exact.polytopes.halfspaces import independent_blocks


def choose_frame(chart: Chart) -> tuple[np.ndarray, list[Fraction]]:
    """The rows of a frame y = rows[0] + z @ rows[1:], and the z of the chart's interior point."""
    basis = np.eye(chart.dimension, dtype=np.int64)
    if chart.dimension > 1:
        basis = _rounding_basis(chart)
        basis = basis[np.concatenate(sorted(independent_blocks(product(chart.A, basis.T))))]
    numerators, denominator = common_denominator(chart.interior)
    inside = [Fraction(x, denominator) for x in product(integer_array([numerators]), right_inverse(basis))[0].tolist()]
    whole = [round(x) for x in inside]
    return np.vstack([product(integer_array([whole]), basis), basis]), [x - k for x, k in zip(inside, whole)]


def _natural_basis(chart: Chart) -> np.ndarray:
    """The basis that lists points in their own lexicographic order, unless its entries exceed the chart's."""
    echelon, transform = to_fmpz_mat(chart.basis).hnf(transform=True)
    is_small = height(to_array(echelon)) <= height(chart.basis)
    return to_array(transform) if is_small else np.eye(chart.dimension, dtype=np.int64)


def _rounding_basis(chart: Chart) -> np.ndarray:
    """A basis reduced in the norm Σ (a·v / slack)² near the centre, longest direction of the polytope last.

    The natural basis is kept unless this gains a good deal, and a great deal if its system is of 0 and ±1.
    """
    natural, (A, b) = _natural_basis(chart), rounded_down(chart.A, chart.b)
    numerators, denominator = common_denominator(chart.interior)
    slacks = object_array(b) + 1 - product(A, integer_array([numerators]).T)[:, 0].astype(object) // denominator
    images = product(natural, A.T)
    for _ in range(2):  # floats can find the centre only once the basis is fairly good
        columns = to_fmpz_mat(images * (16 * slacks.max() // slacks))
        short, transform = columns.lll(transform=True)
        ratios = _centring(object_array(to_array(short)))
        if ratios.max() < 8 * ratios.min():
            break
        slacks = slacks * np.array([int(1024 * x) + 1 for x in ratios], object)
    before, after = (math.prod(np.diag(to_array(M * M.transpose())).tolist()) for M in (columns, short))
    gain = (4 if height(images) > 1 else 256) ** chart.dimension
    return product(to_array(transform)[::-1], natural) if before > gain * after else natural


def _centring(columns: np.ndarray) -> np.ndarray:
    """The slacks near the analytic centre of x @ columns ≤ 1, by Newton's method.

    The chart's interior point may lie in a corner of a thin polytope, whose shape is then hidden from it.
    """
    rows, slacks = (columns / abs(columns).max(axis=1, keepdims=True)).astype(float).T, np.ones(columns.shape[1])
    for _ in range(40):
        scaled = rows / slacks[:, None]
        change = scaled @ np.linalg.lstsq(scaled, np.ones(len(rows)), rcond=None)[0]
        if change @ change < 1:
            break
        trials = 1 + np.outer(0.9 * 0.5 ** np.arange(20), change / max(-change.min(), 1e-4))
        slacks *= trials[np.log(trials).sum(axis=1).argmax()]
    return slacks
