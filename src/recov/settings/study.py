"""The settings of a whole study."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationError, model_validator

from recov.errors import InputError
from recov.estimators import ESTIMATORS, estimator_type
from recov.options import option, spelled_by
from recov.sampling.split import Sizes
from recov.settings import automatic
from recov.settings.consistency import require_consistent
from recov.settings.data import Data, Label
from recov.settings.declared import EstimatorSections, parameters_of, system_name
from recov.settings.fields import Count, EstimatorNames, Number, Section, SetOf, Share, Whole, WordOr, validated
from recov.settings.sections import BlockSizes, Diagnostics, Robustness, Simulation
from recov.systems import CUSTOM, system_type
from recov.tasks import OBSERVATIONS, TARGETS, Question, Task

STUDY_WIDE = ("cases", "data", "bootstrap_draws", "onset_thresholds", "robustness", "figures")


class Figures(Section):
    dpi: Annotated[Count, Field(ge=30, le=1200)] = 150
    """Of the PNG files."""


class _Study(Section):
    system: str | Callable[..., Any] = "lorenz96"
    """lorenz96, two_scale, kuramoto_sivashinsky, kolmogorov, or FILE.py:FUNCTION. See docs/questions.md."""
    parameters: dict[str, Any] = {}
    """Of the system, such as {length: 100}."""
    forcings: WordOr[Literal["default"], SetOf[Number]] = [8, 16, 32, 64]
    """The values of F, for lorenz96 and two_scale, unless `parameters` has a forcing. Each is one dataset.
    `default` is the system's own."""
    observation: Literal[tuple(OBSERVATIONS)] = "fourier_truncation"  # type: ignore[valid-type]
    """What a predictor is told: fourier_truncation, sites, boxes, gaussian or shell_energy."""
    target: Literal[tuple(TARGETS)] = "fourier_mode"  # type: ignore[valid-type]
    """What it predicts: fourier_mode, rest, subgrid_tendency, subgrid_stress, shell_energy or given."""
    shell_width: Count = 1
    """Modes in each shell, for shell_energy."""
    seed: Whole = 0
    """Of the ensemble's starts, the training, the bootstrap and the probes."""
    data: dict[Label, Data] = {}
    """Your own files, in place of a system: {label: {files: [run1.nc, run2.nc]}}. An entry also takes
    the options that say how `recov map` reads them, such as variable and time_axis. See docs/your-data.md."""
    estimators: WordOr[Literal["auto"], EstimatorNames] = "auto"
    """Which to fit; `best` is chosen among them, cell by cell. For the default study, `auto` is [equivariant,
    linear, mlp, triad]. docs/questions.md has the choice for other questions."""
    device: Literal["auto", "cpu", "gpu"] = "auto"
    """For networks and the RFF check. `auto` takes a GPU if there is one; `gpu` fails if not."""
    threads: Annotated[Count, Field(le=1024)] = 1
    """CPU threads of each fit and RFF job. Jobs side by side use cores better than threads do."""
    checkpoint_seconds: Annotated[Number, Field(ge=0)] = 30.0
    """The least time between checkpoints of a simulation or a fit."""
    simulation: Simulation = Simulation()
    """The system's trajectories."""
    size_to_data: bool = False
    """Let a simulation's blocks, estimators and network sizes follow how much it holds, as in `recov map`.
    Those of files always do."""
    blocks: BlockSizes = BlockSizes()
    """The three blocks, which never share a stretch of trajectory."""


