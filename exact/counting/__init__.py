"""The lattice points of a polytope: listed, counted, ranked and summed."""

from exact.counting.chart import LatticeChart
from exact.counting.points import LatticePoints
from exact.counting.quasipolynomial import QuasiPolynomial, ehrhart
from exact.counting.weighted import WeightedPoints

__all__ = ["LatticeChart", "LatticePoints", "QuasiPolynomial", "WeightedPoints", "ehrhart"]
