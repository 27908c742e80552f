from recov.cells import KINDS
from recov.progress import Monitor
from recov.storage import trajectories
from recov.storage.simulation import simulate
from recov.study.job import Job
from recov.systems.lorenz96 import Lorenz96


def main(job: Job, monitor: Monitor) -> None:
    settings = job.settings
    system = Lorenz96(**settings["system"])
    simulate(
        job.folder / trajectories.NAME,
        system,
        system.start(settings["start"], settings["members"], settings["seed"]),
        burn_in=settings["burn_in"],
        stride=settings["stride"],
        length=settings["length"],
        attributes=settings | KINDS,
        monitor=monitor,
    )
