"""Smith forms of graph Laplacians, boundary matrices and dense matrices: CPU seconds, and the transforms' length."""

import itertools
import random
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from harness import isolated, report, seconds

import exact
from exact.linalg.dense import height
from exact.linalg.smith import cokernel


def laplacian(graph: nx.Graph) -> Any:
    """The reduced Laplacian, whose cokernel is the sandpile group."""
    return nx.laplacian_matrix(graph)[1:, 1:]


def uniform(rows: int, columns: int, bits: int) -> np.ndarray:
    """Random entries of so many bits."""
    rng = random.Random(rows)
    return np.array([[rng.randint(-(2**bits), 2**bits) for _ in range(columns)] for _ in range(rows)], dtype=object)


def chessboard_boundary(rows: int, columns: int, rooks: int) -> np.ndarray:
    """The boundary map from placements of non-attacking rooks to those of one rook fewer."""

    def placements(count: int) -> list[tuple[tuple[int, int], ...]]:
        choices = itertools.combinations(range(rows), count), itertools.permutations(range(columns), count)
        return [tuple(zip(*choice)) for choice in itertools.product(*choices)]

    index, faces = {face: i for i, face in enumerate(placements(rooks - 1))}, placements(rooks)
    matrix = np.zeros((len(index), len(faces)), dtype=np.int64)
    for (j, face), i in itertools.product(enumerate(faces), range(rooks)):
        matrix[index[face[:i] + face[i + 1 :]], j] = (-1) ** i
    return matrix


def grid_group(side: int) -> list[int]:
    """The sandpile group of a square grid, with its coordinates and generators."""
    return cokernel(laplacian(nx.grid_2d_graph(side, side))).invariants


MATRICES: dict[str, Callable[[], Any]] = {
    "30×30 grid": lambda: laplacian(nx.grid_2d_graph(30, 30)),
    "20×20 torus": lambda: laplacian(nx.grid_2d_graph(20, 20, periodic=True)),
    "9-cube": lambda: laplacian(nx.hypercube_graph(9)),
    "complete graph on 300 vertices": lambda: laplacian(nx.complete_graph(300)),
    "complete bipartite graph, 110 + 130": lambda: laplacian(nx.complete_bipartite_graph(110, 130)),
    "random cubic graph on 600 vertices": lambda: laplacian(nx.random_regular_graph(3, 600, seed=1)),
    "boundary of the 5×6 chessboard complex, 1200×1800": lambda: chessboard_boundary(5, 6, 4),
    "diag(1, …, 300)": lambda: np.diag(np.arange(1, 301)),
    "tridiagonal 300×300, 7 bits": lambda: np.triu(np.tril(uniform(300, 300, 7), 1), -1),
    "50 blocks of 6×6, 7 bits": lambda: uniform(300, 300, 7) * np.kron(np.eye(50, dtype=int), np.ones((6, 6), int)),
    "dense 200×200, 7 bits": lambda: uniform(200, 200, 7),
    "dense 40×40, 500 bits": lambda: uniform(40, 40, 500),
    "dense 100×200, 3 bits": lambda: uniform(100, 200, 3),
    "dense 600×40, 3 bits": lambda: uniform(600, 40, 3),
    "150×150 of rank 75": lambda: uniform(150, 75, 3) @ uniform(75, 150, 3),
}


def measure(name: str, matrix: Any) -> None:
    """Print one matrix's row."""
    forms = []
    times = seconds(lambda: exact.invariant_factors(matrix)), seconds(lambda: forms.append(exact.smith_form(matrix)))
    report(name, *times, max(height(forms[0].left), height(forms[0].right)).bit_length())


if __name__ == "__main__":
    report("sandpile group, with coordinates", "seconds", "peak GB", "cyclic factors")
    for side in (50, 100):
        invariants, time, memory = isolated(grid_group, side)
        report(f"{side}×{side} grid", time, memory, len(invariants))
    print()
    report("matrix", "factors, s", "transforms, s", "longest, bits")
    for name, make in MATRICES.items():
        measure(name, make())
