"""Snapshots in a Zarr 3 store: float64 `x`, and perhaps `given`, with dimensions (member, time, site)."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.codecs import Crc32cCodec

from recov.errors import StoreError
from recov.storage.archives import FORMAT_KEY, require_format

FORMAT_VERSION = 1
NAME = "trajectory.zarr"
VALUES_IN_CHUNK = 2**18


class Trajectory:
    """A stored (member, time, site) array whose reads fail on a missing or damaged chunk."""

    def __init__(self, path: Path, name: str = "x") -> None:
        self._path = path
        try:
            attributes = zarr.open_group(path, mode="r").attrs
            self._array = zarr.open_array(path / name, mode="r")
        except (FileNotFoundError, ValueError) as error:
            raise self._damaged("its metadata is unreadable") from error
        require_format(path, attributes.get(FORMAT_KEY), FORMAT_VERSION)
        self.shape = self._array.shape

    def __getitem__(self, index: Any) -> np.ndarray:
        try:
            values = np.asarray(self._array[index])
        except ValueError as error:
            raise self._damaged("a chunk is truncated or fails its checksum") from error
        if np.isnan(values).any():
            raise self._damaged("a chunk is missing")
        return values

    def _damaged(self, cause: str) -> StoreError:
        return StoreError(f"{self._path} is damaged: {cause}. Delete the folder that holds it and run again.")


def create(
    path: Path,
    names: Iterable[str],
    shape: tuple[int, int, int],
    *,
    segment: int,
    interval: float,
    attributes: Mapping[str, Any],
) -> None:
    """An empty store, chunked for writing `segment` times at once."""
    members, length, sites = shape
    group = zarr.create_group(path, overwrite=True, attributes={FORMAT_KEY: FORMAT_VERSION, **attributes})
    for name in names:
        group.create_array(
            name,
            shape=shape,
            chunks=(min(members, max(1, VALUES_IN_CHUNK // (segment * sites))), segment, sites),
            dtype="float64",
            fill_value=np.nan,
            compressors=Crc32cCodec(),  # chaotic mantissas do not compress
            dimension_names=("member", "time", "site"),
        )
    group.create_array("time", data=interval * np.arange(1.0, length + 1), dimension_names=("time",))
    with warnings.catch_warnings(action="ignore"):  # that Zarr 3 has yet to standardise this; xarray wants it
        zarr.consolidate_metadata(path)


def write(path: Path, first: int, fields: Mapping[str, np.ndarray]) -> None:
    for name, values in fields.items():
        zarr.open_array(path / name, mode="r+")[:, first : first + values.shape[1]] = values
