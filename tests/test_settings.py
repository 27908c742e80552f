import tomllib

import pytest
import yaml
from studies import ROOT

from recov.errors import InputError
from recov.options import READING_KEYS
from recov.settings.data import Data
from recov.settings.reference import default_config
from recov.settings.study import Settings, resolve


def test_the_default_config_is_the_models():
    text = (ROOT / "config/config.yaml").read_text(encoding="utf-8")
    assert text == default_config(), "run: python -m recov.settings.reference > config/config.yaml"
    assert resolve(yaml.safe_load(text)) == Settings()


@pytest.mark.parametrize(("name", "jax"), [("cpu", "jax"), ("cuda", "jax[cuda12]")])
def test_conda_environments_list_the_packages_dependencies(name, jax):
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    listed = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"][-1]["pip"]
    assert listed == [package.replace("jax>", f"{jax}>") for package in needed]


def test_values_as_yaml_and_the_command_line_deliver_them():
    typed = {"steps": 1_000_000, "learning_rate": 0.01, "exact_gelu": False, "cells": [[6, 5], [20, 19]]}
    as_text = {"steps": "1_000_000", "learning_rate": "1e-2", "exact_gelu": "false", "cells": [["20", "19"], [6.0, 5]]}
    assert resolve({"mlp": as_text, "forcings": ["12", 8.0, 8]}) == resolve({"mlp": typed, "forcings": [8, 12]})
    assert resolve({"forcings": 8, "simulation": {"snapshots": "2.0e6"}}).simulation.snapshots == 2_000_000


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"forcing": [8]}, "forcing: unknown key; did you mean forcings?"),
        ({"mlp": {"widht": 3}}, "mlp.widht: unknown key; did you mean mlp.width?"),
        ({"sites": 20}, "sites: unknown key; did you mean simulation.sites?"),
        ({"mlp": {"steps": "many"}}, "mlp.steps: should be a valid integer"),
        ({"mlp": {"steps": True}}, "mlp.steps: a number is needed"),
        ({"mlp": {"steps": 1.5}}, "mlp.steps: should be a valid integer"),
        ({"mlp": 3}, "mlp: this is a section"),
        ({"mlp": {"cells": [[5, 5]]}}, "mlp.cells: a cell is [k, k_cut] with 0 <= k_cut < k, and [5, 5] is not"),
        ({"mlp": {"cells": [[21, 3]]}}, "mlp.cells: k = 21 is past the highest mode"),
        ({"mlp": {"cells": "al"}}, "mlp.cells: should be 'representative' or 'all', not 'al'"),
        ({"forcings": []}, "forcings: the list is empty"),
        ({"forcings": [float("nan")]}, "forcings: should be a finite number"),
        ({"estimators": ["best"]}, "estimators: should be 'linear'"),
        ({"device": "tpu"}, "device: should be 'auto', 'cpu' or 'gpu', not 'tpu'"),
        ({"blocks": {"test": 500_000}}, "blocks: 936,000 fitting, 24,000 validation and 500,000 test"),
        ({"simulation": {"sites": 3}}, "simulation.sites: should be greater than or equal to 4"),
        ({"simulation": {"snapshots": 2e9}}, "simulation: snapshots × sites is past the limit"),
        ({"simulation": {"start": "paper"}}, "set members to 1"),
        ({"diagnostics": {"rff": {"probes": [10**6]}}}, "diagnostics.rff.probes: should be less than"),
    ],
)
def test_a_bad_config_is_refused_in_one_line_that_names_the_key(config, message):
    with pytest.raises(InputError) as refusal:
        resolve(config)
    [_, line] = str(refusal.value).splitlines()
    assert message in line


def test_a_job_can_name_every_reading_option_by_its_config_key():
    assert set(READING_KEYS) == set(Data.model_fields) - {"files"}
