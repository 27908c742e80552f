"""One setting of the RFF check at the paper's size, on the GPU if there is one.

With --short it has two folds and two penalties, in place of five and ten.
"""

import resource
import sys
import time

import jax
from data import triad_residual

from recov import residual_check
from recov.runtime import devices

ROWS, PROBES = 200_000, 24_000
OPTIONS = {"folds": 2, "penalties": (1e-3, 1e6)} if "--short" in sys.argv else {}

with jax.default_device(jax.devices("cpu")[0]):
    observed, residual = triad_residual(ROWS)
started = time.perf_counter()
check = residual_check(observed, residual, probes=PROBES, lengthscales=1, block_rows=1, **OPTIONS)
seconds = time.perf_counter() - started
host = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
card = (jax.devices()[0].memory_stats() or {}).get("peak_bytes_in_use", 0) / 1e9
print(f"{ROWS:,} rows, {PROBES:,} probes on {devices.describe()}: {seconds:.0f} s; {check}")
print(f"Peak memory: {host:.1f} GB on the host, {card:.1f} GB on the GPU")
