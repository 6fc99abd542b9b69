"""One step of project and lift for Graver bases: from the minimal vectors in k coordinates to those in k + 1.

Write u ⊑ s if each entry of u lies between 0 and that of s. Let every move be non-negative in the new coordinate, its
*height*, and let its *norm* be the 1-norm of the k old ones. Each new minimal vector is a difference v - w of minimal
vectors of positive height, with no cancellation in the old coordinates. Moves are taken by increasing norm, and each
meets those before it. Three facts keep that cheap:

- A difference that is not minimal has a reducer u ⊑ v - w of at most half its norm, and those are all known by then.
- One reducer rules out every other w that it fits, and the sieve strikes those out together.
- If w was found as a - b, then v - w = (v - a) + b is not minimal once v is as high as a. That height is w's *ceiling*.

In a sieve, a vector is a monomial in two variables for each coordinate, one for each sign.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from exact.jit import add, add_low, kernel, mul_low, sub
from exact.moves.completion import DONE, FULL, HEAVY, NEVER, PAUSED, Job, lengthened, summable
from exact.moves.heap import pop, push
from exact.moves.sieve import (
    above,
    bare,
    empty_row,
    exclude,
    fill,
    first_member,
    first_outside,
    new_sieve,
    reaching,
    record,
    restrict,
    strike,
    widened,
    words_for,
)
from exact.parallel import parallel_map, thread_count

_HEAVY = 1 << 23  # enough pairs to repay starting threads
_MOVES, _WAITING, _PARTNERS, _REDUCERS, _PAIRED, _FOUND, _HASHED, _SEARCHES = range(8)  # the entries of `tally`


class _State(NamedTuple):
    k: int  # the new coordinate, which follows the old ones
    heavy: int  # more pairs than this are left to threads
    worker: bool  # whether this is such a thread
    tally: np.ndarray
    moves: np.ndarray
    norms: np.ndarray
    ceilings: np.ndarray
    table: np.ndarray  # open addressing: 1 + the index of each move that was found here, or 0
    keys: np.ndarray  # with `waiting`, a heap of the moves not yet taken
    waiting: np.ndarray
    partners: np.ndarray  # the moves taken that have positive height
    partner_sieve: np.ndarray  # its last variable is the ceiling
    reducers: np.ndarray  # the moves taken, and ~index for the negatives of those of height 0
    reducer_sieve: np.ndarray
    found: np.ndarray  # the pairs whose differences are minimal but not yet kept, two moves in each word
    difference: np.ndarray
    rows: np.ndarray
    bits: np.ndarray


def lifted(moves: np.ndarray, k: int, job: Job) -> np.ndarray:
    """The moves that are minimal in the first k + 1 coordinates, from those that are minimal in the first k."""
    job.check(len(moves))
    if np.count_nonzero(moves[:, k]) < 2:
        return moves

    def grown(state: _State) -> _State:
        job.check(state.tally[_MOVES])
        return _with_room(state, min(2 * len(state.moves), job.limit + 1))

    state = job.complete(_advance, moves, lambda moves: _start(moves, k, job), {FULL: grown, HEAVY: _shared})
    return state.moves[: state.tally[_MOVES]]


def _start(moves: np.ndarray, k: int, job: Job) -> _State:
    moves = moves * np.where(moves[:, [k]] < 0, -1, 1)
    norms = np.array(abs(summable(moves[:, :k])).sum(axis=1).tolist(), moves.dtype)
    order, none = np.argsort(norms, kind="stable"), np.zeros(0, np.int64)
    state = _State(
        k=k,
        heavy=_HEAVY if thread_count() > 1 and moves.dtype != object else NEVER,
        worker=False,
        tally=np.array([len(moves), len(moves), 0, 0, 0, 0, 0, 0]),
        moves=np.ascontiguousarray(moves),
        norms=norms,
        ceilings=np.full(len(moves), int(moves[:, k].max()) + 1, moves.dtype),
        table=none,
        keys=norms[order],
        waiting=order,
        partners=none,
        partner_sieve=new_sieve(2 * k + 3),
        reducers=none,
        reducer_sieve=new_sieve(2 * k + 2),
        found=none,
        difference=np.zeros(moves.shape[1], moves.dtype),
        rows=np.zeros(2 * k + 2, np.int64),
        bits=none,
    )
    return _with_room(state, min(2 * len(moves) + 200, job.limit + 1))


def _with_room(state: _State, size: int) -> _State:
    state.tally[_HASHED] = 0
    by_move = ("moves", "norms", "ceilings", "keys", "waiting", "partners", "found")
    longer: dict[str, Any] = {name: lengthened(getattr(state, name), size) for name in by_move}
    return state._replace(
        **longer,
        table=np.zeros(1 << (2 * size).bit_length(), np.int32),
        partner_sieve=widened(state.partner_sieve, size),
        reducers=lengthened(state.reducers, 2 * size),
        reducer_sieve=widened(state.reducer_sieve, 2 * size),
        bits=np.zeros((2, words_for(size)), np.int64),
    )


def _shared(state: _State) -> _State:
    """Let threads pair up the next partners. They only read the sieves, and this thread keeps what they find."""

    def found_in(span: tuple[int, int]) -> np.ndarray:
        private = {name: getattr(state, name).copy() for name in ("tally", "difference", "rows", "bits")}
        own = state._replace(worker=True, heavy=NEVER, found=np.zeros(2 * span[1], np.int64), **private)
        own.tally[[_PAIRED, _PARTNERS]] = span
        while _advance(own, NEVER) == FULL:
            own = own._replace(found=lengthened(own.found, 2 * len(own.found)))
        return own.found[: own.tally[_FOUND]]

    first, partners = state.tally[[_PAIRED, _PARTNERS]].tolist()
    stop = min(partners, first + 16 * state.heavy // partners + 1)
    cuts = np.linspace(first, stop, 4 * thread_count() + 1, dtype=int).tolist()
    found = np.concatenate(parallel_map(found_in, pairwise(cuts)))
    state.tally[[_PAIRED, _FOUND]] = stop, len(found)
    return state._replace(found=lengthened(found, len(state.moves)))


@kernel(_nrt=False)
def _advance(state: _State, budget: int) -> int:
    tally = state.tally
    while tally[_HASHED] < tally[_MOVES]:
        state.table[_place(state, state.moves[tally[_HASHED]])] = tally[_HASHED] + 1
        tally[_HASHED] += 1
    tally[_SEARCHES] = 0
    while tally[_SEARCHES] < budget:
        unpaired = tally[_PARTNERS] - tally[_PAIRED]
        if tally[_FOUND] and not state.worker:
            if not _keep(state, state.found[tally[_FOUND] - 1]):
                return FULL
            tally[_FOUND] -= 1
        elif unpaired * tally[_PARTNERS] > state.heavy:
            return HEAVY
        elif unpaired:
            if tally[_FOUND] + tally[_PAIRED] > len(state.found):
                return FULL
            _meet_earlier(state, tally[_PAIRED])
            tally[_PAIRED] += 1
            tally[_SEARCHES] += 1 + (tally[_PAIRED] >> 8)
        elif tally[_WAITING] and not state.worker:
            norm = state.keys[0]
            while tally[_WAITING] and state.keys[0] == norm:
                _take(state, pop(state.keys, state.waiting, tally[_WAITING]))
                tally[_WAITING] -= 1
        else:
            return DONE
    return PAUSED


@bare
def _variable(coordinate: int, entry: int) -> int:
    return 2 * coordinate + (entry < 0)


@bare
def _take(state: _State, index: int) -> None:
    """Enter a move in the sieves."""
    move, tally, k = state.moves[index], state.tally, state.k
    for sign in range(1, -2 if move[k] == 0 else 0, -2):
        for c in range(k + 1):
            record(state.reducer_sieve, tally[_REDUCERS], _variable(c, sign * move[c]), abs(move[c]))
        state.reducers[tally[_REDUCERS]] = index if sign > 0 else ~index
        tally[_REDUCERS] += 1
    if move[k]:
        for c in range(k + 1):
            record(state.partner_sieve, tally[_PARTNERS], _variable(c, move[c]), abs(move[c]))
        record(state.partner_sieve, tally[_PARTNERS], 2 * k + 2, state.ceilings[index])
        state.partners[tally[_PARTNERS]] = index
        tally[_PARTNERS] += 1


@bare
def _meet_earlier(state: _State, own: int) -> None:
    """Find each earlier partner whose difference with this one is minimal."""
    k, sieve, index, tally = state.k, state.partner_sieve, state.partners[own], state.tally
    v, candidates = state.moves[index], state.bits[0, : (own + 63) >> 6]
    fill(candidates, -1)
    for c in range(k):
        if v[c]:
            exclude(candidates, sieve[_variable(c, v[c])])
    exclude(candidates, sieve[above(sieve, 2 * k, state.ceilings[index] - 1)])
    restrict(candidates, sieve[reaching(sieve, 2 * k + 2, v[k] + 1)])
    slot, short = first_member(candidates, 0, own), 0
    while slot < own:
        other = state.partners[slot]
        tally[_SEARCHES] += 1
        if v[k] >= state.ceilings[other] or state.moves[other, k] >= state.ceilings[index]:  # grades are coarse
            slot = first_member(candidates, slot + 1, own)
            continue
        short = _reducers_up_to(state, add(state.norms[index], state.norms[other]) >> 1, short)
        sign = _subtract(state, index, other, k + 1)
        reducer = _reducer(state, short)
        if reducer < short:
            _strike_reduced(state, candidates, slot, v, state.reducers[reducer], sign)
        else:
            state.found[tally[_FOUND]] = index << 32 | other
            tally[_FOUND] += 1
        slot = first_member(candidates, slot + 1, own)


@bare
def _subtract(state: _State, index: int, other: int, stop: int) -> int:
    """Set the first entries of the difference of two moves, and give the sign that it was taken with.

    The sign makes the height positive, or else the first non-zero entry, so a vector and its negative are one key.
    """
    v, w, deciding = state.moves[index], state.moves[other], state.k
    if v[deciding] == w[deciding]:
        deciding = 0
        while v[deciding] == w[deciding]:
            deciding += 1
    sign = 1 if v[deciding] > w[deciding] else -1
    for c in range(stop):
        state.difference[c] = sign * sub(v[c], w[c])
    return sign


@bare
def _reducers_up_to(state: _State, norm: int, low: int) -> int:
    """How many reducers have at most this norm, given that `low` of them have."""
    high, middle = state.tally[_REDUCERS], low
    while low < high:
        index = state.reducers[middle]
        low, high = (middle + 1, high) if state.norms[max(index, ~index)] <= norm else (low, middle)
        middle = (low + high) >> 1
    return low


@bare
def _reducer(state: _State, stop: int) -> int:
    """The first slot whose reducer is ⊑ the difference. It is at least `stop` if there is none before."""
    k, sieve, rows, difference = state.k, state.reducer_sieve, state.rows, state.difference
    for c in range(k + 1):
        rows[2 * c] = above(sieve, 2 * c, max(difference[c], 0))
        rows[2 * c + 1] = above(sieve, 2 * c + 1, max(-difference[c], 0))
    slot = -1
    while True:
        slot = first_outside(sieve, rows, len(rows), slot + 1, stop)
        if slot >= stop:
            break
        index = state.reducers[slot]
        u, fits = state.moves[max(index, ~index)], True
        for c in range(k + 1):
            fits &= abs(u[c]) <= abs(difference[c])
        if fits:
            break
    return slot


@bare
def _strike_reduced(state: _State, candidates: np.ndarray, start: int, v: np.ndarray, index: int, sign: int) -> None:
    """Strike out the partners w for which `sign` times this reducer is ⊑ v - w."""
    k, sieve, rows, count = state.k, state.partner_sieve, state.rows, 0
    u, sign = (state.moves[index], sign) if index >= 0 else (state.moves[~index], -sign)
    for c in range(k):
        lacking = abs(u[c]) - abs(v[c])
        if lacking > 0:
            rows[count] = above(sieve, _variable(c, -sign * u[c]), lacking - 1)
            count += 1
    spared = empty_row(sieve)
    if u[k] and sign > 0:
        spared = reaching(sieve, 2 * k, v[k] - u[k] + 1)
    elif u[k]:
        rows[count] = above(sieve, 2 * k, v[k] + u[k] - 1)
        count += 1
    strike(candidates, start, sieve, rows, count, spared, state.bits[1])


@bare
def _keep(state: _State, pair: int) -> bool:
    """Add the difference of a pair to the moves, unless it is there. False if there is no room."""
    tally, difference, first, second = state.tally, state.difference, pair >> 32, pair & 0xFFFFFFFF
    _subtract(state, first, second, len(difference))
    norm = add(state.norms[first], state.norms[second])
    ceiling = max(state.moves[first, state.k], state.moves[second, state.k])
    place = _place(state, difference)
    known = state.table[place]
    if known:
        state.ceilings[known - 1] = min(state.ceilings[known - 1], ceiling)
        return True
    index = tally[_MOVES]
    if index == len(state.moves):
        return False
    for c in range(len(difference)):
        state.moves[index, c] = difference[c]
    state.norms[index], state.ceilings[index], state.table[place] = norm, ceiling, index + 1
    push(state.keys, state.waiting, tally[_WAITING], norm, index)
    tally[_WAITING] += 1
    tally[_MOVES] = tally[_HASHED] = index + 1
    return True


@bare
def _place(state: _State, move: np.ndarray) -> int:
    """Where the table has this move, or would have it."""
    code, mask = 0, len(state.table) - 1
    for c in range(state.k + 1):
        code = mul_low(add_low(code ^ code >> 29, move[c]), 0x2545F4914F6CDD1D)
    place = code >> 32 & mask
    while state.table[place]:
        other, same = state.moves[state.table[place] - 1], True
        for c in range(state.k + 1):
            same &= other[c] == move[c]
        if same:
            break
        place = (place + 1) & mask
    return place
