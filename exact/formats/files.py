"""Reading a file's text, and writing a file whole or not at all."""

import contextlib
import json
import os
import secrets
import signal
import threading
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

from exact.errors import InputError
from exact.numbers import integer

FilePath = str | os.PathLike[str]


def read_text(path: FilePath) -> str:
    """The file's text, with every line ending as a newline."""
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"the file is not UTF-8 text (byte {error.start}); save it as UTF-8") from None


def parse_json(content: str) -> Any:
    """JSON data with every digit kept: a number with a point or an exponent is a `Decimal`."""
    try:
        return json.loads(content, parse_float=Decimal, parse_int=integer, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}") from None
    except (RecursionError, ArithmeticError):
        raise InputError("the JSON is nested too deeply, or has a number out of range") from None


@contextlib.contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise


@contextlib.contextmanager
def writing(path: FilePath) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` when the block ends, and is dropped if the block fails."""
    if Path(path).exists() and not Path(path).is_file():  # a device or a pipe cannot be replaced
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {os.fspath(path)}: its folder does not exist")
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    with _catching_ctrl_c():
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_text(path: FilePath, content: str) -> None:
    """Write text as UTF-8, whole or not at all."""
    with writing(path) as stream:
        stream.write(content.encode())


@contextlib.contextmanager
def _catching_ctrl_c() -> Iterator[None]:
    """Where Ctrl-C would kill the process outright, as in the command, let it raise so that the draft is removed."""
    kills = signal.getsignal(signal.SIGINT) is signal.SIG_DFL and threading.current_thread() is threading.main_thread()
    if kills:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        if kills:
            signal.signal(signal.SIGINT, signal.SIG_DFL)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(unique := dict(pairs)) < len(pairs):
        raise InputError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return unique
