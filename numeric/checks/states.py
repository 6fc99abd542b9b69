"""Regions of a discrete target: cuts of its states' features, placed by its listed law or by a pilot of exact draws."""

import math
from collections.abc import Callable, Container, Hashable, Mapping
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from exact.branching import label
from exact.display import brief
from exact.numbers import integer_array
from numeric.checks.regions import BLOCK, OWN_SEED, Draws, Misfit, Region, Space, read_vectors, require
from numeric.walks.chains import label_array
from numeric.walks.laws import FiniteLaw

QUANTILES = (0.001, 0.01, 0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 0.99, 0.999)
SINGLES, COORDINATES = 200, 100
"""The most states that are regions by themselves, and the most coordinates that are cut."""

PILOT = 2000


class Vectors:
    """Reads lattice points as integers, in units of 1 / `scale`. A table of this `shape` may come unflattened."""

    def __init__(self, dimension: int, scale: int = 1, shape: tuple[int, ...] | None = None) -> None:
        self.dimension, self.scale, self.shape = dimension, scale, shape

    def read(self, draws: Any) -> np.ndarray:
        """An integer array (chains, draws, dimension)."""
        given = read_vectors(draws, self.dimension, self.shape)
        if given.dtype.kind != "f":
            return integer_array(given if self.scale == 1 else given.astype(object) * self.scale)
        scaled = given.astype(float) * self.scale
        whole = np.rint(scaled)
        blur = 1e-9 if self.scale == 1 else np.minimum(1e-5 * np.abs(scaled) + 1e-9, 0.01)
        require((np.abs(scaled - whole) <= blur).all(axis=2), given, "is outside the target: it is off the lattice")
        return whole.astype(np.int64) if np.abs(whole).max(initial=0) < 2.0**62 else integer_array(whole)

    def restore(self, points: np.ndarray) -> np.ndarray:
        """The points in their own units."""
        return points if self.scale == 1 else (points / self.scale).astype(float)


