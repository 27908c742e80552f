"""The jobs of a study of the user's own files."""

from pathlib import Path

from recov.errors import InputError
from recov.settings.study import Settings
from recov.study.fingerprint import content_fingerprint
from recov.study.planner import Planner
from recov.study.tasks import Needs

READING_MB, READING_MINUTES = 4000, 30


class DataPlan:
    """What a file holds is known only once it is read, so each fit sizes itself, or finds that it does not apply."""

    def __init__(self, settings: Settings, scripts: Path, *, on_gpu: bool = False) -> None:
        planner = Planner(scripts, on_gpu=on_gpu)
        records, fits = [], []
        for label, data in sorted(settings.data.items()):
            files = [Path(name).expanduser() for name in data.files]
            given = [Path(name).expanduser() for name in data.given]
            if absent := [path for path in files + given if not path.exists()]:
                raise InputError(
                    f"data.{label}.{'files' if absent[0] in files else 'given'}: there is no {absent[0].resolve()}"
                )
            about = {"dataset": label, "F": None}
            source = {"files": list(map(str, files)), "given": list(map(str, given)), "asked": settings.asked}
            options = data.model_dump(exclude={"files", "given"})
            own = about | source | {"options": options, "content": content_fingerprint(files + given)}
            records.append(planner.add("read_data", label, own, needs=Needs(READING_MB, READING_MINUTES)))
            fits += [planner.sized_fit(settings, records[-1], fit) for fit in settings.fits_of_data()]

        derived = {"bootstrap": settings.bootstrap, "thresholds": settings.onset_thresholds}
        tables = planner.publish("map_tables", settings, derived, script="data_tables", fits=fits, records=records)
        figures = planner.publish("data_figures", settings, {}, records=records, tables=[tables])
        maps = [tables, figures]
        self.targets = {"maps": maps, "all": [*maps, planner.report(settings, maps, fits)]}
        self.tasks = planner.tasks
