import itertools
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from fields import independent_modes, on_grid, planted_triad, shells_of
from fitting import fitted, prepared, with_blocks

from recov.estimators import mlp, training, triad
from recov.grid import ring
from recov.runtime.progress import UNWATCHED
from recov.scoring import Failure, target_and_residual

OPTIONS = {
    "linear": {},
    "triad": {},
    "equivariant": {"width": 12, "layers": 2, "steps": 1200},
    "mlp": {"width": 64, "steps": 2500, "batch_size": 256, "learning_rate": 1e-2, "exact_gelu": True},
}


def data_of(field, **others):
    return prepared(field[None], len(field) - 26_000, 5000, 20_000, **others)


def quickly(name, data, cell, **options):
    return fitted(name, data, [cell] if name == "mlp" else "all", **OPTIONS[name] | options)


@pytest.fixture(scope="module")
def planted():
    """On an odd ring, with a spectrum that falls over six decades."""
    data = data_of(planted_triad(80_000, 13, 0.6, decades=6))
    return data, {name: quickly(name, data, (5, 3)) for name in OPTIONS}


@pytest.mark.parametrize("name", ["triad", "equivariant", "mlp"])
def test_finds_a_planted_share(planted, name):
    scores = planted[1][name][1]
    expected = [0.6 if k == 5 and k_cut >= 3 else 0 for k, k_cut in scores.cells]
    np.testing.assert_allclose(scores.test, expected, atol=0.015)


def test_linear_is_blind_to_a_triad_and_equals_least_squares(planted):
    (_, blocks), fits = planted
    fitting, test, (predictor, scores) = blocks.fitting.columns, blocks.test.columns, fits["linear"]
    assert np.abs(scores.test).max() < 0.002
    design, held_out = (np.c_[block[:, :7], np.ones(len(block))] for block in (fitting, test))
    weights, squares, *_ = np.linalg.lstsq(design, fitting[:, 9:11].astype(float))
    target = test[:, 9:11].astype(float)
    expected = 1 - np.mean((target - held_out @ weights) ** 2) / target.var(axis=0).mean()
    assert scores.test[scores.rows[5, 3]] == pytest.approx(expected, abs=1e-9)
    assert predictor.models[0].calibration[5, 3] == pytest.approx(1 - squares.sum() / (2 * len(design)), abs=1e-6)


@pytest.mark.parametrize("name", OPTIONS)
def test_predictions_keep_their_bits_when_unresolved_modes_change(planted, name):
    data, fits = planted
    seen = []

    def spy(*asked):
        seen.append(fits[name][0].standardised(*asked))
        return seen[-1]

    changed = with_blocks(data, lambda columns: np.c_[columns[:, :7], 1e3 * columns[::-1, 7:]])
    for _, blocks in (data, changed):
        target_and_residual(spy, blocks.test[:500], 3, [5])
    assert seen[0].tobytes() == seen[1].tobytes()


@pytest.mark.parametrize("name", ["triad", "equivariant"])
@pytest.mark.parametrize("shift", [1, 5])
def test_shifting_the_field_shifts_the_prediction(planted, name, shift):
    predict = planted[1][name][0].standardised
    field = np.random.default_rng(shift).normal(size=(50, 13))
    plain, shifted = (
        predict(ring(13).columns(x)[:, :9].astype(np.float32), 4, [5]) @ [1, 1j]
        for x in (field, np.roll(field, shift, axis=1))
    )
    assert np.abs(plain).mean() > 0.1
    np.testing.assert_allclose(shifted, plain * np.exp(-2j * np.pi * 5 * shift / 13), atol=1e-4)


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.slow
def test_no_skill_on_independent_modes_over_ten_decades(name):
    data = data_of(on_grid(independent_modes(50_000, 12), 12, decades=10))
    options = {"steps": 300} if "steps" in OPTIONS[name] else {}
    scores = quickly(name, data, (6, 5), **options)[1]
    assert scores.test.min() > -0.01 and scores.test.max() < 0.002


@pytest.mark.parametrize("name", ["triad", "equivariant", "mlp"])
@pytest.mark.slow
def test_skill_on_lorenz96_vanishes_when_unresolved_modes_are_shuffled(lorenz_data, name):
    def shuffled(block):
        return np.c_[block[:, :29], np.random.default_rng(0).permutation(block[:, 29:])]

    options = OPTIONS[name] | ({"steps": 400, "layers": 1} if name == "equivariant" else {})
    broken = with_blocks(lorenz_data, shuffled)
    real, null = (fitted(name, data, [(18, 14)], **options)[1].test[0] for data in (lorenz_data, broken))
    assert real > 0.15
    assert -0.02 < null < 0.003


@pytest.mark.parametrize("name", ["triad", "equivariant"])
@pytest.mark.slow
def test_a_score_does_not_depend_on_the_other_cells_asked_for(planted, name):
    data, fits = planted
    alone = fitted(name, data, [(5, 4)], **OPTIONS[name])[1]
    assert alone.test[0] == fits[name][1].test[fits[name][1].rows[5, 4]]


