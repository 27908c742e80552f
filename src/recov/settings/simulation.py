"""Settings of a simulation, and of the blocks that are cut from it."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from recov.settings.fields import Count, Positive, Section, Whole

MOST_VALUES_IN_TRAJECTORY = 2**34


class Simulation(Section):
    sites: Annotated[Count, Field(ge=4, le=512)] = 40
    """N."""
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
