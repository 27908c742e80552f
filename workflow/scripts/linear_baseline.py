from recov.progress import Monitor
from recov.storage import models
from recov.study import gather
from recov.study.job import Job
from recov.tables.refits import linear_baseline


def main(job: Job, monitor: Monitor) -> None:
    calibration = {}
    for folder in job.inputs["fits"]:
        [(_, model)] = models.load_predictor(folder).models
        calibration[gather.dataset(folder)] = model["calibration"]
    results = gather.results(job)
    cells = job.settings["cells"]
    results.write_tables(linear_baseline=linear_baseline(results.read_table("maps"), calibration, cells))
