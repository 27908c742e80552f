from dataclasses import replace

import numpy as np
import pytest
from fields import autoregressive, planted_triad
from fitting import fitted, lorenz96, prepared, snapshots_of

from recov.diagnostics import attribution, decorrelation, lyapunov, stationarity
from recov.systems import Ensemble
from recov.systems.integration import advance
from recov.systems.lorenz96 import Lorenz96
from recov.tasks.cells import triad_access

SYSTEM = Lorenz96(40, 8.0, 0.01)


def test_decorrelation_times_of_closed_forms():
    lags = 0.001 * np.arange(3000)
    tau_e, tau_int = decorrelation.decorrelation_times(np.c_[np.cos(2 * lags), np.exp(-lags / 0.5)], 0.001)
    np.testing.assert_allclose(tau_e, [np.arccos(1 / np.e) / 2, 0.5], atol=0.0015)
    assert tau_int[0] == pytest.approx(1, abs=0.002)
    assert np.isnan(tau_int[1])  # it never reaches zero


def test_table_1_and_the_mode_that_it_left_out():
    found = decorrelation.of_system(Ensemble(lorenz96(40), "random", 0, 0, 100, 2000, 0), duration=1e4, longest_lag=10)
    tau_e, tau_int = found["tau_e"], found["tau_int"]
    assert tau_e[::5].max() == pytest.approx(0.40, abs=0.02)
    assert tau_int[::5].max() == pytest.approx(0.681, rel=0.05)
    assert np.argmax(tau_int) == 13 and tau_int[13] > 1


def test_decorrelation_from_snapshots_alone():
    found = decorrelation.of_snapshots(snapshots_of(autoregressive((100_000, 6), 0.8)[None]))
    np.testing.assert_allclose(found["rho"][:6], np.outer(0.8 ** np.arange(6), np.ones(4)), atol=0.03)
    assert found["tau_e"].tolist() == [5] * 4 and found["tau_int"] == pytest.approx(1.8 / 0.2, rel=0.15)


def test_short_runs_do_not_cut_a_long_one_short():
    snapshots = replace(snapshots_of(autoregressive((2020, 6), 0)[None]), lengths=[2000, 10, 10])
    assert decorrelation.of_snapshots(snapshots)["tau_int"] == pytest.approx(1, abs=0.3)


def test_lyapunov_spectrum():
    exponents = lyapunov.spectrum(SYSTEM, advance(SYSTEM, SYSTEM.start("random", 1, 0), 2000), steps=50_000)
    assert exponents[0] == pytest.approx(1.66, abs=0.1)
    assert exponents.sum() == pytest.approx(-40, abs=0.01)
    assert lyapunov.kaplan_yorke(exponents) == pytest.approx(27.0, abs=0.3)


@pytest.mark.parametrize(("exponents", "dimension"), [([0.9, 0, -14.4], 2.0625), ([-1, -2], 0), ([2, -1], 2)])
def test_kaplan_yorke(exponents, dimension):
    assert lyapunov.kaplan_yorke(np.array(exponents)) == pytest.approx(dimension)


def test_thirds_show_a_change_in_variance(monkeypatch):
    monkeypatch.setattr("recov.snapshots.VALUES_AT_ONCE", 7000)
    runs = np.random.default_rng(0).normal(size=(4, 3000, 6))
    runs[:, 2000:] *= 1.5
    found = stationarity.by_thirds(snapshots_of(runs))
    np.testing.assert_allclose(found["power"], np.outer([1, 1, 2.25], np.ones(4)), rtol=0.08)
    expected = np.histogram(runs[:, 2000:], found["edges"])[0] / (24_000 * np.diff(found["edges"]))
    np.testing.assert_allclose(found["density"][2], expected)


def test_attribution_names_the_planted_triad():
    data = prepared(planted_triad(30_000, 16, 0.5)[None], 15_000, 4000, 10_000)
    predictor, scores = fitted("triad", data)
    terms = attribution.term_shares(predictor, data[1])
    top = np.argmax(terms["share"])
    assert [terms[name][top] for name in ("k", "degree", "p", "q")] == [5, 2, 2, 3]
    assert terms["share"][top] == pytest.approx(0.5, abs=0.02)
    sums = [terms["share"][(terms["k"] == k) & (terms["k_cut"] == k_cut)].sum() for k, k_cut in scores.cells]
    np.testing.assert_allclose(sums, scores.test, atol=1e-3)
    assert np.all((terms["k_cut"] >= triad_access(terms["k"]))[terms["degree"] == 2])
