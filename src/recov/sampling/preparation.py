"""Summarise snapshots, and cut their three blocks."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from recov.errors import InputError
from recov.grid import ring
from recov.options import option
from recov.sampling import cautions, leaks, symmetry
from recov.sampling.baseline import Baseline, anomalies, fit_baseline
from recov.sampling.blocks import Affine, Block, Blocks, Scaling, fit_scaling
from recov.sampling.ordering import Order, means_differ, splitting_order
from recov.sampling.spectrum import Spectrum, moments, spectrum_of
from recov.sampling.split import (
    FITTING_SHARE,
    LEAST_FITTING_SHARE,
    TEST_SHARE,
    VALIDATION_SHARE,
    Layout,
    Sizes,
    Split,
    adaptive_layout,
    fixed_layout,
)
from recov.sampling.summary import LITTLE_DATA_BELOW, ROUND_OFF, DataSummary
from recov.snapshots import FIELD, GIVEN, Rows, Snapshots
from recov.tasks import Question, Task
from recov.tasks.cells import scored_cutoffs

FEWEST_ROWS = 60
FEWEST_TIMES = 12
"""A mode is scored only if the data is this many times as long as the mode's autocorrelation time."""
SCORED_CUTOFFS, FEWEST_CUTOFFS = {2**12: 48, 2**14: 24, math.inf: 12}, 12
"""By the most points of a grid. Beyond a ring, a target that changes with the cutoff gets the fewest."""
SCALING_VALUES, FEWEST_SCALING_ROWS, FEWEST_LARGE_ROWS = 2**23, 2048, 16
"""How much of the fitting block sets the means and scales of an observation or a target."""


def prepare(snapshots: Snapshots, question: Question, sizes: Sizes | None = None) -> tuple[DataSummary, Blocks | None]:
    """Without `sizes`, the blocks and the cutoffs follow the data. There are no blocks if no cell can be scored.

    An obstacle refuses the map or, at one position among several, becomes the note on its cells.
    """
    summary, blocks = _prepared(snapshots, question, sizes)
    if not summary.obstacles:
        return summary, blocks
    if snapshots.position is None:
        raise InputError(f"{summary.label} cannot be mapped. {' '.join(summary.obstacles)}")
    return replace(summary, unscored=[summary.obstacles[0].rstrip(".")] * len(summary.unscored)), None


def summarise(snapshots: Snapshots, question: Question) -> DataSummary:
    """What `prepare` finds, with any obstacle among the cautions."""
    summary = _prepared(snapshots, question, None)[0]
    return replace(summary, cautions=summary.obstacles + summary.cautions)


def _arranged(snapshots: Snapshots, sizes: Sizes | None) -> tuple[Order, Baseline | None, str, list[str]]:
    """The anomalies without their copies, in an order that can be split; their baseline; and both in words."""
    if snapshots.system:  # its runs start apart, and never repeat
        return Order(snapshots, range(len(snapshots)), snapshots.lengths), None, "", []
    rows, unlike, notes = leaks.without_repeats(snapshots), means_differ(snapshots), []
    if len(rows) < len(snapshots):
        notes.append(f"{len(snapshots) - len(rows):,} snapshots repeat earlier ones exactly, and were left out.")

    def baseline_for(order: Order) -> tuple[Snapshots, Baseline | None, str]:
        fitting = sizes.fitting if sizes else int(LEAST_FITTING_SHARE * len(order.rows)) - 2
        baseline, removed = fit_baseline(order._replace(snapshots=snapshots), fitting)
        return anomalies(snapshots, baseline), baseline, removed

    order = splitting_order(snapshots, rows, unlike=unlike)
    departures, baseline, removed = baseline_for(order)
    if baseline and order.likeness:  # the runs may share no more than a cycle
        order = splitting_order(departures, rows, unlike=unlike)
        departures, baseline, removed = baseline_for(order)
    copies = leaks.copied_stretches(departures, rows, but_at_equal_times=order.likeness > 0)
    if copies.rows.mean() > 0.5 and copies.furthest < VALIDATION_SHARE * len(rows):  # sliding windows
        order = Order(departures, rows, [len(rows)], reach=copies.furthest, repeats=copies.redundancy)
    elif copies.rows.any():
        notes.append(
            f"{copies.rows.sum():,} snapshots were left out: they lie in stretches that follow earlier ones, "
            f"the nearest {copies.nearest * snapshots.stride:,} snapshots back. "
            f"If that is a cycle, remove it with {option('cycle')}."
        )
        order = splitting_order(departures, np.asarray(rows)[~copies.rows], unlike=unlike)
    if copies.rows.any():
        departures, baseline, removed = baseline_for(order)
    return order._replace(snapshots=departures), baseline, removed, notes + order.notes


