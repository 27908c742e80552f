"""A monitor that prints progress and keeps the latest state of each phase on disk."""

import sys
import time
from pathlib import Path
from types import ModuleType

from recov.errors import StoreError
from recov.runtime.progress import Monitor
from recov.storage import archives

SECONDS_BETWEEN_LINES = 15


class Checkpoints(Monitor):
    """Saves into `directory` at most every `seconds`. The directory must be specific to one computation."""

    def __init__(self, directory: Path, *, label: str, seconds: float) -> None:
        self._directory = directory
        self._label = label
        self._seconds = seconds
        self._saved = self._printed = time.monotonic()
        self.resumed_from: dict[str, int] = {}

    def resume[State](self, phase: str, state: State) -> tuple[int, State]:
        if not self._path(phase).exists():
            return 0, state
        try:
            arrays = archives.load(self._path(phase))
        except StoreError:
            self._say(f"the {phase} checkpoint is unreadable; starting that phase again")
            return 0, state
        done = self.resumed_from[phase] = int(arrays["done"])
        self._say(f"resuming {phase} from step {done}")
        structure = _trees().structure(state)
        return done, _trees().unflatten(structure, [arrays[str(i)] for i in range(structure.num_leaves)])

    def forget(self, phase: str) -> None:
        self._path(phase).unlink(missing_ok=True)

    def checkpoint(self, phase: str, done: int, total: int, state: object) -> None:
        if done == total or time.monotonic() - self._saved >= self._seconds:
            leaves = {str(i): leaf for i, leaf in enumerate(_trees().leaves(state))}
            archives.save(self._path(phase), {"done": done, **leaves})
            self._saved = time.monotonic()

    def progress(self, phase: str, done: int, total: int) -> None:
        if time.monotonic() - self._printed >= SECONDS_BETWEEN_LINES:
            self._say(f"{phase} {done:,} of {total:,} ({done / total:.0%})")
            self._printed = time.monotonic()

    def _path(self, phase: str) -> Path:
        return self._directory / f"{phase}.npz"

    def _say(self, message: str) -> None:
        print(f"{self._label}: {message}", file=sys.stderr, flush=True)


def _trees() -> ModuleType:
    """JAX's pytrees, imported late so that jobs which never checkpoint start sooner."""
    import jax

    return jax.tree
