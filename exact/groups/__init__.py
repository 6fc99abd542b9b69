"""Finite abelian groups, and random walks on them.

`group`, `quotients` and `sandpiles` hold the groups, and never list one. `walk` holds the questions, in users'
labels. It answers them on a `Measure` of integer weights, by `stepping`, by exact `counts` or through `characters`.
"""

from exact.groups.group import AbelianGroup
from exact.groups.quotients import LatticeQuotient, lattice_quotient
from exact.groups.recurrences import RecurrenceWalk, recurrence_walk
from exact.groups.sandpiles import SandpileGroup, sandpile_group
from exact.groups.walk import GroupWalk, group_walk, lattice_walk, sandpile_walk

__all__ = [
    "AbelianGroup",
    "GroupWalk",
    "LatticeQuotient",
    "RecurrenceWalk",
    "SandpileGroup",
    "group_walk",
    "lattice_quotient",
    "lattice_walk",
    "recurrence_walk",
    "sandpile_group",
    "sandpile_walk",
]
