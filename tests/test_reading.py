"""Files as people really save them give the same snapshots as a clean one."""

import pickle

import h5py
import netCDF4
import numpy as np
import pandas as pd
import pytest
import scipy.io
import xarray as xr
import zarr
from fields import autoregressive, independent_modes, on_grid
from fitting import runs_of

from recov.errors import InputError
from recov.reading import loading
from recov.reading.sources import read_snapshots

FIELD = 2 + autoregressive((300, 9), 0.95)
TIMES, GRID = 0.1 * np.arange(300), np.linspace(0, 1, 9, endpoint=False)
NAMED = [f"x{i}" for i in range(1, 10)]


def netcdf(path, kind):
    with netCDF4.Dataset(path, "w", format=kind) as file:
        group = file.createGroup("run/output") if kind == "NETCDF4" else file
        for name, size in {"time": None, "member": 1, "location": 9, "line": 5, "letter": 20}.items():
            group.createDimension(name, size)
        group.createVariable("state", "f8", ("time", "member", "location"))[:] = FIELD[:, None]
        group.createVariable("namelist", "S1", ("line", "letter"))
        time = group.createVariable("time", "f8", ("time",))
        time[:], time.calendar, time.units = TIMES, "none", "days since 0000-01-01"


def hdf5(path):
    with h5py.File(path, "w") as file:
        file["a/b/u"], file["a/t"], file["title"] = FIELD.T, TIMES, "text"


def matlab_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["uu"] = np.rec.fromarrays([FIELD.T, 1e-17 * FIELD.T], names="real,imag")
        file["x"], file["notes"] = GRID[None], np.zeros((8, 8), np.uint16)
        file["notes"].attrs["MATLAB_class"] = np.bytes_("char")


