"""The settings of a whole study."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from recov.cells import Cell, all_cells, representative_cells
from recov.errors import InputError
from recov.layout import lay_out
from recov.settings.data import Data, Label
from recov.settings.diagnostics import Diagnostics, Robustness, Sweep
from recov.settings.estimators import Dense, Equivariant, Linear, Mlp, Triad
from recov.settings.fields import Count, EstimatorName, Number, Positive, Section, SetOf, Share, Whole, WordOr

NETWORKS = ("equivariant", "dense", "mlp")
MOST_VALUES_IN_BLOCKS = 2**29
MOST_VALUES_IN_TRAJECTORY = 2**34


class Simulation(Section):
    sites: Annotated[Count, Field(ge=4, le=512)] = 40
    """N."""
    time_step: Positive = 0.01
    """Of RK4."""
    stride: Count = 100
    """Steps between snapshots."""
    burn_in: Whole = 2000
    """Steps discarded at the start of each member."""
    members: Annotated[Count, Field(le=4096)] = 128
    """Independent runs, integrated side by side."""
    snapshots: Count = 1_024_000
    """Over all members."""
    start: Literal["random", "paper"] = "random"
    """`random` draws N(0, 1) values. `paper` is Eq. 13, for one member."""

    @property
    def length(self) -> int:
        """Snapshots of each member."""
        return -(-self.snapshots // self.members)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.start == "paper" and self.members > 1:
            raise ValueError("start: paper would make every member the same run; set members to 1")
        if self.snapshots * self.sites > MOST_VALUES_IN_TRAJECTORY:
            raise ValueError(f"snapshots × sites is past the limit of {MOST_VALUES_IN_TRAJECTORY:,}")
        return self


class BlockSizes(Section):
    fitting: Annotated[Count, Field(ge=100)] = 936_000
    """Snapshots that set the scaling and the weights."""
    validation: Annotated[Count, Field(ge=100)] = 24_000
    """Snapshots that choose checkpoints, penalties and the `best` estimator."""
    test: Annotated[Count, Field(ge=100)] = 64_000
    """Snapshots that only score."""


class Figures(Section):
    dpi: Annotated[Count, Field(ge=30, le=1200)] = 150
    """Of the PNG files."""


class Settings(Section):
    forcings: SetOf[Number] = [8, 16, 32, 64]
    """The values of F. Each is one dataset."""
    seed: Whole = 0
    """Of the ensemble's starts, the training, the bootstrap and the probes."""
    data: dict[Label, Data] = {}
    """Your own files, in place of Lorenz-96: {label: {files: [run1.nc, run2.nc]}}. An entry also takes
    variable, time_axis, site_axis, slice and burn_in, as `recov map` does."""
    estimators: WordOr[Literal["auto"], SetOf[EstimatorName]] = "auto"
    """Which to fit; `best` is chosen among them, cell by cell. For Lorenz-96, `auto` is [equivariant, linear,
    mlp, triad]. For your data it is equivariant, triad unless the record is short, and dense and linear
    if shift symmetry is broken."""
    device: Literal["auto", "cpu", "gpu"] = "auto"
    """For networks and the RFF check. `auto` takes a GPU if there is one; `gpu` fails if not."""
    threads: Annotated[Count, Field(le=1024)] = 1
    """CPU threads of each fit and RFF job. Jobs side by side use cores better than threads do."""
    checkpoint_seconds: Annotated[Number, Field(ge=0)] = 30.0
    """The least time between checkpoints of a simulation or a fit."""
    simulation: Simulation = Simulation()
    """Lorenz-96 trajectories."""
    blocks: BlockSizes = BlockSizes()
    """The three blocks, which never share a stretch of trajectory."""
    linear: Linear = Linear()
    """Affine least squares (Appendix C). It has no settings."""
    triad: Triad = Triad()
    """Regression on products of modes."""
    equivariant: Equivariant = Equivariant()
    """One shift-equivariant network for all cells of a dataset."""
    dense: Dense = Dense()
    """For your data: one network for dependence that breaks shift symmetry."""
    mlp: Mlp = Mlp()
    """The paper's network, one for each cell."""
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
        seed = {"seed": self.seed} if estimator in NETWORKS else {}
        return getattr(self, estimator).model_dump(exclude={"cells"}) | seed

    def estimators_of_system(self) -> list[str]:
        return ["equivariant", "linear", "mlp", "triad"] if self.estimators == "auto" else list(self.estimators)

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
        of_system = {"forcings", "simulation", "blocks", "diagnostics", "robustness"}
        return self.model_dump(exclude=of_system if self.data else {"data", "dense"})

    def cells(self, choice: str | list[Cell]) -> list[Cell]:
        """Spell out a `cells` setting."""
        if isinstance(choice, list):
            return choice
        return (all_cells if choice == "all" else representative_cells)(self.simulation.sites)

    def swept(self, sweep: Sweep, factor: float) -> tuple[int, Self]:
        """The varied quantity's value at one point of a sweep, and the settings there."""
        by_data = sweep.varied == "snapshots"
        name, key = ("blocks", "fitting") if by_data else (sweep.estimator, sweep.varied)
        section = getattr(self, name)
        value = max(100 if by_data else 1, round(factor * getattr(section, key)))
        return value, self.model_copy(update={name: section.model_copy(update={key: value})})

    @model_validator(mode="after")
    def _estimators_apply(self) -> Self:
        if not self.data and "dense" in self.estimators:
            raise ValueError("estimators: dense is for data that breaks shift symmetry, which Lorenz-96 does not")
        if self.data and "mlp" in self.estimators and self.mlp.cells == "all":
            raise ValueError("mlp.cells: a file's cells are not known until it is read, so list those wanted")
        return self

    @model_validator(mode="after")
    def _cells_exist(self) -> Self:
        if self.data:
            return self
        top = self.simulation.sites // 2
        for key, choice in {"mlp.cells": self.mlp.cells, "diagnostics.cells": self.diagnostics.cells}.items():
            if (k := max(self.cells(choice))[0]) > top:
                raise ValueError(f"{key}: k = {k} is past the highest mode, simulation.sites / 2 = {top}")
        return self

    @model_validator(mode="after")
    def _blocks_fit(self) -> Self:
        self._require_room("blocks", self.blocks)
        for sweep in self.diagnostics.saturation:
            self._require_room("diagnostics.saturation", self.swept(sweep, max(sweep.factors))[1].blocks)
        return self

    def _require_room(self, key: str, blocks: BlockSizes) -> None:
        simulation, sizes = self.simulation, blocks.model_dump()
        if sum(sizes.values()) * simulation.sites > MOST_VALUES_IN_BLOCKS:
            raise ValueError(f"{key}: snapshots × sites is past the limit of {MOST_VALUES_IN_BLOCKS:,}")
        try:
            lay_out([simulation.length] * simulation.members, **sizes, gap=1)
        except InputError as error:
            raise ValueError(f"{key}: {error}. Raise simulation.snapshots or shrink the blocks") from None
