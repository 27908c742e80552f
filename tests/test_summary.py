"""What a dataset can support is judged rightly before anything trains."""

import numpy as np
import pytest
from fields import autoregressive, independent_modes, on_grid, planted_triad

import recov


def best(result):
    return result.table[result.table["estimator"] == "best"]


def quick_map(snapshots, **options):
    return recov.recoverability_map(snapshots, estimators=["linear", "triad"], **options)


@pytest.mark.parametrize("persistence", [0, 0.9, 0.99])
def test_effective_snapshots(persistence):
    summary = recov.inspect(autoregressive((100_000, 8), persistence))
    assert summary.effective_snapshots == pytest.approx(100_000 * (1 - persistence) / (1 + persistence), rel=0.25)
    assert summary.cautions == [] and summary.coupled_targets == []


def test_round_off_modes_are_marked_and_weak_ones_are_not():
    field = on_grid(independent_modes(2000, 64), 64, decades=32)  # a decade a mode
    double, single, offset = (
        sum(not why for why in recov.inspect(x).unscored[1:])
        for x in (field, np.float32(field), np.float32(field + 1e3))
    )
    assert (double, single, offset) == (15, 7, 3)
    table = best(quick_map(np.float32(field)))
    assert table.loc[table["k"] <= 7, "R"].notna().all() and table.loc[table["k"] > 7, "R"].isna().all()
    assert table.loc[table["k"] > 7, "note"].str.contains("round-off").all()


def test_a_floor_left_by_float32_arithmetic_is_round_off():
    rng = np.random.default_rng(0)
    angle = np.linspace(0, 2 * np.pi, 33, dtype=np.float32)
    amplitudes, phases = np.float32([rng.rayleigh(size=(6, 4000, 1)), rng.uniform(0, 6.283, (6, 4000, 1))])
    result = quick_map(sum(amplitudes[k - 1] * np.cos(k * angle + phases[k - 1]) for k in range(1, 7)))
    scored = best(result).dropna(subset="R")
    assert result.data_summary.sites == 32 and scored["k"].max() == 6 and scored["R"].max() < 0.01


def test_python_options_are_checked():
    field = autoregressive((500, 8), 0)
    assert recov.inspect(field, slice=np.s_[100:, ...], burn_in=1e2, time_axis=0).snapshots == 300
    for options, message in [({"burnin": 3}, "did you mean burn_in"), ({"slice": 80}, "in quotes")]:
        with pytest.raises(recov.RecovError, match=message):
            recov.inspect(field, **options)


def test_units_offsets_and_the_spectrums_slope_change_no_score():
    plain = best(quick_map(planted_triad(4000, 16, 0.6)))["R"]
    for field in (
        1e-30 * planted_triad(4000, 16, 0.6),
        1e6 + planted_triad(4000, 16, 0.6),
        planted_triad(4000, 16, 0.6, decades=10),
    ):
        np.testing.assert_allclose(best(quick_map(field))["R"], plain, atol=1e-4)


@pytest.mark.parametrize("sites", [4, 5])
def test_a_tiny_ring_with_a_constant_mean(sites):
    field = np.random.default_rng(0).normal(size=(5000, sites))
    table = best(quick_map(3 + field - field.mean(axis=1, keepdims=True)))
    assert len(table) == 3 and table["R"].abs().max() < 0.02


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["slow", "walk", "trend"])
def test_slowly_drifting_independent_noise_shows_no_skill(kind, seed):
    noise = np.random.default_rng(seed).normal(size=(6000, 12))
    field = {
        "slow": autoregressive((6000, 12), 0.99, seed),
        "walk": noise.cumsum(axis=0),
        "trend": noise + np.outer(np.linspace(-1, 1, 6000), noise[0]),
    }[kind]
    result = quick_map(field)
    assert not (best(result)["R_low"] > 0.05).any()
    assert result.cautions


@pytest.mark.slow
def test_the_lower_end_exceeds_the_true_r_in_few_cells():
    above = []
    for seed in range(60):
        modes = autoregressive((6000, 7, 2), 0.8, seed) @ [1, 1j] / np.sqrt(2)
        modes[:, 5] = np.sqrt(0.5) * (modes[:, 2] * modes[:, 3] + modes[:, 5])
        table = best(quick_map(on_grid(modes, 13), seed=seed))
        above += list(table["R_low"] > 0.5 * ((table["k"] == 5) & (table["k_cut"] >= 3)))
    assert np.mean(above) <= 0.025


@pytest.mark.parametrize("field", [autoregressive((30, 8), 0), autoregressive((400, 8), 0.995), np.ones((500, 8))])
def test_no_score_is_given_where_none_can_be(field, tmp_path):
    result = recov.recoverability_map(field)
    assert result.table["R"].isna().all() and len(result.table) == 10 and result.predictor is None
    assert result.table["note"].str.contains("too little data|round-off").all()
    result.save(tmp_path)
    assert "No cell has a score" in (tmp_path / "report.html").read_text(encoding="utf-8")


def wave(noise):
    phase = 2 * np.pi * (np.arange(16) / 16 - np.arange(4000)[:, None] / 37.3)
    return np.exp(np.sin(phase)) + noise * np.random.default_rng(0).normal(size=phase.shape)


@pytest.mark.parametrize(
    ("field", "caution"),
    [
        (wave(0), "nearly periodic"),
        (autoregressive((4000, 16), 0) * np.where(np.arange(4000) == 2000, 200, 1)[:, None], "few snapshots"),
        (wave(0.1), "nearly periodic"),
        (autoregressive((4000, 16), 0.5) * np.linspace(1, 3, 4000)[:, None], "drifts"),
        (autoregressive((4000, 16), 0.5) * np.minimum(np.arange(1, 4001) / 600, 1)[:, None], "with burn_in"),
    ],
)
def test_cautions_are_in_the_result_itself(field, caution):
    result = quick_map(field, time_axis=0)
    assert caution in repr(result) and best(result)["note"].str.contains(caution).all()


def test_members_that_follow_one_truth_are_split_by_time():
    truth = autoregressive((600, 12), 0.9)
    members = truth + 0.05 * np.random.default_rng(1).normal(size=(10, 600, 12))
    result = quick_map(members)
    assert result.data_summary.effective_snapshots < 100 and best(result)["R_low"].max() < 0.02
    assert recov.inspect([truth, truth]).effective_snapshots == recov.inspect(truth).effective_snapshots


def test_runs_of_different_lengths_are_pooled():
    result = quick_map([planted_triad(rows, 12, 0.6, seed=rows) for rows in (9000, 70, 12_000)])
    assert best(result).query("k == 5 and k_cut == 3")["R"].item() == pytest.approx(0.6, abs=0.03)


def test_lorenz96_is_symmetric_and_raises_no_caution(lorenz_runs):
    summary = recov.inspect(lorenz_runs)
    assert (summary.cautions, summary.coupled_targets) == ([], [])
    assert "No departure from shift symmetry was found." in summary.notes


def test_a_wide_field_is_scored_at_some_cutoffs():
    summary = recov.inspect(np.random.default_rng(0).normal(size=(1500, 1024)))
    assert len(set(summary.cutoffs)) == 48 and summary.cutoffs[:2] == [0, 1] and summary.cutoffs[-1] == 511
