"""Damage is detected, and what a release stored still opens."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from fitting import lorenz96

import recov
from recov.errors import StoreError
from recov.pipeline.simulation import into_memory, into_store
from recov.runtime.progress import UNWATCHED
from recov.scoring import score
from recov.storage import archives, predictors, trajectories
from recov.storage.checkpoints import Checkpoints
from recov.storage.intermediates import load_blocks, load_fit, load_summary
from recov.storage.trajectories import Trajectory
from recov.systems import Ensemble
from recov.systems.integration import advance, sample
from recov.systems.lorenz96 import Lorenz96
from recov.tasks import Question

STORED = Path(__file__).with_name("stored") / "v1"
SYSTEM = Lorenz96(8, 8.0, 0.01)
START = SYSTEM.start("random", 2, 0)
EXPECTED = sample(SYSTEM, advance(SYSTEM, START, 20), count=17, stride=3)
ENSEMBLE = Ensemble(lorenz96(8), "random", members=2, length=17, stride=3, burn_in=20, seed=0)


@pytest.fixture
def store(tmp_path):
    into_store(ENSEMBLE, tmp_path / "x.zarr", UNWATCHED)
    return tmp_path / "x.zarr"


def test_a_streamed_simulation_equals_one_in_memory(store):
    np.testing.assert_array_equal(Trajectory(store)[:], EXPECTED)
    np.testing.assert_array_equal(into_memory(ENSEMBLE, UNWATCHED)["x"], EXPECTED.reshape(-1, 8))


@pytest.mark.parametrize("window", [3, 17, 20, 34])
def test_a_large_trajectory_is_read_a_window_at_a_time(store, monkeypatch, window):
    monkeypatch.setattr(trajectories, "MOST_VALUES_HELD", 0)
    monkeypatch.setattr(trajectories, "VALUES_IN_WINDOW", 8 * window)
    rows = trajectories.TrajectoryRows(Trajectory(store))
    for part in (np.s_[:], np.s_[15:19], np.s_[1:33:7], np.s_[33:], np.s_[2:3]):
        np.testing.assert_array_equal(rows[part], EXPECTED.reshape(-1, 8)[part])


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
        into_store(ENSEMBLE, tmp_path / "x.zarr", monitor)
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
    summary, blocks = load_summary(STORED / "survey.npz"), load_blocks(STORED / "blocks.npz")
    assert (summary.snapshots, len(summary.cells), blocks.test.columns.shape) == (200, 10, (40, 8))
    np.testing.assert_allclose(load_fit(STORED / "scores.npz").outcome.test, np.load(STORED / "expected.npz")["R"])


@pytest.mark.parametrize("name", ["boxes-rest", "shell_energy-shell_energy", "fourier_truncation-given", "rewind"])
def test_version_2_predictors_predict_as_they_did(name):
    expected = np.load(STORED.with_name("v2") / "expected.npz")
    predictor = recov.load_predictor(STORED.with_name("v2") / f"{name}.npz")
    difference = predictor.estimate(expected["states"], predictor.cutoffs[-1]) - expected[name]
    assert np.median(np.abs(difference)) < 1e-3 * expected[name].std()  # a sampler's last bits can tip a decision


def test_version_2_blocks_give_the_observations_and_targets_that_they_stored():
    summary, blocks = (
        load_summary(STORED.with_name("v2") / "survey.npz"),
        load_blocks(STORED.with_name("v2") / "blocks.npz"),
    )
    assert summary.task == blocks.task and blocks.task.question == Question("boxes", "rest")
    stored = np.load(STORED.with_name("v2") / "blocks.npz")["test"]
    np.testing.assert_allclose(blocks.test.observed(4), stored[:, 10:14], atol=1e-5)
    np.testing.assert_allclose(blocks.test.target(4), stored[:, 30:], atol=1e-5)


@pytest.mark.parametrize(
    "path", sorted(STORED.parent.glob("v[23]/every-*.npz")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_each_estimator_predicts_as_it_did_for_each_question_and_after_saving_again(path, tmp_path):
    expected, predictor = np.load(path.with_name("expected-every.npz")), recov.load_predictor(path)
    predictors.save(tmp_path / "predictor.npz", predictor)
    for one in (predictor, recov.load_predictor(tmp_path)):
        found = np.hstack([one.estimate(expected["states"], k_cut) for k_cut in one.cutoffs])
        np.testing.assert_allclose(found, expected[path.stem], atol=1e-4 * np.abs(expected[path.stem]).max())


@pytest.mark.parametrize("name", ["equivariant", "linear", "dense"])
def test_version_3_predictors_of_a_channel_with_two_variables_predict_as_they_did(name):
    expected = np.load(STORED.with_name("v3") / "expected-channel.npz")
    found = recov.load_predictor(STORED.with_name("v3") / f"channel-{name}.npz").estimate(expected["states"], 4)
    np.testing.assert_allclose(found, expected[name], atol=1e-4 * np.abs(expected[name]).max())


def test_version_3_blocks_summaries_and_scores_open():
    folder = STORED.with_name("v3")
    summary, blocks, fit = (
        load_summary(folder / "summary.npz"),
        load_blocks(folder / "blocks.npz"),
        load_fit(folder / "scores.npz"),
    )
    assert summary.task == blocks.task and blocks.split.test.shape == (len(blocks.test), 2)
    again = score(recov.load_predictor(folder).standardised, blocks, summary.cells)
    np.testing.assert_allclose(again.test, fit.outcome.test, atol=1e-5)


def test_a_file_that_holds_no_predictor_says_so(tmp_path):
    predictors.save(tmp_path / "failed.npz", None)
    for path, message in {
        tmp_path / "failed.npz": "holds no predictor",
        tmp_path: "There is no predictor",
        STORED / "blocks.npz": "not a predictor",
        STORED.with_name("v3") / "blocks.npz": "not a predictor",
    }.items():
        with pytest.raises(StoreError, match=message):
            recov.load_predictor(path)
