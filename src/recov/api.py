"""The Python door onto the pipeline. The command line calls these functions."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from recov.errors import InputError
from recov.options import AT, option
from recov.outputs.context import Context, Outputs, best_rows, write_outputs
from recov.outputs.labelled import as_xarray
from recov.reading.sources import by_source, label_for, positions_in, read_snapshots
from recov.report.captions import FIGURES, TABLES
from recov.runtime import devices
from recov.runtime.progress_bar import progress_bar
from recov.sampling.preparation import summarise
from recov.sampling.summary import DataSummary
from recov.settings.data import Reading
from recov.settings.fields import validated
from recov.snapshots import from_the_middle
from recov.storage import owned
from recov.tasks import Question

if TYPE_CHECKING:
    import xarray
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from recov.predictor import Predictor

FILES = [
    "maps.csv",
    "maps.nc",
    "report.html",
    "settings.yaml",
    "predictor.npz",
    *(
        f"tables/{name}.csv"
        for name in (*TABLES, "reading", "spectrum", "decorrelation", "rff_settings", "triads", "triad_degrees")
    ),
    *(f"figures/{name}.{suffix}" for name in FIGURES for suffix in ("png", "pdf")),
]
MOST_EFFORT = 10_000


@dataclass(frozen=True, repr=False)
class MapResult:
    tables: dict[str, pd.DataFrame]
    """`maps`, `summary`, `monotonicity`, `onset`, `spectrum`, `modes`, `reading`, and those of any diagnostics."""
    figures: dict[str, Figure]
    """The pictures of the field, and those of any diagnostics."""
    data_summary: DataSummary
    """How the snapshots were read, and what they can support. Of several positions, the middle one with a map."""
    predictors: dict[str, Predictor]
    """The best estimator of each cell, for each dataset that has a score. Each position is a dataset."""
    config: dict[str, Any]
    """The settings, as a config for the workflow."""
    context: Context
    machines: list[dict[str, Any]]
    """Each fit's device and versions."""

    @property
    def table(self) -> pd.DataFrame:
        """The columns of `maps.csv`. Each R is an estimated lower bound."""
        return self.tables["maps"]

    @property
    def predictor(self) -> Predictor | None:
        """The best estimator of each cell, or None if no cell has a score."""
        if len(self.context.datasets) > 1:
            raise InputError(f"Each position has a predictor. Take one of result.predictors: {[*self.predictors]}.")
        return next(iter(self.predictors.values()), None)

    def to_xarray(self) -> xarray.Dataset:
        """The scores by `estimator`, `k` and `k_cut`, and by `variable` and position if there are several."""
        return as_xarray(self.table, self.context.by)

    @property
    def cautions(self) -> list[str]:
        return self.data_summary.cautions

    def plot(self, ax: Axes | None = None, *, vmax: float = 1) -> Figure:
        """Draw the `best` map on `ax`, or beside each mode's energy in a new pyplot figure. `vmax` tops the scale.

        Of several variables, `ax` gets the first.
        """
        from matplotlib import pyplot

        from recov.outputs.map_figures import draw_dataset, maps_with_energy
        from recov.outputs.positions import draw_positions

        if ax is None:
            return maps_with_energy(self.context, self.table, self.tables["modes"], new=pyplot.figure, vmax=vmax)
        rows = self.table[self.table["variable"] == self.table["variable"].iloc[0]]
        if self.context.by:
            draw_positions(ax, rows, self.context.by, nearest=False, vmax=vmax)
        else:
            draw_dataset(ax, rows, vmax=vmax)
        return ax.get_figure(root=True)  # type: ignore[return-value]

    def save(self, directory: str | os.PathLike) -> None:
        """Write what `recov map` does. No file that recov did not write is replaced."""
        from recov.outputs.map_figures import figures_of_data
        from recov.report.page import write_report
        from recov.storage import predictors

        with owned.staged(Path(directory), files_in(Path(directory))) as stage:
            figures = (
                figures_of_data(self.context, self.table, self.tables["modes"], self.tables["onset"]) | self.figures
            )
            files = write_outputs(stage, Outputs(self.tables, figures), self.context)
            write_report(stage, self.context, files, self.config, self.machines)
            for label, predictor in self.predictors.items():
                name = f"{predictors.STUDY_FOLDER}/{label}.npz" if len(self.context.datasets) > 1 else predictors.NAME
                predictors.save(stage / name, predictor)

    def __repr__(self) -> str:
        scores = best_rows(self.table)["R"].dropna()
        found = f"mean {scores.mean():z.3f}, highest {scores.max():z.3f}" if len(scores) else "see table.note"
        lines = [f"Lower bounds on R for {len(scores)} cells of {self.data_summary.label.partition(AT)[0]}: {found}."]
        lines = [*filter(None, [self.data_summary.removed]), *lines]
        return "\n".join(lines + [f"Caution: {caution}" for caution in self.cautions])


