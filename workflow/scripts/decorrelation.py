from pathlib import Path

from recov.diagnostics import decorrelation
from recov.pipeline.simulated import stored_snapshots
from recov.study.job import running
from recov.systems import Ensemble

with running(snakemake) as job:
    if ensemble := job.setting("ensemble", Ensemble):
        found = decorrelation.of_system(ensemble, **job.settings["options"])
    else:
        found = decorrelation.of_snapshots(stored_snapshots(Path(snakemake.input.snapshots), job.dataset, None))
    job.save_measured(snakemake.output.measured, found)
