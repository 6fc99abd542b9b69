"""Each planted fault is caught at the default α and settings, and its right twin passes."""

import pytest

from benchmarks.faults import trials

TRIALS = trials()


@pytest.mark.parametrize("fault", TRIALS)
def test_the_fault_is_caught(fault):
    report = TRIALS[fault](fault, 1e-6, 0)
    assert report.status == "failed"
    assert report.findings[0].pvalue == report.pvalue <= 1e-6


@pytest.mark.parametrize("fault", {trial: fault for fault, trial in TRIALS.items()}.values())
def test_the_right_sampler_passes(fault):
    TRIALS[fault](None, 1e-6, 0).assert_passed()
