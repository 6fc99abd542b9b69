"""Noticing that two runs have reached the top of a loop in the same state, and so have the same future.

This is what makes "draw again until valid" a finite problem. Two visits are alike if they belong to one entry into
the loop, which fixes all that the interpreter holds out of sight, and agree on every value that can still be read:
the live variables, the callers' variables, and all that is reached from them, through closures, globals, classes and
modules too. A `for` loop must also be on the same round. State that hides from this, as in a cache, is left to
the replays of `explore`.
"""

import contextlib
import dis
import functools
import hashlib
import inspect
import io
import os
import pickle
import random
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from exact.branching.generator import StandIn
from exact.branching.path import Path

_HERE = os.path.dirname(__file__)
_LIBRARIES = sys.stdlib_module_names | {"exact", "numeric", "flint", "networkx", "numba", "numpy", "scipy", "sympy"}
_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)
_ENDS = ("RETURN_", "RAISE_VARARGS", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


@dataclass(frozen=True)
class Loop:
    """A loop in bytecode. `dead` names the variables that are written before they are next read."""

    is_for: bool
    end: int
    dead: frozenset[str]


@dataclass
class _Entry:
    """One entry into a loop: which it is, the rounds since, and the number of choices made at the last one."""

    loop: Loop
    identity: Hashable
    choices: int
    rounds: int = 0
    opaque: bool = False


class Watcher:
    """Runs a step, and halts it at the end of a round of a loop that made a choice. `state` identifies that point.

    `stops` counts such points, and the first `skipped` of them are passed.
    """

    def __init__(self, path: Path, skipped: int) -> None:
        self.path, self.skipped, self.stops = path, skipped, 0
        self.state: Hashable | None = None
        self._entries: dict[FrameType, dict[int, _Entry]] = {}

    def run(self, step: Callable[..., Any], *arguments: Any) -> Any:
        previous = sys.gettrace()
        sys.settrace(self._call)
        try:
            return step(*arguments)
        finally:
            sys.settrace(previous)
            self._entries.clear()

    def _call(self, frame: FrameType, *_: Any) -> Any:
        caller = frame.f_back
        if caller in self._entries and caller.f_code.co_code[caller.f_lasti] == dis.opmap["FOR_ITER"]:
            for entry in self._entries[caller].values():
                entry.opaque |= entry.loop.is_for  # an iterator runs Python code, whose state is out of sight
        if frame.f_code.co_filename.startswith(_HERE) or not loops_of(frame.f_code):
            return None
        self._entries[frame] = {}
        return self._line

    def _line(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            entries, here = self._entries[frame], frame.f_lasti
            for top, loop in loops_of(frame.f_code).items():
                if here < top:
                    entries.pop(top, None)
                elif top in entries:
                    if here == top:
                        self._end_round(frame, entries[top])
                elif here == top or (loop.is_for and here <= loop.end):  # a `for` first shows itself in its body
                    entries[top] = _Entry(loop, (id(frame.f_code), top, *self.path.taken), len(self.path.taken))
        return self._line

    def _end_round(self, frame: FrameType, entry: _Entry) -> None:
        has_chosen = len(self.path.taken) > entry.choices
        entry.choices, entry.rounds = len(self.path.taken), entry.rounds + entry.loop.is_for
        self.stops += has_chosen
        if (
            has_chosen
            and self.stops > self.skipped
            and not entry.opaque
            and (seen := fingerprint(_scopes(frame, entry)))
        ):
            self.state = entry.identity, entry.rounds, seen
            self.path.halt()


@functools.lru_cache(maxsize=4096)
def loops_of(code: CodeType) -> dict[int, Loop]:
    """The loops whose state can be seen, by the offset of their top. Generators and comprehensions hide theirs."""
    if code.co_flags & _SUSPENDS:
        return {}
    instructions = {op.offset: op for op in dis.get_instructions(code)}
    ends = {op.argval: op.offset for op in instructions.values() if op.opcode in _JUMPS and op.argval <= op.offset}
    live = _live_variables(code, instructions) if ends else {}
    variables = set(code.co_varnames) - set(code.co_cellvars)
    if {"locals", "vars", "eval", "exec"} & set(code.co_names):
        variables = set()
    loops = {}
    for top, end in ends.items():
        body = [op.opname for op in instructions.values() if top <= op.offset <= end and op.opname != "EXTENDED_ARG"]
        is_for = body[0] == "FOR_ITER"
        if not (is_for and {"LIST_APPEND", "SET_ADD", "MAP_ADD"} & set(body)):
            loops[top] = Loop(is_for, end, frozenset(variables - live[top]))
    return loops


def _live_variables(code: CodeType, instructions: dict[int, dis.Instruction]) -> dict[int, set[str]]:
    """For each instruction, the local variables that may be read from there on before they are written."""
    handlers = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    live: dict[int, set[str]] = {offset: set() for offset in instructions}
    changed = True
    while changed:
        changed = False
        following: set[str] = set()
        for offset, op in reversed(instructions.items()):
            names = set() if op.opname.startswith(_ENDS) else set(following)
            if op.opcode in _JUMPS:
                names |= live[op.argval]
            if op.opcode in dis.haslocal:  # newer interpreters fuse two uses into one instruction
                used = op.argval if isinstance(op.argval, tuple) else (op.argval,)
                stores = op.opname.count("STORE_FAST")
                names = (names | set(used[stores:])) - set(used[:stores])
            names = names.union(*(live[entry.target] for entry in handlers if entry.start <= offset < entry.end))
            changed |= names != live[offset]
            live[offset] = following = names
    return live


def _scopes(frame: FrameType, entry: _Entry) -> list[Any]:
    """All that the rest of the step can read."""
    scopes: list[Any] = []
    dead, scope = entry.loop.dead, frame
    while scope.f_code is not Watcher.run.__code__:
        scopes += (
            {name: value for name, value in scope.f_locals.items() if name not in dead},
            _globals(scope.f_code, scope.f_globals),
        )
        dead, scope = frozenset(), scope.f_back or scope
    return scopes


def fingerprint(value: Any) -> bytes | None:
    """A digest of a value and all that is reached from it, or None if some of that cannot be written down."""
    stream = io.BytesIO()
    try:
        _Recorder(stream).dump(value)
    except Exception:  # any object may refuse in its own way, and the run then simply goes on
        return None
    return hashlib.blake2b(stream.getbuffer()).digest()


def generators_in(value: Any) -> list[Any]:
    """The random number generators that are reached from a value, as far as it can be written down."""
    recorder = _Recorder(io.BytesIO())
    with contextlib.suppress(Exception):
        recorder.dump(value)
    kinds = np.random.BitGenerator | np.random.RandomState | random.Random
    return [x for _, x in recorder.memo.copy().values() if isinstance(x, kinds)]


def _globals(code: CodeType, namespace: dict[str, Any]) -> list[Any]:
    inner = [_globals(constant, namespace) for constant in code.co_consts if isinstance(constant, CodeType)]
    return [namespace.get(name) for name in code.co_names] + inner


class _Recorder(pickle.Pickler):
    """Writes values down to compare them. Nothing reads them back."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            names = [] if _is_library(value.__module__) else _globals(value.__code__, value.__globals__)
            return int, (id(value.__code__),), (cells, names, value.__defaults__, value.__kwdefaults__, vars(value))
        if isinstance(value, ModuleType):
            return int, (id(value),), None if _is_library(value.__name__) else _attributes(value)
        if isinstance(value, type) and value is not int:
            return int, (id(value),), None if _is_library(value.__module__) else (_attributes(value), value.__bases__)
        if isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):  # a write to a view reaches its base
            offset = value.ctypes.data - value.base.ctypes.data
            return int, (offset,), (value.base, value.shape, value.strides, value.dtype)
        if isinstance(value, property):
            return int, (id(value),), (value.fget, value.fset)
        if isinstance(value, StandIn | staticmethod | classmethod | functools._lru_cache_wrapper):
            return int, (id(value),), (getattr(value, "__wrapped__", None),)
        return NotImplemented


def _attributes(owner: Any) -> list[Any]:
    pairs = vars(owner).items()
    return [x for name, x in pairs if isinstance(x, FunctionType) or not name.startswith(("__", "_abc_", "@"))]


def _is_library(module: str | None) -> bool:
    return module != "__main__" and (module or "").partition(".")[0] in _LIBRARIES
