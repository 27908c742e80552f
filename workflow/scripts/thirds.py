from recov.figures import dynamics as figures
from recov.progress import Monitor
from recov.study import gather
from recov.study.job import Job
from recov.tables import dynamics as tables


def main(job: Job, monitor: Monitor) -> None:
    thirds = gather.measured(job.inputs["stationarity"])
    results = gather.results(job)
    results.write_tables(stationarity=tables.stationarity(thirds))
    results.write_figures(figure1_stationarity=figures.stationarity(thirds))
