"""How each dataset was read, and what it holds."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from recov.outputs.context import Context
from recov.sampling.summary import DataSummary


def in_words(summary: DataSummary) -> list[str]:
    """No sentence starts with the user's text, which a spreadsheet could take for a formula."""
    sources = ", ".join(summary.sources[:8]) + (", …" if len(summary.sources) > 8 else "")
    runs = "runs" if summary.runs > 1 else "run"
    reasons = Counter(filter(None, summary.unscored[1:]))
    return [
        *([f"Read {sources}."] if sources else []),
        *summary.notes,
        f"There are {summary.snapshots:,} snapshots of {summary.sites} sites in {summary.runs:,} "
        f"{runs}, with mean {summary.mean:.6g} and standard deviation {summary.std:.6g}.",
        f"They are worth about {summary.effective_snapshots:,.0f} independent snapshots.",
        *(f"No score for {count} of {len(summary.unscored) - 1} modes ({why})." for why, count in reasons.items()),
    ]


def reading_tables(context: Context, summaries: Sequence[DataSummary]) -> dict[str, pd.DataFrame]:
    modes = [
        (summary.label, k, energy, summary.round_off, summary.memory[k], summary.unscored[k])
        for summary in summaries
        for k, energy in enumerate(summary.energy)
    ]
    words = [
        (summary.label, kind, sentence)
        for summary in summaries
        for kind, sentences in (("caution", summary.cautions), ("reading", in_words(summary)))
        for sentence in sentences
    ]
    return {
        "modes": context.table("k energy round_off memory note", modes),
        "reading": context.table("kind note", words),
    }
