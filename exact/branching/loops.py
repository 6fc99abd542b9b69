"""Noticing that two runs have reached the top of a loop in the same state, and so have the same future.

This is what makes "draw again until valid" a finite problem. Two visits are alike if they belong to one entry into
the loop, which fixes all that the interpreter holds out of sight, and agree on every value that can still be read:
the live variables, the callers' variables, and all that is reached from them, through closures, globals, classes and
modules too. A `for` loop must also be on the same round. Well-known libraries are trusted to keep no such state.
"""

import dis
import functools
import hashlib
import inspect
import io
import os
import pickle
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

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
    dead: frozenset[str]


@dataclass
class _Entry:
    """One entry into a loop: which it is, the rounds since, and the number of choices made at the last one."""

    identity: Hashable
    choices: int
    rounds: int
    opaque: bool = False


class Watcher:
    """Runs a step, and halts it at the first top of a loop after a new choice. `state` then identifies that point."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.state: Hashable | None = None
        self._entries: dict[FrameType, dict[int, _Entry]] = {}
        self._entered = 0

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
                entry.opaque |= entry.rounds > 0  # an iterator runs Python code, whose state is out of sight
        if frame.f_code.co_filename.startswith(_HERE) or not loops_of(frame.f_code):
            return None
        self._entries[frame] = {}
        return self._line

    def _line(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            entries, here = self._entries[frame], frame.f_lasti
            for top in [top for top in entries if top > here]:
                del entries[top]
            if loop := loops_of(frame.f_code).get(here):
                self._visit(frame, loop, entries)
        return self._line

    def _visit(self, frame: FrameType, loop: Loop, entries: dict[int, _Entry]) -> None:
        choices = len(self.path.taken)
        if (entry := entries.get(frame.f_lasti)) is None:
            self._entered += 1
            entries[frame.f_lasti] = _Entry((tuple(self.path.taken), self._entered), choices, int(loop.is_for))
            return
        is_new = choices > max(entry.choices, self.path.given) and not entry.opaque
        entry.choices, entry.rounds = choices, entry.rounds + loop.is_for
        if is_new and (digest := _digest(frame, loop)):
            self.state = entry.identity, entry.rounds, digest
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
            loops[top] = Loop(is_for, frozenset(variables - live[top]))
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


def _digest(frame: FrameType, loop: Loop) -> bytes | None:
    """A fingerprint of all that the rest of the step can read, or None if some of it cannot be written down."""
    scopes: list[Any] = []
    dead, scope = loop.dead, frame
    while scope.f_code is not Watcher.run.__code__:
        scopes += (
            {name: value for name, value in scope.f_locals.items() if name not in dead},
            _globals(scope.f_code, scope.f_globals),
        )
        dead, scope = frozenset(), scope.f_back or scope
    stream = io.BytesIO()
    try:
        _Recorder(stream).dump(scopes)
    except Exception:  # any object may refuse in its own way, and the run then simply goes on
        return None
    return hashlib.blake2b(stream.getbuffer()).digest()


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
