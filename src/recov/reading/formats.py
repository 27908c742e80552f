"""List the arrays in a file or in an object, through the usual library for its format."""

import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray

from recov.errors import InputError, RecovError
from recov.reading.columns import arrays_of
from recov.reading.lazy import UNDECODED, OnDisk, variable
from recov.reading.names import TIME, role_of
from recov.reading.stored import Stored
from recov.reading.text import read_table

type Reader = Callable[[Path, ExitStack], Iterator[Stored]]
ZARR_MARKERS = ("zarr.json", ".zgroup", ".zarray")
PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".joblib")


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def arrays_in(source: Any, open_files: ExitStack) -> list[Stored]:
    """Large arrays stay on disk, and can be read until `open_files` closes."""
    if not is_path(source):
        return list(_in_memory(source))
    if not (path := Path(source)).exists():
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


def _in_memory(source: Any) -> Iterator[Stored]:
    library = type(source).__module__.partition(".")[0]
    if isinstance(source, xarray.DataArray):
        yield Stored("", source.variable)
        yield from (Stored(str(name), own.variable) for name, own in source.coords.items() if own.ndim < 2)
    elif isinstance(source, xarray.Dataset):
        yield from (Stored(str(name), own) for name, own in source.variables.items())
    elif isinstance(source, pd.Series):
        yield from _in_memory(source.to_frame("values"))
    elif isinstance(source, pd.DataFrame):
        labels = [name or f"Unnamed: {level}" for level, name in enumerate(source.index.names)]
        yield from arrays_of(source.reset_index(names=labels, allow_duplicates=True))
    elif library == "h5py":
        yield from _of_hdf5(source, lambda: source.file)
    elif library == "zarr":
        yield from _of_zarr(source)
    elif isinstance(source, Mapping):  # what numpy.load and scipy.io.loadmat return
        arrays = {name: own for name, own in source.items() if hasattr(own, "__array__")}
        yield from (
            Stored(str(name), variable(own if np.ma.is_masked(own) else np.asarray(own)))
            for name, own in arrays.items()
        )
    else:
        try:
            array = source if np.ma.is_masked(source) else np.asarray(source)
        except ValueError:
            raise InputError("its rows differ in length. Pass runs as a list of (time, sites) arrays.") from None
        yield Stored("", variable(array.view(np.uint8) if array.dtype == bool else array))


