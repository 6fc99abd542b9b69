"""Sample and round: Algorithm 4.1.1 of Stanley (2019).

A continuous walk runs on the polytope enlarged by `exact.relax`. Its point is rounded to the lattice, and kept if it
is in the polytope. At eps = 0 every lattice point's whole cell is inside, so the law is exactly uniform.
"""

import contextlib
from typing import Any

import numpy as np

from exact.display import decimal
from exact.errors import InputError, LimitError
from exact.relaxation import Relaxation, relax
from numeric.walks.filters import Filtered
from numeric.walks.lattices.sets import PointSet, coordinates
from numeric.walks.polytopes.bodies import centred
from numeric.walks.polytopes.methods import polytope_walk
from numeric.walks.walk import Walk


def rounding_walk(
    target: PointSet,
    walk: str = "auto",
    eps: Any = 0,
    basis: Any = "reduced",
    m_prime: int | None = None,
    steps: int | None = None,
    max_trials: int | None = None,
    **options: Any,
) -> Walk:
    """`walk` names the continuous method, which takes `options` and goes `steps` steps for each trial."""
    if target.weighted:
        raise InputError("the method 'round' draws from the uniform law only; use 'heat-bath' for a weighted target")
    relaxation = relax(target.points, eps, basis, m_prime)
    if not relaxation.dimension:
        return target.constant()
    return Rounding(target, relaxation, polytope_walk(relaxation.polytope, walk, **options), steps, max_trials)


class Rounding(Filtered):
    """Trials are in the lattice's coordinates, where its cells are unit cubes."""

    method = "round"

    def __init__(
        self, target: PointSet, relaxation: Relaxation, walk: Walk, steps: int | None, max_trials: int | None
    ) -> None:
        self.target, self.relaxation, self.dtype, self.shape = target, relaxation, target.dtype, target.shape
        self.body = centred(relaxation.polytope)
        if self.body.reach > 2.0**44:
            raise LimitError("floats cannot resolve the lattice's cells in so large a polytope; use the method 'exact'")
        super().__init__(walk, steps, max_trials)

    def accepts(self, trials: np.ndarray) -> np.ndarray:
        return self.relaxation.accepts(np.rint(trials).astype(np.int64))

    def points(self, trials: np.ndarray) -> np.ndarray:
        return self.relaxation.to_points(np.rint(trials).astype(np.int64))

    def trials(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        centres = coordinates(self.target.checked(points), self.relaxation.origin, self.relaxation.basis.T)[0]
        trials, outside = centres.astype(float), np.arange(len(centres))
        for _ in range(200):  # at eps > 0, a cell may reach out of the enlarged polytope; its centre never does
            tries = centres[outside] + rng.uniform(-0.5, 0.5, centres[outside].shape)
            inside = (self.body.slacks(tries) > 0).all(axis=1)
            trials[outside[inside]], outside = tries[inside], outside[~inside]
        return trials

    def rarity(self, accepted: int, tried: int) -> str:
        with contextlib.suppress(LimitError):
            if self.relaxation.dimension <= 5 and self.relaxation.eps == 0 and self.target.points.count(10**8):
                return f"a draw needs {decimal(self.relaxation.expected_trials(), 3)} trials on average"
        return super().rarity(accepted, tried)
