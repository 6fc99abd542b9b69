"""Barvinok's signed decomposition of simplicial cones, in machine words and in the cones' own coordinates.

A cone of index D has d generators: its edges if it is primal, and its inward normals if it is dual. The rows of its
`lattice` are a basis of the integer vectors, each written as D times its coefficients on the generators. Putting
a short one, `short`, in place of each generator in turn gives cones of index |short[i]| whose signed sum is the cone.
"""

import numpy as np

from exact.counting.barvinok.fields import Field
from exact.counting.barvinok.groups import find_generators, list_elements
from exact.counting.barvinok.series import add_dual, add_primal, scratch
from exact.counting.barvinok.shortening import choose_short, reduce_rows
from exact.jit import add, helper, kernel, mul, poll, sub
from exact.linalg.modular import Modulus, mod_add, mod_sub, mont_inverse, mont_mul, to_mont


@helper(_nrt=False, error_model="numpy")
def exchange(lattice: np.ndarray, index: int, new: np.ndarray, i: int) -> None:
    """Rewrite the rows for the cone in which the vector `new` replaces generator i."""
    sign, next_index = 1 if new[i] > 0 else -1, abs(new[i])
    for r in range(len(lattice)):
        along = sign * lattice[r, i]
        if along or next_index != index:
            for j in range(len(new)):
                scaled = sub(mul(lattice[r, j], next_index), mul(along, new[j]))
                lattice[r, j] = scaled if index == 1 else scaled // index
            lattice[r, i] = along


