from pathlib import Path

from recov.diagnostics.attribution import term_shares
from recov.storage import predictors
from recov.storage.intermediates import load_blocks
from recov.study.job import running

with running(snakemake) as job:
    found = term_shares(predictors.load(Path(snakemake.input.predictor)), load_blocks(Path(snakemake.input.blocks)))
    job.save_measured(snakemake.output.measured, found)
