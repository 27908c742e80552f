from recov.figures.onset import onset_curves
from recov.figures.surveys import maps_with_energy
from recov.progress import Monitor
from recov.storage import surveys
from recov.study import gather
from recov.study.job import Job
from recov.tables.surveys import survey_tables


def main(job: Job, monitor: Monitor) -> None:
    tables = survey_tables([surveys.load(folder) for folder in job.inputs["records"]])
    results = gather.results(job)
    results.write_tables(**tables)
    results.write_figures(
        map=maps_with_energy(results.read_table("maps"), tables["modes"]),
        onset=onset_curves(results.read_table("onset")),
    )
