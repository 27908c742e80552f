import numpy as np
import pytest
from fields import autoregressive

from recov import correlation, fourier
from recov.blocks import split
from recov.errors import InputError
from recov.layout import lay_out
from recov.question import Question


@pytest.mark.parametrize("sites", [4, 5, 9, 40])
def test_columns_follow_the_definition(sites):
    x = np.random.default_rng(0).normal(size=(3, sites)).astype(np.float32)
    columns = fourier.coefficients(x)
    assert columns.dtype == np.float64 and columns.shape == x.shape
    np.testing.assert_allclose(columns[:, 0], x.sum(axis=1, dtype=float) / np.sqrt(sites), atol=1e-13)
    for k in range(1, sites // 2 + 1):
        mode = x @ np.exp(-2j * np.pi * np.arange(sites) * k / sites) / np.sqrt(sites)  # Eq. 19
        expected = np.c_[mode.real, mode.imag][:, : 1 if 2 * k == sites else 2]
        np.testing.assert_allclose(columns[:, Question(sites).target_columns(k, 0)], expected, atol=1e-13)
        assert columns[:, Question(sites).observed_columns(k - 1)].shape[1] == 2 * k - 1


@pytest.mark.parametrize("seed", range(30))
def test_blocks_are_a_gap_or_a_run_apart(seed):
    rng = np.random.default_rng(seed)
    lengths, gap = rng.integers(300, 900, rng.integers(1, 6)).tolist(), int(rng.integers(1, 40))
    sizes = {name: int(sum(lengths) * rng.uniform(0.05, 0.24)) for name in ("fitting", "validation", "test")}
    layout = lay_out(lengths, **sizes, gap=gap)
    run = np.repeat(range(len(lengths)), lengths)
    assert [len(rows) for rows in layout] == list(sizes.values())
    for before, after in (layout[:2], layout[1:]):
        assert after[0] > before[-1]
        assert after[0] - before[-1] > gap or run[after[0]] != run[before[-1]]


def test_blocks_larger_than_the_data_are_refused():
    with pytest.raises(InputError, match="need 102 snapshots, but there are 100"):
        lay_out([100], fitting=60, validation=20, test=20, gap=1)


def test_only_the_fitting_block_sets_the_scaling():
    runs = np.random.default_rng(0).normal(size=(1, 1000, 8))
    changed = runs.copy()
    changed[:, 600:] = 50 + 9 * changed[:, 600:]
    first, second = (split(data, fitting=600, validation=150, test=200) for data in (runs, changed))
    np.testing.assert_array_equal(first.fitting, second.fitting)
    assert first.memory == second.memory
    np.testing.assert_allclose(fourier.sum_by_mode(first.fitting.var(axis=0)), [1, 2, 2, 2, 1], rtol=1e-5)


def test_memory_is_that_of_the_slowest_series():
    series = np.stack([autoregressive(200_000, persistence, seed=1) for persistence in (0, 0.5, 0.9)], axis=1)
    assert correlation.memory(series[None]) == pytest.approx(1.9 / 0.1, rel=0.1)
    assert correlation.memory(series[None, :, :1]) == 1


def test_a_travelling_wave_is_remembered_past_its_first_zero_crossing():
    slow = autoregressive((100_000, 2), 0.9) @ [1, 1j]
    turning = slow * np.exp(1j * np.arange(len(slow)))
    assert correlation.memory(turning[None, :, None]) == pytest.approx(19, rel=0.1)