def jld2(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["u"], file["_types/00000001"] = FIELD, np.dtype("f8")


def by_xarray(path, version):
    xr.Dataset({"u": (("x", "time"), FIELD.T)}).to_zarr(path, zarr_format=version, consolidated=False)


def frame(**extra):
    return pd.concat([pd.DataFrame(extra), pd.DataFrame(FIELD, columns=NAMED)], axis=1)


SAVED = {
    "clean.npy": lambda path: np.save(path, FIELD),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(FIELD)),
    "big-endian.npy": lambda path: np.save(path, FIELD.astype(">f8")),
    "singletons.npy": lambda path: np.save(path, FIELD[None, :, None, :, None]),
    "endpoint.npy": lambda path: np.save(path, np.c_[FIELD, FIELD[:, 0] + 1e-15]),
    "ghost-cells.npy": lambda path: np.save(path, np.c_[FIELD[:, -1], FIELD, FIELD[:, 0]]),
    "solver-endpoint.npy": lambda path: np.save(path, np.c_[FIELD, FIELD[:, 0] + 1e-7 * np.sin(TIMES)]),
    "shuffled-dates.csv": lambda path: (
        frame(day=pd.date_range("2020", periods=300)).sample(frac=1, random_state=0).to_csv(path, index=False)
    ),
    "shuffled-index.csv": lambda path: frame().sample(frac=1, random_state=0).to_csv(path),
    "alphabetical.csv": lambda path: (
        pd.DataFrame(FIELD, columns=[f"L96_x-{i}" for i in range(5, 14)]).sort_index(axis=1).to_csv(path)
    ),
    "long.csv": lambda path: (
        pd.DataFrame(FIELD).rename_axis(index="time", columns="site").stack().rename("u").to_csv(path)
    ),
    "rounded-header.csv": lambda path: pd.DataFrame(FIELD, columns=GRID.round(2) / 2).to_csv(path, index=False),
    "time-column.npy": lambda path: np.save(path, np.c_[TIMES, FIELD]),
    "complex.npy": lambda path: np.save(path, FIELD + 1e-15j),
    "archive.npz": lambda path: np.savez(path, u=FIELD.T, t=TIMES, x=GRID, options={"never": "unpickled"}),
    "mesh.npz": lambda path: np.savez(path, u=FIELD, **dict(zip("XT", np.meshgrid(GRID, TIMES), strict=True))),
    "classic.nc": lambda path: netcdf(path, "NETCDF3_CLASSIC"),
    "groups.nc": lambda path: netcdf(path, "NETCDF4"),
    "nested.h5": hdf5,
    "two.zarr": lambda path: by_xarray(path, 2),
    "three.zarr": lambda path: by_xarray(path, 3),
    "bare.zarr": lambda path: zarr.save_array(path, FIELD),
    "five.mat": lambda path: scipy.io.savemat(path, {"out": {"uu": FIELD.T + 0j}, "tt": TIMES, "name": "KS"}),
    "seven.mat": matlab_73,
    "julia.jld2": jld2,
    "table.parquet": lambda path: frame(t=TIMES).to_parquet(path),
    "table.csv.gz": lambda path: frame().to_csv(path),
    "table.csv.zip": lambda path: frame().to_csv(path),
    "windows.csv": lambda path: frame().add_suffix(" (°C)").to_csv(path, encoding="cp1252"),
    "plain.csv": lambda path: np.savetxt(path, FIELD, delimiter=","),
    "trailing.csv": lambda path: np.savetxt(path, FIELD, delimiter=",", newline=",\n"),
    "spaces.dat": lambda path: np.savetxt(path, np.c_[TIMES, FIELD], "%26.17e", header="A run\nt " + " ".join(NAMED)),
    "pandas.csv": lambda path: pd.DataFrame(FIELD).to_csv(path),
    "pandas-no-index.csv": lambda path: pd.DataFrame(FIELD).to_csv(path, index=False),
    "grid-header.csv": lambda path: pd.DataFrame(FIELD, TIMES, GRID - 0.5).to_csv(path),
    "sites-down.csv": lambda path: pd.DataFrame(FIELD.T, pd.Index(GRID, name="x"), TIMES).to_csv(path),
    "named.csv": lambda path: frame(time=TIMES, energy=FIELD.var(axis=1)).to_csv(path),
    "dates.tsv": lambda path: frame(when=pd.date_range("2020", periods=300)).to_csv(path, sep="\t", index=False),
    "excel.csv": lambda path: frame(t=TIMES).to_csv(
        path, sep=";", decimal=",", encoding="utf-8-sig", lineterminator="\r\n"
    ),
    "titled.csv": lambda path: path.write_text("Run 3, F = 8\n\n" + frame().to_csv(index=False).replace("\n", ",\n")),
    "r.txt": lambda path: frame().to_csv(path, sep=" ", index_label=False, quoting=2),
    "shuffled.csv": lambda path: frame(t=TIMES).sample(frac=1, random_state=0).iloc[:, ::-1].to_csv(path),
}


@pytest.mark.parametrize("name", SAVED)
def test_reads_the_same_snapshots(tmp_path, name):
    SAVED[name](tmp_path / name)
    [run] = runs_of(read_snapshots(tmp_path / name))
    np.testing.assert_array_equal(run, FIELD)


SHUFFLE = np.random.default_rng(0).permutation(300)


@pytest.mark.parametrize(
    "source",
    [
        FIELD.tolist(),
        {"u": FIELD, "t": TIMES},
        frame(time=TIMES),
        pd.DataFrame(FIELD, pd.date_range("2020", periods=300)).iloc[SHUFFLE],
        xr.DataArray(FIELD.T, dims=("x", "t")),
        xr.DataArray(FIELD, {"time": TIMES, "x": GRID})[SHUFFLE],
    ],
)
def test_reads_arrays_in_memory(source):
    np.testing.assert_array_equal(runs_of(read_snapshots(source))[0], FIELD)


