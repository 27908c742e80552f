"""The settings of a whole study."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from recov import suitability
from recov.cells import Cell, representative
from recov.observations import OBSERVATIONS
from recov.question import Question
from recov.settings import automatic, consistency
from recov.settings.data import Data, Label
from recov.settings.diagnostics import Diagnostics, Robustness, Sweep
from recov.settings.estimators import Dense, Equivariant, Linear, Mlp, Rewind, Triad
from recov.settings.fields import Count, EstimatorName, Number, Section, SetOf, Share, Whole, WordOr
from recov.settings.simulation import BlockSizes, Simulation
from recov.settings.systems import SYSTEMS, Parameters, parameters_of
from recov.targets import TARGETS

NETWORKS = ("equivariant", "dense", "mlp")
STUDY_WIDE = ("cases", "data", "bootstrap_draws", "onset_thresholds", "robustness", "figures")


class Figures(Section):
    dpi: Annotated[Count, Field(ge=30, le=1200)] = 150
    """Of the PNG files."""


class Settings(Section):
    system: str | Callable[..., Any] = "lorenz96"
    """lorenz96, two_scale, kuramoto_sivashinsky, or FILE.py:FUNCTION for your own. See docs/questions.md."""
    parameters: dict[str, Any] = {}
    """Of the system, such as {length: 100}."""
    forcings: SetOf[Number] = [8, 16, 32, 64]
    """The values of F, for lorenz96 and two_scale, unless `parameters` has a forcing. Each is one dataset."""
    observation: Literal[tuple(OBSERVATIONS)] = "fourier_truncation"  # type: ignore[valid-type]
    """What a predictor is told: fourier_truncation, sites, boxes or shell_energy."""
    target: Literal[tuple(TARGETS)] = "fourier_mode"  # type: ignore[valid-type]
    """What it predicts: fourier_mode, rest, subgrid_tendency, shell_energy or given."""
    shell_width: Count = 1
    """Modes in each shell, for shell_energy."""
    cases: dict[Label, "Settings"] = {}
    """Several datasets in one study, each as its changes to these settings: {long: {simulation: {sites: 160}}}."""
    seed: Whole = 0
    """Of the ensemble's starts, the training, the bootstrap and the probes."""
    data: dict[Label, Data] = {}
    """Your own files, in place of a system: {label: {files: [run1.nc, run2.nc]}}. An entry also takes
    variable, time_axis, site_axis, slice, burn_in, given and given_variable, as `recov map` does."""
    estimators: WordOr[Literal["auto"], SetOf[EstimatorName]] = "auto"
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
    blocks: BlockSizes = BlockSizes()
    """The three blocks, which never share a stretch of trajectory."""
    linear: Linear = Linear()
    """Affine least squares (Appendix C). It has no settings."""
    triad: Triad = Triad()
    """Regression on products of modes."""
    equivariant: Equivariant = Equivariant()
    """One shift-equivariant network for all cells of a dataset."""
    dense: Dense = Dense()
    """One fully connected network, for shell energies and for dependence that breaks shift symmetry."""
    mlp: Mlp = Mlp()
    """The paper's network, one for each cell."""
    rewind: Rewind = Rewind()
    """For Lorenz-96: sampling of the highest modes by running the equations backwards. Only if named."""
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
    def bootstrap(self) -> dict[str, int]:
        return {"draws": self.bootstrap_draws, "seed": self.seed}

    def options(self, estimator: str) -> dict[str, Any]:
        """The keywords of an estimator's `fit`."""
        seed = {"seed": self.seed} if estimator in (*NETWORKS, "rewind") else {}
        return getattr(self, estimator).model_dump(exclude={"cells", "cutoffs"}) | seed

    @property
    def asked(self) -> dict[str, Any]:
        """The keywords of a `Question`, but for its sites."""
        shells = "shell_energy" in (self.observation, self.target)
        return {
            "observation": self.observation,
            "target": self.target,
            "shell_width": self.shell_width if shells else 1,
        }

    @property
    def question(self) -> Question:
        """That of the simulated system."""
        return Question(self.simulation.sites, **self.asked)

    @property
    def system_parameters(self) -> Parameters:
        return parameters_of(self.system)(**self.parameters)

    def system_forcings(self) -> list[float | None]:
        if self.system not in SYSTEMS or not hasattr(parameters := self.system_parameters, "forcing"):
            return [None]
        return [parameters.forcing] if "forcing" in self.parameters else list(self.forcings)

    def system_keywords(self, forcing: float | None) -> dict[str, Any]:
        """Those of `systems.build`."""
        shared = {"sites": self.simulation.sites, "time_step": self.simulation.time_step}
        if self.system not in SYSTEMS:
            return {"name": "custom", **shared, "function": self.system, "parameters": self.parameters}
        forced = {} if forcing is None else {"forcing": forcing}
        return {"name": self.system, **shared, **self.system_parameters.model_dump(), **forced}

    def label(self, forcing: float | None, stem: str = "") -> str:
        """Of a simulated dataset, such as `lorenz96_F8`."""
        stem = stem or getattr(self.system, "__name__", str(self.system)).rpartition(":")[2].strip("<>_") or "system"
        return stem if forcing is None else f"{stem}_F{forcing!r}".removesuffix(".0")

    def estimators_of_system(self) -> list[str]:
        if self.estimators == "auto":
            return suitability.for_a_system(self.question, symmetric=self.system in SYSTEMS)
        return list(self.estimators)

    def fits_of_data(self) -> list[dict[str, Any]]:
        """The keywords of `sizing.fit_sized` for each fit of a user's record."""
        auto = self.estimators == "auto"
        mlp_cells = self.mlp.cells if isinstance(self.mlp.cells, list) else range(4)
        return [
            {"name": name, "options": self.options(name), "cell": cell, "only_if_suited": auto}
            for name in (["dense", "equivariant", "linear", "triad"] if auto else self.estimators)
            for cell in (mlp_cells if name == "mlp" else [None])
        ]

    def in_effect(self) -> dict[str, Any]:
        """Without the settings that this kind of study ignores."""
        if self.data:
            of_system = {"system", "parameters", "forcings", "cases", "simulation", "blocks", "diagnostics"}
            return self.model_dump(exclude=of_system | {"rewind", "robustness"})
        if self.cases:
            cases = {label: case.in_effect() for label, case in self.cases.items()}
            own = {label: {k: v for k, v in case.items() if k not in STUDY_WIDE} for label, case in cases.items()}
            for case in own.values():
                del case["diagnostics"]["tolerance"]
            shared = self.model_dump(include=set(STUDY_WIDE) - {"data", "cases"} | {"seed"})
            return shared | {"diagnostics": {"tolerance": self.diagnostics.tolerance}, "cases": own}
        unused = {"dense", "rewind"} - set(self.estimators_of_system())
        return self.model_dump(
            exclude={"data", "cases", *unused, *["forcings"] * (self.system_forcings() != self.forcings)}
        )

    def cells(self, choice: str | list[Cell]) -> list[Cell]:
        """Spell out a `cells` setting."""
        if isinstance(choice, list):
            return choice
        return self.question.cells() if choice == "all" else representative(self.question.cells())

    def swept(self, sweep: Sweep, factor: float) -> tuple[int, Self]:
        """The varied quantity's value at one point of a sweep, and the settings there."""
        by_data = sweep.varied == "snapshots"
        name, key = ("blocks", "fitting") if by_data else (sweep.estimator, sweep.varied)
        section = getattr(self, name)
        value = max(100 if by_data else 1, round(factor * getattr(section, key)))
        return value, self.model_copy(update={name: section.model_copy(update={key: value})})

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, config: Any) -> Any:
        """Give each case the study's settings, and each `auto` its value."""
        if not isinstance(config, Mapping):
            return config
        if isinstance(cases := config.get("cases"), Mapping):
            shared = {key: value for key, value in config.items() if key != "cases"}
            config = {**config, "cases": {label: _case(label, shared, own) for label, own in cases.items()}}
        kind = parameters_of(config.get("system", "lorenz96"))
        try:
            return automatic.filled(config, kind.model_validate(config.get("parameters", {})))
        except ValidationError as invalid:
            [fault, *_] = invalid.errors()
            key = ".".join(["parameters", *map(str, fault["loc"])])
            known = f"; the system takes {', '.join(kind.model_fields)}" * (fault["type"] == "extra_forbidden")
            raise ValueError(
                f"{key}: {'unknown key' if known else fault['msg'].replace('Input ', '')}{known}"
            ) from None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.data:
            consistency.require_for_data(self)
        elif not self.cases:
            consistency.require_for_system(self)
        return self


def _case(label: Any, shared: Mapping[str, Any], own: Any) -> Any:
    own = {} if own is None else own
    if not isinstance(own, Mapping):
        return own
    diagnostics = own["diagnostics"] if isinstance(own.get("diagnostics"), Mapping) else ()
    if wide := [key for key in own if key in STUDY_WIDE] + ["diagnostics.tolerance"] * ("tolerance" in diagnostics):
        raise ValueError(f"cases.{label}.{wide[0]}: this is set for the whole study, not for one case")
    if own.get("system", shared.get("system")) != shared.get("system"):
        shared = {**shared, "parameters": {}}
    return automatic.overlaid(shared, own)
