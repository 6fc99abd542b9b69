"""Descent through the faces of a polytope.

A face is the union of the pyramids from its first vertex over its facets that miss that vertex. A face that is met
again is remembered, so a small graph of faces can stand for an enormous triangulation: one simplex for each path.

Each face is measured in its projection to the coordinates that its equations leave free. A facet then costs one
elimination step, and the height of a pyramid is the apex's slack over the facet's first coefficient.
"""

from typing import NamedTuple

import numpy as np

from exact.errors import refuse_past
from exact.jit import add_low, helper, kernel, mul_low, poll, popcount, trailing_zeros
from exact.linalg.dense import product, times
from exact.polytopes.description import bitsets
from exact.polytopes.listing import GOLDEN, lexicographic_order
from exact.polytopes.race import Job
from exact.polytopes.tableau import Encoding, eliminate

_DEPTH, _APEX, _PARENT, _ENTRY, _START, _STOP, _HASH = range(7)  # of a face; its entry is the edge that found it
_ROW, _BASE = range(2)  # of an edge, which is one pyramid
_FACE, _NEXT, _WORDS, _FACETS = range(4)  # of a level of the search
_FACES, _EDGES, _LEVEL, _WORK = range(4)  # of the whole search


class FaceGraph(NamedTuple):
    """Faces, the whole polytope first, each with a run of edges to the bases of its pyramids."""

    points: np.ndarray  # rows (t, t·y), in lexicographic order
    depths: np.ndarray  # of each face: its codimension
    apexes: np.ndarray
    starts: np.ndarray  # face f has the edges from starts[f] up to starts[f + 1]
    bases: np.ndarray  # of each edge
    heights: tuple[np.ndarray, np.ndarray]  # numerators and denominators


