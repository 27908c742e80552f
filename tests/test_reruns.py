"""Each test counts the jobs that the real workflow runs after a change."""

import shutil
import subprocess
import time

import pytest
from studies import ROOT, TINY, Study, copy_project

pytestmark = pytest.mark.slow

TABLES = {"map_tables": 1}
EVERYTHING = {"simulate": 1, "blocks": 1, "linear": 1, "mlp": 1} | TABLES


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("finished"), TINY)
    assert study.run() == EVERYTHING
    return study


@pytest.fixture
def study(finished, tmp_path):
    return finished.copy(tmp_path / "study")


def test_adding_and_removing_a_forcing(study, finished):
    assert study.run({"forcings": [8, 12]}) == EVERYTHING
    assert set(study.table("maps")["F"]) == {8, 12}
    assert study.run() == TABLES
    assert study.maps() == finished.maps()


def test_adding_and_removing_a_cell(study):
    assert study.run({"mlp": {"cells": [[4, 3], [3, 2]]}}) == {"mlp": 1} | TABLES
    both = study.table("maps").query("estimator == 'mlp'").set_index("k")["R"]
    assert study.run({"mlp": {"cells": [[3, 2]]}}) == TABLES
    assert list(study.table("maps").query("estimator == 'mlp'")["R"]) == [both[3]]


def test_a_threshold_or_a_plot_setting_trains_nothing(study):
    assert study.run({"onset_thresholds": [0.3], "figures": {"dpi": 50}}) == TABLES
    assert set(study.table("onset")["threshold"]) == {0.3}


def test_other_settings_and_back_with_snakemakes_records_lost(study, finished):
    assert study.run({"mlp": {"width": 9}}) == {"mlp": 1} | TABLES
    assert study.maps() != finished.maps()
    shutil.rmtree(study.directory / ".snakemake")
    assert study.run() == TABLES
    assert study.maps() == finished.maps()


def test_respelling_the_config_runs_nothing_even_after_a_dry_run_of_another(study):
    study.run({"seed": 1}, "--dry-run")
    study.config = dict(reversed(TINY.items())) | {"mlp": dict(reversed(TINY["mlp"].items()))}
    assert study.run({"forcings": [8.0], "mlp": {"steps": "4e1"}}, "--config", "simulation={stride: 2_00}") == {}


def test_the_same_seed_gives_the_same_table(finished, tmp_path):
    again = Study(tmp_path, TINY)
    again.run()
    assert again.maps() == finished.maps()


def test_editing_source(study, tmp_path):
    study.project = copy_project(tmp_path)

    def edit(name, old, new):
        path = tmp_path / "src/recov" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    edit("estimators/mlp.py", "The paper's estimator", "Reworded")
    edit("estimators/training.py", "\n\n\ndef train[", "\n\n\n# A comment.\ndef train[")
    edit("outputs/map_figures.py", "viridis", "magma")
    edit("estimators/triad.py", "PENALTIES = ", "PENALTIES = 2 * ")
    assert study.run() == {}

    [old] = study.folders("mlp")
    (old / "checkpoints").mkdir()
    (old / "checkpoints/training.npz").write_text("must not be read")
    edit("estimators/training.py", "VALIDATION_CHECKS = ", "VALIDATION_CHECKS = 1 + ")
    assert study.run() == {"mlp": 1} | TABLES
    assert "checkpoint" not in study.output.replace("checkpoint_seconds", "")

    edit("sampling/blocks.py", "VALUES_AT_ONCE = ", "VALUES_AT_ONCE = 2 * ")
    assert study.run() == {"blocks": 1, "linear": 1, "mlp": 1} | TABLES


CONSTANT = '''
from dataclasses import dataclass

import numpy as np

from recov.estimators.base import Cost, Estimator, Model
from recov.options import setting


class ConstantModel(Model):
    ESTIMATOR = "constant"
    value: np.ndarray

    def __call__(self, observed, k_cut, modes):
        return self.value + np.zeros((len(observed), len(self.task.target_columns(k_cut, modes))))


@dataclass(frozen=True)
class Constant(Estimator):
    """Predicts one value."""

    MODEL = ConstantModel
    value: float = setting(1.0, "In standard deviations.")

    def fit(self, data, cells, *, seed, monitor):
        return ConstantModel(data.task, np.array(self.value))

    def cost(self, task, sizes):
        return Cost(1e6)
'''


def test_a_new_estimator_is_one_file_and_one_registration(study, tmp_path):
    study.project = copy_project(tmp_path)
    (tmp_path / "src/recov/estimators/constant.py").write_text(CONSTANT)
    registry = tmp_path / "src/recov/estimators/__init__.py"
    registry.write_text(registry.read_text().replace("ESTIMATORS = {", 'ESTIMATORS = {"constant": "Constant",'))
    assert study.run({"estimators": ["constant"], "constant": {"value": 2}}) == {"fit": 1} | TABLES
    assert study.table("maps")["R"].to_numpy() == pytest.approx(-4, abs=0.4)


def test_the_workflow_serves_as_a_module_with_its_guarantees(finished, tmp_path):
    (tmp_path / "Snakefile").write_text(
        f"""
module recov:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: config
    prefix: "inner"

use rule * from recov as recov_*

onstart:
    print("The outer handler ran.")
"""
    )
    outer = Study(tmp_path, TINY, "inner/results/maps.csv", project=tmp_path)
    outer.results = tmp_path / "inner/results"
    assert outer.run() == {f"recov_{rule}": 1 for rule in EVERYTHING} and "The outer handler ran." in outer.output
    assert outer.maps() == finished.maps() and outer.run() == {}
    assert outer.run({"estimators": ["linear"]}) == {"recov_map_tables": 1}
    assert (outer.results / "store/outdated/maps.csv").read_text() == finished.maps() != outer.maps()


def test_editing_the_config_while_jobs_wait_changes_nothing_and_a_second_run_is_refused(finished, tmp_path):
    study = Study(tmp_path, TINY)
    with subprocess.Popen(study.command(), stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as running:
        while not study.folders("simulate") and running.poll() is None:
            time.sleep(0.02)
        others = [study.attempt({"mlp": {"width": 9}}, target=target) for target in ("clear_unused", "maps")]
    assert running.returncode == 0 and study.maps() == finished.maps()
    assert all(other.returncode != 0 and "Another run is at work" in other.stdout for other in others)


def test_results_of_other_settings_are_moved_aside(study):
    study.run(target="results/tables/stationarity.csv")
    assert study.run({"seed": 1}) == EVERYTHING
    assert not (study.results / "tables/stationarity.csv").exists()
    assert (study.results / "store/outdated/tables/stationarity.csv").exists()


def test_unused_intermediates_are_listed_and_cleared_only_when_asked(study):
    [old] = study.folders("mlp")
    wider = {"mlp": {"width": 9}}
    study.run(wider)
    for _ in range(2):
        assert study.run(wider, target="unused") == {"unused": 1}
    assert old.name in study.output and old.exists()
    study.run(wider, target="clear_unused")
    assert len(study.folders("mlp")) == 1 and not old.exists()
    assert study.run(wider) == {}
