"""The subgrid forcing in a file from config/examples/quasi_geostrophic.py: recov beside a published network.

Usage: python benchmarks/quasi_geostrophic.py FILE.nc. recov's time is for the whole map, from reading to scoring.
"""

import sys
import time
from pathlib import Path

from fcnn_peer import trained

import recov

EFFORTS = (0.25, 1)
path = Path(sys.argv[1])
for effort in EFFORTS:
    started = time.perf_counter()
    table = recov.recoverability_map(
        path, variable="q", variable_axis="lev", given_variable="forcing", effort=effort
    ).table
    scores = table.query("estimator == 'best' and k_cut == k_cut.max()")["R"].round(3).tolist()
    print(f"recov at effort {effort}: {scores} in {time.perf_counter() - started:.0f} s", flush=True)
scores, seconds = trained(path)
print(f"The network: {[round(score, 3) for score in scores]} after training for {seconds:.0f} s")
