"""Fibers {x ≥ 0 integer : A x = b}, their graphs and walks, and exact tests on contingency tables."""

from exact.fibers.configurations import configuration
from exact.fibers.fiber import Fiber, Tables, tables
from exact.fibers.independence import TableTest, fisher_test, volume_test

__all__ = ["Fiber", "TableTest", "Tables", "configuration", "fisher_test", "tables", "volume_test"]
