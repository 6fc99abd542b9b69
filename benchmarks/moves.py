"""Graver and Markov bases: their sizes, CPU time and peak memory. Run `python benchmarks/moves.py`."""

import itertools

import numpy as np
from harness import isolated, report, seconds

import exact


def two_way(*shape: int) -> np.ndarray:
    return exact.configuration(shape, [(0,), (1,)])


def all_pairs(*shape: int) -> np.ndarray:
    return exact.configuration(shape, list(itertools.combinations(range(len(shape)), 2)))


def knapsack(columns: int, digits: int) -> np.ndarray:
    return np.random.default_rng(0).integers(10 ** (digits - 1), 10**digits, (1, columns))


def homogeneous(rows: int, columns: int, largest: int) -> np.ndarray:
    return np.vstack([np.ones(columns, int), np.random.default_rng(0).integers(0, largest + 1, (rows - 1, columns))])


CASES = [
    ("graver", "6×6 tables", two_way(6, 6)),
    ("graver", "3×3×4 tables, no three-way term", all_pairs(3, 3, 4)),
    ("graver", "the row 1, …, 14", np.arange(1, 15)[None]),
    ("graver", "a row of 5 three-digit entries", knapsack(5, 3)),
    ("graver", "random 4×11", homogeneous(4, 11, 3)),
    ("graver", "10×10 tables, up to the limit", two_way(10, 10)),
    ("markov", "16×16 tables", two_way(16, 16)),
    ("markov", "24×24 tables", two_way(24, 24)),
    ("markov", "3×4×4 tables, no three-way term", all_pairs(3, 4, 4)),
    ("markov", "5 binary variables, all pairs", all_pairs(2, 2, 2, 2, 2)),
    ("markov", "a row of 20 five-digit entries", knapsack(20, 5)),
    ("markov", "random 6×18", homogeneous(6, 18, 3)),
    ("markov", "40×40 tables, up to the limit", two_way(40, 40)),
]


def measure(kind: str, matrix: np.ndarray) -> tuple[int | str, float]:
    find, sizes = getattr(exact, f"{kind}_basis"), []
    find(all_pairs(3, 3, 3))  # loads the kernel

    def job() -> None:
        try:
            sizes.append(len(find(matrix)))
        except exact.LimitError:
            sizes.append("refused")

    time = seconds(job)
    return sizes[0], time


if __name__ == "__main__":
    report("", "moves", "CPU seconds", "peak GB")
    for kind, name, matrix in CASES:
        result, _, peak = isolated(measure, kind, matrix)
        report(f"{kind}: {name}", *result, peak)
