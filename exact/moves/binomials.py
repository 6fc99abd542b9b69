"""Moves as binomials: their order, their sparse store, and the reduction of a vector by them.

Only the *constrained* coordinates count as variables, and the others are carried along. Of two points in a fiber the
better has more of one *favoured* coordinate, then less weight, then more of the last variable in which they differ.
A move is stored as worse minus better: its *lead* is its positive part, and its *tail* its negative part.
"""

from typing import NamedTuple

import numpy as np

from exact.jit import add, mul, poll
from exact.moves.completion import lengthened
from exact.moves.sieve import above, bare, first_outside, new_sieve, record, widened

MOVES, ENTRIES, TOUCHED, SEARCHES = range(4)  # the entries of `tally`
_LISTED, _PLUS, _MINUS = 1, 2, 4  # the bits of `marks`


class Order(NamedTuple):
    """An order on the points of each fiber, in which every descent ends."""

    favoured: int
    weights: np.ndarray  # positive in the constrained coordinates, and zero in the others
    bounded: np.ndarray  # constrained coordinates that are bounded in every fiber


class Store(NamedTuple):
    """The moves, and one vector to work on."""

    order: Order
    exponents: np.ndarray  # the entries of all the moves, in these `columns`
    columns: np.ndarray
    starts: np.ndarray  # where each move's lead starts, and where its other entries start
    heirs: np.ndarray  # the later move whose lead divides this one's, which is then *retired*; or 0
    sieve: np.ndarray  # n variables for the leads, n for the tails' bounded supports, and one for the retired
    chains: np.ndarray  # 1 + the latest move whose lead has these first and last variables, or 0
    links: np.ndarray  # the same for the move before it in that chain
    vector: np.ndarray  # zero outside the columns `touched`
    touched: np.ndarray
    marks: np.ndarray
    rows: np.ndarray
    tally: np.ndarray


def new_store(order: Order, dtype: np.dtype) -> Store:
    """A store with no moves, and no room yet."""
    n, none = len(order.weights), np.zeros(0, np.int64)
    return Store(
        order=order._replace(weights=np.array(order.weights.tolist(), dtype)),
        exponents=np.zeros(0, dtype),
        columns=np.zeros(0, np.uint32),
        starts=none,
        heirs=none,
        sieve=new_sieve(2 * n + 1),
        chains=np.zeros((n, n), np.int32),
        links=none,
        vector=np.zeros(n, dtype),
        touched=np.zeros(n, np.uint32),
        marks=np.zeros(n, np.int64),
        rows=np.zeros(n + 1, np.int64),
        tally=np.zeros(4, np.int64),
    )


def with_room(store: Store, size: int) -> Store:
    """The store with room for so many moves, and for twice its entries."""
    entries = 2 * store.tally[ENTRIES] + 200 * len(store.vector)
    return store._replace(
        exponents=lengthened(store.exponents, entries),
        columns=lengthened(store.columns, entries),
        starts=lengthened(store.starts, 2 * size + 1),
        heirs=lengthened(store.heirs, size),
        sieve=widened(store.sieve, size),
        links=lengthened(store.links, size),
    )


def dense(store: Store, chosen: np.ndarray) -> np.ndarray:
    """The chosen moves as the rows of a matrix."""
    size = store.tally[MOVES]
    owners = np.repeat(np.arange(size), np.diff(store.starts[: 2 * size + 1 : 2]))
    entries = np.flatnonzero(chosen[owners])
    moves = np.zeros((np.count_nonzero(chosen[:size]), len(store.vector)), store.vector.dtype)
    moves[np.cumsum(chosen)[owners[entries]] - 1, store.columns[entries]] = store.exponents[entries]
    return moves


@bare
def is_full(store: Store) -> bool:
    """Whether another move might not fit."""
    return store.tally[MOVES] == len(store.heirs) or store.tally[ENTRIES] + len(store.vector) > len(store.columns)


@bare
def lead(store: Store, move: int) -> range:
    """The entries of a move's lead."""
    return range(store.starts[2 * move], store.starts[2 * move + 1])


@bare
def rest(store: Store, move: int) -> range:
    """The entries of a move's tail, and of its unconstrained coordinates."""
    return range(store.starts[2 * move + 1], store.starts[2 * move + 2])


@bare
def put(store: Store, column: int, value: int) -> None:
    """Set an entry of the vector."""
    store.vector[column] = value
    if not store.marks[column]:
        store.marks[column] = _LISTED
        store.touched[store.tally[TOUCHED]] = column
        store.tally[TOUCHED] += 1


@bare
def clear(store: Store) -> None:
    """Make the vector zero."""
    for k in range(store.tally[TOUCHED]):
        store.vector[store.touched[k]] = store.marks[store.touched[k]] = 0
    store.tally[TOUCHED] = 0


@bare
def add_move(store: Store, move: int, factor: int) -> None:
    """Add a multiple of a move to the vector."""
    for e in range(store.starts[2 * move], store.starts[2 * move + 2]):
        c = store.columns[e]
        put(store, c, add(store.vector[c], mul(factor, store.exponents[e])))


