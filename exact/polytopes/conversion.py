"""From inequalities to vertices, and, by polarity, from points to facets. Each question races two methods."""

import numpy as np

from exact.errors import refuse_past
from exact.linalg.dense import product
from exact.polytopes.charts import Chart, null_rows
from exact.polytopes.description import bitsets, extreme_rays
from exact.polytopes.pivoting import Section, Tally
from exact.polytopes.race import Job, interleave, race
from exact.polytopes.simplex import maximize

_IDLE_WORK = 200_000
"""The work on repeated bases that counts as one vertex."""


def corners(section: Section, functions: np.ndarray, limit: int, name: str, rivalled: bool = False) -> Job[np.ndarray]:
    """For each vertex x of the section, a positive multiple of `x @ functions`.

    `name` says what the vertices are. `rivalled` reports all work, for a race with a method that needs no vertices.
    """

    def by_pivoting() -> Job[np.ndarray]:
        runs, tally = [], Tally(limit, f"the polytope has at least {{}} {name}")
        (coarse, watched), idle = section.coarsened(functions), 0.0
        for run in coarse.bases(watched=watched.T, distinct=True):
            runs.append(run.values)
            tally.add(len(run.values), run)
            idle += run.work * run.degenerate
            if idle > 1000 * _IDLE_WORK:  # bases that repeat a vertex count too, so that the limit bounds the time
                refuse_past(limit, int(idle / _IDLE_WORK), f"the repeated bases so far are worth {{}} {name}")
            # The rival is about as quick for each vertex as this is for each basis, unless its rays pile up on the way.
            yield run.work * (1 if rivalled else min(30, run.repeats**1.5))
        return np.concatenate(runs)

    def by_description() -> Job[np.ndarray]:
        rays = yield from extreme_rays(section.rows, max(limit, 10_000))
        refuse_past(limit, len(rays), f"the polytope has {{}} {name}")
        return rays if np.array_equal(functions, np.eye(rays.shape[1])) else product(rays, functions)

    return interleave(by_pivoting(), by_description())


def generators_of(chart: Chart, limit: int) -> np.ndarray:
    """Points (t, t·x) and rays (0, r) that generate a set, which may hold whole lines."""
    rows = np.vstack([np.column_stack([chart.b, -chart.A]), np.eye(1, chart.dimension + 1, dtype=np.int64)])
    lines = np.vstack([sign * null_rows(rows) for sign in (1, -1)])
    across = race("Listing vertices and rays", extreme_rays(np.vstack([rows, lines]), limit))
    return chart.lift_rows(np.vstack([across, lines]))


def essential_rows(section: Section, bounded: bool, limit: int) -> list[int]:
    """The rows that are facets of a full-dimensional section in which no two rows are alike."""
    jobs = [_by_programs(section), _by_incidence(section, limit)]
    return race("Finding redundancy", *jobs[: 1 + bounded])


def _by_programs(section: Section) -> Job[list[int]]:
    """A row is essential if loosening it lets the set grow."""
    A, b, inside = section.system
    b, kept = b.astype(object), np.ones(len(A), dtype=bool)
    for i, row in enumerate(A.tolist()):
        yield 200_000 + 1000 * int(kept.sum()) * (len(row) + 2)
        loosened = b.copy()
        loosened[i] += 1
        point = maximize(A[kept], loosened[kept], row, inside).point
        kept[i] = sum(a * x for a, x in zip(row, point)) > b[i]
    return np.flatnonzero(kept).tolist()


def _by_incidence(section: Section, limit: int) -> Job[list[int]]:
    """A row is essential if no other row holds all of its vertices."""
    rows = section.rows
    vertices = yield from corners(section, np.eye(rows.shape[1], dtype=np.int64), limit, "vertices", rivalled=True)
    blocks, step = [], 2**20 // len(rows) + 1
    for start in range(0, len(vertices), step):
        blocks.append(bitsets(product(vertices[start : start + step], rows.T) == 0))
        yield len(blocks[-1]) * rows.size
    tight = np.concatenate(blocks)
    touched = np.unpackbits(np.bitwise_or.reduce(tight).view(np.uint8), bitorder="little")
    shared = {i: np.bitwise_and.reduce(tight[tight[:, i // 64] >> i % 64 & 1 == 1]) for i in np.flatnonzero(touched)}
    return [int(i) for i, common in shared.items() if np.bitwise_count(common.view(np.uint64)).sum() == 1]
