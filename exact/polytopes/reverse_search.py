"""Reverse search over the lexicographically feasible bases of a polytope.

Loosening row k by ε^k makes a polytope simple. Its vertices are the feasible bases, which triangulate the normal cones
of the true vertices. The simplex method with Bland's rule leads from each to one root, and the search walks that tree
backwards, so it remembers nothing. The work is linear in the number of bases: best when few vertices are degenerate.

The polytope is a section `unit @ x == 1` of the cone `rows @ x >= 0`. In its tableau, with divisor D, row i says
D·slack_i = T[d, i] + Σ_j T[j, i]·slack_j over the d rows j of the basis.
"""

import math

import numpy as np

from exact.jit import helper, kernel
from exact.polytopes.tableau import eliminate, minor

DEPTH, COLUMN, KEPT, FOUND, VISITED, DEGENERATE = range(6)  # of the state
PAUSED, DONE, UNBOUNDED = range(3)  # how a call ends


@kernel(_nrt=False)
def search(
    ring: np.ndarray,
    spare: np.ndarray,
    base: int,
    state: np.ndarray,
    place: np.ndarray,
    labels: np.ndarray,
    ranking: np.ndarray,
    watch: np.ndarray,
    traces: int,
    distinct: bool,
    found: np.ndarray,
    numbers: np.ndarray,
) -> int:
    """Carry on from `state` for `len(found)` bases. An overflow leaves the state as it was before the failed step.

    `labels` lists the rows of the tableau and then its columns, and `ranking` the columns by rising label.
    """
    d, slots = len(ranking), len(ring)
    goal = len(labels) - d  # the objective's row, after those of the inequalities
    last = state[VISITED] + len(found)
    while True:
        depth, s = state[DEPTH], state[COLUMN]
        table = ring[depth % slots]
        if s < 0:
            if state[VISITED] == last:
                return PAUSED
            repeated = _repeats_vertex(table[0], labels, goal)
            if not (distinct and repeated):
                _record(table, place, labels, watch, traces, found[state[FOUND]], numbers[state[FOUND]])
                state[FOUND] += 1
            state[VISITED] += 1
            state[DEGENERATE] += repeated
            state[COLUMN] = s = 0
        r = -1
        while s < d:
            if table[0, s, goal] < 0:
                r = _blocking_row(table, labels, ranking, s, spare, base)
                if r < 0:
                    state[COLUMN] = s
                    return UNBOUNDED
                if _leads_back(table, labels, ranking, s, r, spare, base):
                    break
            s += 1
        step = 1 if s < d else -1
        if step < 0:
            if depth == 0:
                return DONE
            k = 0
            while table[0, ranking[k], goal] <= 0:
                k += 1
            s = ranking[k]
            r = _blocking_row(table, labels, ranking, s, spare, base)
        if step > 0 or state[KEPT] == 0:
            _pivot(table, ring[(depth + step) % slots], s, r, base)
        _exchange(place, labels, ranking, s, r)
        state[DEPTH], state[COLUMN] = depth + step, -1 if step > 0 else s + 1
        state[KEPT] = max(0, min(state[KEPT] + step, slots - 1))


@helper(error_model="numpy", forceinline=True)
def _blocking_row(
    table: np.ndarray, labels: np.ndarray, ranking: np.ndarray, s: int, spare: np.ndarray, base: int
) -> int:
    """The first row met along edge s, with ties settled by the perturbation, or -1."""
    d, best = len(ranking), -1
    goal = len(labels) - d
    if isinstance(table[0, 0, 0], float):  # floats settle most tests, and without branches that are hard to predict
        least = second = math.inf
        for i in range(goal):
            ratio = table[0, d, i] / -table[0, s, i] if table[0, s, i] < 0 else math.inf
            best = i if ratio < least else best
            least, second = min(least, ratio), min(second, max(least, ratio))
        if second > least * (1 + 1e-12):
            return best
    best = -1
    for i in range(goal):
        if table[0, s, i] >= 0:
            continue
        if best < 0:
            best = i
            continue
        later = minor(table, s, d, best, i, spare, base)
        k, first = 0, min(labels[i], labels[best])
        while later == 0 and k < d and labels[goal + ranking[k]] < first:
            later = -minor(table, s, ranking[k], best, i, spare, base)
            k += 1
        if later < 0 or (later == 0 and labels[best] == first):
            best = i
    return best


@helper(forceinline=True)
def _leads_back(
    table: np.ndarray, labels: np.ndarray, ranking: np.ndarray, s: int, r: int, spare: np.ndarray, base: int
) -> bool:
    """Whether Bland's rule would undo the pivot (s, r): no column of a lower label would then improve."""
    goal = len(labels) - len(ranking)
    for k in range(len(ranking)):
        j = ranking[k]
        if labels[goal + j] > labels[r]:
            break
        if minor(table, s, j, r, goal, spare, base) > 0:
            return False
    return True


@helper
def _repeats_vertex(values: np.ndarray, labels: np.ndarray, goal: int) -> bool:
    """Whether a tight row could replace one of a lower label. At each vertex, just one basis allows no such trade."""
    d = len(labels) - goal
    for i in range(goal):
        if values[d, i] == 0:
            for j in range(d):
                if (values[j, i] != 0) & (labels[goal + j] < labels[i]):
                    return True
    return False


@helper
def _pivot(old: np.ndarray, new: np.ndarray, s: int, r: int, base: int) -> None:
    eliminate(old, new, s, r, base)
    for k in range(len(old)):
        for i in range(old.shape[2]):
            new[k, s, i] = -old[k, s, i]
        for j in range(old.shape[1]):
            new[k, j, r] = old[k, j, r]
        new[k, s, r] = -old[k, -1, -1]


@helper
def _exchange(place: np.ndarray, labels: np.ndarray, ranking: np.ndarray, s: int, r: int) -> None:
    goal = len(labels) - len(ranking)
    labels[r], labels[goal + s] = labels[goal + s], labels[r]
    place[labels[r]], place[labels[goal + s]] = r, ~s
    k = 0
    while ranking[k] != s:
        k += 1
    while k > 0 and labels[goal + ranking[k - 1]] > labels[goal + s]:
        ranking[k], k = ranking[k - 1], k - 1
    while k + 1 < len(ranking) and labels[goal + ranking[k + 1]] < labels[goal + s]:
        ranking[k], k = ranking[k + 1], k + 1
    ranking[k] = s


@helper
def _record(
    table: np.ndarray,
    place: np.ndarray,
    labels: np.ndarray,
    watch: np.ndarray,
    traces: int,
    basis: np.ndarray,
    numbers: np.ndarray,
) -> None:
    d = len(basis)
    goal = len(labels) - d
    for j in range(d):
        basis[j] = labels[goal + j]
    for k in range(len(table)):
        numbers[k, 0] = table[k, -1, -1]
        for w in range(len(watch)):
            i = place[watch[w]]
            numbers[k, 1 + w] = table[k, d, max(i, 0)] * int(i >= 0)
        for t in range(traces):
            for j in range(d + 1):
                numbers[k, 1 + len(watch) + t * (d + 1) + j] = table[k, j, goal + t]
