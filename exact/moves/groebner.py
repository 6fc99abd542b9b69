"""Buchberger's algorithm on binomials. A Gröbner basis leads each point to the best of its fiber, improving each step.

Pairs of moves are taken by increasing weight of the least common multiple of their leads. A pair is passed over if

- the leads are coprime;
- a third lead divides that multiple, and its own two pairs serve instead (Gebauer and Möller's criteria); or
- the two paths down from that multiple ever use the same bounded variable. Dividing by it leaves a smaller fiber,
  which the generators connect, and which the final basis therefore orders by induction.

A new move reduces others at once, but forms its pairs only while few are waiting. So memory goes to moves, not pairs.
"""

from typing import NamedTuple

import numpy as np

from exact.jit import kernel
from exact.linalg.dense import product
from exact.moves.binomials import (
    MOVES,
    SEARCHES,
    Order,
    Store,
    add_move,
    append,
    clear,
    common_multiple,
    dense,
    divides,
    divisor,
    is_full,
    lead,
    new_store,
    put,
    reduce,
    rest,
    with_room,
)
from exact.moves.completion import DONE, FULL, NEVER, PAUSED, Job, lengthened
from exact.moves.heap import pop, push
from exact.moves.sieve import (
    above,
    bare,
    empty_row,
    exclude,
    fill,
    first_member,
    include,
    reaching,
    record,
    restrict,
    strike,
    words_for,
)
from exact.numbers import integer_array

_CROWD = 1 << 20  # pairs waiting, past which new moves put off forming theirs
_PAIRS_PER_MOVE = 100  # how many pairs may wait for each move that the limit allows
_PAIRS, _GENERATORS, _PAIRED = range(3)  # the entries of `tally`


class _State(NamedTuple):
    store: Store
    truncated: bool  # whether to stop at the weight of the last generator
    crowd: int
    generators: np.ndarray
    due: np.ndarray  # the weight at which each generator takes its turn among the pairs
    needed: np.ndarray  # whether a move came from a generator
    keys: np.ndarray  # with `pairs`, a heap
    pairs: np.ndarray  # two moves in each word
    bits: np.ndarray
    tally: np.ndarray


def groebner_basis(generators: np.ndarray, order: Order, job: Job) -> np.ndarray:
    """A Gröbner basis, from moves that connect every fiber."""
    store = _completed(generators, order, job, truncated=False).store
    return dense(store, store.heirs == 0)


def minimal_generators(generators: np.ndarray, order: Order, job: Job) -> np.ndarray:
    """The fewest moves that connect every fiber, from any that do. The weight must be constant on each fiber.

    The completion goes weight by weight, pairs first, so a generator is needed just if it fails to reduce to zero.
    """
    state = _completed(generators, order, job, truncated=True)
    return dense(state.store, state.needed)


def _completed(generators: np.ndarray, order: Order, job: Job, truncated: bool) -> _State:
    weights = product(np.maximum(generators, 0), integer_array(order.weights)[:, None]).ravel()
    by_weight = np.argsort(weights, kind="stable")
    # In an unbounded fiber a heavy generator may reduce to a light move, which is best known from the start.
    due = weights[by_weight] * np.array_equal(order.bounded, order.weights > 0)

    def start(generators: np.ndarray) -> _State:
        none, dtype = np.zeros(0, np.int64), generators.dtype
        state = _State(
            store=new_store(order, dtype),
            truncated=truncated,
            crowd=NEVER if truncated else _CROWD,  # minimising needs every pair in its turn
            generators=np.ascontiguousarray(generators[by_weight]),
            due=np.array(due.tolist(), dtype),
            needed=none.astype(bool),
            keys=none.astype(dtype),
            pairs=none,
            bits=none,
            tally=np.zeros(3, np.int64),
        )
        return grown(state)

    def grown(state: _State) -> _State:
        size, pairs = int(state.store.tally[MOVES]), int(state.tally[_PAIRS])
        job.check(size)
        job.check(pairs, "pairs of moves", _PAIRS_PER_MOVE)
        slots = min(2 * max(size, len(generators)) + 200, job.limit + 1)
        waiting = max(len(state.pairs), min(2 * pairs, _PAIRS_PER_MOVE * job.limit) + 8 * slots)
        return state._replace(
            store=with_room(state.store, slots),
            needed=lengthened(state.needed, slots),
            keys=lengthened(state.keys, waiting),
            pairs=lengthened(state.pairs, waiting),
            bits=np.zeros((2, words_for(slots)), np.int64),
        )

    return job.complete(_advance, generators, start, {FULL: grown})