def _prepared(snapshots: Snapshots, question: Question, sizes: Sizes | None) -> tuple[DataSummary, Blocks | None]:
    task = Task(snapshots.grid, question, len(snapshots.measures.given_units))
    task.require_sense()
    if snapshots.fault:
        return _unread(snapshots, task), None
    order, baseline, removed, notes = _arranged(snapshots, sizes)
    snapshots = order.snapshots
    count = len(order.rows)
    early = sizes.fitting if sizes else max(1, int(FITTING_SHARE * count))
    late = order.rows[:early] if sizes else order.rows
    spectrum = spectrum_of(order, early, late[-max(1, int(TEST_SHARE * len(late))) :])
    summary = _summary(order, task, spectrum, notes)
    obstacles = [cautions.open_ends(snapshots, summary.effective_snapshots)]
    targets = [k for k, reason in enumerate(summary.unscored) if k > 0 and not reason]
    cutoffs = task.cutoffs if sizes else _affordable_cutoffs(task, max(targets, default=task.grid.top))
    summary = replace(summary, cutoffs=cutoffs, removed=removed, obstacles=[*filter(None, obstacles)])

    top = int(np.flatnonzero(spectrum.live).max(initial=0))
    if question.is_the_papers and task.grid.is_ring and 3 * top < task.grid.size:
        task = Task(ring(2 * top + 1))  # no triad wraps around a ring this empty
    elif not task.grid.is_ring:
        task = replace(task, only=tuple(cutoffs))
    if not targets:
        columns = _standardised(snapshots, [order.rows], spectrum.scaling, task.grid.size)
        return replace(summary, cautions=cautions.of_field(order, summary, columns)), None

    slowest = spectrum.times[targets].max() if task.target.IS_FIELD else spectrum.times.max()
    given_scaling, given_time = _of_given(order, early) if task.target.NEEDS == "given" else (None, 1.0)
    slowest, given_time = order.together * float(max(slowest, given_time)), order.together * given_time
    slowest = max(slowest, order.reach / 2)
    if sizes:
        layout = fixed_layout(order.lengths, sizes, slowest)
    else:
        layout = adaptive_layout(order.lengths, task.grid, slowest)

    # The cautions look at every row of a user's data, and at just the blocks of a long simulation.
    rows = [order.rows[part.start : part.stop : part.step] for part in layout.blocks]
    examined = rows if sizes else [order.rows]
    columns = _standardised(snapshots, examined, spectrum.scaling, task.grid.size)
    found, given = cautions.of_field(order, summary, columns), None
    if given_scaling:
        given = _standardised(snapshots, examined, given_scaling, task.target.own_grid.size, GIVEN)
        found += cautions.of_given(given, task.target.own_grid, too_slow=count < FEWEST_TIMES * given_time)
    scaling = Scaling.of_field(spectrum.scaling)
    whole = Block(task, scaling, columns, snapshots.system, given, given_scaling, spectrum.structure)

    starts = np.cumsum([0, *sizes[:2]]) if sizes else [part.start for part in layout.blocks]
    parts = [slice(at, at + len(part) * part.step, part.step) for at, part in zip(starts, layout.blocks, strict=True)]
    units, given_units = np.array(snapshots.measures.units), np.array(snapshots.measures.given_units)
    whole = replace(
        whole, scaling=_scaling(whole[parts[0]])._replace(baseline=baseline, units=units, given_units=given_units)
    )
    fitting, validation, test = map(snapshots.locate, rows)
    split = Split(fitting, validation, test, layout.gap, max(1.0, slowest / layout.blocks[2].step))
    blocks = Blocks(split, *(whole[part] for part in parts))

    if not cautions.close_pairs_are_real(snapshots, found):
        variance = spectrum.scaling.scale[: task.grid.size] ** 2
        obstacles.append(cautions.shuffled(blocks.fitting.columns, blocks.test.columns, variance, slowest))
    coupled = symmetry.coupled_modes(task.grid, blocks.fitting.columns, order.together * spectrum.times)
    summary = replace(
        summary,
        notes=summary.notes + _decisions(summary, layout, _symmetry(summary, snapshots, spectrum, coupled.targets)),
        cautions=found,
        obstacles=[*filter(None, obstacles)],
        coupled_targets=coupled.targets,
        coupled_inputs=coupled.inputs,
        constant=_constant_cells(whole, cutoffs),
    )
    return summary, blocks if summary.cells else None


