"""Summaries, blocks and scores on disk.

In formats 1 and 2, a block had the field, every cutoff's observation and every target side by side.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from recov.grid import ring
from recov.sampling.blocks import Affine, Block, Blocks, Scaling
from recov.sampling.split import Split
from recov.sampling.summary import DataSummary
from recov.scoring import NOT_APPLICABLE, Failure, Fit, Scores
from recov.storage import archives, trees
from recov.tasks import Question, Task

ABSENT = -1


def save_summary(path: Path, summary: DataSummary) -> None:
    archives.save(path, {"survey": json.dumps(asdict(summary))})


def load_summary(path: Path) -> DataSummary:
    return DataSummary(**json.loads(str(archives.load(path)["survey"])))


def load_blocks(path: Path) -> Blocks | None:
    """As `trees.save` wrote them. There are none if no cell can be scored."""
    arrays = archives.load(path)
    return (
        trees.decoded(Blocks, trees.structure_of(arrays), arrays) if trees.STRUCTURE in arrays else old_blocks(arrays)
    )


def save_fit(path: Path, fit: Fit) -> None:
    about = {name: value for name, value in fit._asdict().items() if name not in ("outcome", "by_variable")}
    stacked = map(np.stack, zip(*fit.by_variable, strict=True))
    variables = {f"by_variable.{name}": own for name, own in zip(Scores._fields, stacked, strict=False)}
    archives.save(path, {"about": json.dumps(about), **fit.outcome._asdict(), **variables})


def load_fit(path: Path) -> Fit:
    """Before format 3, a file held the outcome alone, with no widening."""
    arrays, outcome = archives.load(path), NOT_APPLICABLE
    about = json.loads(str(arrays["about"])) if "about" in arrays else {"dataset": "", "estimator": "", "sizes": {}}
    if "error" in arrays:
        arrays.setdefault("widening", np.ones(len(arrays["cells"])))
        by_variable = zip(*(arrays.get(f"by_variable.{name}", ()) for name in Scores._fields), strict=True)
        scores = Scores(*(arrays[name] for name in Scores._fields))
        return Fit(outcome=scores, by_variable=tuple(Scores(*own) for own in by_variable), **about)
    if "reason" in arrays:
        outcome = Failure(arrays["cells"], str(arrays["reason"]))
    return Fit(outcome=outcome, **about)


def old_task(arrays: Mapping[str, Any], sites: int) -> Task:
    """Format 1 has no question: it is the paper's, on `sites` sites."""
    asked = json.loads(str(arrays.get("question", "{}")))
    return Task(ring(asked.pop("sites", sites)), Question(**asked))


def old_places(task: Task) -> tuple[np.ndarray, np.ndarray]:
    """The old column of each (level, value) of the observation, and of the target."""
    observation, target, sites = task.observation, task.target, task.grid.size
    k_cut, values = np.array(task.cutoffs)[:, None], np.arange(observation.width)
    if observation.NESTED:
        observed = np.tile(values if observation.IS_FIELD else sites + values, (len(k_cut), 1))
        first = observed.max() + 1
    else:
        ends = sites + np.cumsum(list(observation.counts))
        observed, first = np.where(values < k_cut, ends[: len(k_cut), None] - k_cut + values, ABSENT), ends[-1]
    values = np.arange(len(target.cells(task.cutoffs[0])))
    if not target.follows_cutoff:
        return observed, np.tile(values if target.IS_FIELD else first + values, (len(k_cut), 1))
    if target.WHOLE:
        return observed, first + sites * np.arange(len(k_cut))[:, None] + values
    return observed, np.where(values <= 2 * k_cut, first + k_cut**2 + values, ABSENT)


def old_scaling(arrays: Mapping[str, Any], task: Task) -> Scaling:
    mean, scale = np.r_[arrays["mean"], 0], np.r_[arrays["scale"], 0]
    if task.question.is_the_papers:
        return Scaling.of_field(Affine(arrays["mean"], arrays["scale"]))
    field, observed, target = (Affine(mean[at], scale[at]) for at in (slice(task.grid.size), *old_places(task)))
    return Scaling(field, observed, target)


def old_blocks(arrays: Mapping[str, Any]) -> Blocks:
    """Their rows' times were not kept, so each block counts as a run."""
    task, parts = old_task(arrays, arrays["test"].shape[1]), [arrays[name] for name in Blocks._fields[1:]]
    scaling, sites, norms = old_scaling(arrays, task), task.grid.size, task.grid.norms
    blocks = [Block(task, scaling, part[:, :sites]) for part in parts]
    if task.target.NEEDS == "given":
        given = Affine(scaling.target.mean[0] / norms, scaling.target.scale[0] / norms)
        blocks = [Block(task, scaling, part[:, :sites], None, part[:, -sites:], given) for part in parts]
    fitting, validation, test = (np.c_[np.full(len(part), run), range(len(part))] for run, part in enumerate(parts))
    return Blocks(Split(fitting, validation, test, 1, float(arrays["memory"])), *blocks)