class Settings(EstimatorSections, _Study):
    cases: dict[Label, Settings] = {}
    """Several datasets in one study, each as its changes to these settings: {long: {simulation: {sites: 160}}}."""
    bootstrap_draws: Annotated[Count, Field(ge=100, le=10_000)] = 1000
    """Resamples of the test block behind every interval."""
    onset_thresholds: SetOf[Share] = [0.01, 0.05]
    """The ε of Eq. 41."""
    diagnostics: Diagnostics = Diagnostics()
    """Checks of the data and of the fits."""
    robustness: Robustness = Robustness()
    """The `robustness` target, which is outside the default study."""
    figures: Figures = Figures()
    """Plots."""

    @property
    def question(self) -> Question:
        has_shells = "shell_energy" in (self.observation, self.target)
        return Question(self.observation, self.target, self.shell_width if has_shells else 1)

    @property
    def sizes(self) -> Sizes | None:
        """Those of the blocks, unless they follow the data."""
        return None if self.data or self.size_to_data else Sizes(**self.blocks.model_dump())

    @property
    def task(self) -> Task:
        """That of the simulated system."""
        return Task(self.outline.grid, self.question)

    @property
    def outline(self) -> Any:
        """The system, for what it says of itself. A user's function is left out, so it is not run."""
        return replace(_outline(self.system, self.parameters), sites=self.simulation.sites)

    @property
    def system_parameters(self) -> dict[str, Any]:
        return dict(parameters_of(system_name(self.system))(**self.parameters))

    @property
    def system_label(self) -> str:
        return getattr(self.system, "__name__", str(self.system)).rpartition(":")[2].strip("<>_") or "system"

    @property
    def system_forcings(self) -> list[float | None]:
        if not hasattr(system := self.outline, "forcing"):
            return [None]
        return [system.forcing] if "forcing" in self.parameters or self.forcings == "default" else [*self.forcings]

    @property
    def estimator_names(self) -> list[str]:
        """Where the sizes follow the data, `auto` gives every estimator that may turn out to suit it."""
        if self.estimators != "auto":
            return list(self.estimators)
        kinds = {name: estimator_type(name) for name in sorted(ESTIMATORS)}
        kinds = {name: kind for name, kind in kinds.items() if not kind.objection(self.question)}
        if self.sizes is None:
            return [name for name, kind in kinds.items() if not kind.ONLY_IF_NAMED]
        symmetric = system_name(self.system) != CUSTOM
        return [name for name, kind in kinds.items() if kind.suits_system(self.task, symmetric=symmetric)]

    def as_config(self, root: Path = Path()) -> dict[str, Any]:
        """A config that repeats this study, without the settings that it ignores. Relative paths start at `root`."""
        if self.cases:
            shared = self.model_dump(include=set(STUDY_WIDE) - {"data", "cases"} | {"seed"})
            cases = {label: case.as_config() for label, case in self.cases.items()}
            for label, case in cases.items():
                del case["diagnostics"]["tolerance"]
                cases[label] = {key: value for key, value in case.items() if (key, value) not in shared.items()}
            return shared | {"diagnostics": {"tolerance": self.diagnostics.tolerance}, "cases": cases}
        ignored = {"data", "cases", "system", "parameters", *(set(ESTIMATORS) - set(self.estimator_names))}
        if self.sizes is None:
            ignored.add("blocks")
        if self.data:
            config = self.model_dump(exclude=ignored | {"forcings", "simulation", "size_to_data"})
            del config["diagnostics"]["decorrelation"], config["diagnostics"]["lyapunov"]
            return {"data": {label: data.as_config(root) for label, data in self.data.items()}} | config
        parameters = {name: np.asarray(value).tolist() for name, value in self.parameters.items()}
        if self.system_forcings == [None] or "forcing" in parameters:
            ignored.add("forcings")
        return {"system": _as_text(self.system, root), "parameters": parameters} | self.model_dump(exclude=ignored)

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, config: Any) -> Any:
        """Give each case the study's settings, and each `auto` its value."""
        if not isinstance(config, Mapping):
            return config
        if isinstance(cases := config.get("cases"), Mapping):
            shared = {key: value for key, value in config.items() if key != "cases"}
            config = {**config, "cases": {label: _case(label, shared, own) for label, own in cases.items()}}
        return automatic.filled(config, _outline(config.get("system", "lorenz96"), config.get("parameters", {})))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.data or not self.cases:
            require_consistent(self)
        return self


def resolve(config: Mapping[str, Any]) -> Settings:
    """The workflow's config as settings."""
    try:
        with spelled_by(str):
            return validated(Settings, config, "\n  ")
    except InputError as error:
        raise InputError(f"The config was refused:\n  {error}") from None


def _outline(system: Any, parameters: Any) -> Any:
    name = system_name(system)
    try:
        checked = parameters_of(name).model_validate(parameters)
    except ValidationError as invalid:
        [fault, *_] = invalid.errors()
        reason = fault["msg"].replace("Input ", "")
        if fault["type"] == "extra_forbidden":
            reason = f"unknown key; the system takes {', '.join(parameters_of(name).model_fields)}"
        raise ValueError(f"{option('.'.join(['parameters', *map(str, fault['loc'])]))}: {reason}") from None
    return system_type(name)(**({} if name == CUSTOM else dict(checked)))


def _as_text(system: Any, root: Path) -> str:
    """A function that has no file of its own gets a name that the workflow refuses."""
    if isinstance(system, str):
        file, _, name = system.rpartition(":")
    elif inspect.isfunction(system) and system.__qualname__.isidentifier():
        file, name = system.__code__.co_filename, system.__name__
    else:
        return "a Python function"
    if system_name(system) != CUSTOM:
        return name
    return f"{root / file}:{name}" if Path(file).is_file() else "a Python function"


def _case(label: Any, shared: Mapping[str, Any], own: Any) -> Any:
    own = {} if own is None else own
    if not isinstance(own, Mapping):
        return own
    wide = [key for key in own if key in STUDY_WIDE]
    if isinstance(own.get("diagnostics"), Mapping) and "tolerance" in own["diagnostics"]:
        wide.append("diagnostics.tolerance")
    if wide:
        raise ValueError(f"cases.{label}.{wide[0]}: this is set for the whole study, not for one case")
    if own.get("system", shared.get("system")) != shared.get("system"):
        shared = {**shared, "parameters": {}}
    return automatic.overlaid(shared, own)
