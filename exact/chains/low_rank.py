"""Powers of a metastable chain. Once its quick modes have died out, P^T is of low rank up to a tiny, proved error.

If P^T is within e of C·R in every row's sum of moduli, then its m-th power is within (1 + e)^m - 1 of C·(R·C)^(m-1)·R.
So further squarings need only the small matrix R·C.
"""

from dataclasses import dataclass

import numpy as np
from flint import arb, arb_mat, ctx

_LEAST_STATES = 40
_SPARE_BITS = 40  # of the working precision, for what the squarings so far have lost


@dataclass(frozen=True)
class LowRank:
    """Laws that have been multiplied by (C·R)^`times`, as `left`·R. For a power itself, `core` is (R·C)^`times`."""

    left: arb_mat
    core: arb_mat
    times: int
    right: arb_mat
    error: arb

    def after(self, laws: "arb_mat | LowRank") -> "LowRank":
        """The laws times this power."""
        if isinstance(laws, LowRank):
            return LowRank(
                laws.left * self.core, laws.core * self.core, laws.times + self.times, self.right, self.error
            )
        return LowRank(laws * self.left, self.core, self.times, self.right, self.error)

    def dense(self) -> arb_mat:
        """Balls that hold the true laws."""
        radius = ((self.error.log1p() * self.times).expm1()).abs_upper()
        height, width = self.left.nrows(), self.right.ncols()
        return self.left * self.right + arb_mat(height, width, [arb(0, radius)] * (height * width))


def compressed(power: arb_mat) -> arb_mat | LowRank:
    """A power of a chain in low-rank form, or as it is if it has none. Floats choose R's rows, and balls bound e."""
    from scipy.linalg import qr

    n = power.nrows()
    if n < _LEAST_STATES:
        return power
    entries = np.array(power.mid().tolist(), object)
    floats = entries.astype(float)
    if not np.isfinite(floats).all():
        return power
    triangle, rows = qr(floats.T, mode="r", pivoting=True)
    rank = int((np.abs(triangle.diagonal()) > 1e-12).sum())
    if not 0 < rank <= n // 4:
        return power
    rows = rows[:rank]
    columns = qr(floats[rows], mode="r", pivoting=True)[1][:rank]
    right, crossing = arb_mat(entries[rows].tolist()), arb_mat(entries[np.ix_(rows, columns)].tolist())
    left = (arb_mat(entries[:, columns].tolist()) * crossing.inv(nonstop=True)).mid()
    sums = [sum(map(abs, row), arb(0)).abs_upper() for row in (power - left * right).tolist()]
    if not all(total < arb(2) ** (_SPARE_BITS - ctx.prec) for total in sums):
        return power
    return LowRank(left, right * left, 1, right, max(sums))
