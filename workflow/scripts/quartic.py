import pandas as pd

from recov.bootstrap import Bootstrap
from recov.figures.quartic import quartic_closures
from recov.progress import Monitor
from recov.storage import blocks
from recov.study import gather
from recov.study.job import Job
from recov.tables.quartic import on_sites, quartics


def main(job: Job, monitor: Monitor) -> None:
    results, bootstrap = gather.results(job), Bootstrap(**job.settings["bootstrap"])
    maps, parts, samples = results.read_table("maps"), [], {}
    for folder, with_wilks in zip(job.inputs["blocks"], job.settings["with_wilks"], strict=True):
        dataset, data = gather.dataset(folder), blocks.load(folder / blocks.NAME)
        parts.append(quartics(dataset, data, maps, bootstrap, with_wilks=with_wilks))
        samples[dataset.label] = on_sites(data, data.test)
    table = pd.concat(parts)
    results.write_tables(quartic=table)
    results.write_figures(quartic=quartic_closures(table, samples))
