"""Check a GPU's results against the CPU's, and time both: `python -m recov.device_check`.

It needs only JAX, Equinox, Optax, NumPy and SciPy. With no GPU it says so and fails, unless `--cpu-only` is given.
"""

import argparse
import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from recov.errors import RecovError
from recov.pipeline.simulated import simulated_snapshots
from recov.runtime import devices
from recov.runtime.progress import UNWATCHED
from recov.sampling.blocks import Blocks
from recov.sampling.preparation import prepare
from recov.sampling.split import Sizes
from recov.sampling.summary import DataSummary
from recov.scoring import Scores
from recov.systems import Ensemble, SystemSpec
from recov.tasks import Question

SITES = 40
TOLERANCES = {"linear": 1e-9, "triad": 1e-6, "mlp": 0.01, "equivariant": 0.01, "plane": 0.05, "rff": 1e-3}
"""Training amplifies round-off, so networks agree only about as well as two seeds do."""

type Data = tuple[DataSummary, Blocks]


class Measured(NamedTuple):
    values: np.ndarray
    seconds: float


def measure(device: str, prepared: tuple[Data, Data], size: float) -> tuple[str, dict[str, Measured]]:
    """Runs in a process of its own, since JAX chooses its platform once."""
    with devices.claimed(device) as name:
        found = {}
        for label, work in _workloads(*prepared, size).items():
            started = time.perf_counter()
            found[label] = Measured(work(), time.perf_counter() - started)
    return name, found


def _workloads(ring: Data, plane: Data, size: float) -> dict[str, Callable[[], np.ndarray]]:
    from recov.diagnostics.rff.check import residual_check
    from recov.pipeline.fitting import FitRequest, fit_and_score

    def scores(name: str, data: Data = ring, **options: object) -> np.ndarray:
        request = FitRequest(name, options, cells=[(20, 19)] if name == "mlp" else "all")
        outcome = fit_and_score(request, *data)[0].outcome
        if not isinstance(outcome, Scores):
            raise RecovError(f"{name} {outcome.reason}")
        return outcome.test

    def rff() -> np.ndarray:
        columns = ring[1].test.columns
        check = residual_check(columns[:, :-1], columns[:, -1], probes=max(30, round(2000 * size)))
        return np.r_[check.details["e_joint"], check.details["max_t"], check.details["threshold"]]

    steps = max(20, round(4000 * size))
    return {
        "linear": partial(scores, "linear"),
        "triad": partial(scores, "triad"),
        "mlp": partial(scores, "mlp", steps=steps, width=1000, batch_size=4096, lbfgs_iterations=3, exact_gelu=True),
        "equivariant": partial(scores, "equivariant", steps=steps, layers=max(1, round(9 * size))),
        "plane": partial(scores, "equivariant", plane, steps=steps // 4, layers=max(1, round(9 * size))),
        "rff": rff,
    }


def _simulated(size: float) -> Any:
    with devices.claimed("cpu"):
        from recov.pipeline.simulation import into_memory

        length, system = max(100, round(4000 * size)), SystemSpec("lorenz96", {"sites": SITES, "time_step": 0.01})
        ensemble = Ensemble(system, "random", members=64, length=length, stride=100, burn_in=2000, seed=0)
        snapshots = simulated_snapshots("lorenz96", ensemble, into_memory(ensemble, UNWATCHED))
        system = SystemSpec("kolmogorov", {"sites": 16, "time_step": 0.04, "wavenumber": 2})
        ensemble = Ensemble(system, "random", members=4, length=length, stride=50, burn_in=1000, seed=0)
        flow = simulated_snapshots("kolmogorov", ensemble, into_memory(ensemble, UNWATCHED))
    return prepare(snapshots, Question(), Sizes(58 * length, length, 5 * length)), prepare(flow, Question())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu-only", action="store_true", help="only time the CPU")
    parser.add_argument("--size", type=float, default=1.0, help="scales the data, the steps and the probes")
    arguments = parser.parse_args()
    if not arguments.cpu_only and not devices.usable_gpus():
        raise devices.no_gpu()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        prepared = pool.submit(_simulated, arguments.size).result()
        chosen = ["cpu"] if arguments.cpu_only else ["cpu", "gpu"]
        runs = [pool.submit(measure, device, prepared, arguments.size).result() for device in chosen]

    print(f"Seconds, with compilation, on {' and '.join(name for name, _ in runs)}. linear and triad are NumPy.")
    failed = False
    for label, tolerance in TOLERANCES.items():
        line = f"{label:12}" + "".join(f"{found[label].seconds:9.1f}" for _, found in runs)
        if len(runs) > 1:
            difference = np.abs(runs[0][1][label].values - runs[1][1][label].values).max()
            failed |= not difference <= tolerance
            line += f"   largest difference {difference:.1e} (allowed: {tolerance:g})"
        print(line)
    if failed:
        raise RecovError("The GPU's results differ from the CPU's by more than is allowed.")


if __name__ == "__main__":
    try:
        main()
    except RecovError as error:
        sys.exit(str(error))