@kernel
def coordinates(vectors: np.ndarray, cones: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For cones given as rows of indices into `vectors`: their generators reordered, their indices and lattices.

    Each is reached from the one before by exchanges, so neighbours cost d² steps, not d³.
    """
    n, d = cones.shape
    ordered, indices, lattices = np.empty_like(cones), np.empty(n, vectors.dtype), np.empty((n, d, d), vectors.dtype)
    lattice, new, index = np.zeros((d, d), vectors.dtype), np.zeros(d, vectors.dtype), 1
    unit = len(vectors)  # the number that stands for a unit vector, with which the exchanges start
    held, wanted, present = np.full(d, unit), np.full(unit + 1, -1), np.zeros(unit + 1, np.bool_)
    for i in range(d):
        lattice[i, i] = 1
    for c in range(n):
        for k in range(d):
            wanted[cones[c, k]] = c
        for k in range(d):
            entering = cones[c, k]
            if present[entering]:
                continue
            for j in range(d):
                new[j] = 0
            for r in range(d):
                if vectors[entering, r]:
                    for j in range(d):
                        new[j] = add(new[j], mul(vectors[entering, r], lattice[r, j]))
            i = 0
            while wanted[held[i]] == c or new[i] == 0:
                i += 1
            exchange(lattice, index, new, i)
            present[held[i]], present[entering] = False, True
            held[i], index = entering, abs(new[i])
        indices[c] = index
        for r in range(d):
            ordered[c, r] = held[r]
            for j in range(d):
                lattices[c, r, j] = lattice[r, j]
    poll()
    return ordered, indices, lattices


@kernel(error_model="numpy")
def sum_cones(
    dual: bool,
    owners: np.ndarray,
    signs: np.ndarray,
    indices: np.ndarray,
    lattices: np.ndarray,
    corners: np.ndarray,
    edges: np.ndarray,
    shifts: np.ndarray,
    strides: np.ndarray,
    direction: np.ndarray,
    field: Field,
    stop: int,
) -> tuple[bool, np.ndarray]:
    """For each owner, add up its cones' Laurent series along `direction`, splitting any index past `stop`.

    A cone is x ≥ corner + shift, and x stands for the point edges·x/index. Its coefficient of τ^-k is multiplied by
    the k-th power of direction·(the point at `strides`). The flag is False if the direction is orthogonal to an edge.
    """
    m, d, terms = field.modulus, len(direction), len(field.reciprocals) - 1
    room, largest = 1, indices.max()
    while largest > 1:  # every split halves the index
        room, largest = room + d, largest >> 1
    # The stack of cones still to do. `heads` has their signs and indices, and the last place is for a parent.
    lattice, heads = np.empty((room + 1, d, d), np.int64), np.empty((room + 1, 2), np.int64)
    corner, rates = np.empty((room + 1, d), np.int64), np.empty((room + 1, d), np.int64)
    totals, laurent = np.zeros((owners.max() + 1, terms), np.int64), np.empty(terms, np.int64)
    short, orthogonal, norms = np.empty(d, np.int64), np.empty((d, d)), np.empty(d)
    generators, orders, s = np.empty((d, d), np.int64), np.empty(d, np.int64), scratch(d, terms, stop)
    for c in range(len(signs)):
        heads[0, 0], heads[0, 1] = signs[c], indices[c]
        offset, stride, scale = 0, 0, to_mont(_reciprocal(indices[c], m), m)
        for i in range(d):
            rate = 0
            for r in range(d):
                lattice[0, r, i] = lattices[c, r, i]
                rate = mod_add(rate, mont_mul(edges[c, r, i], direction[r], m), m)
            corner[0, i], rates[0, i] = corners[c, i], mont_mul(rate, scale, m)
            offset = mod_add(offset, mont_mul(to_mont(shifts[c, i], m), rates[0, i], m), m)
            stride = mod_add(stride, mont_mul(to_mont(strides[c, i], m), rates[0, i], m), m)
        for n in range(terms):
            laurent[n] = 0
        top = 1
        while top:
            top -= 1
            sign, index = heads[top, 0], heads[top, 1]
            if index <= stop and (not dual or field.starts[index] >= 0):
                found = find_generators(lattice[top], index, generators, orders)
                list_elements(generators, orders[:found], index, s.group)
                if dual:
                    generic = add_dual(laurent, sign, index, corner[top], rates[top], offset, field, s)
                else:
                    generic = add_primal(laurent, sign, index, corner[top], rates[top], offset, field, s)
                if not generic:
                    return False, totals
                continue
            reduce_rows(lattice[top], orthogonal, norms)
            choose_short(lattice[top], index, short)
            _copy(lattice, corner, rates, top, room)
            for i in range(d):
                if short[i]:
                    _copy(lattice, corner, rates, room, top)
                    heads[top, 0], heads[top, 1] = sign if short[i] > 0 else -sign, abs(short[i])
                    exchange(lattice[top], index, short, i)
                    if dual:
                        _replace_normal(corner[top], rates[top], index, short, i, m)
                    else:
                        _replace_edge(corner[top], rates[top], index, short, i, m)
                    top += 1
        power = m.one
        for n in range(terms - 1, -1, -1):
            if n < d:
                power = mont_mul(power, stride, m)
            totals[owners[c], n] = mod_add(totals[owners[c], n], mont_mul(laurent[n], power, m), m)
    poll()  # numba garbles a Ctrl-C that is still pending when it hands back an array
    return True, totals


@helper(_nrt=False, error_model="numpy")
def _replace_normal(corner: np.ndarray, rates: np.ndarray, index: int, new: np.ndarray, i: int, m: Modulus) -> None:
    """The new wall goes through the apex, and is then moved in to the nearest lattice plane."""
    height, ratio = 0, to_mont(mont_mul(rates[i], _reciprocal(new[i], m), m), m)
    for j in range(len(new)):
        height = add(height, mul(new[j], corner[j]))
        rates[j] = mod_sub(rates[j], mont_mul(new[j], ratio, m), m)
    corner[i], rates[i] = -(-height // index), mont_mul(index, ratio, m)


@helper(_nrt=False, error_model="numpy")
def _replace_edge(corner: np.ndarray, rates: np.ndarray, index: int, new: np.ndarray, i: int, m: Modulus) -> None:
    """The apex is moved out by (ε, ε², ...), so that no lattice point lies on a wall between two parts."""
    sign, reciprocal = 1 if new[i] > 0 else -1, to_mont(_reciprocal(abs(new[i]), m), m)
    along, rate, ratio = sign * corner[i], 0, mont_mul(index, reciprocal, m)
    for j in range(len(new)):
        scaled = sub(mul(corner[j], abs(new[i])), mul(along, new[j]))
        is_open = j > i and sign * new[j] > 0
        corner[j] = scaled // index + 1 if is_open else -(-scaled // index)
        rate = mod_add(rate, mont_mul(new[j], rates[j], m), m)
        rates[j] = mont_mul(rates[j], ratio, m)
    corner[i], rates[i] = along + (sign < 0), mont_mul(rate, reciprocal, m)


@helper(_nrt=False)
def _copy(lattice: np.ndarray, corner: np.ndarray, rates: np.ndarray, source: int, target: int) -> None:
    for r in range(corner.shape[1]):
        corner[target, r], rates[target, r] = corner[source, r], rates[source, r]
        for j in range(corner.shape[1]):
            lattice[target, r, j] = lattice[source, r, j]


@helper
def _reciprocal(n: int, m: Modulus) -> int:
    """1/n in Montgomery form."""
    return to_mont(n, m) if abs(n) == 1 else mont_inverse(to_mont(n, m), m)
