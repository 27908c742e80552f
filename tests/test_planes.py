"""The networks in two and three dimensions, and every question there."""

import jax
import numpy as np
import pytest
from fields import planted_product, weather

import recov
from recov.pipeline.fitting import FitRequest, fit_and_score
from recov.reading.sources import read_snapshots
from recov.sampling.preparation import prepare
from recov.storage import predictors
from recov.tasks import Question

pytestmark = pytest.mark.slow


def fitted(field, name, question=Question(), given=None, reading=None, **options):
    """`field` is (time, variable, *space)."""
    axes = {"time_axis": "0", "variable_axis": "1", "site_axis": list(map(str, range(2, field.ndim)))}
    data = prepare(read_snapshots(field, given=given, **axes, **(reading or {})), question)
    return *fit_and_score(FitRequest(name, options), *data), data[1]


def score_of(scores, cell):
    return scores.test[scores.rows[cell]]


@pytest.mark.parametrize("shape, rows", [((8, 8), 8000), ((6, 6, 6), 3000)])
def test_a_planted_share_is_found_and_nothing_else(shape, rows):
    field = planted_product(rows, shape, 0.6) * np.reshape([1e-3, 50], (2, *[1] * len(shape)))
    fit, *_ = fitted(field, "equivariant", width=8, layers=2, steps=900, batch_size=10)
    first, second = fit.by_variable
    assert score_of(second, (3, 2)) == pytest.approx(0.6, abs=0.02)
    assert first.test.max() < 0.01 and score_of(second, (3, 0)) < 0.01


def test_a_prediction_shifts_with_the_field_and_ignores_what_is_not_observed(tmp_path):
    field = planted_product(600, (8, 12), 0.9, decades=1)
    _, predictor, _ = fitted(field, "equivariant", width=4, layers=2, steps=100, batch_size=5)
    states, grid = field[:4], predictor.task.grid
    guess = predictor.estimate(states, 2)
    assert np.abs(guess).max() > 1e-2
    np.testing.assert_allclose(
        predictor.estimate(np.roll(states, (3, 5), (2, 3)), 2), np.roll(guess, (3, 5), (2, 3)), atol=1e-5
    )
    other = grid.field(np.where(grid.shells > 2, grid.columns(field[4:8]), grid.columns(states)))
    np.testing.assert_allclose(predictor.estimate(other, 2), guess, atol=1e-5)
    np.testing.assert_allclose(jax.jit(lambda own, x: own(x, 2))(predictor, states), guess, atol=1e-4)
    predictors.save(tmp_path / "predictor.npz", predictor)
    np.testing.assert_array_equal(recov.load_predictor(tmp_path).estimate(states, 2), guess)


VELOCITY = np.stack([weather(1500, 8, 8, persistence=0, scale=1, seed=seed) for seed in (0, 1)], axis=1)


@pytest.mark.parametrize(
    "observation, target, k_cut, least",
    [("gaussian", "subgrid_stress", 4, 0.3), ("boxes", "rest", 4, 0.3), ("sites", "fourier_mode", 4, 0.5)],
)
def test_a_filtered_question_is_scored_as_its_predictor_answers(observation, target, k_cut, least):
    question = Question(observation, target)
    fit, predictor, blocks = fitted(VELOCITY, "equivariant", question, width=6, layers=2, steps=250, batch_size=5)
    assert max(fit.outcome.test[fit.outcome.cells[:, 1] == k_cut]) > least

    task, states = predictor.task, VELOCITY[blocks.split.test[:, 1]]
    own, guess = task.target.own_grid, predictor.estimate(states, k_cut)
    true = task.target(task.grid.columns(states), k_cut)
    k = task.modes(k_cut)[0]
    first = (task.target.cells(k_cut) == k) & (own.variable_of == 0)
    error = np.mean((own.columns(guess) - true)[:, first] ** 2) / true[:, first].var(axis=0).mean()
    assert 1 - error == pytest.approx(score_of(fit.by_variable[0], (k, k_cut)), abs=1e-4)
    samples = task.observation.samples(states[:3], k_cut)
    np.testing.assert_allclose(predictor.estimate(samples, k_cut), guess[:3], atol=1e-4)


def test_a_given_term_for_each_layer_in_a_channel():
    term = VELOCITY[:, ::-1] * np.roll(VELOCITY, 1, axis=3) * np.reshape([1e-6, 1e3], (2, 1, 1))
    options = {"width": 6, "layers": 2, "steps": 400, "batch_size": 5}
    fit, predictor, _ = fitted(VELOCITY, "equivariant", Question(target="given"), term, {"bounded": ["2"]}, **options)
    top = predictor.cutoffs[-1]
    assert min(score_of(scores, (0, top)) for scores in fit.by_variable) > 0.9
    error = (predictor.estimate(VELOCITY[-100:], top) - term[-100:]).var(axis=(0, 2, 3))
    assert np.all(error < 0.1 * term.var(axis=(0, 2, 3)))


@pytest.mark.parametrize("observation", ["shell_energy", "fourier_truncation"])
def test_shell_energies_follow_a_shared_amplitude(observation):
    field = VELOCITY * np.random.default_rng(0).uniform(0.3, 1.7, (len(VELOCITY), 1, 1, 1))
    fit, predictor, _ = fitted(field, "dense", Question(observation, "shell_energy"), width=16, steps=300)
    assert min(score_of(scores, (4, 3)) for scores in fit.by_variable) > 0.6
    assert predictor.estimate(field[:5], 3).shape == (5, 2, 3)
