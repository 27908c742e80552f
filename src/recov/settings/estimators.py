"""Settings of the estimators. A section's fields are the keywords of that estimator's `fit`."""

from typing import Annotated

from pydantic import Field

from recov.settings.fields import Cells, Count, Positive, Section, Whole


class Linear(Section):
    pass


class Triad(Section):
    cubic_terms: Annotated[Whole, Field(le=2000)] = 48
    """A mode gets its cubic products up to the cutoff at which they would outnumber this. 0 for none."""
    highest_mode: Count = 64
    """Higher modes are skipped: the cost grows as the cube of this."""


class Equivariant(Section):
    width: Annotated[Count, Field(le=512)] = 16
    """Channels at each site."""
    layers: Annotated[Count, Field(le=64)] = 9
    """Refinements of the running guess."""
    steps: Count = 8000
    """AdamW steps. More steps give tighter maps."""
    batch_size: Annotated[Count, Field(le=2**16)] = 40
    """Snapshots in a step, each seen at one cutoff."""
    learning_rate: Positive = 8e-3
    """The peak rate."""


class Rewind(Section):
    cutoffs: Annotated[Count, Field(le=16)] = 4
    """How many of the highest cutoffs to serve, with one job each."""
    particles: Annotated[Count, Field(ge=16, le=2**14)] = 128
    """Candidate states for each snapshot. Above 128, it is rounded down to a multiple of that."""
    levels: Annotated[Count, Field(ge=6, le=2000)] = 48
    """Rounds of weighing and moving them, each looking further back in time."""


class Dense(Section):
    width: Annotated[Count, Field(le=4096)] = 64
    """Units in each of its three layers."""
    steps: Count = 8000
    """AdamW steps."""
    batch_size: Annotated[Count, Field(le=2**16)] = 256
    """Snapshots in a step."""
    learning_rate: Positive = 3e-3
    """The peak rate."""


class Mlp(Section):
    cells: Cells = "representative"
    """One job each: a list of [k, k_cut], `all`, or `representative` for the four of Table 2."""
    width: Annotated[Count, Field(le=2**14)] = 256
    """Units in the hidden layer."""
    steps: Count = 20_000
    """Adam steps."""
    batch_size: Annotated[Count, Field(le=2**20)] = 512
    """Snapshots in a step."""
    learning_rate: Positive = 5e-3
    """Where the cosine decay starts."""
    final_learning_rate: Positive = 1e-4
    """Where it ends."""
    lbfgs_iterations: Whole = 0
    """Full-batch iterations after Adam, kept only if validation improves."""
    exact_gelu: bool = False
    """The erf form of GELU, as in PyTorch, in place of the faster tanh form."""
