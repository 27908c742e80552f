"""Refuse settings that are each sound but do not go together."""

from typing import TYPE_CHECKING

from recov import suitability
from recov.errors import InputError
from recov.layout import lay_out
from recov.question import Question
from recov.settings.simulation import BlockSizes

if TYPE_CHECKING:
    from recov.settings.study import Settings

MOST_VALUES_IN_BLOCKS = 2**29
MOST_VARIABLES = 4096
ANY_RING = 720
"""Stands for the sites of a file that is yet to be read."""


def require_for_data(study: "Settings") -> None:
    if study.cases or study.system != "lorenz96" or study.parameters:
        raise ValueError("data: files take the place of a system, so system, parameters and cases cannot be set too")
    question = Question(ANY_RING, study.observation, study.target)
    _require_sense(study, question)
    if question.aim.NEEDS == "tendency":
        raise ValueError(f"target: {study.target} needs a system's equations. Store the term, and use the target given")
    for label, data in study.data.items():
        if (question.aim.NEEDS == "given") != bool(data.given or data.given_variable):
            raise ValueError(f"data.{label}: set given or given_variable if, and only if, the target is given")
    if "rewind" in study.estimators:
        raise ValueError("estimators: rewind needs the equations of lorenz96, and cannot be used on files")
    if "mlp" in study.estimators and study.mlp.cells == "all":
        raise ValueError("mlp.cells: a file's cells are not known until it is read, so list those wanted")


def require_for_system(study: "Settings") -> None:
    question, system = study.question, study.system_parameters
    _require_sense(study, question)
    if question.aim.NEEDS not in ("", *system.NEEDS_MET):
        lack = "no target of its own" if question.aim.NEEDS == "given" else "hidden variables in its tendency"
        raise ValueError(f"target: {study.target} does not go with the system {study.label(None)}, which has {lack}")
    if system.variables(question.sites) > MOST_VARIABLES:
        raise ValueError(f"parameters: the system has more variables than the limit of {MOST_VARIABLES:,}")
    if study.simulation.start == "paper" and study.system != "lorenz96":
        raise ValueError("simulation.start: paper is for lorenz96")
    if "rewind" in study.estimators and (study.system != "lorenz96" or "equivariant" not in study.estimators):
        raise ValueError("estimators: rewind refines equivariant, which must be named too, and is for lorenz96 alone")
    for key, choice in {"mlp.cells": study.mlp.cells, "diagnostics.cells": study.diagnostics.cells}.items():
        for k, k_cut in choice if isinstance(choice, list) else ():
            _require_cell(key, question, k, k_cut)
    _require_room("blocks", study, study.blocks)
    for sweep in study.diagnostics.saturation:
        _require_room("diagnostics.saturation", study, study.swept(sweep, max(sweep.factors))[1].blocks)


def _require_sense(study: "Settings", question: Question) -> None:
    question.require_sense()
    for name in [] if study.estimators == "auto" else study.estimators:
        if reason := suitability.objection(name, question):
            raise ValueError(f"estimators: {reason}")


def _require_cell(key: str, question: Question, k: int, k_cut: int) -> None:
    if k > question.sites // 2:
        raise ValueError(f"{key}: k = {k} is past the highest mode, simulation.sites / 2 = {question.sites // 2}")
    if k_cut not in question.cutoffs or k not in question.modes(k_cut):
        rule = "with 0 <= k_cut < k" if question.is_the_papers else f"of this map, such as {list(question.cells()[-1])}"
        raise ValueError(f"{key}: a cell is [k, k_cut] {rule}, and {[k, k_cut]} is not")


def _require_room(key: str, study: "Settings", blocks: BlockSizes) -> None:
    simulation, sizes, width = study.simulation, blocks.model_dump(), study.question.width
    if sum(sizes.values()) * width > MOST_VALUES_IN_BLOCKS:
        columns = "sites" if width == simulation.sites else f"this question's {width:,} columns"
        raise ValueError(f"{key}: snapshots × {columns} is past the limit of {MOST_VALUES_IN_BLOCKS:,}")
    try:
        lay_out([simulation.length] * simulation.members, **sizes, gap=1)
    except InputError as error:
        raise ValueError(f"{key}: {error}. Raise simulation.snapshots or shrink the blocks") from None
