"""Which jobs of the full-size studies a change of settings calls for."""

from collections import Counter

import pytest
import yaml
from studies import ROOT, merged

from recov.settings.reading import resolve
from recov.study.plan import Plan
from recov.study.tasks import PUBLISHED


def tasks(*configs):
    planned = Plan(resolve(merged(*configs)), ROOT / "workflow/scripts").tasks.values()
    return {task.key: task for task in planned if task.name != PUBLISHED}


def new_jobs(changes):
    before = tasks({})
    return [task for key, task in tasks(changes).items() if key not in before]


REPRESENTATIVE = [[6, 5], [11, 10], [15, 14], [20, 19]]


@pytest.mark.parametrize(
    "changes",
    [
        {"forcings": [16, 64]},
        {"mlp": {"cells": REPRESENTATIVE[:3]}},
        {"mlp": {"cells": REPRESENTATIVE[::-1]}},
        {"estimators": ["equivariant", "triad"]},
        {"onset_thresholds": [0.1], "figures": {"dpi": 300}, "bootstrap_draws": 500},
        {"diagnostics": {"tolerance": 0.02}},
        {"device": "cpu", "threads": 4, "checkpoint_seconds": 5},
    ],
)
def test_changes_that_need_only_the_aggregates(changes):
    assert new_jobs(changes) == []


def test_a_new_forcing_touches_no_other():
    assert {task.settings["F"] for task in new_jobs({"forcings": [4.5, 8, 16, 32, 64]})} == {4.5}


def test_a_new_cell_is_one_job_a_forcing():
    assert [task.rule for task in new_jobs({"mlp": {"cells": [*REPRESENTATIVE, [9, 2]]}})] == ["mlp"] * 4


@pytest.mark.parametrize(("name", "key"), [("mlp", "steps"), ("equivariant", "layers"), ("triad", "cubic_terms")])
def test_an_estimators_setting_touches_no_other_estimator(name, key):
    assert {task.settings.get("estimator", name) for task in new_jobs({name: {key: 7}})} == {name}
    assert not {task.rule for task in new_jobs({name: {key: 7}})} & {"simulate", "blocks"}


def test_only_networks_and_the_rff_check_use_the_device():
    on_device = Counter(task.rule for task in tasks({"device": "gpu"}).values() if task.needs.device == "gpu")
    assert set(on_device) == {"mlp", "equivariant", "sweep", "refit", "rff"}


def test_resources_follow_the_settings():
    paper = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
    for rule in ("mlp", "rff"):
        small, large = (next(t.needs for t in tasks(config).values() if t.rule == rule) for config in ({}, paper))
        assert large.minutes > 10 * small.minutes and large.memory_mb > small.memory_mb
