"""The `exactwalk` command: it finds the subcommands, and turns errors into one line and an exit status."""

import importlib
import io
import pkgutil
import signal
import sys
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer

import exact
from exactwalk import commands
from exactwalk.output import in_options

BAD_INPUT = 2

_READERS = {
    (".ine", ".ext", ".latte", ".hrep", ".vrep"): ("a polytope", ["polytope", "delta", "sample", "check"]),
    (".tra",): ("a chain", ["chain", "sample", "check"]),
    (".mat",): ("an integer matrix", ["smith", "graver", "markov", "sample", "check", "polytope", "delta"]),
}
"""For suffixes that tell what a file holds: that, and the commands that take such a file."""


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("exactwalk", version("exactwalk"))
        raise typer.Exit


def _exactwalk(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Exact analysis of random walks, and simulation checked against it.

    The exit status is 0 if done, 1 if a check failed, 2 for bad input, and 3 if a check was inconclusive.
    """


def application() -> typer.Typer:
    """The command, with every module of `commands` as a subcommand."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_exactwalk)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command()(getattr(importlib.import_module(f"{commands.__name__}.{module.name}"), module.name))
    return app


def run() -> NoReturn:
    """The command as a process. Python would hold Ctrl-C until a long FLINT call returns, so the system takes it."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "SIGPIPE"):  # `| head` ends it quietly, and not with the status of a failed check
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):  # what is redirected must read back, whatever the locale
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    sys.exit(main(sys.argv[1:]))


def main(arguments: Sequence[str]) -> int:
    """Run the command, and give its exit status."""
    command: Any = typer.main.get_command(application())
    try:
        return command(list(arguments) or ["--help"], prog_name="exactwalk", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _refuse(error.format_message())
    except (exact.InputError, exact.LimitError) as error:
        chosen = next(command.commands[word] for word in arguments if word in command.commands)
        options = [option for parameter in chosen.params for option in parameter.opts]
        return _refuse(in_options(error, options) + _wrong_kind(str(error), chosen.name))
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _refuse("the job needs more memory than this machine gives")


def _wrong_kind(message: str, command: str) -> str:
    """A hint, if the file that a reader's message starts with is meant for other commands."""
    file = message.partition(": ")[0].lower()
    for suffixes, (content, readers) in _READERS.items():
        if file.endswith(suffixes) and command not in readers:
            return f" (by its suffix the file is {content}, which `exactwalk {readers[0]}` reads)"
    return ""


def _refuse(message: str) -> int:
    print(f"exactwalk: {' '.join(message.split())}", file=sys.stderr)
    return BAD_INPUT
