from recov.figures.comparison import beside_the_paper
from recov.figures.maps import by_cutoff, recoverability_maps
from recov.figures.onset import onset_curves
from recov.progress import Monitor
from recov.study import gather
from recov.study.job import Job
from recov.tables.comparison import paper_comparison


def main(job: Job, monitor: Monitor) -> None:
    results = gather.results(job)
    read = results.read_table
    maps, others = read("maps"), map(read, ("summary", "monotonicity", "decorrelation"))
    comparison = paper_comparison(maps, *others, comparable=job.settings["comparable"])
    results.write_tables(paper_comparison=comparison)
    results.write_figures(
        figure3_maps=recoverability_maps(maps, read("lyapunov")),
        by_cutoff=by_cutoff(maps),
        figure4_onset=onset_curves(read("onset")),
        paper_comparison=beside_the_paper(comparison),
    )
