import jax
import numpy as np
import pytest
from fields import independent_modes, on_grid

import recov

pytestmark = pytest.mark.slow

SHARE = 0.7


def field_with_broken_symmetry(rows, seed):
    """Modes 4 to 7 each depend on modes up to 3 in a different way, and only mode 5 as the symmetry allows."""
    x = independent_modes(rows, 16, seed)
    signals = {
        4: x[:, 3],
        5: x[:, 2] * x[:, 3],
        6: x[:, 1] * x[:, 3].conj(),
        7: np.sin(3 * x[:, 3].real) + 1j * np.sin(3 * x[:, 3].imag),
    }
    for k, signal in signals.items():
        x[:, k] = np.sqrt(SHARE) * signal / signal.std() + np.sqrt(1 - SHARE) * x[:, k]
    return 10 + np.cos(np.arange(16)) + on_grid(x, 16, decades=6)


@pytest.fixture(scope="module")
def result():
    return recov.recoverability_map(field_with_broken_symmetry(60_000, 0), effort=0.4)


def test_best_finds_dependence_that_breaks_the_symmetry(result):
    best = result.table.query("estimator == 'best'")
    planted = best["k"].between(4, 7) & (best["k_cut"] >= 3)
    np.testing.assert_allclose(best["R"], SHARE * planted, atol=0.02)
    assert "Shift symmetry is broken" in " ".join(result.data_summary.notes)
    assert len(best) == 36 and result.table["F"].isna().all()


def test_a_saved_predictor_completes_new_states_with_its_scored_skill(result, tmp_path):
    result.save(tmp_path)
    predictor, new = recov.load_predictor(tmp_path), field_with_broken_symmetry(20_000, 1)
    completed = predictor.complete(new, k_cut=3)
    np.testing.assert_array_equal(completed, result.predictor.complete(new, 3))
    truth, guess = np.fft.rfft(new, norm="ortho"), np.fft.rfft(completed, norm="ortho")
    np.testing.assert_allclose(guess[:, :4], truth[:, :4], atol=1e-12)
    skill = 1 - np.mean(np.abs(truth - guess) ** 2, axis=0) / truth.var(axis=0)
    np.testing.assert_allclose(skill[4:], [SHARE] * 4 + [0], atol=0.02)

    on_seven_points = np.fft.irfft(truth[:5, :4], 7, norm="ortho") * np.sqrt(7 / 16)
    np.testing.assert_allclose(predictor.complete(on_seven_points, 3), completed[:5], atol=1e-7)


def test_a_predictor_is_a_pytree_that_can_be_compiled(result):
    new = field_with_broken_symmetry(50, 2)
    assert {model.ESTIMATOR for model in result.predictor.models} == {"dense", "equivariant", "linear", "triad"}
    with jax.enable_x64(True):
        compiled = jax.jit(lambda predictor, states: predictor(states, 3))(result.predictor, new)
    expected = result.predictor.estimate(new, 3)
    np.testing.assert_allclose(compiled, expected, atol=1e-4 * expected.std(axis=0).max())


@pytest.mark.parametrize(
    ("coarse", "k_cut", "message"),
    [(np.ones(16), 8, "fitted cutoffs"), (np.ones((2, 5)), 3, "7 to 16 sites"), (np.full(16, np.nan), 3, "NaN")],
)
def test_bad_coarse_states_are_named(result, coarse, k_cut, message):
    with pytest.raises(recov.RecovError, match=message):
        result.predictor.complete(coarse, k_cut)


def test_the_plot_shows_the_map_beside_each_modes_energy(result):
    left, right, _ = result.plot().axes
    assert left.collections[0].get_array().count() == 36
    np.testing.assert_allclose(right.lines[0].get_xdata(), result.data_summary.energy[1:])


def test_a_short_lorenz96_record_gives_a_useful_map():
    from recov.systems.integration import advance, sample
    from recov.systems.lorenz96 import Lorenz96

    system = Lorenz96(40, 8.0, 0.01)
    run = sample(system, advance(system, system.start("random", 1, 3), 2000), count=20_000, stride=1)
    assert 0.13 < recov.recoverability_map(run).tables["summary"].query("estimator == 'best'")["M"].item() < 0.2
