"""One dataset of a simulated study: a system, a question, and the settings for both."""

from pathlib import Path
from typing import Any, NamedTuple

from recov.errors import InputError
from recov.settings.study import Settings
from recov.settings.systems import SYSTEMS
from recov.study.fingerprint import content_fingerprint


class Case(NamedTuple):
    label: str
    forcing: float | None
    study: Settings

    @property
    def about(self) -> dict[str, Any]:
        return {"dataset": self.label, "F": self.forcing}

    @property
    def system(self) -> dict[str, Any]:
        """The settings of a job that builds the system. A user's file counts by its content."""
        found = {"system": self.study.system_keywords(self.forcing)}
        if self.study.system in SYSTEMS:
            return found
        file = Path(str(self.study.system).rpartition(":")[0])
        if not file.is_file():
            raise InputError(f"system: there is no {file.resolve()}")
        return found | {"files": [str(file)], "content": content_fingerprint([file])}

    @property
    def module(self) -> list[str]:
        """The source file that such a job imports by name."""
        return [f"systems/{self.study.system_keywords(self.forcing)['name']}.py"]


def cases_of(settings: Settings) -> list[Case]:
    cases = []
    for label, study in (settings.cases or {"": settings}).items():
        forcings = study.system_forcings()
        for forcing in forcings:
            name = label if label and len(forcings) == 1 else study.label(forcing, label)
            cases.append(Case(name, forcing, study))
    if len({case.label for case in cases}) < len(cases):
        raise InputError("cases: two datasets would have the same label")
    return cases
