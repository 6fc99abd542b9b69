"""The steps of the polytope walks, on a body {y : rows @ y <= 1} in d dimensions.

A state is the vector of slacks, 1 - rows @ y, and y itself is never formed: moving by t·v takes t·rate from the
slacks, where rate = rows @ v = v @ columns. The first d slacks fix the point, and are what a kernel writes to `out`.
"""

import math

import numpy as np

from exact.jit import helper, kernel
from numeric.walks.streams import below, normal, uniform, word

# Sums may be reordered, so that loops are vectorised. Nothing is assumed about infinities or NaN.
_FLOATS = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
_INNER = {**_FLOATS, "_nrt": False, "forceinline": True}

_STOCK = 32  # directions drawn at once

LEAST_SLACK = 1e-200
"""Rounding can put a point on a facet or just beyond. Its slack is then taken to be this."""


@helper(**_INNER)
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@helper(**_INNER)
def _gaussian(stream: np.ndarray, v: np.ndarray) -> None:
    for j in range(len(v)):
        v[j] = normal(stream)


@helper(**_INNER)
def _into_ball(stream: np.ndarray, v: np.ndarray) -> float:
    """The factor that makes a normal v uniform in the unit ball, the shadow of a sphere two dimensions up."""
    square = normal(stream) ** 2 + normal(stream) ** 2
    for j in range(len(v)):
        square += v[j] * v[j]
    return 1 / math.sqrt(square)


@helper(**_INNER)
def _combine(v: np.ndarray, columns: np.ndarray, rate: np.ndarray) -> None:
    """rate = v @ columns, with four columns in each pass over `rate`."""
    d = len(v)
    for i in range(len(rate)):
        rate[i] = v[0] * columns[0, i]
    for j in range(1, 1 + (d - 1) % 4):
        weight, column = v[j], columns[j]
        for i in range(len(rate)):
            rate[i] += weight * column[i]
    for j in range(1 + (d - 1) % 4, d, 4):
        a, b, c, e = v[j], v[j + 1], v[j + 2], v[j + 3]
        first, second, third, fourth = columns[j], columns[j + 1], columns[j + 2], columns[j + 3]
        for i in range(len(rate)):
            rate[i] += a * first[i] + b * second[i] + c * third[i] + e * fourth[i]


@helper(**_FLOATS)
def _restock(stream: np.ndarray, columns: np.ndarray, directions: np.ndarray, rates: np.ndarray) -> None:
    """Draw many normal directions, and their rates. They do not depend on the state, so one product serves all."""
    _gaussian(stream, directions.reshape(-1))
    np.dot(directions, columns, rates)


@helper(**_INNER)
def _bits(x: float) -> int:
    """A float's bits. Positive floats are ordered as these are, and a maximum of integers is vectorised."""
    return np.float64(x).view(np.int64)  # type: ignore[return-value]


@helper(**_INNER)
def _jump_on_chord(slack: np.ndarray, rate: np.ndarray, stream: np.ndarray) -> None:
    """Go to a uniform point of the chord in this direction."""
    ahead = behind = 0
    for i in range(len(slack)):
        urgency = rate[i] / slack[i]
        ahead, behind = max(ahead, _bits(urgency)), max(behind, _bits(-urgency))
    high, low = 1 / np.int64(ahead).view(np.float64), -1 / np.int64(behind).view(np.float64)
    t = low + uniform(stream) * (high - low)
    for i in range(len(slack)):
        slack[i] = max(slack[i] - t * rate[i], LEAST_SLACK)


@helper(**_INNER)
def _stays_inside(slack: np.ndarray, rate: np.ndarray, t: float, moved: np.ndarray) -> bool:
    """Put the slacks after a move by t in `moved`, and tell whether all are positive."""
    crossed = 0
    for i in range(len(slack)):
        moved[i] = slack[i] - t * rate[i]
        crossed += not moved[i] > 0
    return crossed == 0


@kernel(**_FLOATS)
def hit_and_run(states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray, columns: np.ndarray) -> None:
    """A step goes to a uniform point of the chord in a uniform direction."""
    directions, rates, used = np.empty((_STOCK, len(columns))), np.empty((_STOCK, columns.shape[1])), 0
    for chain in range(len(states)):
        slack, stream = states[chain], streams[chain]
        for draw in range(out.shape[1]):
            for _ in range(thin):
                if used % _STOCK == 0:
                    _restock(stream, columns, directions, rates)
                _jump_on_chord(slack, rates[used % _STOCK], stream)
                used += 1
            _copy(slack, out[chain, draw])