def files_in(directory: Path) -> list[str]:
    """Those that a map may replace or remove there."""
    return FILES + [name for name in owned.names(directory) if name.startswith("predictors/")]


def inspect(snapshots: Any, *, given: Any = None, progress: bool = False, **reading: Any) -> DataSummary:
    """Read and summarise as `recoverability_map` does, and train nothing. Of positions, it takes the middle one."""
    with progress_bar(progress) as monitor:
        options = dict(validated(Reading, reading)) | {"given": given}
        positions = from_the_middle(positions_in(snapshots, **options)) if options["by"] else []
        for position in [one.number for one in positions] or [0]:
            if not (read := read_snapshots(snapshots, monitor=monitor, position=position, **options)).fault:
                break
        else:
            raise InputError(f"No position can be mapped. The last that was tried was {read.fault}")
        return summarise(read, Question(target="given") if "given" in read.variables else Question())


def recoverability_map(
    snapshots: Any = None,
    *,
    system: str | Callable[..., Any] | None = None,
    parameters: Mapping[str, Any] | None = None,
    simulation: Mapping[str, Any] | None = None,
    observation: str = "fourier_truncation",
    target: str | None = None,
    given: Any = None,
    shell_width: int = 1,
    seed: int = 0,
    estimators: str | Sequence[str] = "auto",
    effort: float = 1.0,
    diagnostics: bool = False,
    progress: bool = False,
    **reading: Any,
) -> MapResult:
    """Estimate R(k | k_cut) for a field: how much of the `target` the `observation` determines.

    `snapshots` is a (time, sites) or (member, time, sites) array, a DataArray, a DataFrame, the path of a
    file, or a list of these. Name the axes of any other array, as with `site_axis=[1, 2]` for (time, y, x).
    `reading` takes `variable`, `time_axis`, `site_axis`, `run_axis`, `slice`, `select`,
    `burn_in`, `cycle`, `trend` and the other options of docs/your-data.md.
    `given` is a target of your own, in any form that `snapshots` takes.

    In place of snapshots, `system` is a built-in system's name or a function from a state to its tendency.
    `parameters` and `simulation` are then as in the workflow's config.

    `effort` multiplies the networks' training steps. `diagnostics` adds the workflow's checks of the map.
    """
    from recov.pipeline.in_memory import InMemory
    from recov.settings.study import Settings

    options = validated(Reading, reading)
    if target is None:
        target = "fourier_mode" if given is None and not options.given_variable else "given"
    config = {"observation": observation, "target": target, "shell_width": shell_width, "seed": seed}
    config |= _of_estimators(estimators, effort)
    if (snapshots is None) == (system is None):
        raise InputError("Give either snapshots or a system.")
    if system is None:
        if parameters or simulation:
            raise InputError(f"{option('parameters')} and {option('simulation')} are for a system, not for snapshots.")
        files, given = by_source(snapshots, given)
        config["data"] = {label_for(files[0]): {"files": files, "given": given, **dict(options)}}
    else:
        if names := [*options.model_dump(exclude_defaults=True), *([] if given is None else ["given"])]:
            raise InputError(f"{option(names[0])} is for files. A system is set up with {option('simulation')}.")
        config |= {"system": system, "parameters": parameters or {}, "simulation": simulation or {}}
        config |= {"forcings": "default", "size_to_data": True}
    settings = validated(Settings, config)

    with progress_bar(progress) as monitor:
        run = InMemory(settings, monitor, diagnostics=diagnostics)
        outputs = [run.maps, *run.others()]
    tables = {name: table for own in outputs for name, table in own.tables.items()}
    figures = {name: figure for own in outputs for name, figure in own.figures.items() if figure}
    machines = [{"device": devices.describe(), "versions": devices.versions()}] * len(run.fits)
    mapped = [summary for summary in run.summaries if not summary.obstacles]
    return MapResult(
        tables, figures, mapped[len(mapped) // 2], run.predictors, settings.as_config(Path.cwd()), run.context, machines
    )


def _of_estimators(estimators: str | Sequence[str], effort: float) -> dict[str, Any]:
    from recov.estimators import ESTIMATORS, estimator_type

    if not 0 < effort <= MOST_EFFORT:
        raise InputError(f"{option('effort')} multiplies the steps, by up to {MOST_EFFORT:,}, and cannot be {effort}.")
    names = [estimators] if isinstance(estimators, str) else list(estimators)
    if "rewind" in names:
        raise InputError(f"{option('estimators')}: rewind runs only in the workflow. See config/record.yaml.")
    networks = {name: kind for name in ESTIMATORS if (kind := estimator_type(name)).IS_NETWORK}
    steps = {name: {"steps": max(1, round(effort * kind.steps))} for name, kind in networks.items()}
    return {"estimators": "auto" if {"auto", "best"} & set(names) else names, **steps}
