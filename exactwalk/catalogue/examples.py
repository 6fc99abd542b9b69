"""The chains, graphs and polytopes that claims of several topics are about."""

from collections.abc import Iterable
from typing import Any

import networkx as nx

from exact import MarkovChain, Polytope, models

walk_on = MarkovChain.from_graph


def four_states() -> MarkovChain:
    """Stanley's Example 1.1.3."""
    rows = [["1/6", 0, "1/2", "1/3"], [0, "1/3", "1/3", "1/3"], [0, 0, 0, 1], ["1/2", "1/2", 0, 0]]
    return MarkovChain(rows, states=list("ABCD"))


def symmetric_four_states() -> MarkovChain:
    """Stanley's Example 1.2.10."""
    return MarkovChain([[1, 1, 1, 0], [1, 0, 1, 1], [1, 1, 0, 1], [0, 1, 1, 1]], normalize=True)


def weighted_lazy_walk() -> Any:
    """The lazy walk on the weighted graph of the notes on random walks."""
    weights = [[0, 2, 3, 0, 0], [2, 0, 1, 0, 0], [3, 1, 0, 1, 1], [0, 0, 1, 0, 2], [0, 0, 1, 2, 0]]
    return MarkovChain(weights, normalize=True).lazy()


def regular_graphs() -> list[nx.Graph]:
    """The connected regular graphs of up to 7 vertices, and then four larger ones."""
    larger = [nx.cubical_graph(), nx.cycle_graph(10), nx.petersen_graph(), nx.circular_ladder_graph(5)]
    return [*filter(nx.is_regular, models.connected_graphs(7)), *larger]


def pentagon(last_bound: int = 70) -> Polytope:
    """Stanley's Example 1.3.10."""
    return Polytope([[1, 2], [-7, -2], [-2, -3], [-1, -1], [9, 1]], [21, -15, -10, -5, last_bound])


def thin_triangle() -> Polytope:
    """Stanley's Example 4.2.4."""
    return Polytope([[0, -1], [1, 0], [-11, 1]], [1, 1, 10])


def dikin_triangle() -> Polytope:
    """Stanley's Example 4.5.2."""
    return Polytope([["1/3", 0], ["-4/3", "5/3"], ["-2/9", "-5/9"]], [1, 1, 1])


def truncated_cube() -> Polytope:
    """Stanley's Example 4.7.1: |xᵢ| ≤ 10 and -2 ≤ x₁ - x₂ ≤ 10."""
    box = models.cube(3)
    return Polytope([*box.A, [1, -1, 0], [-1, 1, 0]], [10] * 7 + [2])


def table_block(rows: tuple[int, ...] = (33, 27, 21), columns: tuple[int, ...] = (22, 18, 19, 22)) -> Polytope:
    """The upper-left 2×3 blocks of the 3×4 tables with these margins, by default those of Stanley's Example 4.7.2."""
    signs = [[-(j == k) for j in range(6)] for k in range(6)]
    row_sums = [[int(j // 3 == k) for j in range(6)] for k in range(2)]
    column_sums = [[int(j % 3 == k) for j in range(6)] for k in range(3)]
    bounds = [0] * 6 + [*rows[:2], *columns[:3], columns[3] - sum(rows[:2])]
    return Polytope([*signs, *row_sums, *column_sums, [-1] * 6], bounds)


def pushed(polytope: Polytope, delta: Iterable[Any]) -> Polytope:
    """The polytope A x ≤ b + δ."""
    return Polytope(polytope.A, [b + push for b, push in zip(polytope.b, delta, strict=True)])
