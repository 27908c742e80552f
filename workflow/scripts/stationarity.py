from pathlib import Path

from recov.diagnostics.stationarity import by_thirds
from recov.pipeline.simulated import stored_snapshots
from recov.study.job import running
from recov.systems import Ensemble

with running(snakemake) as job:
    snapshots = stored_snapshots(Path(snakemake.input.snapshots), job.dataset, job.setting("ensemble", Ensemble))
    job.save_measured(snakemake.output.measured, by_thirds(snapshots))
