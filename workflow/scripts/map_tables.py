from recov.bootstrap import Bootstrap
from recov.progress import Monitor
from recov.storage import blocks
from recov.study import gather
from recov.study.job import Job
from recov.survey import CONSTANT
from recov.tables.maps import map_tables
from recov.tables.scored import Scored


def main(job: Job, monitor: Monitor) -> None:
    settings, fits, datasets = job.settings, gather.by_dataset(job.inputs["fits"]), []
    for folder in job.inputs["blocks"]:
        dataset, (question, scaling) = gather.dataset(folder), blocks.load_design(folder / blocks.NAME)
        cells = scaling.varying(question, question.cells())
        constant = dict.fromkeys(sorted(set(question.cells()) - set(cells)), CONSTANT)
        datasets.append(Scored(dataset, question, cells, fits[dataset], constant))
    tables = map_tables(datasets, Bootstrap(**settings["bootstrap"]), settings["thresholds"])
    gather.results(job).write_tables(**tables)
