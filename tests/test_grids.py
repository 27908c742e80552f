"""Planes, volumes, bounded axes and several variables, through the quick estimator and the pieces themselves."""

import jax
import numpy as np
import pandas as pd
import pytest
import scipy.fft
import xarray as xr
from fields import shells_of, weather
from scipy import ndimage

import recov
from recov.errors import InputError
from recov.grid import Grid
from recov.tasks import Question, Task

GRIDS = [
    Grid((6, 9)),
    Grid((8, 6), (1.0, 3.0), variables=2),
    Grid((6, 8), bounded=(0,)),
    Grid((4, 6, 8), bounded=(2,), variables=2),
    Grid((12,), bounded=(0,)),
]


def linear_map(snapshots, **options):
    return recov.recoverability_map(snapshots, estimators="linear", **options)


def best(result):
    return result.table.query("estimator == 'best'")


def noise(grid, rows=3):
    return np.random.default_rng(0).normal(size=(rows, *grid.field_shape))


@pytest.mark.parametrize("grid", GRIDS)
def test_a_shell_is_that_of_the_mirrored_periodic_double(grid):
    field, axes = noise(grid), tuple(range(-len(grid.shape), 0))
    doubled, lengths = field, np.array(grid.lengths or grid.shape, float)
    for axis in grid.bounded:
        doubled = np.concatenate([doubled, np.flip(doubled, axes[axis])], axes[axis])
        lengths[axis] *= 2
    shells = shells_of(doubled.shape[axes[0] :], lengths)
    for k in range(grid.top + 1):
        expected = np.fft.ifftn(np.fft.fftn(doubled, axes=axes) * (shells == k), axes=axes).real
        found = grid.field(grid.columns(field) * (grid.shells == k))
        np.testing.assert_allclose(found, expected[tuple(map(slice, field.shape))], atol=1e-12)
    np.testing.assert_allclose(np.sum(grid.columns(field) ** 2), np.sum(field**2))
    np.testing.assert_allclose(jax.jit(grid.columns)(field), grid.columns(field), atol=1e-5)
    np.testing.assert_allclose(jax.jit(grid.field)(grid.columns(field)), field, atol=1e-5)


def filtered(name, field):
    """(rows, variables, 12, 18) -> its 4 × 6 samples, by SciPy."""
    if name == "gaussian":
        spectrum = ndimage.fourier_gaussian(np.fft.fft2(field), (0, 0, 6 / 12**0.5, 6 / 12**0.5))
        field = np.fft.ifft2(spectrum).real
    if name == "boxes":
        return field.reshape(*field.shape[:2], 4, 3, 6, 3).mean(axis=(3, 5))
    return field[..., ::3, ::3]


@pytest.mark.parametrize("name", ["sites", "boxes", "gaussian"])
def test_a_filter_tells_its_samples_and_nothing_else(name):
    grid = Grid((12, 18), variables=2)
    observation, field = Task(grid, Question(name, "rest")).observation, noise(grid)
    told = observation.as_columns(observation(grid.columns(field), 6), 6)
    np.testing.assert_allclose(filtered(name, grid.field(told)), filtered(name, field), atol=1e-10)
    unseen = grid.columns(field) - observation.projected(grid.columns(field), 6)
    np.testing.assert_allclose(filtered(name, grid.field(unseen)), 0, atol=1e-10)
    np.testing.assert_allclose(observation(unseen, 6), 0, atol=1e-10)
    mixed = observation(grid.columns(field), np.array([9, 6, 9]))
    np.testing.assert_allclose(mixed[1], observation(grid.columns(field), 6)[1], atol=1e-12)


@pytest.mark.parametrize("name", ["boxes", "gaussian", "fourier_truncation"])
def test_the_stress_is_the_filtered_product_less_the_product_of_the_filtered(name):
    grid = Grid((12, 18), variables=2)
    target, field = Task(grid, Question(name, "subgrid_stress")).target, 50 + noise(grid)
    found = target.own_grid.field(target(grid.columns(field), 6))

    def smooth(values):
        if name == "fourier_truncation":
            return np.fft.ifft2(np.fft.fft2(values) * (shells_of((12, 18)) <= 6)).real
        return filtered(name, values)

    left, right = field[:, [0, 0, 1]], field[:, [0, 1, 1]]
    expected = smooth(left * right) - smooth(left) * smooth(right)
    if name == "fourier_truncation":
        np.testing.assert_allclose(found, smooth(expected), atol=1e-9)
    else:
        np.testing.assert_allclose(found[..., ::3, ::3], expected, atol=1e-9)
    assert target.names(["u", "v"], []) == ["u*u", "u*v", "v*v"]


