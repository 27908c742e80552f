"""Which jobs of the full-size studies a change of settings or of source code calls for."""

import ast
from collections import Counter

import pytest
import yaml
from studies import ROOT, planned

from recov.study.fingerprint import code_of

REPRESENTATIVE = [[6, 5], [11, 10], [15, 14], [20, 19]]


@pytest.fixture(scope="module")
def default():
    return planned({})


def new_jobs(default, changes):
    return [job for folder, job in planned(changes).items() if folder not in default]


@pytest.mark.parametrize(
    "changes",
    [
        {"forcings": [16, 64], "mlp": {"cells": REPRESENTATIVE[::-1][:3]}},
        {"estimators": ["equivariant", "triad"]},
        {
            "onset_thresholds": [0.1],
            "figures": {"dpi": 300},
            "bootstrap_draws": 500,
            "diagnostics": {"tolerance": 0.02},
        },
        {"device": "cpu", "threads": 4, "checkpoint_seconds": 5},
    ],
)
def test_changes_that_need_only_the_tables(default, changes):
    assert new_jobs(default, changes) == []


def test_a_new_forcing_touches_no_other(default):
    assert {job.wildcards["dataset"] for job in new_jobs(default, {"forcings": [4.5, 8]})} == {"lorenz96_F4.5"}


def test_a_new_cell_is_one_job_a_forcing(default):
    jobs = new_jobs(default, {"mlp": {"cells": [*REPRESENTATIVE, [9, 2]]}})
    assert [(job.rule, job.wildcards["k"], job.wildcards["k_cut"]) for job in jobs] == [("mlp", "9", "2")] * 4


@pytest.mark.parametrize(
    ("changes", "rules"),
    [
        ({"mlp": {"steps": 7}}, {"mlp", "sweep", "refit", "rff"}),
        ({"equivariant": {"layers": 7}}, {"equivariant", "sweep", "refit", "rff"}),
        ({"triad": {"cubic_terms": 7}}, {"triad", "attribution"}),
    ],
)
def test_an_estimators_setting_touches_no_other_estimator(default, changes, rules):
    jobs = new_jobs(default, changes)
    assert {job.rule for job in jobs} == rules
    assert {job.settings["fit"]["estimator"] for job in jobs if "fit" in job.settings} == set(changes)


def test_data_and_width_are_swept_at_every_forcing(default):
    sweeps = [(job.wildcards["dataset"], job.settings["fit"]) for job in default.values() if job.rule == "sweep"]
    curves = Counter(curve[1:] for curve in {(label, fit["estimator"], fit["varied"]) for label, fit in sweeps})
    assert all(curves[name, varied] == 4 for name in ("mlp", "equivariant") for varied in ("snapshots", "width"))


def test_only_networks_and_the_rff_check_ask_for_a_gpu():
    rules = {job.rule for job in planned({"device": "gpu", "forcings": [8]}).values() if job.resources.get("gpu")}
    assert rules == {"mlp", "equivariant", "sweep", "refit", "rff"}


def test_the_paper_config_has_840_mlp_jobs_and_asks_for_more(default):
    paper = planned(yaml.safe_load((ROOT / "config/paper.yaml").read_text()) | {"device": "cpu"}, "all")
    assert Counter(job.rule for job in paper.values())["mlp"] == 840
    for rule in ("mlp", "rff"):
        small, large = (next(job.resources for job in jobs.values() if job.rule == rule) for jobs in (default, paper))
        assert large["runtime"] > 10 * small["runtime"] and large["mem_mb"] > small["mem_mb"]


def test_a_retry_is_granted_more():
    first, third = (planned({"forcings": [8]}, "maps", attempt=attempt) for attempt in (1, 3))
    for name in ("mem_mb", "runtime"):
        assert all(third[folder].resources[name] == 3 * job.resources[name] > 0 for folder, job in first.items())


def test_the_hashed_code_is_the_files_own_text_less_comments_and_docstrings():
    """So it is the same under every version of Python, as `ast.unparse` is not."""
    source = '"""A module."""\n\n# é\nX = f"{1:>{2}} # {{é}}"  # a note\n"""About X."""\n\n\n'
    source += 'def f():\n    """Two\n    lines."""\n    return (X,)\n'
    assert code_of(source, ast.parse(source)) == 'X = f"{1:>{2}} # {{é}}"\ndef f():\n    return (X,)'
