import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
import yaml
from fields import planted_triad, weather
from studies import ROOT, Study

from recov import load_predictor, recoverability_map

pytestmark = pytest.mark.slow

FIELD = planted_triad(3000, 12, 0.6)


def recov(*arguments, cwd):
    return subprocess.run([sys.executable, "-m", "recov", *arguments], cwd=cwd, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    np.save(tmp_path / "field.npy", FIELD)
    return tmp_path


def test_help_does_not_import_jax():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "recov", "--help"], capture_output=True, text=True)
    assert "inspect" in done.stdout and not re.search(r"\b(jax|pandas|matplotlib)\b", done.stderr)


def test_inspect_prints_json(folder):
    found = json.loads(recov("inspect", "field.npy", "--json", cwd=folder).stdout)
    expected = {"snapshots": 3000, "sites": 12, "mean": FIELD.mean(), "std": FIELD.std(), "effective_snapshots": 3000}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.npy"], "absent.npy: there is no such file"),
        (["field.npy", "--estimator", "magic"], "'triad'"),
        (["field.npy", "--time-axis", "t"], "no axis 't'"),
        (["field.npy", "--slice", "a:b"], "--slice"),
        (["field.npy", "--seed", "-1"], "--seed: should be"),
        (["field.npy", "--burn-in", "3000"], "--burn-in 3000 leaves none"),
        (["field.npy", "--target", "given"], "goes with --given or --given-variable"),
        (["--system", "lorenz96", "--simulation", "sites=2"], "--simulation sites: should be"),
        (["field.npy", "--out", "field.npy/out"], "in the way"),
    ],
)
def test_a_mistake_gives_a_short_message_and_writes_nothing(folder, arguments, message):
    done = recov("map", "--out", "out", *arguments, cwd=folder)
    assert done.returncode != 0 and message in done.stderr and len(done.stderr.splitlines()) <= 2
    assert [path.name for path in folder.iterdir()] == ["field.npy"]


def test_the_flags_that_a_refusal_prints_can_be_pasted(tmp_path):
    np.save(tmp_path / "plane.npy", weather(100, 24, 32))
    [flags] = re.findall(r"or (--time-axis[^,]*) if the field has", recov("inspect", "plane.npy", cwd=tmp_path).stderr)
    found = json.loads(recov("inspect", "plane.npy", "--json", *flags.replace("and", "").split(), cwd=tmp_path).stdout)
    assert (found["snapshots"], found["shape"], found["sites"], found["variables"]) == (100, [24, 32], 768, ["field"])


def test_the_workflow_reads_with_the_same_options(tmp_path):
    seasons = np.outer(np.sin(np.arange(3000) / 58.13), FIELD[0])
    coordinates = {"time": pd.date_range("2001", periods=3000), "lat": [40.0, 50.0], "lon": 30.0 * np.arange(12)}
    xr.DataArray(np.stack([0 * FIELD, FIELD + 3 * seasons], 1), coordinates, name="z").to_netcdf(tmp_path / "z.nc")
    study = Study(tmp_path, {"data": {"z": {"files": "z.nc", "by": "lat"}}, "estimators": ["triad"]})
    study.run(target="results/maps.csv results/predictors/z@lat=50.npz")
    expected = recoverability_map(tmp_path / "z.nc", by="lat", estimators="triad")
    assert study.table("maps").groupby("lat")["R"].count().astype(bool).to_dict() == {40: False, 50: True}
    np.testing.assert_allclose(study.table("maps")["R"], expected.table["R"], atol=1e-9)
    assert "an annual cycle" in study.table("reading").query("kind == 'anomalies'")["note"].item()
    both = load_predictor(study.results, "z@lat=50"), expected.predictors["z@lat=50"]
    np.testing.assert_array_equal(*(one.complete(FIELD, 3, time="2020-07-01") for one in both))


def test_out_replaces_only_what_recov_wrote(folder):
    command = ["map", "field.npy", "--out", ".", "--estimator", "triad"]
    assert recov(*command, cwd=folder).returncode == recov(*command, "--seed", "1", cwd=folder).returncode == 0
    (folder / "maps.csv").write_text("edited by the user")
    report = (folder / "report.html").read_bytes()
    done = recov(*command, cwd=folder)
    assert done.returncode != 0 and "maps.csv is in the way" in done.stderr
    assert (folder / "maps.csv").read_text() == "edited by the user" and (folder / "report.html").read_bytes() == report


def test_a_system_and_a_question_from_the_command_line(tmp_path):
    asked = ["--observation", "boxes", "--target", "rest", "--estimator", "linear", "--out", "out"]
    sizes = ["--simulation", "sites=12", "--simulation", "snapshots=6400"]
    assert (
        recov("map", "--system", "lorenz96", "--parameter", "forcing=12", *sizes, *asked, cwd=tmp_path).returncode == 0
    )
    table = pd.read_csv(tmp_path / "out/maps.csv").query("estimator == 'best'")
    assert list(table["k_cut"]) == [2, 3, 4, 6] and set(table["dataset"]) == {"lorenz96_F12"}
    study = Study(tmp_path, yaml.safe_load((tmp_path / "out/settings.yaml").read_text()))
    study.run()
    assert study.maps() == (tmp_path / "out/maps.csv").read_text()


