from recov.blocks import split, split_alike
from recov.posing import pose
from recov.progress import Monitor
from recov.question import Question
from recov.storage import blocks, trajectories
from recov.study.job import Job


def main(job: Job, monitor: Monitor) -> None:
    path = job.input("trajectory") / trajectories.NAME
    data = split(trajectories.Trajectory(path), **job.settings["blocks"])
    question = Question(data.question.sites, **job.settings["asked"])
    if question.aim.NEEDS == "tendency":
        from recov.study.building import system_of

        data = pose(data, question, tendency=system_of(job).rates)
    elif question.aim.NEEDS == "given":
        data = pose(data, question, given=split_alike(trajectories.Trajectory(path, "given"), data))
    else:
        data = pose(data, question)
    blocks.save(job.folder / blocks.NAME, data)