def _npy(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    yield Stored("", variable(OnDisk(partial(np.lib.format.open_memmap, path, mode="r"))))


def _npz(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        for name in archive:
            try:
                yield Stored(name, variable(np.asarray(archive[name])))
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise


def _netcdf(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    from netCDF4 import default_fillvals

    options: dict = UNDECODED | dict.fromkeys(("mask_and_scale", "cache", "create_default_indexes"), False)
    for group, dataset in xarray.open_groups(path, engine="netcdf4", **options).items():
        with path.open("rb") as file:  # the library reads past the end of a classic file without a word
            if file.read(3) == b"CDF" and path.stat().st_size < dataset.nbytes:
                raise InputError("it has missing values: the file was cut short. Copy or write it again.")
        for name, own in open_files.enter_context(dataset).variables.items():
            if own.dtype.kind in "fiu" and own.dtype.itemsize > 1:  # what was never written
                own.attrs.setdefault("_FillValue", default_fillvals[own.dtype.str[1:]])
            yield Stored(f"{group}/{name}".lstrip("/"), own)


def _hdf5(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    import h5py

    manager = xarray.backends.CachingFileManager(h5py.File, path, mode="r")  # there may be thousands of files
    open_files.callback(manager.close)
    yield from _of_hdf5(manager.acquire(), manager.acquire)


def _of_hdf5(root: Any, file: Callable[[], Any]) -> Iterator[Stored]:
    import h5py

    if isinstance(root, h5py.Dataset):
        found = {"": root} | {scale.name.lstrip("/"): scale for dim in root.dims for scale in dim.values()}
    else:
        names: list[str] = []
        root.visit(names.append)
        found = {name: root[name] for name in names if not name.startswith("#")}
        times = {name: np.asarray(root.attrs[name]) for name in root.attrs if role_of(name) == TIME}
        yield from (Stored(name, variable(value)) for name, value in times.items())
    for name, array in found.items():
        if not isinstance(array, h5py.Dataset) or array.shape is None:
            continue
        attrs = {"_FillValue": array.fillvalue} if array.dtype.kind in "fiu" and array.fillvalue else {}
        attrs |= dict(array.attrs) | {"lost": _lost_part(array)}
        if attrs.get("MATLAB_class") not in (b"char", "char"):
            dims = [dim.label or (dim[0].name.rpartition("/")[2] if len(dim) else "") for dim in array.dims]
            lacking = array.chunks and array.id.get_num_chunks() < math.prod(-(-np.array(array.shape) // array.chunks))
            on_disk = OnDisk(partial(lambda name: file()[name], array.name), array.chunks if lacking else ())
            yield Stored(name, variable(on_disk, dims, attrs))


def _lost_part(array: Any) -> str:
    """A source of a virtual dataset that cannot be opened. HDF5 would read it as zeros."""
    import h5py

    own = Path(array.file.filename)
    for part in array.virtual_sources() if array.is_virtual else ():
        name = Path(own.name if part.file_name == "." else part.file_name)
        for path in (own.parent / name, name, own.parent / name.name):
            with suppress(OSError), h5py.File(path) as file:
                if part.dset_name in file:
                    break
        else:
            return f"{part.dset_name} in {name}"
    return ""


def _matlab(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    import h5py
    import scipy.io

    if h5py.is_hdf5(path):  # version 7.3, which stores the axes in reverse
        yield from (array.ordered(range(len(array.shape))[::-1]) for array in _hdf5(path, open_files))
    else:
        yield from _of_struct("", scipy.io.loadmat(path))


def _of_struct(prefix: str, struct: Mapping[str, Any]) -> Iterator[Stored]:
    for name, value in struct.items():
        if isinstance(value, np.ndarray) and not name.startswith("__"):
            if value.dtype.names and value.size == 1:
                yield from _of_struct(f"{prefix}{name}/", dict(zip(value.dtype.names, value.item(), strict=True)))
            else:
                yield Stored(prefix + name, variable(value))


def _zarr(path: Path, open_files: ExitStack) -> Iterator[Stored]:
    import zarr

    if not any((path / marker).exists() for marker in ZARR_MARKERS):
        raise InputError("it is a folder and not a Zarr store. Name the files in it.")
    yield from _of_zarr(zarr.open(path, mode="r"))


def _of_zarr(root: Any) -> Iterator[Stored]:
    import zarr
    from xarray.backends.zarr import FillValueCoder

    for name, array in [("", root)] if isinstance(root, zarr.Array) else sorted(root.members(max_depth=None)):
        if isinstance(array, zarr.Array):
            attrs: dict[str, Any] = dict(array.attrs)
            dims = getattr(array.metadata, "dimension_names", None) or attrs.get("_ARRAY_DIMENSIONS", ())
            if array.dtype.kind == "f" and isinstance(attrs.get("_FillValue"), str):
                attrs["_FillValue"] = FillValueCoder.decode(attrs["_FillValue"], array.dtype)
            if array.fill_value and array.dtype.kind in "fiu":
                attrs["missing_value"] = [*np.ravel(attrs.get("missing_value", ())), array.fill_value]
            lacking = (
                array.ndim > 1 and not array.fill_value and (array.shards or array.nchunks_initialized < array.nchunks)
            )
            on_disk = OnDisk(partial(lambda array: array, array), array.chunks if lacking else ())
            yield Stored(name, variable(on_disk, dims, attrs))


ZARR = ("a Zarr store", _zarr)
TEXT: tuple[str, Reader] = ("a table of text", lambda path, _: read_table(path))
BY_SUFFIX: dict[str, tuple[str, Reader]] = {
    ".npy": ("a NumPy array of numbers (object arrays are never unpickled)", _npy),
    ".npz": ("a NumPy archive", _npz),
    ".mat": ("a MATLAB file", _matlab),
    **dict.fromkeys((".parquet", ".pq"), ("Parquet", lambda path, _: _in_memory(pd.read_parquet(path)))),
    **dict.fromkeys((".nc", ".nc3", ".nc4", ".cdf", ".netcdf"), ("NetCDF", _netcdf)),
    **dict.fromkeys((".h5", ".hdf5", ".hdf", ".he5", ".jld2", ".jld"), ("HDF5", _hdf5)),
}
