from recov.bootstrap import Bootstrap
from recov.figures import fits as figures
from recov.progress import Monitor
from recov.scores import Scores
from recov.study import gather
from recov.study.job import Job
from recov.tables import residuals


def main(job: Job, monitor: Monitor) -> None:
    settings = job.settings
    held, rivals = gather.fits(job.inputs["held"]), gather.fits(job.inputs["rivals"])
    contests = [
        (*fit, name, rival.outcome)
        for fit, name, rival in zip(held, settings["names"], rivals, strict=True)
        if isinstance(fit.outcome, Scores) and isinstance(rival.outcome, Scores)
    ]
    table = residuals.challenger(contests, Bootstrap(**settings["bootstrap"]), settings["tolerance"])
    results = gather.results(job)
    results.write_tables(challenger=table)
    results.write_figures(challenger=figures.challenger(table, settings["tolerance"]))
