from recov.figures.maps import beside_the_paper, onset_curves, recoverability_maps
from recov.progress import Monitor
from recov.study import gather
from recov.study.job import Job
from recov.tables.comparison import paper_comparison


def main(job: Job, monitor: Monitor) -> None:
    results = gather.results(job)
    read = results.read_table
    comparison = paper_comparison(*map(read, ("maps", "summary", "monotonicity", "decorrelation")))
    results.write_tables(paper_comparison=comparison)
    results.write_figures(
        figure3_maps=recoverability_maps(read("maps"), read("lyapunov")),
        figure4_onset=onset_curves(read("onset")),
        paper_comparison=beside_the_paper(comparison),
    )
