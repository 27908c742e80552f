from recov.figures import dynamics as figures
from recov.progress import Monitor
from recov.study import gather
from recov.study.job import Job
from recov.tables import dynamics as tables


def main(job: Job, monitor: Monitor) -> None:
    curves, spectra = (gather.measured(job.inputs[role]) for role in ("decorrelation", "lyapunov"))
    times = tables.decorrelation(curves)
    results = gather.results(job)
    results.write_tables(
        decorrelation=times, decorrelation_slowest=tables.slowest_modes(times), lyapunov=tables.lyapunov(spectra)
    )
    results.write_figures(
        figure5_autocorrelation=figures.autocorrelation(curves), lyapunov=figures.lyapunov_spectra(spectra)
    )
