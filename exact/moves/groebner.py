"""Buchberger's algorithm on the moves of a lattice, which are binomials.

Only the *constrained* coordinates count as variables, and the others are carried along. Of two points in a fiber the
better has more of one *favoured* coordinate, then less weight, then more of the last variable in which they differ.
A move is stored as worse minus better: its *lead* is its positive part, and its *tail* its negative part. A Gröbner
basis takes every point to the best of its fiber by steps that each improve it.

Pairs of moves are taken by increasing weight of the least common multiple of their leads. A pair is passed over if

- the leads are coprime;
- an earlier lead divides that multiple, and then the sieve strikes out all the pairs that it serves; or
- the two paths down from that multiple ever use the same *bounded* variable. Dividing by it leaves a smaller fiber,
  which the generators connect, and which the final basis therefore orders by induction.
"""

from typing import NamedTuple

import numpy as np

from exact.jit import add, kernel, mul, poll
from exact.linalg.dense import product
from exact.moves.completion import DONE, FULL, PAUSED, check_size, complete, lengthened
from exact.moves.heap import pop, push
from exact.moves.sieve import (
    above,
    bare,
    empty_row,
    exclude,
    fill,
    first_member,
    first_outside,
    include,
    new_sieve,
    reaching,
    record,
    restrict,
    strike,
    widened,
    words_for,
)
from exact.numbers import integer_array

TOO_MANY = "finding the Markov basis takes {} moves"
_PAIRS_PER_MOVE = 50  # how many pairs may wait for each move that the limit allows
_MOVES, _PAIRS, _GENERATORS, _TOUCHED, _SEARCHES = range(5)  # the entries of `count`
_LISTED, _PLUS, _MINUS = 1, 2, 4  # the bits of `marks`


class Order(NamedTuple):
    """An order on the points of each fiber, in which every descent ends."""

    favoured: int
    weights: np.ndarray  # positive in the constrained coordinates, and zero in the others
    bounded: np.ndarray  # the constrained coordinates that are bounded in every fiber


