"""What the checks know of a target: how to read its points, and regions whose probabilities are known.

A region is an interval of one feature of a point. Whatever the target, a check only counts draws in regions.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from exact.branching import label
from exact.display import brief
from exact.numbers import rational
from exact.progress import progress
from numeric.checks.report import Report
from numeric.walks.sampling import sample

BLOCK = 8192
"""Points measured at a time, so that memory does not grow with their number."""

OWN_SEED = 0x5EED_0F_C4EC
"""Seeds the choice of regions, so that the same draws always get the same verdict."""


class Misfit(Exception):
    """Draws that no right sampler gives: a wrong shape, a NaN, or a point outside the target."""

    def __init__(self, summary: str, *witness: Any) -> None:
        self.summary, self.witness = summary, witness

    def report(self, check: str, alpha: float, seed: int | None = None) -> Report:
        return Report(check, "failed", self.summary, 0.0, alpha, seed=seed, witness=self.witness)


class Region(NamedTuple):
    """The points with low < feature ≤ high. Its probability is NaN if only exact draws can tell it."""

    name: str
    feature: int
    low: float
    high: float
    probability: float = math.nan


@dataclass(frozen=True)
class Draws:
    """Points of the target as an array (chains, draws, ...). `blur` bounds the rounding in each coordinate."""

    points: np.ndarray
    blur: np.ndarray | None = None
    notes: tuple[str, ...] = ()

    @property
    def flat(self) -> np.ndarray:
        return self.points.reshape(self.points.shape[0] * self.points.shape[1], *self.points.shape[2:])


class Space(ABC):
    """A target, as the checks see it."""

    regions: list[Region]
    law: np.ndarray | None = None
    """The probability of each state, where the states are listed. Points are then indices."""

    def __init__(self, target: Any) -> None:
        self.target = target

    @abstractmethod
    def read(self, draws: Any, rounding: float | None = 0) -> Draws:
        """Users' draws, of one chain or several. Raises `Misfit`."""

    @abstractmethod
    def features(self, points: np.ndarray, blur: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Lower and upper bounds on each feature (a row) at each point. They may be one array."""

    def coordinates(self, points: np.ndarray) -> np.ndarray:
        """Numbers that change as a walk moves, a row for each."""
        return self.features(points, None)[0]

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Independent exact draws, as a sampler takes them."""
        return sample(self.target, count, chains=1, method="exact", rng=rng)[0]

    def repeat(self, start: Any, count: int) -> np.ndarray:
        """So many copies of a point, as a sampler takes them."""
        return np.repeat(self.read([start]).flat, count, axis=0)

    def mass(self, point: np.ndarray) -> float:
        """An upper bound on the probability of one point."""
        return 1.0

    def explain(self, draws: Draws) -> tuple[str, ...]:
        """Notes that help to read a failure."""
        return ()

    def members(self, points: np.ndarray, blur: np.ndarray | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Block by block, whether each region (a row) surely holds each point, and whether it possibly does."""
        for first in range(0, len(points), BLOCK):
            least, most = self.features(points[first : first + BLOCK], blur)
            surely = self._within(least, most)
            yield surely, surely if least is most else self._within(most, least)

    def count(self, points: np.ndarray, blur: np.ndarray | None = None) -> np.ndarray:
        """Two rows: how many of the points each region surely holds, and how many it possibly does."""
        counts = np.zeros((2, len(self.regions)), dtype=np.int64)
        with progress("Counting draws in regions", len(points)) as advance:
            for surely, possibly in self.members(points, blur):
                found = row_counts(surely)
                counts += found, found if possibly is surely else row_counts(possibly)
                advance(surely.shape[1])
        return counts

    def _within(self, above: np.ndarray, below: np.ndarray) -> np.ndarray:
        inside = np.empty((len(self.regions), above.shape[1]), dtype=bool)
        for row, region in zip(inside, self.regions):
            np.less_equal(below[region.feature], region.high, out=row)
            if region.low > -math.inf:
                row &= above[region.feature] > region.low
        return inside


def row_counts(flags: np.ndarray) -> np.ndarray:
    """The number of true entries in each row."""
    return np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1, dtype=np.int64)


def uniform_regions(name: str, feature: int, cuts: tuple[float, ...], bands: Any = ()) -> list[Region]:
    """Regions of a feature that is uniform on [0, 1]: up to each cut, and within each band."""
    return [Region(f"{name} ≤ {cut:g}", feature, -math.inf, cut, cut) for cut in cuts] + [
        Region(f"{low:g} < {name} ≤ {high:g}", feature, low, high, high - low) for low, high in bands
    ]


def read_vectors(draws: Any, dimension: int, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """Finite vectors as an array (chains, draws, dimension). A table of this `shape` is flattened row by row."""
    try:
        array = np.asarray(draws)
        if array.dtype.kind == "U":
            array = np.vectorize(rational, [float])(array)
        elif array.dtype == object and not all(isinstance(x, int) for x in array.flat):
            array = array.astype(float)
    except (TypeError, ValueError):
        raise Misfit("wrong shape: the draws do not form one array of numbers") from None
    if array.dtype.kind not in "biufO":
        raise Misfit(f"the draws are not real numbers, but of type {array.dtype}")
    given = array.shape
    if shape and array.ndim > 2 and array.shape[-2:] == shape:
        array = array.reshape(*array.shape[:-2], dimension)
    elif dimension == 1 and array.ndim in (1, 2) and array.shape[1:] != (1,):
        array = array[..., None]
    if array.ndim not in (2, 3) or array.shape[-1] != dimension:
        raise Misfit(f"wrong shape: {given}, where (draws, {dimension}) or (chains, draws, {dimension}) is needed")
    array = array if array.ndim == 3 else array[None]
    if array.dtype.kind == "f":
        require(~np.isnan(array).any(axis=2), array, "holds a NaN")
        require(np.isfinite(array).all(axis=2), array, "is infinite")
    return array


def require(fine: Any, points: np.ndarray, fault: str) -> None:
    """Raise `Misfit` for the first draw that is not `fine`. Both arrays start with the axes (chains, draws)."""
    if not fine.all():
        chain, draw = np.argwhere(~fine.reshape(points.shape[:2]))[0]
        point = label(points[chain, draw])
        place = f"draw {draw}" + f" of chain {chain}" * (len(points) > 1)
        others = fine.size - np.count_nonzero(fine) - 1
        more = f"; {others:,} more of the {fine.size:,} draws are at fault" if others else ""
        raise Misfit(f"{place}, {brief(point, 100)}, {fault}{more}", point)


def vector_name(vector: np.ndarray) -> str:
    """A short name for a point or a direction."""
    shown = [f"{x:.3g}" for x in (vector[:6] + 0).tolist()]
    return f"({', '.join(shown + ['…'] * (len(vector) > 6))})"


def direction_name(vector: np.ndarray) -> str:
    """A sparse direction by its coordinates, as in x[0] - x[2], and any other by its entries."""
    used = np.flatnonzero(vector)
    if len(used) > 4 or len(set(np.abs(vector[used]))) > 1:
        return vector_name(vector)
    return " ".join(f"{'+' if vector[j] > 0 else '-'} x[{j}]" for j in used).removeprefix("+ ")
