from recov.outputs.dynamics import dynamics
from recov.study.job import measured
from recov.study.publishing_job import publishing

with publishing(snakemake) as (context, publish):
    correlations, spectra = dict(measured(snakemake.input.decorrelation)), dict(measured(snakemake.input.lyapunov))
    publish(dynamics(context, correlations, spectra))
