"""A user's own target stays with its snapshots, however the two were saved."""

import numpy as np
import pandas as pd
import pytest
import xarray
from fields import autoregressive
from fitting import runs_of

import recov
from recov.reading.sources import read_snapshots

U = autoregressive((600, 12), 0.8)
FLUX = np.random.default_rng(1).normal(size=U.shape)
TIME = 0.05 * np.arange(len(U))
SHUFFLE = np.random.default_rng(2).permutation(len(U))


def frame(values, stem="x", time=TIME):
    return pd.DataFrame({"time": time} | {f"{stem}{i}": column for i, column in enumerate(values.T)})


def labelled(values, time=TIME):
    return xarray.DataArray(values, {"time": time}, ("time", "x"))


def best(result):
    return result.table.query("estimator == 'best'").set_index(["k", "k_cut"])["R"]


@pytest.mark.parametrize(
    ("snapshots", "given"),
    [
        (frame(U).iloc[SHUFFLE], FLUX[SHUFFLE]),
        (frame(U).iloc[SHUFFLE], frame(FLUX).iloc[SHUFFLE]),
        (frame(U).iloc[SHUFFLE], frame(FLUX)),
        (frame(U), frame(FLUX, time=TIME.astype(np.float32)).iloc[::-1]),
        (labelled(U)[::-1], FLUX[::-1]),
        (labelled(U), labelled(FLUX)[::-1].T),
        ({"u": U, "t": TIME}, {"flux": FLUX[::-1], "t": TIME[::-1]}),
        (frame(U, time=np.r_[np.nan, TIME[1:]]), frame(FLUX)),
        (np.c_[TIME, U], FLUX),
        (np.c_[TIME, U], np.c_[FLUX, TIME]),
        ([U[:250], U[250:]], [FLUX[:250], FLUX[250:]]),
    ],
)
def test_a_field_of_targets_is_paired_with_its_snapshots(snapshots, given):
    read = read_snapshots(snapshots, given=given)
    np.testing.assert_array_equal(np.c_[np.vstack(runs_of(read)), np.vstack(runs_of(read, "given"))], np.c_[U, FLUX])


@pytest.mark.parametrize(
    ("snapshots", "options"),
    [
        (frame(U).assign(flux=FLUX[:, 0]).iloc[SHUFFLE], {"given_variable": "flux"}),
        (frame(U), {"given": pd.Series(FLUX[:, 0], pd.Index(TIME, name="time")).iloc[SHUFFLE]}),
        (frame(U), {"given": pd.DataFrame({"time": TIME, "a": FLUX[:, 0], "b": FLUX[:, 1]}), "given_variable": "a"}),
        ([U[:250], U[250:]], {"given": [FLUX[:250, 0], FLUX[250:, 0]]}),
    ],
)
def test_one_number_a_snapshot_is_paired_with_its_snapshot(snapshots, options):
    read = read_snapshots(snapshots, **options)
    np.testing.assert_array_equal(
        np.c_[np.vstack(runs_of(read)), np.vstack(runs_of(read, "given"))[:, 5]], np.c_[U, FLUX[:, 0]]
    )


def test_a_target_in_the_snapshots_own_text_file_is_never_a_site(tmp_path):
    path = tmp_path / "both.csv"
    frame(U).merge(frame(FLUX, "flux")).to_csv(path, index=False)
    for given in (None, path):
        read = read_snapshots(path, given=given, given_variable="flux")
        np.testing.assert_allclose(np.c_[runs_of(read)[0], runs_of(read, "given")[0]], np.c_[U, FLUX], atol=1e-12)
        assert "The target is 'flux' in the same source." in read.provenance.notes


def test_a_given_target_follows_every_choice_made_for_the_snapshots(tmp_path):
    x = np.cumsum(np.random.default_rng(0).normal(size=(2, 900, 8)), axis=1) % 7
    stored = np.concatenate([x, x[..., :1]], axis=2).transpose(2, 0, 1)  # sites first, with a repeated endpoint
    data = xarray.Dataset(
        {"u": (("x", "member", "time"), stored), "flux": (("time", "x", "member"), 2 * stored.T.swapaxes(1, 2))}
    )
    data.to_netcdf(tmp_path / "both.nc")
    options = {"given_variable": "flux", "burn_in": 37, "slice": ":,:,::2", "estimators": "linear"}
    assert best(recov.recoverability_map(tmp_path / "both.nc", **options))[0, 4] == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize(
    ("snapshots", "options", "message"),
    [
        (frame(U)[:-50], {"given": frame(FLUX)[50:]}, r"times \(2.5 to .*\) are not the snapshots' \(0.0 to"),
        (labelled(U)[:-50], {"given": labelled(FLUX)[50:]}, "are not the snapshots'"),
        (U, {"given": FLUX, "given_variable": "flux"}, "no named arrays or columns"),
        (frame(U), {"given": frame(FLUX), "given_variable": "flux"}, "no numeric variable 'flux'"),
        (pd.DataFrame(U[:, :5], columns=list("abcde")), {"given_variable": "e"}, "'e' would be a site too"),
    ],
)
def test_a_target_that_cannot_be_placed_is_refused(snapshots, options, message):
    with pytest.raises(recov.RecovError, match=message):
        read_snapshots(snapshots, **options)


def test_events_are_values_and_a_drift_is_a_caution():
    events = U[:, 0] > 1
    np.testing.assert_array_equal(runs_of(read_snapshots(U, given=events), "given")[0][:, 0], events)
    assert any("The target drifts" in caution for caution in recov.inspect(U, given=TIME + FLUX[:, 0]).cautions)


@pytest.mark.slow
def test_a_target_tied_to_one_site_is_found_by_default():
    x = np.random.default_rng(0).normal(size=(8000, 6))
    assert best(recov.recoverability_map(x, given=x[:, 0] ** 2, observation="sites", effort=0.3)).min() > 0.95


def test_estimate_reads_a_table_by_its_column_names():
    table = frame(U)
    predictor = recov.recoverability_map(table, given=2 * U, estimators="linear").predictor
    np.testing.assert_allclose(predictor.estimate(table[sorted(table)].iloc[SHUFFLE], 6), 2 * U[SHUFFLE], atol=1e-4)
