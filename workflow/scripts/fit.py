from recov.fitting import fit_and_score
from recov.progress import Monitor
from recov.storage import blocks, models
from recov.study.job import Job


def main(job: Job, monitor: Monitor) -> None:
    name = job.settings["estimator"]
    data = blocks.load(job.input("blocks") / blocks.NAME)
    cells = [(k, k_cut) for k, k_cut in job.settings["cells"] or data.question.cells()]
    model, outcome = fit_and_score(name, job.settings["options"], data, cells, monitor)
    models.save_fit(job.folder, name, data, model, outcome)
