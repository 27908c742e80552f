"""The shipped configs, and studies with several cases, through the real workflow."""

from collections import Counter

import numpy as np
import pytest
import yaml
from studies import ROOT, Study, merged, planned

import recov
from recov.settings.study import resolve

pytestmark = pytest.mark.slow

MODEL = """
import jax.numpy as jnp

def ring(x, forcing):
    return (jnp.roll(x, -1) - jnp.roll(x, 2)) * jnp.roll(x, 1) - x + forcing
"""
SMALL = {
    "forcings": [20],
    "simulation": {"members": 64, "snapshots": 16_000},
    "estimators": ["linear"],
    "equivariant": {"width": 8, "layers": 1, "steps": 400},
    "dense": {"width": 16, "steps": 200},
    "diagnostics": {
        "decorrelation": {"duration": 100, "longest_lag": 1},
        "lyapunov": {"duration": 0.2},
        "rff": {"rows": 1000, "probes": [30], "draws": 100},
        "saturation": [],
    },
    "figures": {"dpi": 40},
    "cases": {
        "coupling": {"system": "two_scale", "target": "given", "estimators": ["equivariant", "linear"]},
        "own": {
            "system": "model.py:ring",
            "parameters": {"forcing": 10},
            "simulation": {"sites": 10},
            "target": "subgrid_tendency",
        },
        "shells": {
            "system": "kuramoto_sivashinsky",
            "simulation": {"sites": 32, "stride": 100},
            "observation": "shell_energy",
            "target": "shell_energy",
            "estimators": ["dense"],
        },
    },
}


def shipped(name):
    return yaml.safe_load((ROOT / "config" / name).read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("cases"), SMALL, "all")
    (study.directory / "model.py").write_text(MODEL)
    study.run()
    return study


def test_cases_share_the_tables_the_diagnostics_and_the_report(study):
    maps = study.table("maps").query("estimator == 'best'")
    kinds = maps.groupby("dataset")[["observation", "target", "sites"]].first()
    assert kinds.to_numpy().tolist() == [
        ["fourier_truncation", "given", 8],
        ["fourier_truncation", "subgrid_tendency", 10],
        ["shell_energy", "shell_energy", 32],
    ]
    assert set(maps.loc[maps["R"].isna(), "k"]) == {16}  # the Nyquist mode, which the truncation leaves empty
    assert set(study.table("rff")["dataset"]) == {"coupling", "shells"} and len(study.table("lyapunov")) == 3
    assert study.table("paper_comparison").empty
    page = (study.results / "report.html").read_text(encoding="utf-8")
    assert "the subgrid tendency of mode k" in page and "as the paper found" not in page


def test_a_studys_predictor_is_found_by_its_dataset(study):
    with pytest.raises(recov.RecovError, match=r"several datasets.*'coupling', 'own', 'shells'"):
        recov.load_predictor(study.results)
    assert recov.load_predictor(study.results, "own").estimate(np.ones(10), 3).shape == (10,)


def test_no_figure_is_empty(study):
    drawn = {path.stem for path in study.results.glob("figures/*.png")}
    assert "quartic" in drawn and not drawn & {"paper_comparison", "figure2_saturation", "challenger", "triads"}


def test_the_network_beats_wilkss_quartic_on_the_same_test_block(study):
    scores = study.table("quartic").set_index("predictor")["R"]
    assert scores["Wilks's quartic"] == pytest.approx(1 - (1.95 / 4.62) ** 2, abs=0.02)
    assert scores["Wilks's quartic"] < scores["fitted quartic"] < scores["best"] - 0.02


def test_the_written_settings_and_an_edited_system_rerun_just_what_they_should(study):
    written = yaml.safe_load((study.results / "settings.yaml").read_text(encoding="utf-8"))
    assert Study(study.directory, written, "all").run() == {}
    assert all("seed" not in case for case in written["cases"].values())
    (study.directory / "model.py").write_text(MODEL.replace("- x", "- 1.1 * x"))
    assert study.run(target="results/maps.csv") == {"simulate": 1, "blocks": 1, "linear": 1, "map_tables": 1}


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/examples/*.yaml")), ids=lambda path: path.stem)
def test_each_example_plans_its_network(path):
    config = shipped(f"examples/{path.name}")
    for data in config.get("data", {}).values():
        data["files"] = [__file__]  # planning reads none
    rules = Counter(job.rule for job in planned(config).values())
    assert rules["equivariant"] + rules["dense"] >= rules["decorrelation"] > 0


def test_the_record_config_stacks_with_the_gpu_sizes_and_rewinds_on_the_cpu():
    jobs = planned(merged(shipped("record.yaml"), shipped("gpu.yaml"))).values()
    assert Counter(job.resources.get("gpu", 0) for job in jobs if job.rule == "rewind") == {0: 20}
    assert {job.settings["fit"]["options"]["batch_size"] for job in jobs if job.rule == "equivariant"} == {1024}


def test_the_number_of_jobs_does_not_grow_with_the_cells():
    counts = [len(planned({"forcings": [8], "simulation": {"sites": sites}})) for sites in (160, 400)]
    assert counts[0] == counts[1] <= len(planned({"forcings": [8]}))


def test_auto_follows_each_cases_system_and_an_explicit_value_stays():
    study = resolve(merged(shipped("config.yaml"), shipped("examples/kuramoto-sivashinsky.yaml")))
    small, large = (case.simulation for case in study.cases.values())
    assert (small.sites, small.time_step, large.sites, large.snapshots) == (31, 0.25, 129, 64_000)
    assert study.cases["L100"].blocks.test == 8000


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"cases": {"a": {"mlp": {"widht": 3}}}}, "cases.a.mlp.widht: unknown key; did you mean mlp.width?"),
        ({"cases": {"a": {"figures": {"dpi": 90}}}}, "cases.a.figures: this is set for the whole study"),
        ({"cases": {"a": {"observation": "shell_energy"}}}, "cases.a: The observation shell_energy does not go with"),
        ({"cases": {"../a": {}}}, "a label starts with a letter or digit"),
        ({"simulation": {"sites": 512, "snapshots": 2e6}, "blocks": {"fitting": 1.5e6}}, "sites is past the limit"),
        ({"data": {"a": {"files": []}}}, "data.a.files: name the files"),
        ({"estimators": ["rewind"]}, "rewind refines equivariant"),
        ({"target": "rest", "mlp": {"cells": [[5, 4]]}}, "a cell is [k, k_cut] of this map, such as [0, 19]"),
        ({"system": "two_scale", "data": {"a": {"files": "a.npy"}}}, "files take the place of a system"),
        ({"system": "absent.py:ring"}, "system: there is no"),
    ],
)
def test_refusals_name_the_case_and_the_cause(config, message):
    with pytest.raises(SystemExit) as refusal:
        planned(config)
    assert message in str(refusal.value)


def test_the_committed_record_has_the_figures_that_its_page_gives():
    import pandas as pd

    best = pd.read_csv(ROOT / "docs/record/maps.csv").query("estimator == 'best'")
    page = (ROOT / "docs/record/README.md").read_text(encoding="utf-8")
    for _, rows in best.groupby("F"):
        assert len(rows) == 210 and f"{np.mean(rows['R']):.4f}" in page and f"{rows['R'].iloc[-1]:.4f}" in page
