"""What a dataset holds, and what it can support."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from recov.grid import Grid
from recov.snapshots import GIVEN
from recov.tasks import Question, Task
from recov.tasks.cells import Cell

LITTLE_DATA_BELOW = 200
ROUND_OFF = "not estimable: the mode holds only round-off"
CONSTANT = "not estimable: the target does not vary above round-off"


@dataclass(frozen=True)
class DataSummary:
    """Its fields are those of `recov inspect --json`."""

    label: str
    sources: list[str]
    snapshots: int
    runs: int
    sites: int
    mean: float
    std: float
    round_off: float
    energy: list[float]
    """Each mode's variance. Like the mean, the standard deviation and the round-off, it is the first variable's."""
    notes: list[str]
    """What was decided, in words."""
    cautions: list[str] = field(default_factory=list)
    """Reasons to doubt the map."""
    effective_snapshots: float = 0
    memory: list[float | None] = field(default_factory=list)
    """Each mode's autocorrelation time, in snapshots."""
    unscored: list[str] = field(default_factory=list)
    """For each mode, why it is not a target, or nothing."""
    cutoffs: list[int] = field(default_factory=list)
    coupled_targets: list[int] = field(default_factory=list)
    coupled_inputs: list[int] = field(default_factory=list)
    """See `symmetry.Coupled`."""
    asked: dict[str, Any] = field(default_factory=dict)
    """The fields of the `Question`."""
    constant: list[list[int]] = field(default_factory=list)
    """Cells whose target does not vary, where that is not a mode."""
    shape: list[int] = field(default_factory=list)
    """Of the grid."""
    variables: list[str] = field(default_factory=list)
    removed: str = ""
    """A sentence on any cycle, trend or means that were taken away."""
    obstacles: list[str] = field(default_factory=list)
    """The cautions for which a map is refused, since its scores could be false."""
    lengths: list[float] | None = None
    bounded: list[int] = field(default_factory=list)
    """Of the grid."""
    energies: list[list[float]] = field(default_factory=list)
    """`energy` for every variable."""
    axes: list[str] = field(default_factory=list)
    """The names of the axes of space."""
    given_variables: list[str] = field(default_factory=lambda: [GIVEN])
    position: dict[str, Any] = field(default_factory=dict)
    """The axis and the coordinate, for one map among several along an axis."""

    @property
    def worth(self) -> str:
        """`effective_snapshots` in words."""
        count = round(self.effective_snapshots)
        return "about 1 independent snapshot" if count == 1 else f"about {count:,} independent snapshots"

    @cached_property
    def task(self) -> Task:
        shape, lengths = tuple(self.shape or [self.sites]), tuple(self.lengths) if self.lengths else None
        grid = Grid(shape, lengths, tuple(self.bounded), len(self.variables) or 1)
        return Task(grid, Question(**self.asked), len(self.given_variables))

    @property
    def targets(self) -> list[str]:
        """The names of the variables that are scored."""
        return self.task.target.names(self.variables or ["x"], self.given_variables)

    @cached_property
    def cells(self) -> list[Cell]:
        """Those that can be scored."""
        return [cell for cell, reason in self.reasons.items() if not reason]

    @cached_property
    def reasons(self) -> dict[Cell, str]:
        """For every cell, why it has no score, or nothing."""
        cells = self.task.cells(self.cutoffs)
        if self.task.target.IS_FIELD:
            return {cell: self.unscored[cell[0]] for cell in cells}
        shared = min(self.unscored[1:], key=lambda reason: (bool(reason), reason == ROUND_OFF))
        return dict.fromkeys(cells, shared) | {(k, k_cut): CONSTANT for k, k_cut in self.constant}
