"""A change of integer coordinates that makes a polytope easy to search: near the origin, round, and in factors."""

import math
from fractions import Fraction

import numpy as np

from exact.counting.chart import rounded_down
from exact.linalg.dense import product, to_array, to_fmpz_mat
from exact.numbers import common_denominator, integer_array, object_array
from exact.polytopes.charts import Chart


def choose_frame(chart: Chart) -> tuple[np.ndarray, list[Fraction]]:
    """The rows of a frame y = rows[0] + z @ rows[1:], and the z of the chart's interior point."""
    basis = np.eye(chart.dimension, dtype=np.int64)
    if chart.dimension > 1:
        basis = _rounding_basis(chart)
        groups = components(product(chart.A, basis.T))
        basis = basis[np.concatenate(groups)]
    numerators, denominator = common_denominator(chart.interior)
    inside = [Fraction(x, denominator) for x in product(integer_array([numerators]), inverse(basis))[0].tolist()]
    whole = [round(x) for x in inside]
    return np.vstack([product(integer_array([whole]), basis), basis]), [x - k for x, k in zip(inside, whole)]


def inverse(unimodular: np.ndarray) -> np.ndarray:
    """The inverse of an integer matrix of determinant ±1."""
    return to_array(to_fmpz_mat(unimodular).inv().numer_denom()[0])


def components(A: np.ndarray) -> list[np.ndarray]:
    """The classes of columns that no row of A joins, by their first column."""
    support = (A != 0).astype(float)
    joined = support.T @ support + np.eye(A.shape[1]) > 0
    for _ in range(A.shape[1].bit_length()):
        joined = joined.astype(float) @ joined > 0
    return [np.flatnonzero(joined[j]) for j in range(len(joined)) if not joined[j, :j].any()]


def _rounding_basis(chart: Chart) -> np.ndarray:
    """A basis reduced in the norm Σ (a·v / slack)² at the interior point, longest direction of the polytope last.

    The coordinates are kept unless that gains a good deal, so that a plain polytope is listed in its natural order.
    """
    A, b = rounded_down(chart.A, chart.b)
    numerators, denominator = common_denominator(chart.interior)
    slacks = object_array(b) + 1 - product(A, integer_array([numerators]).T)[:, 0].astype(object) // denominator
    columns = to_fmpz_mat(integer_array(A.T * (16 * slacks.max() // slacks)))
    short, transform = columns.lll(transform=True)
    before, after = (math.prod(int(x) for x in np.diag(to_array(M * M.transpose())).tolist()) for M in (columns, short))
    return (
        to_array(transform)[::-1] if before > after << 2 * chart.dimension else np.eye(chart.dimension, dtype=np.int64)
    )