def test_fortran_exponents(tmp_path):
    np.savetxt(tmp_path / "fort.10", FIELD)
    (tmp_path / "fort.10").write_text((tmp_path / "fort.10").read_text().replace("e", "D"))
    np.testing.assert_allclose(runs_of(read_snapshots(tmp_path / "fort.10"))[0], FIELD, rtol=1e-14)


def test_counts_are_exact_and_may_be_all_zero():
    read = read_snapshots(np.random.default_rng(0).poisson(0.1, (5000, 16)))
    assert read.provenance.snapshots == 5000 and read.round_off < 1e-20


def test_several_files_with_a_slice_and_a_burn_in(tmp_path):
    for name, rows in {"a": 300, "b": 200}.items():
        np.save(tmp_path / name, np.stack([FIELD[:rows], -FIELD[:rows]], axis=1))
    first, second = runs_of(read_snapshots([tmp_path / "a.npy", tmp_path / "b.npy"], slice="::2, -1", burn_in=10))
    np.testing.assert_array_equal(first, -FIELD[20::2])
    np.testing.assert_array_equal(second, -FIELD[20:200:2])


def test_ends_that_agree_only_roughly_are_both_kept():
    near = np.c_[FIELD, FIELD[:, 0] + 1e-4 * np.sin(TIMES)]
    assert read_snapshots(near).grid.size == read_snapshots(near.astype(np.float32)).grid.size == 10


def test_several_fields_need_a_choice(tmp_path):
    np.savez(tmp_path / "both.npz", u=FIELD, v=2 * FIELD)
    with pytest.raises(InputError, match=r"'u' \(300, 9\).*'v'.*with variable"):
        read_snapshots(tmp_path / "both.npz")
    assert read_snapshots(tmp_path / "both.npz", variable="v").provenance.mean == pytest.approx(2 * FIELD.mean())


@pytest.mark.parametrize("value", [np.nan, np.inf, -9999, 1e20])
def test_says_where_values_are_missing(value):
    field = FIELD.copy()
    field[17, 3] = field[250, 8] = value
    with pytest.raises(InputError, match=r"in 2 of its snapshots, from snapshot 17, site 3 to snapshot 250, site 8"):
        read_snapshots(field, burn_in=5)
    assert read_snapshots(field, slice="18:250").provenance.snapshots == 232


@pytest.mark.parametrize(
    ("index", "cause"), [(":, 999", "axis 1 has no index 999"), (":, :, 0", "more entries than axes")]
)
def test_says_why_a_slice_does_not_suit(index, cause):
    with pytest.raises(InputError, match=cause):
        read_snapshots(FIELD, slice=index)


