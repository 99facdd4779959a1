"""Errors whose message is one line that a user can act on."""


class MotivicError(Exception):
    """Root of every error that Motivic raises on purpose."""


class InputError(MotivicError, ValueError):
    """A file or table cannot be used. The message reads "source: cause"."""


class ParameterError(MotivicError, ValueError):
    """An option or setting has a value that makes no sense."""


class LimitError(MotivicError):
    """The input is past a stated limit. The message names the limit and the way out."""


class OutputError(MotivicError):
    """A result cannot be written."""