def test_a_window_of_a_gaussian_field_scores_its_closed_form():
    whole, sites, scale = 128, 24, 1.5
    spectrum = (1 + (np.fft.fftfreq(whole) * whole / scale) ** 2) ** -2.5
    lags = np.subtract.outer(range(sites), range(sites))
    cosines = scipy.fft.dct(np.eye(sites), norm="ortho", axis=0)
    covariance = cosines @ np.fft.ifft(spectrum).real[lags] @ cosines.T
    result = linear_map(weather(40_000, whole, persistence=0, scale=scale)[:, :sites], bounded=1)
    expected = [
        covariance[k, : c + 1]
        @ np.linalg.solve(covariance[: c + 1, : c + 1], covariance[: c + 1, k])
        / covariance[k, k]
        for k, c in best(result)[["k", "k_cut"]].to_numpy()
    ]
    assert max(expected) > 0.3
    np.testing.assert_allclose(best(result)["R"], expected, atol=0.03)


def test_both_edges_of_a_box_are_found_and_the_report_explains_them(tmp_path):
    result = linear_map(weather(1500, 48, 48, persistence=0, scale=1)[:, :20, :20], site_axis=[1, 2], bounded=[1, 2])
    assert best(result).query("k_cut == 12")["R_low"].max() > 0.1
    result.save(tmp_path)
    assert "comes from the edges" in (tmp_path / "report.html").read_text()


def test_an_open_axis_is_refused_by_name():
    field = xr.DataArray(weather(300, 48, 16)[:, :20], dims=["time", "y", "x"])
    with pytest.raises(InputError, match="add bounded='y'"):
        linear_map(field)


def test_samples_of_a_gaussian_plane_score_their_closed_form():
    """A wave's share of the variance among those that the samples cannot tell from it is what can be recovered."""
    power = (1 + shells_of((12, 12), rounded=False) ** 2 / 9) ** -2.5
    aliased = np.tile(power.reshape(2, 6, 2, 6).sum(axis=(0, 2)), (2, 2))
    shells = shells_of((12, 12))
    expected = np.bincount(shells.ravel(), (power**2 / aliased).ravel()) / np.bincount(shells.ravel(), power.ravel())
    result = linear_map(weather(6000, 12, 12, persistence=0, scale=3), site_axis=[1, 2], observation="sites")
    rows = best(result).query("k_cut == 6")
    np.testing.assert_allclose(rows["R"], expected[rows["k"]], atol=0.03)


def two_variables(rows=500, shape=(8, 12)):
    u, v = (weather(rows, 4 * shape[0], shape[1], scale=1, persistence=0, seed=seed)[:, : shape[0]] for seed in (0, 1))
    return xr.Dataset({"u": (("time", "y", "x"), u), "v": (("time", "y", "x"), v + 0.5 * u)})


def test_units_and_the_form_of_the_variables_change_no_score():
    data, options = two_variables(), {"bounded": "y"}
    plain = linear_map(data, variable=["u", "v"], **options)
    scaled = data.assign(u=1e-9 * data["u"], v=(1e5 * data["v"] + 1e6).transpose("x", "time", "y"))
    forms = [
        linear_map(scaled, variable=["u", "v"], **options),
        linear_map(data.to_dataarray("layer").transpose("time", "y", "layer", "x"), variable_axis="layer", **options),
        linear_map(data["u"] + 1j * data["v"], **options),
    ]
    assert best(plain)["R"].max() > 0.1
    for other in forms:
        np.testing.assert_allclose(best(other)["R"], best(plain)["R"], atol=1e-4)
    assert [list(one.table["variable"].unique()) for one in forms] == [
        ["u", "v"],
        ["field[u]", "field[v]"],
        ["field.real", "field.imag"],
    ]
    states, units = np.stack([data["u"][:3], data["v"][:3]], axis=1), np.array([1e-9, 1e5])[:, None, None]
    completed = forms[0].predictor.complete(states * units + [[[0]], [[1e6]]], 5)
    np.testing.assert_allclose((completed - [[[0]], [[1e6]]]) / units, plain.predictor.complete(states, 5), atol=1e-3)


