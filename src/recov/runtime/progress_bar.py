"""A monitor that draws progress bars on standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TaskID

from recov.runtime.progress import UNWATCHED, Monitor

SECONDS_BETWEEN_LINES = 10


class _Bars(Monitor):
    def __init__(self, display: Progress) -> None:
        self._display = display
        self._bars: dict[str, TaskID] = {}
        self._printed = time.monotonic()

    def progress(self, phase: str, done: int, total: int) -> None:
        if phase not in self._bars:
            self._bars[phase] = self._display.add_task(phase, total=total)
        self._display.update(self._bars[phase], completed=done, total=total)
        if not self._display.console.is_terminal and time.monotonic() - self._printed > SECONDS_BETWEEN_LINES:
            self._display.console.print(f"{phase} {done / total:.0%}")  # a log file cannot show a bar
            self._printed = time.monotonic()


@contextmanager
def progress_bar(shown: bool) -> Iterator[Monitor]:
    if not shown:
        yield UNWATCHED
        return
    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal) as display:
        yield _Bars(display)
