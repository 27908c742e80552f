from recov.progress import Monitor
from recov.sizing import fit_sized
from recov.storage import models, surveys
from recov.study.job import Job


def main(job: Job, monitor: Monitor) -> None:
    survey = surveys.load(job.input("record"))
    blocks = surveys.load_blocks(job.input("record"), survey)
    model, outcome = fit_sized(survey=survey, blocks=blocks, monitor=monitor, **job.settings["fit"])
    models.save_fit(job.folder, job.settings["estimator"], blocks, model, outcome)
