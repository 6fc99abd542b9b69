"""The `exactwalk` command: it finds the subcommands, and turns errors into one line and an exit status."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence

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


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command. The status is 0 if done, 1 if a check failed, 2 for bad input, 3 if a check was inconclusive."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        return application()(arguments or ["--help"], prog_name="exactwalk", standalone_mode=False) or 0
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
