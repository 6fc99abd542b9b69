"""Small random chains, and the plainest dense arithmetic to hold the answers against."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import strategies as st

import exact


def _normalised(rows):
    rows = [
        row if any(row) else [int(j == (i + 1) % len(rows)) for j in range(len(rows))] for i, row in enumerate(rows)
    ]
    return np.array([[Fraction(x, sum(row)) for x in row] for row in rows])


def _matrices(most=5, weights=(0, 0, 0, 1, 1, 2, 5)):
    def square(n):
        return st.lists(st.lists(st.sampled_from(weights), min_size=n, max_size=n), min_size=n, max_size=n)

    return st.integers(1, most).flatmap(square).map(_normalised)


def _distances(matrix, law, steps):
    """Row t holds the distance from each start after t steps."""
    power, rows = np.eye(len(matrix), dtype=int).astype(object), []
    for _ in range(steps):
        rows.append(np.abs(power - list(law.values())).sum(axis=1) / 2)
        power = power @ matrix
    return np.array(rows)


@pytest.fixture(scope="session")
def plain():
    return SimpleNamespace(matrices=_matrices, distances=_distances)


@pytest.fixture
def example():
    """Stanley (2019), Example 1.1.3."""
    rows = ["1/6 0 1/2 1/3", "0 1/3 1/3 1/3", "0 0 0 1", "1/2 1/2 0 0"]
    return exact.MarkovChain([row.split() for row in rows], states="ABCD")
