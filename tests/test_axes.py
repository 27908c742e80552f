"""Options and names say what the axes are. Values can only stop a reading, and then the message has the cure."""

import itertools

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import xarray as xr
from fields import autoregressive, weather
from fitting import runs_of

import recov
from recov.errors import InputError
from recov.reading.sources import read_snapshots

RING, PLANE = weather(300, 32), weather(120, 24, 32)
RUNS = np.stack([weather(200, 16, seed=seed) for seed in range(6)])
GLOBE = xr.DataArray(
    PLANE,
    {"time": pd.date_range("2001", periods=120), "lat": np.linspace(69, -69, 24), "lon": 11.25 * np.arange(32)},
    name="z",
)


@pytest.mark.parametrize("order", list(itertools.permutations(["member", "time", "x"])))
def test_the_order_of_named_axes_does_not_matter(order):
    named = xr.DataArray(RUNS, dims=("member", "time", "x")).transpose(*order)
    np.testing.assert_array_equal(runs_of(read_snapshots(named)), RUNS)
    numbers = {f"{key}_axis": str(order.index(dim)) for key, dim in {"run": "member", "time": "time"}.items()}
    np.testing.assert_array_equal(runs_of(read_snapshots(named.values, **numbers)), RUNS)


def test_cf_attributes_name_an_axis():
    coordinates = {
        "a": ("a", np.arange(32.0), {"units": "degrees_east"}),
        "b": ("b", np.arange(300), {"axis": "T"}),
    }
    np.testing.assert_array_equal(runs_of(read_snapshots(xr.DataArray(RING.T, coordinates)))[0], RING)


def test_vectors_beside_an_array_name_its_axes():
    noise = np.random.default_rng(0).normal(size=(100, 150))
    assert read_snapshots(noise).grid.shape == (150,)
    assert read_snapshots({"u": noise, "tt": np.arange(150)}).grid.shape == (100,)
    assert read_snapshots({"u": noise, "x": np.arange(100), "t": np.array(7.5)}).grid.shape == (100,)
    assert read_snapshots({"u": noise, "y": noise[:, 0]}).grid.shape == (150,)  # a target, and no coordinate


@pytest.mark.parametrize("seed", range(20))
def test_arrays_that_follow_the_convention_are_never_stopped(seed):
    rng = np.random.default_rng(seed)
    runs, times, sites = rng.choice([1, 1, 2, 5, 40]), rng.integers(60, 900), rng.integers(4, 100)
    style = {"persistence": rng.choice([0, 0.5, 0.95, 0.995]), "scale": rng.choice([1, 4, 100])}
    field = np.stack([weather(times, sites, seed=100 * seed + run, **style) for run in range(runs)])
    np.testing.assert_array_equal(runs_of(read_snapshots(field.squeeze())), field)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (RING.T, "two ends join up.*time_axis=1 and site_axis=0"),
        (weather(5000, 16, scale=100).T, "16 snapshots of 5,000 sites"),
        (weather(1, 128, 128)[0], "two ends join up"),
        (PLANE, r"time_axis=0 and site_axis=\[1, 2\]"),
        (weather(120, 24, 32, persistence=0), r"site_axis=\[1, 2\]"),
        (PLANE[:, :6], "more alike than the others.*run_axis=1"),
        (PLANE.swapaxes(0, 1)[:9], "as times or latitudes are.*by=0"),
        (np.stack([RING, 9 + 2 * weather(300, 32, seed=1)]), "times as much as another.*variable_axis=0"),
        (weather(300, 2, 32, persistence=0, scale=100), "300 runs of only 2.*variable_axis=1"),
        ({"u": np.stack([RING, -RING], 1), "t": np.arange(300)}, "run_axis=1.*site_axis=.*variable_axis=1.*by=1"),
        (np.fft.rfft(weather(300, 64)).view(float)[:, 2:-2], "as Fourier coefficients do"),
        (xr.DataArray(RING, dims=("t", "kx")), "'kx' holds Fourier coefficients"),
        (np.pad(RING, ((0, 0), (3, 2))), "never change.*slice=':,3:35'"),
        (np.c_[np.arange(300) // 30 % 12, np.arange(300) % 30 // 2, RING], "1 hold only whole numbers.*':,2:34'"),
        (np.pad(RING, ((0, 0), (1, 1)), "edge"), "0, 33 only copy their neighbours.*':,1:33'"),
        (RING * (np.arange(32) != 5), "site 5 never changes"),
        (np.c_[RING, 100 * RING.var(axis=1)], "32 vary far more"),
        (GLOBE, "by='lat'.*select='lat=-3.0'"),
        (GLOBE.rename(lat="lev"), "variable_axis='lev'"),
        (GLOBE[0], "too short"),
        (xr.DataArray(PLANE[None, :2], dims=("time", "lev", "y", "x")), "too short"),
    ],
)
def test_a_doubtful_reading_stops_with_the_options_to_add(array, message):
    with pytest.raises(InputError, match=message):
        recov.inspect(array)


