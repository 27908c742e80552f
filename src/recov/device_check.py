"""Check a GPU's results against the CPU's, and time both: `python -m recov.device_check`.

It needs only JAX, Optax, NumPy and SciPy. With no GPU it says so and fails, unless `--cpu-only` is given.
"""

import argparse
import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from recov import devices
from recov.blocks import Blocks, split
from recov.errors import DeviceError, RecovError
from recov.fitting import fit_and_score
from recov.scores import Failure

SITES = 40
TOLERANCES = {"linear": 1e-9, "triad": 1e-6, "mlp": 0.01, "equivariant": 0.01, "rff": 1e-3}
"""Training amplifies round-off, so networks agree only about as well as two seeds do."""


class Measured(NamedTuple):
    values: np.ndarray
    seconds: float


def measure(device: str, blocks: Blocks, size: float) -> tuple[str, dict[str, Measured]]:
    """Runs in a process of its own, since JAX chooses its platform once."""
    with devices.claimed(device) as name:
        found = {}
        for label, work in _workloads(blocks, size).items():
            started = time.perf_counter()
            found[label] = Measured(work(), time.perf_counter() - started)
    return name, found


def _workloads(blocks: Blocks, size: float) -> dict[str, Callable[[], np.ndarray]]:
    from recov.diagnostics.rff.check import residual_check

    def scores(name: str, **options: object) -> np.ndarray:
        outcome = fit_and_score(name, options, blocks, [(20, 19)] if name == "mlp" else blocks.question.cells())[1]
        assert outcome is not None
        if isinstance(outcome, Failure):
            raise RecovError(f"{name} {outcome.reason}")
        return outcome.test

    def rff() -> np.ndarray:
        check = residual_check(blocks.test[:, :-1], blocks.test[:, -1], probes=max(30, round(2000 * size)))
        return np.r_[check.details["e_joint"], check.details["max_t"], check.details["threshold"]]

    steps = max(20, round(4000 * size))
    mlp = {"width": 1000, "batch_size": 4096, "final_learning_rate": 1e-4, "lbfgs_iterations": 3, "exact_gelu": True}
    network = {"width": 16, "layers": max(1, round(9 * size)), "batch_size": 40}
    return {
        "linear": partial(scores, "linear"),
        "triad": partial(scores, "triad", cubic_terms=48, highest_mode=64),
        "mlp": partial(scores, "mlp", steps=steps, learning_rate=5e-3, seed=0, **mlp),
        "equivariant": partial(scores, "equivariant", steps=steps, learning_rate=8e-3, seed=0, **network),
        "rff": rff,
    }


def _simulated(size: float) -> Blocks:
    with devices.claimed("cpu"):
        from recov.systems.integration import advance, sample
        from recov.systems.lorenz96 import Lorenz96

        system, length = Lorenz96(SITES, 8.0, 0.01), max(100, round(4000 * size))
        runs = sample(system, advance(system, system.start("random", 64, 0), 2000), count=length, stride=100)
    return split(runs, fitting=58 * length, validation=length, test=5 * length)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu-only", action="store_true", help="only time the CPU")
    parser.add_argument("--size", type=float, default=1.0, help="scales the data, the steps and the probes")
    arguments = parser.parse_args()
    if not arguments.cpu_only and not devices.usable_gpus():
        raise DeviceError(devices.NO_GPU)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        blocks = pool.submit(_simulated, arguments.size).result()
        chosen = ["cpu"] if arguments.cpu_only else ["cpu", "gpu"]
        runs = [pool.submit(measure, device, blocks, arguments.size).result() for device in chosen]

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
