from pathlib import Path

from recov.errors import InputError
from recov.reading.sources import read_snapshots
from recov.storage import trees
from recov.study.fingerprint import content_fingerprint
from recov.study.job import running

with running(snakemake) as job:
    reading = job.settings["reading"]
    snapshots = read_snapshots(label=job.dataset, monitor=job.monitor, **reading)
    if content_fingerprint([Path(name) for name in reading["files"] + reading["given"]]) != job.settings["content"]:
        raise InputError("The files changed after this job was planned. Run the workflow again.")
    trees.save(Path(snakemake.output.snapshots), snapshots)
