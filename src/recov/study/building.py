"""The system that a job's settings describe."""

from pathlib import Path

from recov import systems
from recov.errors import InputError
from recov.study.fingerprint import content_fingerprint
from recov.study.job import Job
from recov.systems.base import System


def system_of(job: Job) -> System:
    system, files = systems.build(**job.settings["system"]), list(map(Path, job.settings.get("files", ())))
    if files and content_fingerprint(files) != job.settings["content"]:
        raise InputError(f"{files[0]} changed after this job was planned. Run the workflow again.")
    return system
