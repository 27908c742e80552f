from pathlib import Path

from recov.outputs.context import Context
from recov.report.page import write_report
from recov.study.job import running
from recov.study.store import read_json

with running(snakemake) as job:
    files = [Path(name) for record in snakemake.input.published for name in read_json(record)["outputs"]]
    fits = [read_json(record) for record in snakemake.input.fits]
    write_report(
        Path(snakemake.output.page).parent, job.setting("context", Context), files, job.settings["config"], fits
    )
