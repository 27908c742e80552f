"""The report: one self-contained HTML page."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from recov.report import findings, trust
from recov.report.captions import FIGURES, TABLES
from recov.storage.atomic import write_text
from recov.storage.results import Results

MOST_ROWS_SHOWN = 1000
PIXELS_AN_INCH = 85
DRAWN_FROM = {name: name for name in ("paper_comparison", "onset", "challenger")} | {
    "figure4_onset": "onset",
    "figure2_saturation": "saturation",
}

SECTIONS = {
    "Findings": [
        (trust.cautions, "reading"),
        (findings.highest_scores, "maps"),
        (findings.against_the_paper, "paper_comparison"),
        (findings.against_quartics, "quartic"),
        (findings.high_mode_band, "lyapunov"),
        (findings.onset_scale, "onset"),
        (findings.fall_with_forcing, "summary"),
        (findings.attractor_dimension, "lyapunov"),
    ],
    "How far to trust them": [
        (trust.how_read, "reading"),
        (trust.failed_fits, "maps"),
        (trust.room_left, "challenger"),
        (trust.residual_probes, "rff"),
        (trust.sampling_error, "maps"),
        (trust.sampling_interval, "decorrelation"),
    ],
}
"""Each writer of findings, with the table without which it does not apply."""


def write_report(
    results: Results, files: Sequence[Path], settings: Mapping[str, Any], records: Sequence[Mapping[str, Any]]
) -> None:
    """Write `report.html` and `settings.yaml` from `files`. `records` give each fit's device and versions."""
    tables = {path.stem: results.read_table(path.stem) for path in files if path.suffix == ".csv"}
    images = {path.stem: base64.b64encode(path.read_bytes()).decode() for path in files if path.suffix == ".png"}
    for figure, table in DRAWN_FROM.items():  # with no rows, a figure is only a placeholder
        if table in tables and tables[table].empty:
            images.pop(figure, None)
    resolved = yaml.safe_dump(dict(settings), sort_keys=False, default_flow_style=None, allow_unicode=True)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    page = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8")).render(
        questions=findings.questions(tables),
        sections={
            heading: [finding for write, needed in writers if needed in tables for finding in write(tables)]
            for heading, writers in SECTIONS.items()
        },
        figures=[(*words, images[name]) for name, words in FIGURES.items() if name in images],
        tables=[
            (*words, name, len(tables[name]), _html(tables[name]))
            for name, words in TABLES.items()
            if len(tables.get(name, ()))
        ],
        zoom=round(PIXELS_AN_INCH / results.dpi, 3),
        most_rows=MOST_ROWS_SHOWN,
        settings=resolved,
        machines=Counter((record["device"], tuple(record["versions"].items())) for record in records),
    )
    write_text(results.directory / "settings.yaml", resolved)
    write_text(results.directory / "report.html", page)


def _html(table: Any) -> str:
    shown = table.head(MOST_ROWS_SHOWN)
    return shown.to_html(index=False, border=0, na_rep="", escape=True, float_format="{:.4g}".format)
