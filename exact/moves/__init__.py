"""Moves: the integer vectors in the kernel of a matrix, and the finite sets of them that connect its fibers."""

from exact.moves.graver import conformal_decomposition, graver_basis
from exact.moves.markov import markov_basis

__all__ = ["conformal_decomposition", "graver_basis", "markov_basis"]
