from pathlib import Path

from recov.diagnostics.rff.cells import RffRequest, check_cells
from recov.storage import predictors
from recov.storage.intermediates import load_blocks, load_fit
from recov.study.job import running

with running(snakemake) as job:
    fit, predictor = load_fit(Path(snakemake.input.scores)), predictors.load(Path(snakemake.input.predictor))
    blocks = load_blocks(Path(snakemake.input.blocks))
    found = check_cells(job.setting("check", RffRequest), fit, predictor, blocks, job.monitor)
    job.save_measured(snakemake.output.measured, found)
