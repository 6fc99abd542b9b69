"""Barvinok's algorithm: sums over a polytope's lattice points, from the cones at its vertices."""

from exact.counting.barvinok.sums import ConeSum

__all__ = ["ConeSum"]
