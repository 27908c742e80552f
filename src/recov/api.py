"""Maps of a user's own snapshots, or of a system. The command line is a thin door to these functions."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from recov import devices
from recov.blocks import Blocks
from recov.bootstrap import Bootstrap
from recov.errors import InputError
from recov.estimators import Model
from recov.prediction import Fitted
from recov.progress import Monitor, Within
from recov.progress_bar import progress_bar
from recov.reading.sources import read_record
from recov.scores import Failure, Scores
from recov.settings.data import Reading
from recov.settings.reading import validated
from recov.settings.study import NETWORKS, Settings
from recov.settings.systems import SYSTEMS
from recov.sizing import fit_sized
from recov.storage import models, owned
from recov.storage.results import Results
from recov.survey import Survey
from recov.surveying import prepare
from recov.tables import surveys
from recov.tables.maps import map_tables
from recov.tables.scored import BEST

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN_SETTINGS = {
    "observation",
    "target",
    "shell_width",
    "seed",
    "estimators",
    "triad",
    "equivariant",
    "dense",
    "mlp",
    "bootstrap_draws",
    "onset_thresholds",
}
FILES = [
    "maps.csv",
    "report.html",
    "settings.yaml",
    models.NAME,
    *(f"tables/{name}.csv" for name in ("summary", "monotonicity", "onset", "modes", "reading")),
    *(f"figures/{name}.{suffix}" for name in ("map", "onset") for suffix in ("png", "pdf")),
]


@dataclass(frozen=True, repr=False)
class MapResult:
    tables: dict[str, pd.DataFrame]
    """`maps`, `summary`, `monotonicity`, `onset`, `modes` and `reading`."""
    survey: Survey
    """How the snapshots were read, and what they can support."""
    predictor: Fitted | None
    """The best estimator of each cell, or None if no cell has a score."""
    settings: Settings
    records: list[dict[str, Any]]
    """Each fit's device and versions."""

    @property
    def table(self) -> pd.DataFrame:
        """The columns of `maps.csv`. Each R is an estimated lower bound."""
        return self.tables["maps"]

    @property
    def cautions(self) -> list[str]:
        return self.survey.cautions

    def plot(self) -> "Figure":
        """The `best` map beside each mode's energy, as a pyplot figure."""
        from matplotlib import pyplot

        from recov.figures.surveys import maps_with_energy

        return maps_with_energy(self.table, self.tables["modes"], pyplot.figure)

    def save(self, directory: str | os.PathLike) -> None:
        """Write what `recov map` does. No file that recov did not write is replaced."""
        from recov.figures.onset import onset_curves
        from recov.figures.surveys import maps_with_energy
        from recov.report.page import write_report

        with owned.staged(Path(directory), FILES) as stage:
            results = Results(stage, self.settings.figures.dpi)
            results.write_tables(**self.tables)
            results.write_figures(
                map=maps_with_energy(self.table, self.tables["modes"]), onset=onset_curves(self.tables["onset"])
            )
            write_report(results, list(stage.rglob("*")), _shown(self.settings), self.records)
            if self.predictor is not None:
                models.save(stage / models.NAME, self.predictor)

    def __repr__(self) -> str:
        scores = self.table.loc[self.table["estimator"] == BEST, "R"].dropna()
        found = f"mean {scores.mean():z.3f}, highest {scores.max():z.3f}" if len(scores) else "see table.note"
        lines = [f"Lower bounds on R for {len(scores)} cells of {self.survey.label}: {found}."]
        return "\n".join(lines + [f"Caution: {caution}" for caution in self.cautions])


def inspect(snapshots: Any, *, given: Any = None, progress: bool = False, **reading: Any) -> Survey:
    """Read and survey as `recoverability_map` does, and train nothing."""
    with progress_bar(progress) as monitor:
        record = read_record(snapshots, given=given, monitor=monitor, **validated(Reading, reading).model_dump())
        return prepare(record, {"target": "given"} if record.given else {})[0]


