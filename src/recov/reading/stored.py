"""An array as a file holds it, and lazy views of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

STEM, IS_SITE = "recov_stem", "recov_is_site"
"""Attributes of a table's arrays: the name that numbered columns share, and that a lone column is also a site."""


@dataclass(frozen=True)
class Stored:
    """Slicing, reordering and dropping axes read nothing. `read` does."""

    name: str
    source: Any
    """Anything with a shape and a dtype that takes NumPy's basic slices."""
    dims: Sequence[str] = ()
    """Names of the source's axes, where it has them."""
    attrs: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    """What the reader decided, in words."""
    picks: Sequence[range] = ()
    """For each axis of the source, the indices in view."""
    axes: Sequence[int] = ()
    """The source's axis behind each axis of the view. The others have one index in view."""
    supplied: Mapping[int, np.ndarray] = field(default_factory=dict)
    """For each axis of the source that the reader sorted, where each entry was before."""
    times: np.ndarray | None = None
    """Of the source's snapshots, if they are labelled."""

    def __post_init__(self) -> None:
        if not self.picks:
            object.__setattr__(self, "picks", [range(size) for size in self.source.shape])
            object.__setattr__(self, "axes", range(len(self.picks)))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(self.picks[axis]) for axis in self.axes)

    @property
    def names(self) -> list[str]:
        """Of the view's axes; empty for one that has none."""
        return [str(self.dims[axis] or "") if self.dims else "" for axis in self.axes]

    @property
    def dtype(self) -> np.dtype:
        stored = np.dtype(self.source.dtype)
        return np.result_type(stored["real"], np.complex64) if stored.names == ("real", "imag") else stored

    def along(self, axis: int, index: slice | int) -> Self:
        """An integer index drops the axis."""
        picks, picked = list(self.picks), self.picks[self.axes[axis]][index]
        picks[self.axes[axis]] = picked if isinstance(picked, range) else range(picked, picked + 1)
        kept = [a for a in self.axes if isinstance(index, slice) or a != self.axes[axis]]
        return replace(self, picks=picks, axes=kept)

    def ordered(self, axes: Sequence[int]) -> Self:
        """These axes, in this order. Any left out must have length 1."""
        return replace(self, axes=[self.axes[axis] for axis in axes])

    def noting(self, note: str) -> Self:
        return replace(self, notes=[*self.notes, note])

    def read(self) -> np.ndarray:
        """The values in view, in the stored type and undecoded."""
        values = np.asarray(self.source[tuple(slice(p.start, p.stop, p.step) for p in self.picks)])
        if values.dtype.names:  # MATLAB's complex numbers
            values = values["real"] + 1j * values["imag"]
        dropped = [axis for axis in range(values.ndim) if axis not in self.axes]
        return values.transpose(*self.axes, *dropped).reshape(self.shape)
