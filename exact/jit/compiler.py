"""The door to numba: it compiles kernels, and keeps their disk cache true to the source."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import register_jitable

from exact.jit import intrinsics
from exact.jit.kernel import HELPERS
from exact.progress import is_watched, stderr_console

_registered: set[Callable[..., Any]] = set()


def dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Callable[..., Any]:
    """The compiled form of a kernel."""
    for new in set(HELPERS) - _registered:
        register_jitable(**{"inline": "never", **HELPERS[new]})(new)
        _registered.add(new)
    compiled = numba.njit(nogil=True, **options)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable, so each process compiles
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """numba's cache watches the kernel's own file. This one also watches the helpers and constants it reaches."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(self._cache_path, self._impl.filename_base)

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        digest = hashlib.sha256(_source(intrinsics.__file__))
        for part in _ingredients(self._py_func, set()):
            digest.update(part)
        return (*super()._index_key(signature, codegen), digest.hexdigest())

    def load_overload(self, signature: Any, context: Any) -> Any:
        found = super().load_overload(signature, context)
        if found is None:
            _announce_compiling()
        return found


@dataclass
class _Files:
    """Files named by their key. numba numbers them, so processes that compile at once could load each other's code."""

    folder: str
    name: str

    def save(self, key: Any, data: Any) -> None:
        self._file(key).save(key, data)

    def load(self, key: Any) -> Any:
        return self._file(key).load(key)

    def _file(self, key: Any) -> IndexDataCacheFile:
        digest = hashlib.sha256(repr((key, numba.__version__)).encode()).hexdigest()
        return IndexDataCacheFile(self.folder, f"{self.name}-{digest[:20]}", digest)


def _ingredients(function: Any, seen: set[Any]) -> Iterator[bytes]:
    seen.add(function)
    yield _source(inspect.getfile(function))
    for name in _global_names(function.__code__):
        value = function.__globals__.get(name)
        if isinstance(value, int | float):
            yield repr(value).encode()
        elif inspect.isfunction(value) and value in HELPERS and value not in seen:
            yield from _ingredients(value, seen)


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


@functools.cache
def _source(path: str) -> bytes:
    return Path(path).read_bytes()


@functools.cache
def _announce_compiling() -> None:
    if is_watched():
        stderr_console().print(
            "Compiling for this machine. The result is kept, so later runs start at once.", style="dim"
        )
