import errno
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from recov.errors import DeviceError, StoreError
from recov.runtime import compiled, devices
from recov.runtime.locks import locked


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """One with CUDA and two GPUs."""
    monkeypatch.setattr(os, "environ", {"CUDA_VISIBLE_DEVICES": "0,1"})
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(devices, "cuda_installed", lambda: True)
    monkeypatch.setattr(devices, "describe", lambda: f"card {os.environ['CUDA_VISIBLE_DEVICES']}")


def test_local_jobs_take_a_gpu_each_and_a_third_waits(machine, monkeypatch):
    monkeypatch.setattr(devices, "local_gpus", lambda: ["0", "1"])
    late = []

    def third_job():
        with devices.claimed("gpu") as name:
            late.append(name)

    waiting = threading.Thread(target=third_job)
    with devices.claimed("auto") as first:
        with devices.claimed("gpu") as second:
            waiting.start()
            waiting.join(0.5)
            assert (first, second, late) == ("card 0", "card 1", [])
        waiting.join(10)
        assert late == ["card 1"]


def test_products_on_a_gpu_keep_all_of_float32(monkeypatch):
    monkeypatch.setattr(compiled, "on_cpu", lambda: False)
    assert "HIGHEST" in compiled.jit(lambda a: a @ a).lower(np.eye(3, dtype=np.float32)).as_text()


def test_slurms_assignment_is_left_alone(machine):
    os.environ.update(SLURM_JOB_ID="7", CUDA_VISIBLE_DEVICES="0")
    with devices.claimed("gpu") as first, devices.claimed("gpu") as second:  # each job's own card is its number 0
        assert first == second == "card 0"


def test_a_gpu_that_jax_cannot_use_is_an_error_and_not_a_cpu_run(machine, monkeypatch):
    monkeypatch.setattr(devices, "describe", lambda: "cpu")
    with pytest.raises(DeviceError, match="cuda12"), devices.claimed("gpu"):
        pass


def test_cpu_stays_off_the_gpus(machine):
    with devices.claimed("cpu") as name:
        assert (name, os.environ["JAX_PLATFORMS"]) == ("cpu", "cpu")


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_named_at_once(tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", flock)
    with pytest.raises(StoreError, match="has no file locks"), locked(tmp_path / ".lock", wait=True):
        pass


def test_the_device_check_refuses_to_pass_without_a_gpu():
    command = [sys.executable, "-m", "recov.device_check"]
    done = subprocess.run(command, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, capture_output=True, text=True)
    assert done.returncode == 1 and "cuda12" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.slow
def test_the_device_check_times_every_estimator_and_compares_any_gpu():
    options = [] if devices.usable_gpus() else ["--cpu-only", "--size", "0.03"]
    environment = {name: value for name, value in os.environ.items() if name != "JAX_PLATFORMS"}
    lines = subprocess.check_output([sys.executable, "-m", "recov.device_check", *options], env=environment, text=True)
    assert [line.split()[0] for line in lines.splitlines()[1:]] == [
        "linear",
        "triad",
        "mlp",
        "equivariant",
        "plane",
        "rff",
    ]
