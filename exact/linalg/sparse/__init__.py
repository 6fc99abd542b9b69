"""Exact solutions of sparse integer systems: factor once modulo a prime, lift, and recover the fractions."""

from exact.linalg.sparse.matrix import SparseMatrix
from exact.linalg.sparse.solver import MEMORY_LIMIT, solve

__all__ = ["MEMORY_LIMIT", "SparseMatrix", "solve"]
