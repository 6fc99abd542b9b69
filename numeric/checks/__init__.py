"""Simulation held against exact answers: checks for anyone's sampler."""

from numeric.checks.report import Finding, Report

__all__ = ["Finding", "Report"]
