"""Rational polytopes: their shape, vertices, facets, volume and moments."""

from exact.polytopes.polytope import Polytope

__all__ = ["Polytope"]
