from recov.diagnostics.rff.cells import check_cells
from recov.progress import Monitor
from recov.scores import Scores
from recov.storage import archives, blocks, models, outcomes
from recov.study.job import MEASURED, Job


def main(job: Job, monitor: Monitor) -> None:
    settings, found = job.settings, {}
    scores = outcomes.load(job.input("fit") / outcomes.NAME)
    if isinstance(scores, Scores):  # a failed fit has no residual
        fitted = models.load_predictor(job.input("fit"))
        test = blocks.load_test(job.input("blocks") / blocks.NAME)
        spread = test[:: max(1, len(test) // settings["rows"])][: settings["rows"]]
        found = check_cells(
            fitted.predict, fitted.question, scores, spread, settings["cells"], settings["options"], monitor
        )
    archives.save(job.folder / MEASURED, found)
