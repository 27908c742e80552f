from recov.fitting import fit_and_score
from recov.progress import Monitor
from recov.scores import Failure
from recov.storage import blocks, models, outcomes
from recov.study.job import Job


def main(job: Job, monitor: Monitor) -> None:
    data = blocks.load(job.input("blocks") / blocks.NAME)
    model, outcome = None, None
    if not isinstance(outcomes.load(job.input("base") / outcomes.NAME), Failure):  # which is reported already
        [(_, base)] = models.load_predictor(job.input("base")).models
        cells = list(map(tuple, job.settings["cells"]))
        model, outcome = fit_and_score("rewind", job.settings["options"] | {"base": base}, data, cells, monitor)
    models.save_fit(job.folder, "rewind", data, model, outcome)
