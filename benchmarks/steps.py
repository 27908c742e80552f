"""The time of one training step."""

import time
from typing import Any

import numpy as np

from recov.estimators import estimator_type
from recov.runtime.progress import Monitor
from recov.sampling.blocks import Blocks

K_CUT = 13


class Clock(Monitor):
    def __init__(self) -> None:
        self.ticks: dict[str, list[tuple[int, float]]] = {}

    def progress(self, phase: str, done: int, total: int) -> None:
        self.ticks.setdefault(phase, []).append((done, time.perf_counter()))

    def step_seconds(self, phase: str) -> float:
        steps, seconds = np.diff(self.ticks[phase], axis=0).T
        return float(np.median(seconds / steps))


def step_seconds(blocks: Blocks, name: str, **changes: Any) -> float:
    """The median over the stretches of a real fit, with its sampling, optimiser and a small validation block."""
    clock, data = Clock(), blocks.training_data._replace(validation=blocks.validation[:100])
    estimator_type(name)(**changes).fit(data, [(K_CUT + 1, K_CUT)], seed=0, monitor=clock)
    return clock.step_seconds("training")
