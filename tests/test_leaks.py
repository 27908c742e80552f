"""No state lies on both sides of the split, and real returns are left alone."""

import numpy as np
import pytest
from fields import autoregressive, planted_triad, weather
from fitting import quick_map, snapshots_of

import recov
from recov.errors import InputError
from recov.sampling.preparation import prepare
from recov.systems.integration import advance, sample
from recov.systems.lorenz96 import Lorenz96
from recov.tasks import Question

TRUTH = weather(3000, 16)


def noisy(times, level, seed, change=lambda field: field):
    """A run that follows the truth at these times, and the times."""
    return change(TRUTH[times] + level * weather(len(times), 16, seed=seed + 1)), np.array(times)


COPIES = {
    "members": [noisy(range(500), 0.6, seed) for seed in range(12)],
    "loose members": [noisy(range(500), 1.5, seed) for seed in range(12)],
    "lagged windows": [noisy(range(30 * seed, 30 * seed + 1000), 0.1, seed) for seed in range(5)],
    "half overlaps": [noisy(range(400 * seed, 400 * seed + 800), 0.3, seed) for seed in range(6)],
    "windows in any order": [noisy(range(start, start + 600), 0.1, start) for start in (900, 0, 2100, 1300, 250, 1000)],
    "sliding windows": [noisy(range(start, start + 30), 0.2, start) for start in range(0, 1500, 6)],
    "one stretch again": [noisy(range(3000), 0, 0), noisy(range(700, 1000), 0.2, 1)],
    "shifted and mirrored": [noisy(range(800), 0, 0, lambda x, by=by: np.roll(x, by, 1)[:, ::-1]) for by in (0, 3, 8)],
}


@pytest.mark.parametrize("stacked", [False, True])
@pytest.mark.parametrize("kind", COPIES)
def test_no_time_of_the_truth_is_both_fitted_and_tested(kind, stacked):
    runs, times = zip(*COPIES[kind], strict=True)
    snapshots = snapshots_of(np.vstack(runs)[None])
    if not stacked:
        snapshots = snapshots.__replace__(lengths=list(map(len, runs)))
    summary, blocks = prepare(snapshots, Question())
    starts, times = np.cumsum([0, *snapshots.lengths]), np.concatenate(times)
    fitted, tested = (times[starts[index[:, 0]] + index[:, 1]] for index in (blocks.split.fitting, blocks.split.test))
    assert np.isin(tested, fitted).mean() < 0.02
    assert len(np.unique(fitted)) > 0.5 * len(np.unique(times))
    assert summary.effective_snapshots < 2.5 * len(np.unique(times)) / 5


@pytest.mark.parametrize(
    "field",
    [
        autoregressive((1500, 32), 0.99),
        weather(4000, 32, persistence=0.95),
        np.vstack([run for run, _ in COPIES["lagged windows"]]),
        np.vstack([noisy(range(0, 3000, 6), 0.3, seed)[0] for seed in range(10)]),
    ],
)
def test_a_shuffled_record_is_refused_and_only_reported_by_inspect(field):
    shuffled = np.random.default_rng(0).permutation(field)
    with pytest.raises(InputError, match=r"shuffled.*independent"):
        quick_map(shuffled)
    assert "shuffled" in recov.inspect(shuffled).cautions[0]
    assert recov.inspect(shuffled, independent=True).obstacles == []


@pytest.mark.parametrize(
    ("sites", "forcing", "stride"), [(4, 12, 100), (5, 8, 10), (5, 12, 300), (6, 8, 100), (12, 3, 37), (36, 3.5, 50)]
)
def test_close_returns_of_a_small_attractor_are_kept(sites, forcing, stride):
    system = Lorenz96(sites, forcing, 0.01)
    runs = sample(system, advance(system, system.start("random", 2, 0), 20_000), count=3000, stride=stride)
    for summary in map(recov.inspect, (runs, runs[0])):
        assert summary.obstacles == [] and "left out" not in " ".join(summary.notes)


@pytest.mark.parametrize("seed", range(12))
def test_independent_runs_are_left_as_they_are(seed):
    rng = np.random.default_rng(seed)
    style = {"persistence": rng.choice([0, 0.7, 0.95]), "scale": rng.choice([1, 4, 100])}
    times, sites = rng.integers(300, 3000), rng.integers(4, 64)
    summary = recov.inspect([weather(times, sites, seed=10 * seed + run, **style) for run in range(1 + seed % 4)])
    assert summary.obstacles == [] and summary.removed == ""
    assert not any(words in note for note in summary.notes for words in ("left out", "resemble", "means differ"))


def test_many_short_members_in_one_array_get_no_score():
    assert quick_map(np.vstack([noisy(range(50), 0.3, seed)[0] for seed in range(60)]))["R"].isna().all()


def test_many_short_runs_with_their_own_means_show_no_skill():
    runs = np.stack([weather(80, 16, seed=seed) + (seed % 7 - 3) * TRUTH[0] for seed in range(60)])
    assert quick_map(runs)["R_low"].max() < 0.02


def test_dry_snapshots_are_no_repeats():
    rain = weather(2000, 16).clip(0) * (autoregressive(2000, 0.5, seed=1) > -0.5)[:, None]
    assert "repeat" not in " ".join(recov.inspect(rain).notes)
    assert recov.inspect((weather(2000, 16) - 1.5).clip(0)).obstacles == []


@pytest.mark.parametrize("pattern", [np.ones(12), planted_triad(1, 12, 0, seed=9)[0]])
def test_an_offset_between_runs_is_not_memory(pattern):
    runs = planted_triad(12_000, 12, 0.6).reshape(4, 3000, 12) + np.multiply.outer(range(4), pattern)[:, None]
    summary, table = recov.inspect(runs), quick_map(runs)
    assert summary.effective_snapshots == pytest.approx(12_000, rel=0.1) and summary.cautions == []
    np.testing.assert_allclose(table["R"], 0.6 * ((table["k"] == 5) & (table["k_cut"] >= 3)), atol=0.03)


@pytest.mark.parametrize(
    "field",
    [
        weather(1000, 256, scale=10)[:, :64],
        weather(4000, 64, scale=20)[:, :32],
        autoregressive((2000, 8), 0.5) @ np.sin(np.outer(range(1, 9), np.linspace(0.02, 3.12, 64))),
        np.pad(weather(1000, 32), ((0, 0), (2, 2)), "reflect"),
    ],
)
def test_a_field_that_is_not_periodic_is_refused(field):
    with pytest.raises(InputError, match=r"not periodic.*bounded"):
        quick_map(field)
    assert "not periodic" in recov.inspect(field).cautions[0]
