from recov.outputs.dynamics import thirds
from recov.study.job import measured
from recov.study.publishing_job import publishing

with publishing(snakemake) as (context, publish):
    publish(thirds(context, dict(measured(snakemake.input.stationarity))))
