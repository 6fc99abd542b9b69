"""Simulation held against exact answers: checks for anyone's sampler."""

from numeric.checks.exactly import check_exactly
from numeric.checks.independent import check_draws, check_mixing
from numeric.checks.invariance import check_invariance
from numeric.checks.report import Finding, Report
from numeric.checks.trace import check_trace

__all__ = ["Finding", "Report", "check_draws", "check_exactly", "check_invariance", "check_mixing", "check_trace"]
