"""Start-up, planning, and whole `recov map` runs for each kind of question, on a small and a large file."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from recov.systems.integration import advance, sample
from recov.systems.lorenz96 import Lorenz96

ROOT = Path(__file__).resolve().parents[1]
SIZES = {"2,000 × 24": (2000, 24), "200,000 × 64": (200_000, 64)}
QUESTIONS = {
    "default": [],
    "sites, rest": ["--observation", "sites", "--target", "rest"],
    "shell energies": ["--observation", "shell_energy", "--target", "shell_energy"],
    "given": ["--given", "given.npy"],
}


def timed(label: str, *arguments: object) -> None:
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], cwd=scratch, check=True, capture_output=True)
    print(f"{label}: {time.perf_counter() - started:.1f} s", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    timed("recov --help", "-m", "recov", "--help")
    timed("Importing the API", "-c", "from recov import recoverability_map")
    for forcings in (4, 40):
        config = [f"forcings={list(range(8, 8 + forcings))}", "mlp={cells: all}"]
        dry_run = ["-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "2", "--dry-run", "--quiet", "all"]
        timed(f"Planning {210 * forcings:,} mlp jobs", *dry_run, "--config", *config)
    for size, (snapshots, sites) in SIZES.items():
        system = Lorenz96(sites, 11.0, 0.01)
        runs = sample(system, advance(system, system.start("random", 8, 5), 2000), count=snapshots // 8, stride=50)
        np.save(Path(scratch, "field.npy"), runs)
        np.save(Path(scratch, "given.npy"), runs * np.roll(runs, 1, axis=2))
        timed(f"{size}, inspect", "-m", "recov", "inspect", "field.npy")
        for name, options in QUESTIONS.items():
            timed(f"{size}, {name}", "-m", "recov", "map", "field.npy", "--out", "out", *options)
