"""The simple and heat-bath walks on a fiber, as exact chains."""

import math
from collections import Counter

import numpy as np

from exact.chains import MarkovChain
from exact.errors import refuse_past
from exact.fibers.graphs import NOWHERE, MoveGraph


def simple_walk(graph: MoveGraph) -> MarkovChain:
    """Add a uniformly chosen move or its negative, and stay put if that leaves the fiber."""
    size = len(graph.points)
    targets = np.where(graph.neighbours == NOWHERE, np.arange(size)[:, None, None], graph.neighbours)
    rows = [Counter(row.ravel().tolist() or [x]) for x, row in enumerate(targets)]
    return MarkovChain.from_rows(rows, graph.points)


def heat_bath_walk(graph: MoveGraph, target: list[int], move_law: list[int], limit: int) -> MarkovChain:
    """Choose a move, and then a point of the ray along it, in proportion to these weights.

    The states are the points of positive weight.
    """
    support = [x for x, weight in enumerate(target) if weight]
    index = {x: k for k, x in enumerate(support)}
    weights = [target[x] for x in support]
    through: list[list[tuple[int, list[int], int]]] = [[] for _ in support]  # (chance of the move, ray, its mass)
    size = 0
    for m, chance in enumerate(move_law):
        for whole in graph.rays(m) if chance else ():
            ray = [index[x] for x in whole if target[x]]
            size += len(ray) ** 2
            entry = (chance, ray, sum(weights[x] for x in ray))
            for x in ray:
                through[x].append(entry)
        refuse_past(limit, size, "the walk has {} transitions or more")

    rows = []
    for x, rays in enumerate(through):
        scale = math.lcm(*(mass for _, _, mass in rays))
        row = {x: scale * (sum(move_law) - sum(chance for chance, _, _ in rays)) if rays else 1}
        for chance, ray, mass in rays:
            share = chance * scale // mass
            for y in ray:
                row[y] = row.get(y, 0) + share * weights[y]
        rows.append(row)
    return MarkovChain.from_rows(rows, [graph.points[x] for x in support])
