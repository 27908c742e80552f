"""Write a runnable copy of the workflow."""

import shutil
from pathlib import Path

from recov.storage import owned

PARTS = ("Snakefile", "config", "envs", "profiles", "slurm", "workflow")


def write_workflow(directory: Path) -> None:
    """A wheel carries these files inside the package; a checkout has them at its top."""
    packaged = Path(__file__).parents[1] / "_workflow"
    source = packaged if packaged.is_dir() else Path(__file__).parents[3]
    files = [path for part in PARTS for path in (source / part, *(source / part).rglob("*")) if path.is_file()]
    names = [path.relative_to(source).as_posix() for path in files if "__pycache__" not in path.parts]
    with owned.staged(directory, names) as stage:
        for name in names:
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, stage / name)