@pytest.mark.parametrize("name", ["equivariant", "mlp"])
@pytest.mark.slow
def test_a_diverged_fit_is_a_failure_and_not_a_score(planted, name):
    model, outcome = quickly(name, planted[0], (5, 3), learning_rate=1e9, steps=60)
    assert model is None and isinstance(outcome, Failure)
    assert "diverged" in outcome.reason


@pytest.mark.parametrize(("sites", "k"), [(9, 4), (12, 5), (12, 6)])
def test_triad_terms_are_exactly_those_that_the_selection_rule_allows(sites, k):
    expected = {
        term
        for degree in (2, 3)
        for term in itertools.combinations_with_replacement(range(1 - k, k), degree)
        if (sum(term) - k) % sites == 0
    }
    assert sorted(triad.allowed_terms(k, sites, 10_000)) == sorted(expected)


def test_lbfgs_in_slices_reaches_the_least_squares_solution():
    rows = np.random.default_rng(0).normal(size=(1300, 4)).astype(np.float32)
    rows[:, 3] += rows[:, :3] @ [1, -2, 0.5]

    def loss(weights, rows):
        return jnp.mean((rows[:, :3] @ weights["w"] - rows[:, 3]) ** 2)

    found = mlp.refine({"w": jnp.zeros(3)}, loss, jnp.asarray(rows), iterations=8, monitor=UNWATCHED)
    np.testing.assert_allclose(found["w"], np.linalg.lstsq(rows[:, :3], rows[:, 3])[0], atol=1e-3)


@pytest.mark.parametrize(("exact", "outputs"), [(True, 2), (False, 1), (False, 5)])
def test_the_mlps_written_gradient_is_autodiffs(exact, outputs):
    rng = np.random.default_rng(0)
    shapes = {"hidden": (3, 8), "hidden_bias": (8,), "output": (8, outputs), "output_bias": (outputs,)}
    weights = {name: jnp.asarray(rng.normal(size=shape)) for name, shape in shapes.items()}
    x, y = jnp.asarray(rng.normal(size=(20, 3))), jnp.asarray(rng.normal(size=(20, outputs)))

    def loss(w):
        hidden = jax.nn.gelu(x @ w["hidden"] + w["hidden_bias"], approximate=not exact)
        return jnp.mean((hidden @ w["output"] + w["output_bias"] - y) ** 2)

    found = mlp.Perceptron(**weights, exact_gelu=exact).gradient(jnp.c_[x, y])
    for name, expected in jax.grad(loss)(weights).items():
        np.testing.assert_allclose(getattr(found, name), expected, atol=2e-5)


def test_training_returns_the_best_validation_checkpoint():
    best = training.train(
        {"w": jnp.zeros(())},
        lambda weights, batch: jax.tree.map(lambda w: -jnp.ones_like(w), weights),
        lambda weights: (weights["w"] - 30) ** 2,
        optax.sgd(1.0),
        training.Batches(10, 1, 1, lambda rows, _: rows),
        steps=100,
        seed=0,
        monitor=UNWATCHED,
    )
    assert best["w"] == 30


def test_the_batches_do_not_depend_on_how_many_steps_a_call_takes(monkeypatch):
    def trained(steps_in_call):
        monkeypatch.setattr(training, "STEPS_IN_CALL", steps_in_call)
        batches = training.Batches(1000, 3, 1, lambda rows, offsets: rows + offsets.repeat(3))
        descent = np.float32(0), lambda _, batch: -batch.sum(), lambda total: -total, optax.sgd(1.0), batches
        return training.train(*descent, steps=207, seed=0, monitor=UNWATCHED)

    assert trained(25) == trained(4) == pytest.approx(207 * 3 * 500, rel=0.1)


def test_linear_finds_dependence_that_breaks_both_symmetries_of_a_plane():
    """Six tenths of the variance of one wave in shell 3 comes from one in shell 1."""
    x, y = np.meshgrid(*(2 * np.pi * np.arange(6) / 6,) * 2, indexing="ij")
    field = np.random.default_rng(0).normal(size=(40_000, 6, 6))
    low, high = (wave / np.linalg.norm(wave) for wave in (np.cos(y), np.cos(2 * x + 2 * y)))
    field += (np.sqrt(0.6) * np.tensordot(field, low) + (np.sqrt(0.4) - 1) * np.tensordot(field, high))[
        :, None, None
    ] * high
    data = data_of(field)
    columns = np.sum(shells_of((6, 6)) == 3)
    scores = fitted("linear", data)[1]
    expected = [0.6 / columns if k == 3 and k_cut >= 1 else 0 for k, k_cut in scores.cells]
    np.testing.assert_allclose(scores.test, expected, atol=0.005)
    assert max(expected) > 0.04


def test_the_numerical_core_needs_only_jax_equinox_optax_numpy_and_scipy():
    program = """
import sys
for name in "zarr snakemake pydantic pandas matplotlib xarray yaml jinja2 rich typer filelock h5py".split():
    sys.modules[name] = None
import recov.device_check, recov.pipeline.fitting, recov.pipeline.simulation
from recov.diagnostics import attribution, decorrelation, lyapunov, stationarity
from recov.estimators import dense, equivariant, linear, mlp, rewind, triad
from recov.systems import custom, kuramoto_sivashinsky, two_scale
print(recov.residual_check.__name__)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "residual_check\n"
