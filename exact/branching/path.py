"""One run of a sampler's step, steered through its random choices by a script."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NoReturn

from exact.branching.chance import Chance
from exact.errors import InputError, LimitError

DEPTH_LIMIT = 400
"""The most random choices on one branch."""

NOT_A_FUNCTION = (
    "the step gave two results for the same random choices: it must depend on its state and on `rng` alone, "
    "keep no memory between calls, and hide none from one round of a loop to the next, as a cache of draws does"
)

Script = tuple[tuple[int, int], ...]
"""For each choice in turn, the option taken and the number of options."""


class Halt(BaseException):
    """Unwinds a run. It is no `Exception`, so that the sampler's own handlers let it through."""


class Path:
    """A run that follows `script`, and takes the first option at every later choice.

    `chance` is the probability of the choices after the first `given` ones.
    """

    def __init__(self, script: Script = (), given: int = 0) -> None:
        self.script, self.given = script, given
        self.taken: list[tuple[int, int]] = []
        self.error: Exception | None = None
        self._halted = False
        self._top, self._bottom, self._doubt = 1, 1, 0.0

    @property
    def chance(self) -> Chance:
        return Chance(Fraction(self._top, self._bottom), self._doubt)

    def pick(self, count: int) -> int:
        """One of `count` equally likely options."""
        if count == 1:
            return 0
        option = self._next(count)
        if len(self.taken) > self.given:
            self._bottom *= count
        return option

    def weigh(self, chances: Sequence[Chance]) -> int:
        """One of several options, whose chances sum to 1."""
        if len(chances) == 1:
            return 0
        option = self._next(len(chances))
        if len(self.taken) > self.given:
            self._top *= chances[option].value.numerator
            self._bottom *= chances[option].value.denominator
            self._doubt += chances[option].doubt
        return option

    def refuse(self, call: str, advice: str = "") -> NoReturn:
        """End the run at a use of randomness that has no exact account."""
        self.fail(InputError(f"cannot follow {call} exactly{advice and '; '}{advice}"))

    def fail(self, error: Exception) -> NoReturn:
        """End the run. The error is raised from outside the sampler, where nothing can swallow it."""
        if not self._halted:
            self.error = error
        self.halt()

    def halt(self) -> NoReturn:
        """End the run here. A sampler that carries on regardless gets no more choices."""
        self._halted = True
        raise Halt

    def _next(self, count: int) -> int:
        if self._halted:
            raise Halt
        depth = len(self.taken)
        option, expected = self.script[depth] if depth < len(self.script) else (0, count)
        if expected != count:
            self.fail(InputError(NOT_A_FUNCTION))
        if depth >= DEPTH_LIMIT:
            self.fail(endless())
        self.taken.append((option, count))
        return option


def endless() -> LimitError:
    """The error for a branch that does not end."""
    return LimitError(
        f"a branch of the step does not end within {DEPTH_LIMIT} random choices; a retry is followed exactly only as a "
        "`while` loop, outside any generator, with no counter, cap on its tries or growing list"
    )
