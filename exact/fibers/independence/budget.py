"""The account of work and memory, which lets a hopeless job be refused early."""

from exact.errors import refuse_past
from exact.numbers import integer

LIMIT = 2 * 10**10
"""The default number of steps. A step is about one machine operation."""

STEPS_PER_BYTE = 16
"""A limit also allows one byte of working memory for so many steps."""


class Budget:
    """What a job has used of its limit. `sampled` names the function that estimates the same answer."""

    def __init__(self, limit: int, job: str, sampled: str | None = None) -> None:
        self.limit = integer(limit, "limit", least=0)
        self.memory = self.limit // STEPS_PER_BYTE
        self._job = job
        self._remedy = "pass a larger `limit`" + (f", or sample with `{sampled}`" if sampled else "")
        self._steps = 0

    def spend(self, steps: int, ahead: int = 0) -> None:
        """Account for a stage before it runs. `ahead` more stages, as large at least, are expected to follow."""
        self._steps += steps
        self._check(self._steps + ahead * steps)

    def hold(self, size: int) -> None:
        """Check that so many bytes may be held at once."""
        self._check(size * STEPS_PER_BYTE)

    def _check(self, steps: int) -> None:
        refuse_past(self.limit, steps, self._job + " needs about {} steps or more", self._remedy)