def test_a_transposed_lorenz96_run_is_stopped(lorenz_runs):
    for array in (lorenz_runs[0].T, lorenz_runs[0, :200].T, lorenz_runs[:8, :200].transpose(0, 2, 1)):
        with pytest.raises(InputError, match=r"by convention its axis . is time"):
            read_snapshots(array)


def test_padding_is_refused_even_if_the_axis_was_named():
    with pytest.raises(InputError, match="never change"):
        read_snapshots(np.pad(RING, ((0, 0), (3, 3))), site_axis="1")


@pytest.mark.parametrize("cells", [(0, 1), (1, 1), (3, 3), (2, 3)])
def test_ghost_cells_are_left_out(cells):
    read = read_snapshots(np.pad(RING, ((0, 0), cells), "wrap"))
    np.testing.assert_array_equal(runs_of(read)[0], RING)
    assert "left out" in " ".join(read.provenance.notes)


@pytest.mark.parametrize(
    ("source", "options", "shape", "variables"),
    [
        (PLANE, {"site_axis": [1, 2]}, [24, 32], ["field"]),
        (GLOBE.rename(lat="y"), {}, [24, 32], ["z"]),
        (GLOBE, {"by": "lat"}, [32], ["z"]),
        (GLOBE[:, :12], {"bounded": "lat"}, [12, 32], ["z"]),
        (GLOBE[:, 0, :20], {"bounded": "lon"}, [20], ["z"]),
        (PLANE[:, :2], {"variable_axis": 1}, [32], ["field[0]", "field[1]"]),
        ({"u": PLANE[:, 0], "v": PLANE[:, 9]}, {"variable": ["u", "v"]}, [32], ["u", "v"]),
    ],
)
def test_inspect_honours_every_kind_of_axis(source, options, shape, variables):
    summary = recov.inspect(source, **options)
    assert (summary.shape, summary.variables, summary.sites) == (shape, variables, np.prod(shape))
    assert (summary.snapshots, summary.runs, summary.obstacles) == (120, 1, [])


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        ("lat=50", GLOBE.sel(lat=51)),
        (["lat=50:52", "time=2001-02:2001-03"], GLOBE.sel(lat=51, time=slice("2001-02", "2001-03"))),
        ({"lat": -70, "time": slice("2001-03-05", None)}, GLOBE.sel(lat=-69, time=slice("2001-03-05", None))),
    ],
)
def test_select_goes_by_coordinate(select, expected):
    summary = recov.inspect(GLOBE, select=select)
    assert (summary.snapshots, summary.mean) == (len(expected), pytest.approx(float(expected.mean())))


@pytest.mark.parametrize(
    ("select", "message"), [("lat=120", "which is -69.0 to 69.0"), ("lev=1", "no axis 'lev'"), ("lat", "write it as")]
)
def test_a_selection_that_does_not_suit_is_refused(select, message):
    with pytest.raises(InputError, match=message):
        recov.inspect(GLOBE, select=select)


def test_sites_are_sorted_only_if_they_do_not_go_around_the_ring():
    ring = GLOBE[:, 0]
    for order in (np.roll(range(32), 16), range(31, -1, -1)):
        np.testing.assert_array_equal(runs_of(read_snapshots(ring[:, order]))[0], ring[:, order])
    np.testing.assert_array_equal(runs_of(read_snapshots(ring[:, np.random.default_rng(0).permutation(32)]))[0], ring)


def test_matlab_axes_of_length_one_keep_their_numbers(tmp_path):
    scipy.io.savemat(tmp_path / "run.mat", {"u": RING.T[:, None], "dt": 0.1})
    np.testing.assert_array_equal(runs_of(read_snapshots(tmp_path / "run.mat", time_axis="2"))[0], RING)


def test_an_open_dataset_brings_its_scales(tmp_path):
    with h5py.File(tmp_path / "run.h5", "w") as file:
        file["u"], file["t"] = RING.T, np.arange(300)
        file["t"].make_scale()
        file["u"].dims[1].attach_scale(file["t"])
        np.testing.assert_array_equal(runs_of(read_snapshots(file["u"]))[0], RING)


def test_a_field_whose_variance_differs_from_site_to_site_is_a_field():
    field = autoregressive((2000, 16), 0) * (1 + 0.8 * np.cos(np.arange(16) * np.pi / 8))
    table = recov.recoverability_map(field, effort=0.02).table
    assert table.query("estimator == 'best'")["R"].max() >= table.query("estimator == 'linear'")["R"].max() - 0.02 > 0.3


@pytest.mark.parametrize("columns", [list("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), [f"T{i}" for i in range(26)]])
@pytest.mark.parametrize("digits", [0, 9])
def test_columns_with_the_letter_of_a_coordinate_are_sites(columns, digits):
    table = pd.DataFrame(100 * autoregressive((200, 26), 0.5), columns=columns).round(digits)
    np.testing.assert_array_equal(runs_of(read_snapshots(table))[0], table)
