"""How a run is cut into files, or several runs are stacked in one, changes nothing."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from fields import planted_triad, weather
from fitting import quick_map, runs_of

import recov
from recov.errors import InputError
from recov.reading.sources import read_snapshots

FIELD = weather(400, 12)
CLOCKS = {
    "numbers": 0.05 * np.arange(400),
    "dates": pd.date_range("1999-12", periods=400, freq="6h"),
    "360 days": xr.date_range("0001-01-01", periods=400, calendar="360_day"),
}


def labelled(values, times):
    return xr.DataArray(values, {"time": times}, ("time", "x"), name="u")


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("seed", range(4))
def test_pieces_with_overlaps_in_any_order_are_one_run(tmp_path, clock, seed):
    rng, whole = np.random.default_rng(seed), labelled(FIELD, CLOCKS[clock])
    cuts = [0, *sorted(rng.choice(range(20, 400, 20), 5, replace=False)), 400]
    for number, (start, stop) in zip(rng.permutation(6), pairwise(cuts), strict=True):
        whole[max(0, start - rng.integers(0, 9)) : stop].to_netcdf(tmp_path / f"{number}.nc")
    read = read_snapshots(sorted(tmp_path.iterdir()), burn_in=30)
    np.testing.assert_array_equal(runs_of(read), [FIELD[30:]])
    np.testing.assert_allclose(read.clock.times, read_snapshots(whole, burn_in=30).clock.times)


def test_a_restart_replaces_what_it_overlaps_even_within_one_table():
    crashed = np.r_[FIELD[:210], -FIELD[210:230]]
    stacked = labelled(np.r_[crashed, FIELD[200:]], np.r_[:230, 200:400])
    for source in (stacked, stacked.to_pandas(), np.c_[stacked["time"], stacked], [stacked[230:], stacked[:230]]):
        np.testing.assert_array_equal(runs_of(read_snapshots(source)), [FIELD])


def test_other_runs_that_share_times_are_kept_whole():
    other = weather(400, 12, seed=1)
    for start in (0, 150, 5000):
        read = read_snapshots([labelled(FIELD, np.arange(400)), labelled(other, start + np.arange(400))])
        np.testing.assert_array_equal(runs_of(read), [FIELD, other])


def test_the_files_of_several_members_are_joined_member_by_member():
    members = [labelled(weather(400, 12, seed=seed), CLOCKS["dates"]) for seed in range(3)]
    pieces = [member[start : start + 100] for member in members for start in range(0, 400, 100)]
    np.testing.assert_array_equal(runs_of(read_snapshots(pieces)), members)
    apart = [piece + 5 * (number // 4) for number, piece in enumerate(pieces)]
    mixed = runs_of(read_snapshots([apart[i] for i in np.random.default_rng(0).permutation(12)]))
    np.testing.assert_allclose(sorted(mixed, key=np.mean), members + 5 * np.arange(3)[:, None, None])


@pytest.mark.parametrize(
    ("change", "fact"),
    [
        (lambda piece: piece.rename("v"), "variable"),
        (lambda piece: piece.assign_attrs(units="K"), "units"),
        (lambda piece: piece.assign_coords(lat=40), "place"),
        (lambda piece: piece[:, ::-1], "order of sites"),
    ],
)
def test_sources_that_hold_different_things_are_not_joined(change, fact):
    whole = labelled(FIELD, CLOCKS["numbers"]).assign_coords(x=range(12), lat=20).assign_attrs(units="degC")
    with pytest.raises(InputError, match=f"differ in their {fact}"):
        read_snapshots([whole[:200].to_dataset(), change(whole[200:]).to_dataset()])


@pytest.mark.parametrize("name", ["walltime", "cpu_time", "T", "reaction_time"])
def test_a_quantity_with_a_name_like_time_is_no_clock(name):
    other = np.random.default_rng(0).random(400)
    for source in ({"u": FIELD, name: other}, pd.DataFrame(FIELD).add_prefix("x").assign(**{name: other})):
        np.testing.assert_array_equal(runs_of(read_snapshots(source)), [FIELD])


@pytest.mark.parametrize(
    ("values", "units"),
    [
        (np.arange(400), "days since 0000-01-01"),
        (np.arange(400) / 365.2425, "years since 2001-01-01"),
        (pd.date_range("2001", periods=400).strftime("%Y%m%d.5").astype(float), "day as %Y%m%d.%f"),
    ],
)
def test_unusual_units_of_time_are_a_calendar(values, units):
    clock = read_snapshots(labelled(FIELD, ("time", values, {"units": units}))).clock
    assert clock.year == 365.2425
    np.testing.assert_allclose(np.diff(clock.times), 1, atol=1e-4)


def test_one_snapshot_to_a_file(tmp_path):
    whole = labelled(FIELD[:24], CLOCKS["dates"][:24])
    for i in range(24):
        whole[i if i % 2 else [i]].to_netcdf(tmp_path / f"{(7 * i) % 24}.nc")
        np.save(tmp_path / f"t{i / 2:g}.npy", np.pad(FIELD[i], (0, 1), "wrap"))
    whole[5].to_netcdf(tmp_path / "restart.nc")
    dated, bare = (sorted(tmp_path.glob(f"*.{suffix}")) for suffix in ("nc", "npy"))
    np.testing.assert_array_equal(runs_of(read_snapshots(dated)), [FIELD[:24]])
    np.testing.assert_array_equal(runs_of(read_snapshots(bare, time_axis="files")), [FIELD[:24]])
    with pytest.raises(InputError, match="time_axis='files'"):
        read_snapshots(bare)


@pytest.mark.parametrize("by", ["member", "time", "shuffled"])
def test_members_in_one_table_are_runs(by):
    runs = [weather(length, 12, seed=length) for length in (90, 100, 110)]
    table = pd.concat([pd.DataFrame(run).add_prefix("x") for run in runs], keys=range(3), names=["member", "time"])
    table = table.sample(frac=1, random_state=0) if by == "shuffled" else table.sort_index(level=by)
    long = table.set_axis(range(12), axis=1).rename_axis(columns="site").stack().rename("u").reset_index()
    for source in (table, long):
        read = read_snapshots(source)
        assert read.lengths == [90, 100, 110]
        np.testing.assert_array_equal(np.vstack(runs_of(read)), np.vstack(runs))


@pytest.mark.parametrize("style", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%Y%m%d", "columns"])
def test_dates_in_a_table_are_a_calendar(tmp_path, style):
    days = pd.date_range("2001", periods=400)
    labels = {"year": days.year, "month": days.month, "day": days.day}
    table = pd.DataFrame(labels if style == "columns" else {"date": days.strftime(style)})
    table.join(pd.DataFrame(FIELD).add_prefix("x")).sample(frac=1, random_state=0).to_csv(tmp_path / "a.csv")
    read = read_snapshots(tmp_path / "a.csv")
    np.testing.assert_allclose(runs_of(read), [FIELD], atol=1e-12)
    np.testing.assert_array_equal(read.clock.times, 11_323 + np.arange(400))


def test_the_map_does_not_depend_on_format_units_or_files(tmp_path):
    field, days = planted_triad(2000, 12, 0.6), pd.date_range("2001", periods=2000)
    whole = labelled(field + np.outer(np.sin(np.arange(2000) / 58.13), field[0]), days)
    for year, piece in whole.groupby("time.year"):
        (273 + piece.T / 50).to_netcdf(tmp_path / f"{year}.nc")
    whole.to_zarr(tmp_path / "whole.zarr", consolidated=False)
    whole.to_pandas().add_prefix("x").to_parquet(tmp_path / "whole.parquet")
    whole.to_pandas().add_prefix("x").to_csv(tmp_path / "whole.csv.gz", sep=";", decimal=",")
    expected = quick_map(whole)
    assert expected.query("k == 5 and k_cut == 3")["R"].item() == pytest.approx(0.6, abs=0.08)
    for source in (list(tmp_path.glob("*.nc")), *tmp_path.glob("whole.*")):
        np.testing.assert_allclose(quick_map(source)[["R", "R_low"]], expected[["R", "R_low"]], atol=1e-5)
    assert recov.inspect(list(tmp_path.glob("*.nc")), select="time=2002:2003").snapshots == 730