def _summary(order: Order, task: Task, spectrum: Spectrum, notes: list[str]) -> DataSummary:
    snapshots, count, live, times = order.snapshots, len(order.rows), spectrum.live, spectrum.times
    needed = FEWEST_TIMES * (order.together if order.likeness else order.repeats) * times
    if live.any() and count < 2 * np.median(needed[live]):
        needed *= 2  # short data hides how slow its modes are, so none is given the benefit of the doubt
    needed = np.maximum(needed, FEWEST_TIMES / 2 * order.together * times)  # each run is split in three
    units = snapshots.measures.units
    energies = (spectrum.energy * np.square(units)).T.tolist()
    return DataSummary(
        round_off=spectrum.round_off * units[0] ** 2,
        energy=energies[0],
        energies=energies,
        effective_snapshots=float(count / order.redundancy / times[live].mean()) if live.any() else 1.0,
        memory=[float(time * snapshots.stride) if alive else None for time, alive in zip(times, live, strict=True)],
        unscored=[_why_not(count, rows, alive) for rows, alive in zip(needed, live, strict=True)],
        **_facts(snapshots, task, notes),
    )


def _unread(snapshots: Snapshots, task: Task) -> DataSummary:
    """A position that could not be read has that as the note on every cell."""
    count = task.grid.top + 1
    return DataSummary(
        round_off=0,
        energy=[],
        unscored=[snapshots.fault.rstrip(".")] * count,
        cutoffs=_affordable_cutoffs(task, task.grid.top),
        obstacles=[snapshots.fault],
        **_facts(snapshots, task, []),
    )


def _facts(snapshots: Snapshots, task: Task, notes: list[str]) -> dict[str, Any]:
    grid, position = snapshots.grid, snapshots.position
    return snapshots.provenance._asdict() | {
        "notes": snapshots.provenance.notes + notes,
        "label": snapshots.label,
        "runs": len(snapshots.lengths),
        "sites": grid.points,
        "shape": list(grid.shape),
        "lengths": list(grid.lengths) if grid.lengths else None,
        "bounded": list(grid.bounded),
        "axes": list(snapshots.axes),
        "asked": asdict(task.question),
        "given_variables": snapshots.measures.given_names,
        "position": {position.axis: position.value} if position else {},
    }


def _why_not(rows: int, needed: float, live: bool) -> str:
    if rows < FEWEST_ROWS:
        return f"too little data: {rows} snapshots, where a map needs {FEWEST_ROWS}"
    if not live:
        return ROUND_OFF
    if rows < needed:
        return "too little data: the mode changes too slowly for data this short"
    return ""