def test_a_variable_with_empty_shells_has_notes_there_and_the_other_keeps_its_scores():
    data = weather(400, 12, 12)
    smooth = np.fft.ifft2(np.fft.fft2(weather(400, 12, 12, seed=1)) * (shells_of((12, 12)) <= 3)).real
    rows = best(linear_map(np.stack([data, smooth], 1), variable_axis=1, site_axis=[2, 3]))
    empty = (rows["variable"] == "field[1]") & (rows["k"] > 3)
    assert rows["R"].isna().tolist() == empty.tolist() and rows["note"][empty].str.contains("round-off").all()


def test_the_sides_lengths_come_from_the_coordinates():
    coordinates = {"y": np.float32(0.3) * np.arange(8, dtype=np.float32), "x": 0.1 * np.arange(8)}
    summary = recov.inspect(xr.DataArray(weather(200, 8, 8), coordinates, ["time", "y", "x"]))
    assert summary.task.grid.top == round(np.hypot(4, 12)) and summary.shape == [8, 8]


def test_symmetry_is_assumed_only_along_the_axes_that_have_it():
    field, y = weather(800, 16, 16, persistence=0), np.arange(16)[:, None] * 2 * np.pi / 16
    said = [
        " ".join(recov.inspect(xr.DataArray(one, dims=["time", "y", "x"])).notes)
        for one in (field, field + 0.3 * np.cos(4 * y), field * (1 + 0.3 * np.sin(y.T)))
    ]
    for words, axes in zip(said, ["y and x", "x", "y"], strict=True):
        assert f"assumed along axis {axes}, where" in words


def test_a_coarser_grid_gives_the_same_completion():
    field = weather(400, 8, 16)
    predictor = linear_map(field * (2 + np.cos(np.arange(16) * np.pi / 8)), site_axis=[1, 2]).predictor
    smooth = np.fft.ifft2(np.fft.fft2(field[:2]) * (shells_of((8, 16)) <= 3)).real
    completed = predictor.complete(smooth, 3)
    assert np.abs(completed - smooth).max() > 0.05
    np.testing.assert_allclose(predictor.complete(smooth[:, ::2, ::2], 3), completed, atol=1e-6)
    with pytest.raises(InputError, match="must have 3 × 7 to 8 × 16 sites"):
        predictor.complete(smooth[:, ::4, ::4], 3)


@pytest.fixture(scope="module")
def climate():
    """Land covers part of two latitudes."""
    values = np.stack([weather(400, 16, seed=seed) for seed in range(12)], axis=1)
    values[:, 9:11, 2:5] = np.nan
    places = {"lat": np.linspace(-55, 55, 12, dtype=np.float32), "lon": 22.5 * np.arange(16)}
    return xr.DataArray(values, {"time": pd.date_range("2001", periods=400), **places}, name="sst")


def test_each_position_has_its_own_map_or_a_note(climate, tmp_path):
    climate.to_netcdf(tmp_path / "sst.nc")
    result = linear_map(tmp_path / "sst.nc", by="lat", select="lat=15:55")
    rows = best(result)
    np.testing.assert_allclose(
        rows.query("lat == 25")["R"], best(linear_map(climate, select="lat=25"))["R"], atol=1e-12
    )
    masked = rows["lat"].isin([35, 45])
    assert rows["R"].isna().tolist() == masked.tolist() and rows["note"][masked].str.contains("missing").all()

    result.save(tmp_path / "out")
    with xr.open_dataset(tmp_path / "out/maps.nc") as stored:
        xr.testing.assert_allclose(stored, result.to_xarray())
        assert (
            stored["R"].sel(lat=55, estimator="best", k=4, k_cut=2)
            == rows.query("(lat == 55) & (k == 4) & (k_cut == 2)")["R"].item()
        )
    assert recov.load_predictor(tmp_path / "out", "sst@lat=55").sites == 16
    assert "2 of 5 have none" in (tmp_path / "out/report.html").read_text()
    linear_map(climate, select="lat=25").save(tmp_path / "out")
    assert recov.load_predictor(tmp_path / "out").sites == 16


def test_positions_that_all_lack_a_map_are_refused(climate):
    with pytest.raises(InputError, match=r"No position can be mapped.*missing"):
        linear_map(climate, by="lat", select="lat=35:45")


def test_a_masked_plane_is_refused_with_a_box_that_maps(climate):
    with pytest.raises(InputError, match=r"complete box of 9 × 16, add select='lat=-55\.0:25\.0' bounded='lat'"):
        linear_map(climate, site_axis=["lat", "lon"])
    assert best(linear_map(climate, site_axis=["lat", "lon"], select="lat=-55.0:25.0", bounded="lat"))["R"].count()


