"""The report: one self-contained HTML page."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml

from recov.outputs.context import Context, read_table
from recov.report import findings
from recov.report.captions import FIGURES, MAPS, TABLES
from recov.report.meaning import notices, openings
from recov.storage.archives import write_text

MOST_ROWS_SHOWN = 1000
PIXELS_AN_INCH = 85

SECTIONS = {
    "Findings": [
        (findings.highest_scores, "maps"),
        (findings.beyond_the_edges, "maps"),
        (findings.unscored_positions, "maps"),
        (findings.against_the_paper, "paper_comparison"),
        (findings.against_quartics, "quartic"),
        (findings.high_mode_band, "paper_comparison"),
        (findings.onset_scale, "onset"),
        (findings.fall_with_forcing, "summary"),
        (findings.attractor_dimension, "lyapunov"),
    ],
    "How far to trust them": [
        (findings.failed_fits, "maps"),
        (findings.sampling_error, "maps"),
        (findings.room_left, "challenger"),
        (findings.residual_probes, "rff"),
        (findings.slow_modes, "decorrelation_slowest"),
        (findings.how_read, "reading"),
    ],
}
"""Each writer of findings, with the table without which it does not apply."""


def write_report(
    folder: Path, context: Context, files: Sequence[Path], config: Mapping[str, Any], fits: Sequence[Mapping[str, Any]]
) -> None:
    """Write `report.html` and `settings.yaml` from tables and figures. `fits` give their devices and versions."""
    tables = {path.stem: read_table(path) for path in files if path.suffix == ".csv"}
    titled = {name: context.titled(table) for name, table in tables.items()}
    images = {path.stem: base64.b64encode(path.read_bytes()).decode() for path in files if path.suffix == ".png"}
    figures = {name: (*words, images[name]) for name, words in FIGURES.items() if name in images}
    settings = yaml.safe_dump(dict(config), sort_keys=False, default_flow_style=None, allow_unicode=True)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["html"] = _html
    page = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8")).render(
        maps=[figures.pop(name) for name in MAPS if name in figures],
        openings=openings(titled["maps"]),
        anomalies=notices(titled["reading"], "anomalies"),
        cautions=notices(titled["reading"], "caution"),
        sections={
            heading: [finding for write, needed in writers if needed in tables for finding in write(titled, context)]
            for heading, writers in SECTIONS.items()
        },
        figures=figures.values(),
        tables=[(*words, name, tables[name]) for name, words in TABLES.items() if len(tables.get(name, ()))],
        zoom=round(PIXELS_AN_INCH / context.dpi, 3),
        most_rows=MOST_ROWS_SHOWN,
        settings=settings,
        machines=Counter((fit["device"], tuple(fit["versions"].items())) for fit in fits),
    )
    write_text(folder / "settings.yaml", settings)
    write_text(folder / "report.html", page)


def _html(table: pd.DataFrame, numbers: str = "{:.4g}") -> str:
    return table.head(MOST_ROWS_SHOWN).to_html(
        index=False, border=0, na_rep="", escape=True, float_format=numbers.format
    )
