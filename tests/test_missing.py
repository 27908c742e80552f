"""Missing values are never read as data, and real zeros are never taken for missing."""

import os

import h5py
import numpy as np
import pytest
import xarray as xr
import zarr
from fields import weather
from fitting import runs_of

from recov.errors import InputError
from recov.reading.sources import read_snapshots

FIELD = weather(400, 16)
RAIN = FIELD.clip(0) * (np.arange(400) // 50 != 3)[:, None]


def labelled(values, **attrs):
    return xr.DataArray(values, dims=("time", "x"), name="u", attrs=attrs)


def holed(value):
    field = FIELD.copy()
    field[150:200, 4:8] = value
    return field


def zarr_with_fill(path, version):
    encoding = {"u": {"_FillValue": -2.5}}
    labelled(holed(np.nan)).to_zarr(path, zarr_format=version, encoding=encoding, consolidated=False)


def hdf5_with_unwritten_chunk(path):
    with h5py.File(path, "w") as file:
        array = file.create_dataset("u", FIELD.shape, "f8", chunks=(50, 4))
        array[:150], array[200:] = FIELD[:150], FIELD[200:]
        array[150:200, :4], array[150:200, 8:] = FIELD[150:200, :4], FIELD[150:200, 8:]


HOLED = {
    "two.zarr": lambda path: zarr_with_fill(path, 2),
    "three.zarr": lambda path: zarr_with_fill(path, 3),
    "lost.zarr": lambda path: zarr.create_array(path, data=holed(0), chunks=(50, 4)),
    "lost-integers.zarr": lambda path: zarr.create_array(path, data=np.int16(30 * holed(0)), chunks=(50, 4)),
    "sharded.zarr": lambda path: zarr.create_array(path, data=holed(0), chunks=(50, 4), shards=(400, 16)),
    "lost.h5": hdf5_with_unwritten_chunk,
    "range.nc": lambda path: labelled(holed(-7), valid_range=[-6.0, 6.0]).to_netcdf(path),
    "packed-max.nc": lambda path: labelled(
        np.int16(1000 * holed(7)), valid_max=np.int16(6000), scale_factor=0.1, add_offset=50.0
    ).to_netcdf(path),
    "wider-fill.nc": lambda path: labelled(np.float32(holed(-7.7)), missing_value=-7.7).to_netcdf(path),
}


@pytest.mark.parametrize("name", HOLED)
def test_a_hole_is_refused_with_its_place(tmp_path, name):
    HOLED[name](tmp_path / name)
    with pytest.raises(InputError, match="in 50 of its snapshots, from snapshot 150, site 4 to snapshot 199, site 7"):
        read_snapshots(tmp_path / name)
    assert read_snapshots(tmp_path / name, burn_in=200).provenance.snapshots == 200


def test_chunks_that_a_valid_store_omits_are_zeros(tmp_path):
    store = zarr.create_array(tmp_path / "rain.zarr", data=RAIN, chunks=(50, 4))
    assert store.nchunks_initialized < store.nchunks
    np.testing.assert_array_equal(runs_of(read_snapshots(tmp_path / "rain.zarr")), [RAIN])


def test_a_virtual_dataset_needs_all_of_its_parts(tmp_path):
    layout = h5py.VirtualLayout(FIELD.shape, "f8")
    for part, sites in enumerate((np.s_[:8], np.s_[8:])):
        with h5py.File(tmp_path / f"rank{part}.h5", "w") as file:
            file["u"] = FIELD[:, sites]
        layout[:, sites] = h5py.VirtualSource(f"rank{part}.h5", "u", (400, 8))
    with h5py.File(tmp_path / "all.h5", "w") as file:
        file.create_virtual_dataset("u", layout)
    np.testing.assert_array_equal(runs_of(read_snapshots(tmp_path / "all.h5")), [FIELD])
    (tmp_path / "rank1.h5").unlink()
    with pytest.raises(InputError, match=r"u in rank1\.h5 is lost"):
        read_snapshots(tmp_path / "all.h5")


@pytest.mark.parametrize("field", [FIELD, np.random.default_rng(0).uniform(-1, 1, (400, 16)), FIELD.clip(-0.3, 0.3)])
def test_integers_that_wrapped_around_are_refused(tmp_path, field):
    step = np.abs(field).max() / 32_766
    labelled(np.round(field / step).astype(np.int16), scale_factor=step).to_netcdf(tmp_path / "sound.nc")
    np.testing.assert_allclose(runs_of(read_snapshots(tmp_path / "sound.nc")), [field], atol=step)
    warmer = np.round((FIELD + 2.5 * (np.arange(400) > 200)[:, None]) * 9000).astype(int).astype(np.int16)
    labelled(warmer, scale_factor=step).to_netcdf(tmp_path / "wrapped.nc")
    with pytest.raises(InputError, match="wrapped around"):
        read_snapshots(tmp_path / "wrapped.nc")


@pytest.mark.parametrize("empty", [np.nan, 0, -9999])
def test_empty_snapshots_are_dropped_at_the_ends_and_refused_within(empty):
    padded = np.pad(FIELD, ((2, 150), (0, 0)), constant_values=empty)
    read = read_snapshots(padded)
    np.testing.assert_array_equal(runs_of(read), [FIELD])
    assert (read.provenance.snapshots, read.provenance.std) == (400, pytest.approx(1))
    padded[40] = empty
    with pytest.raises(InputError, match="from snapshot 40, site 0 to snapshot 40, site 15"):
        read_snapshots(padded)


def test_a_classic_netcdf_file_that_was_cut_short_is_refused(tmp_path):
    labelled(FIELD).to_netcdf(tmp_path / "cut.nc", format="NETCDF3_CLASSIC", unlimited_dims=["time"])
    os.truncate(tmp_path / "cut.nc", 30_000)
    with pytest.raises(InputError, match="cut short"):
        read_snapshots(tmp_path / "cut.nc")


def test_members_of_unequal_length_are_trimmed_each():
    members = np.stack([weather(400, 16, seed=seed) for seed in range(3)])
    members[1, 300:] = members[2, :7] = np.nan
    assert read_snapshots(members).lengths == [400, 300, 393]
