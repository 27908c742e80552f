"""The sections of the config for a simulation, its blocks and the diagnostics."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from recov.settings.fields import Cells, Count, EstimatorNames, Forcings, Positive, Section, SetOf, Share, Whole, WordOr

MOST_VALUES_IN_TRAJECTORY = 2**34


class Simulation(Section):
    sites: Annotated[Count, Field(ge=4, le=512)] = 40
    """N, along each axis."""
    time_step: Positive = 0.01
    """Of the integrator."""
    stride: Count = 100
    """Steps between snapshots."""
    burn_in: Whole = 2000
    """Steps discarded at the start of each member."""
    members: Annotated[Count, Field(le=4096)] = 128
    """Independent runs, integrated side by side."""
    snapshots: Count = 1_024_000
    """Over all members."""
    start: Literal["random", "paper"] = "random"
    """`random` draws N(0, 1) values. `paper` is Eq. 13, for one member of Lorenz-96."""

    @property
    def length(self) -> int:
        """Snapshots of each member."""
        return math.ceil(self.snapshots / self.members)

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


class Decorrelation(Section):
    duration: Annotated[Positive, Field(le=1e7)] = 25_000.0
    """Time units, over all members, of a separate run that is kept at every step. Files use their snapshots."""
    longest_lag: Annotated[Positive, Field(le=1000)] = 10.0
    """In time units. A decorrelation time that is not reached by then is left empty."""


class Lyapunov(Section):
    duration: Annotated[Positive, Field(le=1e6)] = 2000.0
    """Time units over which growth rates are averaged."""


class Rff(Section):
    estimators: EstimatorNames = ["dense", "equivariant", "mlp"]
    """Whose residuals to check, of those that are run."""
    rows: Annotated[Count, Field(ge=100)] = 16_000
    """How many test snapshots to use at most, spread over the block."""
    probes: SetOf[Annotated[Count, Field(le=32_000)]] = [250, 500, 750]
    """Probe counts. Each set is the start of the next."""
    lengthscales: SetOf[Positive] = [0.25, 0.5, 1.0]
    """As multiples of the median distance between observations."""
    penalties: SetOf[Positive] = [10.0**power for power in range(-3, 7)]
    """The ridge penalties to try."""
    folds: Annotated[Count, Field(ge=2, le=20)] = 5
    """Contiguous folds of the cross-validation."""
    draws: Annotated[Count, Field(ge=100, le=10_000)] = 1000
    """Draws of the multiplier bootstrap."""
    alpha: Share = 0.05
    """The chance that noise alone makes any probe of one setting significant."""
    block_rows: WordOr[Literal["auto"], Count] = "auto"
    """Rows that share a multiplier. `auto` follows the residual's autocorrelation time; 1 is the paper's test."""


class Sweep(Section):
    estimator: Literal["mlp", "equivariant", "dense"]
    varied: Literal["snapshots", "width", "steps"]
    factors: SetOf[Positive]
    forcings: Forcings = "all"

    @model_validator(mode="after")
    def _data_exists(self) -> Self:
        if self.varied == "snapshots" and max(self.factors) > 1000:
            raise ValueError("factors multiply blocks.fitting: they are not numbers of snapshots")
        return self


class Diagnostics(Section):
    cells: Cells = "representative"
    """Where the RFF check runs and where `equivariant` or `dense` is challenged. Sweeps of `mlp` use the last."""
    tolerance: Share = 0.01
    """Structure remains if more than this share of a residual's variance can be explained."""
    decorrelation: Decorrelation = Decorrelation()
    """Table 1 and Figure 5."""
    lyapunov: Lyapunov = Lyapunov()
    """The Lyapunov spectrum and the Kaplan–Yorke dimension."""
    rff: Rff = Rff()
    """The residual check by random Fourier features (Table 2)."""
    saturation: list[Sweep] = [
        Sweep(estimator="equivariant", varied="steps", factors=[1.5]),
        Sweep(estimator="dense", varied="steps", factors=[1.5]),
        Sweep(estimator="equivariant", varied="steps", factors=[0.25], forcings=[8]),
        Sweep(estimator="equivariant", varied="snapshots", factors=[0.03]),
        Sweep(estimator="equivariant", varied="width", factors=[0.5]),
        Sweep(estimator="mlp", varied="snapshots", factors=[0.03, 0.2]),
        Sweep(estimator="mlp", varied="width", factors=[0.25, 0.5]),
    ]
    """Figure 2. Each sweep refits with `snapshots`, `width` or `steps` multiplied by each of its factors,
    at those of its `forcings` that are in the study. The longest `steps` fit challenges the map's network."""


class Robustness(Section):
    extra_seeds: Annotated[Whole, Field(ge=1, le=100)] = 2
    """Further training seeds of each network, on the same data."""
