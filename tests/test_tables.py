from dataclasses import replace

import numpy as np
import pytest
from fields import autoregressive
from fitting import prepared

from recov.grid import ring
from recov.outputs.context import About, Context
from recov.outputs.map_tables import map_tables
from recov.outputs.refits import challenger
from recov.sampling.blocks import Blocks
from recov.scoring import Bootstrap, Failure, Fit, Scores, score
from recov.tasks import Task

CELLS, BOOTSTRAP = Task(ring(6)).cells(), Bootstrap(400, 0)
CONTEXT = Context([About("toy", 8.0, "toy")], BOOTSTRAP, [0.05], 0.01, 50)
SUMMARY = prepared(np.random.default_rng(0).normal(size=(1, 1000, 6)), 500, 200, 200)[0]


def scores_of(test, validation=None, cells=CELLS):
    error = np.outer(1 - np.array(test), np.ones(10))
    return Scores(np.array(cells), np.array(validation or test), error, np.ones_like(error), np.ones(len(error)))


def tables_of(*outcomes):
    return map_tables(CONTEXT, [SUMMARY], [Fit("toy", *outcome, {}) for outcome in outcomes]).tables


def test_summaries_of_a_small_map():
    tables = tables_of(("triad", scores_of([-0.01, 0.3, 0.1, 0.0, 0.06, 0.5])))
    summary, drops = (tables[name].set_index("estimator").loc["best"] for name in ("summary", "monotonicity"))
    assert list(summary[["R_max", "M", "A_0.2"]]) == pytest.approx([0.5, 0.95 / 6, 2 / 6])
    assert list(drops["N_adj":"V_avg"]) == pytest.approx([3, 1, 1 / 3, 0.2, 0.2 / 3])
    onset = tables["onset"].query("estimator == 'best'")
    np.testing.assert_array_equal(onset[["k_cut_req", "triad_access"]], [[np.nan, 1], [0, 1], [1, 2]])
    assert tables["maps"]["R"].min() == pytest.approx(-0.01)


def test_best_is_chosen_on_validation_and_never_on_test():
    lucky = scores_of([0.9], validation=[0.1], cells=[(3, 2)])
    sound = scores_of([0.2], validation=[0.8], cells=[(2, 1)])
    tables = tables_of(("mlp", lucky), ("triad", scores_of([0.4] * 6)), ("mlp", sound))
    best = tables["maps"].query("estimator == 'best'")
    assert list(best["R"]) == pytest.approx([0.4, 0.4, 0.2, 0.4, 0.4, 0.4])
    assert list(best["chosen"]) == ["triad", "triad", "mlp", "triad", "triad", "triad"]
    assert list(tables["summary"]["estimator"]) == ["triad", "best"]


def test_a_failed_fit_has_a_note_and_no_number():
    maps = tables_of(("mlp", Failure(np.array([(3, 2)]), "failed: why")))["maps"]
    assert maps[["R", "R_low", "R_high"]].isna().all(axis=None)
    assert list(maps["note"]) == ["failed: why", *["no estimator that was run covers this cell"] * 5]


def test_intervals_cover_a_known_skill_on_correlated_rows():
    covered, blocks = 0, prepared(np.random.default_rng(0).normal(size=(1, 1000, 2)), 500, 200, 200)[1]
    split = blocks.split._replace(autocorrelation_time=9)
    for seed in range(200):
        seen, noise = autoregressive((8000, 2), 0.8, seed).T
        block = replace(blocks.test, columns=np.c_[seen, (seen + noise) / 2].astype(np.float32))
        found = score(lambda observed, *_: observed / 2, Blocks(split, block, block, block), [(1, 0)])
        low, high = BOOTSTRAP.interval(found.error, found.spread, found.widening)[:, 0]
        covered += low < 0.5 < high
    assert 180 <= covered <= 198


@pytest.mark.parametrize(("persistence", "narrower_than"), [(0, 0.06), (0.95, 0.15), (0.995, 0.5)])
def test_intervals_allow_for_errors_whose_size_drifts(persistence, narrower_than):
    blocks, lows = prepared(np.random.default_rng(0).normal(size=(1, 1000, 2)), 500, 200, 200)[1], []
    for seed in range(150):
        seen, noise = np.random.default_rng(seed).normal(size=(2, 10_000))
        noise *= np.exp(autoregressive(10_000, persistence, 1000 + seed) / 2 - 0.25)
        block = replace(blocks.test, columns=np.c_[seen, (seen + noise) / 2].astype(np.float32))
        found = score(
            lambda observed, *_: observed / 2,
            Blocks(blocks.split, block[:7000], block[7000:8000], block[8000:]),
            [(1, 0)],
        )
        lows.append(BOOTSTRAP.interval(found.error, found.spread, found.widening)[0, 0])
    assert np.mean(np.array(lows) > 0.5) <= 0.04 and np.median(lows) > 0.5 - narrower_than


def test_challenger_share_is_paired():
    held = scores_of([0.5] * 6)._replace(error=np.random.default_rng(0).uniform(0.1, 0.9, (6, 10)))
    rival = Scores(*(array[4:] for array in held))._replace(error=held.error[4:] * [[0.995], [0.3]])
    table = challenger(
        CONTEXT, [Fit("toy", "mlp", held, {}), Fit("toy", "equivariant", rival, {"steps": 1})], []
    ).tables["challenger"]
    np.testing.assert_allclose(table[["residual_explained", "low", "high"]], [[0.005] * 3, [0.7] * 3])
    assert list(table["structure_remains"]) == [False, True]