@kernel(**_FLOATS, _nrt=False)
def along_axes(states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray, columns: np.ndarray) -> None:
    """A step is a sweep of hit-and-run along each axis in turn."""
    for chain in range(len(states)):
        slack, stream = states[chain], streams[chain]
        for draw in range(out.shape[1]):
            for _ in range(thin):
                for j in range(len(columns)):
                    _jump_on_chord(slack, columns[j], stream)
            _copy(slack, out[chain, draw])


@kernel(fastmath=True, error_model="numpy", _nrt=False)
def along_sparse_axes(
    states: np.ndarray,
    streams: np.ndarray,
    thin: int,
    out: np.ndarray,
    bounds: np.ndarray,
    facets: np.ndarray,
    rates: np.ndarray,
    inverses: np.ndarray,
) -> None:
    """The same sweep, along one of several systems of axes that each meet few facets.

    With first, middle, end = bounds[system, j], axis j approaches facets[first:middle] and leaves facets[middle:end].
    """
    for chain in range(len(states)):
        slack, stream = states[chain], streams[chain]
        for draw in range(out.shape[1]):
            for _ in range(thin):
                system = bounds[below(stream, len(bounds))]
                for j in range(len(system)):
                    first, middle, end = system[j, 0], system[j, 1], system[j, 2]
                    low, high = -1e300, 1e300
                    for k in range(first, middle):
                        high = min(high, slack[facets[k]] * inverses[k])
                    for k in range(middle, end):
                        low = max(low, slack[facets[k]] * inverses[k])
                    t = low + uniform(stream) * (high - low)
                    for k in range(first, end):
                        slack[facets[k]] -= t * rates[k]
            _copy(slack, out[chain, draw])


@kernel(**_FLOATS)
def ball(
    states: np.ndarray,
    streams: np.ndarray,
    thin: int,
    out: np.ndarray,
    columns: np.ndarray,
    radius: float,
    lazy: bool,
    speedy: bool,
) -> tuple[int, int]:
    """A step proposes a uniform point of the ball, and stays if that is outside. A speedy step proposes again."""
    d, m = columns.shape
    directions, rates, moved = np.empty((_STOCK, d)), np.empty((_STOCK, m)), np.empty(m)
    accepted = proposed = 0
    for chain in range(len(states)):
        slack, stream = states[chain], streams[chain]
        for draw in range(out.shape[1]):
            for _ in range(thin):
                trying = not (lazy and word(stream) < 0)
                while trying:
                    if proposed % _STOCK == 0:
                        _restock(stream, columns, directions, rates)
                    t = radius * _into_ball(stream, directions[proposed % _STOCK])
                    inside = _stays_inside(slack, rates[proposed % _STOCK], t, moved)
                    if inside:
                        _copy(moved, slack)
                    accepted, proposed, trying = accepted + inside, proposed + 1, speedy and not inside
            _copy(slack, out[chain, draw])
    return accepted, proposed


@helper(**_FLOATS, _nrt=False)
def _factor_hessian(slack: np.ndarray, scratch: np.ndarray, table: np.ndarray) -> None:
    """Cholesky's L for the barrier's Hessian, columns·diag(slack)⁻²·columnsᵀ, with its diagonal inverted.

    `table` is [columns | L] and three spare rows. An entry of L then takes one inner product, and four go together.
    """
    m, d, weights, weighted = len(slack), len(table) - 3, scratch[0], scratch[1]
    for i in range(m):
        weights[i] = 1 / (slack[i] * slack[i])
    for j in range(d):
        for i in range(m + j):
            weighted[i] = weights[i] * table[j, i]  # the weights past m are -1
        for k in range(j, d, 4):
            first, second, third, fourth = table[k], table[k + 1], table[k + 2], table[k + 3]
            a = b = c = e = 0.0
            for i in range(m + j):
                w = weighted[i]
                a, b, c, e = a + w * first[i], b + w * second[i], c + w * third[i], e + w * fourth[i]
            first[m + j], second[m + j], third[m + j], fourth[m + j] = a, b, c, e
        table[j, m + j] = inverse = 1 / math.sqrt(table[j, m + j])
        for k in range(j + 1, d):
            table[k, m + j] *= inverse


