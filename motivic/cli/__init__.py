"""The command line."""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Annotated

import typer

import motivic
from motivic.tables.terminal import printable, say
from scoreio.errors import MotivicError

# Each is a function, or a group of commands, in the module of its name in `motivic.cli`.
COMMANDS = (
    "discover",
    "find",
    "edit",
    "show",
    "notes",
    "evaluate",
    "crossval",
    "compare",
    "train",
    "reproduce",
    "data",
)


def main() -> None:
    """The entry point."""
    # Searching the libraries' objects for garbage, as they load and at exit, is a fifth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Unbuffered, Python ignores a write that a full disk cuts short. And a Windows console, or a
    # pipe, may be unable to encode a title.
    sys.stdout = open(  # noqa: SIM115
        sys.stdout.fileno(),
        "w",
        buffering=1,
        encoding=sys.stdout.encoding,
        errors="backslashreplace",
        closefd=False,
    )
    warnings.formatwarning = lambda message, *_, **__: f"{printable(str(message))}\n"
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError as error:
        if not status:
            say(f"standard output: {error.strerror}")
        # Or Python would try again as it exits, and print a second message.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = status or 1
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status. What goes wrong is said in one line."""
    try:
        return _app()(arguments or ["--help"], "motivic", standalone_mode=False) or 0
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "motivic"
        say(f"{error.format_message().rstrip('.')} (see {command} --help)")
        return error.exit_code
    except MotivicError as error:
        say(str(error))
    except OSError as error:
        say(f"{error.filename or 'motivic'}: {error.strerror or error}")
    except MemoryError:
        say("out of memory; analyse less at a time, with --bars or --parts, or use fewer --jobs")
    return 1


def _app() -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_motivic)
    for name in COMMANDS:
        command = resolve_name(f"motivic.cli.{name}:{name}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"motivic {motivic.__version__}")
        raise typer.Exit


def _motivic(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the motifs in a score."""
