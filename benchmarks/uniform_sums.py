"""Quantiles of sums of uniforms, and the guarantees of enlarged polytopes. Run: python benchmarks/uniform_sums.py"""

import random
from fractions import Fraction
from functools import partial

import numpy as np
from harness import report, seconds

import exact

LEVEL = Fraction(23, 24)


def unequal(count: int, low: int = 10**8, high: int = 10**9) -> list[int]:
    rng = random.Random(count)
    return [rng.randint(low, high) for _ in range(count)]


def tables(rows: list[int], columns: list[int]) -> exact.Polytope:
    cells = len(rows) * len(columns)
    margins = [np.kron(np.eye(len(rows)), np.ones(len(columns))), np.kron(np.ones(len(rows)), np.eye(len(columns)))]
    return exact.Polytope(-np.eye(cells), [0] * cells, (np.vstack(margins), rows + columns))


def random_polytope(dimension: int, rows: int, size: int) -> exact.Polytope:
    slanted = np.random.default_rng(dimension).integers(-5, 6, (rows, dimension))
    A = np.vstack([slanted, np.eye(dimension), -np.eye(dimension)])
    return exact.Polytope(A, [5 * size] * rows + [size] * 2 * dimension)


def ask(weights: list[int] | list[Fraction], question: str, *arguments: object) -> None:
    getattr(exact.UniformSum(weights), question)(*arguments)


def guarantees(name: str, polytope: exact.Polytope, eps: str) -> None:
    def measure() -> None:
        relaxation = exact.relax(polytope, eps)
        relaxation.acceptance_rate()
        relaxation.bias()

    push = seconds(lambda: exact.relax(polytope, eps).polytope, 2)
    bounds = exact.relax(polytope, eps).m_prime_bounds
    report(f"{name}, ε = {eps}", "{} to {}".format(*bounds), push, seconds(measure, 2))


def main() -> None:
    report("the 23/24 quantile", "CPU seconds")
    for name, weights, digits in [
        ("40 equal weights", [1] * 40, 40),
        ("10,000 equal weights", [1] * 10_000, 40),
        ("20 unequal weights", unequal(20), 40),
        ("20 unequal weights", unequal(20), 10_000),
        ("40 unequal weights", unequal(40), 40),
        ("40 unequal weights", unequal(40), 100),
        ("1,000 unequal weights", unequal(1000), 40),
        ("1/k for k up to 40", [Fraction(1, k) for k in range(1, 41)], 40),
        ("60 powers of 2", [2**k for k in range(60)], 40),
        ("3 large and 37 small weights", unequal(3, 10**12, 10**13) + unequal(37), 40),
    ]:
        report(f"{name}, {digits:,} digits", seconds(partial(ask, weights, "quantile_bounds", LEVEL, digits), 2))
    for count in (6, 20, 28):
        report(f"{count} unequal weights, algebraic", seconds(partial(ask, unequal(count), "quantile", LEVEL), 2))
    print()
    report("relax", "m′", "polytope", "guarantees")
    guarantees("3×4 tables of 81", tables([33, 27, 21], [22, 18, 19, 22]), "0")
    guarantees("3×4 tables of 81", tables([33, 27, 21], [22, 18, 19, 22]), "1/4")
    guarantees("3×3 tables of 3,000,000", tables([10**6] * 3, [10**6] * 3), "1/4")
    guarantees("10 random rows in dimension 3", random_polytope(3, 10, 30), "1/4")
    guarantees("12 random rows in dimension 4", random_polytope(4, 12, 5), "1/4")


if __name__ == "__main__":
    main()
