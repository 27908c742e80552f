"""Integrate an ensemble a segment at a time: into memory, or resumably into a trajectory store."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from recov.runtime.progress import Monitor, run_resumable
from recov.systems import Ensemble
from recov.systems.integration import advance, last_state, sample

VALUES_IN_MEMORY, VALUES_IN_SEGMENT_OF_RUN = 2**23, 2**18
FEWEST_SEGMENTS = 8
PHASE = "simulating"


def into_memory(ensemble: Ensemble, monitor: Monitor) -> dict[str, np.ndarray]:
    """Each variable's (rows, *shape) values, with the runs laid end to end."""
    shape = ensemble.members, ensemble.length, *ensemble.grid.shape
    variables = {name: np.empty(shape) for name in _variable_names(ensemble)}

    def write(first: int, fields: Mapping[str, np.ndarray]) -> None:
        for name, values in fields.items():
            variables[name][:, first : first + values.shape[1]] = values

    _integrate(ensemble, write, monitor)
    return {name: values.reshape(-1, *shape[2:]) for name, values in variables.items()}


def into_store(ensemble: Ensemble, path: Path, monitor: Monitor) -> None:
    """The store appears at `path` only once it is whole."""
    from recov.storage import trajectories

    system, draft = ensemble.system.built, path.with_name(f"{path.name}.partial")
    if path.exists():  # an orphan of a killed run finished it while this job waited
        path.rename(draft)
    if not draft.exists():
        monitor.forget(PHASE)

    def write(first: int, fields: Mapping[str, np.ndarray]) -> None:
        if first == 0:
            trajectories.create(
                draft,
                fields,
                (ensemble.members, ensemble.length, *system.grid.shape),
                segment=_segment(ensemble),
                interval=ensemble.stride * system.time_step,
                attributes=ensemble._asdict() | {"system": {"name": ensemble.system.name, **ensemble.system.keywords}},
            )
        trajectories.write(draft, first, fields)

    _integrate(ensemble, write, monitor)
    draft.rename(path)


def _integrate(ensemble: Ensemble, write: Callable[[int, Mapping[str, np.ndarray]], None], monitor: Monitor) -> None:
    system, segment = ensemble.system.built, _segment(ensemble)

    def extend(state: np.ndarray, first: int, stop: int) -> np.ndarray:
        if first == 0:
            state = advance(system, state, ensemble.burn_in)
        states = sample(system, state, count=segment, stride=ensemble.stride)[:, : stop - first]
        write(first, system.recorded(states))
        return last_state(states)

    start = system.start(ensemble.start, ensemble.members, ensemble.seed)
    run_resumable(extend, start, total=ensemble.length, stride=segment, phase=PHASE, monitor=monitor)


def _segment(ensemble: Ensemble) -> int:
    system = ensemble.system.built
    longest = min(
        VALUES_IN_MEMORY // (ensemble.members * system.variables), VALUES_IN_SEGMENT_OF_RUN // system.grid.size
    )
    return math.ceil(ensemble.length / max(FEWEST_SEGMENTS, math.ceil(ensemble.length / max(1, longest))))


def _variable_names(ensemble: Ensemble) -> list[str]:
    return list(ensemble.system.built.recorded(np.zeros((1, ensemble.system.built.variables))))