@bare
def common_multiple(store: Store, move: int, other: int) -> int:
    """Make the vector the least common multiple of two leads, and give its weight."""
    clear(store)
    for e in lead(store, move):
        put(store, store.columns[e], store.exponents[e])
    for e in lead(store, other):
        put(store, store.columns[e], max(store.exponents[e], store.vector[store.columns[e]]))
    return _weight(store)


@bare
def divides(store: Store, move: int, side: int) -> bool:
    """Whether a lead divides the positive part of `side` times the vector."""
    fits = True
    for e in lead(store, move):
        fits &= store.exponents[e] <= side * store.vector[store.columns[e]]
    return fits


@bare
def divisor(store: Store, side: int, start: int, stop: int) -> int:
    """The first move from `start` that `divides` and is not retired. It is at least `stop` if there is none before.

    A sparse monomial has few pairs of variables, and their chains are followed. A dense one goes through the sieve.
    """
    vector, weights, rows, size = store.vector, store.order.weights, store.rows, 0
    store.tally[SEARCHES] += 1
    for k in range(store.tally[TOUCHED]):
        rows[size] = store.touched[k]
        size += (side * vector[store.touched[k]] > 0) & (weights[store.touched[k]] > 0)
    if 12 * size <= len(vector):
        for a in range(size):
            for b in range(a + 1):
                move = store.chains[min(rows[a], rows[b]), max(rows[a], rows[b])] - 1
                while move >= start:
                    if move < stop and divides(store, move, side) and not store.heirs[move]:
                        stop = move
                    move = store.links[move] - 1
        return stop
    rows[0], size = 2 * len(vector), 1
    for c in range(len(vector)):
        rows[size] = above(store.sieve, c, max(side * vector[c], 0))
        size += weights[c] > 0
    while True:
        move = first_outside(store.sieve, rows, size, start, stop)
        if move >= stop or divides(store, move, side):
            return move
        start = move + 1


@bare
def reduce(store: Store) -> int:
    """Improve the two sides of the vector, the worse first, while a move applies. Give the worse side as 1 or -1.

    Give 0 if the sides meet, or if their two paths ever use the same bounded variable.
    """
    vector, columns, marks = store.vector, store.columns, store.marks
    for k in range(store.tally[TOUCHED]):
        if vector[store.touched[k]]:
            marks[store.touched[k]] |= _PLUS if vector[store.touched[k]] > 0 else _MINUS
    size, side = store.tally[MOVES], _worse_side(store)
    worse, steps = side, 0
    while worse:
        move = divisor(store, side, 0, size)
        if move >= size:
            if side != worse:
                break
            side = -worse
            continue
        own, other = (_PLUS, _MINUS) if side > 0 else (_MINUS, _PLUS)
        for e in rest(store, move):
            if marks[columns[e]] & other and store.order.bounded[columns[e]]:
                return 0
        times = abs(vector[columns[store.starts[2 * move]]])
        for e in lead(store, move):
            if times > 1:
                times = min(times, abs(vector[columns[e]]) // store.exponents[e])
        add_move(store, move, -side * times)
        for e in rest(store, move):
            marks[columns[e]] |= own
        if side == worse:
            side = worse = _worse_side(store)
        steps += 1
        if steps & 0xFFF == 0:
            poll()
    return worse


@bare
def append(store: Store, sign: int) -> None:
    """Make `sign` times the vector the next move."""
    move, e, n = store.tally[MOVES], store.tally[ENTRIES], len(store.vector)
    first, last = n, 0
    for part in range(2):
        for k in range(store.tally[TOUCHED]):
            c = int(store.touched[k])
            value = sign * store.vector[c]
            leading = value > 0 and store.order.weights[c] > 0
            if value and leading == (part == 0):
                store.columns[e], store.exponents[e] = c, value
                e += 1
                if leading:
                    record(store.sieve, move, c, value)
                    first, last = min(first, c), max(last, c)
                elif store.order.bounded[c]:
                    record(store.sieve, move, n + c, 1)
        store.starts[2 * move + part + 1] = e
    store.links[move], store.chains[first, last] = store.chains[first, last], move + 1
    store.tally[MOVES], store.tally[ENTRIES] = move + 1, e


@bare
def _weight(store: Store) -> int:
    weight = 0
    for k in range(store.tally[TOUCHED]):
        weight = add(weight, mul(store.order.weights[store.touched[k]], store.vector[store.touched[k]]))
    return weight


@bare
def _worse_side(store: Store) -> int:
    """1 if the vector's positive part is worse than its negative part, -1 if it is better, and 0 for no vector."""
    excess = -store.vector[store.order.favoured] or _weight(store)
    if excess == 0:
        last = -1
        for k in range(store.tally[TOUCHED]):
            c = int(store.touched[k])
            if c > last and store.vector[c] and store.order.weights[c]:
                excess, last = -store.vector[c], c
    return int(excess > 0) - int(excess < 0)
