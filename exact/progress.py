"""Progress of long work, shown on a terminal or in a notebook once the work has taken a second."""

import contextlib
import functools
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

QUIET_SECONDS = 1.0
_outermost = threading.Lock()


def is_watched() -> bool:
    """Whether a person is likely to see standard error as it is written."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@functools.cache
def stderr_console() -> "Console":
    """A console that writes plain lines to standard error, in a notebook too."""
    from rich.console import Console

    return Console(stderr=True, force_jupyter=False, force_terminal=True, markup=False, highlight=False)


@contextlib.contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Give the function `advance(amount=1)`. Of nested jobs only the outermost is shown."""
    if not (is_watched() and _outermost.acquire(blocking=False)):
        yield lambda amount=1: None
        return
    done, finished = 0.0, threading.Event()

    def advance(amount: float = 1) -> None:
        nonlocal done
        done += amount

    display = threading.Thread(target=_show, args=(label, total, lambda: done, finished), daemon=True)
    try:
        display.start()
        yield advance
    finally:
        finished.set()
        _outermost.release()
        display.join()


def _show(label: str, total: float | None, done: Callable[[], float], finished: threading.Event) -> None:
    started = time.monotonic()
    if finished.wait(QUIET_SECONDS):
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn(label, markup=False), BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
    with Progress(
        *columns, console=stderr_console(), transient=True, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        bar.console.show_cursor()  # Ctrl-C may end the process with no chance to restore it
        task = bar.add_task("", total=total)
        while not finished.wait(0.1):
            count = f"{done():,.0f} so far, " if total is None and done() else ""
            bar.update(task, completed=done(), description=f"{count}{time.monotonic() - started:.0f} s")
