"""What every table and figure may need to know of its study, and the folder that they go in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from recov.scoring import Bootstrap
from recov.storage.archives import replacing, write_text
from recov.tasks import Question
from recov.tasks.cells import CellChoice

BEST = "best"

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
        """With a column `title`."""
        return table.assign(title=table["dataset"].map({one.label: one.title for one in self.datasets}))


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
    table = pd.read_csv(path, dtype={"dataset": str, "note": str}, keep_default_na=False, na_values=[""])
    return table.fillna({"note": ""})


def write_outputs(folder: Path, outputs: Outputs, dpi: int) -> list[Path]:
    written = []
    for name, table in outputs.tables.items():
        written.append(table_path(folder, name))
        write_text(written[-1], table.to_csv(index=False, float_format="%.10g", lineterminator="\n"))
    for name, figure in outputs.figures.items():
        png, pdf = (folder / f"figures/{name}.{suffix}" for suffix in ("png", "pdf"))
        png.unlink(missing_ok=True)
        pdf.unlink(missing_ok=True)
        if figure is not None:
            with replacing(png) as draft:
                figure.savefig(draft, dpi=dpi)
            figure.set_layout_engine("none")  # keep the layout just found
            with replacing(pdf) as draft:
                figure.savefig(draft, metadata={"CreationDate": None})
            written += [png, pdf]
    return written
