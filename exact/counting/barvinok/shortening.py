"""The short vector along which a cone is split. It is found in words, since a kernel cannot call FLINT's LLL."""

import math

import numpy as np

from exact.jit import add, helper, mul, sub


@helper(_nrt=False, error_model="numpy", fastmath=True)
def reduce_rows(lattice: np.ndarray, orthogonal: np.ndarray, norms: np.ndarray) -> None:
    """LLL, steered by floats. Rounding can cost speed but never truth, since the row operations are exact."""
    d, k = len(lattice), 0
    for _ in range(200 * d * d):
        if k == d:
            return
        for j in range(d):
            orthogonal[k, j] = lattice[k, j]
        last, largest = 0.0, 0.0
        for r in range(k - 1, -1, -1):
            ratio = 0.0
            for j in range(d):
                ratio += orthogonal[k, j] * orthogonal[r, j]
            ratio /= norms[r]
            if 0.51 < abs(ratio) < 2.0**60:
                whole = math.floor(ratio + 0.5)
                ratio, largest = ratio - whole, max(largest, abs(ratio))
                for j in range(d):
                    change = mul(whole, lattice[r, j])
                    lattice[k, j] = sub(lattice[k, j], change)
                    orthogonal[k, j] -= change
            last = ratio if r == k - 1 else last
            for j in range(d):
                orthogonal[k, j] -= ratio * orthogonal[r, j]
        if largest > 2.0**20:  # too many digits cancelled: take this row again
            continue
        norms[k] = 1e-30
        for j in range(d):
            norms[k] += orthogonal[k, j] ** 2
        if k and norms[k] < (0.9 - last**2) * norms[k - 1]:
            for j in range(d):
                lattice[k, j], lattice[k - 1, j] = lattice[k - 1, j], lattice[k, j]
            k -= 1
        else:
            k += 1


@helper(_nrt=False, error_model="numpy")
def choose_short(lattice: np.ndarray, index: int, short: np.ndarray) -> None:
    """Of the rows and their sums and differences, the one that promises least work. No entry exceeds index/2."""
    d, least, first, second, sign = len(lattice), math.inf, 0, 0, 0
    for r in range(d):
        for other in range(r + 1):
            for s in range(-1, 2, 2):
                factor, cost = s if other < r else 0, 0.0
                for j in range(d):
                    entry = _centred(lattice[r, j] + factor * lattice[other, j], index)
                    cost += math.sqrt(abs(entry) / index) + (1e-300 if entry else 0.0)
                if 0 < cost < least:
                    least, first, second, sign = cost, r, other, factor
    flip = -1
    for j in range(d):
        short[j] = _centred(add(lattice[first, j], sign * lattice[second, j]), index)
        flip = 1 if short[j] > 0 else flip
    for j in range(d):  # a dual cone's parts add up only if some entry is positive
        short[j] *= flip


@helper(error_model="numpy")
def _centred(x: int, index: int) -> int:
    return x if abs(x) <= index >> 1 else add(x, index >> 1) % index - (index >> 1)
