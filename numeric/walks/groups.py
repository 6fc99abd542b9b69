"""Walks on abelian groups of any size. A state is a row of words, with several for a coordinate past 2^62."""

import functools
from typing import Any

import numpy as np

from exact.groups import AbelianGroup, GroupWalk
from exact.jit import helper, kernel
from numeric.walks.alias import alias_slots, successor
from numeric.walks.arguments import build
from numeric.walks.chains import checked_states
from numeric.walks.laws import Independent, integers_below
from numeric.walks.walk import Walk

_LIMB = 32


def group_walk(chain: Any, method: str = "auto", **options: Any) -> Walk:
    """The walk's own steps, or for "exact" independent uniform elements."""
    return build({"auto": AddingWalk, "exact": _uniform_draws}, method, "a walk on a group", chain, **options)


class AddingWalk(Walk):
    """Chooses a step from an alias table, and adds its non-zero coordinates."""

    method = "auto"

    def __init__(self, chain: GroupWalk) -> None:
        self.chain, self.group, self.dtype = chain, chain.group, _dtype(chain.group)
        self.widths = [1 if m < 2**62 else -(-m.bit_length() // _LIMB) for m in self.group.moduli]
        self.edges = np.cumsum([0, *self.widths])
        steps = list(map(self.group.coordinates, chain.steps))
        self.moduli, self.steps = self._words([self.group.moduli])[0], self._words(steps)
        axes = [[j for j, x in enumerate(step) if x] for step in steps]
        self.firsts = np.cumsum([0, *map(len, axes)])
        self.axes = np.array([j for row in axes for j in row], np.int64)
        self.span, chances = np.array([0, len(steps)]), np.array(list(map(float, chain.steps.values())))
        self.slots = alias_slots(self.span, np.arange(len(steps)), chances)
        self.cost = 5.0 + 10 * len(self.moduli)

    def initial(self, chains: int, rng: np.random.Generator) -> np.ndarray:
        return np.zeros((chains, len(self.moduli)), np.int64)

    def encode(self, points: Any, rng: np.random.Generator) -> np.ndarray:
        return self._words(list(map(self.group.coordinates, checked_states(self.chain, points))))

    def advance(self, states: np.ndarray, streams: np.ndarray, thin: int, out: np.ndarray) -> None:
        path = np.empty((*out.shape, len(self.moduli)), np.int64)
        tables = self.span, self.slots, self.firsts, self.axes, self.edges, self.steps, self.moduli
        _follow.sized(10 * path.size * max(thin, 1))(*tables, states, streams, thin, path)
        words = path.reshape(out.size, -1)
        columns = [_joined(words[:, first : first + width]) for first, width in zip(self.edges, self.widths)]
        out[...] = _labels(columns).reshape(out.shape)

    def _words(self, rows: list[tuple[int, ...]]) -> np.ndarray:
        return np.hstack([_split([row[j] for row in rows], width) for j, width in enumerate(self.widths)])


def _uniform_draws(chain: GroupWalk) -> Walk:
    chain.require_one_class()
    moduli = chain.group.moduli

    def draw(size: int, rng: np.random.Generator) -> np.ndarray:
        return _labels([integers_below(m, size, rng) for m in moduli])

    cost = sum(50 + m.bit_length() for m in moduli)
    return Independent(draw, _dtype(chain.group), (), cost, functools.partial(checked_states, chain))


def _dtype(group: AbelianGroup) -> np.dtype:
    return np.dtype(np.int64 if len(group.moduli) == 1 and group.order <= 2**63 else object)


def _labels(columns: list[np.ndarray]) -> np.ndarray:
    if len(columns) == 1:
        return columns[0]
    return np.fromiter(zip(*(column.tolist() for column in columns)), object, len(columns[0]))


def _split(values: list[int], width: int) -> np.ndarray:
    if width == 1:
        return np.array(values, np.int64)[:, None]
    data = b"".join(x.to_bytes(4 * width, "little") for x in values)
    return np.frombuffer(data, "<u4").reshape(-1, width).astype(np.int64)


def _joined(words: np.ndarray) -> np.ndarray:
    if words.shape[1] == 1:
        return words[:, 0]
    rows = words.astype("<u4", order="C").view(f"V{4 * words.shape[1]}").ravel().tolist()
    return np.fromiter((int.from_bytes(row, "little") for row in rows), object, len(rows))


@kernel(_nrt=False)
def _follow(
    span: np.ndarray,
    slots: np.ndarray,
    firsts: np.ndarray,
    axes: np.ndarray,
    edges: np.ndarray,
    steps: np.ndarray,
    moduli: np.ndarray,
    states: np.ndarray,
    streams: np.ndarray,
    thin: int,
    path: np.ndarray,
) -> None:
    """Step s changes the axes from `firsts[s]` to `firsts[s + 1]`. Axis j has the words from `edges[j]` on."""
    for c in range(len(states)):
        state, stream = states[c], streams[c]
        for i in range(path.shape[1]):
            for _ in range(thin):
                s = successor(span, slots, 0, stream)
                for k in range(firsts[s], firsts[s + 1]):
                    _add(state, steps[s], moduli, edges[axes[k]], edges[axes[k] + 1])
            for j in range(len(state)):
                path[c, i, j] = state[j]


@helper(_nrt=False, forceinline=True)
def _add(state: np.ndarray, step: np.ndarray, moduli: np.ndarray, first: int, end: int) -> None:
    """Add the step less the modulus to one coordinate, and give the modulus back if that went below 0."""
    if end == first + 1:
        total = state[first] + step[first] - moduli[first]
        state[first] = total + (moduli[first] & total >> 63)
        return
    carry = 0
    for j in range(first, end):
        carry += state[j] + step[j] - moduli[j]
        state[j], carry = carry & (1 << _LIMB) - 1, carry >> _LIMB
    if carry < 0:
        carry = 0
        for j in range(first, end):
            carry += state[j] + moduli[j]
            state[j], carry = carry & (1 << _LIMB) - 1, carry >> _LIMB
