"""A small study on a real one-node Slurm."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest
from studies import ROOT, SMOKE, TINY, Study, merged, planned

pytestmark = pytest.mark.slow

SITE = """
slurm-init-seconds-before-status-checks: 2
seconds-between-status-checks: 1
slurm-no-account: true
default-resources:
  slurm_partition: main
"""
SMALL = merged(TINY, {"diagnostics": {"rff": {"rows": 1000, "probes": [30], "draws": 100}}})
TARGETS = "results/maps.csv results/tables/rff.csv"


def test_scores_agree_with_a_local_run_and_only_the_right_jobs_ask_for_a_gpu(tmp_path):
    for program in ("slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare"):
        if not shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin"):
            pytest.skip(f"{program} is not installed")
    if os.geteuid() or subprocess.run(["unshare", "--net", "true"], check=False).returncode:
        pytest.skip("Slurm's private network namespace needs root")

    (tmp_path / "site").mkdir()
    (tmp_path / "site/config.yaml").write_text(SITE)
    plugin = tmp_path / "jax_cuda12_plugin-0.dist-info"  # so that `device: auto` takes the stand-in GPUs for real
    plugin.mkdir()
    (plugin / "METADATA").write_text("Name: jax-cuda12-plugin\nVersion: 0\n")

    cluster, local = Study(tmp_path / "cluster", SMALL, TARGETS), Study(tmp_path / "local", SMALL)
    with tempfile.TemporaryDirectory() as home, (tmp_path / "log").open("w") as log:  # a socket's path must be short
        snakemake = cluster.command({}, "--profile", "slurm", "--profile", tmp_path / "site")
        command = [
            "unshare",
            "--net",
            "bash",
            ROOT / "tests/slurm.sh",
            home,
            "timeout",
            "--signal=KILL",
            "420",
            *snakemake,
        ]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=log, stderr=log) as running:
            while not cluster.folders("simulate") and running.poll() is None:
                time.sleep(0.1)
            cluster.command({"seed": 99, "mlp": {"width": 3, "typo": 1}})  # edits the config while jobs wait
            local.run()
        assert running.returncode == 0, (tmp_path / "log").read_text()
        jobs = Path(home, "jobs.txt").read_text().splitlines()

    pd.testing.assert_frame_equal(cluster.table("maps"), local.table("maps"), atol=1e-4)
    assert len(cluster.table("rff")) == 1
    asked = {(re.search(r"Comment=rule_([a-z]+)", job)[1], "gpu:1" in job) for job in jobs}
    assert asked == {("simulate", False), ("blocks", False), ("linear", False), ("mlp", True), ("rff", True)}
    assert all("JobState=COMPLETED" in job and "Partition=main" in job for job in jobs)


def test_only_networks_and_the_rff_check_ask_for_a_gpu():
    jobs = planned(merged(SMOKE, {"device": "gpu"}), "all").values()
    with_gpu, without = ({job.rule for job in jobs if job.resources.get("gpu", 0) == count} for count in (1, 0))
    assert with_gpu == {"equivariant", "mlp", "sweep", "rff"}
    assert without == {
        "simulate",
        "blocks",
        "linear",
        "triad",
        "rewind",
        "stationarity",
        "decorrelation",
        "lyapunov",
        "attribution",
    }
