"""Simulate a system in memory, and survey it as a user's record is."""

import numpy as np

from recov import systems
from recov.blocks import Blocks
from recov.errors import InputError
from recov.progress import Monitor
from recov.reading.loading import MOST_VALUES_KEPT, Part, load
from recov.reading.stored import Stored
from recov.settings.study import Settings
from recov.survey import Survey
from recov.surveying import prepare
from recov.systems.integration import advance, last_state, sample

SEGMENTS = 16


def simulated(settings: Settings, forcing: float | None, monitor: Monitor) -> tuple[Survey, Blocks | None]:
    """No more snapshots are made than a record keeps."""
    system, run = systems.build(**settings.system_keywords(forcing)), settings.simulation
    length = max(1, min(run.length, MOST_VALUES_KEPT // (run.members * run.sites)))
    count = -(-length // SEGMENTS)
    state = advance(system, system.start(run.start, run.members, settings.seed), run.burn_in)
    pieces = []
    for start in range(0, length, count):
        states = sample(system, state, count=count, stride=run.stride)[:, : length - start]
        state = last_state(states)
        pieces.append({name: values.copy() for name, values in system.recorded(states).items()})
        monitor.progress("simulating", start + states.shape[1], length)
    fields = {name: Stored("", np.concatenate([piece[name] for piece in pieces], axis=1)) for name in pieces[0]}
    if np.std(pieces[-1]["x"][:, -1]) < 1e-6 * np.std(pieces[0]["x"][:, 0]):
        raise InputError(f"{system.title} settles to a steady state, so there is nothing to recover.")
    field = fields["x"].noting(f"{system.title} was simulated, with snapshots {run.stride * run.time_step:g} apart.")
    del pieces
    label = settings.label(forcing)
    part = Part(label, field, fields["given"] if settings.target == "given" else None)
    return prepare(load(label, [part], monitor), settings.asked, system.rates)