class ListedSpace(Space):
    """A law given state by state. `vectors` reads draws if they are lattice points, and not labels."""

    def __init__(self, target: Any, law: Mapping[Any, Fraction], vectors: Vectors | None = None) -> None:
        super().__init__(target)
        self.states, self.weights, self.vectors = list(law), list(law.values()), vectors
        self.law = chances = np.array(self.weights, dtype=float)
        if vectors:
            keys = self.states if vectors.scale == 1 else [tuple(int(x * vectors.scale) for x in p) for p in law]
            self.labels = vectors.restore(integer_array(keys))
        else:
            keys, self.labels = self.states, label_array(self.states)
        self.index = {key: i for i, key in enumerate(keys)}
        names, rows = ["x's place among the states", "x's probability"], [np.arange(len(law)), chances]
        if (numbers := _numbers(self.labels)) is not None:
            shape = Shape(numbers, chances)
            names, rows = names + shape.names, [*rows, *shape.features(numbers)]
        self.table = np.array(rows, dtype=float)
        likeliest = np.argsort(-chances, kind="stable")[:SINGLES].tolist() if len(law) > 1 else []
        self.regions = [Region(f"x = {brief(self.states[i], 60)}", 0, i - 1, i, chances[i]) for i in likeliest]
        self.regions += [Region("probability 0", 1, -math.inf, 0, 0)] * (not chances.all())
        self.regions += cut_regions(names, self.table, chances)

    def read(self, draws: Any, rounding: float | None = 0) -> Draws:
        given = self.vectors.read(draws) if self.vectors else read_labels(draws, self.index, self.states[0])
        flat = Draws(given).flat
        indices = np.empty(len(flat), dtype=np.int64)
        for first in range(0, len(flat), BLOCK):
            block = flat[first : first + BLOCK].tolist()
            indices[first : first + BLOCK] = [
                self.index.get(x, -1) for x in (map(tuple, block) if self.vectors else block)
            ]
        require(indices >= 0, given, "is outside the target")
        return Draws(indices.reshape(given.shape[:2]))

    def features(self, points: np.ndarray, blur: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        return (exact := self.table.take(points, axis=1)), exact

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.labels[FiniteLaw(self.weights).draw(count, rng)]

    def repeat(self, start: Any, count: int) -> np.ndarray:
        return self.labels[super().repeat(start, count)]

    def mass(self, point: np.ndarray) -> float:
        return float(self.weights[point])


class SampledSpace(Space):
    """A target too large to list, whose states are numbers or vectors. Exact draws stand in for its law."""

    def __init__(self, target: Any, vectors: Vectors | None = None, draw: Callable[..., Any] | None = None) -> None:
        super().__init__(target)
        self.vectors = vectors
        pilot = (draw or self.draw)(PILOT, np.random.default_rng(OWN_SEED))
        self.example = label(pilot[0])
        numbers = self._numbers(self.read(pilot).flat)
        self.shape = Shape(numbers, np.full(len(numbers), 1 / len(numbers)))
        regions = cut_regions(self.shape.names, self.shape.features(numbers), self.shape.chances)
        self.regions = [region._replace(probability=math.nan) for region in regions]

    def read(self, draws: Any, rounding: float | None = 0) -> Draws:
        if self.vectors:
            return Draws(self.vectors.read(draws))
        given = read_labels(draws, self.target, self.example)
        require(
            np.array([x in self.target for x in given.ravel().tolist()], dtype=bool), given, "is outside the target"
        )
        return Draws(given)

    def features(self, points: np.ndarray, blur: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        return (exact := self.shape.features(self._numbers(points))), exact

    def repeat(self, start: Any, count: int) -> np.ndarray:
        copies = super().repeat(start, count)
        return self.vectors.restore(copies) if self.vectors else label_array(copies.tolist())

    @staticmethod
    def _numbers(points: np.ndarray) -> np.ndarray:
        return points if points.ndim == 2 else integer_array(points.tolist()).reshape(len(points), -1)


class Shape:
    """Features of vectors of numbers: coordinates, their residues, and the distance from the mean of a given law."""

    def __init__(self, numbers: np.ndarray, chances: np.ndarray) -> None:
        self.chances = chances
        varying = np.flatnonzero((numbers != numbers[0]).any(axis=0))
        self.columns = varying[:: len(varying) // (COORDINATES + 1) + 1]
        self.moduli = (2, 3) if numbers.dtype.kind != "f" else ()
        largest = np.abs(numbers[:, self.columns]).max(axis=0).tolist()
        self.shifts = [max(0, int(x).bit_length() - 500) if self.moduli else 0 for x in largest]  # to fit a float
        values = self._values(numbers)
        self.mean = values @ chances
        self.spread = np.sqrt((values - self.mean[:, None]) ** 2 @ chances) + 1e-100
        axes = ["x"] * len(varying) if numbers.shape[1] == 1 else [f"x[{j}]" for j in self.columns]
        self.names = [name + f" >> {shift}" * (shift > 0) for name, shift in zip(axes, self.shifts)]
        self.names += [f"{name} mod {modulus}" for modulus in self.moduli for name in axes]
        self.names += ["the distance from the mean", "the sum of the standard scores", "the number of zeros"]

    def features(self, numbers: np.ndarray) -> np.ndarray:
        values, chosen = self._values(numbers), numbers[:, self.columns].T
        scores = (values - self.mean[:, None]) / self.spread[:, None]
        residues = [(chosen % modulus).astype(float) for modulus in self.moduli]
        totals = np.sqrt((scores**2).sum(axis=0)).round(6), scores.sum(axis=0).round(6), (numbers == 0).sum(axis=1)
        return np.vstack([values, *residues, *totals])

    def _values(self, numbers: np.ndarray) -> np.ndarray:
        chosen = numbers[:, self.columns]
        return (chosen >> np.array(self.shifts, dtype=object) if any(self.shifts) else chosen).T.astype(float)


def cut_regions(names: list[str], table: np.ndarray, chances: np.ndarray) -> list[Region]:
    """Each feature (a row of `table`) cut at some quantiles of the law `chances` on the columns."""
    regions = []
    for feature, (name, row) in enumerate(zip(names, table)):
        values, places = np.unique(row, return_inverse=True)
        below = np.minimum(np.bincount(places, chances).cumsum(), 1)
        near = np.searchsorted(below, QUANTILES)
        cuts = {*near.tolist(), *(near[[0, -1]] - 1).tolist()} & set(range(len(values) - 1)[: near[-1] + 1])
        regions += [Region(f"{name} ≤ {values[k]:.10g}", feature, -math.inf, values[k], below[k]) for k in sorted(cuts)]
    return regions


def read_labels(draws: Any, states: Container[Any], example: Hashable) -> np.ndarray:
    """Labels as an array (chains, draws), of objects or integers. A tuple may be given as a row of numbers."""
    if isinstance(draws, np.ndarray) and draws.ndim > 1 and draws.shape[-1] == 1 and not _depth(example):
        draws = draws[..., 0]  # a column
    if type(example) is int and isinstance(draws, np.ndarray) and draws.dtype.kind in "iu" and draws.ndim in (1, 2):
        return np.atleast_2d(draws)
    nested = label(draws if isinstance(draws, list | tuple) else np.asarray(draws))
    if not isinstance(nested, tuple):
        raise Misfit(f"wrong shape: the draws are no sequence, but {brief(draws)}")
    try:
        several = bool(nested) and _depth(nested[0]) > _depth(example) and nested[0] not in states
        hash(nested)
    except TypeError:
        raise Misfit("the draws are not states, since they cannot be hashed") from None
    chains = nested if several else (nested,)
    if any(not isinstance(chain, tuple) or len(chain) != len(chains[0]) for chain in chains):
        raise Misfit("wrong shape: the chains differ in length")
    labels = np.fromiter((x for chain in chains for x in chain), object).reshape(len(chains), len(chains[0]))
    if labels.size and _depth(first := labels[0, 0]) != _depth(example) and first not in states:
        raise Misfit(f"wrong shape: a draw is {brief(first)}, where a state is like {brief(example)}", first)
    require(labels == labels, labels, "is a NaN")
    return labels


def _depth(value: Any) -> int:
    return 1 + (_depth(value[0]) if value else 0) if isinstance(value, tuple) else 0


def _numbers(labels: np.ndarray) -> np.ndarray | None:
    """A row of numbers for each label, if the labels are numbers or tuples of one length."""
    if labels.dtype != object:
        return labels.reshape(len(labels), -1)
    rows = [x if isinstance(x, tuple) else (x,) for x in labels.tolist()] if labels.ndim == 1 else labels.tolist()
    kinds = {type(x) for row in rows for x in row}
    if len(set(map(len, rows))) > 1 or not kinds or not all(issubclass(kind, Real) for kind in kinds):
        return None
    return integer_array(rows) if kinds <= {int, bool} else np.array(rows, dtype=float)
