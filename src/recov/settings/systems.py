"""The systems that can be simulated: their parameters, and the sampling that suits each."""

import math
import re
from typing import Annotated, Any, ClassVar

from pydantic import Field

from recov.settings.fields import Count, Number, Positive, Section

CUSTOM = re.compile(r".+\.py:\w+")


class Parameters(Section):
    NEEDS_MET: ClassVar[set[str]] = {"tendency"}
    """What the system can supply to a target."""

    def sites(self) -> int:
        return 40

    def variables(self, sites: int) -> int:
        return sites

    def sampling(self, sites: int) -> dict[str, Any]:
        """Where the settings that are left at `auto` should differ from Lorenz-96's, by their dotted keys."""
        return {}


class Lorenz96(Parameters):
    forcing: Number = 8


class TwoScale(Parameters):
    NEEDS_MET = {"given"}

    forcing: Number = 20
    J: Annotated[Count, Field(ge=4, le=128)] = 32
    h: Number = 1
    b: Positive = 10
    c: Positive = 10

    def sites(self) -> int:
        return 8

    def variables(self, sites: int) -> int:
        return sites * (1 + self.J)

    def sampling(self, sites: int) -> dict[str, Any]:
        return {
            "simulation.time_step": 0.0025,
            "simulation.burn_in": 4000,
            "simulation.snapshots": 128_000,
            "diagnostics.decorrelation.duration": 5000,
            "diagnostics.lyapunov.duration": 10,
        }


class KuramotoSivashinsky(Parameters):
    length: Annotated[Number, Field(gt=2 * math.pi)] = 22

    def sites(self) -> int:
        """Enough for physical wavenumbers up to 4, where the energy is a billionth of its peak."""
        return 2 * math.ceil(4 * self.length / (2 * math.pi)) + 1

    def sampling(self, sites: int) -> dict[str, Any]:
        return {
            "simulation.time_step": 0.25,
            "simulation.stride": 20,
            "simulation.snapshots": 128_000,
            "diagnostics.decorrelation.duration": 100_000,
            "diagnostics.decorrelation.longest_lag": 250,
            "diagnostics.lyapunov.duration": max(200, min(50_000, round(4e7 / sites**2))),
        }


class Custom(Parameters):
    model_config = Parameters.model_config | {"extra": "allow"}

    def sampling(self, sites: int) -> dict[str, Any]:
        return {"simulation.snapshots": 256_000, "diagnostics.lyapunov.duration": max(20, round(8e5 / sites**2))}


SYSTEMS: dict[str, type[Parameters]] = {
    "lorenz96": Lorenz96,
    "two_scale": TwoScale,
    "kuramoto_sivashinsky": KuramotoSivashinsky,
}


def parameters_of(system: Any) -> type[Parameters]:
    if callable(system) or (isinstance(system, str) and CUSTOM.fullmatch(system)):
        return Custom
    if not isinstance(system, str) or system not in SYSTEMS:
        raise ValueError(f"system: should be {', '.join(SYSTEMS)} or FILE.py:FUNCTION, not {system!r}")
    return SYSTEMS[system]
