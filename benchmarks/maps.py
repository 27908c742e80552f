"""The `maps` target against the paper's estimator on all 840 cells, on all cores.

Usage: python benchmarks/maps.py [DIRECTORY]. An empty DIRECTORY keeps the study that was timed.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytorch_peer

ROOT, CELLS, CORES = Path(__file__).resolve().parents[1], 840, os.cpu_count() or 1
SAMPLED_CELLS = [[10, 1], [12, 4], [15, 7], [20, 13]]
"""Their cutoffs, which set the cost, are spread like those of a whole map."""


def workflow(directory: Path, target: str, *config: str) -> float:
    command = [sys.executable, "-m", "snakemake", target, "--cores", "all", "--directory", str(directory)]
    started = time.perf_counter()
    subprocess.run([*command, "--config", "device=cpu", *config], cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - started


def short_mlp_seconds(directory: Path) -> float:
    """A cell's share of the machine's time, with a job on each core. Simulation is not counted."""
    mlp = f"mlp={{width: 1000, steps: 20000, batch_size: 512, cells: {SAMPLED_CELLS}}}"
    workflow(directory, "results/maps.csv", "forcings=[8]", "estimators=[mlp]", mlp)
    seconds = [json.loads(path.read_text())["seconds"] for path in directory.glob("results/store/mlp/*/record.json")]
    return sum(seconds) / len(seconds) / CORES


with tempfile.TemporaryDirectory() as scratch:
    kept = Path(sys.argv[1] if len(sys.argv) > 1 else f"{scratch}/ours").resolve()
    if any(kept.glob("results/store/*/*/record.json")):
        sys.exit(f"{kept} already holds results, which would not be timed.")
    ours = workflow(kept, "maps")
    largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    short = short_mlp_seconds(Path(scratch, "mlp"))
step = sum(pytorch_peer.step_seconds(k_cut) for _, k_cut in SAMPLED_CELLS) / len(SAMPLED_CELLS)

print(f"maps on {CORES} cores: {ours:.0f} s; its largest process took {largest:.1f} GB")
print(f"Short MLP: {short:.1f} s a cell, {CELLS * short / 3600:.1f} h for {CELLS}. Ratio: {CELLS * short / ours:.0f}")
full = CELLS * 100_000 * step
print(f"The paper's schedule in PyTorch: {step:.3f} s a step")
print(f"Extrapolated: {full / 86_400:.0f} days. Ratio: {full / ours:.0f}")
