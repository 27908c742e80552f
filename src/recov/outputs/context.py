"""What every table and figure may need to know of its study, and the folder that they go in."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from recov.outputs.labelled import as_xarray
from recov.scoring import Bootstrap
from recov.snapshots import Position
from recov.storage.archives import replacing, write_text
from recov.tasks import Question
from recov.tasks.cells import CellChoice

BEST = "best"
FORMULA = r"^(?=[=+\-@\t\r])"
MAP_COLUMNS = (
    "observation target estimator k k_cut R R_low R_high R_validation chosen quantity note sites "
    "variable dimensions bounded"
)

type Measured = Mapping[str, Mapping[str, Any]]
"""The arrays of one diagnostic, by the dataset's label."""


class Outputs(NamedTuple):
    tables: Mapping[str, pd.DataFrame]
    figures: Mapping[str, Any]
    """None for a figure that would be empty."""


class About(NamedTuple):
    label: str
    forcing: float | None = None
    title: str = ""
    """For figures and sentences."""
    checked: CellChoice = "representative"
    in_forcing_series: bool = False
    """Whether the study's datasets differ by their forcing alone."""
    is_the_papers: bool = False
    is_wilkss: bool = False
    """Whether it has the system, and the question, of the paper or of Wilks."""
    position: Position | None = None
    is_checked: bool = True
    """Whether it gets the diagnostics. Of the positions along an axis, only one does."""


@dataclass(frozen=True)
class Context:
    datasets: list[About]
    bootstrap: Bootstrap
    thresholds: list[float]
    tolerance: float
    dpi: int

    @cached_property
    def about(self) -> dict[str, About]:
        return {dataset.label: dataset for dataset in self.datasets}

    def table(self, columns: str, rows: Iterable[Sequence[Any]]) -> pd.DataFrame:
        """From rows that start with a dataset's label, under space-separated further `columns`."""
        return self.with_forcing(pd.DataFrame(list(rows), columns=["dataset", *columns.split()]))

    def with_forcing(self, table: pd.DataFrame) -> pd.DataFrame:
        table.insert(1, "F", table["dataset"].map({one.label: one.forcing for one in self.datasets}).astype(float))
        return table

    def titled(self, table: pd.DataFrame) -> pd.DataFrame:
        """With a column `title`, which names the variable too if a dataset has several."""
        titles = table["dataset"].map({one.label: one.title for one in self.datasets})
        if "variable" in table and len(table):
            several = table.groupby("dataset")["variable"].transform("nunique") > 1
            titles = titles.where(~several, titles + ", " + table["variable"].str.replace("$", ""))
        return table.assign(title=titles)

    def with_positions(self, table: pd.DataFrame) -> pd.DataFrame:
        """With a column for each axis along which there is a map at each position."""
        columns: dict[str, dict[str, Any]] = {}
        for one in self.datasets:
            if one.position:
                columns.setdefault(position_column(one.position), {})[one.label] = one.position.value
        return table.assign(**{name: table["dataset"].map(values) for name, values in columns.items()})

    @property
    def by(self) -> str:
        """The column that tells all of the datasets apart by their position, if there is one."""
        if not all(one.position for one in self.datasets):
            return ""
        positions = [one.position for one in self.datasets if one.position]
        is_one_axis = len({one.axis for one in positions}) == 1
        return (
            position_column(positions[0])
            if is_one_axis and len({one.value for one in positions}) == len(positions)
            else ""
        )


def position_column(position: Position) -> str:
    """The axis's name, unless the maps have such a column already."""
    return f"by_{position.axis}" if position.axis in ["dataset", "F", "title", *MAP_COLUMNS.split()] else position.axis


def in_shells(words: str, rows: pd.DataFrame) -> str:
    """In more than one dimension, k counts shells of modes. `rows` are from the maps."""
    return words.replace("Fourier mode", "shell").replace("mode", "shell") if rows["dimensions"].max() > 1 else words


def is_of_ring(rows: pd.DataFrame) -> bool:
    """Whether some rows of the maps ask the paper's question, on one periodic axis."""
    return question_of(rows).is_the_papers and rows["dimensions"].max() == 1 and not rows["bounded"].any()


def best_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["estimator"] == BEST]


def cell_names(table: pd.DataFrame) -> pd.Series:
    return table["k"].astype(int).astype(str) + "|" + table["k_cut"].astype(int).astype(str)


def question_of(rows: pd.DataFrame) -> Question:
    """That of one dataset's rows of the maps, but for the shells' width."""
    return Question(rows["observation"].iloc[0], rows["target"].iloc[0])


def table_path(folder: Path, name: str) -> Path:
    return folder / ("maps.csv" if name == "maps" else f"tables/{name}.csv")


def read_table(path: Path | str) -> pd.DataFrame:
    table = pd.read_csv(
        path, dtype={"dataset": str, "note": str, "variable": str}, keep_default_na=False, na_values=[""]
    )
    return table.fillna({"note": ""})


def write_outputs(folder: Path, outputs: Outputs, context: Context) -> list[Path]:
    written = []
    if "maps" in outputs.tables:
        written.append(folder / "maps.nc")
        with replacing(written[-1]) as draft:
            labelled = as_xarray(outputs.tables["maps"], context.by)
            labelled.to_netcdf(draft, engine="netcdf4", encoding={name: {"zlib": True} for name in labelled})
    for name, table in outputs.tables.items():
        written.append(table_path(folder, name))
        write_text(written[-1], _as_text(table).to_csv(index=False, float_format="%.10g", lineterminator="\n"))
    for name, figure in outputs.figures.items():
        png, pdf = (folder / f"figures/{name}.{suffix}" for suffix in ("png", "pdf"))
        png.unlink(missing_ok=True)
        pdf.unlink(missing_ok=True)
        if figure is not None:
            with replacing(png) as draft:
                figure.savefig(draft, dpi=context.dpi)
            figure.set_layout_engine("none")  # keep the layout just found
            with replacing(pdf) as draft:
                figure.savefig(draft, metadata={"CreationDate": None})
            written += [png, pdf]
    return written


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    """A user's names, of variables and positions, must not pass for formulas in a spreadsheet."""
    names = [name for name in table if name not in ("dataset", "note") and pd.api.types.is_string_dtype(table[name])]
    texts = {name: table[name].astype(str).str.replace(FORMULA, "'", regex=True) for name in names}
    return table.assign(**texts).rename(columns=lambda name: re.sub(FORMULA, "'", name))
