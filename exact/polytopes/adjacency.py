"""Adjacency of a cone's extreme rays, from the sets of rows that vanish on them.

Two rays are adjacent when no third ray, a witness, vanishes on all the rows that they share. Seen from a ray a, the
loss of another is the set of a's rows that it lacks, and a's neighbours are the rays with minimal losses. So small
losses are looked for first: they are few, and refute most of the rest.

Sets are words of bits, in blocks [block, word, lane] that are compared all at once. Blocks of their unions let most
blocks be skipped.
"""

import numpy as np

from exact.errors import refuse_past
from exact.jit import add_low, helper, kernel, popcount, trailing_zeros
from exact.parallel import parallel_map
from exact.polytopes.race import Job

_LANES = 64

_CHUNK, _WAVE = 512, 8
"""The most rays that a thread takes at a time, and the chunks between reports of work."""

Index = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""The blocks, the blocks of their unions, one spare word for each lane, and a count of the blocks compared."""


def separated_pairs(zeros: np.ndarray, signs: np.ndarray, least: int, limit: int, steps: int) -> Job[np.ndarray]:
    """The adjacent rays of opposite signs, as rows (positive, negative). Adjacent rays share at least `least` rows."""
    order, negative, positive = (
        signs.argsort(kind="stable"),
        int(np.count_nonzero(signs < 0)),
        int(np.count_nonzero(signs > 0)),
    )
    here, there = sorted([range(negative), range(len(zeros) - positive, len(zeros))], key=len)
    if len(here) > 100 and len(zeros) > 1000:
        for part in np.split(order, [negative, len(zeros) - positive]):
            _cluster(zeros[part], part)
    sets, blocks, unions = _in_blocks.sized(steps)(zeros, order)
    search, found = _edges.sized(steps), [np.empty((0, 2), np.int64)]
    chunk = min(_CHUNK, 2**26 // sets.size + 1)  # short enough for Ctrl-C
    starts, total = here[::chunk], 0

    def edges_from(start: int) -> tuple[np.ndarray, int]:
        return search(sets, blocks, unions, least, (start, min(start + chunk, here.stop)), (there.start, there.stop))

    for k in range(0, len(starts), _WAVE):
        pairs, compared = zip(*(parallel_map if len(starts) > 1 else map)(edges_from, starts[k : k + _WAVE]))
        found += pairs
        total += sum(map(len, pairs))
        refuse_past(limit, len(sets) - negative + total, "the double description has at least {} rays")
        yield sum(compared) * (6 + 8 * sets.shape[1])
    return order[np.concatenate(found)]


@helper(_nrt=False)
def few_separated_pairs(zeros: np.ndarray, signs: np.ndarray, least: int, pairs: np.ndarray) -> int:
    """Put the `separated_pairs` in `pairs`, and count them. This tries every witness, which suits a few rays."""
    (count, words), size = zeros.shape, 0
    for b in range(count):
        for a in range(count if signs[b] < 0 else 0):
            shared = 0
            for w in range(words if signs[a] > 0 else 0):
                shared += popcount(zeros[a, w] & zeros[b, w])
            if signs[a] > 0 and shared >= least and not _has_witness(zeros, a, b):
                pairs[size, 0], pairs[size, 1] = a, b
                size += 1
    return size


@helper(_nrt=False, forceinline=True)
def _has_witness(zeros: np.ndarray, a: int, b: int) -> bool:
    for c in range(len(zeros)):
        if c != a and c != b:
            w = zeros.shape[1] - 1
            while w >= 0 and zeros[a, w] & zeros[b, w] & ~zeros[c, w] == 0:
                w -= 1
            if w < 0:
                return True
    return False


@kernel
def _cluster(sets: np.ndarray, names: np.ndarray) -> None:
    """Put similar sets together, with their names: split them by the row that fewest of a sample have, and so on."""
    words = sets.shape[1]
    stops, votes = np.empty(len(sets) + 1, np.int64), np.empty((words, 64), np.int64)
    start, depth, stops[0] = 0, 0, len(sets)
    while depth >= 0:
        size = stops[depth] - start
        if size <= _LANES:
            start, depth = stops[depth], depth - 1
            continue
        best, word, bit = _LANES, 0, 0
        for w in range(words):
            for k in range(votes.shape[1]):
                votes[w, k] = 0
            for i in range(_LANES):
                sample = sets[start + i * size // _LANES, w]
                for k in range(votes.shape[1]):
                    votes[w, k] += sample >> k & 1
            for k in range(votes.shape[1]):
                if 0 < votes[w, k] < best:
                    best, word, bit = votes[w, k], w, k
        middle = start  # no two sets are equal, so neither part is empty
        for i in range(start, stops[depth]):
            lacks = ~sets[i, word] >> bit & 1
            names[i], names[middle] = names[middle], names[i]
            for w in range(words):
                sets[i, w], sets[middle, w] = sets[middle, w], sets[i, w]
            middle += lacks
        depth += 1
        stops[depth] = middle


@kernel
def _in_blocks(zeros: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sets in this order, their blocks, and the blocks of those blocks' unions."""
    sets = np.empty_like(zeros)
    blocks = np.zeros((len(sets) // _LANES + 1, sets.shape[1], _LANES), np.int64)
    unions = np.zeros((len(blocks) // _LANES + 1, sets.shape[1], _LANES), np.int64)
    for k in range(len(sets)):
        for w in range(sets.shape[1]):
            sets[k, w] = blocks[k // _LANES, w, k % _LANES] = zeros[order[k], w]
            unions[k // _LANES // _LANES, w, k // _LANES % _LANES] |= sets[k, w]
    return sets, blocks, unions


@kernel
def _edges(
    sets: np.ndarray, blocks: np.ndarray, unions: np.ndarray, least: int, here: tuple[int, int], there: tuple[int, int]
) -> tuple[np.ndarray, int]:
    """The adjacent pairs between two ranges of rays, the later ray first, and the number of blocks compared."""
    count, words = sets.shape
    index, witnesses = (blocks, unions, np.empty(_LANES, np.int64), np.zeros(1, np.int64)), np.empty_like(blocks)
    lists, masks = np.empty((2, count), np.int64), np.empty((2, words), np.int64)
    pairs, size = np.empty((4 * _CHUNK, 2), np.int64), 0
    for a in range(here[0], here[1]):
        for i in range(_neighbours(sets, index, a, least, there, lists, masks, witnesses)):
            if size == len(pairs):
                pairs = np.concatenate((pairs, pairs))
            pairs[size, 0], pairs[size, 1] = max(a, lists[0, i]), min(a, lists[0, i])
            size += 1
    return pairs[:size], int(index[3][0])


@helper(_nrt=False)
def _neighbours(
    sets: np.ndarray,
    index: Index,
    a: int,
    least: int,
    among: tuple[int, int],
    lists: np.ndarray,
    masks: np.ndarray,
    witnesses: np.ndarray,
) -> int:
    """Put in `lists[0]` the neighbours of ray a in this range, and count them."""
    own, found, near, required, shared = sets[a], lists[0], lists[1], masks[0], masks[1]
    size, everywhere = _size(own), (0, len(sets))
    for w in range(len(own)):
        required[w] = 0
    if size == least + 1:  # its rows are independent, so any that share all but one are on an edge with it
        return _gather(index, own, least, required, among, found)
    sure = 0
    for i in range(_gather(index, own, size - 1, required, everywhere, near)):
        for w in range(len(own)):
            required[w] |= own[w] & ~sets[near[i], w]  # a loss of one row is minimal, and no other neighbour has it
        if among[0] <= near[i] < among[1]:
            found[sure] = near[i]
            sure += 1
    count, loss = sure + _gather(index, own, least, required, among, found[sure:]), 2
    for i in range(sure, count):
        if _size(sets[found[i]]) == least + 1:  # as above, seen from the other end
            found[i], found[sure] = found[sure], found[i]
            sure += 1
    while sure < count:
        total = _gather(index, own, max(least, size - loss), required, everywhere, near)
        for i in range(total):
            for w in range(len(own)):
                witnesses[i // _LANES, w, i % _LANES] = sets[near[i], w]
        kept = sure
        for i in range(sure, count):
            b = found[i]
            for w in range(len(own)):
                shared[w] = own[w] & sets[b, w]
            settled = size - _size(shared) <= loss  # then every possible witness is at hand, and so is b
            if not _held_more_than(1 + settled, witnesses, total, shared, index):
                found[kept] = b
                if settled:
                    found[kept], found[sure] = found[sure], b
                    sure += 1
                kept += 1
        count, loss = kept, loss + loss // 2
    return sure


@helper(_nrt=False)
def _gather(
    index: Index, own: np.ndarray, least: int, required: np.ndarray, among: tuple[int, int], found: np.ndarray
) -> int:
    """List the sets in this range that have the required rows and `least` of `own`, and count them."""
    (blocks, unions, tally, compared), (start, stop), count = index, among, 0
    first, last = start // _LANES, (stop + _LANES - 1) // _LANES
    for group in range(first // _LANES, (last + _LANES - 1) // _LANES):
        hopeful = _matches(unions, group, own, least, required, tally) & _lanes(group, first, last)
        compared[0] += 1 + popcount(hopeful)
        while hopeful:
            block = group * _LANES + trailing_zeros(hopeful)
            hopeful &= add_low(hopeful, -1)
            hits = _matches(blocks, block, own, least, required, tally) & _lanes(block, start, stop)
            while hits:
                found[count] = block * _LANES + trailing_zeros(hits)
                hits &= add_low(hits, -1)
                count += 1
    return count


@helper(_nrt=False, forceinline=True)
def _held_more_than(times: int, blocks: np.ndarray, total: int, rows: np.ndarray, index: Index) -> bool:
    """Whether more than so many of the first `total` sets contain these rows."""
    for block in range((total + _LANES - 1) // _LANES):
        index[3][0] += 1
        times -= popcount(_matches(blocks, block, rows, 0, rows, index[2]) & _lanes(block, 0, total))
        if times < 0:
            return True
    return False


@helper(_nrt=False, forceinline=True)
def _lanes(block: int, start: int, stop: int) -> int:
    """A bit for each lane of the block that is in the range."""
    return ~(-2 << min(stop - block * _LANES, _LANES) - 1) & -1 << max(start - block * _LANES, 0)


@helper(_nrt=False, forceinline=True)
def _matches(
    blocks: np.ndarray, block: int, own: np.ndarray, least: int, required: np.ndarray, tally: np.ndarray
) -> int:
    """A bit for each set of the block that has the required rows and `least` of `own`."""
    mask, word, needed = 0, own[0], required[0]
    if len(own) == 1:
        for lane in range(len(tally)):
            other = blocks[block, 0, lane]
            mask |= int((popcount(other & word) >= least) & (needed & ~other == 0)) << lane
    else:
        for lane in range(len(tally)):
            tally[lane] = 0
        for w in range(len(own)):
            word, needed = own[w], required[w]
            for lane in range(len(tally)):
                other = blocks[block, w, lane]
                tally[lane] += popcount(other & word) - (int(needed & ~other != 0) << 32)
        for lane in range(len(tally)):
            mask |= int(tally[lane] >= least) << lane
    return mask


@helper(_nrt=False)
def _size(members: np.ndarray) -> int:
    size = 0
    for word in members:
        size += popcount(word)
    return size
