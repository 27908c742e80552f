"""The folder of tables and figures that users read."""

from pathlib import Path

import pandas as pd

from recov.outputs.context import Outputs
from recov.storage.atomic import replacing, write_text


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
        if figure is not None:
            png, pdf = (folder / f"figures/{name}.{suffix}" for suffix in ("png", "pdf"))
            with replacing(png) as draft:
                figure.savefig(draft, dpi=dpi)
            figure.set_layout_engine("none")  # keep the layout just found
            with replacing(pdf) as draft:
                figure.savefig(draft, metadata={"CreationDate": None})
            written += [png, pdf]
    return written
