"""Inputs that the benchmarks share."""

import numpy as np
from recov.blocks import Blocks, split

from recov.systems.integration import advance, sample
from recov.systems.lorenz96 import Lorenz96


def lorenz96_blocks(fitting: int, test: int) -> Blocks:
    """Standardised modes at F = 8, with a validation block of 24,000."""
    system = Lorenz96(40, 8.0, 0.01)
    state = advance(system, system.start("random", 128, 1), 2000)
    runs = sample(system, state, count=(fitting + test + 25_000) // 128 + 1, stride=100)
    return split(runs, fitting=fitting, validation=24_000, test=test)


def triad_residual(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The inputs of cell 20|19 and what the triad regression leaves of its target."""
    from recov.estimators import triad

    blocks = lorenz96_blocks(50_000, rows)
    model = triad.fit(blocks.known, [(20, 19)], cubic_terms=0, highest_mode=20)
    observed = blocks.test[:, :-1]
    return observed, blocks.test[:, -1:] - triad.predict(model, blocks.question, observed, [20])[0]
