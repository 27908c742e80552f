"""Let xarray index and decode arrays that it cannot open itself."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import xarray
from xarray.backends import BackendArray
from xarray.core import indexing

from recov.reading.values import zeros_are_ordinary

UNNAMED = r"(phony_)?dim_\d+"
NUMERIC_ATTRIBUTES = ("_FillValue", "missing_value", "scale_factor", "add_offset")
UNDECODED: dict = dict.fromkeys(("decode_times", "decode_timedelta", "decode_coords", "concat_characters"), False)


def variable(array: Any, dims: Sequence[str | None] = (), attrs: Mapping[str, Any] | None = None) -> xarray.Variable:
    names = [name if name and list(dims).count(name) == 1 else "" for name in dims] or [""] * len(array.shape)
    names = [name or f"dim_{axis}" for axis, name in enumerate(names)]
    lazy = indexing.LazilyIndexedArray(array) if isinstance(array, OnDisk) else array
    return xarray.Variable(names, lazy, {key: _plain(value) for key, value in (attrs or {}).items()})


def decoded(stored: xarray.Variable) -> xarray.Variable:
    """By the CF conventions: unpacked, and with NaN for fill values. Times stay numbers."""
    stored = stored.copy(deep=False)
    for key in set(NUMERIC_ATTRIBUTES) & set(stored.attrs):
        value = stored.attrs.pop(key)
        with suppress(ValueError):  # some programs write them as text, or in a wider type than the values have
            stored.attrs[key] = np.asarray(value, stored.dtype if stored.dtype.kind == "f" else float)[()]
    return xarray.decode_cf(xarray.Dataset({"": stored}), **UNDECODED).variables[""]


class OnDisk(BackendArray):
    """An array that `opened` gives anew for each read, so that neither its pages nor its file stay open.

    `chunks` is given for a store that lacks some. Those read as zeros, which are missing unless zeros are ordinary.
    """

    def __init__(self, opened: Callable[[], Any], chunks: Sequence[int] = ()) -> None:
        self._opened, self._chunks, array = opened, chunks, opened()
        self.shape, self.dtype = array.shape, array.dtype
        if self.dtype.names == ("real", "imag"):  # MATLAB's complex numbers
            self.dtype = np.result_type(self.dtype["real"], np.complex64)
        elif chunks and self.dtype.kind in "iu":
            self.dtype = np.dtype(float)

    def __getitem__(self, key: Any) -> np.ndarray:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC, self._read)

    def _read(self, key: tuple[slice, ...]) -> np.ndarray:
        values = np.asarray(self._opened()[key])
        if values.dtype.names:
            return values["real"] + 1j * values["imag"]
        if not self._chunks or values.all():
            return values.astype(self.dtype, copy=False)
        picks = [np.arange(size)[index] for size, index in zip(self.shape, key, strict=True)]
        pairs = list(zip(picks, self._chunks, strict=True))
        whole = self._opened()[tuple(slice(at[0] - at[0] % size, at[-1] - at[-1] % size + size) for at, size in pairs)]
        lost = whole == 0
        for axis, size in enumerate(self._chunks):
            index = np.arange(whole.shape[axis])
            lost = np.logical_and.reduceat(lost, index[::size], axis).take(index // size, axis)
        if zeros_are_ordinary(whole[~lost]):
            return values.astype(self.dtype)
        return np.where(lost[np.ix_(*(at - at[0] + at[0] % size for at, size in pairs))], np.nan, values)


def _plain(value: Any) -> Any:
    """HDF5 keeps text as bytes, and often a number as an array of one."""
    value = value.flat[0] if isinstance(value, np.ndarray) and value.size == 1 else value
    return value.decode(errors="replace") if isinstance(value, bytes) else value
