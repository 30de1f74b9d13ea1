"""Errors that a user can act on. Each message names the cause and, where there is one, the fix."""


class SigmaSearchError(Exception):
    """The base of every error that the command line and the page show without a traceback."""


class InputError(SigmaSearchError, ValueError):
    """A file, value or setting that cannot be used."""


class UnknownIdError(InputError, KeyError):
    """An id that names no item."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would wrap the message in quotes.


class ConvergenceError(SigmaSearchError, ArithmeticError):
    """An iterative method that did not reach its tolerance."""


class TooLargeError(SigmaSearchError, MemoryError):
    """Work that would not fit in memory, refused before it starts."""
