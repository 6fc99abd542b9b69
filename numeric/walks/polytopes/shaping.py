"""Changes of coordinates that make a polytope round, so that a walk is as quick in one direction as in another."""

import math
from fractions import Fraction

import numpy as np

from exact.linalg.dense import to_fmpq_mat, to_fractions
from exact.numbers import integer_array, primitive
from exact.polytopes import Polytope
from numeric.walks.pilots import Pilot
from numeric.walks.polytopes.bodies import Body, centred, require_polytope
from numeric.walks.polytopes.walks import Billiard
from numeric.walks.walk import one_blas_thread


def analytic_centre(polytope: Polytope) -> np.ndarray:
    """The point that maximises the product of the slacks. Every row counts, unless it is constant on the polytope.

    >>> analytic_centre(Polytope([[-1], [1], [1]], [0, 3, 3])).round(9).tolist()
    [1.0]
    """
    require_polytope(polytope)
    rows = integer_array([primitive([b, *(-x for x in a)]) for a, b in zip(polytope.A, polytope.b)])
    rows = polytope.chart.restrict(rows.reshape(-1, polytope.ambient_dimension + 1))
    return centred(polytope, rows[(rows[:, 1:] != 0).any(axis=1)]).centre


def whitened(polytope: Polytope) -> Body:
    """The polytope in isotropic position, from its exact moments: y has mean 0 and the identity as covariance."""
    body = centred(polytope)
    if not body.dimension:
        return body
    inverse = to_fmpq_mat([list(map(Fraction, row)) for row in body.inverse.tolist()])
    covariance = to_fractions(inverse.transpose() * to_fmpq_mat(polytope.covariance()) * inverse)
    mean = np.array([x - Fraction(c) for x, c in zip(polytope.mean(), body.centre.tolist())], dtype=float)
    return body.moved(mean @ body.inverse, np.linalg.cholesky(np.array(covariance, dtype=float)).T)


def rounded(polytope: Polytope) -> Body:
    """The polytope near isotropic position, from a sample. It serves in dimensions where `whitened` is too costly."""
    with one_blas_thread():
        return nearly_isotropic(centred(polytope))


def nearly_isotropic(body: Body) -> Body:
    """Whiten by the covariance of a billiard's draws, again and again until it changes little."""
    d = body.dimension
    if not d:
        return body
    nearest = 1 / np.linalg.norm(body.rows, axis=1).max()
    body = body.moved(np.zeros(d), np.eye(d) * nearest * 0.6)
    for _ in range(12):
        y = Pilot(Billiard(body.bare())).run(max(128, 2 * d), 1).reshape(-1, d)
        mean = y.mean(axis=0)
        variances, directions = np.linalg.eigh((y - mean).T @ (y - mean) / len(y))
        # Chance alone spreads the eigenvalues this far (the Marchenko–Pastur law), so only those beyond are believed.
        typical, spread = np.median(variances), math.sqrt(1.5 * d / len(y))
        plain = (variances > typical * (1 - spread) ** 2) & (variances < typical * (1 + spread) ** 2)
        variances = np.maximum(np.where(plain, variances[plain].mean() if plain.any() else 1, variances), 1e-4)
        body = body.moved(mean, (directions * np.sqrt(variances)) @ directions.T)
        if variances.min() > 0.2 and variances.max() < 4:
            break
    return body