def test_init_keeps_an_edited_config(tmp_path):
    assert recov("init", ".", cwd=tmp_path).returncode == recov("init", ".", cwd=tmp_path).returncode == 0
    (tmp_path / "config/config.yaml").write_text("seed: 5")
    assert "config.yaml is in the way" in recov("init", ".", cwd=tmp_path).stderr
    assert (tmp_path / "config/config.yaml").read_text() == "seed: 5"


def test_names_stay_plain_text(tmp_path):
    name = "=1+$x$<img src=y>.npz"
    np.savez(tmp_path / name, **{"@<script>{{7*7}}": FIELD})
    assert recov("map", name, "--out", "out", "--estimator", "triad", cwd=tmp_path).returncode == 0
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;{{7*7}}" in page and "&lt;img src=y&gt;" in page and "<script" not in page
    for table in (tmp_path / "out").rglob("*.csv"):
        text = pd.read_csv(table).select_dtypes(exclude="number").stack().dropna()
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in text)


def test_one_file_gives_the_same_results_through_all_three_doors(folder, tmp_path_factory):
    recov("map", "field.npy", "--out", "out", "--effort", "0.05", "--diagnostics", cwd=folder)
    by_python = recoverability_map(FIELD, effort=0.05)
    study = Study(
        tmp_path_factory.mktemp("elsewhere"), yaml.safe_load((folder / "out/settings.yaml").read_text()), "all"
    )
    assert study.run()["equivariant"] == 1 and (study.results / "report.html").exists()
    pd.testing.assert_frame_equal(study.table("maps"), pd.read_csv(folder / "out/maps.csv"), atol=1e-9)
    np.testing.assert_allclose(by_python.table["R"], study.table("maps")["R"], atol=1e-9)
    for name in ("stationarity", "decorrelation", "rff", "saturation", "challenger", "linear_baseline", "triads"):
        assert len(study.table(name))
        pd.testing.assert_frame_equal(study.table(name), pd.read_csv(folder / f"out/tables/{name}.csv"), atol=1e-6)
    assert {path.name for path in study.results.glob("figures/*")} == {
        path.name for path in folder.glob("out/figures/*")
    }
    np.testing.assert_array_equal(
        load_predictor(study.results).complete(FIELD, 3), by_python.predictor.complete(FIELD, 3)
    )

    (folder / "field.npy").touch()
    assert study.run() == {}
    np.save(folder / "field.npy", FIELD[:2000])
    study.run({}, "--dry-run")
    assert "read_data" in study.output


def test_mlp_jobs_for_a_file_wait_for_its_cells_and_a_fault_names_the_config_key(folder):
    config = {"data": {"field": {"files": "field.npy"}}, "estimators": ["mlp"], "mlp": {"width": 8, "steps": 40}}
    study = Study(folder, config)
    assert study.run()["mlp"] == 4 and study.run() == {}
    assert study.table("maps").query("estimator == 'mlp'")["k"].tolist() == [2, 3, 4, 6]
    before = study.maps()
    assert study.run({"data": {"field": {"burn_in": 100}}})["mlp"] == 4 and study.maps() != before
    assert "data.field.burn_in 3000 leaves none" in study.attempt({"data": {"field": {"burn_in": 3000}}}).stdout


def test_the_tutorial_runs_from_an_installed_wheel(tmp_path):
    """Outside the checkout, with the dependencies of this environment."""
    uv = os.environ.get("UV") or shutil.which("uv") or shutil.which(ROOT / ".uv/bin/uv")
    if not uv:
        pytest.skip("building the wheel needs uv")
    subprocess.run([uv, "build", "--quiet", "--out-dir", tmp_path / "dist", ROOT], check=True)
    [wheel] = tmp_path.glob("dist/*.whl")
    site = tmp_path / "site"
    subprocess.run(
        [uv, "pip", "install", "-q", "--python", sys.executable, "--no-deps", "--target", site, wheel], check=True
    )
    path = os.pathsep.join([str(site / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PYTHONPATH": str(site), "PATH": path}

    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
    assert len(blocks) >= 4
    for language, code in [*blocks, ("python", f"import recov; assert recov.__file__.startswith({str(site)!r})")]:
        subprocess.run(
            [*(["bash", "-e"] if language == "sh" else [sys.executable]), "-c", code],
            cwd=tmp_path,
            env=environment,
            check=True,
        )
    by_command, by_workflow = (pd.read_csv(tmp_path / name / "maps.csv") for name in ("ring-map", "study/results"))
    assert by_command.query("estimator == 'best'")["R"].max() > 0.5 and by_workflow["R"].max() > 0.5
