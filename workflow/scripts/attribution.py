from recov.diagnostics.attribution import term_shares
from recov.progress import Monitor
from recov.storage import archives, blocks, models
from recov.study.job import MEASURED, Job


def main(job: Job, monitor: Monitor) -> None:
    [(_, model)] = models.load_predictor(job.input("fit")).models
    test = blocks.load_test(job.input("blocks") / blocks.NAME)
    archives.save(job.folder / MEASURED, term_shares(model, test))
