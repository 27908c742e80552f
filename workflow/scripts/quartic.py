from pathlib import Path

from recov.outputs.context import read_table
from recov.outputs.quartic import quartics
from recov.storage.intermediates import load_blocks, load_summary
from recov.study.publishing_job import publishing

with publishing(snakemake) as (context, publish):
    labels = [load_summary(Path(path)).label for path in snakemake.input.summaries]
    blocks = (load_blocks(Path(path)) for path in snakemake.input.blocks)
    publish(quartics(context, read_table(snakemake.input.maps), zip(labels, blocks, strict=True)))
