"""Minimal Markov bases: the fewest moves that connect every fiber {x ≥ 0 : A x = b} without leaving it."""

from typing import Any

import numpy as np

from exact.linalg.dense import product, to_fmpz_mat
from exact.linalg.lattices import integer_kernel, integer_solution, reduced
from exact.moves.binomials import Order
from exact.moves.completion import check_size, in_order, move_limit
from exact.moves.groebner import TOO_MANY, groebner_basis, minimal_generators
from exact.moves.rays import Tableau, short_kernel
from exact.numbers import integer_array, integer_matrix, object_array, primitive
from exact.progress import progress


def markov_basis(A: Any, limit: int | None = None) -> np.ndarray:
    """A minimal Markov basis of an integer matrix, with one row for each pair of opposite moves.

    The moves connect every fiber, finite or not, and none can be dropped. The rows are in the order of
    `graver_basis`. Work that holds more than `limit` moves raises `LimitError`: by default a million, or 50 million
    entries.

    >>> markov_basis([[1, 1, 1, 1], [0, 1, 2, 3]]).tolist()
    [[1, -1, -1, 1], [1, -2, 1, 0], [0, 1, -2, 1]]

    The method is project and lift, with a Gröbner basis for each coordinate.
    """
    matrix = integer_matrix(A, "A")
    limit = move_limit(limit, matrix.shape[1])
    check_size(matrix.shape[1] - len(matrix), limit, TOO_MANY)
    basis = short_kernel(matrix)
    grading, ray = _grading_and_ray(matrix, basis)
    endless, basis = _split(basis, grading > 0)
    moves = np.vstack([_basis_with(endless, ray), _connecting(basis, grading, limit)])
    check_size(len(moves), limit, TOO_MANY)
    return in_order(moves)


def _grading_and_ray(matrix: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Non-negative weights that are constant on fibers, and a non-negative move. Each column is in just one support."""
    columns = matrix.shape[1]
    if not product(basis, np.ones((columns, 1), np.int64)).any():
        return np.ones(columns, object), np.zeros(columns, object)
    one_signed = (matrix >= 0).all(axis=1) | (matrix <= 0).all(axis=1)
    grading, ray = object_array(abs(matrix[one_signed])).sum(axis=0), np.zeros(columns, object)
    if not grading.all():
        tableau = Tableau(basis)
        for column in range(columns):
            if not (grading[column] or ray[column]):
                if (found := tableau.ray(column, np.ones(columns, bool))) is None:
                    grading += tableau.relation(column)
                else:
                    ray += object_array(found)
    return grading, ray


def _split(basis: np.ndarray, bounded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Reduced bases of the moves that are zero in the bounded columns, and of a complement.

    Keeping the other moves inside a complement is what makes each move of the first kind necessary.
    """
    if bounded.all():
        return basis[:0], basis
    rank, penalty = to_fmpz_mat(basis[:, bounded]).rank(), 2
    while np.count_nonzero(changing := (basis[:, bounded] != 0).any(axis=1)) > rank:
        penalty *= penalty
        basis = _reduced_with(basis, np.where(bounded, object_array([penalty]), 1))
    return basis[~changing], basis[changing]


def _reduced_with(basis: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A basis that is reduced once its columns are multiplied by `scale`, an array of Python integers."""
    return integer_array(reduced(basis * scale) // scale)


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


def _connecting(basis: np.ndarray, grading: np.ndarray, limit: int) -> np.ndarray:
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
        for column in np.flatnonzero(graded & (moves <= 0).all(axis=0)):  # undoing a move never lowers these
            weights, constrained[column] = weights + tableau.relation(column), True
    else:  # light moves, since heavy ones start a completion that is mostly thrown away
        basis = _reduced_with(basis, np.maximum(grading, 1))
        moves = np.vstack([basis, _positive(basis, constrained)])
    with progress("Markov basis", np.count_nonzero(graded & ~constrained) + 1) as advance:
        while (free := np.flatnonzero(graded & ~constrained)).size:
            column = int(free[np.count_nonzero(moves[:, free], axis=0).argmin()])
            if (ray := tableau.ray(column, constrained)) is not None:
                moves = np.vstack([moves, ray])
            else:
                relation, bounded = tableau.relation(column), weights > 0
                order = Order(column, np.where(bounded, weights, np.maximum(relation, 1)) * constrained, bounded)
                moves, weights, favoured = groebner_basis(moves, order, limit), weights + relation, column
            constrained[column] = True
            advance()
        return minimal_generators(moves, Order(favoured, grading, graded), limit)


def _positive(basis: np.ndarray, pivots: np.ndarray) -> np.ndarray:
    """A short move that is positive in the pivot columns, by rounding multiples of (1, ..., 1) to the lattice."""
    square = to_fmpz_mat(basis[:, pivots].T)
    coefficients = square.solve(to_fmpz_mat(np.ones((len(basis), 1), np.int64)))
    while True:
        move = product(integer_array([[x.round() for x in coefficients.entries()]]), basis)[0]
        if (move[pivots] > 0).all():
            return move
        coefficients *= 2
