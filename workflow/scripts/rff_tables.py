from recov.outputs.checks import rff_tables
from recov.study.job import measured
from recov.study.publishing_job import publishing

with publishing(snakemake) as (context, publish):
    publish(rff_tables(context, measured(snakemake.input.checks)))
