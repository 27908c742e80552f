"""`equivariant` on any grid: what its network is shown, and how it is trained."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

from recov.estimators import training
from recov.estimators.bands import Band
from recov.estimators.base import Model
from recov.estimators.refinement import Inputs, RefiningNetwork, initial_network, tier_sizes
from recov.estimators.soap import scale_by_soap
from recov.estimators.training import Batches, spread_levels, train
from recov.grid import Array
from recov.runtime.compiled import map_rows, on_cpu
from recov.runtime.progress import Monitor
from recov.sampling.blocks import Block, TrainingData
from recov.sampling.structure import Structure
from recov.tasks import Task
from recov.tasks.filters import Filter

POINTS_IN_PART, GPU_POINTS_IN_CALL = 2048, 2**18
"""A batch is cut into parts of about this many points, which stay in a core's cache."""
SAMPLED_VALUES, FEWEST_SAMPLED = 2**17, 4
"""How much of a block sets the spectra, or picks the checkpoint."""
EDGE_WIDTHS = (1, 4)
"""In sites: how far the marks of a bounded axis's ends reach."""
MOST_GAIN = 3
FOCUS = 4
"""A shell's weight falls as this power of its wavenumber. Far shells hold mostly noise, which slows all learning."""
TEMPERED_FROM = 1024
"""On this many points, a snapshot's loss is the root of its errors, so that wild ones do not drown the rest."""
COMPLETING = 0.2
"""The weight of the completed field beside a head's target, which it helps to learn."""
SHARE_OF_WHOLE = 0.5
"""Of the effort, for the cutoff that sees the whole field. That is the one that a closure has."""


class Training(NamedTuple):
    width: int
    layers: int
    steps: int
    points: int
    """In a batch."""
    learning_rate: float
    decay: float


class View(eqx.Module):
    """Fixed factors between standardised values and what the network takes and gives."""

    band: Band = eqx.field(static=True)
    to_field: Array
    """(levels, shells, variables): from the observation's scale to the field's."""
    spectra: Array
    """(levels, views, variables, shells)."""
    places: Array
    """(channels, *shape)."""
    sizes: Array
    """(levels, the target's variables, shells): its usual size, if the head gives it."""
    field: Array
    target: Array
    """For a linear target other than the field: the scale of the field's columns, and the inverse of its own."""


