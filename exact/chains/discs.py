"""Proved bounds on the second-largest modulus of a large chain, from floating-point eigenvectors.

If the columns of X are nearly eigenvectors of A, for the values Λ, then X⁻¹AX = Λ + X⁻¹(AX - XΛ) is nearly diagonal.
Gershgorin's discs about Λ hold the true eigenvalues, and a cluster of k discs holds exactly k.
"""

from fractions import Fraction

import numpy as np

from exact.balls import Interval
from exact.chains.stationary import is_reversible
from exact.chains.table import Table
from exact.errors import refuse_past

_ROUNDING = 2.0**-51  # with room for complex products


def modulus_bounds(table: Table, limit: int) -> Interval | None:
    """Bounds for a chain with one aperiodic closed class, or None if its eigenvectors are too near dependent."""
    refuse_past(
        limit, table.size, "the eigenvalues are wanted for {} states", "pass a larger `limit`, which is a tenth of that"
    )
    matrix = table.float_matrix()
    if len(table.structure.classes) == 1 and is_reversible(table):
        matrix = matrix.sqrt() * matrix.T.sqrt()  # similar to P by √π, and symmetric
        centres, vectors = np.linalg.eigh(matrix.toarray())
        inverse = vectors.T
    else:
        centres, vectors = np.linalg.eig(matrix.toarray())
        inverse = _rough_inverse(vectors)
    # Shrinking the other eigenvectors shrinks the discs that matter, at the cost of the other discs.
    leading, found = np.abs(centres) >= 0.9999 * np.sort(np.abs(centres))[-2], []
    for shrink in (1, 2.0**-12):
        scales = np.where(leading, 1, shrink)
        with np.errstate(all="ignore"):
            if (radii := _radii(matrix, centres, vectors * scales, inverse / scales[:, None])) is not None:
                found.append(_second_largest(centres, radii))
    return (max(low for low, _ in found), min(high for _, high in found)) if found else None


def _rough_inverse(vectors: np.ndarray) -> np.ndarray:
    try:
        return np.linalg.inv(vectors)
    except np.linalg.LinAlgError:
        return np.zeros_like(vectors)


def _radii(matrix: np.ndarray, centres: np.ndarray, vectors: np.ndarray, inverse: np.ndarray) -> np.ndarray | None:
    """Row sums of |X⁻¹R|, for the residual R. With F = I - YX for the rough inverse Y, X⁻¹R = YR + F X⁻¹R."""
    n, sizes = len(centres), np.abs(vectors).sum(axis=1)
    terms = 2 * int((matrix != 0).sum(axis=1).max()) + 6  # an entry's own roundings, and those of a product with it
    residuals = np.abs(matrix @ vectors - vectors * centres).sum(axis=1)
    residuals += terms * _ROUNDING * (matrix @ sizes + np.abs(vectors) @ np.abs(centres)) + 1e-150
    direct = np.abs(inverse) @ residuals
    defects = np.abs(np.eye(n) - inverse @ vectors).sum(axis=1) + (n + 2) * _ROUNDING * (np.abs(inverse) @ sizes)
    if not defects.max() < 0.5:
        return None
    return 1.01 * (direct + 2 * defects * direct.max()) + 4 * _ROUNDING


def _second_largest(centres: np.ndarray, radii: np.ndarray) -> Interval:
    from scipy.sparse.csgraph import connected_components

    touching = np.array([np.abs(centres - centre) <= radii + radius for centre, radius in zip(centres, radii)])
    count, cluster = connected_components(touching, directed=False)
    holds_one = np.isin(cluster, cluster[np.abs(centres - 1) <= radii])
    if holds_one.sum() > 1:  # another eigenvalue is too near 1 to tell from it, which also bounds it below
        low, high = (np.abs(centres) - radii)[holds_one].min(), 1.0
    else:
        least = np.full(count, np.inf)
        np.minimum.at(least, cluster, np.abs(centres) - radii)
        low, high = least[cluster[~holds_one]].max(), (np.abs(centres) + radii)[~holds_one].max()
    return Fraction(max(low, 0.0)), Fraction(min(high, 1.0))
