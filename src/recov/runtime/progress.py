"""The one way that long computations report progress, save their state and resume."""

from collections.abc import Callable


class Monitor:
    """Watches a computation. This one does nothing; `storage.checkpoints` has one that saves."""

    def resume[State](self, phase: str, state: State) -> tuple[int, State]:
        """The step to continue from and the state there, given the state at step 0."""
        return 0, state

    def forget(self, phase: str) -> None:
        """Discard any saved state, so that the phase starts again."""

    def checkpoint(self, phase: str, done: int, total: int, state: object) -> None:
        """Offer the state after `done` of `total` steps for saving."""

    def progress(self, phase: str, done: int, total: int) -> None:
        """Report that `done` of `total` steps are finished."""


UNWATCHED = Monitor()


class Within(Monitor):
    """Keeps the phases of one part of a computation apart from those of its other parts."""

    def __init__(self, whole: Monitor, part: str) -> None:
        self._whole = whole
        self._part = part

    def resume[State](self, phase: str, state: State) -> tuple[int, State]:
        return self._whole.resume(f"{self._part} {phase}", state)

    def forget(self, phase: str) -> None:
        self._whole.forget(f"{self._part} {phase}")

    def checkpoint(self, phase: str, done: int, total: int, state: object) -> None:
        self._whole.checkpoint(f"{self._part} {phase}", done, total, state)

    def progress(self, phase: str, done: int, total: int) -> None:
        self._whole.progress(f"{self._part} {phase}", done, total)


def run_resumable[State](
    advance: Callable[[State, int, int], State], state: State, *, total: int, stride: int, phase: str, monitor: Monitor
) -> State:
    """Call `advance(state, start, stop)` over 0..total, `stride` steps at a time.

    `state` is a pytree of arrays. If `advance` depends on its arguments alone, a resumed run
    ends with the same bits as an undisturbed one.
    """
    done, state = monitor.resume(phase, state)
    for start in range(done, total, stride):
        stop = min(start + stride, total)
        state = advance(state, start, stop)
        monitor.checkpoint(phase, stop, total, state)
        monitor.progress(phase, stop, total)
    return state