def _affordable_cutoffs(task: Task, top: int) -> list[int]:
    """Those to score, when mode `top` is the highest that can be. A given target is also seen with all modes."""
    if not task.observation.NESTED:
        return task.cutoffs
    below = [k_cut for k_cut in task.cutoffs if k_cut < top]
    count = next(count for most, count in SCORED_CUTOFFS.items() if task.grid.points <= most)
    count = count if task.grid.is_ring or not task.target.follows_cutoff else min(count, FEWEST_CUTOFFS)
    cutoffs = [below[level] for level in scored_cutoffs(len(below), count)]
    return [*cutoffs, task.cutoffs[-1]] if task.target.NEEDS == "given" else cutoffs


def _of_given(order: Order, early: int) -> tuple[Affine, float]:
    """The scaling of a given target, and the autocorrelation time of its stronger modes."""
    mean, variance = moments(order.snapshots, order.rows[:early], GIVEN)
    grid = order.snapshots.grid_of(GIVEN)
    energy = grid.sum_by_shell(variance)
    time = order.autocorrelation_times(early, energy >= energy.max() / 100, GIVEN).max()
    return Affine(mean, np.sqrt(grid.mean_by_variable(variance).max(axis=0))[grid.variable_of]), float(time)


def _standardised(
    snapshots: Snapshots, parts: Sequence[Rows], scaling: Affine, width: int, variable: str = FIELD
) -> np.ndarray:
    """The first `width` columns of the rows in `parts`."""
    columns, filled = np.empty((sum(map(len, parts)), width), np.float32), 0
    grid = snapshots.grid_of(variable)
    for rows in parts:
        for piece in snapshots.pieces(rows, variable):
            columns[filled : filled + len(piece)] = scaling.standardised(grid.columns(piece))[:, :width]
            filled += len(piece)
    return columns


def _scaling(fitting: Block) -> Scaling:
    task = fitting.task
    if task.question.is_the_papers:
        return fitting.scaling
    rows = SCALING_VALUES // task.grid.size
    if task.target.follows_cutoff or not task.observation.NESTED:
        rows = max(FEWEST_SCALING_ROWS if task.grid.is_ring else FEWEST_LARGE_ROWS, rows // len(task.cutoffs))
    sample = fitting[:: math.ceil(len(fitting) / rows)]
    return fit_scaling(task, fitting.scaling.field, sample.field(), sample.needed(), fitting.structure)


def _constant_cells(block: Block, cutoffs: list[int]) -> list[list[int]]:
    task, cells = block.task, []
    for k_cut in () if task.target.IS_FIELD else cutoffs:
        varying = task.target.cells(k_cut)[block.scaling.target.at(task.level(k_cut)).scale > 0]
        cells += [[k, k_cut] for k in np.setdiff1d(task.modes(k_cut), varying).tolist()]
    return sorted(cells)


def _decisions(summary: DataSummary, layout: Layout, on_symmetry: str) -> list[str]:
    notes = [
        "In order of time, {:,} snapshots fit, {:,} validate and {:,} test, with a gap or a change of run "
        "between the blocks.".format(*map(len, layout.blocks))
    ]
    notes.append(on_symmetry)
    if summary.cutoffs[:-1] != summary.task.cutoffs[: len(summary.cutoffs) - 1]:
        notes.append(f"The field is large, so {len(summary.cutoffs)} of its cutoffs are scored.")
    return notes


def _symmetry(summary: DataSummary, snapshots: Snapshots, spectrum: Spectrum, coupled: list[int]) -> str:
    if structure := spectrum.structure:
        names = snapshots.axes or [str(axis) for axis in range(len(structure.homogeneous))]
        if alike := [name for name, is_so in zip(names, structure.homogeneous, strict=True) if is_so]:
            return f"Shift symmetry is assumed along axis {' and '.join(alike)}, where no departure from it was found."
        return "Shift symmetry is assumed along no axis."
    if coupled:
        shown = ", ".join(map(str, coupled[:12])) + (", …" if len(coupled) > 12 else "")
        return f"Shift symmetry is broken: lower modes act on mode {shown} in a way that it forbids."
    if spectrum.has_profile:
        cause = "chance or broken" if summary.effective_snapshots < LITTLE_DATA_BELOW else "broken"
        return f"The time mean varies along the ring, through {cause} shift symmetry, and is taken away."
    return "No departure from shift symmetry was found."
