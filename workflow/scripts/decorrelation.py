from recov.diagnostics.decorrelation import decorrelation_times, members_for, mode_autocorrelation
from recov.progress import Monitor
from recov.storage import archives
from recov.study.building import system_of
from recov.study.job import MEASURED, Job
from recov.systems.integration import advance


def main(job: Job, monitor: Monitor) -> None:
    settings = job.settings
    system = system_of(job)
    dt = system.time_step
    lags = round(settings["longest_lag"] / dt) + 2
    start = system.start("random", members_for(len(system.start("random", 1, 0)), lags), settings["seed"])
    state = advance(system, start, settings["burn_in"])
    rho = mode_autocorrelation(system, state, steps=round(settings["duration"] / dt), lags=lags)
    tau_e, tau_int = decorrelation_times(rho, dt)
    sampling = {"time_step": dt, "interval": settings["stride"] * dt, "sites": system.sites}
    archives.save(job.folder / MEASURED, {"rho": rho, "tau_e": tau_e, "tau_int": tau_int, **sampling})
