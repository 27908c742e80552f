"""Adam in the eigenvectors of each weight matrix's gradients, which needs about half the steps.

The method is that of Vyas et al., "SOAP: Improving and Stabilizing Shampoo using Adam" (2024).
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

STEPS_BETWEEN_ROTATIONS = 10


class _Matrix(NamedTuple):
    mean: jax.Array
    squares: jax.Array
    """Of the gradient, and of the rotated gradient."""
    grams: tuple[jax.Array, ...]
    rotations: tuple[jax.Array, ...]
    """For the rows and for the columns."""


def scale_by_soap(b1: float, b2: float) -> optax.GradientTransformation:
    """Its state starts from zeros."""

    def init(matrices: Any) -> Any:
        def zeros(matrix: jax.Array) -> _Matrix:
            squares = tuple(jnp.zeros((size, size)) for size in matrix.shape)
            return _Matrix(jnp.zeros_like(matrix), jnp.zeros_like(matrix), squares, squares)

        return jnp.zeros((), int), list(map(zeros, jax.tree.leaves(matrices)))

    def update(gradients: Any, state: Any, params: Any = None) -> tuple[Any, Any]:
        count, (leaves, tree) = state[0] + 1, jax.tree.flatten(gradients)
        rotates = (count < STEPS_BETWEEN_ROTATIONS) | (count % STEPS_BETWEEN_ROTATIONS == 0)
        updates, matrices = [], []
        for gradient, before in zip(leaves, state[1], strict=True):
            grams = optax.tree.update_moment((gradient @ gradient.T, gradient.T @ gradient), before.grams, b2, 1)
            rows, columns = jax.lax.cond(rotates, _eigenvectors, lambda _, kept: kept, grams, before.rotations)
            mean = optax.tree.update_moment(gradient, before.mean, b1, 1)
            squares = optax.tree.update_moment(rows.T @ gradient @ columns, before.squares, b2, 2)
            size = jnp.sqrt(squares / (1 - b2**count)) + 1e-12
            updates.append(rows @ (rows.T @ mean @ columns / (1 - b1**count) / size) @ columns.T)
            matrices.append(_Matrix(mean, squares, grams, (rows, columns)))
        return jax.tree.unflatten(tree, updates), (count, matrices)

    return optax.GradientTransformation(init, update)


def _eigenvectors(grams: tuple[jax.Array, ...], _: Any) -> tuple[jax.Array, ...]:
    return tuple(jnp.linalg.eigh(gram)[1] for gram in grams)
