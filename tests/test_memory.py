"""On one thread, no compiled loop takes more memory as it takes more steps."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")]

PROGRAM = """
from pathlib import Path
import numpy as np
from fitting import fitted, prepared
from recov.diagnostics.lyapunov import spectrum
from recov.systems.integration import advance
from recov.systems.kuramoto_sivashinsky import KuramotoSivashinsky

def data(rows):
    return prepared(np.random.default_rng(0).normal(size=(1, rows + 600, 40)), rows, 200, 200)

small, system = data(4000), KuramotoSivashinsky(257, 0.25, 200.0)
{before}
start = 0.1 * system.start("random", 64, 0)
for long in (False, True):
    {loop}
    # getrusage would start from the parent's peak.
    print(int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024)
"""
LOOPS = {
    "equivariant": "fitted('equivariant', small, [(9, 8)], width=20, layers=3, batch_size=96, steps=[500, 3000][long])",
    "mlp": "fitted('mlp', small, [(20, 19)], width=1000, batch_size=4096, steps=[120, 1600][long])",
    "lbfgs": "fitted('mlp', [small, large][long], [(20, 19)], width=1000, steps=20, lbfgs_iterations=2)",
    "integration": "advance(system, start, [100, 2000][long])",
    "lyapunov": "spectrum(system, start[:, :1], steps=[100, 600][long])",
}


@pytest.mark.parametrize("loop", LOOPS)
def test_a_longer_run_peaks_no_higher(loop):
    program = PROGRAM.format(loop=LOOPS[loop], before="large = data(150_000)" if loop == "lbfgs" else "")
    command, environment = [sys.executable, "-c", program], os.environ | {"PJRT_NPROC": "1"}
    short, long = map(float, subprocess.check_output(command, cwd=Path(__file__).parent, env=environment).split())
    assert long < short + 200 and long < 1500
