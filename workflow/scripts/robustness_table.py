from recov.outputs.refits import robustness
from recov.study.publishing_job import fits_in, publishing

with publishing(snakemake) as (context, publish):
    publish(robustness(context, fits_in(snakemake.input.scores), fits_in(snakemake.input.refits)))
