"""Runs the command line in this process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from motivic.cli import run


class Finished(NamedTuple):
    status: int
    out: str
    err: str


def motivic(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = run([str(argument) for argument in arguments])
    return Finished(status, out.getvalue(), err.getvalue())


def output_of(*arguments):
    finished = motivic(*arguments)
    assert finished.status == 0, finished.err
    return finished.out


def refusal_of(*arguments):
    """The message of a command that must fail in one line and print no result."""
    finished = motivic(*arguments)
    assert finished.status != 0
    assert finished.out == ""
    assert finished.err.count("\n") == 1, finished.err
    return finished.err
