from recov.figures.triads import triad_shares
from recov.progress import Monitor
from recov.study import gather
from recov.study.job import Job
from recov.tables.triads import triad_tables


def main(job: Job, monitor: Monitor) -> None:
    results = gather.results(job)
    tables = triad_tables(gather.measured(job.inputs["attribution"]), results.read_table("maps"))
    results.write_tables(**tables)
    results.write_figures(triads=triad_shares(tables["triads"], tables["triad_degrees"]))
