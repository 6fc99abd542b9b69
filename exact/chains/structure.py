"""What the possible transitions alone decide: classes, periods, and who can reach whom."""

import functools
from typing import Any

import numpy as np

from exact.linalg.sparse import SparseMatrix


class Structure:
    """The directed graph of a chain. A set of states is an ascending array, or a mask."""

    def __init__(self, pattern: SparseMatrix) -> None:
        self.size, self.sources, self.targets = pattern.size, pattern.rows, pattern.columns

    @functools.cached_property
    def graph(self) -> Any:
        """The possible steps, for SciPy."""
        return self._graph(self.sources, self.targets)

    @functools.cached_property
    def class_of(self) -> np.ndarray:
        """The number of each state's communicating class. Classes are numbered by their first states."""
        from scipy.sparse.csgraph import connected_components

        _, labels = connected_components(self.graph, connection="strong")
        firsts = np.unique(labels, return_index=True)[1]
        return np.argsort(np.argsort(firsts))[labels]

    @functools.cached_property
    def classes(self) -> list[np.ndarray]:
        return np.split(np.argsort(self.class_of, kind="stable"), np.cumsum(np.bincount(self.class_of))[:-1])

    @functools.cached_property
    def is_recurrent(self) -> np.ndarray:
        return ~np.isin(self.class_of, self.class_of[self.sources[~self._stays_in_class]])

    @functools.cached_property
    def closed_classes(self) -> list[np.ndarray]:
        return [members for members in self.classes if self.is_recurrent[members[0]]]

    @functools.cached_property
    def depths(self) -> np.ndarray:
        """Steps from the first state of each state's class. Modulo the period, that is the state's phase."""
        inside = self._stays_in_class
        roots = np.array([members[0] for members in self.classes])
        return self._steps(self.sources[inside], self.targets[inside], roots).astype(np.int64)

    @functools.cached_property
    def periods(self) -> np.ndarray:
        """The period of each class, or 0 for a lone state that the chain never returns to."""
        sources, targets = self.sources[self._stays_in_class], self.targets[self._stays_in_class]
        periods = np.zeros(len(self.classes), np.int64)
        np.gcd.at(periods, self.class_of[sources], self.depths[sources] + 1 - self.depths[targets])
        return periods

    def reaching(self, goal: np.ndarray, avoiding: np.ndarray | None = None) -> np.ndarray:
        """The mask of states with a path into the mask `goal` that does not step out of a state in `avoiding`."""
        usable = slice(None) if avoiding is None else ~avoiding[self.sources]
        return np.isfinite(self._steps(self.targets[usable], self.sources[usable], np.flatnonzero(goal)))

    def steps_from(self, starts: np.ndarray) -> np.ndarray:
        """The fewest steps from any of the starts to each state, or infinity."""
        from scipy.sparse.csgraph import dijkstra

        return dijkstra(self.graph, indices=starts, min_only=True)

    @functools.cached_property
    def _stays_in_class(self) -> np.ndarray:
        return self.class_of[self.sources] == self.class_of[self.targets]

    def _steps(self, sources: np.ndarray, targets: np.ndarray, starts: np.ndarray) -> np.ndarray:
        from scipy.sparse.csgraph import dijkstra

        if not len(starts):
            return np.full(self.size, np.inf)
        return dijkstra(self._graph(sources, targets), indices=starts, min_only=True)

    def _graph(self, sources: np.ndarray, targets: np.ndarray) -> Any:
        from scipy.sparse import csr_array

        ends = sources.astype(np.int32), targets.astype(np.int32)
        return csr_array((np.ones(len(sources)), ends), shape=(self.size, self.size))
