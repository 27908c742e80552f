"""A run that is killed or fills its disk resumes, and ends with the same bits. RECOV_KILLS sets the count."""

import contextlib
import os
import random
import re
import shlex
import signal
import subprocess
import time

import pytest
from studies import TINY, Study, merged

from recov.storage import archives

pytestmark = pytest.mark.slow

KILLS, KILLS_IN_A_STUDY = int(os.environ.get("RECOV_KILLS", 4)), 4
CONFIG = merged(
    TINY,
    {
        "estimators": ["equivariant", "mlp"],
        "checkpoint_seconds": 0,
        "simulation": {"snapshots": 24_000, "stride": 800},
        "equivariant": {"width": 8, "layers": 1, "steps": 6000},
        "mlp": {"width": 64, "steps": 20_000, "lbfgs_iterations": 3},
    },
)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("undisturbed"), CONFIG)
    study.run()
    return study


def checkpoints(study):
    return {
        (path.parts[-4], path.stem): int(archives.load(path, ["done"])["done"])
        for path in study.results.glob("store/*/*/checkpoints/[!.]*.npz")
    }


def resumed(output):
    found = re.findall(r"(\w+) lorenz96\S+: resuming (\S+) from step (\d+)", output)
    return {(rule, phase): int(step) for rule, phase, step in found}


def scores(study):
    arrays = [archives.load(path) for path in sorted(study.results.glob("store/*/*/scores.npz"))]
    return [array[name].tobytes() for array in arrays for name in ("error", "validation")]


def run_until_killed(study, rng, rules, patience):
    """Kill the run just after one of `rules` checkpoints, or at a random moment within `patience` seconds."""
    before, deadline = checkpoints(study), time.monotonic() + rng.uniform(0, patience)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    with subprocess.Popen(study.command(), **options) as running:
        while running.poll() is None and time.monotonic() < deadline:
            if any(key[0] in rules and before.get(key) != step for key, step in checkpoints(study).items()):
                break
            time.sleep(0.01)
        time.sleep(rng.uniform(0, 0.2))
        alive, how = running.poll() is None, rng.choice([signal.SIGKILL, signal.SIGTERM])
        with contextlib.suppress(ProcessLookupError):
            os.killpg(running.pid, how)
        output = running.communicate()[0]
    return alive, output


@pytest.mark.parametrize("seed", range(-(-KILLS // KILLS_IN_A_STUDY)))
def test_random_kills(undisturbed, tmp_path, seed):
    study, rng, seen = Study(tmp_path, CONFIG), random.Random(seed), {}
    fits = CONFIG["estimators"]
    for rules, patience in [(["simulate"], 1e9), (fits, 5), ([rng.choice(fits)], 1e9), ([], 8)]:
        saved = checkpoints(study)
        alive, output = run_until_killed(study, rng, rules, patience)
        print(f"killed={alive}, having resumed {resumed(output)}")
        assert resumed(output).items() <= saved.items()
        seen |= resumed(output)

    unfinished = {key: step for key, step in checkpoints(study).items() if not study.records(key[0])}
    study.run()
    assert resumed(study.output).items() >= unfinished.items()
    assert {phase for _, phase in seen | resumed(study.output)} >= {"simulating", "training"}
    assert scores(study) == scores(undisturbed) and study.maps() == undisturbed.maps()


def test_a_full_disk(undisturbed, tmp_path):
    if subprocess.run(["unshare", "--mount", "true"], check=False).returncode:
        pytest.skip("a small disk can only be mounted as root")
    study = Study(tmp_path, CONFIG)
    study.results.mkdir()
    script = f"""
        mount -t tmpfs -o size=1m tmpfs results
        ! {shlex.join(study.command())} 2> full.log || exit 1
        mount -o remount,size=100m results
        {shlex.join(study.command())} 2> roomy.log
        cp results/maps.csv .
    """
    subprocess.run(["unshare", "--mount", "bash", "-ec", script], cwd=tmp_path, check=True)
    full = (tmp_path / "full.log").read_text()
    assert "No space left on device" in full
    assert 0 < resumed((tmp_path / "roomy.log").read_text())["simulate", "simulating"] < 6000
    assert (tmp_path / "maps.csv").read_text() == undisturbed.maps()
