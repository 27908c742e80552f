"""The peak memory of the largest fits, each on one thread as in the workflow.

Usage: python benchmarks/memory.py [record] [paper] [subgrid]. The fits have their full sizes but fewer steps.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STUDIES = {
    "record": ["config/record.yaml", "estimators=[equivariant]", "equivariant={steps: 4000}"],
    "paper": [
        "config/paper.yaml",
        "estimators=[mlp]",
        "mlp={cells: [[20, 19]], steps: 2000, lbfgs_iterations: 3}",
        "simulation={members: 128, start: random}",  # the same amount of data, sooner
    ],
    "subgrid": [
        "config/config.yaml",
        "target=subgrid_tendency",
        "estimators=[equivariant, mlp]",
        "simulation={sites: 400, snapshots: 102400}",
        "blocks={fitting: 92000, validation: 400, test: 1600}",
        "equivariant={steps: 1000, batch_size: 12}",
        "mlp={steps: 1000}",
    ],
}

for name in sys.argv[1:] or STUDIES:
    file, *changes = STUDIES[name]
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "snakemake", "results/maps.csv", "--cores", "1", "--directory", scratch]
        command += ["--configfile", file, "--config", "device=cpu", "forcings=[8]", *changes]
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"The study {name} failed.")
        print(
            f"{name}: {usage.ru_maxrss * 1024 / 1e9:.2f} GB in its largest job, {time.perf_counter() - started:.0f} s"
        )
