from recov.progress import Monitor
from recov.storage import trajectories
from recov.storage.simulation import simulate
from recov.study.building import system_of
from recov.study.job import Job


def main(job: Job, monitor: Monitor) -> None:
    settings = job.settings
    system = system_of(job)
    simulate(
        job.folder / trajectories.NAME,
        system,
        system.start(settings["start"], settings["members"], settings["seed"]),
        burn_in=settings["burn_in"],
        stride=settings["stride"],
        length=settings["length"],
        attributes=settings,
        monitor=monitor,
    )
