"""The wildcards that name each stage's job. A *key* is a hash of the job's settings and source code.

The settings hold the paths of the job's inputs, so a key also covers all that lies upstream.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from recov.diagnostics.rff.cells import RffRequest
from recov.errors import InputError
from recov.pipeline.design import Dataset
from recov.pipeline.fitting import FitRequest
from recov.runtime import devices
from recov.study import needs
from recov.study.fingerprint import content_fingerprint
from recov.study.store import Needs

FIT_RULES = {"snapshots": "sweep", "width": "sweep", "steps": "sweep", "seed": "refit", "time_step": "refit"}
"""By what a diagnostic varies. The map's own fits have their estimator's rule."""


class Naming:
    def __init__(self, job: Callable[..., Any], has_rule: Callable[[str], bool]) -> None:
        """`job` is `Study.job`, and `has_rule` says whether the workflow has a rule of some name."""
        self._job, self._has_rule = job, has_rule
        self._blocks: dict[int, tuple[Dataset, Any]] = {}

    def snapshots(self, dataset: Dataset) -> Any:
        if ensemble := dataset.ensemble:
            return self._of(
                dataset, "simulate", {"ensemble": ensemble}, needs.simulation(dataset.settings), _system(dataset)
            )
        assert dataset.data is not None
        if not dataset.data.files:
            raise InputError(f"data.{dataset.label}.files: name the files. A map made from an array has none.")
        paths = {
            key: tuple(Path(str(name)).expanduser() for name in getattr(dataset.data, key))
            for key in ("files", "given")
        }
        for key, own in paths.items():
            if absent := [path for path in own if not path.exists()]:
                raise InputError(f"data.{dataset.label}.{key}: there is no {absent[0].resolve()}")
        reading = dict(dataset.data) | {key: list(map(str, own)) for key, own in paths.items()}
        reading |= {"position": dataset.position.number} if dataset.position else {}
        settings = {"reading": reading, "content": _content(paths["files"] + paths["given"])}
        return self._of(dataset, "read_data", settings, needs.READING)

    def blocks(self, dataset: Dataset) -> Any:
        if id(dataset) not in self._blocks:
            study = dataset.settings
            own = self._reading(dataset) | {"question": study.question, "sizes": study.sizes}
            job = self._job("blocks", own, needs.reading(study), _tendency(dataset), "blocks", dataset=dataset.label)
            self._blocks[id(dataset)] = dataset, job
        return self._blocks[id(dataset)][1]

    def fit(self, dataset: Dataset, request: FitRequest) -> Any:
        name, wildcards = request.estimator, {}
        rule = FIT_RULES.get(request.varied) or (name if self._has_rule(name) else "fit")
        own: dict[str, Any] = {"fit": request}
        if rule == "mlp":
            own["fit"] = request._replace(cells=[])
            wildcards = {"k": request.cells[0][0], "k_cut": request.cells[0][1]}
        elif rule == "rewind":
            own["base"] = self.fit(dataset, dataset.fits("equivariant")[0]).predictor
            wildcards = {"k_cut": request.cells[0][1]}
        required = needs.fit(dataset.settings, request, on_gpu=_on_gpu(dataset.settings.device))
        return self._on_blocks(dataset, rule, own, required, name, **wildcards)

    def rff(self, dataset: Dataset, request: FitRequest, check: RffRequest) -> Any:
        fit, cells = self.fit(dataset, request), 4 if isinstance(check.cells, str) else len(check.cells)
        required = needs.rff(dataset.settings, cells, on_gpu=_on_gpu(dataset.settings.device))
        own = {"check": check, "scores": fit.scores, "predictor": fit.predictor}
        return self._on_blocks(dataset, "rff", own, required, request.estimator)

    def attribution(self, dataset: Dataset, request: FitRequest) -> Any:
        own = {"predictor": self.fit(dataset, request).predictor}
        required = needs.fit(dataset.settings, request, on_gpu=False)
        return self._on_blocks(dataset, "attribution", own, required, request.estimator)

    def stationarity(self, dataset: Dataset) -> Any:
        return self._of(dataset, "stationarity", self._reading(dataset), needs.reading(dataset.settings))

    def dynamics(self, dataset: Dataset, rule: str) -> Any:
        """`decorrelation` or `lyapunov`. For a system they integrate for themselves."""
        if not (ensemble := dataset.ensemble):
            return self._of(dataset, rule, self._reading(dataset), needs.READING)
        options = dict(getattr(dataset.settings.diagnostics, rule))
        required = needs.raw_steps(dataset.settings, options["duration"], with_tangents=rule == "lyapunov")
        own = {"ensemble": ensemble._replace(start="random", members=0, length=0), "options": options}
        return self._of(dataset, rule, own, required, _system(dataset))

    def _reading(self, dataset: Dataset) -> dict[str, Any]:
        return {"snapshots": self.snapshots(dataset).snapshots, "ensemble": dataset.ensemble}

    def _of(
        self, dataset: Dataset, rule: str, own: dict[str, Any], required: Needs, modules: Sequence[str] = ()
    ) -> Any:
        return self._job(rule, own, required, modules, dataset=dataset.label)

    def _on_blocks(
        self, dataset: Dataset, rule: str, own: dict[str, Any], required: Needs, estimator: str, **wildcards: Any
    ) -> Any:
        blocks = self.blocks(dataset).wildcards
        return self._job(rule, own | blocks, required, [f"recov.estimators.{estimator}"], **blocks, **wildcards)


def _system(dataset: Dataset) -> list[str]:
    return [f"recov.systems.{ensemble.system.name}"] if (ensemble := dataset.ensemble) else []


def _tendency(dataset: Dataset) -> list[str]:
    return _system(dataset) if dataset.settings.question.target_type.NEEDS == "tendency" else []


@cache
def _on_gpu(device: str) -> bool:
    """Whether to ask a cluster for a GPU."""
    return devices.cuda_installed() and devices.cluster_has_gpus() if device == "auto" else device == "gpu"


_content = cache(content_fingerprint)
