"""The size of a Graver basis of rank 2, from continued fractions. It tells of a huge thin basis before any work.

The Graver basis of some columns is part of that of the whole matrix. In a plane, the lines on which a coordinate
vanishes cut out cones, and the basis is the union of their Hilbert bases.
"""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from exact.linalg.dense import height
from exact.linalg.lattices import integer_kernel

_TALL = 1000  # planes of shorter vectors have few moves
_PLANES = 20


def least_graver_size(matrix: np.ndarray, rays: np.ndarray) -> int:
    """A lower bound, from the planes that the tallest of a tableau's rays spans with a few of the others."""
    if height(rays) < _TALL:
        return 0
    *others, tallest = sorted(rays, key=height)
    supports = ((tallest != 0) | (ray != 0) for ray in others[:_PLANES])
    return max((plane_graver_size(integer_kernel(matrix[:, support])) for support in supports), default=0)


def plane_graver_size(basis: np.ndarray) -> int:
    """The number of pairs of opposite moves in the Graver basis of the lattice with these two rows."""
    slopes = sorted({Fraction(-a, b) for a, b in basis.T.tolist() if b})
    walls = [(x.denominator, x.numerator) for x in slopes] + [(0, 1)] * any(a and not b for a, b in basis.T.tolist())
    return sum(_hull_edges(u, v) for u, v in pairwise([*walls, (-walls[0][0], -walls[0][1])]))


def _hull_edges(u: tuple[int, int], v: tuple[int, int]) -> int:
    """The steps along the Hilbert basis of a cone, from the primitive vector u anticlockwise to v."""
    (a, b), (c, d) = u, v
    # With det(u, w) = 1, v = index·w - rest·u. Each step takes one term of Hirzebruch and Jung's continued fraction.
    y = pow(a, -1, abs(b)) if b else a
    x = (a * y - 1) // b if b else 0
    index = a * d - b * c
    rest, steps = (x * d - y * c) % index, 1
    while rest:
        run = max(rest // (index - rest), 1)  # terms equal to 2 keep the difference, and are taken together
        index, rest = index - (run - 1) * (index - rest), rest - (run - 1) * (index - rest)
        index, rest, steps = rest, -index % rest, steps + run
    return steps
