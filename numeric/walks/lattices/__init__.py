"""Walks on lattice points and tables.

`sets` reads the target. There are walks by `moves` (kernels in `steps`), by `rounding` a continuous walk, and exact
draws in `independent`. `methods` chooses among them.
"""
