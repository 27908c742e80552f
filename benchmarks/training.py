"""Training steps: `mlp` against PyTorch, and both networks against the machine's matrix-multiply rate.

It uses all cores. For one, set PJRT_NPROC=1 and OMP_NUM_THREADS=1.
"""

import time
import timeit
from typing import Any

import jax
import numpy as np
import pytorch_peer
from data import lorenz96_data

from recov.estimators import estimator_type
from recov.runtime.progress import Monitor

K_CUT = 13


class Clock(Monitor):
    def __init__(self) -> None:
        self.ticks: list[tuple[int, float]] = []

    def progress(self, phase: str, done: int, total: int) -> None:
        self.ticks.append((done, time.perf_counter()))


def step_seconds(name: str, **changes: Any) -> float:
    """The median over the stretches of a real fit, with its sampling, optimiser and a small validation block."""
    clock = Clock()
    estimator_type(name)(**changes).fit(data, [(K_CUT + 1, K_CUT)], seed=0, monitor=clock)
    steps, seconds = np.diff(clock.ticks, axis=0).T
    return float(np.median(seconds / steps))


blocks = lorenz96_data(100_000, 1000)[1]
data = blocks.training_data._replace(validation=blocks.validation[:100])
square, product = jax.numpy.ones((1024, 1024)), jax.jit(lambda a: a @ a)
peak = 2 * 1024**3 / min(timeit.repeat(lambda: product(square).block_until_ready(), number=1, repeat=30))
print(f"A float32 product of 1,024 × 1,024 matrices: {peak / 1e9:.0f} GFLOP/s")

width, batch = pytorch_peer.WIDTH, pytorch_peer.BATCH
ours, theirs = (
    step_seconds("mlp", width=width, batch_size=batch, steps=100, exact_gelu=True),
    pytorch_peer.step_seconds(K_CUT),
)
flops = 2 * batch * width * (2 * (2 * K_CUT + 1) + 3 * 2)
print(f"mlp at the paper's size: {1e3 * ours:.1f} ms a step, {flops / ours / peak:.0%} of that rate")
print(f"PyTorch: {1e3 * theirs:.1f} ms. Ratio: {theirs / ours:.1f}")

for width, layers, batch, steps in ((16, 9, 40, 2000), (20, 14, 96, 600)):
    seconds = step_seconds("equivariant", width=width, layers=layers, batch_size=batch, steps=steps)
    flops = 6 * layers * batch * 40 * (3 * width + 16) * 2 * width  # the convolutions, forwards and twice backwards
    print(f"equivariant {width} × {layers}, batch {batch}: {1e3 * seconds:.2f} ms a step, {flops / seconds / peak:.0%}")
