"""Graver bases, and the conformal decomposition of a move.

A move u *conforms* to a move v if each entry of u lies between 0 and that of v. The Graver basis has the non-zero moves
to which no other non-zero move conforms.
"""

from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.linalg.dense import product, to_array, to_fmpz_mat
from exact.moves.completion import Job, in_order
from exact.moves.conformal import lifted
from exact.moves.planes import least_graver_size
from exact.moves.rays import Tableau, short_kernel
from exact.numbers import integer_array, integer_matrix, integer_vector, object_array
from exact.progress import progress


def graver_basis(A: Any, limit: int | None = None) -> np.ndarray:
    """The Graver basis of an integer matrix, with one row for each pair of opposite moves.

    Each row's first non-zero entry is positive. Rows are sorted by 1-norm, then in decreasing lexicographic order.
    A basis of more than `limit` moves raises `LimitError`: by default 300,000, or 50 million entries.

    >>> graver_basis([[1, 2, 3]]).tolist()
    [[2, -1, 0], [1, 1, -1], [3, 0, -1], [1, -2, 1], [0, 3, -2]]

    The method is project and lift. Every move of a projection stays in the basis, so no stage is larger than the last.
    """
    matrix = integer_matrix(A, "A")
    job = Job("the Graver basis has", limit, matrix.shape[1])
    job.check(matrix.shape[1] - len(matrix))
    basis = short_kernel(matrix)
    tableau = Tableau(basis)
    job.check(least_graver_size(matrix, tableau.rays))
    rank, columns = basis.shape
    order = np.concatenate([tableau.pivots, np.setdiff1d(np.arange(columns), tableau.pivots)])
    with progress("Graver basis", columns - rank) as advance:
        moves = tableau.rays[:, order] if tableau.is_unimodular() else _minimal_in_pivots(basis[:, order], job)
        for k in range(rank, columns):
            swap = [k + int(np.count_nonzero(moves[:, k:], axis=0).argmin()), k]  # lift the sparsest column next
            moves[:, swap], order[swap] = moves[:, swap[::-1]], order[swap[::-1]]
            moves = lifted(moves, k, job)
            advance()
    job.check(len(moves))
    return in_order(moves[:, np.argsort(order)])


def conformal_decomposition(A: Any, move: Any, limit: int | None = None) -> list[tuple[int, tuple[int, ...]]]:
    """A move as a sum of Graver moves with no cancellation: pairs of a positive multiple and a signed move.

    Taken in any order, the steps stay inside a fiber if both ends are in it. Only the Graver basis of the columns
    where the move is not zero is computed, and `limit` bounds that.

    >>> conformal_decomposition([[1, 2, 3]], [5, -1, -1])
    [(1, (2, -1, 0)), (1, (3, 0, -1))]
    """
    matrix, rest = integer_matrix(A, "A"), object_array(integer_vector(move, "move"))
    if len(rest) != matrix.shape[1]:
        raise InputError(f"the move has {len(rest)} entries, but A has {matrix.shape[1]} columns")
    for row, value in enumerate(product(matrix, rest[:, None]).ravel().tolist()):
        if value:
            raise InputError(f"the move is not in the kernel of A: row {row} gives {brief(value)}, not 0")
    support = np.flatnonzero(rest)
    signs = np.sign(rest[support]).astype(np.int64)
    basis = graver_basis(matrix[:, support] * signs, limit)
    terms = []
    for sizes in object_array(basis[(basis >= 0).all(axis=1)]):
        if multiple := min(abs(x) // size for x, size in zip(rest[support], sizes) if size):
            part = np.zeros_like(rest)
            part[support] = sizes * signs
            rest -= multiple * part
            terms.append((multiple, tuple(part)))
    return terms


def _minimal_in_pivots(basis: np.ndarray, job: Job) -> np.ndarray:
    """The moves that are minimal in the first columns, as many as the rank, which must be independent."""
    triangle = to_array(to_fmpz_mat(basis).hnf())
    moves = triangle[:0]
    for k, row in enumerate(triangle):
        moves = np.vstack([lifted(_shortest_lifts(moves, row, k), k, job), row])
    return moves


def _shortest_lifts(moves: np.ndarray, row: np.ndarray, k: int) -> np.ndarray:
    """Each move plus the multiples of `row`, which is zero before k, that bring entry k nearest to 0 from each side."""
    if not moves[:, k].any():
        return moves
    wide, row = object_array(moves), object_array(row)
    upper = wide - np.outer(wide[:, k] // row[k], row)
    return integer_array(np.vstack([upper, upper[upper[:, k] != 0] - row]))
