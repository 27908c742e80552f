"""Survey a user's record, and cut its three blocks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from recov import cautions, correlation, fourier, symmetry
from recov.blocks import Blocks, Scaling
from recov.cells import scored_cutoffs
from recov.layout import Layout, lay_out
from recov.ordering import Rows, in_splitting_order
from recov.posing import Tendency, pose
from recov.question import Question
from recov.record import Record
from recov.survey import FITTING_SHARE, LITTLE_DATA_BELOW, ROUND_OFF, TEST_SHARE, VALIDATION_SHARE, Survey

SHORTEST_GAP_SHARE, LONGEST_GAP_SHARE = 0.01, 0.04
FEWEST_ROWS = 60
FEWEST_MEMORIES = 12
"""A mode is scored only if the record is this many times as long as the mode's memory."""
MOST_HELD_OUT = {"validation": (1500, 300_000), "test": (4000, 900_000)}
"""Scoring is kept to this many rows or this many values, whichever is more."""
SAMPLED_VALUES = 2**21
MOST_POSED_VALUES = 2**28
"""A question with many columns gets fewer rows."""


def prepare(
    record: Record, asked: Mapping[str, Any] | None = None, tendency: Tendency | None = None
) -> tuple[Survey, Blocks | None]:
    """There are no blocks if no cell can be scored. Only the fitting share of the rows shapes a fit."""
    question = Question(record.sites, **asked or {})
    question.require_sense()
    rows = in_splitting_order(record)
    survey, live, memories = _surveyed(record, rows)
    survey.asked = dict(asked or {})
    targets = [mode for mode in range(1, len(live)) if not survey.unscored[mode]]
    survey.cutoffs = _cutoffs(question, max(targets, default=len(live) - 1))

    scaling, profile = _scaling(rows.columns, np.array(survey.energy), live, memories)
    top = int(np.flatnonzero(live).max(initial=0))
    narrowed = question.is_the_papers and 3 * top < record.sites  # no triad wraps around a ring this empty
    kept = 2 * top + 1 if narrowed else record.sites
    standardised = scaling.apply(rows.columns[:, :kept])
    survey.cautions = _cautions(record, survey, standardised) if live.any() else []
    if not targets:
        return survey, None

    given = np.concatenate(record.given)[rows.origin] if record.given else None
    slowest = memories[targets].max() if question.aim.values is None else memories.max()
    if given is not None:
        memory, doubts = _of_given(rows._replace(columns=fourier.coefficients(given)))
        slowest, survey.cautions = max(slowest, memory), survey.cautions + doubts
    layout = _layout(rows.lengths, slowest, kept, kept if question.is_the_papers else question.width)
    parts = [slice(part.start, part.stop, part.step) for part in layout]
    fitting, validation, test = (standardised[part] for part in parts)
    survey.coupled_targets, survey.coupled_inputs = symmetry.coupled_modes(fitting, memories[: kept // 2 + 1])
    blocks = Blocks(fitting, validation, test, scaling, max(1.0, slowest / layout.test.step), Question(kept))
    blocks = pose(blocks, question, given=[] if given is None else [given[part] for part in parts], tendency=tendency)
    if question.aim.values:
        cells = survey.cells()
        survey.constant = sorted(map(list, set(cells) - set(blocks.scaling.varying(question, cells))))
    survey.notes += _decisions(survey, layout, profile)
    return survey, blocks if survey.cells() else None


def _surveyed(record: Record, rows: Rows) -> tuple[Survey, np.ndarray, np.ndarray]:
    """Also, for each mode, whether it holds more than round-off, and its memory in rows."""
    columns, count = rows.columns, len(rows.columns)
    early = _early(columns)
    parts = np.bincount(fourier.wavenumbers(record.sites))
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
    return survey, live, memories


def _of_given(rows: Rows) -> tuple[float, list[str]]:
    """The memory of a user's target, from its stronger modes, and any reasons to doubt its scores."""
    early = _early(rows.columns)
    energy = fourier.sum_by_mode(early.var(axis=0))
    memory = float(rows.memories(len(early), energy >= energy.max() / 100).max())
    standardised = (rows.columns - early.mean(axis=0)) / (np.sqrt(energy.max()) or 1)
    found = [cautions.drifting(standardised).replace("The record", "The target"), cautions.outliers(standardised)]
    if len(rows.columns) < FEWEST_MEMORIES * memory:
        found.append("The target changes too slowly for a record this short, so its scores mean little.")
    return memory, [caution for caution in found if caution]


def _early(columns: np.ndarray) -> np.ndarray:
    return columns[: max(1, int(FITTING_SHARE * len(columns)))]


def _cutoffs(question: Question, top: int) -> list[int]:
    """Those to score, when mode `top` is the highest that can be. A given target is also seen with all modes."""
    if not question.observer.BY_WAVENUMBER:
        return question.cutoffs
    below = [k_cut for k_cut in question.cutoffs if k_cut < top]
    return [below[i] for i in scored_cutoffs(len(below))] + question.cutoffs[-1:] * (question.aim.NEEDS == "given")


def _scaling(columns: np.ndarray, energy: np.ndarray, live: np.ndarray, memories: np.ndarray) -> tuple[Scaling, bool]:
    """Also whether the time mean has a profile along the ring."""
    early, k = _early(columns), fourier.wavenumbers(columns.shape[1])
    variance = (energy / np.bincount(k))[k]
    mean, varying = early.mean(axis=0), live[k] & (k > 0)
    profile = varying.any() and symmetry.has_profile(
        mean[varying], variance[varying], len(early) / memories[k][varying]
    )
    if not profile:  # then the sample means are noise, and taking them away would break the symmetry
        mean[varying] = 0
    return Scaling(mean, np.sqrt(variance * live[k])), bool(profile)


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


def _layout(lengths: list[int], slowest: float, sites: int, width: int) -> Layout:
    count = sum(lengths)
    shortest = np.clip(slowest, SHORTEST_GAP_SHARE * count, LONGEST_GAP_SHARE * count)
    gap = int(np.ceil(min(correlation.rows_apart(slowest), shortest)))
    sizes = {"validation": int(VALIDATION_SHARE * count), "test": int(TEST_SHARE * count)}
    layout = lay_out(lengths, fitting=count - sum(sizes.values()) - 2 * gap, **sizes, gap=gap)
    most = {"fitting": MOST_POSED_VALUES // width}
    for name, (rows, values) in MOST_HELD_OUT.items():
        most[name] = min(max(rows, values // sites), most["fitting"] // 8)
    return Layout(*(part[:: -(-len(part) // most[name])] for name, part in layout._asdict().items()))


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
    if survey.cutoffs[:-1] != survey.question.cutoffs[: len(survey.cutoffs) - 1]:
        notes.append(f"The field is large, so {len(survey.cutoffs)} of its cutoffs are scored.")
    return notes
