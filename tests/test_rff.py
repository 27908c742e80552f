import numpy as np
import pytest
from fields import autoregressive
from scipy.spatial.distance import pdist
from scipy.stats import binom

import recov
from recov.diagnostics.rff import probes, ridge


def dense_check(observed, residual, *, counts, scale, penalties, folds, draws, block_rows, seed):
    """Eqs. 34–35 and 42–44 as printed, with the same random numbers."""
    n = len(observed)
    y = (observed - observed.mean(axis=0)) / observed.std(axis=0)
    _, for_probes, for_multipliers = np.random.default_rng(seed).spawn(3)
    frequencies, phases = probes.draw(y.shape[1], max(counts), for_probes)
    xi = for_multipliers.standard_normal((-(-n // block_rows), draws), np.float32).repeat(block_rows, axis=0)[:n]
    for count in counts:
        psi = np.sqrt(2) * np.cos(y @ frequencies[:, :count] / (scale * np.median(pdist(y))) + phases[:count])
        g = residual[:, :, None] * psi[:, None]
        v, mu, s = np.mean(psi**2, axis=0), g.mean(axis=0), np.sqrt(np.mean(g**2, axis=0))
        t = np.abs(np.sqrt(n) * mu / s).max(axis=0)
        effect = np.sum(mu**2, axis=0) / (np.sum(residual**2) / n * v)
        maxima = np.abs(np.einsum("ib,icj->bcj", xi, (g - mu) / s) / np.sqrt(n)).max(axis=(1, 2))
        x, joint = psi / np.sqrt(v), []
        for penalty in penalties:
            guess = np.empty_like(residual)
            for fold in range(folds):
                out = np.zeros(n, bool)
                out[n * fold // folds : n * (fold + 1) // folds] = True
                gram = x[~out].T @ x[~out] + penalty * np.eye(count)
                guess[out] = x[out] @ np.linalg.solve(gram, x[~out].T @ residual[~out])
            joint.append(1 - np.sum((residual - guess) ** 2) / np.sum(residual**2))
        yield t, effect, np.quantile(maxima, 0.95), max(joint), penalties[np.argmax(joint)]


@pytest.mark.parametrize(
    ("backend", "block_rows", "cache"), [(probes.NUMPY, 1, 2**30), (probes.NUMPY, 7, 0), (probes.JAX, 7, 40_000)]
)
def test_equals_a_dense_version(monkeypatch, backend, block_rows, cache):
    monkeypatch.setattr(probes, "WIDEST_TILE", 20)
    monkeypatch.setattr(probes, "SMALLEST_HALVED", 6)
    monkeypatch.setattr(ridge, "CACHE_BYTES", cache)
    for module in (ridge, probes):
        monkeypatch.setattr(module, "ROWS_AT_ONCE", 70)
    rng = np.random.default_rng(0)
    observed = rng.normal(3, [1, 10, 0.1], size=(503, 3))
    residual = rng.normal(size=(503, 2)) * [1, 3] + np.c_[np.sin(observed[:, 0]), np.cos(observed[:, 1] / 9)]
    shared = {"penalties": [1e-3, 1, 100], "folds": 4, "draws": 200, "block_rows": block_rows, "seed": 5}
    check = recov.residual_check(observed, residual, probes=[20, 60], lengthscales=[0.5, 1], backend=backend, **shared)
    for i, scale in enumerate([0.5, 1]):
        dense = dense_check(observed, residual, counts=[20, 60], scale=scale, **shared)
        for j, (t, effect, threshold, joint, penalty) in enumerate(dense):
            ours = {name: column[2 * i + j] for name, column in check.details.items()}
            np.testing.assert_allclose(check.t[i, : len(t)], t, atol=1e-4)
            np.testing.assert_allclose(check.effect[i, : len(t)], effect, atol=1e-6)
            assert ours["threshold"] == pytest.approx(threshold, abs=1e-4)
            assert ours["e_joint"] == pytest.approx(joint, abs=1e-5)
            assert (ours["significant"], ours["penalty"]) == (np.sum(t > threshold), penalty)
    np.testing.assert_allclose(check.mean_residual, residual.mean(axis=0))


def false_alarms(trials, rows, persistence, block_rows):
    alarms = 0
    for seed in range(trials):
        series = autoregressive((rows, 4), persistence, seed)
        residual = series[:, 3] * (0.3 + np.abs(series[:, 0]))  # uneven noise, with no conditional mean
        options = {"probes": 40, "lengthscales": 1, "penalties": 1, "folds": 2, "draws": 400}
        alarms += (
            recov.residual_check(series[:, :3], residual, seed=seed, block_rows=block_rows, **options).max_significant
            > 0
        )
    return alarms


@pytest.mark.parametrize(("rows", "persistence", "block_rows"), [(600, 0, 1), (6000, 0.8, "auto")])
@pytest.mark.slow
def test_false_alarms_come_at_the_stated_rate(rows, persistence, block_rows):
    low, high = binom.interval(0.99, 400, 0.05)
    assert low <= false_alarms(400, rows, persistence, block_rows) <= high


def test_the_papers_row_multipliers_fail_on_correlated_rows():
    assert false_alarms(20, 2000, 0.8, 1) > 10


def test_finds_and_sizes_a_planted_signal():
    rng = np.random.default_rng(0)
    observed, noise = rng.normal(size=(12_000, 5)), rng.normal(size=12_000)
    signal = observed[:, 0] * observed[:, 1]
    check = recov.residual_check(observed, np.sqrt(0.05) * signal + np.sqrt(0.95) * noise, probes=[100, 300])
    assert check.structure_remains and check.max_significant > 0
    assert check.max_e_joint == pytest.approx(0.05, abs=0.012)
    assert not recov.residual_check(observed, noise, probes=[100, 300]).structure_remains


@pytest.fixture
def regression():
    rng = np.random.default_rng(0)
    observed = rng.normal(size=(400, 2))
    return observed, np.sin(2 * observed[:, 0]) + rng.normal(size=400)


def test_units_and_constant_columns_change_nothing(regression):
    observed, residual = regression
    plain = recov.residual_check(observed, residual)
    odd = recov.residual_check(np.c_[1e-200 * observed, np.full(400, 0.1)], np.c_[1e-200 * residual, np.zeros(400)])
    assert plain.structure_remains
    assert (odd.max_significant, odd.max_e_joint) == (plain.max_significant, pytest.approx(plain.max_e_joint))


def test_a_zero_residual_has_no_structure(regression):
    check = recov.residual_check(regression[0], np.zeros(400))
    assert (check.max_significant, check.max_e_joint, check.structure_remains) == (0, 0, False)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x, e: (x[:10], e[:10]), "Too few rows"),
        (lambda x, e: (x, e[:-1]), "400 rows and residual has 399"),
        (lambda x, e: (x, np.where(np.arange(400) == 7, np.nan, e)), "residual has 1 NaN.*row 7"),
        (lambda x, e: (np.ma.masked_greater(x, 2), e), "observed has .* masked"),
        (lambda x, e: (np.ones_like(x), e), "constant"),
        (lambda x, e: (x[:, :, None], e), "shape"),
        (lambda x, e: (x, ["a"] * 400), "must hold numbers"),
        (lambda x, e: (x, np.cumsum(e)), "Too few independent rows"),
    ],
)
def test_bad_input_is_named(regression, spoil, message):
    with pytest.raises(recov.RecovError, match=message):
        recov.residual_check(*spoil(*regression))


@pytest.mark.parametrize("option", [{"probes": 0}, {"probes": 10**6}, {"folds": 1}, {"alpha": 5}, {"block_rows": "x"}])
def test_bad_options_are_named(regression, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        recov.residual_check(*regression, **option)
