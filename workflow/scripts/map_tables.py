from pathlib import Path

from recov.outputs.map_tables import map_tables
from recov.storage.intermediates import load_summary
from recov.study.publishing_job import fits_in, publishing

with publishing(snakemake) as (context, publish):
    summaries = [load_summary(Path(path)) for path in snakemake.input.summaries]
    publish(map_tables(context, summaries, fits_in(snakemake.input.scores)))
