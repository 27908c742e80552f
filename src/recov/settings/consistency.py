"""Refuse settings that are each sound but do not go together."""

from typing import Any

from recov.errors import InputError
from recov.estimators import estimator_type
from recov.options import option
from recov.sampling.split import Sizes, lay_out
from recov.settings.sections import Simulation
from recov.tasks import Task

MOST_VALUES_IN_BLOCKS = 2**29
MOST_VARIABLES = 4096


def require_consistent(study: Any) -> None:
    study.question.require_sense()
    for name in [] if study.estimators == "auto" else study.estimators:
        if reason := estimator_type(name).objection(study.question):
            raise _fault("estimators", f"{name} does not go with {study.observation} and {study.target}: {reason}")
    if "rewind" in study.estimators and (study.data or study.system != "lorenz96"):
        raise _fault("estimators", "rewind needs the equations of lorenz96")
    if "rewind" in study.estimators and "equivariant" not in study.estimators:
        raise _fault("estimators", "rewind refines equivariant, which must be named too")
    if study.data:
        _require_for_data(study)
    else:
        _require_for_system(study)


def _require_for_data(study: Any) -> None:
    needs = study.question.target_type.NEEDS
    if study.cases or study.system != "lorenz96" or study.parameters:
        raise ValueError("data: files take the place of a system, so system, parameters and cases cannot be set too")
    if needs == "tendency":
        raise _fault("target", f"{study.target} needs a system's equations. Store the term, and use the target given")
    for label, data in study.data.items():
        if (needs == "given") != bool(data.given or data.given_variable):
            keys = " or ".join(option(f"data.{label}.{key}") for key in ("given", "given_variable"))
            raise _fault("target", f"the target given goes with {keys}, and no other target does")


def _require_for_system(study: Any) -> None:
    task, system = study.task, study.outline
    task.require_sense()
    if task.target.NEEDS not in ("", *system.NEEDS_MET):
        lack = "no target of its own" if task.target.NEEDS == "given" else "hidden variables in its tendency"
        raise _fault("target", f"{study.target} does not go with the system {study.system_label}, which has {lack}")
    if system.grid.is_ring and system.variables > MOST_VARIABLES:
        raise _fault("parameters", f"the system has more variables than the limit of {MOST_VARIABLES:,}")
    if study.simulation.start == "paper" and study.system != "lorenz96":
        raise _fault("simulation.start", "paper is for lorenz96")
    for key, choice in {"mlp.cells": study.mlp.cells, "diagnostics.cells": study.diagnostics.cells}.items():
        for k, k_cut in choice if isinstance(choice, list) else ():
            _require_cell(key, task, k, k_cut)
    if sizes := study.sizes:
        _require_room("blocks", study.simulation, sizes, task.grid.size)
        factors = [max(sweep.factors) for sweep in study.diagnostics.saturation if sweep.varied == "snapshots"]
        largest = sizes._replace(fitting=round(max([1, *factors]) * sizes.fitting))
        _require_room("diagnostics.saturation", study.simulation, largest, task.grid.size)


def _require_cell(key: str, task: Task, k: int, k_cut: int) -> None:
    if k > task.grid.top:
        raise _fault(key, f"k = {k} is past the highest mode, {task.grid.top}, for simulation.sites")
    if k_cut not in task.cutoffs or k not in task.modes(k_cut):
        rule = "with 0 <= k_cut < k" if task.question.is_the_papers else f"of this map, such as {[*task.cells()[-1]]}"
        raise _fault(key, f"a cell is [k, k_cut] {rule}, and {[k, k_cut]} is not")


def _require_room(key: str, simulation: Simulation, sizes: Sizes, points: int) -> None:
    if sum(sizes) * points > MOST_VALUES_IN_BLOCKS:
        raise _fault(key, f"snapshots × sites is past the limit of {MOST_VALUES_IN_BLOCKS:,}")
    try:
        lay_out([simulation.length] * simulation.members, sizes, gap=1)
    except InputError as error:
        raise _fault(key, f"{error}. Raise simulation.snapshots or shrink the blocks") from None


def _fault(key: str, message: str) -> ValueError:
    return ValueError(f"{option(key)}: {message}")
