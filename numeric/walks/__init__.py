"""Random walks on every kind of target. `walk` has the shape they share, and `sampling` the calls that run them."""

from numeric.walks.sampling import Simulation, batched, kernel, sample, simulate

__all__ = ["Simulation", "batched", "kernel", "sample", "simulate"]
