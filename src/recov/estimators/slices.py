"""Put many rows through a network, a slice at a time."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from recov.compilation import WIDEST_VECTORS

CPU_SLICE_ROWS = 512
GPU_SLICE_ROWS = 65_536
SLICES_IN_CALL = 8
MOST_THREADS = 8


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def slice_rows() -> int:
    """Rows to put through a dense layer at once. On a CPU its activations should stay in cache."""
    return CPU_SLICE_ROWS if on_cpu() else GPU_SLICE_ROWS


def mean_over_slices(function: Callable[[jax.Array], Any], rows: jax.Array, size: int) -> Any:
    """`function(rows)`, for a pytree of means over rows, computed `size` rows at a time."""
    if len(rows) <= size:
        return function(rows)

    def add(total: Any, part: jax.Array) -> Any:
        return jax.tree.map(lambda a, b: a + len(part) / len(rows) * b, total, function(part))

    whole = len(rows) // size
    total = jax.tree.map(jnp.zeros_like, jax.eval_shape(function, rows[:size]))
    total = jax.lax.fori_loop(
        0, whole, lambda i, total: add(total, jax.lax.dynamic_slice_in_dim(rows, i * size, size)), total
    )
    return add(total, rows[whole * size :]) if len(rows) % size else total


def map_slices(function: Callable[..., jax.Array], shared: Any, rows: np.ndarray, size: int) -> np.ndarray:
    """`function(shared, rows)` for a row-wise function, compiled once whatever the number of rows."""
    call = (SLICES_IN_CALL if on_cpu() else 1, size, rows.shape[1])
    padded = np.pad(rows, ((0, -len(rows) % (call[0] * size)), (0, 0)))
    shared = jax.device_put(shared)
    parts = _side_by_side(partial(_mapped, function, shared), padded.reshape(-1, *call))
    return np.concatenate(parts).reshape(len(padded), -1)[: len(rows)]


@partial(jax.jit, static_argnums=0, compiler_options=WIDEST_VECTORS)
def _mapped(function: Callable[..., jax.Array], shared: Any, slices: jax.Array) -> jax.Array:
    return jax.lax.map(partial(function, shared), slices)


def _side_by_side(compiled: Callable[[Any], Any], arguments: Iterable[Any]) -> list[Any]:
    """Call a compiled function from a thread for each core. XLA's own threads gain little on slices this small."""
    threads = int(os.environ.get("PJRT_NPROC") or os.cpu_count() or 1) if on_cpu() else 1
    pool = ThreadPoolExecutor(min(threads, MOST_THREADS))
    try:
        return list(pool.map(lambda argument: jax.device_get(compiled(argument)), arguments))
    finally:
        pool.shutdown(cancel_futures=True)
