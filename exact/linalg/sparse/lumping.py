"""Unknowns that must be equal, merged: the system of a hypercube has one unknown for each distance.

If the rows of a class all have the same sum over each class of columns, the matrix takes vectors that are constant
on classes to such vectors. Colour refinement, with hashes for colours, proposes classes, and an exact check decides.
"""

import numpy as np

from exact.linalg.sparse.matrix import SparseMatrix

_WORTHWHILE = 200  # unknowns
_ROUNDS = 40


def lumped(matrix: SparseMatrix, target: np.ndarray) -> tuple[SparseMatrix, np.ndarray, np.ndarray]:
    """The quotient matrix, the first member of each class, and each unknown's class. `target` is constant on classes.

    Where there is little to gain, each unknown is a class of its own.
    """
    n, everyone = matrix.size, np.arange(matrix.size)
    if n >= _WORTHWHILE and type(matrix.values[0]) is int:
        colours, settled = refined(matrix, _words(matrix.values), _words(target), _ROUNDS, most=n // 2)
        if settled:
            _, leaders, class_of = np.unique(colours, return_index=True, return_inverse=True)
            quotient = _quotient(matrix, leaders, class_of)
            if quotient is not None and np.array_equal(target, target[leaders][class_of]):
                return quotient, leaders, class_of
    return matrix, everyone, everyone


def refined(
    matrix: SparseMatrix, marks: np.ndarray, colours: np.ndarray, rounds: int, most: int
) -> tuple[np.ndarray, bool]:
    """Tell rows apart by the sum of their entries' marks over each colour.

    It also says whether the colours settled, within so many rounds and at no more than `most` of them.
    """
    count = len(np.unique(colours))
    for _ in range(rounds):
        colours = hashed(colours + matrix.row_sums(marks * hashed(colours)[matrix.columns]))
        before, count = count, int(np.count_nonzero(np.diff(np.sort(colours)))) + 1
        if count == before or count > most:
            return colours, count <= most
    return colours, False


def hashed(words: np.ndarray) -> np.ndarray:
    """Unsigned words, each scrambled."""
    for shift in (32, 29):
        words = (words ^ words >> np.uint64(shift)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return words ^ words >> np.uint64(32)


def _words(integers: np.ndarray) -> np.ndarray:
    return (integers & 2**64 - 1).astype(np.uint64)


def _quotient(matrix: SparseMatrix, leaders: np.ndarray, class_of: np.ndarray) -> SparseMatrix | None:
    """The leaders' sums over the classes, if every row has the sums of its leader."""
    n = matrix.size
    places, entry = np.unique(matrix.rows * n + class_of[matrix.columns], return_inverse=True)
    values = np.zeros(len(places), object)
    np.add.at(values, entry, matrix.values)
    sums = SparseMatrix(n, places // n, places % n, values)
    model, lengths = leaders[class_of], np.diff(sums.starts)
    if not np.array_equal(lengths, lengths[model]):
        return None
    twin = np.arange(len(values)) + (sums.starts[model] - sums.starts[:-1])[sums.rows]
    if not (np.array_equal(sums.columns, sums.columns[twin]) and np.array_equal(values, values[twin])):
        return None
    kept = model[sums.rows] == sums.rows
    return SparseMatrix.from_entries(len(leaders), class_of[sums.rows[kept]], sums.columns[kept], values[kept])
