"""A stand-in for `numpy.random.Generator` whose every draw is a choice on a `Path`."""

import functools
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from exact.branching.chance import EPSILON, Chance, measured
from exact.branching.path import Path
from exact.branching.uniform import Undrawn, Uniform

SERVED = ("integers", "choice", "permutation", "shuffle", "binomial", "random", "uniform")
_Generator: Any = np.random.Generator  # untyped, since the stand-in serves each method in one signature


class StandIn(_Generator):
    """Takes NumPy's arguments and returns NumPy's types. As a `Generator`, it passes through `default_rng`."""

    def __init__(self) -> None:
        super().__init__(_unused_bits())
        self._path = Path()

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
    ) -> Any:
        def draw(low: Any, high: Any) -> int:
            count = int(high) - int(low) + bool(endpoint)
            if count < 1:
                raise ValueError("low >= high")
            return int(low) + self._path.pick(count)

        return _fill(draw, (0, low) if high is None else (low, high), size, dtype)

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        if out is not None:
            self._path.refuse("rng.random(out=...)")
        return _fill(lambda: Uniform(self._path, "rng.random()", size is not None), (), size, object)

    def uniform(self, low: Any = 0, high: Any = 1, size: Any = None) -> Any:
        def draw(a: Any, b: Any) -> Any:
            number = Uniform(self._path, "rng.uniform()", False) * (b - a) + a
            if isinstance(number, Undrawn):
                number._is_numpy = size is not None or np.ndim(low) + np.ndim(high) > 0
            return number

        return _fill(draw, (low, high), size, object)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        def draw(n: Any, p: Any) -> int:
            if n < 0 or not 0 <= p <= 1:
                raise ValueError("n < 0, p < 0, p > 1 or p is NaN")
            (value, doubt), n = measured(p, "p of rng.binomial"), operator.index(n)
            if value in (0, 1):
                return n * int(value)
            odds = float(value / (1 - value))
            chances = (math.comb(n, k) * value**k * (1 - value) ** (n - k) for k in range(n + 1))
            return self._path.weigh([Chance(c, doubt * (k + (n - k) * odds)) for k, c in enumerate(chances)])

        return _fill(draw, (n, p), size, int)

    def choice(
        self, a: Any, size: Any = None, replace: bool = True, p: Any = None, axis: int = 0, shuffle: bool = True
    ) -> Any:
        items = np.asarray(a)
        count = items.shape[axis] if items.ndim else operator.index(a)
        if not (replace or shuffle):
            self._path.refuse("rng.choice(replace=False, shuffle=False)", "its order has no stated law")
        if p is not None and len(p := np.asarray(p)) != count:
            raise ValueError("a and p must have the same size")
        entries = None if p is None else tuple(p.tolist())
        drawn: list[int] = []

        def draw() -> int:
            excluded = () if replace else tuple(sorted(drawn))
            left, chances = (None, []) if entries is None else _weights(entries, p.dtype, excluded)
            if not (count > len(excluded) if left is None else left):
                raise ValueError("rng.choice has too few items to choose from")
            if left is None:
                index = self._path.pick(count - len(excluded))
                for taken in excluded:
                    index += taken <= index
            else:
                index = left[self._path.weigh(chances)]
            drawn.append(index)
            return index

        chosen = _fill(draw, (), size, int)
        return items.take(chosen, axis=axis) if items.ndim else chosen

    def permutation(self, x: Any, axis: int = 0) -> np.ndarray:
        items = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        return items.take(self._order(items.shape[axis]), axis=axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if isinstance(x, np.ndarray):
            x[...] = self.permutation(x, axis)
        else:
            for place, item in enumerate([x[i] for i in self._order(len(x))]):
                x[place] = item

    def _order(self, count: int) -> list[int]:
        left = list(range(count))
        return [left.pop(self._path.pick(len(left))) for _ in range(count)]

    def _refuse(self, name: str) -> None:
        call = "a copy of rng" if name == "__reduce__" else f"rng.{name}"
        self._path.refuse(call, f"the stand-in serves {', '.join(SERVED)}, called from plain Python")


for _name in dir(np.random.Generator):
    if _name == "__reduce__" or (not _name.startswith("_") and _name not in SERVED):
        setattr(StandIn, _name, property(functools.partial(StandIn._refuse, name=_name)))


@functools.cache
def _unused_bits() -> np.random.BitGenerator:
    return np.random.PCG64(0)


def _fill(draw: Callable[..., Any], parameters: tuple[Any, ...], size: Any, dtype: Any) -> Any:
    """One draw, or an array of them with the parameters broadcast as NumPy does."""
    if size is None and all(isinstance(x, int | float | Fraction) or not np.ndim(x) for x in parameters):
        value = draw(*parameters)
        return value if dtype in (object, int) else np.dtype(dtype).type(value)
    result = np.empty(np.broadcast_shapes(*map(np.shape, parameters)) if size is None else size, dtype=dtype)
    arrays = [np.broadcast_to(x, result.shape) for x in parameters]
    for index in np.ndindex(result.shape):
        result[index] = draw(*(x[index] for x in arrays))
    return result


@functools.lru_cache(maxsize=256)
def _weights(p: tuple[Any, ...], dtype: np.dtype, excluded: tuple[int, ...]) -> tuple[list[int], list[Chance]]:
    """The options that `choice` has left, and their chances. `p` is checked and rescaled as NumPy does it."""
    weights = [Chance(*measured(dtype.type(x), "p of rng.choice")) for x in p]
    allowed = math.sqrt(EPSILON * max([1.0, *(weight.doubt for weight in weights)]))
    if min(p, default=0) < 0 or abs(math.fsum(p) - 1) > allowed:
        raise ValueError("the probabilities p are negative or do not sum to 1")
    if dtype.kind == "f" and sum(weight.value for weight in weights) != 1:
        # No simple fractions were meant, and the floats' own values have the shorter sum.
        weights = [Chance(Fraction(x), weight.doubt) for x, weight in zip(p, weights)]
    left = [i for i, weight in enumerate(weights) if weight.value and i not in excluded]
    total = sum((weights[i] for i in left), Chance(Fraction(0)))
    return left, [weights[i] / total for i in left]
