from recov.bootstrap import Bootstrap
from recov.cells import all_cells
from recov.progress import Monitor
from recov.study import gather
from recov.study.job import Job
from recov.tables.maps import map_tables


def main(job: Job, monitor: Monitor) -> None:
    settings = job.settings
    datasets = gather.scored(job.inputs["fits"], all_cells(settings["sites"]))
    tables = map_tables(datasets, Bootstrap(**settings["bootstrap"]), settings["thresholds"])
    gather.results(job).write_tables(**tables)
