"""Other observations and targets, against answers that are known in closed form."""

import itertools

import numpy as np
import pytest
from fields import independent_modes, on_grid

import recov
from recov import estimators, fourier
from recov.blocks import split
from recov.fitting import fit_and_score
from recov.observations import OBSERVATIONS
from recov.posing import pose
from recov.question import Question
from recov.scores import residuals
from recov.systems.lorenz96 import Lorenz96
from recov.targets import TARGETS

SITES = 12
VARIANCES = 1 / (1 + np.minimum(np.arange(SITES), SITES - np.arange(SITES))) ** 2
"""Of each Fourier mode of a Gaussian field."""
NETWORK = {"width": 8, "steps": 300, "batch_size": 32, "learning_rate": 8e-3, "seed": 0}


def gaussian_field(rows, seed=0):
    return 3 + on_grid(independent_modes(rows, SITES, seed) * np.sqrt(VARIANCES[: SITES // 2 + 1]), SITES)


def observing(observation, count):
    """The matrix from a field to its observation."""
    m = SITES // count
    return np.eye(SITES)[::m] if observation == "sites" else np.kron(np.eye(count), np.full(m, 1 / m))


def best(result):
    return result.table.query("estimator == 'best'").set_index(["k", "k_cut"])["R"]


def posed(question, field, **needs):
    blocks = split(field[None], fitting=len(field) - 1300, validation=400, test=800)
    if question.aim.NEEDS == "given":
        needs["given"] = [fourier.field(blocks.scaling.mean + blocks.scaling.scale * b) ** 2 for b in blocks[:3]]
    return pose(blocks, question, tendency=Lorenz96(question.sites, 8.0, 0.01).rates, **needs)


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
    question = Question(sites, target="subgrid_tendency")
    terms = question.aim.values(question, fourier.coefficients(x), Lorenz96(sites, 8.0, 0.01).rates)
    modes, theta = np.fft.fft(x[0], norm="ortho"), 2 * np.pi * np.arange(sites) / sites
    for k, k_cut in question.cells():
        expected = 0
        for p in range(sites):
            q = (k - p) % sites
            if max(min(p, sites - p), min(q, sites - q)) > k_cut:
                coupling = np.exp(1j * (theta[p] - theta[q])) - np.exp(-1j * (2 * theta[p] + theta[q]))  # Eq. 38
                expected += coupling * modes[p] * modes[q] / np.sqrt(sites)
        [found] = terms[:, question.aim.columns(question, k, k_cut)]
        assert found.tolist() == pytest.approx([expected.real, expected.imag][: 1 + (k > 0)], abs=1e-11)


SENSIBLE = [
    question
    for question in itertools.starmap(lambda *names: Question(8, *names), itertools.product(OBSERVATIONS, TARGETS))
    if not question.aim.refusal(question)
]


@pytest.mark.parametrize("question", SENSIBLE, ids=lambda question: f"{question.observation}-{question.target}")
def test_a_cells_columns_hold_its_own_target_and_nothing_else_reaches_a_predictor(question):
    blocks = posed(question, np.random.default_rng(0).normal(2, 3, (3000, 8)))
    assert blocks.test.shape[1] == len(blocks.scaling.scale) == question.width
    seen = []

    def spy(observed, modes):
        seen.append(observed)
        return [np.zeros(1)] * len(modes)

    for k_cut in question.cutoffs:
        residuals(spy, question, blocks.test, k_cut, list(question.modes(k_cut)))
        assert question.cutoff_of(seen[-1]) == k_cut
        assert not set(np.r_[question.observed_columns(k_cut)]) & set(np.r_[question.wanted_columns(k_cut)])
    scores = fit_and_score("linear", {}, blocks, question.cells())[1]
    assert np.isfinite(scores.test).all() and scores.test.min() > -0.05


@pytest.mark.parametrize(("observation", "target"), [("sites", "fourier_mode"), ("boxes", "given")])
def test_equivariant_shifts_with_the_field_by_a_whole_spacing(observation, target):
    question, field = Question(SITES, observation, target), gaussian_field(3000)
    blocks = posed(question, np.concatenate([np.roll(field, shift, axis=1) for shift in range(SITES)]))
    model = estimators.by_name("equivariant").fit(blocks.known, [], layers=1, **NETWORK | {"steps": 20})
    predict, observed = estimators.predictor("equivariant", model, question), blocks.test[:20, SITES + 5 : SITES + 9]
    assert question.cutoff_of(observed) == 4
    k = question.modes(4)[0]
    plain, shifted = (predict(np.roll(observed, shift, axis=1), [k])[0][:, 1 - k : 3 - k] @ [1, 1j] for shift in (0, 1))
    np.testing.assert_allclose(shifted, plain * np.exp(-2j * np.pi * 3 / SITES), atol=0.03 * np.abs(plain).max())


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
        ({"target": "given"}, "--given"),
        ({"target": "rest", "given": np.ones(500)}, "--given"),
        ({"given": np.ones((499, 7))}, r"the target has shape \(499, 7\) and the snapshots \(500, 7\)"),
        ({"given": np.full((500, 7), np.nan)}, "The target of The array: it has missing values"),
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
