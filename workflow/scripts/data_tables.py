from recov.bootstrap import Bootstrap
from recov.progress import Monitor
from recov.storage import surveys
from recov.study import gather
from recov.study.job import Job
from recov.tables.maps import map_tables
from recov.tables.surveys import scored


def main(job: Job, monitor: Monitor) -> None:
    fits = gather.by_dataset(job.inputs["fits"])
    datasets = [scored(surveys.load(folder), fits[gather.dataset(folder)]) for folder in job.inputs["records"]]
    tables = map_tables(datasets, Bootstrap(**job.settings["bootstrap"]), job.settings["thresholds"])
    gather.results(job).write_tables(**tables)
