"""Chains: simulation beside QuantEcon (`pip install quantecon`), large exact solves, and the theory's heavy jobs."""

from fractions import Fraction

import networkx as nx
import numpy as np
import sympy
from harness import isolated, report, seconds

import exact
import numeric

STEPS = 10**7


def random_weights(size, successors, rng):
    weights = np.zeros((size, size), int)
    for i, row in enumerate(weights):
        row[[(i + 1) % size, *rng.choice(size, successors - 1, replace=False)]] = rng.integers(1, 100, successors)
    return weights


def simulation():
    import quantecon
    from scipy.sparse import csr_matrix

    report("simulation, ns a step", "exactwalk", "QuantEcon", "ratio")
    for name, successors, stored in [("sparse", 5, csr_matrix), ("dense", 1000, np.array)]:
        weights = random_weights(1000, successors, np.random.default_rng(0))
        chain = exact.MarkovChain(weights, normalize=True)
        peer = quantecon.MarkovChain(stored(weights / weights.sum(axis=1, keepdims=True)))
        ours = seconds(lambda chain=chain: numeric.sample(chain, STEPS, chains=1, rng=0), 3)
        theirs = seconds(lambda peer=peer: peer.simulate(STEPS, init=0, random_state=np.random.default_rng(0)), 3)
        report(f"{name}, 1,000 states", ours / STEPS * 1e9, theirs / STEPS * 1e9, theirs / ours)


def drifting_grid(side):
    graph, rng = nx.grid_2d_graph(side, side).to_directed(), np.random.default_rng(0)
    nx.set_edge_attributes(graph, {edge: int(rng.integers(1, 10)) for edge in graph.edges}, "weight")
    return exact.MarkovChain.from_graph(graph)


def metropolis_grid():
    rng = np.random.default_rng(0)
    return exact.MarkovChain.from_graph(nx.grid_2d_graph(250, 400)).metropolis(rng.integers(1, 1000, 100_000))


def queue(size):
    up = Fraction(2, 5)
    return exact.MarkovChain.from_kernel(lambda k: {min(k + 1, size - 1): up, max(k - 1, 0): 1 - up}, 0)


def symbolic_grid(side):
    p, q = sympy.symbols("p q")
    graph = nx.grid_2d_graph(side, side).to_directed()
    nx.set_edge_attributes(
        graph, {(u, v): p if u[0] < v[0] else q if u < v and u[0] % 2 else 1 for u, v in graph.edges}, "weight"
    )
    return exact.MarkovChain.from_graph(graph)


def random_walk(size, density):
    return exact.MarkovChain.from_graph(nx.gnp_random_graph(size, density, seed=0, directed=True))


JOBS = {
    "stationary: non-reversible 100×100 grid": lambda: drifting_grid(100).stationary(),
    "stationary: Metropolis grid, 100,000 states": lambda: metropolis_grid().stationary(),
    "stationary: queue of 50,000, 35,000-digit answers": lambda: queue(50_000).stationary(),
    "stationary: dense, 500 states": lambda: random_walk(500, 0.9).stationary(),
    "stationary: two symbols, 6×6 grid": lambda: symbolic_grid(6).stationary(),
    "mixing time: lazy 40×40 grid": lambda: drifting_grid(40).lazy().mixing_time(),
    "second modulus to 9 digits: 1,000 states": lambda: random_walk(1000, 0.02).slem_bounds(9),
    "conductance: dense, 30 states": lambda: random_walk(30, 0.9).conductance(),
    "conductance: 8×8 grid": lambda: drifting_grid(8).conductance(),
    "cover time: 14 states": lambda: random_walk(14, 0.5).cover_time(0),
}


def run(name):
    JOBS[name]()


if __name__ == "__main__":
    simulation()
    report("building and solving, in a new process", "seconds", "GB")
    for name in JOBS:
        report(name, *isolated(run, name)[1:])
