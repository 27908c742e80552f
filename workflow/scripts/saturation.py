from recov.outputs.refits import saturation
from recov.study.publishing_job import fits_in, publishing

with publishing(snakemake) as (context, publish):
    publish(saturation(context, fits_in(snakemake.input.scores), fits_in(snakemake.input.sweeps)))
