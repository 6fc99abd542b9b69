"""What the benchmarks share: timing, peak memory and a table row."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any


def seconds(job: Callable[[], Any], repeats: int = 1) -> float:
    """The least CPU time of `repeats` runs. With more than one, loading kernels falls on the first and is left out."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def isolated(job: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float]:
    """Run a module-level function in a new process. Gives its result, its CPU seconds and the peak memory in GB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_measured, job, *arguments).result()


def report(name: str, *figures: Any) -> None:
    """Print one row of a benchmark's table."""
    cells = (f"{figure:.3g}" if isinstance(figure, float) else str(figure) for figure in figures)
    print(f"{name:52}", *(f"{cell:>14}" for cell in cells), flush=True)


def _measured(job: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float]:
    start = time.process_time()
    result = job(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return result, time.process_time() - start, peak / 1e9