def recoverability_map(
    snapshots: Any = None,
    *,
    system: str | Callable[..., Any] | None = None,
    parameters: Mapping[str, Any] | None = None,
    simulation: Mapping[str, Any] | None = None,
    observation: str = "fourier_truncation",
    target: str | None = None,
    given: Any = None,
    shell_width: int = 1,
    seed: int = 0,
    estimators: str | Sequence[str] = "auto",
    effort: float = 1.0,
    progress: bool = False,
    **reading: Any,
) -> MapResult:
    """Estimate R(k | k_cut) for a periodic field: how much of the `target` the `observation` determines.

    `snapshots` is a (time, sites) or (member, time, sites) array, a DataArray, a DataFrame, the path of a
    file, or a list of these as separate runs. `reading` takes `variable`, `time_axis`, `site_axis`, `slice`,
    `burn_in` and `given_variable`. `given` is a target of your own, in any form that `snapshots` takes.

    In place of snapshots, `system` is a built-in system's name or a function from a state to its tendency.
    `parameters` and `simulation` are then as in the workflow's config.

    `effort` multiplies the networks' training steps.
    """
    options = validated(Reading, reading)
    own_target = given is not None or options.given_variable is not None
    target = target or ("given" if own_target else "fourier_mode")
    config = {"observation": observation, "target": target, "shell_width": shell_width, "seed": seed}
    config |= _of_estimators(estimators, effort)
    if (snapshots is None) == (system is None):
        raise InputError("Give either snapshots or a system.")
    if system is None:
        if parameters or simulation:
            raise InputError("parameters and simulation are for a system, and snapshots were given.")
        if (target == "given") != own_target:
            raise InputError("The target given goes with --given or --given-variable, and no other target does.")
        settings = validated(Settings, config | {"data": {"snapshots": {"files": "-", "given": ["-"] * own_target}}})
    else:
        if own_target or options != Reading():
            raise InputError("A system is simulated, so the options that read files do not apply.")
        settings = _of_system(config | {"system": system, "parameters": parameters or {}}, simulation or {})

    with progress_bar(progress) as monitor:
        if system is None:
            record = read_record(snapshots, given=given, monitor=monitor, **options.model_dump())
            survey, blocks = prepare(record, settings.asked)
            del record
            return _mapped(survey, blocks, None, settings, monitor)
        from recov.simulated import simulated

        forcing = getattr(settings.system_parameters, "forcing", None) if system in SYSTEMS else None
        return _mapped(*simulated(settings, forcing, monitor), forcing, settings, monitor)


def _of_estimators(estimators: str | Sequence[str], effort: float) -> dict[str, Any]:
    if not 0 < effort <= 10_000:
        raise InputError(f"effort multiplies the training steps, by up to 10,000, and cannot be {effort}.")
    names = [estimators] if isinstance(estimators, str) else list(estimators)
    if "rewind" in names:
        raise InputError("rewind runs only in the workflow: see config/record.yaml.")
    steps = {name: {"steps": max(1, round(effort * getattr(Settings(), name).steps))} for name in NETWORKS}
    return {"estimators": "auto" if {"auto", BEST} & set(names) else names, **steps}


def _of_system(config: dict[str, Any], simulation: Mapping[str, Any]) -> Settings:
    """The survey cuts the blocks, so the least that the settings allow stand in for them."""
    blocks = dict.fromkeys(("fitting", "validation", "test"), 100)
    return validated(Settings, config | {"simulation": simulation, "blocks": blocks})


def _shown(settings: Settings) -> dict[str, Any]:
    if settings.data:
        return settings.model_dump(include=SHOWN_SETTINGS)
    system = {"system": settings.system if isinstance(settings.system, str) else settings.label(None)}
    parameters = {name: np.asarray(value).tolist() for name, value in settings.system_parameters.model_dump().items()}
    return system | {"parameters": parameters} | settings.model_dump(include={"simulation", *SHOWN_SETTINGS})


def _mapped(
    survey: Survey, blocks: Blocks | None, forcing: float | None, settings: Settings, monitor: Monitor
) -> MapResult:
    fits: list[tuple[str, Model | None, Scores | Failure]] = []
    for fit in settings.fits_of_data():
        model, outcome = fit_sized(survey=survey, blocks=blocks, monitor=Within(monitor, fit["name"]), **fit)
        if outcome is not None:
            fits.append((fit["name"], model, outcome))

    scored = surveys.scored(survey, [(name, outcome) for name, _, outcome in fits], forcing)
    tables = map_tables([scored], Bootstrap(**settings.bootstrap), settings.onset_thresholds)
    predictor = _best_predictor(blocks, fits, scored.chosen) if blocks and scored.scores else None
    records = [{"device": devices.describe(), "versions": devices.versions()} for _ in fits]
    return MapResult(tables | surveys.survey_tables([survey], forcing), survey, predictor, settings, records)


def _best_predictor(blocks: Blocks, fits: list[tuple[str, Model | None, Scores | Failure]], chosen: dict) -> Fitted:
    fitted = [(name, model, outcome) for name, model, outcome in fits if model is not None]
    choice = {
        (k, k_cut): index
        for index, (name, _, outcome) in enumerate(fitted)
        for k, k_cut in outcome.cells.tolist()
        if chosen[k, k_cut] == name
    }
    return Fitted.of(blocks, [(name, model) for name, model, _ in fitted], choice)