class ConvolutionalModel(Model):
    ESTIMATOR = "equivariant"

    network: RefiningNetwork
    view: View

    def __call__(self, observed: Array, k_cut: int, modes: Sequence[int]) -> Array:
        xp, task, level = observed.__array_namespace__(), self.task, self.task.level(k_cut)
        padded = xp.pad(observed, ((0, 0), (0, task.observation.width - observed.shape[1])))
        rows = xp.hstack([task.observation.as_columns(padded, k_cut), xp.full((len(padded), 1), level)])
        answers = self.answers(rows.astype(np.float32))
        if task.target.LINEAR and not task.target.IS_FIELD:
            answers = task.target(answers * self.view.field, k_cut) * self.view.target[level]
        return answers[:, task.target_columns(k_cut, modes)]

    def answers(self, rows: Array) -> Array:
        """A row has the observed columns and then its level. It gets the columns of the field or of the head."""
        size = (POINTS_IN_PART if on_cpu() else GPU_POINTS_IN_CALL) // self.view.band.points
        return map_rows(_answers, self, rows, max(1, size), slices=1)

    def outputs(self, seen: jax.Array, level: jax.Array) -> list[jax.Array]:
        """Those of the network, for the (variables, *waves) coefficients of one observation."""
        task, view, band = self.task, self.view, self.view.band
        k_cut, places = jnp.array(task.cutoffs)[level], view.places
        seen = seen * jnp.asarray(view.to_field)[level].T[:, band.shells]
        hidden = band.shells > k_cut if task.observation.IS_FIELD else True
        if isinstance(task.observation, Filter):
            places = jnp.concatenate([places, _lattice(band.shape, max(task.grid.shape) // k_cut)])
        position = level / max(1, len(task.cutoffs) - 1)
        edge = _edge(task, k_cut)
        field, *head = self.network(
            band, Inputs(seen, hidden, jnp.asarray(view.spectra)[level], places, position, edge)
        )
        return [field, *(own * jnp.asarray(view.sizes)[level][:, band.shells] for own in head)]


def _answers(model: ConvolutionalModel, rows: jax.Array) -> jax.Array:
    band = model.view.band
    answers = jax.vmap(model.outputs)(band.coefficients(rows[:, :-1]), rows[:, -1].astype(int))[-1]
    return jax.vmap(band.columns)(answers)


def fit_convolutional(data: TrainingData, sizes: Training, *, seed: int, monitor: Monitor) -> ConvolutionalModel:
    task, fitting = data.task, data.fitting
    view, cutoffs, effort = _view(fitting), np.array(task.cutoffs), _effort(fitting)
    band, weights = view.band, _error_weights(fitting)
    points = band.points
    in_part = max(1, round(POINTS_IN_PART / points))
    parts = 2 * max(1, round(sizes.points / points / in_part / 2))

    def examples(block: Block, levels: np.ndarray) -> tuple[np.ndarray, ...]:
        """The observed columns, the levels, and what each of the network's outputs should be."""
        seen = task.observation.as_columns(block.observed(cutoffs[levels]), cutoffs[levels])
        head = [] if task.target.LINEAR else [block.target(cutoffs[levels])]
        return seen, levels.astype(np.int32), block.columns, *head

    def loss(network: RefiningNetwork, batch: tuple[jax.Array, ...]) -> jax.Array:
        seen, levels, *wanted = batch
        outputs = jax.vmap(ConvolutionalModel(task, network, view).outputs)(seen, levels)
        squares = (
            jnp.asarray(weight)[levels][..., band.shells] * (output - own) ** 2
            for weight, output, own in zip(weights, outputs, wanted, strict=True)
        )
        errors = sum(own.reshape(len(own), -1).sum(axis=1) for own in squares)
        return jnp.mean(jnp.sqrt(errors + 0.01) if task.target.IS_FIELD and points >= TEMPERED_FROM else errors)

    def batches(rows: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, ...]:
        seen, levels, *wanted = examples(fitting[rows], spread_levels(effort, parts * in_part, offsets))
        return band.coefficients(seen), levels, *map(band.coefficients, wanted)

    held_out = _sample(data.validation)
    levels = np.random.default_rng(seed).permutation(spread_levels(effort, len(held_out), np.array([0.5])))
    seen, _, *wanted = examples(held_out, levels)
    checked = np.hstack([seen, levels[:, None]], dtype=np.float32, casting="unsafe")
    weight = task.target.own_grid.by_column(weights[-1][levels].mT)

    def validation_loss(network: RefiningNetwork) -> float:
        answers = ConvolutionalModel(task, network, view).answers(checked)
        return np.sum(weight * (answers - wanted[-1]).astype(float) ** 2) / len(checked)

    first = initial_network(
        task.grid,
        tier_sizes(band, width=sizes.width, layers=sizes.layers, has_head=not task.target.LINEAR),
        levels=len(cutoffs),
        targets=0 if task.target.LINEAR else task.target.own_grid.variables,
        places=len(view.places) + (2 * len(band.shape) if isinstance(task.observation, Filter) else 0),
        seed=seed,
    )
    network = train(
        first,
        jax.grad(loss),
        validation_loss,
        _optimizer(sizes),
        Batches(len(fitting), parts * in_part, task.grid.size, batches, parts),
        steps=sizes.steps,
        seed=seed,
        monitor=monitor,
    )
    return ConvolutionalModel(task, network, view)


def band_of(task: Task, structure: Structure | None) -> Band:
    """Without the waves that hold only round-off, unless the question needs the whole grid."""
    grid = task.grid
    if structure is None or not (task.observation.IS_FIELD and task.target.LINEAR):
        return Band(grid, grid.shape, grid.shape)
    waves = [min(size, max(count, 3) | 1) for count, size in zip(structure.waves, grid.shape, strict=True)]
    shape = (min(size, math.ceil(count / 8) * 8) for count, size in zip(waves, grid.shape, strict=True))
    return Band(grid, tuple(waves), tuple(shape))


def _optimizer(sizes: Training) -> optax.GradientTransformation:
    schedule = training.trapezoid(sizes.learning_rate, sizes.steps)
    of_mix = optax.chain(
        scale_by_soap(0.9, 0.99), optax.add_decayed_weights(sizes.decay), optax.scale_by_learning_rate(schedule)
    )
    by_kind = {True: of_mix, False: optax.adam(schedule, b2=0.99)}
    return optax.chain(optax.clip_by_global_norm(1.0), optax.partition(by_kind, training.is_mix))


def _effort(fitting: Block) -> np.ndarray:
    """For each level. The lowest cutoffs determine little."""
    task = fitting.task
    count = len(task.cutoffs)
    effort = _importance(fitting) * np.minimum(1, (np.arange(count) + 0.3) / (0.1 * count))
    if task.target.NEEDS == "given":
        effort[-1] += effort.sum() * SHARE_OF_WHOLE / (1 - SHARE_OF_WHOLE)
    return effort


def _importance(fitting: Block) -> np.ndarray:
    """For each level, the root of its share of the cells. It counts once in the effort, and once in the weights."""
    task = fitting.task
    live = task.grid.sum_by_shell(fitting.scaling.field.scale) > 0
    counts = np.array([np.sum(live[task.modes(k_cut)] | (not task.target.IS_FIELD)) for k_cut in task.cutoffs])
    return np.sqrt(counts.clip(1) / counts.max(initial=1))


def _error_weights(fitting: Block) -> list[np.ndarray]:
    """For each of the network's outputs, (levels, variables, shells) weights of its squared errors.

    A level's errors then add up to a weighted mean of its 1 − R, times its importance.
    """
    task, grid, own = fitting.task, fitting.task.grid, fitting.task.target.own_grid
    counts = grid.sum_by_variable(fitting.scaling.field.scale > 0)
    variance = grid.mean_by_variable((fitting.scaling.field.scale * grid.norms) ** 2)
    of_field, of_head = [], []
    for k_cut in task.cutoffs:
        hidden = (np.arange(grid.top + 1) > task.observation.resolved(k_cut))[:, None] & (counts > 0)
        nearness = np.minimum(1, (_edge(task, k_cut) + 3) / (np.arange(grid.top + 1)[:, None] + 2)) ** FOCUS
        weight = hidden * variance if task.target.WHOLE else hidden * nearness / counts.clip(1)
        of_field.append(_normalised(weight, counts))

        wanted = own.sum_by_variable(task.target.cells(k_cut) >= 0) if not task.target.LINEAR else counts
        of_head.append(_normalised((wanted > 0) / (1 if task.target.WHOLE else wanted.clip(1)), wanted))
    weights = [of_field] if task.target.LINEAR else [np.multiply(of_field, COMPLETING), of_head]
    return [(_importance(fitting)[:, None, None] * own).astype(np.float32) for own in weights]


def _normalised(weight: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(shells, variables) -> (variables, shells), so that each variable's columns add up to the same."""
    totals = np.sum(weight * counts, axis=0)
    return (weight / np.where(totals > 0, totals, np.inf) / len(totals)).T


def _view(fitting: Block) -> View:
    task, scaling, grid = fitting.task, fitting.scaling, fitting.task.grid
    band, sample, own = band_of(task, fitting.structure), _sample(fitting), task.target.own_grid
    scale, to_field, spectra, sizes = _by_shell(task, scaling.field.scale), [], [], []
    for level, k_cut in enumerate(task.cutoffs):
        observed = scaling.observed.at(np.int64(level)).scale[: task.observation.width]
        observed = _by_shell(task, task.observation.as_columns(observed[None], k_cut)[0])
        gain = np.divide(observed, scale, out=np.ones(scale.shape), where=scale > 0)
        to_field.append(gain.clip(max=MOST_GAIN))
        spectra.append(_spectra(task, scale, k_cut))
        if not task.target.LINEAR:
            sizes.append(np.sqrt(own.mean_by_variable(np.mean(sample.target(k_cut) ** 2, axis=0))).T)
    field = target = np.zeros(0)
    if task.target.LINEAR and not task.target.IS_FIELD:
        unit = scaling.field.scale.max()
        field = scaling.field.scale / unit
        target = np.broadcast_to(scaling.target.inverse_scale * unit, (len(task.cutoffs), grid.size))
    parts = to_field, spectra, _places(fitting, band), sizes, field, target
    return View(band, *(np.asarray(part, np.float32) for part in parts))


def _edge(task: Task, k_cut: Array) -> Array:
    """About the highest shell that is observed whole."""
    return k_cut if task.observation.NESTED or task.grid.bounded else k_cut // 2


def _by_shell(task: Task, scale: np.ndarray) -> np.ndarray:
    """The (shells, variables) scale that their columns share, of those that have one."""
    return task.grid.sum_by_variable(scale) / task.grid.sum_by_variable(scale > 0).clip(1)


def _spectra(task: Task, scale: np.ndarray, k_cut: int) -> np.ndarray:
    """White, as it is, and as its inverse Laplacian. Each has about unit variance at a site."""
    shells, counts = np.arange(len(scale)), task.grid.sum_by_variable(np.ones(task.grid.size)).T
    top = k_cut if task.observation.NESTED else task.grid.shells[task.observation.places(k_cut)].mean()
    own = scale.T / scale.max(axis=0, initial=1e-300)[:, None]
    spectra = np.stack([own > 0, own, own / shells.clip(1) ** 2])
    power = np.sum(spectra**2 * counts * np.where(shells <= top, 1, 0.2), axis=2, keepdims=True) / task.grid.points
    return spectra / np.sqrt(np.where(power > 0, power, 1))


def _places(fitting: Block, band: Band) -> np.ndarray:
    """Waves along any axis that is not homogeneous, the nearness of any ends, and the time mean."""
    grid, structure, marks = fitting.task.grid, fitting.structure, []
    for axis, size in enumerate(band.shape):
        site = np.arange(size).reshape(-1, *[1] * (len(band.shape) - axis - 1))
        harmonics = structure.harmonics[axis] if structure else []
        if axis in grid.bounded:
            marks += [np.cos(np.pi * k * (site + 0.5) / size) for k in {1, 2, *harmonics}]
            marks += [np.exp(-distance / width) for distance in (site, size - 1 - site) for width in EDGE_WIDTHS]
        else:
            marks += [wave(2 * np.pi * k * site / size) for k in harmonics for wave in (np.cos, np.sin)]
    mean = fitting.scaling.field.mean * (grid.shells > 0) * (fitting.scaling.field.scale > 0)
    marks += [own / own.std() for own in band.on_sites(band.coefficients(mean)) if own.std()]
    return np.array([np.broadcast_to(mark, band.shape) for mark in marks]).reshape(-1, *band.shape)


def _lattice(shape: tuple[int, ...], spacing: jax.Array) -> jax.Array:
    """Marks of where each site lies between the samples."""
    angles = 2 * np.pi * np.indices(shape) / spacing
    return jnp.concatenate([jnp.cos(angles), jnp.sin(angles)])


def _sample(block: Block) -> Block:
    return block[:: math.ceil(len(block) / max(FEWEST_SAMPLED, SAMPLED_VALUES / block.task.grid.points))]
