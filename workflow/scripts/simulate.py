from pathlib import Path

from recov.pipeline.simulation import into_store
from recov.study.job import running
from recov.systems import Ensemble

with running(snakemake) as job:
    into_store(job.setting("ensemble", Ensemble), Path(snakemake.output.snapshots), job.monitor)
