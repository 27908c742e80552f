"""List the arrays in a file, through the usual library for its format."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from recov.errors import InputError, RecovError
from recov.reading.stored import Stored

type Reader = Callable[[Path, ExitStack], Iterator[Stored]]
ZARR_MARKERS = ("zarr.json", ".zgroup", ".zarray")
PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".joblib")


def arrays_in(path: Path, open_files: ExitStack) -> list[Stored]:
    """Large arrays stay on disk, and can be read until `open_files` closes."""
    if not path.exists():
        raise InputError("there is no such file.")
    if path.suffix.lower() in PICKLES:
        raise InputError("recov never unpickles a file, since that can run code. Save the array with numpy.save.")
    kind, reader = ZARR if path.is_dir() else BY_SUFFIX.get(path.suffix.lower(), TEXT)
    try:
        return list(reader(path, open_files))
    except RecovError:
        raise
    except Exception as error:  # each library has its own ways to report a damaged file
        raise InputError(f"it cannot be read as {kind}: {error}") from error


class _MappedFile:
    """Maps the file anew for each read, so that what was read leaves the process's memory again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.shape, self.dtype = self._mapped().shape, self._mapped().dtype

    def __getitem__(self, index: Any) -> np.ndarray:
        return np.array(self._mapped()[index])

    def _mapped(self) -> np.memmap:
        return np.lib.format.open_memmap(self._path, mode="r")


def _npy(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    yield Stored("", _MappedFile(path))


def _npz(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    archive = np.lib.npyio.NpzFile(open_files.enter_context(path.open("rb")), allow_pickle=False)
    for name in archive:
        try:
            yield Stored(name, np.asarray(archive[name]))
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise


def _netcdf(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    import netCDF4

    groups = [open_files.enter_context(netCDF4.Dataset(path))]
    for group in groups:
        groups += group.groups.values()
        for name, variable in group.variables.items():
            if isinstance(variable.datatype, np.dtype):
                variable.set_auto_maskandscale(False)
                unwritten = variable.get_fill_value() if variable.dtype.itemsize > 1 else None
                attrs = {"_FillValue": unwritten} | variable.__dict__
                yield Stored(f"{group.path}/{name}".lstrip("/"), variable, variable.dimensions, attrs)


def _hdf5(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    import h5py

    file = open_files.enter_context(h5py.File(path, "r"))
    names: list[str] = []
    file.visit(names.append)
    for name in names:
        if isinstance(array := file[name], h5py.Dataset) and array.shape and not name.startswith("#"):
            dims = [dim.label or (dim[0].name.rpartition("/")[2] if len(dim) else "") for dim in array.dims]
            attrs = {"_FillValue": array.fillvalue or None} if array.dtype.kind in "fiu" else {}
            yield Stored(name, array, dims, attrs | dict(array.attrs))


def _matlab(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    import h5py
    import scipy.io

    if h5py.is_hdf5(path):  # version 7.3, which stores the axes in reverse
        for array in _hdf5(path, open_files):
            if array.attrs.get("MATLAB_class") not in (b"char", "char"):
                yield array.ordered(range(len(array.shape))[::-1])
    else:
        yield from _fields("", scipy.io.loadmat(path, simplify_cells=True))


def _fields(prefix: str, struct: Mapping[str, Any]) -> Iterator[Stored]:
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _fields(f"{prefix}{name}/", value)
        elif isinstance(value, np.ndarray) and not name.startswith("__"):
            yield Stored(prefix + name, value)


def _zarr(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    import zarr

    if not any((path / marker).exists() for marker in ZARR_MARKERS):
        raise InputError("it is a folder and not a Zarr store. Name the files in it.")
    root = zarr.open(path, mode="r")
    for name, array in [("", root)] if isinstance(root, zarr.Array) else root.members(max_depth=None):
        if isinstance(array, zarr.Array):
            dims = getattr(array.metadata, "dimension_names", None) or array.attrs.get("_ARRAY_DIMENSIONS", ())
            attrs = dict(array.attrs)
            if array.fill_value and not isinstance(attrs.get("_FillValue"), int | float):
                attrs["_FillValue"] = array.fill_value
            yield Stored(name, array, dims, attrs)  # type: ignore[arg-type]


def _text(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    from recov.reading.text import read_table

    yield from read_table(path)


ZARR = ("a Zarr store", _zarr)
TEXT = ("UTF-8 text (other formats are known by their suffix: .npy, .npz, .nc, .h5, .mat)", _text)
BY_SUFFIX: dict[str, tuple[str, Reader]] = {
    ".npy": ("a NumPy array of numbers (object arrays are never unpickled)", _npy),
    ".npz": ("a NumPy archive", _npz),
    ".mat": ("a MATLAB file", _matlab),
    **dict.fromkeys((".nc", ".nc3", ".nc4", ".cdf", ".netcdf"), ("NetCDF", _netcdf)),
    **dict.fromkeys((".h5", ".hdf5", ".hdf", ".he5"), ("HDF5", _hdf5)),
}
