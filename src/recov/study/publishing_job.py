"""What the scripts that write tables and figures share."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from recov.outputs.context import Context, Outputs, write_outputs
from recov.scoring import Fit
from recov.storage.intermediates import load_fit
from recov.study.job import running

CATEGORIES = {".csv": "Tables", ".png": "Figures"}


@contextmanager
def publishing(snakemake: Any) -> Iterator[tuple[Context, Callable[[Outputs], None]]]:
    """Yield the study's context, and a function that writes outputs.

    Whether a figure has anything to show depends on the data, so a rule cannot promise it. Snakemake's own
    report finds a copy of each in the rule's output `shown`.
    """
    with running(snakemake) as job:
        context = job.setting("context", Context)
        Path(snakemake.output.shown).mkdir(parents=True, exist_ok=True)

        def publish(outputs: Outputs) -> None:
            for path in write_outputs(job.folder.parents[2], outputs, context):
                job.outputs = sorted({*job.outputs, os.fspath(path)})
                if path.suffix in CATEGORIES:
                    shown = Path(snakemake.output.shown, CATEGORIES[path.suffix])
                    shown.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, shown)

        yield context, publish


def fits_in(paths: list[str]) -> list[Fit]:
    return [load_fit(Path(path)) for path in paths]
