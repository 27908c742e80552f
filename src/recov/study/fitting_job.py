"""What the scripts that fit an estimator share."""

from pathlib import Path
from typing import Any

from recov.pipeline.fitting import FitRequest, fit_and_score, refining
from recov.storage import intermediates, predictors
from recov.study.job import running
from recov.tasks.cells import Cell


def run_fit(snakemake: Any, cells: list[Cell] | None = None, *, base: str | None = None) -> None:
    """`cells` are those that the rule's wildcards name. `base` is a predictor for the estimator to refine."""
    with running(snakemake) as job:
        request = job.setting("fit", FitRequest)
        request = request._replace(cells=cells or request.cells)
        summary = intermediates.load_summary(Path(snakemake.input.summary))
        blocks = intermediates.load_blocks(Path(snakemake.input.blocks))
        if base is None:
            fit, predictor = fit_and_score(request, summary, blocks, job.monitor)
        else:
            fit, predictor = refining(request, predictors.load(Path(base)), summary, blocks, job.monitor)
        predictors.save(Path(snakemake.output.predictor), predictor)
        intermediates.save_fit(Path(snakemake.output.scores), fit)
