"""What a user's record can support, and its three blocks."""

from dataclasses import dataclass, field

import numpy as np

from recov import cautions, correlation, fourier, symmetry
from recov.blocks import Blocks, Scaling
from recov.cells import Cell, scored_cutoffs
from recov.layout import Layout, lay_out
from recov.ordering import in_splitting_order
from recov.record import Record

FITTING_SHARE, VALIDATION_SHARE, TEST_SHARE = 0.68, 0.1, 0.2
SHORTEST_GAP_SHARE, LONGEST_GAP_SHARE = 0.01, 0.04
FEWEST_ROWS = 60
FEWEST_MEMORIES = 12
"""A mode is scored only if the record is this many times as long as the mode's memory."""
LITTLE_DATA_BELOW = 200
MOST_HELD_OUT = {"validation": (1500, 1_000_000), "test": (4000, 2_500_000)}
"""Scoring is kept to this many rows or this many values, whichever is more."""
SAMPLED_VALUES = 2**21

ROUND_OFF = "not estimable: the mode holds only round-off"


@dataclass
class Survey:
    label: str
    sources: list[str]
    snapshots: int
    runs: int
    sites: int
    mean: float
    std: float
    round_off: float
    energy: list[float]
    """Each mode's variance."""
    notes: list[str]
    """What was decided, in words."""
    cautions: list[str] = field(default_factory=list)
    """Reasons to doubt the map."""
    effective_snapshots: float = 0
    memory: list[float | None] = field(default_factory=list)
    """Each mode's, in snapshots."""
    unscored: list[str] = field(default_factory=list)
    """For each mode, why it is not a target, or nothing."""
    cutoffs: list[int] = field(default_factory=list)
    coupled_targets: list[int] = field(default_factory=list)
    coupled_inputs: list[int] = field(default_factory=list)
    """See `symmetry.Coupled`."""

    def cells(self, *, scored: bool = True) -> list[Cell]:
        modes = [k for k in range(1, self.sites // 2 + 1) if scored != bool(self.unscored[k])]
        return [(k, k_cut) for k in modes for k_cut in self.cutoffs if k_cut < k]


def prepare(record: Record) -> tuple[Survey, Blocks | None]:
    """There are no blocks if no cell can be scored. Only the fitting share of the rows shapes a fit."""
    rows = in_splitting_order(record)
    columns, count = rows.columns, len(rows.columns)
    early = columns[: max(1, int(FITTING_SHARE * count))]
    k = fourier.wavenumbers(record.sites)
    parts = np.bincount(k)
    energy, late = (fourier.sum_by_mode(part.var(axis=0)) for part in (early, columns[-int(TEST_SHARE * count) :]))
    round_off = _round_off_level(record.round_off, energy / parts)
    live = np.minimum(energy, late) > parts * round_off
    facts = record.snapshots, len(record.runs), record.sites, record.mean, record.std, round_off
    survey = Survey(record.label, record.sources, *facts, energy.tolist(), [*record.notes, *rows.notes])

    memories = np.ones(len(live))
    memories[live] = rows.memories(len(early), live)
    survey.memory = [float(m * record.stride) if alive else None for m, alive in zip(memories, live, strict=True)]
    survey.effective_snapshots = float(count / memories[live].mean()) if live.any() else 1.0
    # A short record hides how slow its modes are, so when most look slow none is given the benefit of the doubt.
    needed = FEWEST_MEMORIES * (2 if live.any() and count < 2 * FEWEST_MEMORIES * np.median(memories[live]) else 1)
    survey.unscored = [_why_not(count, needed * memory, alive) for memory, alive in zip(memories, live, strict=True)]
    targets = [mode for mode in range(1, len(live)) if not survey.unscored[mode]]
    survey.cutoffs = scored_cutoffs(max(targets, default=len(live) - 1))

    top = int(np.flatnonzero(live).max(initial=0))
    kept = 2 * top + 1 if 3 * top < record.sites else record.sites  # no triad wraps around a ring this empty
    mean, varying = early.mean(axis=0), live[k] & (k > 0)
    profile = varying.any() and symmetry.has_profile(
        mean[varying], (energy / parts)[k][varying], len(early) / memories[k][varying]
    )
    if not profile:  # then the sample means are noise, and taking them away would break the symmetry
        mean[varying] = 0
    scaling = Scaling(mean, np.sqrt(energy / parts * live)[k])
    standardised = scaling.apply(columns[:, :kept])
    survey.cautions = _cautions(record, survey, standardised) if live.any() else []
    if not targets:
        return survey, None

    slowest = memories[targets].max()
    layout = _layout(rows.lengths, slowest, kept)
    fitting, validation, test = (standardised[part.start : part.stop : part.step] for part in layout)
    survey.coupled_targets, survey.coupled_inputs = symmetry.coupled_modes(fitting, memories[: kept // 2 + 1])
    survey.notes += _decisions(survey, layout, profile)
    return survey, Blocks(fitting, validation, test, scaling, max(1.0, slowest / layout.test.step))


def _round_off_level(of_storage: float, variances: np.ndarray) -> float:
    """Arithmetic can leave a somewhat higher floor than storage does. It shows as a flat tail far below the peak."""
    tail = variances[-max(3, len(variances) // 4) :]
    flat_and_low = tail.max() < min(30 * tail.min(), 1000 * of_storage, 1e-8 * variances.max())
    return max(of_storage, 10 * float(tail.max())) if flat_and_low else of_storage


def _why_not(rows: int, needed: float, live: bool) -> str:
    if rows < FEWEST_ROWS:
        return f"too little data: {rows} snapshots, where a map needs {FEWEST_ROWS}"
    if not live:
        return ROUND_OFF
    if rows < needed:
        return "too little data: the mode changes too slowly for a record this short"
    return ""


def _layout(lengths: list[int], slowest: float, sites: int) -> Layout:
    count = sum(lengths)
    shortest = np.clip(slowest, SHORTEST_GAP_SHARE * count, LONGEST_GAP_SHARE * count)
    gap = int(np.ceil(min(correlation.rows_apart(slowest), shortest)))
    sizes = {"validation": int(VALIDATION_SHARE * count), "test": int(TEST_SHARE * count)}
    layout = lay_out(lengths, fitting=count - sum(sizes.values()) - 2 * gap, **sizes, gap=gap)
    steps = {name: -(-sizes[name] // max(rows, values // sites)) for name, (rows, values) in MOST_HELD_OUT.items()}
    return layout._replace(**{name: getattr(layout, name)[::step] for name, step in steps.items()})


def _cautions(record: Record, survey: Survey, standardised: np.ndarray) -> list[str]:
    most = SAMPLED_VALUES // record.sites
    longest = max(record.runs, key=len)
    step = -(-len(longest) // most)
    near, far = longest[:most], longest[::step]
    found = [
        cautions.near_periodic(fourier.coefficients(near), record.stride)
        or (step > 1 and cautions.near_periodic(fourier.coefficients(far), step * record.stride)),
        cautions.drifting(standardised),
        cautions.open_ends(far),
        cautions.outliers(standardised),
        survey.effective_snapshots > len(standardised) / 2 and cautions.shuffled(standardised),
    ]
    if survey.effective_snapshots < LITTLE_DATA_BELOW:
        enough = not all(survey.unscored[1:])
        found.append(
            f"The record holds only about {survey.effective_snapshots:.0f} independent snapshots: "
            + ("scores are noisy, and may lie far below the true R." if enough else "too little data for a map.")
        )
    return [caution for caution in found if caution]


def _decisions(survey: Survey, layout: Layout, profile: bool) -> list[str]:
    notes = [
        "In order of time, {:,} snapshots fit, {:,} validate and {:,} test, with a gap or a change of run "
        "between the blocks.".format(*map(len, layout))
    ]
    if survey.coupled_targets:
        shown = ", ".join(map(str, survey.coupled_targets[:12])) + ", …" * (len(survey.coupled_targets) > 12)
        notes.append(f"Shift symmetry is broken: lower modes act on mode {shown} in a way that it forbids.")
    elif profile:
        cause = "chance or broken" if survey.effective_snapshots < LITTLE_DATA_BELOW else "broken"
        notes.append(f"The time mean varies along the ring, through {cause} shift symmetry, and is taken away.")
    else:
        notes.append("No departure from shift symmetry was found.")
    if len(survey.cutoffs) < max(survey.cells())[0]:
        notes.append(f"The field is large, so {len(survey.cutoffs)} of its cutoffs are scored.")
    return notes
