"""What a user's record can support."""

from dataclasses import dataclass, field
from typing import Any

from recov.cells import Cell
from recov.question import Question

FITTING_SHARE, VALIDATION_SHARE, TEST_SHARE = 0.68, 0.1, 0.2
LITTLE_DATA_BELOW = 200
ROUND_OFF = "not estimable: the mode holds only round-off"
CONSTANT = "not estimable: the target does not vary above round-off"


@dataclass
class Survey:
    label: str
    sources: list[str]
    snapshots: int
    runs: int
    sites: int
    mean: float
    std: float
    round_off: float
    energy: list[float]
    """Each mode's variance."""
    notes: list[str]
    """What was decided, in words."""
    cautions: list[str] = field(default_factory=list)
    """Reasons to doubt the map."""
    effective_snapshots: float = 0
    memory: list[float | None] = field(default_factory=list)
    """Each mode's, in snapshots."""
    unscored: list[str] = field(default_factory=list)
    """For each mode, why it is not a target, or nothing."""
    cutoffs: list[int] = field(default_factory=list)
    coupled_targets: list[int] = field(default_factory=list)
    coupled_inputs: list[int] = field(default_factory=list)
    """See `symmetry.Coupled`."""
    asked: dict[str, Any] = field(default_factory=dict)
    """The observation, the target and the shells' width."""
    constant: list[list[int]] = field(default_factory=list)
    """Cells whose target does not vary, where that is not a mode."""

    @property
    def question(self) -> Question:
        return Question(self.sites, **self.asked)

    def cells(self) -> list[Cell]:
        """Those that can be scored."""
        return [cell for cell, reason in self.reasons().items() if not reason]

    def reasons(self) -> dict[Cell, str]:
        """For every cell, why it has no score, or nothing."""
        cells = self.question.cells(self.cutoffs)
        if self.question.aim.values is None:
            return {cell: self.unscored[cell[0]] for cell in cells}
        shared = min(self.unscored[1:], key=lambda reason: (bool(reason), reason == ROUND_OFF))
        return dict.fromkeys(cells, shared) | {(k, k_cut): CONSTANT for k, k_cut in self.constant}
