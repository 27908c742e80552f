from pathlib import Path

from recov.progress import Monitor
from recov.report.page import write_report
from recov.study import gather
from recov.study.job import Job


def main(job: Job, monitor: Monitor) -> None:
    files = [Path(name) for folder in job.inputs["published"] for name in gather.record(folder)["outputs"]]
    records = [gather.record(folder) for folder in job.inputs["fits"]]
    write_report(gather.results(job), files, job.settings["study"], records)
