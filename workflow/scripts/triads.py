from recov.outputs.context import read_table
from recov.outputs.triads import triads
from recov.study.job import measured
from recov.study.publishing_job import publishing

with publishing(snakemake) as (context, publish):
    publish(triads(context, dict(measured(snakemake.input.attribution)), read_table(snakemake.input.maps)))
