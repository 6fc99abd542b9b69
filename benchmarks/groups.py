"""Proved mixing times of walks on large groups, and a large sandpile group: CPU seconds and peak memory."""

from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from harness import isolated, report

import exact
import numeric


def torus(side: int, dimension: int) -> exact.GroupWalk:
    """The lazy simple walk on a discrete torus."""
    axes = np.eye(dimension, dtype=int)
    return exact.group_walk([side] * dimension, [*axes, *-axes]).lazy()


def grid_walk() -> exact.GroupWalk:
    """The sandpile walk of the 50×50 grid."""
    return exact.sandpile_walk(nx.grid_2d_graph(50, 50))


JOBS: dict[str, Callable[[], Any]] = {
    "mixing time, powers of 2, 2^26 states": lambda: exact.recurrence_walk([2], [1], 27).mixing_time(),
    "cyclic factors of the 50×50 grid's sandpile group": lambda: len(grid_walk().group.invariants),
    "mixing time, cycle of 10^5": lambda: torus(10**5, 1).mixing_time(),
    "mixing time, cycle of 10^7": lambda: torus(10**7, 1).mixing_time(),
    "mixing time, 1000×1000 torus": lambda: torus(1000, 2).mixing_time(),
    "mixing time, 15^5 torus": lambda: torus(15, 5).mixing_time(),
    "mixing time, 20-cube": lambda: torus(2, 20).mixing_time(),
    "mixing time, squares modulo 10^6": lambda: exact.group_walk(10**6, [z * z for z in range(1000)]).mixing_time(),
    "mixing time to 1e-100, 2^20 states": lambda: exact.recurrence_walk([2], [1], 21).mixing_time("1e-100"),
    "exact distance at t = 16, 2^21 states": lambda: float(exact.recurrence_walk([2], [1], 22).distance(16)),
    "bounds, 2^22 states": lambda: len(exact.recurrence_walk([2], [1], 23).bounds()),
    "draws, 2^200 states": lambda: numeric.sample(exact.recurrence_walk([2], [1], 201), 10**6, rng=0).size,
}


def answer(name: str) -> Any:
    """Do one job. It is named, since a lambda cannot be sent to another process."""
    return JOBS[name]()


if __name__ == "__main__":
    report("job", "answer", "seconds", "peak GB")
    for name in JOBS:
        report(name, *isolated(answer, name))