@kernel(_nrt=False)
def _advance(state: _State, budget: int) -> int:
    store, tally = state.store, state.tally
    store.tally[SEARCHES] = 0
    while store.tally[SEARCHES] < budget:
        move, generator = store.tally[MOVES], tally[_GENERATORS]
        if is_full(store) or tally[_PAIRS] + move > len(state.pairs):
            return FULL
        if tally[_PAIRED] < move and tally[_PAIRS] < state.crowd:
            _pair_up(state, tally[_PAIRED])
            _retire_multiples(state, tally[_PAIRED])
            tally[_PAIRED] += 1
            store.tally[SEARCHES] += move >> 10
            continue
        more = generator < len(state.generators)
        state.needed[move] = more and not (tally[_PAIRS] and state.keys[0] <= state.due[generator])
        if state.needed[move]:
            tally[_GENERATORS] += 1
            clear(store)
            for c in range(len(store.vector)):
                if state.generators[generator, c]:
                    put(store, c, state.generators[generator, c])
        elif tally[_PAIRS]:
            pair = pop(state.keys, state.pairs, tally[_PAIRS])
            tally[_PAIRS] -= 1
            first, second = pair >> 32, pair & 0xFFFFFFFF
            if _superseded(store, first, second) or _superseded(store, second, first):
                continue
            clear(store)
            add_move(store, first, 1)
            add_move(store, second, -1)
        else:
            return DONE
        sign = reduce(store)
        if sign:
            append(store, sign)
    return PAUSED


@bare
def _superseded(store: Store, move: int, other: int) -> bool:
    """Whether a move has retired, and its successor has a smaller common multiple with the other."""
    heir = store.heirs[move]
    if heir == 0 or heir == other:
        return False
    while store.heirs[heir]:
        heir = store.heirs[heir]
    common_multiple(store, heir, other)
    return not divides(store, move, 1)


@bare
def _pair_up(state: _State, move: int) -> None:
    """Queue one pair for each minimal common multiple of the new move's lead with an earlier one."""
    store, n = state.store, len(state.store.vector)
    if state.truncated and common_multiple(store, move, move) >= state.due[-1]:
        return
    candidates = state.bits[0, : (move + 63) >> 6]
    fill(candidates, 0)
    for e in lead(store, move):
        include(candidates, store.sieve[store.columns[e]])
    for e in rest(store, move):
        exclude(candidates, store.sieve[n + int(store.columns[e])])
    exclude(candidates, store.sieve[2 * n])
    other = first_member(candidates, 0, move)
    while other < move:
        served = _serve(state, candidates, move, other)
        candidates[served >> 6] &= ~(np.int64(1) << (served & 63))
        candidates[other >> 6] &= ~(np.int64(1) << (other & 63))
        common_multiple(store, move, move)
        size = 0
        for e in lead(store, served):
            store.rows[size] = above(store.sieve, int(store.columns[e]), store.exponents[e] - 1)
            size += store.exponents[e] > store.vector[store.columns[e]]
        strike(candidates, other, store.sieve, store.rows, size, empty_row(store.sieve), state.bits[1])
        other = first_member(candidates, other + 1, move)


@bare
def _serve(state: _State, candidates: np.ndarray, move: int, other: int) -> int:
    """A move whose pair with `move` needs no more thought, and whose common multiple with it divides that of `other`.

    Either it is no longer a candidate, or its multiple is minimal and the pair is queued here.
    """
    store, third = state.store, -1
    weight = common_multiple(store, move, other)
    if state.truncated and weight > state.due[-1]:
        return other
    while True:
        third = divisor(store, 1, third + 1, move)
        if third >= move:
            break
        if not candidates[third >> 6] >> (third & 63) & 1:
            return third
        if third != other:
            other, weight = third, common_multiple(store, move, third)
    push(state.keys, state.pairs, state.tally[_PAIRS], weight, move << 32 | other)
    state.tally[_PAIRS] += 1
    return other


@bare
def _retire_multiples(state: _State, move: int) -> None:
    """Form no more pairs with the earlier moves whose leads are multiples of this one's."""
    store, retired = state.store, 2 * len(state.store.vector)
    candidates = state.bits[0, : (move + 63) >> 6]
    fill(candidates, -1)
    exclude(candidates, store.sieve[retired])
    for e in lead(store, move):
        restrict(candidates, store.sieve[reaching(store.sieve, int(store.columns[e]), store.exponents[e])])
    other = first_member(candidates, 0, move)
    while other < move:
        common_multiple(store, other, other)
        if divides(store, move, 1):
            store.heirs[other] = move
            record(store.sieve, other, retired, 1)
        other = first_member(candidates, other + 1, move)
