"""What a predictor is told about a snapshot. To add one, subclass `base.Observation` and list it here."""

from recov.tasks.observations.base import Observation
from recov.tasks.observations.boxes import Boxes
from recov.tasks.observations.fourier_truncation import FourierTruncation
from recov.tasks.observations.shell_energy import ShellEnergies
from recov.tasks.observations.sites import Sites

OBSERVATIONS: dict[str, type[Observation]] = {
    "fourier_truncation": FourierTruncation,
    "sites": Sites,
    "boxes": Boxes,
    "shell_energy": ShellEnergies,
}
