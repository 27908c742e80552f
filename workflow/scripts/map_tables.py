from recov.bootstrap import Bootstrap
from recov.cells import all_cells
from recov.progress import Monitor
from recov.study import gather
from recov.study.job import Job
from recov.tables.maps import map_tables
from recov.tables.scored import Scored


def main(job: Job, monitor: Monitor) -> None:
    settings = job.settings
    cells = all_cells(settings["sites"])
    datasets = [Scored(dataset, cells, found) for dataset, found in gather.by_dataset(job.inputs["fits"]).items()]
    tables = map_tables(datasets, Bootstrap(**settings["bootstrap"]), settings["thresholds"])
    gather.results(job).write_tables(**tables)
