"""Fit an estimator to a user's record, at a size that suits how much the record holds."""

from collections.abc import Mapping
from typing import Any

from recov import suitability
from recov.blocks import Blocks
from recov.cells import Cell, representative
from recov.estimators import Model
from recov.fitting import fit_and_score
from recov.progress import Monitor
from recov.scores import Failure, Scores
from recov.survey import FITTING_SHARE, LITTLE_DATA_BELOW, Survey

AMPLE_VALUES = 1_000_000
"""With this many independent values, a network gets its configured size."""
TUNED_SITES = 40
QUICK = {"steps": 0.55, "batch_size": 1.6, "width": 0.75}
"""Factors for `equivariant` on a long record: nearly the configured size's score, in half the time."""
SHRINKAGE = {"steps": (0.4, 0.1), "layers": (0.1, 0.5)}
"""Each size is multiplied by a power of the record's share of ample values, and has a least factor."""


def fit_sized(
    name: str,
    options: Mapping[str, Any],
    survey: Survey,
    blocks: Blocks | None,
    *,
    cell: Cell | int | None = None,
    only_if_suited: bool = False,
    monitor: Monitor,
) -> tuple[Model | None, Scores | Failure | None]:
    """`cell` is one cell, the rank of a representative cell, or None for the whole map.

    There is no outcome if the fit does not apply to this record.
    """
    cells = survey.cells()
    if blocks is None or (only_if_suited and not suits(name, survey)):
        return None, None
    if isinstance(cell, int):
        cells = representative(cells)[cell : cell + 1]
    elif cell is not None:
        cells = [one for one in cells if one == tuple(cell)]
    return fit_and_score(name, sized(name, options, survey, blocks), blocks, cells, monitor) if cells else (None, None)


def suits(name: str, survey: Survey) -> bool:
    """With little data, choosing between estimators cell by cell loses more to noise than `triad` can add."""
    if not survey.question.is_the_papers:
        free = survey.coupled_targets or survey.question.aim.NEEDS == "given"  # which need not shift with the field
        return name in ("linear", suitability.network_for(survey.question), "dense" if free else "")
    if name == "triad":
        return survey.effective_snapshots >= LITTLE_DATA_BELOW
    return name == "equivariant" or bool(survey.coupled_targets)


def sized(name: str, options: Mapping[str, Any], survey: Survey, blocks: Blocks) -> dict[str, Any]:
    sites = blocks.question.sites
    share = min(1.0, survey.effective_snapshots * sites / AMPLE_VALUES)
    chosen = dict(options)
    for key, (power, least) in SHRINKAGE.items():
        if key in chosen:
            chosen[key] = max(1, round(chosen[key] * max(share**power, least)))
    if name in ("equivariant", "dense"):  # weight decay is what stops a short record being memorised
        chosen["least_decay"] = min(0.05 * (share**-0.5 - 1), 1.2)
    if name == "equivariant":  # every site is a sample, so a wide field needs fewer snapshots in a step
        if chosen["steps"] > QUICK["steps"] * options["steps"]:
            chosen |= {key: max(1, round(factor * options[key])) for key, factor in QUICK.items()}
        chosen["batch_size"] = min(chosen["batch_size"], max(4, chosen["batch_size"] * TUNED_SITES // sites))
        chosen["by_site"] = bool(survey.coupled_targets)
    if name == "triad":
        chosen["independent_rows"] = FITTING_SHARE * survey.effective_snapshots
    if name == "dense" and blocks.question.is_the_papers:
        top = max(survey.cells())[0]
        chosen["inputs"] = survey.coupled_inputs or list(range(top))
        chosen["targets"] = survey.coupled_targets or list(range(1, top + 1))
    return chosen
