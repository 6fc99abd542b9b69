"""States that a symmetry of the chain exchanges. They are equally far from stationary, so one can stand for all.

Colour refinement, with hashes for colours, proposes a permutation, and an exact check accepts it. A symmetry that is
missed costs only time.
"""

from typing import TYPE_CHECKING

import numpy as np

from exact.linalg.sparse.lumping import hashed, refined

if TYPE_CHECKING:
    from exact.chains.table import Table

_WORTHWHILE = 32  # states
_ROUNDS, _DEPTH, _TRIES, _FAILURES = 12, 24, 32, 2


def representatives(table: "Table") -> list[int]:
    """In ascending order, at least one state from each orbit of the permutations that keep every probability."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n, everyone = table.size, np.arange(table.size)
    if n <= _WORTHWHILE or table.is_symbolic:
        return everyone.tolist()
    search, leaders, failures = _Search(table), everyone, 0
    colours, hopeful = search.refined(np.zeros(n, np.uint64)), np.ones(n, bool)
    for _ in range(_TRIES):
        alike = _smallest_class(colours, hopeful & (leaders == everyone))
        if not len(alike) or failures == _FAILURES:
            break
        if (image := search.symmetry(colours, alike[0], alike[-1])) is None:
            hopeful[alike], failures = False, failures + 1
            continue
        links = coo_array((np.ones(2 * n), (np.tile(everyone, 2), np.concatenate([leaders, image]))), shape=(n, n))
        orbits = connected_components(links, directed=False)[1]
        leaders = np.unique(orbits, return_index=True)[1][orbits]
    return np.unique(leaders).tolist()


class _Search:
    def __init__(self, table: "Table") -> None:
        self.table, self.weights = table, table.weights
        self.marks = hashed((self.weights.values / table.totals[self.weights.rows]).astype(float).view(np.uint64))

    def refined(self, colours: np.ndarray) -> np.ndarray:
        """Tell states apart by the probabilities and the colours of their steps."""
        return refined(self.weights, self.marks, colours, _ROUNDS, most=len(colours) - 1)[0]

    def symmetry(self, colours: np.ndarray, x: int, y: int) -> np.ndarray | None:
        """Single out x on one side and y on the other, and then further pairs, until matching the colours works."""
        left = right = colours
        for _ in range(_DEPTH):
            left, right = self._singled_out(left, x), self._singled_out(right, y)
            image = np.empty(len(colours), np.int64)
            image[np.argsort(left, kind="stable")] = np.argsort(right, kind="stable")
            if (left != right[image]).any():
                break
            if self._keeps_probabilities(image):
                return image
            if not len(alike := _smallest_class(left, np.ones(len(left), bool))):
                break
            x, y = alike[0], image[alike[0]]
        return None

    def _singled_out(self, colours: np.ndarray, state: int) -> np.ndarray:
        return self.refined(colours + hashed(self.table.structure.steps_from(np.array([state])).view(np.uint64)))

    def _keeps_probabilities(self, image: np.ndarray) -> bool:
        n, rows, columns, values = self.weights.size, self.weights.rows, self.weights.columns, self.weights.values
        moved = image[rows] * n + image[columns]
        order, totals = np.argsort(moved), self.table.totals[rows]
        return np.array_equal(moved[order], rows * n + columns) and np.array_equal(
            values[order] * totals, values * totals[order]
        )


def _smallest_class(colours: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The states of the rarest colour that is shared within the mask, if any is."""
    distinct, counts = np.unique(colours[among], return_counts=True)
    if not (shared := counts > 1).any():
        return np.empty(0, np.int64)
    return np.flatnonzero(among & (colours == distinct[shared][counts[shared].argmin()]))
