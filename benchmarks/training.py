"""Training steps: `mlp` against PyTorch, and both networks against the machine's matrix-multiply rate.

It uses all cores. For one, set PJRT_NPROC=1 and OMP_NUM_THREADS=1.
"""

import timeit

import jax
import pytorch_peer
from data import lorenz96_data
from steps import K_CUT, step_seconds

blocks = lorenz96_data(100_000, 1000)[1]
square, product = jax.numpy.ones((1024, 1024)), jax.jit(lambda a: a @ a)
peak = 2 * 1024**3 / min(timeit.repeat(lambda: product(square).block_until_ready(), number=1, repeat=30))
print(f"A float32 product of 1,024 × 1,024 matrices: {peak / 1e9:.0f} GFLOP/s")

width, batch = pytorch_peer.WIDTH, pytorch_peer.BATCH
ours, theirs = (
    step_seconds(blocks, "mlp", width=width, batch_size=batch, steps=100, exact_gelu=True),
    pytorch_peer.step_seconds(K_CUT),
)
flops = 2 * batch * width * (2 * (2 * K_CUT + 1) + 3 * 2)
print(f"mlp at the paper's size: {1e3 * ours:.1f} ms a step, {flops / ours / peak:.0%} of that rate")
print(f"PyTorch: {1e3 * theirs:.1f} ms. Ratio: {theirs / ours:.1f}")

for width, layers, batch, steps in ((16, 9, 40, 2000), (20, 14, 96, 600)):
    seconds = step_seconds(blocks, "equivariant", width=width, layers=layers, batch_size=batch, steps=steps)
    flops = 6 * layers * batch * 40 * (3 * width + 16) * 2 * width  # the convolutions, forwards and twice backwards
    print(f"equivariant {width} × {layers}, batch {batch}: {1e3 * seconds:.2f} ms a step, {flops / seconds / peak:.0%}")
