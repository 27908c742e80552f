"""Damage is detected, and what a release stored still opens."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import recov
from recov.errors import StoreError
from recov.question import Question
from recov.storage import archives, blocks, outcomes, surveys
from recov.storage.checkpoints import Checkpoints
from recov.storage.simulation import simulate
from recov.storage.trajectories import Trajectory
from recov.systems.integration import advance, sample
from recov.systems.lorenz96 import Lorenz96

STORED = Path(__file__).with_name("stored") / "v1"
SYSTEM = Lorenz96(8, 8.0, 0.01)
START = SYSTEM.start("random", 2, 0)
EXPECTED = sample(SYSTEM, advance(SYSTEM, START, 20), count=17, stride=3)


@pytest.fixture
def store(tmp_path):
    simulate(tmp_path / "x.zarr", SYSTEM, START, burn_in=20, stride=3, length=17, attributes={})
    return tmp_path / "x.zarr"


def test_a_streamed_simulation_equals_one_in_memory(store):
    np.testing.assert_array_equal(Trajectory(store)[:], EXPECTED)


@pytest.mark.parametrize(
    "damage",
    [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-9]), lambda path: path.write_bytes(b"")],
)
def test_a_damaged_chunk_is_never_read(store, damage):
    damage(store / "x/c/0/2/0")
    with pytest.raises(StoreError, match="chunk"):
        Trajectory(store)[:]


def test_a_checkpoint_without_its_store_starts_again(tmp_path):
    for _ in range(2):
        monitor = Checkpoints(tmp_path, label="test", seconds=0)
        simulate(tmp_path / "x.zarr", SYSTEM, START, burn_in=20, stride=3, length=17, attributes={}, monitor=monitor)
        np.testing.assert_array_equal(Trajectory(tmp_path / "x.zarr")[:], EXPECTED)
        shutil.rmtree(tmp_path / "x.zarr")


def test_a_truncated_or_newer_archive_is_refused(tmp_path):
    archives.save(tmp_path / "cut.npz", {"a": np.arange(100)})
    (tmp_path / "cut.npz").write_bytes((tmp_path / "cut.npz").read_bytes()[:500])
    np.savez(tmp_path / "newer.npz", recov_format=99)
    np.save(tmp_path / "other.npy", [1])
    for name, message in {"cut.npz": "damaged", "newer.npz": "version 99", "other.npy": "not written by recov"}.items():
        with pytest.raises(StoreError, match=message):
            archives.load(tmp_path / name)


def test_version_1_trajectories_open():
    np.testing.assert_allclose(Trajectory(STORED / "trajectory.zarr")[:], EXPECTED, atol=1e-11)


@pytest.mark.parametrize("name", ["linear", "triad", "equivariant", "dense", "mlp"])
def test_version_1_predictors_predict_as_they_did(name):
    expected = np.load(STORED / "expected.npz")
    completed = recov.load_predictor(STORED / f"{name}.npz").complete(expected["states"], 3)
    np.testing.assert_allclose(completed, expected[name], atol=1e-4)


def test_version_1_surveys_blocks_and_scores_open():
    survey, data = surveys.load(STORED), blocks.load(STORED / blocks.NAME)
    assert (survey.snapshots, len(survey.cells()), data.test.shape) == (200, 10, (40, 8))
    np.testing.assert_allclose(outcomes.load(STORED / outcomes.NAME).test, np.load(STORED / "expected.npz")["R"])


@pytest.mark.parametrize("name", ["boxes-rest", "shell_energy-shell_energy", "fourier_truncation-given", "rewind"])
def test_version_2_predictors_predict_as_they_did(name):
    expected = np.load(STORED.with_name("v2") / "expected.npz")
    predictor = recov.load_predictor(STORED.with_name("v2") / f"{name}.npz")
    difference = predictor.estimate(expected["states"], predictor.cutoffs[-1]) - expected[name]
    assert np.median(np.abs(difference)) < 1e-3 * expected[name].std()  # a sampler's last bits can tip a decision


def test_version_2_blocks_and_surveys_keep_their_question():
    survey, data = surveys.load(STORED.with_name("v2")), blocks.load(STORED.with_name("v2") / blocks.NAME)
    assert survey.question == data.question == Question(8, "boxes", "rest") and data.test.shape == (40, 38)
