"""What to simulate."""

from typing import NamedTuple

from recov.systems import SystemSpec


class Ensemble(NamedTuple):
    system: SystemSpec
    start: str
    members: int
    length: int
    """Snapshots of each member."""
    stride: int
    burn_in: int
    seed: int
