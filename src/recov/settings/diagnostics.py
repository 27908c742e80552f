"""Settings of the checks that say how far to trust a map."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from recov.settings.fields import Cells, Count, EstimatorName, Forcings, Positive, Section, SetOf, Share, Whole, WordOr


class Decorrelation(Section):
    duration: Annotated[Positive, Field(le=1e7)] = 25_000.0
    """Time units, over all members, of a separate run that is kept at every step. Files use their snapshots."""
    longest_lag: Annotated[Positive, Field(le=1000)] = 10.0
    """In time units. A decorrelation time that is not reached by then is left empty."""


class Lyapunov(Section):
    duration: Annotated[Positive, Field(le=1e6)] = 2000.0
    """Time units over which growth rates are averaged."""


class Rff(Section):
    estimators: SetOf[EstimatorName] = ["dense", "equivariant", "mlp"]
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
