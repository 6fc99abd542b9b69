"""Sums of uniforms, and the enlarged polytope on which sampling and rounding is fair (Stanley, 2019, Chapter 4)."""

from exact.relaxation.uniform_sum import UniformSum

__all__ = ["UniformSum"]
