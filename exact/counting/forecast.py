"""How many feasible bases a polytope has, roughly, from a few of its normal cones. It serves only to refuse early."""

import random
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from exact.linalg.dense import product
from exact.numbers import integer_array, object_array
from exact.polytopes.simplex import maximize


def likely_bases(A: np.ndarray, b: np.ndarray, inside: Sequence[Fraction]) -> float:
    """A number that the feasible bases fall short of only once in about a thousand polytopes.

    Let p be the chance that a random objective is best at a basis. Over such objectives 1/p has the number of bases
    as its mean, so by Markov's inequality it is past ten times that number in at most one trial of ten.
    """
    from scipy.stats import multivariate_normal

    source, chances = random.Random(0), []
    rows = (object_array(A) << 20) // abs(object_array(A)).max(axis=1, keepdims=True)
    for _ in range(3):
        objective = product(integer_array([[round(source.gauss(0, 2**20)) for _ in rows]]), rows)[0]
        basis = maximize(A, b, objective.tolist(), inside).basis
        prices = np.linalg.lstsq(rows[basis].T.astype(float), rows.T.astype(float), rcond=None)[0]
        prices /= np.linalg.norm(prices, axis=1, keepdims=True)
        law = multivariate_normal(cov=prices @ prices.T, allow_singular=True, seed=0, maxpts=10_000)
        chances.append(float(law.cdf(np.zeros(len(basis)))))
    return 1 / (10 * max(chances)) if max(chances) > 0 else 1.0