def descend(rows: np.ndarray, points: np.ndarray, limit: int) -> Job[FaceGraph]:
    """The face graph of a full-dimensional polytope, from rows and points that include its facets and vertices.

    No two rows may be alike.
    """
    m, n = rows.shape
    refuse_past(10 * limit, m * len(points), "the facets and vertices make {} pairs")
    yield m * len(points) * n
    points = points[lexicographic_order(points)]
    slacks = product(rows, points.T)
    incidence = np.ascontiguousarray(bitsets(slacks == 0).T)
    words = len(incidence)
    stack = np.zeros((n, words, m + 1), np.int64), np.zeros((n, words), np.int64), np.zeros((n, m), np.int64)
    stack[0][0, :, :m], stack[0][0, :, m] = incidence, bitsets(np.ones((1, len(points)), dtype=bool))[0]
    stack[1][0], stack[2][0] = range(words), range(m)
    levels, state = np.zeros((n, 4), np.int64), np.array([1, 0, 0, 0])
    levels[0] = 0, -1, words, m
    faces, edges, slots = np.zeros((256, 7), np.int32), np.zeros((256 + m, 2), np.int32), np.zeros(0, np.int32)
    explore = _explore.sized(n * m * m * len(points) * 2 ** min(n // 2, 40))
    while state[_LEVEL] >= 0:
        refuse_past(limit, int(state[_EDGES]), "the descent has at least {} pyramids")
        if state[_EDGES] + m > len(edges):
            edges = np.concatenate([edges, np.zeros_like(edges)])
        if state[_FACES] == len(faces):
            faces = np.concatenate([faces, np.zeros_like(faces)])
        if stale := len(slots) < 2 * len(faces):
            slots = np.zeros(2 * len(faces), np.int32)
        explore(incidence, *stack, levels, state, faces, edges, slots, stale, np.empty((2, m + 1), np.int64))
        yield float(state[_WORK])
    faces, edges = faces[: state[_FACES]], edges[: state[_EDGES]]
    leading = np.abs(_leading_coefficients(rows, faces, edges))
    owners = np.repeat(np.arange(len(faces)), faces[:, _STOP] - faces[:, _START])
    divisors = np.append(1, leading[faces[1:, _ENTRY]])
    apexes = faces[owners, _APEX]
    heights = times(slacks[edges[:, _ROW], apexes], divisors[owners]), times(points[apexes, 0], leading)
    starts = np.append(faces[:, _START], len(edges))
    return FaceGraph(points, faces[:, _DEPTH], faces[:, _APEX].copy(), starts, edges[:, _BASE].copy(), heights)


def _leading_coefficients(rows: np.ndarray, faces: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """For each edge, the first non-zero coefficient of its row in the fraction-free tableau of its face."""
    table = np.roll(np.vstack([rows, np.eye(1, rows.shape[1], dtype=np.int64)]), -1, axis=1).T
    encoding = Encoding.choose(table, _eliminate_along, len(faces) * table.size)
    while True:
        stack, found = encoding.empty(len(table) + 1, table.size), encoding.empty(len(edges))
        stack[0], scratch = encoding.encode(table.ravel()), np.zeros((len(table) + 2, len(rows) + 1), np.int64)
        try:
            encoding.runner(_eliminate_along)(
                stack.reshape(len(stack), -1), encoding.base, faces, edges, found, scratch
            )
            return encoding.decode(found.T)
        except OverflowError:
            encoding = encoding.wider(table)


@kernel(_nrt=False)
def _eliminate_along(
    stack: np.ndarray, base: int, faces: np.ndarray, edges: np.ndarray, found: np.ndarray, scratch: np.ndarray
) -> None:
    """Keep for each depth a flattened tableau of just the rows needed, which `places` finds, and then a spare one."""
    planes, n, m = found.shape[1], len(stack) - 1, scratch.shape[1] - 1
    places, names, wanted_by = scratch[:n], scratch[n], scratch[n + 1]
    for row in range(m + 1):
        places[0, row] = row
    for f in range(len(faces)):
        if f % 64 == 0:
            poll()
        if faces[f, _STOP] == faces[f, _START]:
            continue
        depth = faces[f, _DEPTH]
        count = _needed_rows(faces, edges, f, places[depth], names, wanted_by) if depth else m + 1
        table = stack[depth, : planes * n * count].reshape((planes, n, count))
        if depth:
            before = places[depth - 1, m] + 1
            for i in range(count):
                place = places[depth - 1, names[i]]
                for line in range(planes * n):
                    stack[n, line * count + i] = stack[depth - 1, line * before + place]
            part = stack[n, : table.size].reshape(table.shape)
            eliminate(part, table, _leading_column(part, 0), 0, base)
        for e in range(faces[f, _START], faces[f, _STOP]):
            place = places[depth, edges[e, _ROW]]
            column = _leading_column(table, place)
            for k in range(planes):
                found[e, k] = table[k, column, place]


@helper(forceinline=True)
def _needed_rows(
    faces: np.ndarray, edges: np.ndarray, f: int, places: np.ndarray, names: np.ndarray, wanted_by: np.ndarray
) -> int:
    """List and count the row that led to face f, those of the faces found through it, and that of the divisor."""
    last = f
    while last + 1 < len(faces) and faces[last + 1, _DEPTH] > faces[f, _DEPTH]:
        last += 1
    names[0], count = edges[faces[f, _ENTRY], _ROW], 1
    for e in range(faces[f, _START], faces[last, _STOP]):
        row = edges[e, _ROW]
        if wanted_by[row] != f:
            wanted_by[row], places[row], names[count] = f, count, row
            count += 1
    places[-1], names[count] = count, len(places) - 1
    return count + 1


@helper
def _leading_column(table: np.ndarray, row: int) -> int:
    column = 0
    while table[0, column, row] == 0:
        column += 1
    return column


@kernel(_nrt=False)
def _explore(
    incidence: np.ndarray,
    sets: np.ndarray,
    places: np.ndarray,
    names: np.ndarray,
    levels: np.ndarray,
    state: np.ndarray,
    faces: np.ndarray,
    edges: np.ndarray,
    slots: np.ndarray,
    stale: bool,
    scratch: np.ndarray,
) -> None:
    """Search depth first until the arrays fill or some milliseconds pass.

    At each level, `sets[level, w, k]` is word `places[level, w]` of the face's points on row `names[level, k]`. The
    last k is the face itself. Only the words that the face occupies, and the rows that can be facets, are kept.
    """
    m, mask = incidence.shape[1], len(slots) - 1
    for f in range(1, state[_FACES] if stale else 0):
        slot = faces[f, _HASH] & mask
        while slots[slot]:
            slot = (slot + 1) & mask
        slots[slot] = f
    work = 0
    while state[_LEVEL] >= 0 and work < 4_000_000 and state[_FACES] < len(faces) and state[_EDGES] + m <= len(edges):
        level = state[_LEVEL]
        f, e, words, count = levels[level, _FACE], levels[level, _NEXT], levels[level, _WORDS], levels[level, _FACETS]
        if e < 0:
            least = len(levels) - 1 - level
            facets = _keep_facets(sets[level], names[level], words, count, least, level == 0, scratch)
            first = 0
            while sets[level, first, m] == 0:
                first += 1
            bit = trailing_zeros(sets[level, first, m])
            faces[f, _APEX], faces[f, _START] = 64 * places[level, first] + bit, state[_EDGES]
            for k in range(facets):
                if not sets[level, first, k] >> bit & 1:
                    edges[state[_EDGES], _ROW], edges[state[_EDGES], _BASE] = names[level, k], k
                    state[_EDGES] += 1
            faces[f, _STOP] = state[_EDGES]
            levels[level, _NEXT], levels[level, _FACETS] = faces[f, _START], facets
            work += 300 + count * (words + 2) // 2 + facets * (50 + min(count, 2 * facets) * (words + 2) // 8)
        elif e == faces[f, _STOP]:
            state[_LEVEL] -= 1
        else:
            levels[level, _NEXT] += 1
            k, size, digest = edges[e, _BASE], 0, 0
            below, spots = sets[level + 1], places[level + 1]
            for w in range(words):
                word = sets[level, w, k]
                if word:
                    below[size, m], spots[size] = word, places[level, w]
                    digest = mul_low(add_low(digest ^ word, spots[size]), GOLDEN)
                    digest = mul_low(digest ^ (digest >> 32), GOLDEN)
                    size += 1
            digest >>= 33
            slot = digest & mask
            while slots[slot]:
                g = slots[slot]
                same = faces[g, _HASH] == digest and faces[g, _DEPTH] == level + 1
                if same and _lies_in(incidence, below, spots, size, faces, edges, g):
                    break
                slot = (slot + 1) & mask
            g = slots[slot]
            if g == 0:
                g = slots[slot] = state[_FACES]
                faces[g, _DEPTH], faces[g, _PARENT], faces[g, _ENTRY], faces[g, _HASH] = level + 1, f, e, digest
                _narrow(sets[level], below, words, count, k)
                for i in range(count):
                    names[level + 1, i] = names[level, i]
                levels[level + 1, _FACE], levels[level + 1, _NEXT] = g, -1
                levels[level + 1, _WORDS], levels[level + 1, _FACETS] = size, count
                state[_FACES] += 1
                state[_LEVEL] += 1
            edges[e, _BASE] = g
            work += 100 + size * level
    state[_WORK] = work


@helper
def _keep_facets(
    sets: np.ndarray, names: np.ndarray, words: int, count: int, least: int, distinct: bool, scratch: np.ndarray
) -> int:
    """Move to the front one row for each largest proper subset of the face, and count them.

    A facet has at least `least` points. `distinct` says that no two rows give the same facet.
    """
    sizes, outside = scratch[0], scratch[1]
    total = 0
    for k in range(count):
        sizes[k] = 0
    for w in range(words):
        total += popcount(sets[w, -1])
        for k in range(count):
            sizes[k] += popcount(sets[w, k])
    for k in range(count):
        sizes[k] *= (max(least, 1) <= sizes[k]) & (sizes[k] < total)
    if count > 64:
        count = _keep_sized(sets, names, words, count, sizes)
    while count:
        best = 0
        for k in range(count):
            outside[k] = 0
            best = k if sizes[k] > sizes[best] else best
        if sizes[best] <= (least if distinct else 0):  # any that are left lie in no larger facet
            break
        for w in range(words):
            others = ~sets[w, best]
            for k in range(count):
                outside[k] |= sets[w, k] & others
        for k in range(count):
            sizes[k] *= (outside[k] != 0) | (sizes[k] < 0)
        sizes[best] = -1  # marks a facet
    return _keep_sized(sets, names, words, count, sizes)


@helper(forceinline=True)
def _keep_sized(sets: np.ndarray, names: np.ndarray, words: int, count: int, sizes: np.ndarray) -> int:
    """Move to the front the rows whose size is not zero, and count them."""
    kept = 0
    for k in range(count):
        if sizes[k]:
            names[kept], sizes[kept] = names[k], sizes[k]
            for w in range(words):
                sets[w, kept] = sets[w, k]
            kept += 1
    return kept


@helper
def _narrow(sets: np.ndarray, below: np.ndarray, words: int, count: int, facet: int) -> None:
    size = 0
    for w in range(words):
        word = sets[w, facet]
        if word:
            for k in range(count):
                below[size, k] = sets[w, k] & word
            size += 1


@helper
def _lies_in(
    incidence: np.ndarray,
    sets: np.ndarray,
    places: np.ndarray,
    words: int,
    faces: np.ndarray,
    edges: np.ndarray,
    g: int,
) -> bool:
    """Whether these points lie on all the rows that led to face g. A face of its dimension that does so is g."""
    missing = 0
    while g > 0:
        row = edges[faces[g, _ENTRY], _ROW]
        for w in range(words):
            missing |= sets[w, -1] & ~incidence[places[w], row]
        g = faces[g, _PARENT]
    return missing == 0
