"""Locks that end with their process, so that a killed run never leaves one behind."""

import errno
import fcntl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recov.errors import StoreError

NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@contextmanager
def locked(path: Path, *, wait: bool = False) -> Iterator[bool]:
    """Yield whether the lock was taken. With `wait`, it always is in the end."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            taken = True
        except BlockingIOError:
            taken = False
        except OSError as error:
            if error.errno not in NO_LOCKS:
                raise
            raise StoreError(
                f"The file system of {path.parent.resolve()} has no file locks (flock), which keep two runs from "
                "writing the same results. Work in a folder on another one, or have it mounted with locks."
            ) from None
        if wait and not taken:
            print(f"Waiting for the process that holds {path}.", file=sys.stderr, flush=True)
            fcntl.flock(file, fcntl.LOCK_EX)
        yield taken or wait
