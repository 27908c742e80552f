from recov.bootstrap import Bootstrap
from recov.figures import fits as figures
from recov.progress import Monitor
from recov.study import gather
from recov.study.job import Job
from recov.tables import refits


def main(job: Job, monitor: Monitor) -> None:
    settings = job.settings
    points = [
        (fit.dataset, fit.estimator, varied, value, fit.outcome)
        for fit, (varied, value) in zip(gather.fits(job.inputs["fits"]), settings["points"], strict=True)
    ]
    table = refits.saturation(points, settings["cells"], Bootstrap(**settings["bootstrap"]))
    results = gather.results(job)
    results.write_tables(saturation=table)
    results.write_figures(figure2_saturation=figures.saturation(table))
