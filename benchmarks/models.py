"""The named models: the time of a step, of a refusal and of closed forms, and the pace of `verify`."""

import contextlib
import itertools

import networkx as nx
from harness import report, seconds

import exact
import numeric
from exact import models

GRID = nx.grid_2d_graph(50, 50)
LARGE = {
    "gambler's ruin to 10^30": lambda: models.gamblers_ruin(10**30),
    "lazy 1,000-cube": lambda: models.hypercube_walk(1000).lazy(),
    "move to top, 52 cards": lambda: models.move_to_top(52),
    "transpositions, 52 cards": lambda: models.random_transpositions(52),
    "riffle, 52 cards": lambda: models.riffle(52),
    "Ising, 50 × 50": lambda: models.ising(GRID, 1.5),
    "Glauber 7-colourings, 50 × 50": lambda: models.colourings(GRID, 7),
    "independent sets, 50 × 50": lambda: models.independent_sets(GRID),
    "spanning trees, 15 × 15": lambda: models.spanning_trees(nx.grid_2d_graph(15, 15)),
    "linear extensions, 50 × 50": lambda: models.linear_extensions(GRID.edges),
    "grid walk, 20-simplex": lambda: models.grid_walk(models.simplex(20), "1/1000"),
}


def microseconds_a_step(chain, thin, steps=40_000):
    return seconds(lambda: numeric.sample(chain, steps // thin, chains=1, thin=thin, rng=0), 2) / steps * 1e6


def refusal(chain):
    with contextlib.suppress(exact.LimitError):
        chain.stationary()


def main():
    report("model", "µs a step", "thin=1000", "refusal, s")
    for name, build in LARGE.items():
        chain = build()
        refused = seconds(lambda chain=chain: refusal(chain))
        report(name, microseconds_a_step(chain, 1, 10_000), microseconds_a_step(chain, 1000), refused)
    report("job", "s")
    for name, job in {
        "riffle mixing time, 52 cards": lambda: models.riffle(52).mixing_time(),
        "riffle mixing time, 1,000 cards": lambda: models.riffle(1000).mixing_time(),
        "Ising law, 3 × 4": lambda: models.ising(nx.grid_2d_graph(3, 4), 2).stationary(),
        "verify, 10^6 trivial cases": lambda: exact.verify(bool, itertools.repeat(1, 10**6)),
        "verify return times, 995 graphs": lambda: exact.verify(returns_by_degree, models.connected_graphs()),
    }.items():
        report(name, seconds(job))


def returns_by_degree(G):
    return all(time * G.degree(v) == 2 * G.size() for v, time in exact.MarkovChain.from_graph(G).return_times().items())


if __name__ == "__main__":
    main()
