"""Choose the device that a job runs on. Nothing here imports JAX until `describe` is called."""

import itertools
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path

from recov.errors import DeviceError
from recov.options import option
from recov.runtime.locks import locked

LIBRARIES = ("recov", "jax", "jaxlib", "equinox", "optax", "numpy", "scipy", "zarr")


def no_gpu() -> DeviceError:
    return DeviceError(
        "A GPU was asked for, but JAX has none here. It needs an NVIDIA driver and the CUDA extra: "
        "`make run EXTRA=cuda12` or `uv sync --extra cuda12` (cuda13 for CUDA 13), or envs/cuda.yaml. "
        f"Set {option('device')} to cpu or auto to run without one."
    )


def cuda_installed() -> bool:
    """Whether one of JAX's CUDA plugins is installed."""
    return any(next(iter(distributions(name=f"jax-cuda{v}-plugin")), None) for v in (12, 13))


def local_gpus() -> list[str]:
    """The GPUs that this process may use, as CUDA_VISIBLE_DEVICES names them."""
    if "CUDA_VISIBLE_DEVICES" in os.environ or "SLURM_JOB_ID" in os.environ:
        named = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
        return [name for name in named if name not in ("", "-1", "NoDevFiles")]
    return _output("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader").split()


def cluster_has_gpus() -> bool:
    return "gpu" in _output("sinfo", "--noheader", "--format=%G")


def usable_gpus() -> list[str]:
    return local_gpus() if cuda_installed() else []


@contextmanager
def claimed(device: str) -> Iterator[str]:
    """Point JAX, which must not have started yet, at the CPU or at a GPU that no other job holds.

    Yields the name of the device.
    """
    gpus = usable_gpus() if device != "cpu" else []
    if not gpus:
        if device == "gpu":
            raise no_gpu()
        os.environ["JAX_PLATFORMS"] = "cpu"
        if jax := sys.modules.get("jax"):  # which read that variable when it was imported
            jax.config.update("jax_platforms", "cpu")
        yield "cpu"
        return
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    with _free_gpu(gpus):
        name = describe()
        if device == "gpu" and name == "cpu":
            raise no_gpu()
        yield name


def describe() -> str:
    """`cpu`, or the name of the card that JAX computes on."""
    import jax

    return str(jax.devices()[0].device_kind)


def versions() -> dict[str, str]:
    """Of Python and of the installed libraries that a score depends on."""
    found = {name: next(iter(distributions(name=name)), None) for name in LIBRARIES}
    return {"python": platform.python_version()} | {name: at.version for name, at in found.items() if at}


@contextmanager
def _free_gpu(gpus: list[str]) -> Iterator[None]:
    """Wait for one of `gpus` and hold it. The system drops the lock if the process dies."""
    if len(gpus) == 1 and "SLURM_JOB_ID" in os.environ:  # Slurm's own assignment
        yield
        return
    for gpu in itertools.cycle(gpus):
        with locked(Path(tempfile.gettempdir(), f"recov-{os.getuid()}-gpu-{gpu.replace('/', '-')}.lock")) as taken:
            if taken:
                os.environ["CUDA_VISIBLE_DEVICES"] = gpu
                yield
                return
        time.sleep(0.1)


def _output(*command: str) -> str:
    """What a command prints; nothing if it is absent or fails."""
    if not shutil.which(command[0]):
        return ""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout if done.returncode == 0 else ""
