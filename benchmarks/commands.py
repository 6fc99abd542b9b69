"""Every command from the shell, on a tiny and a large input: wall seconds with a cold kernel cache, and with a warm one
on one thread and on all.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np
from harness import report

import exact

EXAMPLES = Path(__file__).parents[1] / "examples"

JOBS = [
    "--help",
    "chain examples/stanley-1.1.3.csv",
    "recurrence -c 2",
    "smith examples/petersen_laplacian.mat --transforms",
    "polytope examples/stanley-4.3.10.ine --vertices --volume --count",
    "delta examples/stanley-4.2.4.ine --eps 1/4",
    "graver examples/stanley-3.2.7.mat",
    "markov examples/stanley-3.2.7.mat",
    "table small.csv",
    "sample examples/stanley-4.2.4.ine -o tiny.npy",
    "check examples/stanley-4.2.4.ine tiny.npy",
    "chain sparse-2000.tra",
    "recurrence -c 2 -n 25 --no-bounds",
    "smith dense-300.mat",
    "polytope random-9x36.ine --vertices",
    "polytope random-7x24.ine --volume --mean",
    "polytope tables-5x5.ine --count",
    "delta random-4x10.ine --eps 1/10",
    "graver tables-6x6.mat",
    "markov no-three-way-3x4x4.mat",
    "table examples/games_and_colors.csv",
    "sample random-40x160.ine -n 50000 -o large.npy",
    "check random-40x160.ine large.npy",
    "verify",
]


def write_inputs(folder):
    rng = np.random.default_rng(0)
    (folder / "examples").symlink_to(EXAMPLES)
    (folder / "small.csv").write_text("3,0,1\n0,4,1\n")
    graph = nx.random_regular_graph(4, 2000, seed=0)
    steps = (f"{x} {y} {k}/10\n" for x in graph for y, k in zip(graph[x], rng.permutation(4) + 1))
    (folder / "sparse-2000.tra").write_text("dtmc\n" + "".join(steps))
    exact.write_matrix(rng.integers(-99, 100, (300, 300)), folder / "dense-300.mat")
    exact.write_matrix(exact.configuration((6, 6)), folder / "tables-6x6.mat")
    exact.write_matrix(exact.configuration((3, 4, 4), [(0, 1), (0, 2), (1, 2)]), folder / "no-three-way-3x4x4.mat")
    exact.write_polytope(exact.tables([90, 71, 64, 53, 42], [80, 75, 66, 58, 41]).polytope, folder / "tables-5x5.ine")
    for d, m in [(9, 36), (7, 24), (4, 10), (40, 160)]:
        rows = np.vstack([rng.integers(-20, 21, (m - 2 * d, d)), 9 * np.eye(d, dtype=int), -9 * np.eye(d, dtype=int)])
        exact.write_polytope(exact.Polytope(rows, rng.integers(40, 60, m)), folder / f"random-{d}x{m}.ine")


def wall_seconds(job, folder, **settings):
    start, command = time.perf_counter(), [sys.executable, "-m", "exactwalk", *job.split()]
    subprocess.run(command, cwd=folder, env=os.environ | settings, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(folder := Path(scratch))
        report("exactwalk …", "cold", "one thread", "all threads")
        for k, job in enumerate(JOBS):
            cache = {"NUMBA_CACHE_DIR": str(folder / f"cache-{k}")}
            single = cache | {"NUMBA_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            report(job.replace("examples/", ""), *(wall_seconds(job, folder, **env) for env in (cache, single, cache)))
