"""Write into a user's folder without ever replacing a file that recov did not write."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from recov.errors import InputError
from recov.storage.archives import FORMAT_KEY, require_format, write_text

LEDGER = ".recov-files.json"
FORMAT_VERSION = 1


def require_free(directory: Path, names: Iterable[str]) -> None:
    """Each of `names` must be absent, or exactly as recov left it."""
    nearest = next(folder for folder in (directory, *directory.absolute().parents) if folder.exists())
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} cannot be written to.")
    known = _ledger(directory)
    for name in names:
        path = directory / name
        in_the_way = [folder for folder in path.parents if folder.exists() and not folder.is_dir()]
        if path.is_symlink() or (path.exists() and not (path.is_file() and checksum(path) in known.get(name, ()))):
            in_the_way.append(path)
        if in_the_way:
            raise InputError(
                f"{in_the_way[0]} is in the way, and recov did not write it as it stands. "
                "Nothing was changed: move it, or choose another folder."
            )


@contextmanager
def staged(directory: Path, names: Iterable[str] = ()) -> Iterator[Path]:
    """Yield an empty folder, whose files then move into `directory`. Older ones among `names` are removed."""
    names = list(names)
    require_free(directory, names)
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".recov-", dir=directory) as folder:
        stage = Path(folder)
        yield stage
        new = {path.relative_to(stage).as_posix(): checksum(path) for path in stage.rglob("*") if path.is_file()}
        require_free(directory, [*names, *new])
        known = _ledger(directory)
        for name, digest in new.items():  # the old sums stay valid until the files have moved
            known[name] = [*([checksum(directory / name)] if (directory / name).exists() else []), digest]
        write_text(directory / LEDGER, json.dumps({FORMAT_KEY: FORMAT_VERSION, "files": known}, indent=1))
        for name in set(names) - set(new):
            (directory / name).unlink(missing_ok=True)
        for name in new:
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).replace(directory / name)


def names(directory: Path) -> list[str]:
    """Of the files that recov has written there."""
    return list(_ledger(directory))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _ledger(directory: Path) -> dict[str, list[str]]:
    path = directory / LEDGER
    if not path.exists():
        return {}
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        require_format(path, stored.get(FORMAT_KEY), FORMAT_VERSION)
    except AttributeError, ValueError:
        raise InputError(f"{path} is not recov's list of its files. Move it, or choose another folder.") from None
    return stored["files"]
