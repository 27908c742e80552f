from recov.diagnostics.lyapunov import kaplan_yorke, spectrum
from recov.progress import Monitor
from recov.storage import archives
from recov.study.building import system_of
from recov.study.job import MEASURED, Job
from recov.systems.integration import advance


def main(job: Job, monitor: Monitor) -> None:
    settings = job.settings
    system = system_of(job)
    state = advance(system, system.start("random", 1, settings["seed"]), settings["burn_in"])
    exponents = spectrum(system, state, steps=round(settings["duration"] / system.time_step))
    archives.save(job.folder / MEASURED, {"exponents": exponents, "kaplan_yorke": kaplan_yorke(exponents)})