def test_packed_netcdf_is_unpacked_and_its_fill_value_found(tmp_path):
    field = xr.DataArray(FIELD, dims=("time", "x"), name="u").copy()
    field[40, 2] = np.nan
    packing = {"dtype": "int16", "scale_factor": 0.001, "add_offset": 2.0, "_FillValue": -7777}
    field.to_netcdf(tmp_path / "packed.nc", encoding={"u": packing})
    with pytest.raises(InputError, match="snapshot 40, site 2"):
        read_snapshots(tmp_path / "packed.nc")
    with xr.open_dataarray(tmp_path / "packed.nc") as opened:
        for read in (read_snapshots(source, burn_in=41) for source in (tmp_path / "packed.nc", opened)):
            np.testing.assert_allclose(runs_of(read)[0], FIELD[41:], atol=0.00051)
            assert read.round_off == pytest.approx(2e-6 / 12)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a file was unpickled",)


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("objects.npy", lambda path: np.save(path, np.array([Trap()])), "never unpickled"),
        ("objects.npz", lambda path: np.savez(path, u=np.array([Trap()])), "never unpickled"),
        ("disguised.npy", lambda path: path.write_bytes(pickle.dumps(Trap())), "cannot be read as"),
        ("plain.pkl", lambda path: path.write_bytes(pickle.dumps(Trap())), "never unpickles"),
        ("absent.npy", lambda path: None, "no such file"),
        ("folder", lambda path: path.mkdir(), "not a Zarr store"),
        ("empty.csv", lambda path: path.touch(), "no rows of numbers"),
        ("cut.nc", lambda path: path.write_bytes(b"CDF"), "cannot be read as NetCDF"),
        (
            "typo.csv",
            lambda path: path.write_text(frame().to_csv().replace(str(FIELD[5, 1]), "1.2.3")),
            "'1.2.3' is not",
        ),
        (
            "error.csv",
            lambda path: path.write_text(frame().to_csv(index=False).replace(str(FIELD[5, 0]), "#REF!")),
            "'#REF!' is not",
        ),
        ("blank.csv", lambda path: frame().assign(x9=None).to_csv(path), "missing values .* site 8"),
        ("total.csv", lambda path: frame(t=[*TIMES[:-1], "Total"]).to_csv(path), "'Total' is not a number"),
        ("mean.csv", lambda path: frame(day=["2020-01-01"] * 299 + ["Mean"]).to_csv(path), "'Mean' stands among dates"),
        ("gap.csv", lambda path: frame().drop(columns="x4").to_csv(path), "x3 is followed by x5"),
        ("unnamed.csv", lambda path: frame().rename(columns={"x1": ""}).to_csv(path), "column 2 has no name"),
        ("wide.csv", lambda path: frame().to_csv(path, encoding="utf-16"), "not plain text"),
        ("series.npy", lambda path: np.save(path, TIMES), r"shape is \(300,\)"),
        ("volume.npy", lambda path: np.save(path, np.ones((9, 5, 5, 5))), "axis 1 .* is not known"),
        ("three.npy", lambda path: np.save(path, FIELD[:, :3]), "3 sites"),
        ("huge.npy", lambda path: np.lib.format.open_memmap(path, "w+", "i1", (5000, 5000)), "limits are 4 to 4,096"),
        ("parameter.npy", lambda path: np.save(path, np.c_[FIELD, np.full(300, 8)]), "columns 9 never change"),
        ("chebyshev.npz", lambda path: np.savez(path, u=FIELD, x=np.cos(np.pi * GRID)), "'x' is not evenly spaced"),
        ("waves.npy", lambda path: np.save(path, np.fft.rfft(FIELD)), "Fourier coefficients"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name, write, message):
    write(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_snapshots(tmp_path / name)


def test_a_blow_up_is_refused():
    with pytest.raises(InputError, match="first at snapshot 298"):
        read_snapshots(FIELD * np.r_[np.ones(298), 1e4, 1e9][:, None])


def test_a_large_record_is_checked_whole_and_thinned(monkeypatch):
    monkeypatch.setattr(loading, "VALUES_AT_ONCE", 500)
    monkeypatch.setattr("recov.snapshots.MOST_VALUES_KEPT", 1000)
    read = read_snapshots(FIELD)
    np.testing.assert_array_equal(runs_of(read)[0], FIELD[::3])
    assert (read.provenance.snapshots, read.provenance.mean, read.provenance.std) == (
        300,
        pytest.approx(FIELD.mean()),
        pytest.approx(FIELD.std()),
    )


@pytest.mark.parametrize(
    "stored",
    [
        lambda x: x.astype(np.float32),
        lambda x: (x + 1000).astype(np.float32),
        lambda x: x.astype(np.float32).astype(float),
        lambda x: (x + 300).astype(np.float32) - np.float32(300),
        lambda x: x.round(4),
        lambda x: np.char.mod("%.5e", x).astype(float),
        lambda x: np.round(1000 * x).astype(np.int16),
    ],
)
def test_the_round_off_level_lies_just_above_the_noise_floor(stored):
    field = stored(on_grid(independent_modes(500, 128), 128, decades=40))
    floor = np.abs(np.fft.rfft(field.astype(float), norm="ortho")[:, 40:]) ** 2
    assert 1.3 < read_snapshots(field).round_off / floor.mean() < 200