def test_a_grid_past_the_limit_is_refused_before_it_is_read():
    huge = np.broadcast_to(np.float32(0), (5000, 2048, 2048))
    with pytest.raises(InputError, match=r"limit of 1,048,576 values in a snapshot.*slice"):
        recov.inspect(huge, time_axis=0, site_axis=[1, 2])


def test_names_stay_text_in_the_tables(tmp_path):
    linear_map({"=1+1": weather(200, 8)}).save(tmp_path)
    assert set(pd.read_csv(tmp_path / "maps.csv")["variable"]) == {"'=1+1"}


def test_the_split_spectrum_adds_up_to_the_variance_at_a_site():
    field = weather(3000, 48, persistence=0)[:, :16]
    spectrum = linear_map(field, bounded=1).tables["spectrum"]
    np.testing.assert_allclose(spectrum["recoverable"] + spectrum["unrecoverable"], spectrum["variance"])
    assert spectrum.query("k_cut == 0")["variance"].sum() == pytest.approx(field.var(axis=1).mean(), rel=0.03)


def plane(values, **coordinates):
    return xr.DataArray(values, coordinates, ["time", "y", "x"])


def test_land_that_is_stored_as_zeros_is_a_mask_and_a_wall_is_not():
    field = weather(200, 16, 16)
    field[:, :4, 5:12] = 0
    with pytest.raises(InputError, match=r"never changes at 28 .* 12 × 16, add select='y=4:15' bounded='y'"):
        recov.inspect(plane(field))
    assert recov.inspect(plane(np.pad(field[:, 4:], ((0, 0), (1, 1), (0, 0)))), bounded="y").shape == [14, 16]


@pytest.mark.parametrize(("width", "mode", "words"), [(3, "constant", "select='y=3:14'"), (1, "edge", "ghost cell")])
def test_padding_along_a_bounded_axis_is_refused(width, mode, words):
    with pytest.raises(InputError, match=words):
        recov.inspect(plane(np.pad(weather(200, 12, 8), ((0, 0), (width, width), (0, 0)), mode)), bounded="y")


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda own: own[:, ::-1], {"variable_axis": "y"}, "layers"),
        (lambda own: own[:, ::-1], {"by": "y"}, "positions"),
        (lambda own: own[:, ::-1], {}, "order of sites"),
        (lambda own: own.assign_coords(y=5 * own["y"]), {}, "spacing"),
    ],
)
def test_files_whose_axes_disagree_are_not_joined(change, options, words):
    field = plane(weather(200, 4, 8), time=range(200), y=np.arange(4.0), x=np.arange(8.0))
    with pytest.raises(InputError, match=f"differ in their {words}"):
        recov.inspect([field[:100], change(field[100:])], **options)


def test_a_box_across_the_date_line_keeps_its_shape_and_its_advice_works():
    places = {"y": ("y", 2.0 * np.arange(12), {"units": "degrees_north"}), "x": (2.0 * np.arange(16) - 14) % 360}
    field = plane(weather(200, 12, 16), **places)
    assert recov.inspect(field, bounded=["y", "x"]).lengths == [0.75, 1]
    field[:, :, [0, -1]] = np.nan
    with pytest.raises(InputError, match="add slice=':,:,1:15'"):
        recov.inspect(field, bounded=["y", "x"])


@pytest.mark.parametrize("still", [np.full((8, 8), 3.0), weather(1, 8, 8)[0]])
def test_a_variable_that_never_changes_leaves_the_others_map_as_it_was(still):
    field = weather(300, 8, 8, persistence=0)
    both = linear_map(np.stack([field, 0 * field + still], 1), variable_axis=1, site_axis=[2, 3])
    alone = linear_map(field, site_axis=[1, 2])
    np.testing.assert_allclose(best(both).query("variable == 'field[0]'")["R"], best(alone)["R"], atol=1e-6)
    assert both.data_summary.effective_snapshots == pytest.approx(alone.data_summary.effective_snapshots, rel=0.1)


def test_labelled_states_are_matched_by_name():
    data = two_variables(shape=(8, 8))
    predictor = linear_map(data, variable=["u", "v"], bounded="y").predictor
    expected = predictor.estimate(np.stack([data["u"], data["v"]], axis=1), 4)
    np.testing.assert_array_equal(predictor.estimate(data[["v", "u"]].transpose("x", "time", "y"), 4), expected)


def test_the_diagnostics_go_to_a_position_that_has_a_map(climate):
    result = linear_map(climate, by="lat", select="lat=25:45", diagnostics=True)
    assert result.tables["stationarity"]["dataset"].tolist() == ["sst@lat=25"]
