"""Default maps in two and three dimensions: of known answers, and of large grids.

Usage: python benchmarks/planes.py [planted] [gaussian] [sizes].
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import recov

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from fields import planted_product, weather

SHARE = 0.6
SIZES = [(2000, 256, 256), (500, 64, 64, 64)]


def best(field: np.ndarray) -> pd.DataFrame:
    """`field` is (time, variable, *space)."""
    result = recov.recoverability_map(field, time_axis=0, variable_axis=1, site_axis=list(range(2, field.ndim)))
    return result.table.query("estimator == 'best'")


def planted() -> None:
    for rows, shape in ((6000, (16, 16)), (2000, (8, 8, 8))):
        [found] = best(planted_product(rows, shape, SHARE)).query("variable == 'field[1]' and k == 3 and k_cut == 2")[
            "R"
        ]
        print(f"{shape}: {found:.3f} where {SHARE} was planted", flush=True)


def gaussian() -> None:
    for shape in ((24, 16), (8, 8, 8)):
        rows = best(np.stack([weather(1500, *shape, seed=seed) for seed in (0, 1)], axis=1))
        print(f"{shape}: R_low is above 0 in {np.sum(rows['R_low'] > 0)} of {len(rows)} cells", flush=True)


def sizes() -> None:
    for rows, *shape in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            field = np.lib.format.open_memmap(Path(folder, "field.npy"), "w+", np.float32, (rows, *shape))
            for start in range(0, rows, 50):
                field[start : start + 50] = weather(50, *shape, persistence=0, seed=start)
            del field
            axes = [f"--site-axis={axis}" for axis in range(1, 1 + len(shape))]
            command = [sys.executable, "-m", "recov", "map", "field.npy", "--out", "out", "--time-axis=0", *axes]
            started, process = time.perf_counter(), subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            assert not status
        print(
            f"{rows} of {shape}: {time.perf_counter() - started:.0f} s, {usage.ru_maxrss * 1024 / 1e9:.1f} GB",
            flush=True,
        )


for name in sys.argv[1:] or ["planted", "gaussian", "sizes"]:
    {"planted": planted, "gaussian": gaussian, "sizes": sizes}[name]()