class _Moves(NamedTuple):
    """Sparse rows. Move m has its lead in entries `starts[2m]:starts[2m + 1]`, and the rest up to `starts[2m + 2]`."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    sieve: np.ndarray  # the n variables of the leads, the n supports of the tails, and one for retired moves
    chains: np.ndarray  # 1 + the latest move whose lead has these first and last variables, or 0
    links: np.ndarray  # the same for the move before it in that chain


class _State(NamedTuple):
    order: Order
    truncated: bool  # whether to stop at the degree of the last generator
    generators: np.ndarray
    degrees: np.ndarray  # of the generators, increasing
    count: np.ndarray
    moves: _Moves
    needed: np.ndarray  # whether a move came from a generator
    keys: np.ndarray  # with `pairs`, a heap
    pairs: np.ndarray
    vector: np.ndarray  # the vector being reduced, zero outside the columns `touched`
    touched: np.ndarray
    marks: np.ndarray
    support: np.ndarray
    rows: np.ndarray
    bits: np.ndarray


def groebner_basis(generators: np.ndarray, order: Order, limit: int) -> np.ndarray:
    """A Gröbner basis, from moves that connect every fiber."""
    state = _completed(generators, order, limit, truncated=False)
    retired = state.moves.sieve[2 * generators.shape[1]].astype("<i8").view(np.uint8)
    return _dense(state, np.unpackbits(retired, bitorder="little") == 0)


def minimal_generators(generators: np.ndarray, order: Order, limit: int) -> np.ndarray:
    """The fewest moves that connect every fiber, from any that do. The weights must be constant on each fiber.

    The completion goes degree by degree, pairs first, so a generator is needed just if it fails to reduce to zero.
    """
    state = _completed(generators, order, limit, truncated=True)
    return _dense(state, state.needed)


def _completed(generators: np.ndarray, order: Order, limit: int, truncated: bool) -> _State:
    columns, weights = generators.shape[1], integer_array(order.weights)[:, None]
    degrees = np.maximum(*(product(np.maximum(side, 0), weights).ravel() for side in (generators, -generators)))
    by_degree = np.argsort(degrees, kind="stable")

    def start(generators: np.ndarray) -> _State:
        indices, numbers = np.zeros(0, np.int64), np.zeros(0, generators.dtype)
        chains = np.zeros((columns, columns), np.int32)
        return grown(
            _State(
                order=order._replace(weights=np.array(order.weights.tolist(), generators.dtype)),
                truncated=truncated,
                generators=np.ascontiguousarray(generators[by_degree]),
                degrees=np.array(degrees[by_degree].tolist(), generators.dtype),
                count=np.zeros(5, np.int64),
                moves=_Moves(
                    np.zeros(1, np.int64),
                    indices.astype(np.uint32),
                    numbers,
                    new_sieve(2 * columns + 1, 0),
                    chains,
                    indices,
                ),
                needed=np.zeros(0, bool),
                keys=numbers,
                pairs=indices,
                vector=np.zeros(columns, generators.dtype),
                touched=np.zeros(columns, np.uint32),
                marks=np.zeros(columns, np.int64),
                support=np.zeros(columns, np.uint32),
                rows=np.zeros(columns + 1, np.int64),
                bits=np.zeros((2, 0), np.int64),
            )
        )

    def grown(state: _State) -> _State:
        moves, (size, pairs) = state.moves, state.count[:2].tolist()
        check_size(max(size, pairs // _PAIRS_PER_MOVE), limit, TOO_MANY)
        slots = max(len(state.needed), min(2 * max(size, len(generators)) + 200, limit + 1))
        entries = max(len(moves.values), 2 * moves.starts[2 * size] + 200 * columns)
        waiting = max(len(state.pairs), min(2 * pairs, _PAIRS_PER_MOVE * (limit + 1)) + 8 * slots)
        return state._replace(
            moves=moves._replace(
                starts=lengthened(moves.starts, 2 * slots + 1),
                columns=lengthened(moves.columns, entries),
                values=lengthened(moves.values, entries),
                sieve=widened(moves.sieve, slots),
                links=lengthened(moves.links, slots),
            ),
            needed=lengthened(state.needed, slots),
            keys=lengthened(state.keys, waiting),
            pairs=lengthened(state.pairs, waiting),
            bits=np.zeros((2, words_for(slots)), np.int64),
        )

    return complete(_advance, generators, start, grown)


def _dense(state: _State, chosen: np.ndarray) -> np.ndarray:
    moves, size = state.moves, state.count[_MOVES]
    owners = np.repeat(np.arange(size), np.diff(moves.starts[: 2 * size + 1 : 2]))
    entries = np.flatnonzero(chosen[owners])
    dense = np.zeros((np.count_nonzero(chosen[:size]), len(state.vector)), moves.values.dtype)
    dense[np.cumsum(chosen)[owners[entries]] - 1, moves.columns[entries]] = moves.values[entries]
    return integer_array(dense)


@kernel(_nrt=False)
def _advance(state: _State, budget: int) -> int:
    count, moves = state.count, state.moves
    count[_SEARCHES] = 0
    while count[_SEARCHES] < budget:
        size, generator = count[_MOVES], count[_GENERATORS]
        if (
            size == len(state.needed)
            or moves.starts[2 * size] + len(state.vector) > len(moves.values)
            or count[_PAIRS] + size > len(state.pairs)
        ):
            return FULL
        more = generator < len(state.generators)
        if count[_PAIRS] and (not more or state.keys[0] <= state.degrees[generator]):
            pair = pop(state.keys, state.pairs, count[_PAIRS])
            count[_PAIRS] -= 1
            state.needed[size] = False
            _add_move(state, pair >> 32, 1)
            _add_move(state, pair & 0xFFFFFFFF, -1)
        elif more:
            count[_GENERATORS] += 1
            state.needed[size] = True
            for c in range(len(state.vector)):
                if state.generators[generator, c]:
                    _set(state, c, state.generators[generator, c])
        else:
            return DONE
        sign = _reduce(state)
        if sign:
            _store(state, sign)
            _clear(state)
            _pair_up(state, size)
            _retire_multiples(state, size)
        _clear(state)
    return PAUSED


@bare
def _set(state: _State, column: int, value: int) -> None:
    state.vector[column] = value
    if not state.marks[column]:
        state.marks[column] = _LISTED
        state.touched[state.count[_TOUCHED]] = column
        state.count[_TOUCHED] += 1


@bare
def _clear(state: _State) -> None:
    for c in state.touched[: state.count[_TOUCHED]]:
        state.vector[c] = state.marks[c] = 0
    state.count[_TOUCHED] = 0


@bare
def _add_move(state: _State, move: int, factor: int) -> None:
    moves = state.moves
    for e in range(moves.starts[2 * move], moves.starts[2 * move + 2]):
        c = moves.columns[e]
        _set(state, c, add(state.vector[c], mul(factor, moves.values[e])))


@bare
def _worse_side(state: _State) -> int:
    """1 if the vector's positive part is worse than its negative part, -1 if it is better, and 0 for no vector."""
    order, vector = state.order, state.vector
    excess, last = -vector[order.favoured], -1
    if excess == 0:
        for c in state.touched[: state.count[_TOUCHED]]:
            if vector[c] and order.weights[c]:
                excess, last = add(excess, mul(order.weights[c], vector[c])), max(last, int(c))
        if excess == 0 and last >= 0:
            excess = -vector[last]
    return int(excess > 0) - int(excess < 0)


