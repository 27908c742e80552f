import jax
import numpy as np
import pytest
from scipy.integrate import solve_ivp

from recov.errors import BlowUpError
from recov.systems.integration import advance, sample
from recov.systems.lorenz96 import Lorenz96


def plain_tendency(x, forcing):
    return (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) - x + forcing


def exact(x, forcing, time):
    return solve_ivp(lambda _, x: plain_tendency(x, forcing), (0, time), x, "DOP853", rtol=1e-13, atol=1e-13).y[:, -1]


@pytest.mark.parametrize("sites", [4, 5, 7, 40])
def test_agrees_with_scipy(sites):
    x = np.random.default_rng(sites).normal(2, 3, sites)
    ours = advance(Lorenz96(sites, 8.0, 0.001), x[:, None], 500)
    assert ours.dtype == np.float64
    np.testing.assert_allclose(ours[:, 0], exact(x, 8, 0.5), atol=1e-7)


def test_error_falls_as_the_fourth_power_of_the_step():
    x = np.random.default_rng(0).normal(2, 3, 40)
    truth = exact(x, 8, 0.2)
    errors = [np.linalg.norm(advance(Lorenz96(40, 8.0, 0.2 / n), x[:, None], n)[:, 0] - truth) for n in (20, 40, 80)]
    np.testing.assert_allclose(-np.diff(np.log2(errors)), 4, atol=0.15)


@pytest.mark.parametrize("sites", [9, 40])
def test_triad_equation_matches_the_grid_tendency(sites):
    x = np.random.default_rng(1).normal(2, 3, sites)
    modes, theta = np.fft.fft(x, norm="ortho"), 2 * np.pi * np.arange(sites) / sites
    expected = -modes
    expected[0] += np.sqrt(sites) * 8
    for p in range(sites):
        for q in range(sites):
            coupling = np.exp(1j * (theta[p] - theta[q])) - np.exp(-1j * (2 * theta[p] + theta[q]))  # Eq. 38
            expected[(p + q) % sites] += coupling * modes[p] * modes[q] / np.sqrt(sites)
    with jax.enable_x64(True):
        tendency = np.asarray(Lorenz96(sites, 8.0, 0.01).tendency(x[:, None]))[:, 0]
    np.testing.assert_allclose(np.fft.rfft(tendency, norm="ortho"), expected[: sites // 2 + 1], atol=1e-11)


def test_climate(lorenz_runs):
    assert lorenz_runs.mean() == pytest.approx(2.342, abs=0.01)
    assert lorenz_runs.std() == pytest.approx(3.640, abs=0.01)
    assert np.mean(lorenz_runs**2) == pytest.approx(8 * lorenz_runs.mean(), rel=1e-3)


def test_members_do_not_depend_on_one_another():
    system = Lorenz96(8, 8.0, 0.01)
    start = system.start("random", 70, 0)
    together = sample(system, start, count=3, stride=10)
    np.testing.assert_allclose(together[69], sample(system, start[:, 69:], count=3, stride=10)[0], atol=1e-12)


@pytest.mark.parametrize(("count", "stride"), [(7, 2), (2, 23), (1, 0)])
def test_short_calls_give_the_bits_of_one_long_call(monkeypatch, count, stride):
    system = Lorenz96(8, 8.0, 0.01)
    whole = sample(system, system.start("random", 3, 0), count=count, stride=stride)
    monkeypatch.setattr("recov.systems.integration.VALUES_IN_CALL", 5 * 64)
    np.testing.assert_array_equal(sample(system, system.start("random", 3, 0), count=count, stride=stride), whole)


def test_blow_up_names_the_forcing_the_step_and_the_remedy():
    system = Lorenz96(40, 128.0, 0.01)
    with pytest.raises(BlowUpError, match=r"F = 128 .* 0\.01\. Halve simulation\.time_step"):
        advance(system, system.start("paper", 1, 0), 2001)
