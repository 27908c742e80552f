"""Put many rows through a compiled function, a slice at a time.

On one CPU thread, XLA holds the scratch memory of each matrix product in a loop until the whole call returns.
So every compiled loop in recov is short, and Python repeats the call.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from recov.grid import Array

XLA_OPTIONS = {"xla_cpu_prefer_vector_width": 512}
"""XLA stops at 256 bits unless asked. A processor without wider vectors, or a GPU, is unaffected."""
CPU_SLICE_ROWS, GPU_SLICE_ROWS = 512, 65_536
SLICES_IN_CALL = 8
MOST_THREADS = 8


def jit(function: Callable[..., Any], **options: Any) -> Any:
    """`jax.jit`, with products in full float32 on a GPU too, which by default rounds their factors to ten bits."""

    @wraps(function)
    def precise(*arguments: Any, **keywords: Any) -> Any:
        with jax.default_matmul_precision(None if on_cpu() else "highest"):
            return function(*arguments, **keywords)

    return jax.jit(precise, compiler_options=XLA_OPTIONS, **options)


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def slice_rows() -> int:
    """Rows to put through a dense layer at once. On a CPU its activations should stay in cache."""
    return CPU_SLICE_ROWS if on_cpu() else GPU_SLICE_ROWS


def mean_over_slices(function: Callable[[jax.Array], Any], rows: jax.Array) -> Any:
    """Within a compiled function: `function(rows)`, for a pytree of means over rows, a slice at a time."""
    size = slice_rows()
    if len(rows) <= size:
        return function(rows)

    def add(total: Any, part: jax.Array) -> Any:
        return jax.tree.map(partial(_add_share, len(part) / len(rows)), total, function(part))

    whole = len(rows) // size
    total = jax.tree.map(jnp.zeros_like, jax.eval_shape(function, rows[:size]))
    total = jax.lax.fori_loop(
        0, whole, lambda i, total: add(total, jax.lax.dynamic_slice_in_dim(rows, i * size, size)), total
    )
    return add(total, rows[whole * size :]) if len(rows) % size else total


def mean_over_rows(function: Callable[[Any, jax.Array], Any], shared: Any, rows: Array) -> Any:
    """`function(shared, rows)`, for a pytree of means over any number of rows."""
    step, shared = SLICES_IN_CALL * slice_rows(), jax.device_put(shared)
    total = jax.tree.map(lambda _: 0.0, jax.eval_shape(function, shared, rows[:1]))
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        mean = jax.device_get(_mean(function, shared, part))
        total = jax.tree.map(partial(_add_share, len(part) / len(rows)), total, mean)
    return total


def map_rows(
    function: Callable[[Any, jax.Array], jax.Array], shared: Any, rows: Array, size: int, slices: int = SLICES_IN_CALL
) -> Array:
    """`function(shared, rows)` for a row-wise function. For NumPy rows it is compiled once, whatever their number."""
    if not isinstance(rows, np.ndarray):
        return function(shared, rows)
    slices = slices if on_cpu() else 1
    calls = np.pad(rows, ((0, -len(rows) % (slices * size)), (0, 0))).reshape(-1, slices, size, rows.shape[1])
    parts = side_by_side(partial(_mapped, function, jax.device_put(shared)), calls)
    return np.concatenate(parts).reshape(-1, parts[0].shape[-1])[: len(rows)]


def side_by_side[Result](function: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
    """Call a compiled function from a thread for each core. XLA's own threads gain little on arrays this small."""
    threads = int(os.environ.get("PJRT_NPROC") or os.cpu_count() or 1) if on_cpu() else 1
    pool = ThreadPoolExecutor(min(threads, MOST_THREADS))
    try:
        return list(pool.map(lambda item: jax.block_until_ready(function(item)), items))
    finally:
        pool.shutdown(cancel_futures=True)


def _add_share(share: float, total: Array, part: Array) -> Array:
    return total + share * part


@partial(jit, static_argnums=0)
def _mean(function: Callable[..., Any], shared: Any, rows: jax.Array) -> Any:
    return mean_over_slices(partial(function, shared), rows)


@partial(jit, static_argnums=0)
def _mapped(function: Callable[..., jax.Array], shared: Any, slices: jax.Array) -> jax.Array:
    return jax.lax.map(partial(function, shared), slices)
