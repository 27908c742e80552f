from recov.outputs.refits import challenger
from recov.study.publishing_job import fits_in, publishing

with publishing(snakemake) as (context, publish):
    publish(challenger(context, fits_in(snakemake.input.scores), fits_in(snakemake.input.sweeps)))
