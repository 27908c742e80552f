"""Kolmogorov flow against its budgets, and against a plain solver."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from recov.systems.integration import advance, sample
from recov.systems.kolmogorov import Kolmogorov

N, NU, DRAG, WAVE = 24, 0.05, 0.1, 2
SYSTEM = Kolmogorov(N, 0.005, NU, DRAG, WAVE)
KY, KX = np.meshgrid(*[np.fft.fftfreq(N) * N] * 2, indexing="ij")
Y = np.arange(N)[:, None] * 2 * np.pi / N


def spectral(factor, field):
    return np.fft.ifft2(factor * np.fft.fft2(field)).real


def velocity(vorticity):
    inverse = 1 / np.maximum(KX**2 + KY**2, 1)
    return spectral(1j * KY * inverse, vorticity), spectral(-1j * KX * inverse, vorticity)


def plain_tendency(_, state):
    """In advective form."""
    w = state.reshape(N, N)
    u, v = velocity(w)
    advection = u * spectral(1j * KX, w) + v * spectral(1j * KY, w)
    advection = spectral(np.maximum(abs(KX), abs(KY)) < N / 3, advection)
    return (-advection + NU * spectral(-(KX**2) - KY**2, w) - DRAG * w - WAVE * np.cos(WAVE * Y)).ravel()


@pytest.fixture(scope="module")
def state():
    return advance(SYSTEM, SYSTEM.start("random", 2, 0), 1000)


def test_it_follows_an_independent_solver(state):
    expected = solve_ivp(plain_tendency, (0, 2), state[:, 1], "DOP853", rtol=1e-11, atol=1e-11).y[:, -1]
    assert np.abs(expected - state[:, 1]).max() > 1
    np.testing.assert_allclose(advance(SYSTEM, state, 400)[:, 1], expected, atol=1e-6)
    np.testing.assert_allclose(
        SYSTEM.rates(state.T.reshape(2, N, N))[1].ravel(), plain_tendency(0, state[:, 1]), atol=1e-10
    )


def test_energy_and_enstrophy_change_by_forcing_viscosity_and_drag_alone(state):
    w = sample(SYSTEM, state, count=401, stride=1)[0].reshape(-1, N, N)
    u, v = velocity(w)

    def mean(values):
        return values.mean(axis=(1, 2))

    energy, enstrophy = mean(u**2 + v**2) / 2, mean(w**2) / 2
    palinstrophy = mean(spectral(1j * KX, w) ** 2 + spectral(1j * KY, w) ** 2) / 2
    budgets = [
        (energy, mean(u * np.sin(WAVE * Y)) - 2 * NU * enstrophy - 2 * DRAG * energy),
        (enstrophy, mean(-w * WAVE * np.cos(WAVE * Y)) - 2 * NU * palinstrophy - 2 * DRAG * enstrophy),
    ]
    for total, rate in budgets:
        assert total[-1] - total[0] == pytest.approx(np.trapezoid(rate, dx=SYSTEM.time_step), rel=1e-4)
