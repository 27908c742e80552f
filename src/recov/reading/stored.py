"""An array as a file holds it, and lazy views of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import xarray

FEWEST_SITES, MOST_SITES = 4, 4096
PLACE = "recov_place"
"""The attribute for the one latitude or level at which a field was saved."""


class Coordinate(NamedTuple):
    """What a file says of an axis. Arrays have an entry for each index as stored."""

    name: str = ""
    role: str = ""
    values: np.ndarray | None = None
    units: str = ""
    runs: np.ndarray | None = None
    """The run of each row, where a table stacks several."""


@dataclass(frozen=True)
class Stored:
    """Slicing, reordering and dropping axes read nothing. `read` does."""

    name: str
    source: xarray.Variable
    coordinates: Mapping[int | None, Coordinate] = field(default_factory=dict)
    """By the source's axis. None stands for the time of a lone snapshot."""
    notes: Sequence[str] = ()
    """What the reader decided, in words."""
    picks: Sequence[Any] = ()
    """For each axis of the source, the range or the array of the indices in view."""
    axes: Sequence[Any] = ()
    """The source's axis behind each axis of the view, or None. The source's others have one index in view."""
    part: str = ""
    """`real` or `imag`, to read only that."""

    def __post_init__(self) -> None:
        if not self.picks:
            object.__setattr__(self, "picks", [range(size) for size in self.source.shape])
            object.__setattr__(self, "axes", range(len(self.picks)))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(self.indices(axis)) for axis in range(len(self.axes)))

    def indices(self, axis: int) -> Any:
        return range(1) if self.axes[axis] is None else self.picks[self.axes[axis]]

    def coordinate(self, axis: int) -> Coordinate:
        """For the indices in view."""
        own, index = self.coordinates.get(self.axes[axis], Coordinate()), _as_index(self.indices(axis))
        values, runs = (None if array is None else array[index] for array in (own.values, own.runs))
        return own._replace(values=values, runs=runs)

    def along(self, axis: int, index: slice | int | np.ndarray) -> Self:
        """An integer index drops the axis."""
        picks, axes = list(self.picks), list(self.axes)
        if isinstance(index, int):
            index, axes = np.s_[index : index + 1 or None], axes[:axis] + axes[axis:][1:]
        if (own := self.axes[axis]) is not None:
            picks[own] = picks[own][index] if isinstance(index, slice) else np.asarray(picks[own])[index]
        return replace(self, picks=picks, axes=axes)

    def sampled(self, *most: int) -> Self:
        """At most this many indices of each leading axis, evenly spread."""
        for axis, count in enumerate(most):
            self = self.along(axis, np.s_[:: -(-self.shape[axis] // count)])
        return self

    def ordered(self, axes: Sequence[int | None]) -> Self:
        """These axes, in this order. Any left out must have length 1, and None adds one that has."""
        return replace(self, axes=[None if axis is None else self.axes[axis] for axis in axes])

    def noting(self, note: str) -> Self:
        return replace(self, notes=[*self.notes, note])

    def read(self) -> np.ndarray:
        values = self.source[tuple(map(_as_index, self.picks))].to_numpy()
        values = getattr(values, self.part) if self.part else values
        shown = [axis for axis in self.axes if axis is not None]
        return values.transpose(*shown, *set(range(values.ndim)).difference(shown)).reshape(self.shape)


def _as_index(picks: Any) -> Any:
    return slice(picks.start, picks.stop, picks.step) if isinstance(picks, range) else picks
