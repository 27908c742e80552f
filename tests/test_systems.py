"""Systems other than Lorenz-96, against plain NumPy, SciPy and published figures."""

import jax.numpy as jnp
import numpy as np
import pytest
from numpy.polynomial.polynomial import polyfit, polyval
from scipy.integrate import solve_ivp

import recov
from recov.diagnostics.lyapunov import kaplan_yorke, spectrum
from recov.outputs.quartic import WILKS
from recov.systems import system_type
from recov.systems.integration import advance, sample
from recov.systems.lorenz96 import Lorenz96


def kuramoto_sivashinsky(sites=31, time_step=0.25):
    return system_type("kuramoto_sivashinsky")(sites=sites, time_step=time_step, length=22.0)


def ring(x, forcing):
    return (jnp.roll(x, -1) - jnp.roll(x, 2)) * jnp.roll(x, 1) - x + forcing


@pytest.mark.parametrize("sites", [31, 32])
def test_kuramoto_sivashinsky_agrees_with_scipy_to_fourth_order(sites):
    q = 2 * np.pi / 22 * np.arange(sites // 2 + 1) * (np.arange(sites // 2 + 1) < sites / 2)

    def tendency(_, u):
        modes = np.fft.rfft(u) * (q > 0)
        square = 4 * np.fft.rfft(np.fft.irfft(modes, 4 * sites) ** 2)[: len(q)]
        return np.fft.irfft((q**2 - q**4) * modes - 0.5j * q * square, sites)

    system = kuramoto_sivashinsky(sites)
    start = advance(system, system.start("random", 1, 0), 400)
    np.testing.assert_allclose(system.rates(start.T)[0], tendency(0, start[:, 0]), atol=1e-10)
    exact = solve_ivp(tendency, (0, 2), start[:, 0], "DOP853", rtol=1e-12, atol=1e-13).y[:, -1]
    errors = [np.abs(advance(kuramoto_sivashinsky(sites, 2 / n), start, n)[:, 0] - exact).max() for n in (8, 128, 256)]
    assert errors[0] < 2e-3 and errors[1] > 10 * errors[2]


@pytest.mark.slow
def test_kuramoto_sivashinskys_leading_exponent_and_dimension():
    system = kuramoto_sivashinsky()
    exponents = spectrum(system, advance(system, system.start("random", 1, 0), 2000), steps=100_000)
    assert 0.04 < exponents[0] < 0.055 and 4 < kaplan_yorke(exponents) < 4.5  # 5.2 with a free mean


@pytest.mark.slow
def test_kuramoto_sivashinsky_is_slaved_past_its_dimension():
    result = recov.recoverability_map(
        system="kuramoto_sivashinsky", simulation={"snapshots": 16_000}, estimators="equivariant", effort=0.3
    )
    scores = result.table.query("estimator == 'best'").set_index(["k_cut", "k"])["R"]
    assert scores[6][:3].min() > 0.99 and scores[0].max() < 0.01
    assert set(result.table["dataset"]) == {"kuramoto_sivashinsky"}


def test_two_scale_follows_its_equations():
    K, J, F, h, b, c = 5, 4, 20.0, 0.7, 9.0, 11.0
    system = system_type("two_scale")(sites=K, time_step=5e-4, forcing=F, J=J, h=h, b=b, c=c)

    def tendency(_, state):
        X, Y = state[:K], state[K:]
        slow = [
            X[k - 1] * (X[(k + 1) % K] - X[k - 2]) - X[k] + F - h * c / b * Y[k * J : k * J + J].sum() for k in range(K)
        ]
        fast = -c * b * np.roll(Y, -1) * (np.roll(Y, -2) - np.roll(Y, 1)) - c * Y + h * c / b * np.repeat(X, J)
        return np.r_[slow, fast]

    start = system.start("random", 2, 0)
    exact = solve_ivp(tendency, (0, 0.1), start[:, 1], "DOP853", rtol=1e-12, atol=1e-12).y[:, -1]
    recorded = system.recorded(sample(system, start, count=1, stride=200))
    np.testing.assert_allclose(recorded["x"][1, 0], exact[:K], atol=1e-7)
    np.testing.assert_allclose(recorded["given"][1, 0], h * c / b * exact[K:].reshape(K, J).sum(axis=1), atol=1e-6)


def test_members_of_one_snapshot_each_are_independent_draws():
    result = recov.recoverability_map(system="lorenz96", simulation={"snapshots": 100, "sites": 8}, estimators="linear")
    assert result.data_summary.snapshots == 128 and result.table["R"].notna().all()


def test_a_users_function_is_stepped_as_the_built_in_system_is():
    own = system_type("custom")(sites=9, time_step=0.01, function=ring, parameters={"forcing": 8})
    start = own.start("random", 3, 0)
    np.testing.assert_allclose(advance(own, start, 100), advance(Lorenz96(9, 8.0, 0.01), start, 100), atol=1e-10)


@pytest.mark.slow
def test_a_users_function_serves_the_subgrid_target_as_the_built_in_system_does():
    shared = {"simulation": {"sites": 8, "snapshots": 12_800}, "target": "subgrid_tendency", "estimators": "linear"}
    own, built_in = (
        recov.recoverability_map(system=one, parameters={"forcing": 8}, **shared) for one in (ring, "lorenz96")
    )
    np.testing.assert_allclose(own.table["R"], built_in.table["R"], atol=0.05)
    assert own.table["R"].max() > 0.1 and own.table["dataset"][0] == "ring" and built_in.table["F"][0] == 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"system": lambda x: np.sin(x)}, "jax.numpy in place of numpy"),
        ({"system": lambda x: x[1:]}, r"must return 40 real values, not \(39,\)"),
        ({"system": ring}, "missing 1 required positional argument: 'forcing'"),
        ({"system": lambda x: x**2}, "blew up"),
        ({"system": "absent.py:ring"}, "system: there is no"),
        (
            {"system": "lorenz96", "parameters": {"forcing": 0.5}, "simulation": {"snapshots": 2000, "members": 2}},
            "settles to a steady state",
        ),
        ({"system": "lorenz96", "burn_in": 5}, "burn_in is for files"),
        ({"system": "lorenz"}, "system: should be lorenz96, two_scale"),
        ({"system": "two_scale", "target": "subgrid_tendency"}, "hidden variables"),
        ({"system": "lorenz96", "target": "given"}, "no target of its own"),
        (
            {"system": "kuramoto_sivashinsky", "parameters": {"L": 50}},
            "parameters.L: unknown key; the system takes length",
        ),
    ],
)
def test_a_bad_system_is_named(options, message):
    with pytest.raises(recov.RecovError, match=message):
        recov.recoverability_map(**options)


