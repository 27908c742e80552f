from recov.bootstrap import Bootstrap
from recov.figures import fits as figures
from recov.progress import Monitor
from recov.study import gather
from recov.study.job import Job
from recov.tables import refits


def main(job: Job, monitor: Monitor) -> None:
    fits, size = gather.fits(job.inputs["fits"]), job.settings["group"]
    groups = []
    for start in range(0, len(fits), size):
        *by_seed, half_step = fits[start : start + size]
        groups.append((half_step.dataset, half_step.estimator, [fit.outcome for fit in by_seed], half_step.outcome))
    table = refits.robustness(groups, Bootstrap(**job.settings["bootstrap"]))
    results = gather.results(job)
    results.write_tables(robustness=table)
    results.write_figures(robustness=figures.robustness(table))
