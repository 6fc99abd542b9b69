"""Random numbers inside kernels.

Every chain owns a stream: an array of one word, the counter of a SplitMix64 generator. What a chain does therefore
depends on the seed alone, and not on the thread that runs it.
"""

import math
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.jit import add_low, helper, mul_high, mul_low

Seed = int | np.random.Generator | np.random.SeedSequence | None

_INCREMENT = 0x9E3779B97F4A7C15 - 2**64
_FIRST_MIX = 0xBF58476D1CE4E5B9 - 2**64
_SECOND_MIX = 0x94D049BB133111EB - 2**64
LOW_63 = 2**63 - 1


def generator(rng: Any) -> np.random.Generator:
    """The generator that a user's `rng` stands for."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(f"rng must be a non-negative integer or a NumPy Generator, not {brief(rng)}") from None


def new_streams(count: int, rng: np.random.Generator) -> np.ndarray:
    """So many streams, one in each row."""
    return rng.integers(-(2**63), 2**63, (count, 1))


def borrowed_generator(streams: np.ndarray) -> np.random.Generator:
    """A NumPy generator for a walk that runs outside kernels. It is seeded by the first stream, which moves on."""
    return np.random.default_rng(word(streams[0]) & LOW_63)


@helper(_nrt=False, forceinline=True)
def word(stream: np.ndarray) -> int:
    """64 random bits, as a signed word."""
    z = add_low(stream[0], _INCREMENT)
    stream[0] = z
    z = mul_low(z ^ (z >> 30 & (1 << 34) - 1), _FIRST_MIX)
    z = mul_low(z ^ (z >> 27 & (1 << 37) - 1), _SECOND_MIX)
    return z ^ (z >> 31 & (1 << 33) - 1)


@helper(_nrt=False, forceinline=True)
def uniform(stream: np.ndarray) -> float:
    """A uniform number strictly between 0 and 1."""
    return (word(stream) & (1 << 53) - 1 | 1) * 2.0**-53


@helper(_nrt=False, forceinline=True, error_model="numpy")
def below(stream: np.ndarray, bound: int) -> int:
    """An exactly uniform integer in [0, bound), for a bound under 2^62, by Lemire's method."""
    while True:
        bits = word(stream) & LOW_63
        rest = mul_low(bits, bound) & LOW_63
        if rest >= bound or rest >= (LOW_63 - bound + 1) % bound:
            return mul_high(bits, 2 * bound)


def _ziggurat(base: float) -> np.ndarray:
    """The right edges of 256 layers of equal area that cover exp(-x²/2), from the ground up."""
    height = math.exp(-base * base / 2)
    area = base * height + math.sqrt(math.pi / 2) * math.erfc(base / math.sqrt(2))
    edges = [area / height, base]
    for _ in range(254):
        height += area / edges[-1]
        edges.append(math.sqrt(-2 * math.log(height)))
    return np.array([*edges, 0.0])


_TAIL = 3.6541528853610088  # where the tail must start for the top layer to end at height 1
_EDGES = _ziggurat(_TAIL)
_HEIGHTS = np.exp(-(_EDGES**2) / 2)


@helper(_nrt=False, forceinline=True, error_model="numpy")
def normal(stream: np.ndarray) -> float:
    """A standard normal number, by the ziggurat method."""
    while True:
        bits = word(stream)
        layer = bits & 255
        x = (bits >> 10 | 1) * 2.0**-53 * _EDGES[layer]
        if abs(x) < _EDGES[layer + 1]:
            return x
        if layer == 0:
            return math.copysign(_normal_tail(stream), x)
        if _HEIGHTS[layer] + uniform(stream) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer]) < math.exp(-x * x / 2):
            return x


@helper(_nrt=False)
def _normal_tail(stream: np.ndarray) -> float:
    while True:
        excess = -math.log(uniform(stream)) / _TAIL
        if excess * excess < -2 * math.log(uniform(stream)):
            return _TAIL + excess
