"""What every check returns: a verdict, the evidence for it, and how small a bias the run could have seen."""

import json
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from exact.display import brief, jsonable
from exact.errors import InputError
from exact.numbers import rational

Status = Literal["passed", "failed", "inconclusive"]

SHOWN = 5
"""How many findings the readable account lists."""


@dataclass(frozen=True)
class Finding:
    """One comparison: the `observed` value of `what`, against the `expected` one under the target.

    `pvalue` is corrected for the number of comparisons that the check made, and is None where nothing is random.
    """

    what: str
    observed: float | Fraction
    expected: float | Fraction
    pvalue: float | None = None

    def __str__(self) -> str:
        tail = "" if self.pvalue is None else f" ({_pvalue(self.pvalue)})"
        return f"{self.what}: observed {_number(self.observed)}, expected {_number(self.expected)}{tail}"


@dataclass(frozen=True, repr=False)
class Report:
    """The outcome of a check. It is true only if the check passed, and prints as a readable account.

    >>> Report("check_draws", "failed", "the draws do not follow the target", pvalue=2e-9, alpha=1e-6,
    ...        findings=(Finding("share in x[0] ≤ 0", 0.31, 0.25, 2e-9),))
    check_draws failed: the draws do not follow the target (p = 2e-09, α = 1e-06)
      share in x[0] ≤ 0: observed 0.31, expected 0.25 (p = 2e-09)
    """

    check: str
    status: Status
    summary: str
    """The reason for the status, in one sentence."""
    pvalue: float
    """For the whole check, which fails when it is at most `alpha`. It is 0 for an impossible outcome."""
    alpha: float
    findings: tuple[Finding, ...] = ()
    """The comparisons that are furthest off, worst first."""
    detectable: float | None = None
    """The least bias that this run would have caught nine times in ten, in the sense of `sensitivity`."""
    sensitivity: str = "in a region's probability"
    samples: int = 0
    """The number of draws, replicates, transitions or states behind the verdict."""
    seed: int | None = None
    """Passed as `rng`, this repeats the run."""
    witness: tuple[Any, ...] = ()
    """The point, state or pair of states that is at fault, if one is."""
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether the check passed. An inconclusive one did not."""
        return self.status == "passed"

    def assert_passed(self) -> None:
        """Raise `AssertionError` with the readable account, unless the check passed."""
        __tracebackhide__ = True  # pytest then points at the caller's line
        if not self.passed:
            raise AssertionError(str(self))

    def to_json(self) -> str:
        """One JSON object, with exact numbers as strings."""
        return json.dumps(jsonable(self))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        verdict = "was inconclusive" if self.status == "inconclusive" else self.status
        level = f" ({_pvalue(self.pvalue)}, α = {self.alpha:g})" if self.alpha and not self.witness else ""
        lines = [f"{self.check} {verdict}: {self.summary}{level}"]
        if self.status == "failed":
            lines += map(str, self.findings[:SHOWN])
        elif self.findings:
            lines.append(f"furthest off: {self.findings[0]}")
        if self.detectable is not None:
            lines.append(f"this run could see a bias of {self.detectable:.2g} {self.sensitivity}")
        lines += self.notes
        if self.seed is not None:
            lines.append(f"repeat it with rng={self.seed}")
        return "\n  ".join(lines)


def read_alpha(alpha: Any) -> float:
    """A false-alarm rate, checked to lie strictly between 0 and 1."""
    value = rational(alpha, "alpha")
    if not 0 < value < 1 or float(value) == 0:
        raise InputError(f"alpha must lie strictly between 0 and 1, not {brief(alpha)}")
    return float(value)


def _number(value: float | Fraction) -> str:
    return f"{value:.5g}" if isinstance(value, float) else brief(value)


def _pvalue(value: float) -> str:
    return f"p = {value:.2g}" if value > 1e-300 else "p < 1e-300"
