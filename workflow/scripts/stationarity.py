from recov.diagnostics.stationarity import by_thirds
from recov.progress import Monitor
from recov.storage import archives, trajectories
from recov.study.job import MEASURED, Job


def main(job: Job, monitor: Monitor) -> None:
    runs = trajectories.Trajectory(job.input("trajectory") / trajectories.NAME)
    archives.save(job.folder / MEASURED, by_thirds(runs))
