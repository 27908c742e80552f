"""The errors that recov raises on purpose. Their messages are written for the user."""

from collections.abc import Iterator
from contextlib import contextmanager


class RecovError(Exception):
    """Base of every error that is reported without a traceback."""


class InputError(RecovError, ValueError):
    """Settings or data that recov cannot work with."""


class TooFewRowsError(InputError):
    """Data that is sound, but too short for what was asked."""


class BlowUpError(RecovError):
    """A trajectory left the range of floating point."""


class DivergedError(RecovError):
    """A fit whose loss or predictions stopped being finite."""


class StoreError(RecovError):
    """A stored file that is damaged or in an unknown format."""


class DeviceError(RecovError):
    """A device that was asked for and is absent."""


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Start the message of any input error with the name of its source."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error.__cause__
