from pathlib import Path

from recov.errors import InputError
from recov.progress import Monitor
from recov.reading.sources import read_record
from recov.storage import surveys
from recov.study.fingerprint import content_fingerprint
from recov.study.job import Job
from recov.surveying import prepare


def main(job: Job, monitor: Monitor) -> None:
    settings = job.settings
    files, given = (list(map(Path, settings[role])) for role in ("files", "given"))
    record = read_record(files, given=given or None, monitor=monitor, **settings["options"])
    if content_fingerprint(files + given) != settings["content"]:
        raise InputError("The files changed after this job was planned. Run the workflow again.")
    surveys.save(job.folder, *prepare(record._replace(label=settings["dataset"]), settings["asked"]))
