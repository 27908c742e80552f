import os
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
import xarray
import yaml
from studies import ROOT, SMOKE, TINY, Study

import recov

pytestmark = pytest.mark.slow

COLUMNS = {
    "maps": "observation target estimator k k_cut R R_low R_high",
    "summary": "estimator R_max M A_0.2",
    "onset": "estimator threshold k k_cut_req low high triad_access",
    "monotonicity": "estimator N_adj N_viol f_viol V_max V_avg",
    "decorrelation": "k tau_e tau_int",
    "rff": "estimator k k_cut R mean_residual_re mean_residual_im max_significant max_e_joint structure_remains",
    "challenger": "estimator challenger k k_cut residual_explained low high structure_remains",
    "saturation": "estimator k k_cut varied value R",
    "linear_baseline": "k k_cut R_linear_calibration R_linear_test R_mlp gap",
    "lyapunov": "lambda_1 exponent_sum kaplan_yorke",
    "paper_comparison": "quantity k k_cut published estimator value",
    "triads": "k k_cut degree p q share",
    "robustness": "estimator k k_cut seed_std R_half_step change",
}


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("smoke") / "a study's folder", SMOKE, "all robustness")
    study.jobs = study.run()
    study.first_output = study.output
    return study


def test_the_smoke_study_runs_every_rule(smoke):
    source = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    rules = set(re.findall(r"^rule (\w+)", source, re.MULTILINE))
    of_other_studies = {"read_data", "dense", "fit", "data_figures", "quartic"}
    assert rules - set(smoke.jobs) == of_other_studies | {"unused", "clear_unused"}
    assert "estimated lower bound" in smoke.first_output and str(smoke.results / "figures") in smoke.first_output
    assert smoke.run() == {}


@pytest.mark.parametrize("name", COLUMNS)
def test_tables_have_their_columns(smoke, name):
    table = smoke.table(name)
    assert list(table.columns[:2]) == ["dataset", "F"] and set(table.columns) >= set(COLUMNS[name].split())
    assert set(table["dataset"]) == {"lorenz96_F8"}


def test_scores_are_sensible(smoke):
    maps = smoke.table("maps")
    assert maps["estimator"].value_counts().to_dict() == dict.fromkeys(
        ["best", "equivariant", "linear", "triad"], 210
    ) | {"mlp": 1, "rewind": 1}
    assert ((maps["R_low"] <= maps["R"]) & (maps["R"] <= maps["R_high"])).all()
    top = maps.query("k_cut == 19").set_index("estimator")["R"]
    assert top["best"] > 0.55 and abs(top["linear"]) < 0.02
    [flagged] = smoke.table("challenger").query("estimator == 'mlp'").itertuples()
    assert flagged.structure_remains
    assert flagged.residual_explained == pytest.approx(1 - (1 - top["equivariant"]) / (1 - top["mlp"]))
    compared = smoke.table("paper_comparison").query("quantity == 'R' and k == 20 and estimator == 'best'")
    assert compared[["published", "value"]].to_numpy().tolist() == [[0.8485, top["best"]]]


def test_xarray_reads_the_trajectory(smoke):
    stores = [xarray.open_zarr(folder / "trajectory.zarr") for folder in smoke.folders("simulate")]
    for store in stores:
        assert dict(store["x"].sizes) == {"member": 12, "time": 1000, "site": 40}
        assert float(store["x"].std()) == pytest.approx(3.64, abs=0.03)
        np.testing.assert_allclose(store["time"][:2], [1, 2])
    assert {store.attrs["system"]["time_step"] for store in stores} == {0.01, 0.005}


def test_the_report_is_self_contained(smoke):
    page = (smoke.results / "report.html").read_text(encoding="utf-8")
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert page.count("<img") == len(list(smoke.results.glob("figures/*.png"))) - 1  # robustness is apart
    assert page.index("<img") < page.index("Findings") < page.index("<table") < page.index("jaxlib")
    assert f"{smoke.table('summary').set_index('estimator').loc['best', 'M']:.3f} (0.137)" in page
    assert not re.search(r"\b(converged|nan)\b", re.sub(r'"data:[^"]*"', "", page))
    assert yaml.safe_load((smoke.results / "settings.yaml").read_text())["mlp"]["steps"] == SMOKE["mlp"]["steps"]


def test_each_result_records_how_it_was_made(smoke):
    [record] = smoke.records("mlp")
    assert (record["device"], record["threads"], record["settings"]["fit"]["seed"]) == ("cpu", 1, 0)
    assert record["versions"]["numpy"] == np.__version__


def test_the_studys_only_predictor_is_found_and_has_the_skill_of_best(smoke, lorenz_runs):
    states = lorenz_runs[0]
    completed = recov.load_predictor(smoke.results).complete(states, 15)
    truth, guess = np.fft.rfft(states)[:, 16:], np.fft.rfft(completed)[:, 16:]
    best = smoke.table("maps").query("estimator == 'best' and k_cut == 15")["R"]
    np.testing.assert_allclose(1 - np.mean(np.abs(truth - guess) ** 2, axis=0) / truth.var(axis=0), best, atol=0.07)


def test_snakemakes_own_report_has_every_figure(smoke):
    smoke.run({}, "--report", "report.zip")
    names = {Path(name).name for name in zipfile.ZipFile(smoke.directory / "report.zip").namelist()}
    assert names >= {path.name for path in smoke.results.glob("figures/*.png")} | {"maps.csv"}


def test_a_deleted_figure_is_drawn_again_and_only_what_uses_it_is_remade(smoke):
    (smoke.results / "figures/challenger.png").unlink()
    smoke.run({}, "--forcerun", "rff_tables", target="rff_tables")
    assert "Moved" not in smoke.output and (smoke.results / "tables/challenger.csv").exists()
    assert (
        smoke.run() == {"challenger": 1, "report": 1, "all": 1} and (smoke.results / "figures/challenger.png").exists()
    )


def test_a_study_whose_only_fit_diverges_reports_that(smoke, tmp_path):
    study = smoke.copy(tmp_path)
    study.target = "all"
    study.run({"estimators": ["mlp"], "mlp": {"learning_rate": 1e9}, "diagnostics": {"saturation": []}})
    assert study.table("maps")["R"].isna().all() and not (study.results / "figures/figure4_onset.png").exists()
    assert "diverged" in study.output and "diverged" in (study.results / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({"mlp": {"step": 3}}, [], "mlp.step: unknown key; did you mean mlp.steps?"),
        ({}, ["--config", "mlp={cells: [[3, 3]]}"], "mlp.cells: a cell is"),
        ({"device": "gpu"}, [], "EXTRA=cuda12"),
    ],
)
def test_refusals_come_before_any_job(tmp_path, monkeypatch, changes, arguments, message):
    monkeypatch.setitem(os.environ, "CUDA_VISIBLE_DEVICES", "")
    study = Study(tmp_path, TINY)
    done = study.attempt(changes, *arguments)
    assert done.returncode != 0 and message in done.stdout and "Traceback" not in done.stdout
    assert study.folders("simulate") == []


def test_a_blow_up_stops_the_run(tmp_path):
    done = Study(tmp_path, TINY).attempt({"forcings": [500]})
    assert done.returncode != 0 and "blew up at F = 500" in done.stdout and "Traceback" not in done.stdout
