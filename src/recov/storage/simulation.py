"""Stream a simulation into a trajectory store, in bounded memory and resumably."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from recov.progress import UNWATCHED, Monitor, run_resumable
from recov.storage import trajectories
from recov.systems.base import System
from recov.systems.integration import advance, last_state, sample

VALUES_IN_MEMORY = 2**23
FEWEST_SEGMENTS = 8
PHASE = "simulating"


def simulate(
    path: Path,
    system: System,
    start: np.ndarray,
    *,
    burn_in: int,
    stride: int,
    length: int,
    attributes: Mapping[str, Any],
    monitor: Monitor = UNWATCHED,
) -> None:
    """Write `length` snapshots of each member to `path`, which appears only once it is whole."""
    sites, members = system.sites, start.shape[1]
    longest = max(1, min(VALUES_IN_MEMORY // start.size, trajectories.VALUES_IN_CHUNK // sites))
    segment = -(-length // max(FEWEST_SEGMENTS, -(-length // longest)))
    draft = path.with_name(f"{path.name}.partial")
    if path.exists():  # stopped between publishing the store and finishing the job
        path.rename(draft)
    if not draft.exists():
        monitor.forget(PHASE)

    def extend(state: np.ndarray, first: int, stop: int) -> np.ndarray:
        if first == 0:
            shape, interval = (members, length, sites), stride * system.time_step
            names = system.recorded(state.T)
            trajectories.create(draft, names, shape, segment=segment, interval=interval, attributes=attributes)
            state = advance(system, state, burn_in)
        snapshots = sample(system, state, count=segment, stride=stride)[:, : stop - first]
        trajectories.write(draft, first, system.recorded(snapshots))
        return last_state(snapshots)

    run_resumable(extend, start, total=length, stride=segment, phase=PHASE, monitor=monitor)
    draft.rename(path)
