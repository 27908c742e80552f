import pandas as pd

from recov.progress import Monitor
from recov.storage import archives
from recov.study import gather
from recov.study.job import MEASURED, Job
from recov.tables.residuals import rff


def main(job: Job, monitor: Monitor) -> None:
    checked = []
    for folder in job.inputs["checks"]:
        if found := archives.load(folder / MEASURED):
            settings = gather.record(folder)["settings"]
            checked.append(pd.DataFrame({name: settings[name] for name in ("dataset", "F", "estimator")} | found))
    gather.results(job).write_tables(**rff(checked, job.settings["tolerance"]))
