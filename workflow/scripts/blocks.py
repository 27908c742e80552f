from pathlib import Path

from recov.pipeline.simulated import stored_snapshots
from recov.sampling.preparation import prepare
from recov.sampling.split import Sizes
from recov.storage import intermediates, trees
from recov.study.job import running
from recov.systems import Ensemble
from recov.tasks import Question

with running(snakemake) as job:
    snapshots = stored_snapshots(Path(snakemake.input.snapshots), job.dataset, job.setting("ensemble", Ensemble))
    summary, blocks = prepare(snapshots, job.setting("question", Question), job.setting("sizes", Sizes))
    trees.save(Path(snakemake.output.blocks), blocks)
    intermediates.save_summary(Path(snakemake.output.summary), summary)
