"""A finished simulation as `Snapshots`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from recov.errors import InputError
from recov.grid import ROUND_OFF
from recov.snapshots import FIELD, GIVEN, Provenance, Snapshots, pooled_moments
from recov.systems import Ensemble

AXES = ("z", "y", "x")


def simulated_snapshots(label: str, ensemble: Ensemble, variables: Mapping[str, Any]) -> Snapshots:
    keywords, lengths = ensemble.system.keywords, [ensemble.length] * ensemble.members
    note = f"The snapshots were simulated, at time intervals of {ensemble.stride * keywords['time_step']:g}."
    provenance = Provenance([], sum(lengths), 0, 0, [note], [FIELD])
    snapshots = Snapshots(label, ensemble.grid, variables, lengths, 1, 0, provenance, ensemble.system)
    snapshots = replace(snapshots, axes=AXES[-len(ensemble.grid.shape) :])
    mean, std = pooled_moments([(part.size, part.mean(), part.var()) for part in snapshots.pieces(range(sum(lengths)))])
    round_off = ROUND_OFF * np.hypot(mean, std)
    late = snapshots.take(snapshots.runs[-1][ensemble.length // 2 :][:64])
    if len(late) > 1 and np.ptp(late, axis=0).max() <= 1e-6 * std + round_off:
        raise InputError(
            f"{label} settles to a steady state, so there is nothing to recover. "
            "Raise the forcing, or the size of the domain."
        )
    return replace(snapshots, round_off=float(round_off**2), provenance=provenance._replace(mean=mean, std=std))


def stored_snapshots(path: Path, label: str, ensemble: Ensemble | None) -> Snapshots:
    """Those that the rule `simulate` stored, or with no ensemble, the rule `read_data`."""
    from recov.storage import trajectories, trees

    if ensemble is None:
        return trees.load(path, Snapshots)
    names = [name for name in (FIELD, GIVEN) if name == FIELD or (path / name).exists()]
    variables = {name: trajectories.TrajectoryRows(trajectories.Trajectory(path, name)) for name in names}
    return simulated_snapshots(label, ensemble, variables)
