import itertools
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from fields import independent_modes, on_grid, planted_triad

from recov import estimators, fourier
from recov.blocks import split
from recov.estimators import lbfgs, mlp, training, triad
from recov.fitting import fit_and_score
from recov.progress import UNWATCHED
from recov.scores import Failure, residuals

OPTIONS = {
    "linear": {},
    "triad": {"cubic_terms": 48, "highest_mode": 64},
    "equivariant": {"width": 12, "layers": 2, "steps": 1200, "batch_size": 40, "learning_rate": 8e-3, "seed": 0},
    "mlp": {
        "width": 64,
        "steps": 2500,
        "batch_size": 256,
        "learning_rate": 1e-2,
        "final_learning_rate": 1e-4,
        "lbfgs_iterations": 0,
        "exact_gelu": True,
        "seed": 0,
    },
}


def blocks_of(field):
    return split(field[None], fitting=len(field) - 26_000, validation=5000, test=20_000)


def fitted(name, blocks, cell, **options):
    cells = [cell] if name == "mlp" else blocks.question.cells()
    return fit_and_score(name, OPTIONS[name] | options, blocks, cells)


@pytest.fixture(scope="module")
def planted():
    """On an odd ring, with a spectrum that falls over six decades."""
    blocks = blocks_of(planted_triad(80_000, 13, 0.6, decades=6))
    return blocks, {name: fitted(name, blocks, (5, 3)) for name in OPTIONS}


@pytest.mark.parametrize("name", ["triad", "equivariant", "mlp"])
def test_finds_a_planted_share(planted, name):
    scores = planted[1][name][1]
    expected = [0.6 if k == 5 and k_cut >= 3 else 0 for k, k_cut in scores.cells]
    np.testing.assert_allclose(scores.test, expected, atol=0.015)


def test_linear_is_blind_to_a_triad_and_equals_least_squares(planted):
    blocks, fits = planted
    model, scores = fits["linear"]
    assert np.abs(scores.test).max() < 0.002
    design, held_out = (np.c_[block[:, :7], np.ones(len(block))] for block in (blocks.fitting, blocks.test))
    weights, squares, *_ = np.linalg.lstsq(design, blocks.fitting[:, 9:11].astype(float))
    target = blocks.test[:, 9:11].astype(float)
    expected = 1 - np.mean((target - held_out @ weights) ** 2) / target.var(axis=0).mean()
    assert scores.test[scores.row((5, 3))] == pytest.approx(expected, abs=1e-9)
    assert model["calibration"][5, 3] == pytest.approx(1 - squares.sum() / (2 * len(design)), abs=1e-6)


@pytest.mark.parametrize("name", OPTIONS)
def test_predictions_keep_their_bits_when_unresolved_modes_change(planted, name):
    blocks, fits = planted
    seen = []

    def spy(observed, modes):
        seen.append(estimators.predictor(name, fits[name][0], blocks.question)(observed, modes))
        return seen[-1]

    changed = blocks.test[:500].copy()
    changed[:, 7:] = 1e3 * np.random.default_rng(0).normal(size=(500, 6))
    for block in (blocks.test[:500], changed):
        residuals(spy, blocks.question, block, 3, [5])
    assert seen[0][0].tobytes() == seen[1][0].tobytes()


@pytest.mark.parametrize("name", ["triad", "equivariant"])
@pytest.mark.parametrize("shift", [1, 5])
def test_shifting_the_field_shifts_the_prediction(planted, name, shift):
    predict = estimators.predictor(name, planted[1][name][0], planted[0].question)
    field = np.random.default_rng(shift).normal(size=(50, 13))
    plain, shifted = (
        predict(fourier.coefficients(x)[:, :9].astype(np.float32), [5])[0] @ [1, 1j]
        for x in (field, np.roll(field, shift, axis=1))
    )
    assert np.abs(plain).mean() > 0.1
    np.testing.assert_allclose(shifted, plain * np.exp(-2j * np.pi * 5 * shift / 13), atol=1e-4)


@pytest.mark.parametrize("name", OPTIONS)
def test_no_skill_on_independent_modes_over_ten_decades(name):
    blocks = blocks_of(on_grid(independent_modes(50_000, 12), 12, decades=10))
    options = {"steps": 300} if "steps" in OPTIONS[name] else {}
    scores = fitted(name, blocks, (6, 5), **options)[1]
    assert scores.test.min() > -0.01 and scores.test.max() < 0.002


@pytest.mark.parametrize("name", ["triad", "equivariant", "mlp"])
def test_skill_on_lorenz96_vanishes_when_unresolved_modes_are_shuffled(lorenz_blocks, name):
    def shuffled(block):
        return np.c_[block[:, :29], np.random.default_rng(0).permutation(block[:, 29:])]

    options = OPTIONS[name] | ({"steps": 400, "layers": 1} if name == "equivariant" else {})
    broken = lorenz_blocks._replace(
        **{n: shuffled(getattr(lorenz_blocks, n)) for n in ("fitting", "validation", "test")}
    )
    real, null = (fit_and_score(name, options, data, [(18, 14)])[1].test[0] for data in (lorenz_blocks, broken))
    assert real > 0.15
    assert -0.02 < null < 0.003


@pytest.mark.parametrize("name", ["triad", "equivariant"])
def test_a_score_does_not_depend_on_the_other_cells_asked_for(planted, name):
    blocks, fits = planted
    alone = fit_and_score(name, OPTIONS[name], blocks, [(5, 4)])[1]
    assert alone.test[0] == fits[name][1].test[fits[name][1].row((5, 4))]


@pytest.mark.parametrize("name", ["equivariant", "mlp"])
def test_a_diverged_fit_is_a_failure_and_not_a_score(planted, name):
    model, outcome = fitted(name, planted[0], (5, 3), learning_rate=1e9, steps=60)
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

    found = lbfgs.refine({"w": jnp.zeros(3)}, loss, jnp.asarray(rows), iterations=8, monitor=UNWATCHED)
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

    found = mlp.loss_gradient(weights, x, y, exact_gelu=exact)
    for name, expected in jax.grad(loss)(weights).items():
        np.testing.assert_allclose(found[name], expected, atol=2e-5)


def test_training_returns_the_best_validation_checkpoint():
    import optax

    best = training.train(
        {"w": jnp.zeros(())},
        lambda weights, batch, key: jax.tree.map(lambda w: -jnp.ones_like(w), weights),
        lambda weights: (weights["w"] - 30) ** 2,
        optax.sgd(1.0),
        jnp.zeros((10, 1)),
        steps=100,
        batch_size=1,
        seed=0,
        monitor=UNWATCHED,
    )
    assert best["w"] == 30


def test_the_numerical_core_needs_only_jax_optax_numpy_and_scipy():
    program = """
import sys
for name in "zarr snakemake pydantic pandas matplotlib xarray yaml jinja2 rich typer filelock h5py".split():
    sys.modules[name] = None
import recov.blocks, recov.bootstrap, recov.fitting, recov.device_check
import recov.systems.integration, recov.systems.lorenz96
from recov.diagnostics import attribution, decorrelation, lyapunov, stationarity
from recov.estimators import equivariant, linear, mlp, triad
print(recov.residual_check.__name__)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "residual_check\n"