@kernel(**_FLOATS)
def dikin(
    states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray, columns: np.ndarray, radius: float, lazy: bool
) -> tuple[int, int]:
    """A step proposes a uniform point of the Dikin ellipsoid, and accepts it by Metropolis's rule."""
    d, m = columns.shape
    v, rate, moved = np.empty(d), np.empty(m), np.empty(m)
    scratch, tables = np.full((2, m + d), -1.0), np.zeros((2, d + 3, m + d))
    for j in range(d):
        for i in range(m):
            tables[0, j, i] = tables[1, j, i] = columns[j, i]
    accepted = proposed = current = 0
    for chain in range(len(states)):
        slack, stream = states[chain], streams[chain]
        _factor_hessian(slack, scratch, tables[current])
        for draw in range(out.shape[1]):
            for _ in range(thin):
                if lazy and word(stream) < 0:
                    continue
                proposed += 1
                _gaussian(stream, v)
                here, there, t = tables[current], tables[1 - current], radius * _into_ball(stream, v)
                for j in range(d - 1, -1, -1):  # solving Lᵀ·v = u takes the ball to the ellipsoid
                    v[j] = solved = v[j] * here[j, m + j]
                    row = here[j, m:]
                    for k in range(j):
                        v[k] -= row[k] * solved
                _combine(v, columns, rate)
                if not _stays_inside(slack, rate, t, moved):
                    continue
                way_back = 0.0
                for i in range(m):
                    way_back += (t * rate[i] / moved[i]) ** 2
                if way_back > radius * radius:
                    continue
                _factor_hessian(moved, scratch, there)
                volume_ratio = 1.0
                for j in range(d):
                    volume_ratio *= here[j, m + j] / there[j, m + j]
                if uniform(stream) < volume_ratio:
                    _copy(moved, slack)
                    accepted, current = accepted + 1, 1 - current
            _copy(slack, out[chain, draw])
    return accepted, proposed


@helper(**_INNER)
def _fly(slack: np.ndarray, rate: np.ndarray, t: float, kick: float, turn: np.ndarray, index_mask: int) -> int:
    """Move by t, take kick·turn from the rates, and give the facet that will be met first.

    Each facet's index replaces the last bits of its rate/slack, so that one maximum finds it.
    """
    most = 0
    for i in range(len(slack)):
        room, speed = max(slack[i] - t * rate[i], LEAST_SLACK), rate[i] - kick * turn[i]
        slack[i], rate[i] = room, speed
        most = max(most, _bits(speed / room) & ~index_mask | i)
    return most & index_mask


@kernel(**_FLOATS)
def billiard(
    states: np.ndarray,
    streams: np.ndarray,
    thin: int,
    out: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    gram: np.ndarray,
    duration: float,
    most_reflections: int,
) -> tuple[int, int]:
    """A step flies at a normal velocity for about `duration`, and is undone if it is reflected too often.

    A reflection in facet k changes the rates by a multiple of row k of the Gram matrix, rows @ rowsᵀ. That row is
    computed when needed if `gram` is empty.
    """
    d, m = columns.shape
    v, rate, moved, spare = np.empty(d), np.empty(m), np.empty(m), np.zeros(m)
    index_mask, accepted = 1, 0
    while index_mask < m:
        index_mask = 2 * index_mask + 1
    for chain in range(len(states)):
        slack, stream = states[chain], streams[chain]
        for draw in range(out.shape[1]):
            for _ in range(thin):
                _gaussian(stream, v)
                _combine(v, columns, rate)
                _copy(slack, moved)
                left, t, kick, k = duration * (0.5 + uniform(stream)), 0.0, 0.0, 0
                for _ in range(most_reflections):
                    k = _fly(moved, rate, t, kick, gram[k] if len(gram) else spare, index_mask)
                    t = moved[k] / rate[k]
                    if t >= left:
                        if _stays_inside(moved, rate, left, spare):
                            _copy(spare, slack)
                            accepted += 1
                        break
                    if not len(gram):
                        _combine(rows[k], columns, spare)
                    left, kick = left - t, 2 * rate[k] / (gram[k, k] if len(gram) else spare[k])
            _copy(slack, out[chain, draw])
    return accepted, len(states) * out.shape[1] * thin
