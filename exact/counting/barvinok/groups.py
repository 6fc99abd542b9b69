"""The finite group of a simplicial cone: the rows of its lattice, modulo its index."""

import numpy as np

from exact.jit import helper


@helper(_nrt=False, error_model="numpy")
def find_generators(lattice: np.ndarray, index: int, generators: np.ndarray, orders: np.ndarray) -> int:
    """Write each element in one way as Σ t_k·generators[k] with 0 ≤ t_k < orders[k], and return how many k there are.

    They are the rows of an echelon form, which uses up `lattice`. The index must be below 2^31.
    """
    d, size, found = len(lattice), 1, 0
    for column in range(d):
        if size == index:
            break
        for j in range(d):
            generators[found, j] = 0
        pivot = index
        for r in range(d):
            if pivot == 1 and size == 1:  # the group is cyclic
                break
            entry = lattice[r, column] % index
            if entry:
                divisor, u, v = _extended_gcd(pivot, entry)
                keep, take = pivot // divisor, entry // divisor
                for j in range(column, d):
                    x, y = generators[found, j], lattice[r, j] % index
                    generators[found, j], lattice[r, j] = (u * x + v * y) % index, keep * y - take * x
                pivot = divisor
        if pivot < index:
            orders[found] = index // pivot
            size, found = size * orders[found], found + 1
    return found


@helper(_nrt=False)
def list_elements(generators: np.ndarray, orders: np.ndarray, index: int, elements: np.ndarray) -> None:
    """Fill the columns of `elements` with those sums, the first generator's multiple changing fastest."""
    for j in range(len(elements)):
        elements[j, 0], filled = 0, 1
        for k in range(len(orders)):
            whole, step = filled * orders[k], generators[k, j]
            while filled < whole:  # each pass doubles the multiples of the generator
                source, target = elements[j, : min(filled, whole - filled)], elements[j, filled:]
                for e in range(len(source)):
                    x = source[e] + step
                    target[e] = x - index if x >= index else x
                filled, step = filled + len(source), 2 * step - index if 2 * step >= index else 2 * step


@helper(error_model="numpy")
def _extended_gcd(a: int, b: int) -> tuple[int, int, int]:
    u, v, next_u, next_v = 1, 0, 0, 1
    while b:
        q = a // b
        a, b, u, next_u, v, next_v = b, a - q * b, next_u, u - q * next_u, next_v, v - q * next_v
    return a, u, v
