"""Other observations and targets, against answers that are known in closed form."""

import itertools

import jax
import numpy as np
import pytest
from fields import independent_modes, on_grid
from fitting import fitted, lorenz96, prepared

import recov
from recov.grid import ring
from recov.scoring import target_and_residual
from recov.tasks import OBSERVATIONS, TARGETS, Question, Task

SITES = 12
VARIANCES = 1 / (1 + np.minimum(np.arange(SITES), SITES - np.arange(SITES))) ** 2
"""Of each Fourier mode of a Gaussian field."""


def gaussian_field(rows, seed=0):
    return 3 + on_grid(independent_modes(rows, SITES, seed) * np.sqrt(VARIANCES[: SITES // 2 + 1]), SITES)


def observing(observation, count):
    """The matrix from a field to its observation."""
    m = SITES // count
    return np.eye(SITES)[::m] if observation == "sites" else np.kron(np.eye(count), np.full(m, 1 / m))


def best(result):
    return result.table.query("estimator == 'best'").set_index(["k", "k_cut"])["R"]


def posed(question, field):
    runs = field[None]
    return prepared(runs, len(field) - 1300, 400, 800, question, system=lorenz96(field.shape[1]), given=runs**2)


@pytest.mark.slow
@pytest.mark.parametrize("observation", ["sites", "boxes"])
def test_local_observations_of_a_gaussian_field(observation):
    covariance = np.array([np.roll(np.fft.ifft(VARIANCES).real, shift) for shift in range(SITES)])
    result = recov.recoverability_map(gaussian_field(40_000), observation=observation, target="rest", effort=0.1)
    new = gaussian_field(50, seed=1)
    assert list(best(result).index) == [(0, 2), (0, 3), (0, 4), (0, 6)]
    for count in (2, 3, 4, 6):
        seen = observing(observation, count)
        rest = np.eye(SITES) - np.linalg.pinv(seen) @ seen
        gain = covariance @ seen.T @ np.linalg.inv(seen @ covariance @ seen.T)
        exact = np.trace(rest @ gain @ seen @ covariance @ rest) / np.trace(rest @ covariance @ rest)
        scores = result.table.query(f"k_cut == {count}").set_index("estimator")["R"]
        assert scores[["linear", "equivariant", "best"]].tolist() == pytest.approx([exact] * 3, abs=0.012)
        expected = (3 + (new - 3) @ seen.T @ gain.T) @ rest
        for states in (new, new @ seen.T):
            assert np.std(result.predictor.estimate(states, count) - expected) < 0.02


@pytest.mark.slow
def test_a_planted_share_of_a_shells_energy():
    """Shell 5–6 has 0.6 of its energy's variance from the product of the two shells below, and random phases."""
    rows, rng = 60_000, np.random.default_rng(0)
    low, middle = rng.uniform(0, 1, (2, rows))
    signal, noise = low * middle, rng.uniform(0, 1, rows)
    shells = np.c_[low, middle, 1 + np.sqrt(0.6) * signal / signal.std() + np.sqrt(0.4) * noise / noise.std()]
    share = rng.uniform(size=(rows, 3))
    energies = np.stack([shells * share, shells * (1 - share)], axis=2).reshape(rows, 6)
    modes = np.c_[rng.normal(size=rows), np.sqrt(energies) * np.exp(2j * np.pi * rng.uniform(size=(rows, 6)))]
    asked = {"observation": "shell_energy", "target": "shell_energy", "shell_width": 2}
    result = recov.recoverability_map(on_grid(modes, 13), **asked, effort=0.3)
    from_low_alone = 0.6 * (1 / 48) / (1 / 9 - 1 / 16)
    expected = {(2, 0): 0, (4, 0): 0, (4, 2): 0, (6, 0): 0, (6, 2): from_low_alone, (6, 4): 0.6}
    assert best(result).to_dict() == pytest.approx(expected, abs=0.015)
    assert set(result.table["estimator"]) == {"dense", "linear", "best"}
    assert result.predictor.estimate(on_grid(modes, 13), 4).mean() == pytest.approx(shells[:, 2].mean(), abs=0.03)


@pytest.mark.parametrize("sites", [9, 12])
def test_the_subgrid_term_is_the_triads_of_eq_37_with_an_unresolved_factor(sites):
    x = np.random.default_rng(1).normal(2, 3, (1, sites))
    task = Task(ring(sites), Question(target="subgrid_tendency"))
    modes, theta = np.fft.fft(x[0], norm="ortho"), 2 * np.pi * np.arange(sites) / sites
    for k, k_cut in task.cells():
        expected = 0
        for p in range(sites):
            q = (k - p) % sites
            if max(min(p, sites - p), min(q, sites - q)) > k_cut:
                coupling = np.exp(1j * (theta[p] - theta[q])) - np.exp(-1j * (2 * theta[p] + theta[q]))  # Eq. 38
                expected += coupling * modes[p] * modes[q] / np.sqrt(sites)
        found = task.target(task.grid.columns(x), k_cut, lorenz96(sites).built.rates)[
            0, task.target_columns(k_cut, [k])
        ]
        assert found.tolist() == pytest.approx([expected.real, expected.imag][: 1 + (k > 0)], abs=1e-11)


EVERY = itertools.starmap(Question, itertools.product(OBSERVATIONS, TARGETS))
SENSIBLE = {f"{q.observation}-{q.target}": q for q in EVERY if not q.target_type.objection(q.observation_type)}


@pytest.mark.parametrize("question", SENSIBLE.values(), ids=SENSIBLE)
def test_a_predictor_is_handed_the_observation_alone_and_a_block_holds_the_field_alone(question):
    field = np.random.default_rng(0).normal(2, 3, (3000, 8))
    data = posed(question, field)
    test, task, seen = data[1].test, data[1].task, []
    assert test.columns.shape == (800, 8)

    def spy(observed, *_):
        seen.append(observed)
        return np.zeros(1)

    for k_cut in task.cutoffs:
        target_and_residual(spy, test, k_cut, task.modes(k_cut))
        count, scaling = task.observation.counts[k_cut], test.scaling.observed.at(task.level(k_cut))
        power = np.abs(np.fft.rfft(field[-800:], norm="ortho")) ** 2 * [0.5, 1, 1, 1, 0.5]
        expected = {
            "fourier_truncation": lambda n: task.grid.columns(field[-800:]),
            "sites": lambda n: field[-800:, :: 8 // n],
            "boxes": lambda n: field[-800:].reshape(800, n, -1).mean(axis=2),
            "gaussian": lambda n, at=k_cut: task.observation(task.grid.columns(field[-800:]), at),
            "shell_energy": lambda n, power=power: power,
        }[question.observation](count)[:, :count]
        np.testing.assert_allclose(scaling.mean[:count] + scaling.scale[:count] * seen[-1], expected, atol=1e-4)
        assert not np.shares_memory(seen[-1], test.columns)
    scores = fitted("linear", data)[1]
    assert np.isfinite(scores.test).all() and scores.test.min() > -0.05


@pytest.mark.parametrize("question", SENSIBLE.values(), ids=SENSIBLE)
def test_a_task_takes_a_cutoff_for_each_row_and_can_be_compiled(question):
    task, columns = Task(ring(12), question), np.random.default_rng(0).normal(size=(10, 12))
    cutoffs = np.resize(task.cutoffs, 10)

    def both(columns, k_cut):
        needed = lorenz96(12).built.rates if task.target.NEEDS == "tendency" else columns**2
        return task.observation(columns, k_cut), task.target(columns, k_cut, needed)

    one_by_one = [both(row[None], int(k_cut)) for row, k_cut in zip(columns, cutoffs, strict=True)]
    for found, expected in zip(both(columns, cutoffs), zip(*one_by_one, strict=True), strict=True):
        np.testing.assert_allclose(found, np.vstack(expected), atol=1e-10)
    for found, expected in zip(
        jax.jit(both, static_argnums=1)(columns[:1], int(cutoffs[0])), one_by_one[0], strict=True
    ):
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(("observation", "target"), [("sites", "fourier_mode"), ("boxes", "given")])
def test_equivariant_shifts_with_the_field_by_a_whole_spacing(observation, target):
    field = gaussian_field(3000)
    data = posed(Question(observation, target), np.concatenate([np.roll(field, by, axis=1) for by in range(SITES)]))
    predict = fitted("equivariant", data, width=8, layers=1, steps=20)[0].standardised
    observed, k = data[1].test[:20].observed(4), data[1].task.modes(4)[0]
    plain, shifted = (predict(np.roll(observed, by, axis=1), 4, [k])[:, 1 - k : 3 - k] @ [1, 1j] for by in (0, 1))
    np.testing.assert_allclose(shifted, plain * np.exp(-2j * np.pi * 3 / SITES), atol=0.03 * np.abs(plain).max())


@pytest.mark.slow
def test_a_given_field_and_a_given_number(tmp_path):
    x = np.random.default_rng(0).normal(size=(20_000, 8))
    flux = np.sqrt(0.7) * x * np.roll(x, 1, axis=1) + np.sqrt(0.3) * np.random.default_rng(1).normal(size=x.shape)
    result = recov.recoverability_map(x, given=5 + 1e-4 * flux, effort=0.2)
    assert best(result)[0, 4] == pytest.approx(0.7, abs=0.02) and best(result)[0, 0] < 0.05
    result.save(tmp_path)
    guess = recov.load_predictor(tmp_path).estimate(x[-500:], 4)
    assert np.std(1e4 * (guess - 5) - np.sqrt(0.7) * (x * np.roll(x, 1, axis=1))[-500:]) < 0.15

    number = x.mean(axis=1) * np.sqrt(8) + np.random.default_rng(2).normal(size=len(x))
    np.testing.assert_allclose(best(recov.recoverability_map(x, given=number, estimators="linear")), 0.5, atol=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observation": "shell_energy"}, "shell_energy does not go with the target fourier_mode: energies carry no"),
        ({"observation": "sites", "estimators": "triad"}, "triad does not go with sites"),
        ({"target": "shell_energy", "estimators": "equivariant"}, "carry no phase"),
        ({"target": "subgrid_tendency"}, "needs a system's equations"),
        ({"target": "given"}, "goes with given or given_variable"),
        ({"target": "rest", "given": np.ones(500)}, "goes with given or given_variable"),
        ({"given": np.ones((499, 7))}, r"the target has shape \(499, 7\) and the snapshots \(500, 7\)"),
        ({"given": np.full((500, 7), np.nan)}, "its target has missing values"),
        ({"observation": "boxes"}, "on 7 sites, no box size divides the ring"),
        ({"observation": "box"}, "observation: should be 'fourier_truncation'"),
        ({"system": "lorenz96"}, "either snapshots or a system"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(options, message):
    with pytest.raises(recov.RecovError, match=message):
        recov.recoverability_map(np.random.default_rng(0).normal(size=(500, 7)), **options)


def test_a_constant_target_has_a_note_and_no_score():
    table = recov.recoverability_map(gaussian_field(500), given=np.full(500, 2.5)).table
    assert table["R"].isna().all() and table["note"].str.contains("does not vary").all()
