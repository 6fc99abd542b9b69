"""The `exactwalk` command: it finds the subcommands, and turns errors into one line and an exit status."""

import importlib
import pkgutil
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import typer

import exact
from exactwalk import commands

BAD_INPUT = 2


def application() -> typer.Typer:
    """The command, with every module of `commands` as a subcommand."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(help="Exact analysis of random walks, and simulation checked against it.")(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command()(getattr(importlib.import_module(f"{commands.__name__}.{module.name}"), module.name))
    return app


def run() -> NoReturn:
    """The command as a process. Python would hold Ctrl-C until a long FLINT call returns, so the system takes it."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    sys.exit(main(sys.argv[1:]))


def main(arguments: Sequence[str]) -> int:
    """Run the command. The status is 0 if done, 1 if a check failed, 2 for bad input, 3 if a check was inconclusive."""
    try:
        return application()(list(arguments) or ["--help"], prog_name="exactwalk", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _refuse(error.format_message())
    except (exact.InputError, exact.LimitError) as error:
        return _refuse(str(error))
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _refuse("the job needs more memory than this machine gives")


def _refuse(message: str) -> int:
    print(f"exactwalk: {' '.join(message.split())}", file=sys.stderr)
    return BAD_INPUT
