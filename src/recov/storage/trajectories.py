"""Snapshots in a Zarr 3 store: float64 `x`, and perhaps `given`, with dimensions (member, time, *space)."""

import math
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
VALUES_IN_CHUNK = 2**18
SITE_AXES = ("site_z", "site_y", "site_x")
MOST_VALUES_HELD, VALUES_IN_WINDOW = 2**26, 2**23
"""A trajectory up to the first size is read once and held. A larger one is read a window at a time."""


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


class TrajectoryRows:
    """A trajectory's runs laid end to end, to be sliced as a (rows, *shape) array."""

    def __init__(self, trajectory: Trajectory) -> None:
        members, length, *shape = trajectory.shape
        sites = math.prod(shape)
        most = (MOST_VALUES_HELD if math.prod(trajectory.shape) <= MOST_VALUES_HELD else VALUES_IN_WINDOW) // sites
        self.shape = members * length, *shape
        self._trajectory, self._members, self._times = trajectory, max(1, most // length), min(most, length)
        self._rows, self._values = range(0), np.empty((0, *shape))

    def __getitem__(self, index: slice) -> np.ndarray:
        rows, parts = range(self.shape[0])[index], []
        while rows:
            if rows[0] not in self._rows:
                self._read_window(rows[0])
            parts.append(self._values[rows.start - self._rows.start : rows.stop - self._rows.start : rows.step].copy())
            rows = rows[len(parts[-1]) :]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _read_window(self, row: int) -> None:
        """Several whole runs, or a stretch of one."""
        length = self._trajectory.shape[1]
        member, time = divmod(row, length)
        member, time = member - member % self._members, time - time % self._times
        window = self._trajectory[member : member + self._members, time : time + self._times]
        self._values, first = window.reshape(-1, *self.shape[1:]), member * length + time
        self._rows = range(first, first + len(self._values))


def create(
    path: Path,
    names: Iterable[str],
    shape: tuple[int, ...],
    *,
    segment: int,
    interval: float,
    attributes: Mapping[str, Any],
) -> None:
    """An empty store, chunked for writing `segment` times at once."""
    members, length, *sides = shape
    group = zarr.create_group(path, overwrite=True, attributes={FORMAT_KEY: FORMAT_VERSION, **attributes})
    for name in names:
        group.create_array(
            name,
            shape=shape,
            chunks=(min(members, max(1, VALUES_IN_CHUNK // (segment * math.prod(sides)))), segment, *sides),
            dtype="float64",
            fill_value=np.nan,
            compressors=Crc32cCodec(),  # chaotic mantissas do not compress
            dimension_names=("member", "time", *(["site"] if len(sides) == 1 else SITE_AXES[-len(sides) :])),
        )
    group.create_array("time", data=interval * np.arange(1.0, length + 1), dimension_names=("time",))
    with warnings.catch_warnings(action="ignore"):  # that Zarr 3 has yet to standardise this; xarray wants it
        zarr.consolidate_metadata(path)


def write(path: Path, first: int, fields: Mapping[str, np.ndarray]) -> None:
    for name, values in fields.items():
        zarr.open_array(path / name, mode="r+")[:, first : first + values.shape[1]] = values
