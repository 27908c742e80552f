from recov.diagnostics import lyapunov
from recov.study.job import running
from recov.systems import Ensemble

with running(snakemake) as job:
    found = lyapunov.measure(job.setting("ensemble", Ensemble), **job.settings["options"])
    job.save_measured(snakemake.output.measured, found)
