"""Turn snapshots into standardised Fourier coefficients in three separate blocks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from recov import correlation, fourier
from recov.cells import Cell
from recov.errors import InputError
from recov.layout import Layout, lay_out
from recov.question import Question
from recov.scores import FEWEST_BLOCKS

VALUES_AT_ONCE = 2**21
VALUES_IN_CACHE = 2**15
MEMORY_SAMPLE_ROWS = 32_768


class Runs(Protocol):
    """A (member, time, site) array, in memory or on disk."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, index: Any, /) -> Any: ...


@dataclass(frozen=True)
class Scaling:
    """Per column: (coefficient − mean) / scale.

    A mode's two columns share one scale, so R is the same here as in the original units.
    A mode that holds only round-off has scale 0, and its columns become 0.
    """

    mean: np.ndarray
    scale: np.ndarray

    def apply(self, coefficients: np.ndarray, first: int = 0) -> np.ndarray:
        """Standardise the columns from `first` on in float64, and only then cast to float32."""
        columns = slice(first, first + coefficients.shape[-1])
        scale = np.where(self.scale > 0, self.scale, np.inf)[columns]
        standardised, step = np.empty(coefficients.shape, np.float32), max(1, VALUES_IN_CACHE // len(scale))
        for start in range(0, len(coefficients), step):
            standardised[start : start + step] = (coefficients[start : start + step] - self.mean[columns]) / scale
        return standardised

    def varying(self, question: Question, cells: Iterable[Cell]) -> list[Cell]:
        """The cells whose target holds more than round-off. R is undefined for the others (Eq. 3)."""
        return [cell for cell in cells if self.scale[question.target_columns(*cell)].any()]


class Known(NamedTuple):
    """All that an estimator may learn from."""

    fitting: np.ndarray
    validation: np.ndarray
    scaling: Scaling
    question: Question


class Blocks(NamedTuple):
    """(rows, columns) float32 arrays, with the columns that `question` describes."""

    fitting: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    scaling: Scaling
    memory: float
    """Of the slowest mode, in rows of the test block."""
    question: Question

    @property
    def known(self) -> Known:
        return Known(self.fitting, self.validation, self.scaling, self.question)


def split(runs: Runs, *, fitting: int, validation: int, test: int) -> Blocks:
    """Blocks of the given sizes. The scaling and the memory come from the fitting block alone."""
    memory = _memory(runs, fitting)
    if test < FEWEST_BLOCKS * memory:
        raise InputError(
            f"Too little data: the slowest mode stays correlated over {memory:.0f} snapshots, and blocks.test must be "
            f"{FEWEST_BLOCKS} times that. Raise it or simulation.stride; at weak forcing the flow may not be chaotic."
        )
    layout = _layout(runs, memory, fitting, validation, test)
    scaling = _fit_scaling(runs, layout.fitting)
    first, second, third = (_standardised(runs, rows, scaling) for rows in layout)
    return Blocks(first, second, third, scaling, memory, Question(runs.shape[2]))


def split_alike(runs: Runs, blocks: Blocks) -> list[np.ndarray]:
    """The rows of a second field that go with each of the blocks that `split` made."""
    layout = _layout(runs, blocks.memory, *map(len, blocks[:3]))
    return [np.concatenate(list(read_rows(runs, rows))) for rows in layout]


def _memory(runs: Runs, fitting: int) -> float:
    rows = min(fitting, MEMORY_SAMPLE_ROWS)
    return correlation.memory(fourier.modes_above_round_off(runs[: max(1, rows // runs.shape[1]), :rows]))


def _layout(runs: Runs, memory: float, fitting: int, validation: int, test: int) -> Layout:
    members, length, _ = runs.shape
    gap = correlation.rows_apart(memory)
    return lay_out([length] * members, fitting=fitting, validation=validation, test=test, gap=gap)


def _standardised(runs: Runs, rows: range, scaling: Scaling) -> np.ndarray:
    block = np.empty((len(rows), len(scaling.mean)), np.float32)
    filled = 0
    for piece in read_rows(runs, rows):
        block[filled : filled + len(piece)] = scaling.apply(fourier.coefficients(piece))
        filled += len(piece)
    return block


def _fit_scaling(runs: Runs, rows: range) -> Scaling:
    origin = fourier.coefficients(runs[0, 0])  # summing about it keeps a large offset harmless
    sums, squares = np.zeros((2, len(origin)))
    for piece in read_rows(runs, rows):
        shifted = fourier.coefficients(piece) - origin
        sums += shifted.sum(axis=0)
        squares += np.einsum("ij,ij->j", shifted, shifted)
    mean = origin + sums / len(rows)
    variance = np.maximum(squares / len(rows) - (sums / len(rows)) ** 2, 0)
    k = fourier.wavenumbers(len(origin))
    scale = np.sqrt(fourier.sum_by_mode(variance) / np.bincount(k))
    live = scale > fourier.ROUND_OFF * max(scale.max(), np.abs(mean).max())
    # A conserved mean and a dealiased tail are ordinary. Still modes among lively ones mean a regular state.
    if len(still := np.flatnonzero(~live[1 : np.flatnonzero(live[1:]).max() + 1] if live[1:].any() else ~live[1:])):
        raise InputError(
            f"Modes {(still + 1).tolist()} do not vary above round-off, so R is undefined there (Eq. 3). "
            "The flow has settled to a steady state or a regular wave: raise the forcing, or the size of the domain."
        )
    return Scaling(mean, (scale * live)[k])


def read_rows(runs: Runs, rows: range) -> Iterator[np.ndarray]:
    """Yield (n, sites) pieces of bounded size that cover `rows` of the runs laid end to end."""
    _, length, sites = runs.shape
    most = max(1, VALUES_AT_ONCE // sites)
    row = rows.start
    while row < rows.stop:
        member, time = divmod(row, length)
        wanted = min(most, rows.stop - row)
        whole_runs = 0 if time else wanted // length
        piece = runs[member : member + whole_runs] if whole_runs else runs[member, time : time + wanted]
        piece = piece.reshape(-1, sites)
        yield piece
        row += len(piece)
