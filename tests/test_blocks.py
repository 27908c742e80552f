import numpy as np
import pytest
from fields import autoregressive
from fitting import prepared, snapshots_of

from recov.errors import InputError
from recov.sampling import autocorrelation
from recov.sampling.preparation import prepare
from recov.sampling.split import Sizes, lay_out
from recov.tasks import Question


@pytest.mark.parametrize("seed", range(30))
def test_blocks_are_a_gap_or_a_run_apart(seed):
    rng = np.random.default_rng(seed)
    lengths, gap = rng.integers(300, 900, rng.integers(1, 6)).tolist(), int(rng.integers(1, 40))
    sizes = {name: int(sum(lengths) * rng.uniform(0.05, 0.24)) for name in ("fitting", "validation", "test")}
    layout = lay_out(lengths, Sizes(**sizes), gap).blocks
    run = np.repeat(range(len(lengths)), lengths)
    assert [len(rows) for rows in layout] == list(sizes.values())
    for before, after in (layout[:2], layout[1:]):
        assert after[0] > before[-1]
        assert after[0] - before[-1] > gap or run[after[0]] != run[before[-1]]


def test_blocks_larger_than_the_data_are_refused():
    with pytest.raises(InputError, match="need 102 snapshots, but there are 100"):
        lay_out([100], Sizes(60, 20, 20), gap=1)


@pytest.mark.parametrize("question", [Question(), Question("boxes", "rest"), Question("shell_energy", "given")])
def test_only_the_fitting_block_sets_the_scaling(question):
    runs = np.random.default_rng(0).normal(size=(1, 1000, 8))
    changed = runs.copy()
    changed[:, 600:] = 50 + 9 * changed[:, 600:]
    first, second = (prepared(data, 600, 150, 200, question, given=data**2)[1] for data in (runs, changed))
    for k_cut in first.task.cutoffs:
        np.testing.assert_array_equal(first.fitting.observed(k_cut), second.fitting.observed(k_cut))
        np.testing.assert_array_equal(first.fitting.target(k_cut), second.fitting.target(k_cut))
    assert first.split[3:] == second.split[3:]
    np.testing.assert_allclose(first.task.grid.sum_by_shell(first.fitting.columns.var(axis=0)), [1, 2, 2, 2, 1], 1e-5)


@pytest.mark.parametrize("related", [False, True])
def test_the_split_says_where_each_row_lies_in_time(related):
    runs = autoregressive((900, 3, 6), 0.5).swapaxes(0, 1)
    runs = runs[:1] + 0.1 * runs if related else runs
    blocks = prepare(snapshots_of(runs), Question())[1]
    for index, block in zip(blocks.split[:3], blocks[1:], strict=True):
        np.testing.assert_allclose(block.task.grid.field(block.field()), runs[*index.T], atol=1e-5)
    assert (blocks.split.fitting[:, 1].max() < blocks.split.test[:, 1].min()) == related


def test_the_autocorrelation_time_is_that_of_the_slowest_series():
    series = np.stack([autoregressive(200_000, persistence, seed=1) for persistence in (0, 0.5, 0.9)], axis=1)
    assert autocorrelation.times(series[None]).max() == pytest.approx(1.9 / 0.1, rel=0.1)
    assert autocorrelation.times(series[None, :, :1]) == 1


def test_a_travelling_wave_is_remembered_past_its_first_zero_crossing():
    slow = autoregressive((100_000, 2), 0.9) @ [1, 1j]
    turning = slow * np.exp(1j * np.arange(len(slow)))
    assert autocorrelation.times(turning[None, :, None]) == pytest.approx(19, rel=0.1)
