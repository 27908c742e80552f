"""What a predictor is asked for. To add one, subclass `base.Target` and list it here."""

from recov.tasks.targets.base import Target
from recov.tasks.targets.fourier_mode import FourierMode
from recov.tasks.targets.given import Given
from recov.tasks.targets.rest import Rest
from recov.tasks.targets.shell_energy import ShellEnergy
from recov.tasks.targets.subgrid_tendency import SubgridTendency

TARGETS: dict[str, type[Target]] = {
    "fourier_mode": FourierMode,
    "rest": Rest,
    "subgrid_tendency": SubgridTendency,
    "shell_energy": ShellEnergy,
    "given": Given,
}