@pytest.mark.slow
def test_wilkss_quartic_is_recovered_from_the_term_as_a_forward_difference_shows_it():
    """The difference over 0.005 adds its own error to the coupling term, and tilts the fit."""
    system = system_type("two_scale")(sites=8, time_step=0.005, forcing=20.0, J=32, h=1.0, b=10.0, c=10.0)
    states = sample(system, advance(system, system.start("random", 64, 0), 2000), count=200, stride=50).reshape(-1, 264)
    x, later = states[:, :8], advance(system, states.T, 1).T[:, :8]
    differenced = Lorenz96(8, 20.0, 0.005).rates(x) - (later - x) / 0.005
    x, exact = x.ravel(), system.recorded(states)["given"].ravel()
    misfit = [np.std(polyval(x, polyfit(x, term, 4) - WILKS)) / exact.std() for term in (differenced.ravel(), exact)]
    assert misfit[0] < 0.02 and misfit[1] < 0.17


@pytest.mark.slow
def test_a_short_run_on_a_long_ring_has_the_dimension_per_site_of_a_short_ring():
    system = Lorenz96(120, 8.0, 0.01)
    exponents = spectrum(system, advance(system, system.start("random", 1, 0), 2000), steps=1500)
    assert kaplan_yorke(exponents) / 120 == pytest.approx(27.0 / 40, abs=0.04)
