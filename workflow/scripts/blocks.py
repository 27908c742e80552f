from recov.blocks import split
from recov.progress import Monitor
from recov.storage import blocks, trajectories
from recov.study.job import Job


def main(job: Job, monitor: Monitor) -> None:
    runs = trajectories.Trajectory(job.input("trajectory") / trajectories.NAME)
    blocks.save(job.folder / blocks.NAME, split(runs, **job.settings["blocks"]))