@bare
def _reduce(state: _State) -> int:
    """Improve both sides of the vector while a move applies. Give its worse side, or 0 if it adds nothing new."""
    moves, vector, marks = state.moves, state.vector, state.marks
    for c in state.touched[: state.count[_TOUCHED]]:
        if vector[c]:
            marks[c] |= _PLUS if vector[c] > 0 else _MINUS
    while True:
        worse = _worse_side(state)
        if not worse:
            break
        side, size = worse, state.count[_MOVES]
        move = _divisor(state, side, size)
        if move >= size:
            side = -worse
            move = _divisor(state, side, size)
            if move >= size:
                break
        lead, rest, end = moves.starts[2 * move], moves.starts[2 * move + 1], moves.starts[2 * move + 2]
        own, other = (_PLUS, _MINUS) if side > 0 else (_MINUS, _PLUS)
        for e in range(rest, end):
            if marks[moves.columns[e]] & other and state.order.bounded[moves.columns[e]]:
                return 0
        times = abs(vector[moves.columns[lead]])
        for e in range(lead, rest):
            if times > 1:
                times = min(times, abs(vector[moves.columns[e]]) // moves.values[e])
        _add_move(state, move, -side * times)
        for e in range(rest, end):
            marks[moves.columns[e]] |= own
        if state.count[_SEARCHES] & 0xFFF == 0:
            poll()
    return worse


@bare
def _divisor(state: _State, side: int, stop: int) -> int:
    """A move before `stop` whose lead divides one side of the vector. It is at least `stop` if there is none.

    A sparse monomial has few pairs of variables, and their chains are followed. A dense one goes through the sieve.
    """
    moves, vector, weights, support, size = state.moves, state.vector, state.order.weights, state.support, 0
    state.count[_SEARCHES] += 1
    for c in state.touched[: state.count[_TOUCHED]]:
        support[size] = c
        size += (side * vector[c] > 0) & (weights[c] > 0)
    if 12 * size <= len(vector):
        for a in range(size):
            for b in range(a + 1):
                move = moves.chains[min(support[a], support[b]), max(support[a], support[b])] - 1
                while move >= 0:
                    if move < stop and _divides(moves, move, vector, side):
                        return move
                    move = moves.links[move] - 1
        return stop
    sieve, rows, count = moves.sieve, state.rows, 1
    rows[0] = 2 * len(vector)
    for column in range(len(vector)):
        rows[count] = above(sieve, column, max(side * vector[column], 0))
        count += weights[column] > 0
    move = first_outside(sieve, rows, count, 0, stop)
    while move < stop and not _divides(moves, move, vector, side):
        move = first_outside(sieve, rows, count, move + 1, stop)
    return move


@bare
def _divides(moves: _Moves, move: int, vector: np.ndarray, side: int) -> bool:
    for e in range(moves.starts[2 * move], moves.starts[2 * move + 1]):
        if moves.values[e] > side * vector[moves.columns[e]]:
            return False
    return True


@bare
def _store(state: _State, sign: int) -> None:
    """Make `sign` times the vector the next move."""
    moves, move, n = state.moves, state.count[_MOVES], len(state.vector)
    e, first, last = moves.starts[2 * move], n, 0
    for part in range(2):
        for column in state.touched[: state.count[_TOUCHED]]:
            c = int(column)
            value = sign * state.vector[c]
            leading = value > 0 and state.order.weights[c] > 0
            if value and leading == (part == 0):
                moves.columns[e], moves.values[e] = c, value
                e += 1
                if leading:
                    record(moves.sieve, move, c, value)
                    first, last = min(first, c), max(last, c)
                elif state.order.bounded[c]:
                    record(moves.sieve, move, n + c, 1)
        moves.starts[2 * move + part + 1] = e
    moves.links[move], moves.chains[first, last] = moves.chains[first, last], move + 1
    state.count[_MOVES] += 1


@bare
def _pair_up(state: _State, move: int) -> None:
    """Queue the pairs of a new move with earlier ones that no criterion passes over. The vector is left as its lead."""
    moves, vector, weights, n = state.moves, state.vector, state.order.weights, len(state.vector)
    sieve, starts, columns, values = moves.sieve, moves.starts, moves.columns, moves.values
    candidates, degree = state.bits[0, : (move + 63) >> 6], 0
    fill(candidates, 0)
    for e in range(starts[2 * move], starts[2 * move + 1]):
        include(candidates, sieve[columns[e]])
        degree = add(degree, mul(weights[columns[e]], values[e]))
    for e in range(starts[2 * move + 1], starts[2 * move + 2]):
        exclude(candidates, sieve[n + int(columns[e])])
    exclude(candidates, sieve[2 * n])
    _raise_to_lead(state, move)
    own, other = state.count[_TOUCHED], -1
    while True:
        other = first_member(candidates, other + 1, move)
        if other >= move:
            break
        key, divisor = add(degree, _raise_to_lead(state, other)), other
        if not state.truncated or key <= state.degrees[-1]:
            divisor = min(_divisor(state, 1, other), other)
            if divisor == other:
                push(state.keys, state.pairs, state.count[_PAIRS], key, move << 32 | other)
                state.count[_PAIRS] += 1
        for c in state.touched[own : state.count[_TOUCHED]]:
            vector[c] = state.marks[c] = 0
        state.count[_TOUCHED] = own
        for e in range(starts[2 * move], starts[2 * move + 1]):
            vector[columns[e]] = values[e]
        count = 0
        for e in range(starts[2 * divisor], starts[2 * divisor + 1]):
            state.rows[count] = above(sieve, int(columns[e]), values[e] - 1)
            count += values[e] > vector[columns[e]]
        strike(candidates, other, sieve, state.rows, count, empty_row(sieve), state.bits[1])


@bare
def _raise_to_lead(state: _State, move: int) -> int:
    """Make the vector its least common multiple with a lead, and give the weight that it gains."""
    moves, gain = state.moves, 0
    for e in range(moves.starts[2 * move], moves.starts[2 * move + 1]):
        c = moves.columns[e]
        gain = add(gain, mul(state.order.weights[c], max(moves.values[e] - state.vector[c], 0)))
        _set(state, c, max(moves.values[e], state.vector[c]))
    return gain


@bare
def _retire_multiples(state: _State, move: int) -> None:
    """Form no more pairs with the earlier moves whose leads are multiples of this one's, which the vector holds."""
    moves, vector = state.moves, state.vector
    candidates, other = state.bits[0, : (move + 63) >> 6], -1
    fill(candidates, -1)
    exclude(candidates, moves.sieve[2 * len(vector)])
    for e in range(moves.starts[2 * move], moves.starts[2 * move + 1]):
        restrict(candidates, moves.sieve[reaching(moves.sieve, int(moves.columns[e]), moves.values[e])])
    while True:
        other = first_member(candidates, other + 1, move)
        if other >= move:
            break
        multiple = True
        for e in range(moves.starts[2 * other], moves.starts[2 * other + 1]):
            multiple &= moves.values[e] >= vector[moves.columns[e]]
        if multiple:
            record(moves.sieve, other, 2 * len(vector), 1)
