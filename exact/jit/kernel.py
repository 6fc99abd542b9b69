"""The `kernel` and `helper` decorators, and the choice between compiling and interpreting."""

import functools
import math
import threading
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar, overload

import numpy as np

from exact.numbers import integer_array, object_array

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

SMALL_JOB = 100_000
"""Inner-loop steps that the interpreter finishes in some hundredths of a second, well before numba could load."""

HELPERS: dict[Callable[..., Any], dict[str, Any]] = {}
"""Every function that kernels may call, with its numba options."""


class Kernel(Generic[Result]):
    """A loop that Python calls. It is compiled on first use, cached on disk, and runs without the GIL."""

    allowance: ClassVar[float] = 30 * SMALL_JOB
    """Steps left to interpret in this process. A long run of small jobs uses them up, and is then compiled."""
    _loading = threading.Lock()

    def __init__(self, function: Callable[..., Result], options: dict[str, Any]) -> None:
        self.interpreted = function
        self._options = options
        self._compiled: Callable[..., Result] | None = None
        functools.update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Result:
        if self._compiled is None:
            with self._loading:
                from exact.jit.compiler import dispatcher

                self._compiled = self._compiled or dispatcher(self.interpreted, self._options)
        try:
            return self._compiled(*arguments)
        except SystemError as error:  # how numba reports a Ctrl-C that is pending while it returns an array
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            raise cause if isinstance(cause, KeyboardInterrupt) else error from None

    def sized(self, steps: float) -> Callable[..., Result]:
        """This kernel for a job of about so many inner-loop steps: interpreted if that is sooner done."""
        return self.interpreted if self._is_small(steps) else self

    def exactly(self, *arguments: Any, steps: float = math.inf) -> Result:
        """Run on int64, and again on Python integers if `add`, `sub` or `mul` overflows.

        Each run gets its own copy of every int64 or object array, and the kernel allocates numbers with the
        dtype of one of them. Index arrays keep their type if it is another, such as int32.
        """
        if not self._is_small(steps):
            narrow = [integer_array(x) if _holds_numbers(x) else x for x in arguments]
            if not any(map(_is_wide, narrow)):
                try:
                    return self(*narrow)
                except OverflowError:
                    pass
        return self.interpreted(*(object_array(x) if _holds_numbers(x) else x for x in arguments))

    def _is_small(self, steps: float) -> bool:
        small = self._compiled is None and steps <= min(SMALL_JOB, Kernel.allowance)
        if small:
            Kernel.allowance -= steps
        return small


@overload
def kernel(function: Callable[..., Result], /) -> Kernel[Result]: ...
@overload
def kernel(**options: Any) -> Callable[[Callable[..., Result]], Kernel[Result]]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Mark an entry point for numba, with any of `njit`'s options. It may call helpers, but no other kernel."""
    return Kernel(function, options) if function else functools.partial(kernel, **options)


@overload
def helper(function: Function, /) -> Function: ...
@overload
def helper(**options: Any) -> Callable[[Function], Function]: ...
def helper(function: Any = None, /, **options: Any) -> Any:
    """Mark a plain function that kernels call. It is compiled into them, and stays plain Python for the rest."""
    if function is None:
        return functools.partial(helper, **options)
    HELPERS[function] = options
    return function


def _holds_numbers(argument: Any) -> bool:
    return isinstance(argument, np.ndarray) and argument.dtype in (np.int64, object)


def _is_wide(argument: Any) -> bool:
    return (
        abs(argument) >= 2**63 if isinstance(argument, int) else _holds_numbers(argument) and argument.dtype == object
    )
