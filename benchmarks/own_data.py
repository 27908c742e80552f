"""Time and peak memory of `recov map` on Lorenz-96 files of several sizes.

Usage: python benchmarks/own_data.py [SNAPSHOTSxSITES ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from recov.systems.integration import advance, last_state, sample
from recov.systems.lorenz96 import Lorenz96

SIZES = sys.argv[1:] or ["20000x40", "200000x40", "6400000x40", "20000x1024"]
STRIDE, PIECE = 10, 10_000


def write(path: Path, snapshots: int, sites: int) -> None:
    """One run at F = 10, written in pieces."""
    system = Lorenz96(sites, 10.0, 0.01)
    state = advance(system, system.start("random", 1, 7), 2000)
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (snapshots, sites)}
        )
        for start in range(0, snapshots, PIECE):
            piece = sample(system, state, count=PIECE, stride=STRIDE)
            piece[0, : snapshots - start].tofile(file)
            state = last_state(piece)


for size in SIZES:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "field.npy")
        write(path, *map(int, size.split("x")))
        started = time.perf_counter()
        command = [sys.executable, "-m", "recov", "map", str(path), "--out", f"{scratch}/out"]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit(f"recov map failed on {size}")
        mean = pd.read_csv(f"{scratch}/out/tables/summary.csv").set_index("estimator").loc["best", "M"]
        print(
            f"{size} ({path.stat().st_size / 1e9:.2f} GB): {seconds:.0f} s, "
            f"{usage.ru_maxrss * 1024 / 1e9:.1f} GB, map mean {mean:.3f}",
            flush=True,
        )
