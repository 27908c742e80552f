"""Cycles and trends are not dependence between modes."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from fields import planted_triad, weather
from fitting import quick_map

import recov
from recov.errors import InputError

STEPS = np.arange(3000)
NOISE, PATTERN = weather(3000, 12), weather(1, 12, seed=5)
DAYS, HOURS = (pd.date_range("2001", periods=3000, freq=step) for step in "Dh")


def dated(values, times):
    return xr.DataArray(values, {"time": times}, ("time", "x"), name="z")


def forced(series, noise=NOISE):
    return noise + np.asarray(series)[:, None] * PATTERN


def wave(period):
    return 2 * np.sin(2 * np.pi * STEPS / period)


WINTERS = pd.DatetimeIndex([day for day in pd.date_range("1980", "2020") if day.month in (12, 1, 2)][:3000])
CASES = {
    "annual": (dated(forced(wave(365.25)), DAYS), {}, "an annual cycle"),
    "monsoon": (dated(forced(4.0 * DAYS.month.isin([6, 7])), DAYS), {}, "an annual cycle"),
    "winters": (dated(forced(6 * np.sin(WINTERS.day_of_year / 58.13)), WINTERS), {}, "an annual cycle"),
    "monthly": (dated(forced(wave(12)), pd.date_range("1750", periods=3000, freq="MS")), {}, "an annual cycle"),
    "360 days": (
        dated(forced(wave(360)), xr.date_range("0001-01-01", periods=3000, calendar="360_day")),
        {},
        "an annual cycle",
    ),
    "daily": (dated(forced(2 * wave(24).clip(0)), HOURS), {}, "a daily cycle"),
    "trend": (dated(forced(STEPS / 700), DAYS), {}, "a linear trend"),
    "both": (dated(forced(wave(365.25) + STEPS / 700), DAYS), {}, "an annual cycle and a linear trend"),
    "asked": (
        NOISE + np.tile(weather(75, 12, persistence=0, seed=3), (40, 1)),
        {"cycle": 75},
        "a cycle of 75 snapshots",
    ),
    "asked trend": (forced(STEPS / 700), {"trend": "linear"}, "a linear trend"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_map_is_of_the_anomalies(case):
    field, options, words = CASES[case]
    assert f"departures from {words}," in recov.inspect(field, **options).removed
    assert quick_map(field, **options)["R_low"].max() < 0.02


@pytest.mark.parametrize("seed", range(10))
def test_nothing_is_removed_where_there_is_no_cycle(seed):
    field = weather(3000, 12, persistence=[0, 0.7, 0.9][seed % 3], seed=seed)
    assert recov.inspect(dated(field, [DAYS, HOURS][seed % 2])).removed == ""


def test_a_cycle_without_dates_is_a_caution():
    assert "a cycle of about 1" in " ".join(recov.inspect(forced(0.7 * wave(150))).cautions)


def test_none_keeps_a_cycle_in():
    field = dated(forced(wave(24)), HOURS)
    assert recov.inspect(field, cycle="none").removed == "" and quick_map(field, cycle="none")["R"].max() > 0.3


def test_held_out_snapshots_do_not_shape_the_baseline():
    field = forced(wave(365.25))
    changed = np.r_[field[:1900], forced(-wave(365.25))[1900:]]
    first, second = (recov.recoverability_map(dated(x, DAYS), estimators="linear").predictor for x in (field, changed))
    np.testing.assert_array_equal(first.scaling.baseline.weights, second.scaling.baseline.weights)


def test_a_predictor_works_on_whole_fields_given_their_times(tmp_path):
    anomaly = planted_triad(3000, 12, 1)
    field = dated(10 + forced(3 * wave(365.25), anomaly), DAYS)
    recov.recoverability_map(field, estimators="triad").save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index("an annual cycle") < page.index("<figure>")

    predictor, late = recov.load_predictor(tmp_path), field[-200:]
    with pytest.raises(InputError, match=r"time=.*anomalies=True"):
        predictor.complete(late, 4)
    for completed, truth in (
        (predictor.complete(late, 4, time=late["time"]), late),
        (predictor.estimate(late[0], 4, time=str(DAYS[-200].date())), late[0]),
        (predictor.complete(anomaly, 4, anomalies=True), anomaly),
    ):
        assert np.mean(np.abs(np.fft.rfft(completed - np.array(truth), norm="ortho")[..., 5]) ** 2) < 0.05


def test_a_given_target_loses_its_cycle_too():
    term = forced(wave(365.25), weather(3000, 12, seed=7))
    result = recov.recoverability_map(dated(forced(wave(365.25)), DAYS), given=term, estimators="linear")
    assert result.table["R_low"].max() < 0.02
    assert np.var(term - result.predictor.estimate(forced(wave(365.25)), 3, time=DAYS)) == pytest.approx(1, abs=0.1)


def test_a_predictor_needs_the_run_if_each_had_its_own_mean():
    runs = planted_triad(3000, 12, 1).reshape(3, 1000, 12) + 3 * weather(3, 12, persistence=0)[:, None]
    predictor = recov.recoverability_map(runs, estimators="triad").predictor
    with pytest.raises(InputError, match="run="):
        predictor.complete(runs[2], 4)
    assert np.mean(np.abs(np.fft.rfft(predictor.complete(runs[2], 4, run=2) - runs[2], norm="ortho")[:, 5]) ** 2) < 0.05
