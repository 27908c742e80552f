from pathlib import Path

from recov.outputs.checks import linear_baseline
from recov.outputs.context import read_table
from recov.storage import predictors
from recov.study.publishing_job import fits_in, publishing

with publishing(snakemake) as (context, publish):
    fitted = [predictors.load(Path(path)) for path in snakemake.input.predictors]
    fits = zip(fits_in(snakemake.input.scores), fitted, strict=True)
    publish(linear_baseline(context, read_table(snakemake.input.maps), fits))
