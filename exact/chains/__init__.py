"""Finite Markov chains.

`Chain` holds the questions, in users' labels, and its `base` the states and their graph. It answers them on a `Table`
of numbered states and integer weights, through one module for each piece of mathematics.
"""

from exact.chains.chain import Chain
from exact.chains.lazy import LazyChain
from exact.chains.markov import MarkovChain

__all__ = ["Chain", "LazyChain", "MarkovChain"]
