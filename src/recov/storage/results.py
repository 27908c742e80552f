"""The folder of tables and figures that users read."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from recov.storage.atomic import replacing, write_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True)
class Results:
    directory: Path
    dpi: int = 150

    def table_path(self, name: str) -> Path:
        return self.directory / ("maps.csv" if name == "maps" else f"tables/{name}.csv")

    def figure_path(self, name: str, suffix: str = "png") -> Path:
        return self.directory / f"figures/{name}.{suffix}"

    def write_tables(self, **tables: "DataFrame") -> None:
        for name, table in tables.items():
            write_text(self.table_path(name), table.to_csv(index=False, float_format="%.10g", lineterminator="\n"))

    def read_table(self, name: str) -> "DataFrame":
        import pandas as pd

        text = {"dataset": str, "note": str}
        table = pd.read_csv(self.table_path(name), dtype=text, keep_default_na=False, na_values=[""])
        return table.fillna({"note": ""})

    def write_figures(self, **figures: "Figure") -> None:
        for name, figure in figures.items():
            with replacing(self.figure_path(name)) as draft:
                figure.savefig(draft, dpi=self.dpi)
            figure.set_layout_engine("none")  # keep the layout just found
            with replacing(self.figure_path(name, "pdf")) as draft:
                figure.savefig(draft, metadata={"CreationDate": None})
