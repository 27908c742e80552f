from pathlib import Path

from recov.outputs.context import read_table
from recov.outputs.pictures import pictures
from recov.storage import predictors
from recov.storage.intermediates import load_blocks
from recov.study.publishing_job import publishing

with publishing(snakemake) as (context, publish):
    files = {Path(path).stem: Path(path) for path in snakemake.input.predictors}
    labels = [dataset.label for dataset in context.datasets if dataset.is_checked]
    datasets = (
        (label, predictors.load(files[label]), load_blocks(Path(path)))
        for label, path in zip(labels, snakemake.input.blocks, strict=True)
    )
    publish(pictures(context, read_table(snakemake.input.maps), read_table(snakemake.input.spectrum), datasets))
