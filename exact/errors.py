"""The errors that exactwalk raises on purpose."""

from collections.abc import Sequence

from exact.display import brief


class InputError(ValueError):
    """Bad input. The message names the row, line or argument, and the cause."""


class NotUniqueError(InputError):
    """The question has several answers, as "the" stationary law of a chain with two closed classes has."""


class UnboundedError(InputError):
    """The set is unbounded: it contains a ray along `direction`."""

    def __init__(self, message: str, direction: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.direction = tuple(direction)


class LimitError(RuntimeError):
    """The work is past a stated size. The message says how large it would be, and what lifts the limit."""


def refuse_past(limit: int, size: int, what: str, remedy: str = "pass a larger `limit`") -> None:
    """Raise `LimitError` if `size` exceeds `limit`. `what` names the work, with {} for its size.

    >>> refuse_past(10, 12, "the listing has {} points")
    Traceback (most recent call last):
    exact.errors.LimitError: the listing has 12 points, past the limit of 10; pass a larger `limit`
    """
    if size > limit:
        raise LimitError(f"{what.replace('{}', brief(size))}, past the limit of {brief(limit)}; {remedy}")
