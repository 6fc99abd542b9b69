"""Minimal Markov bases: the fewest moves that connect every fiber {x ≥ 0 : A x = b} without leaving it."""

from typing import Any

import numpy as np

from exact.linalg.dense import height, product
from exact.linalg.lattices import integer_kernel, integer_solution, reduced
from exact.moves.binomials import Order
from exact.moves.completion import Job, in_order
from exact.moves.groebner import groebner_basis, minimal_generators
from exact.moves.lattices import reduced_with, split
from exact.moves.rays import Tableau, short_kernel
from exact.numbers import integer_array, integer_matrix, object_array, primitive
from exact.progress import progress


def markov_basis(A: Any, limit: int | None = None) -> np.ndarray:
    """A minimal Markov basis of an integer matrix, with one row for each pair of opposite moves.

    The moves connect every fiber, finite or not, and none can be dropped. The rows are in the order of
    `graver_basis`. Work that holds more than `limit` moves raises `LimitError`: by default 300,000, or 50 million
    entries.

    >>> markov_basis([[1, 1, 1, 1], [0, 1, 2, 3]]).tolist()
    [[1, -1, -1, 1], [1, -2, 1, 0], [0, 1, -2, 1]]

    The method is project and lift, with a Gröbner basis for each coordinate.
    """
    matrix = integer_matrix(A, "A")
    job = Job("finding the Markov basis takes", limit, matrix.shape[1])
    job.check(matrix.shape[1] - len(matrix))
    basis = short_kernel(matrix)
    grading, ray = _grading_and_ray(matrix, basis)
    # Keeping the other moves inside a complement is what makes each move of the endless part necessary.
    endless, basis = split(basis, grading > 0)
    moves = np.vstack([_basis_with(endless, ray), _connecting(basis, grading, job)])
    job.check(len(moves))
    return in_order(moves)


def _grading_and_ray(matrix: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Non-negative weights that are constant on fibers, and a non-negative move. Each column is in just one support."""
    columns = matrix.shape[1]
    if product(basis, np.ones((columns, 1), np.int64)).any():
        one_signed = (matrix >= 0).all(axis=1) | (matrix <= 0).all(axis=1)
        grading = object_array(abs(matrix[one_signed])).sum(axis=0)
    else:
        grading = np.ones(columns, object)
    if grading.all():
        return grading, np.zeros(columns, np.int64)
    return Tableau(basis).interior(np.ones(columns, bool), grading)


def _basis_with(basis: np.ndarray, ray: np.ndarray) -> np.ndarray:
    """A basis of the same lattice whose non-negative moves raise every coordinate that `ray` does.

    It is a Markov basis, since from far enough along those moves every other move applies.
    """
    one_signed = (basis >= 0).all(axis=1) | (basis <= 0).all(axis=1)
    if np.array_equal((basis[one_signed] != 0).any(axis=0), ray != 0):
        return basis
    direction = primitive(ray)
    coefficients = integer_solution(basis.T, direction)
    dual = integer_solution(integer_array([coefficients]), [1])
    return np.vstack([integer_array(direction), reduced(product(integer_kernel(integer_array([dual])), basis))])


def _connecting(basis: np.ndarray, grading: np.ndarray, job: Job) -> np.ndarray:
    """A minimal Markov basis in the columns where `grading` is positive, onto which the lattice projects one to one.

    The constraints x ≥ 0 are imposed one at a time. A coordinate that can grow without end needs only a move that
    raises it. Any other needs a Gröbner basis that favours it, whose paths never fall below their ends.
    """
    if len(basis) <= 1:
        return basis
    graded, weights = grading > 0, np.zeros_like(grading)
    tableau = Tableau(basis, graded)
    constrained = np.isin(np.arange(len(grading)), tableau.pivots)
    favoured = int(tableau.pivots[0])
    if tableau.is_unimodular():
        moves = tableau.rays.copy()
        for column in np.flatnonzero(graded & (moves <= 0).all(axis=0)).tolist():  # undoing a move never lowers these
            weights, constrained[column] = weights + tableau.relation(column), True
    else:  # light moves, since heavy ones start a completion that is mostly thrown away
        moves = np.vstack([reduced_with(basis, np.maximum(grading, 1)), tableau.interior(constrained, weights)[1]])
    with progress("Markov basis", int(np.sum(graded & ~constrained)) + 1) as advance:
        while (free := np.flatnonzero(graded & ~constrained)).size:
            column = int(free[np.count_nonzero(moves[:, free], axis=0).argmin()])
            if (ray := tableau.ray(column, constrained)) is not None:
                if height(ray) > height(basis):  # an extreme ray is as long as a determinant, and slow to reduce
                    ray = tableau.interior(constrained | (np.arange(len(ray)) == column), weights)[1]
                moves = np.vstack([moves, ray])
            else:
                relation, bounded = tableau.relation(column), weights > 0
                order = Order(column, _guide(np.where(bounded, weights, relation)) * constrained, bounded)
                moves, weights, favoured = groebner_basis(moves, order, job), weights + relation, column
            constrained[column] = True
            advance()
        return minimal_generators(moves, Order(favoured, grading, graded), job)


def _guide(weights: np.ndarray) -> np.ndarray:
    """Positive weights of at most 24 bits, about in proportion. In a lift any are right, and these rarely overflow."""
    return np.maximum(weights >> max(max(weights).bit_length() - 24, 0), 1)
